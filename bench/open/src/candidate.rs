//! A rig of any kind that has been read. A file's kind is told from its content, whatever it is called.

use std::path::Path;
use std::sync::Arc;

use rigfarm_files::Fence;
use rigfarm_gltf::is_gltf;
use rigfarm_rig::Inputs;

use crate::art::ArtIndex;
use crate::classify::other_format;
use crate::error::OpenError;
use crate::gltf::{ModelFile, ModelRig};
use crate::names::{Stem, has_model_name};
use crate::opened::Opened;
use crate::options::Options;
use crate::pages::PageCache;
use crate::precedents::Precedents;
use crate::spine::SpineRig;

/// A rig that has been read, with no image decoded yet.
#[derive(Clone, Debug)]
pub enum Candidate {
    /// A Spine skeleton, exported or compiled from specs.
    Spine(SpineRig),
    /// A glTF model, or a file of clips with its body.
    Gltf(Box<ModelRig>),
}

impl From<ModelRig> for Candidate {
    fn from(rig: ModelRig) -> Self {
        Self::Gltf(Box::new(rig))
    }
}

impl Candidate {
    /// Compiles and gates specs in memory.
    pub fn compile(inputs: &Inputs) -> Result<Self, OpenError> {
        let built = rigfarm_rig::build(inputs, &rigfarm_rig::Options::default())?;
        SpineRig::from_build(built, inputs).map(Self::Spine)
    }

    /// Reads an export or a model. Every file of it is read, now and later, through the fence.
    pub(crate) fn read_file(
        path: &Path,
        fence: &Fence,
        art: &Arc<ArtIndex>,
        precedents: &Precedents,
    ) -> Result<Self, OpenError> {
        let bytes = fence.read_bytes(path)?;
        if bytes.starts_with(b"glTF") {
            return Self::parse_gltf(&bytes, path, fence);
        }
        let not_spine = match SpineRig::parse_after(&bytes, path, precedents) {
            Ok(rig) => return Ok(Self::Spine(rig.in_project(art).within(fence)?)),
            Err(error) => error,
        };
        if is_gltf(&bytes) || has_model_name(path) {
            return Self::parse_gltf(&bytes, path, fence);
        }
        let is_art = Stem::of_atlas(path)
            .or_else(|| Stem::of_image(path))
            .is_some();
        let art_advice =
            is_art.then_some("it is an atlas or a page; name the skeleton's .json or .skel");
        Err(match other_format(path).or(art_advice) {
            Some(advice) => OpenError::NotCandidate(path.to_owned(), advice),
            None => not_spine,
        })
    }

    fn parse_gltf(bytes: &[u8], path: &Path, fence: &Fence) -> Result<Self, OpenError> {
        Ok(ModelRig::from(ModelFile::parse(bytes, path, fence)?).into())
    }

    /// Its own file and no more: clips, without the body that they were given.
    pub fn alone(&self) -> Self {
        match self {
            Self::Gltf(rig) if rig.body.is_some() => ModelRig::from(rig.own.clone()).into(),
            whole => whole.clone(),
        }
    }

    /// The skeleton's, model's or rig spec's own file.
    pub fn path(&self) -> &Path {
        match self {
            Self::Spine(rig) => rig.path(),
            Self::Gltf(rig) => &rig.own.file.path,
        }
    }

    /// The names of its animations.
    pub fn animations(&self) -> Vec<String> {
        match self {
            Self::Spine(rig) => {
                let animations = rig.data().animations.iter();
                animations.map(|one| one.name.clone()).collect()
            }
            Self::Gltf(rig) => {
                let animations = rig.model().animations().iter();
                animations.map(|one| one.name.clone()).collect()
            }
        }
    }

    /// The skins that can be chosen, without `default`.
    pub fn skins(&self) -> Vec<String> {
        match self {
            Self::Spine(rig) => rig.skins(),
            Self::Gltf(..) => Vec::new(),
        }
    }

    /// Whether it has this skin, or each of `a+b`.
    pub fn has_skin(&self, name: &str) -> bool {
        matches!(self, Self::Spine(rig) if rig.has_skin(name))
    }

    /// Reads its images and makes it ready to draw.
    pub fn open(&self, options: &Options, pages: &PageCache) -> Result<Opened, OpenError> {
        let (opened, fence) = match self {
            Self::Spine(rig) => (rig.open(options, pages)?, &rig.fence),
            Self::Gltf(rig) => (rig.open(options)?, rig.own.model.fence()),
        };
        if fence.is_open() {
            return Ok(opened);
        }
        Ok(Opened {
            shot: opened.shot.unvetted(),
            whole: opened.whole.unvetted(),
            ..opened
        })
    }
}
