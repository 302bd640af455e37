//! Measuring every compared frame. Frames of all sets are queued together, so that a GPU gets large batches.

pub(crate) mod chains;
mod change;
mod envelope;
mod frame;
mod jobs;
mod matches;
pub(crate) mod patches;
pub(crate) mod sets;
pub(crate) mod sharpen;
pub(crate) mod sheet;
pub(crate) mod summary;
mod unexplained;

use rigfarm_shot::Scene;

pub(crate) use frame::{FrameJob, Measured};
pub(crate) use jobs::JobMaker;
pub(crate) use matches::Match;

use crate::track::OtherArt;
use chains::Chains;

/// What every frame of a check shares.
pub(crate) struct Measurer<'a> {
    pub scene: &'a Scene,
    pub chains: &'a Chains,
    pub edge_level: u8,
    /// As the solver's samples showed it.
    pub other_art: &'a OtherArt,
}
