//! Stopping a job from another thread.
//!
//! Every long job keeps calling its back end, so refusing those calls ends any of them soon, and before it writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::job::{Frame, FrameDigest, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Backend, BackendInfo, Image, MakeFrame, Reference, RenderError, StageTimes};

/// A back end that fails with [`RenderError::Stopped`] once a flag is set.
pub struct Stoppable {
    backend: Arc<dyn Backend>,
    stop: Arc<AtomicBool>,
}

impl Stoppable {
    /// `backend` until `stop` is set; without a flag, `backend` itself.
    pub fn wrap(backend: Arc<dyn Backend>, stop: Option<&Arc<AtomicBool>>) -> Arc<dyn Backend> {
        match stop.cloned() {
            Some(stop) => Arc::new(Self { backend, stop }),
            None => backend,
        }
    }

    fn running(&self) -> Result<&dyn Backend, RenderError> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(RenderError::Stopped);
        }
        Ok(&*self.backend)
    }
}

impl Backend for Stoppable {
    fn info(&self) -> BackendInfo {
        self.backend.info()
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.running()?.draw(frames)
    }

    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        self.running()?.digest(frames)
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        self.running()?.score(jobs)
    }

    fn score_as_made(
        &self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Result<Vec<Score>, RenderError> {
        self.running()?.score_as_made(references, make)
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.running()?.stats(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.running()?.probe(probes)
    }

    fn add_callers(&self, change: isize) {
        self.backend.add_callers(change);
    }

    fn shares(&self) -> Vec<String> {
        self.backend.shares()
    }

    fn stage_times(&self) -> StageTimes {
        self.backend.stage_times()
    }
}
