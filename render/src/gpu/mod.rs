//! The wgpu compute back end: many frames a dispatch, with pages, meshes and references kept on the device.
//!
//! A [`call`] cuts its jobs into [`piece`]s that fit the adapter's limits, and packs those into [`parcel`]s. The device's
//! [`queue`] joins the parcels of all threads into [`submission`]s.

mod adapter;
mod breadcrumbs;
mod call;
mod connection;
mod cost;
mod device;
mod health;
mod jobs;
mod listing;
mod material;
mod parcel;
mod piece;
mod plan;
mod pool;
mod queue;
mod resident;
mod skin;
mod submission;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

pub use adapter::Adapter;
pub(crate) use breadcrumbs::{Breadcrumbs, Recording};
pub(crate) use connection::{Commands, Connection, PROOF_WORDS};
pub(crate) use device::buffer;

use crate::job::{
    Frame, FrameDigest, FrameStats, Kernel, Probe, ProbeSums, Score, ScoreJob, StatsJob,
};
use crate::{Backend, BackendInfo, Image, MakeFrame, Reference, RenderError, StageTimes, locked};
use call::Call;
use connection::SHORT_PATIENCE;
use device::Device;
use material::Features;
use queue::Queue;

/// Callers that a device keeps waiting at most: enough for two ample submissions of short animations.
const WAITING_CALLERS: usize = 64;

/// The back end for any wgpu adapter, software ones included. Open one with [`Adapter::open`].
pub struct Gpu {
    queue: Queue,
    description: String,
    /// The pipelines that have been held against the oracle: by kernel, features and bank shift.
    proven: Mutex<HashSet<(Kernel, Features, u32)>>,
    /// Dropped last.
    device: Arc<Device>,
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gpu({})", self.description)
    }
}

impl Gpu {
    fn new(device: Device, description: String) -> Result<Self, RenderError> {
        let device = Arc::new(device);
        Ok(Self {
            queue: Queue::start(device.clone())?,
            description,
            proven: Mutex::default(),
            device,
        })
    }

    /// Makes the device lost, as a driver reset would. Every later call fails.
    #[doc(hidden)]
    pub fn destroy(&self) {
        self.connection().device.destroy();
    }

    /// From now on only the host's share of a call is done, so that it can be timed: jobs are packed and uploaded, and
    /// a block of results is read back, but no stage runs. Only pipelines that have been used already may be asked for.
    #[doc(hidden)]
    pub fn rehearse(&self) {
        self.queue.rehearse();
    }

    /// One test, with a short wait for each answer: a card that the run can do without is not worth a long one.
    pub(crate) fn test_as_spare(&self) -> Result<(), RenderError> {
        let patience = self.connection().replace_patience(SHORT_PATIENCE);
        self.prove(Kernel::Score, Features::default(), 0)?;
        self.connection().replace_patience(patience);
        Ok(())
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.device.connection
    }

    fn call(&self) -> Call<'_> {
        Call {
            gpu: self,
            tested: None,
        }
    }
}

impl Backend for Gpu {
    fn info(&self) -> BackendInfo {
        BackendInfo {
            name: "gpu",
            device: self.description.clone(),
            exact: true,
            batch_frames: 256,
            step_frames: 512,
            waiting_callers: WAITING_CALLERS,
        }
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.call().draw(frames)
    }

    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        self.call().digest(frames)
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        self.call().score(jobs)
    }

    fn score_as_made(
        &self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Result<Vec<Score>, RenderError> {
        self.call().score_as_made(references, make)
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.call().stats(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.call().probe(probes)
    }

    fn add_callers(&self, change: isize) {
        self.queue.add_callers(change);
    }

    fn stage_times(&self) -> StageTimes {
        self.device.stage_times()
    }
}
