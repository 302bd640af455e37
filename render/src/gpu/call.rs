//! One call to a device: its jobs are cut, packed and queued, and no answer is given until its shaders have been tested.

use std::panic::resume_unwind;
use std::sync::mpsc::Receiver;

use super::jobs::{Hashing, Job, merge_score};
use super::material::Features;
use super::parcel::{Packer, Placed};
use super::queue::Reply;
use super::{Gpu, locked, piece};
use crate::backend::digest_on_host;
use crate::job::{
    Frame, FrameDigest, FrameStats, Kernel, Probe, ProbeSums, Score, ScoreJob, StatsJob,
};
use crate::self_test::{self, SceneSpec};
use crate::{Backend, BackendInfo, Image, MakeFrame, Reference, RenderError};

pub(super) struct Call<'a> {
    pub gpu: &'a Gpu,
    /// In a self-test, the shaders that are tested. Other calls take the leanest that will do.
    pub tested: Option<Features>,
}

impl Call<'_> {
    fn run<J: Job>(&self, jobs: &[J]) -> Result<Vec<J::Output>, RenderError> {
        let mut outputs = jobs.iter().map(J::blank).collect::<Result<Vec<_>, _>>()?;
        let mut orders = Orders::new(self);
        for (index, job) in jobs.iter().enumerate() {
            orders.add(index, job)?;
        }
        orders.answer(J::KERNEL, |index, place, words| {
            jobs[index].merge(&mut outputs[index], place, words);
        })?;
        let finished = jobs
            .iter()
            .zip(outputs)
            .map(|(job, output)| job.finish(output));
        Ok(finished.collect())
    }
}

/// The parcels of one call. Each is queued when it is full, and keeps nothing of its jobs.
struct Orders<'a> {
    call: &'a Call<'a>,
    /// What the jobs so far need.
    features: Features,
    packer: Packer<'a>,
    /// The pieces in the packer, each with its job's index.
    placed: Vec<(usize, Placed)>,
    queued: Vec<Queued>,
}

struct Queued {
    reply: Receiver<Reply>,
    features: Features,
    placed: Vec<(usize, Placed)>,
}

impl<'a> Orders<'a> {
    fn new(call: &'a Call<'a>) -> Self {
        let features = call.tested.unwrap_or_default();
        Self {
            call,
            features,
            packer: Packer::new(&call.gpu.device.limits, features),
            placed: Vec::new(),
            queued: Vec::new(),
        }
    }

    fn add(&mut self, index: usize, job: &impl Job) -> Result<(), RenderError> {
        if self.call.tested.is_none() {
            self.features = self.features.and(job.sprites());
        }
        for piece in piece::cut(job, self.features.solid, &self.call.gpu.device.limits)? {
            if !self.packer.has_room(&piece) {
                self.queue(false);
            }
            self.packer.parcel.features = self.features;
            self.placed.push((index, self.packer.add(piece)));
        }
        Ok(())
    }

    fn queue(&mut self, is_last: bool) {
        let Gpu { device, queue, .. } = self.call.gpu;
        let empty = Packer::new(&device.limits, self.features);
        let parcel = std::mem::replace(&mut self.packer, empty).parcel;
        self.queued.push(Queued {
            features: parcel.features,
            reply: queue.order(parcel, is_last, self.call.tested.is_some()),
            placed: std::mem::take(&mut self.placed),
        });
    }

    /// Waits, and gives `merge` the words of each piece. They count only if this succeeds.
    fn answer(
        mut self,
        kernel: Kernel,
        mut merge: impl FnMut(usize, &Placed, &[u32]),
    ) -> Result<(), RenderError> {
        if !self.placed.is_empty() {
            self.queue(true);
        }
        let Call { gpu, tested } = self.call;
        let mut shaders = Vec::new();
        for queued in self.queued {
            let lost = |_| gpu.connection().health.fail("an answer was lost");
            let answer = queued.reply.recv().map_err(lost)??;
            shaders.push((queued.features, answer.bank_shift));
            for (index, place) in queued.placed {
                merge(index, &place, &answer.words[place.words.clone()]);
            }
        }
        let mut unproven = shaders.into_iter().filter(|_| tested.is_none());
        unproven.try_for_each(|(features, bank_shift)| gpu.prove(kernel, features, bank_shift))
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

    fn score_as_made(
        &self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Result<Vec<Score>, RenderError> {
        let mut orders = Orders::new(self);
        let mut scores = Vec::with_capacity(references.len());
        for (index, reference) in references.iter().enumerate() {
            let frame = &make(index)?;
            let job = ScoreJob { frame, reference };
            scores.push(job.blank()?);
            orders.add(index, &job)?;
            if index == 1 {
                orders.packer.expect(references.len() / 2);
            }
        }
        orders.answer(Kernel::Score, |index, _, words| {
            merge_score(&mut scores[index], words);
        })?;
        Ok(scores)
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.run(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.run(probes)
    }
}
