//! The wgpu compute back end: many frames a dispatch, with pages and references kept on the device.
//!
//! Each job is cut into [`piece`]s that fit the adapter's limits. Pieces are packed into [`batch`]es, and each batch is
//! one submission. Calls from several threads overlap.

mod adapter;
mod batch;
mod breadcrumbs;
mod connection;
mod device;
mod health;
mod jobs;
mod piece;
mod pool;
mod skin;
mod submit;

use std::collections::VecDeque;

pub use adapter::Adapter;
pub(crate) use breadcrumbs::{Breadcrumbs, Recording};
pub(crate) use connection::{Commands, Connection, PROOF_WORDS};
pub(crate) use device::{buffer, locked};

use crate::job::{Frame, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Backend, BackendInfo, Image, RenderError, StageTimes, self_test};
use batch::Batch;
use connection::SHORT_PATIENCE;
use device::Device;
use jobs::Job;

/// Submissions that one call keeps going: one packed, one running, one read.
const IN_FLIGHT: usize = 3;

/// The back end for any wgpu adapter, software ones included. Open one with [`Adapter::open`].
#[derive(Debug)]
pub struct Gpu {
    device: Device,
    description: String,
}

impl Gpu {
    /// Time spent in each stage so far, if [`GpuTuning::timestamps`] was set and the adapter has them.
    pub fn stage_times(&self) -> StageTimes {
        self.device.stage_times()
    }

    /// Makes the device lost, as a driver reset would. Every later call fails.
    #[doc(hidden)]
    pub fn destroy(&self) {
        self.connection().device.destroy();
    }

    /// Does the host's share of [`Backend::score`] alone, so that it can be timed: jobs are packed and uploaded, and a
    /// block of results is read back, but no stage runs.
    #[doc(hidden)]
    pub fn rehearse(&self, jobs: &[ScoreJob<'_>]) -> Result<(), RenderError> {
        self.feed(jobs, false).map(drop)
    }

    /// The quick self-test, with a short wait for each answer: a spare card is not worth a long one.
    pub(crate) fn test_as_spare(&self) -> Result<(), RenderError> {
        let patience = self.connection().replace_patience(SHORT_PATIENCE);
        self_test::quick(self)?;
        self.connection().replace_patience(patience);
        Ok(())
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.device.connection
    }

    fn run<J: Job>(&self, jobs: &[J]) -> Result<Vec<J::Output>, RenderError> {
        self.feed(jobs, true)
    }

    fn feed<J: Job>(&self, jobs: &[J], dispatch: bool) -> Result<Vec<J::Output>, RenderError> {
        let mut outputs = jobs.iter().map(J::blank).collect::<Result<Vec<_>, _>>()?;
        let mut running = VecDeque::new();
        let mut finish =
            |(submission, placed): (submit::Submission<'_>, Vec<(usize, batch::Placed)>)| {
                submission.read(|words| {
                    placed.iter().for_each(|(job, place)| {
                        jobs[*job].merge(&mut outputs[*job], place, &words[place.words.clone()])
                    });
                })
            };
        let limits = &self.device.limits;
        let mut batch = Batch::new(limits);
        let mut placed = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            for piece in piece::cut(job, limits)? {
                if !batch.has_room(&piece) {
                    let full = std::mem::replace(&mut batch, Batch::new(limits));
                    running.push_back((
                        self.device.submit(full, dispatch)?,
                        std::mem::take(&mut placed),
                    ));
                }
                placed.push((index, batch.add(piece)));
                if running.len() == IN_FLIGHT {
                    running.pop_front().map_or(Ok(()), &mut finish)?;
                }
            }
        }
        if !placed.is_empty() {
            running.push_back((self.device.submit(batch, dispatch)?, placed));
        }
        running.into_iter().try_for_each(finish)?;
        Ok(outputs)
    }
}

impl Backend for Gpu {
    fn info(&self) -> BackendInfo {
        BackendInfo {
            name: "gpu",
            device: self.description.clone(),
            exact: true,
            batch_frames: 256,
        }
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.run(frames)
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        self.run(jobs)
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.run(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.run(probes)
    }
}
