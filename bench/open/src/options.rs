//! How a candidate is dressed and played.

use std::path::{Path, PathBuf};

use rigfarm_runtime::Playlist;

use crate::error::OpenError;

/// How to dress and play a Spine candidate. A glTF model takes none of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Atlases or folders of loose images, in place of those that a search of the project finds.
    pub atlases: Vec<PathBuf>,
    /// A skin, or several as `a+b`.
    pub skin: Option<String>,
    /// Comma-separated lists of the only slots to draw; all of them if there is none.
    pub slots: Vec<String>,
    /// Comma-separated lists of slots to leave out.
    pub hide: Vec<String>,
    /// Transitions and overlays.
    pub playlist: Playlist,
    /// Whether pages are premultiplied, whatever the atlas says.
    pub pma: Option<bool>,
}

impl Options {
    /// Fails if any option is set, since none has a meaning for the glTF model at `path`.
    pub fn refuse_for_gltf(&self, path: &Path) -> Result<(), OpenError> {
        let given = [
            ("--atlas", !self.atlases.is_empty()),
            ("--skin", self.skin.is_some()),
            ("--slot", !self.slots.is_empty()),
            ("--hide", !self.hide.is_empty()),
            ("--play", self.playlist.play.is_some()),
            ("--overlay", !self.playlist.overlays.is_empty()),
            ("--pma", self.pma.is_some()),
        ];
        given
            .into_iter()
            .find(|&(_, is_given)| is_given)
            .map_or(Ok(()), |(flag, _)| {
                Err(OpenError::SpineOnly(path.to_owned(), flag))
            })
    }
}
