//! A candidate that is ready to draw.

use std::path::PathBuf;

use rigfarm_shot::Shot;
use rigfarm_spine::Warning;

use crate::file::{InputFile, Role};

/// A candidate that is ready to draw.
#[derive(Clone, Debug)]
pub struct Opened {
    /// What to draw.
    pub shot: Shot,
    /// The same with no slot left out, for framing: hiding a slot must not move the others.
    pub whole: Shot,
    /// The parts that `shot` leaves out, in setup order.
    pub hidden: Vec<usize>,
    /// The skeleton's, model's or rig spec's own file, also where a folder was named.
    pub path: PathBuf,
    /// The skins that could be chosen, without `default`.
    pub skins: Vec<String>,
    /// The skeleton, its atlases and the pages shown; or the model, its buffers and its images.
    pub files: Vec<InputFile>,
    /// What is probably a mistake. The messages do not name the candidate.
    pub warnings: Vec<Warning>,
}

impl Opened {
    /// Those of its files that have one role.
    pub fn files_as(&self, role: Role) -> impl Iterator<Item = &InputFile> {
        self.files.iter().filter(move |file| file.role == role)
    }
}
