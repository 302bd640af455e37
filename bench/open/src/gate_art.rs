//! An export's art as the gate takes it: one atlas's text, whether or not that parses, and its pages.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, decode_text, work};
use rigfarm_gate::Pages;
use rigfarm_shot::Page;

use crate::art::{Art, evident_atlas};
use crate::candidate::Candidate;
use crate::error::OpenError;
use crate::found::FoundRig;
use crate::names::folder_of;
use crate::options::Options;

/// An export's art as the gate takes it. The default is no art at all.
#[derive(Debug, Default)]
pub struct GateArt {
    /// The atlas as it was written; several atlases, or loose images, are given as one.
    pub atlas: String,
    folder: PathBuf,
    fence: Fence,
}

impl GateArt {
    /// The art of all the skins of `found`. `candidate` is `None` if the skeleton does not load.
    pub fn of(
        found: &FoundRig,
        candidate: Option<&Candidate>,
        options: &Options,
        fence: &Fence,
    ) -> Result<Self, OpenError> {
        let mut options = options.clone();
        if options.atlases.is_empty() {
            options.atlases = found.atlases_of(&found.settings()?);
        }
        let searched = match candidate {
            Some(Candidate::Spine(rig)) => Some(rig.renewed().whole_art(&options)),
            _ => None,
        };
        let evident = || {
            options
                .atlases
                .first()
                .cloned()
                .or_else(|| evident_atlas(&found.path))
        };
        let is_loose = |art: &Art| art.files.is_empty() && !art.atlas.pages.is_empty();
        match searched {
            // A build that has lost its atlas must not pass by the images that it was built from.
            Some(Ok(art)) if is_loose(&art) && options.atlases.is_empty() => Err(
                OpenError::OnlyLooseImages(found.path.clone(), art.path.clone()),
            ),
            Some(Ok(art)) if !art.path.as_os_str().is_empty() => {
                let atlas = decode_text(&art.to_bytes())
                    .unwrap_or_default()
                    .into_owned();
                Ok(Self {
                    atlas,
                    folder: art.folder.clone(),
                    fence: fence.clone(),
                })
            }
            // The gate itself says what is wrong with an atlas that does not parse.
            Some(Err(error)) if !matches!(error, OpenError::Spine(_)) => Err(error),
            _ => evident().map_or(Ok(Self::default()), |atlas| Self::read(&atlas, fence)),
        }
    }

    fn read(atlas: &Path, fence: &Fence) -> Result<Self, OpenError> {
        Ok(Self {
            atlas: fence.read_text(atlas)?,
            folder: folder_of(atlas).to_owned(),
            fence: fence.clone(),
        })
    }

    /// The gate decodes every page, drawn or not, so each is counted.
    fn page(&self, name: &str) -> Result<Vec<u8>, FileError> {
        let bytes = self
            .fence
            .read_bytes(&self.folder.join(name.replace('\\', "/")))?;
        self.fence
            .spend(work::IMAGE_PIXELS, Page::declared_pixels(&bytes))?;
        Ok(bytes)
    }
}

impl Pages for GateArt {
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        self.page(name)
            .map(Cow::Owned)
            .map_err(|error| error.to_string())
    }
}
