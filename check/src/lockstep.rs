//! Running one straight-line algorithm for each of many frames, with one call to the back end for each step of all.
//!
//! An algorithm is an `async` function that awaits a [`Port`] whenever it needs sums. The driver advances every frame
//! to its next request, sends the requests together, and hands back the answers. No frame sees another, so the
//! results do not depend on how frames are grouped.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};

use rayon::prelude::*;
use rigfarm_render::{
    Attendance, Backend, Frame, FrameStats, Probe, ProbeSums, Rect, Reference, RenderError, Score,
    ScoreJob, StatsJob,
};

/// More groups than this would take turns on the cores, and so fall out of step.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(usize::MAX, usize::from));

/// A [`StatsJob`] that owns its frames.
#[derive(Clone, Debug)]
pub(crate) struct StatsRequest {
    /// What is drawn.
    pub frame: Frame,
    /// What it should match.
    pub reference: Reference,
    /// See [`StatsJob::other`].
    pub other: Option<Frame>,
    /// See [`StatsJob::edge_level`].
    pub edge_level: u8,
    /// The label of a sheet's tile. A tile's candidate counts as drawn where it has ink.
    pub label: Option<Rect>,
}

impl StatsRequest {
    fn job(&self) -> StatsJob<'_> {
        StatsJob {
            other: self.other.as_ref(),
            edge_level: self.edge_level,
            hole: self.label.unwrap_or_default(),
            drawn_is_ink: self.label.is_some(),
            ..StatsJob::new(&self.frame, &self.reference)
        }
    }
}

/// One step's requests of one kind, and the answers to those of the step before.
struct RequestQueue<R, A> {
    requests: RefCell<Vec<R>>,
    answers: RefCell<Vec<A>>,
}

impl<R, A> Default for RequestQueue<R, A> {
    fn default() -> Self {
        Self {
            requests: RefCell::default(),
            answers: RefCell::default(),
        }
    }
}

impl<R, A: Default> RequestQueue<R, A> {
    async fn ask(&self, requests: Vec<R>) -> Vec<A> {
        if requests.is_empty() {
            return Vec::new();
        }
        let first = self.requests.borrow().len();
        let own = first..first + requests.len();
        self.requests.borrow_mut().extend(requests);
        let mut polls = [Poll::Pending].into_iter();
        poll_fn(|_| polls.next().unwrap_or(Poll::Ready(()))).await;
        Vec::from_iter(
            self.answers.borrow_mut()[own]
                .iter_mut()
                .map(std::mem::take),
        )
    }

    fn serve(
        &self,
        kernel: impl FnOnce(&[R]) -> Result<Vec<A>, RenderError>,
    ) -> Result<(), RenderError> {
        let requests = self.requests.take();
        if !requests.is_empty() {
            self.answers.replace(kernel(&requests)?);
        }
        Ok(())
    }
}

/// The way to the back end.
#[derive(Default)]
pub struct Port {
    probes: RequestQueue<Probe, ProbeSums>,
    scores: RequestQueue<(Frame, Reference), Score>,
    stats_jobs: RequestQueue<StatsRequest, FrameStats>,
}

impl Port {
    /// See [`Backend::probe`].
    pub async fn probe(&self, probes: Vec<Probe>) -> Vec<ProbeSums> {
        self.probes.ask(probes).await
    }

    /// See [`Backend::score`]. The references repeat if there are more frames.
    pub async fn score(&self, frames: Vec<Frame>, references: &[Reference]) -> Vec<Score> {
        let pairs = frames.into_iter().zip(references.iter().cloned().cycle());
        self.scores.ask(pairs.collect()).await
    }

    /// See [`Backend::stats`].
    pub(crate) async fn stats(&self, request: StatsRequest) -> FrameStats {
        self.stats_jobs
            .ask(vec![request])
            .await
            .pop()
            .unwrap_or_default()
    }
}

/// Runs `work` on every job, in groups as large as the back end likes, with a group on each thread.
pub fn run<J: Sync, T: Send>(
    backend: &dyn Backend,
    jobs: &[J],
    work: impl AsyncFn(&J, &Port) -> T + Sync,
) -> Result<Vec<T>, RenderError> {
    // A card does one step of all groups together, but only of those that run at once.
    let threads = if Attendance::is_held() {
        1
    } else {
        rayon::current_num_threads().min(*CORES)
    };
    let step_frames = backend.info().step_frames;
    let gathers = step_frames > 1;
    let together = step_frames.min(jobs.len().div_ceil(threads)).max(1);
    let groups: Vec<_> = jobs
        .par_chunks(together)
        .with_max_len(1)
        .map(|group| {
            let _attending = gathers.then(|| Attendance::of(backend));
            run_group(backend, group, &work)
        })
        .collect();
    Ok(groups
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .collect())
}

fn run_group<J, T>(
    backend: &dyn Backend,
    jobs: &[J],
    work: &impl AsyncFn(&J, &Port) -> T,
) -> Result<Vec<T>, RenderError> {
    let port = Port::default();
    let mut all = pin!(together(jobs.iter().map(|job| work(job, &port))));
    loop {
        if let Poll::Ready(results) = all.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Ok(results);
        }
        port.probes.serve(|probes| backend.probe(probes))?;
        port.scores.serve(|pairs| {
            let pairs = pairs.iter();
            let jobs = pairs.map(|(frame, reference)| ScoreJob { frame, reference });
            backend.score(&Vec::from_iter(jobs))
        })?;
        port.stats_jobs.serve(|requests| {
            backend.stats(&Vec::from_iter(requests.iter().map(StatsRequest::job)))
        })?;
    }
}

/// The results of some work whose steps go to the back end together.
pub(crate) async fn together<F: Future>(work: impl Iterator<Item = F>) -> Vec<F::Output> {
    let mut tasks = Vec::from_iter(work.map(|task| (Box::pin(task), Poll::Pending)));
    poll_fn(|context| {
        for (task, result) in tasks.iter_mut().filter(|task| task.1.is_pending()) {
            *result = task.as_mut().poll(context);
        }
        if tasks.iter().any(|task| task.1.is_pending()) {
            return Poll::Pending;
        }
        let ready = tasks.drain(..).filter_map(|task| match task.1 {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        });
        Poll::Ready(ready.collect())
    })
    .await
}
