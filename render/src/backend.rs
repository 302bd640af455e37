//! What a back end is.

use std::cell::Cell;
use std::marker::PhantomData;

use rayon::prelude::*;

use crate::job::{Frame, FrameDigest, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Image, Reference, RenderError, StageTimes};

/// Five integer kernels, each over a list of jobs. Exact back ends give equal results however the lists are split.
/// Several threads may call at once.
pub trait Backend: Send + Sync {
    /// What it is.
    fn info(&self) -> BackendInfo;
    /// Draws frames.
    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError>;
    /// Draws frames and hashes them.
    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        digest_on_host(self, frames)
    }
    /// Draws frames and totals their error, storing no picture. Its cost follows what is drawn, not the frame's size.
    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError>;
    /// The same for frames that are yet to be made, one for each reference. A card packs each as it comes, which
    /// spares the host most of its memory traffic.
    fn score_as_made(
        &self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Result<Vec<Score>, RenderError> {
        make_then_score(self, references, make)
    }
    /// Draws frames and takes every whole-frame sum.
    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError>;
    /// Tries parts in new places.
    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError>;

    /// Hears that threads start or stop calling; see [`Attendance`].
    fn add_callers(&self, _change: isize) {}
    /// A line for each device, which says how much it has done if there are several.
    fn shares(&self) -> Vec<String> {
        let BackendInfo { name, device, .. } = self.info();
        vec![format!("{name}: {device}")]
    }
    /// A GPU's time in each stage so far, if [`crate::GpuTuning::timestamps`] was set and the adapter has them.
    fn stage_times(&self) -> StageTimes {
        StageTimes::default()
    }
}

/// Makes the frame at an index. Indices ascend, but start again if a card fails.
pub type MakeFrame<'a> = dyn FnMut(usize) -> Result<Frame, RenderError> + 'a;

pub(crate) fn make_then_score(
    backend: &(impl Backend + ?Sized),
    references: &[Reference],
    make: &mut MakeFrame<'_>,
) -> Result<Vec<Score>, RenderError> {
    let frames = (0..references.len()).map(make);
    let frames = frames.collect::<Result<Vec<_>, _>>()?;
    let pairs = frames.iter().zip(references);
    let jobs = pairs.map(|(frame, reference)| ScoreJob { frame, reference });
    backend.score(&Vec::from_iter(jobs))
}

pub(crate) fn digest_on_host(
    backend: &(impl Backend + ?Sized),
    frames: &[Frame],
) -> Result<Vec<FrameDigest>, RenderError> {
    let pictures = backend.draw(frames)?.into_par_iter().zip(frames);
    Ok(pictures
        .map(|(image, frame)| FrameDigest::of(&image, frame.background))
        .collect())
}

/// Facts about a back end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackendInfo {
    /// As `--backend` spells it.
    pub name: &'static str,
    /// The adapter, or the SIMD level.
    pub device: String,
    /// Whether its results are the oracle's.
    pub exact: bool,
    /// How many frames a caller should have drawn, hashed or scored together. 1 means that it does best with one frame on
    /// each thread.
    pub batch_frames: usize,
    /// The same for the steps of a search.
    pub step_frames: usize,
    /// How many threads it can keep waiting, beyond one for each core.
    pub waiting_callers: usize,
}

impl BackendInfo {
    /// An exact back end that works on its caller's thread.
    pub fn on_host(name: &'static str, device: &str) -> Self {
        Self {
            name,
            device: device.into(),
            exact: true,
            batch_frames: 1,
            step_frames: 1,
            waiting_callers: 0,
        }
    }

    /// How many frames to have ready at a time: enough to keep it and every core busy, and few enough to stay cached.
    pub fn frames_ahead(&self) -> usize {
        (2 * self.batch_frames).max(8 * rayon::current_num_threads())
    }
}

thread_local! {
    static IS_ATTENDING: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, its thread keeps calling a back end. A card waits for all such threads, and does their calls together.
pub struct Attendance<'a> {
    /// `None` inside another attendance.
    backend: Option<&'a dyn Backend>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl<'a> Attendance<'a> {
    /// A thread counts once, however many it holds.
    pub fn of(backend: &'a dyn Backend) -> Self {
        let is_first = !IS_ATTENDING.replace(true);
        Self {
            backend: is_first
                .then_some(backend)
                .inspect(|backend| backend.add_callers(1)),
            stays_on_its_thread: PhantomData,
        }
    }

    /// Whether this thread holds one. The other threads then have work of their own.
    pub fn is_held() -> bool {
        IS_ATTENDING.get()
    }
}

impl Drop for Attendance<'_> {
    fn drop(&mut self) {
        if let Some(backend) = self.backend {
            backend.add_callers(-1);
            IS_ATTENDING.set(false);
        }
    }
}
