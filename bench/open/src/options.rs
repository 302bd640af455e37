//! How a candidate is dressed and played.

use std::path::{Path, PathBuf};

use rigfarm_runtime::Playlist;

use crate::error::OpenError;

/// How to dress and play a candidate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Spine: atlases or folders of loose images, in place of those that a search of the project finds.
    pub atlases: Vec<PathBuf>,
    /// Spine: a skin, or several as `a+b`.
    pub skin: Option<String>,
    /// Comma-separated lists of the only slots, or nodes and meshes, to draw; all of them if there is none.
    pub slots: Vec<String>,
    /// Comma-separated lists of slots to leave out.
    pub hide: Vec<String>,
    /// Transitions and overlays.
    pub playlist: Playlist,
    /// Spine: whether pages are premultiplied, whatever the atlas says.
    pub pma: Option<bool>,
    /// glTF: files, or folders of them, whose animations are played as well as its own.
    pub clips: Vec<PathBuf>,
    /// glTF: the scene to draw, by name or index.
    pub scene: Option<String>,
}

impl Options {
    /// Fails if an option is set that has no meaning for the glTF model at `path`.
    pub(crate) fn refuse_for_gltf(&self, path: &Path) -> Result<(), OpenError> {
        let given = [
            ("--atlas", !self.atlases.is_empty()),
            ("--skin", self.skin.is_some()),
            ("--pma", self.pma.is_some()),
        ];
        first_given(&given).map_or(Ok(()), |flag| {
            Err(OpenError::SpineOnly(path.to_owned(), flag))
        })
    }

    /// Likewise for a Spine skeleton.
    pub(crate) fn refuse_for_spine(&self, path: &Path) -> Result<(), OpenError> {
        let given = [
            ("--clips", !self.clips.is_empty()),
            ("--scene", self.scene.is_some()),
        ];
        first_given(&given).map_or(Ok(()), |flag| {
            Err(OpenError::GltfOnly(path.to_owned(), flag))
        })
    }
}

fn first_given(flags: &[(&'static str, bool)]) -> Option<&'static str> {
    flags.iter().find(|flag| flag.1).map(|flag| flag.0)
}
