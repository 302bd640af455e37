//! Measuring every compared frame. Frames of all sets are queued together, so that a GPU gets large batches.

pub(crate) mod chains;
mod change;
mod envelope;
mod frame;
mod jobs;
pub(crate) mod patches;
pub(crate) mod sets;
pub(crate) mod sharpen;
pub(crate) mod sheet;
pub(crate) mod summary;
mod unexplained;

use rigfarm_render::Backend;
use rigfarm_shot::Scene;

pub(crate) use frame::{FrameJob, Measured};
pub(crate) use jobs::JobMaker;

use crate::CheckError;
use crate::lockstep::{self, Port};
use chains::Chains;

/// Frames that are measured together: at most this many, and of at most this many pixels.
const QUEUE_FRAMES: usize = 256;
const QUEUE_PIXELS: usize = 1 << 26;

/// What every frame of a check shares.
pub(crate) struct Measurer<'a> {
    pub scene: &'a Scene,
    pub chains: &'a Chains,
    pub edge_level: u8,
    /// The solver is yet to run, and will want each frame's heat and spots.
    pub is_before_solver: bool,
}

/// Jobs waiting for some work to be done on them, and the results of earlier ones, in order.
pub(crate) struct Queue<'a, W, T> {
    backend: &'a dyn Backend,
    work: W,
    waiting: Vec<FrameJob>,
    pixels: usize,
    done: Vec<T>,
}

impl<'a, W: AsyncFn(&FrameJob, &Port) -> T + Sync, T: Send> Queue<'a, W, T> {
    pub fn new(backend: &'a dyn Backend, work: W) -> Self {
        Self {
            backend,
            work,
            waiting: Vec::new(),
            pixels: 0,
            done: Vec::new(),
        }
    }

    pub fn push(&mut self, job: FrameJob) -> Result<(), CheckError> {
        self.pixels += job.frame.rect().area();
        self.waiting.push(job);
        if self.waiting.len() >= QUEUE_FRAMES || self.pixels >= QUEUE_PIXELS {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<(), CheckError> {
        self.done
            .extend(lockstep::run(self.backend, &self.waiting, &self.work)?);
        self.waiting.clear();
        self.pixels = 0;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<T>, CheckError> {
        self.flush()?;
        Ok(self.done)
    }
}
