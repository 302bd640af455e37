//! One call to a device: its jobs are cut, packed and queued, and no answer is given until its shaders have been tested.

use std::collections::BTreeSet;
use std::panic::resume_unwind;

use super::jobs::{Hashing, Job};
use super::material::Features;
use super::parcel::Packer;
use super::{Gpu, locked, piece};
use crate::backend::digest_on_host;
use crate::job::{
    Frame, FrameDigest, FrameStats, Kernel, Probe, ProbeSums, Score, ScoreJob, StatsJob,
};
use crate::self_test::{self, SceneSpec};
use crate::{Backend, BackendInfo, Image, RenderError};

pub(super) struct Call<'a> {
    pub gpu: &'a Gpu,
    /// In a self-test, the shaders that are tested. Other calls take the leanest that will do.
    pub tested: Option<Features>,
}

impl Call<'_> {
    fn run<J: Job>(&self, jobs: &[J]) -> Result<Vec<J::Output>, RenderError> {
        let Gpu { device, queue, .. } = self.gpu;
        let limits = &device.limits;
        let mut outputs = jobs.iter().map(J::blank).collect::<Result<Vec<_>, _>>()?;
        let features = self
            .tested
            .unwrap_or_else(|| Features::of(jobs.iter().flat_map(J::sprites)));
        let is_urgent = self.tested.is_some();
        let mut ordered = Vec::new();
        let mut packer = Packer::new(limits, features);
        let mut placed = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            for piece in piece::cut(job, features.solid, limits)? {
                if !packer.has_room(&piece) {
                    let full = std::mem::replace(&mut packer, Packer::new(limits, features));
                    let replied = queue.order(full.parcel, false, is_urgent);
                    ordered.push((replied, std::mem::take(&mut placed)));
                }
                placed.push((index, packer.add(piece)));
            }
        }
        if !placed.is_empty() {
            ordered.push((queue.order(packer.parcel, true, is_urgent), placed));
        }
        let mut bank_shifts = BTreeSet::new();
        for (replied, placed) in ordered {
            let lost = |_| device.connection.health.fail("an answer was lost");
            let answer = replied.recv().map_err(lost)??;
            bank_shifts.insert(answer.bank_shift);
            for (job, place) in placed {
                jobs[job].merge(
                    &mut outputs[job],
                    &place,
                    &answer.words[place.words.clone()],
                );
            }
        }
        for bank_shift in bank_shifts.into_iter().filter(|_| self.tested.is_none()) {
            self.gpu.prove(J::KERNEL, features, bank_shift)?;
        }
        Ok(outputs)
    }
}

impl Gpu {
    /// Holds the pipelines of one kernel against the oracle, once. The pool of pages never shrinks, so they are those
    /// that have just run.
    pub(super) fn prove(
        &self,
        kernel: Kernel,
        features: Features,
        bank_shift: u32,
    ) -> Result<(), RenderError> {
        let health = &self.connection().health;
        let mut proven = locked(&self.proven);
        if proven.insert((kernel, features, bank_shift)) {
            let call = Call {
                gpu: self,
                tested: Some(features),
            };
            let recipe = SceneSpec::using(features.solid, features.repeats, features.nearest);
            let test = || self_test::one_kernel(&call, kernel, &recipe);
            on_own_thread(test).map_err(|error| match error {
                RenderError::Device(reason) => health.fail(reason),
                other => health.fail(other),
            })?;
        }
        health.check()
    }
}

/// Keeps a test's parallel loops out of the job's pool. Its threads may all be busy until the job ends, and one that waits
/// for a loop takes up other calls, which would wait for this test.
fn on_own_thread(test: impl FnOnce() -> Result<(), RenderError> + Send) -> Result<(), RenderError> {
    let refused = |error| RenderError::Device(format!("cannot start a thread to test it: {error}"));
    let builder = rayon::ThreadPoolBuilder::new().num_threads(1);
    let pool = builder
        .build()
        .map_err(|error| refused(error.to_string()))?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || pool.install(test));
        let joined = thread.map_err(|error| refused(error.to_string()))?.join();
        joined.unwrap_or_else(|panic| resume_unwind(panic))
    })
}

impl Backend for Call<'_> {
    fn info(&self) -> BackendInfo {
        self.gpu.info()
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.run(frames)
    }

    /// A frame that must be cut into bands has no whole picture on the device.
    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        let limits = &self.gpu.device.limits;
        let jobs = Vec::from_iter(frames.iter().map(Hashing));
        let is_whole =
            |job: &Hashing<'_>| piece::cut(job, true, limits).is_ok_and(|pieces| pieces.len() == 1);
        match jobs.iter().all(is_whole) {
            true => self.run(&jobs),
            false => digest_on_host(self, frames),
        }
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
