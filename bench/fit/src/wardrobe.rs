//! Dressing each version of a skeleton in the same art.

use std::path::{Path, PathBuf};

use rigfarm_open::{Art, Candidate, OpenError, Options as Look, PageCache, SpineRig};
use rigfarm_shot::Shot;
use rigfarm_spine::SkeletonData;

/// The art and the skin that a skeleton is drawn with.
pub struct Wardrobe {
    path: PathBuf,
    art: Art,
    look: Look,
    pages: PageCache,
}

impl Wardrobe {
    /// `path` names the skeleton in messages. Atlases that `look` names take the place of `art`.
    pub fn new(path: &Path, art: Art, look: Look) -> Self {
        Self {
            path: path.to_owned(),
            art,
            look,
            pages: PageCache::default(),
        }
    }

    pub(crate) fn skin(&self) -> Option<&str> {
        self.look.skin.as_deref()
    }

    /// The skeleton as it is once written and read again.
    pub fn rig(&self, data: &SkeletonData) -> Result<SpineRig, OpenError> {
        let text = data.to_json().to_string();
        Ok(SpineRig::parse(text.as_bytes(), &self.path)?.with_art(self.art.clone()))
    }

    /// That rig, ready to be drawn.
    pub fn dress(&self, data: &SkeletonData) -> Result<Shot, OpenError> {
        let opened = Candidate::Spine(self.rig(data)?).open(&self.look, &self.pages)?;
        Ok(opened.shot)
    }
}
