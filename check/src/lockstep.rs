//! Running one straight-line algorithm for each of many frames, with one call to the back end for each step of all.
//!
//! An algorithm is an `async` function that awaits a [`Port`] whenever it needs sums. The driver advances every frame
//! to its next request, sends the requests together, and hands back the answers. No frame sees another, so the
//! results do not depend on how frames are grouped.

use std::cell::RefCell;
use std::future::poll_fn;
use std::task::{Context, Poll, Waker};

use rayon::prelude::*;
use rigfarm_render::{
    Attendance, Backend, Frame, FrameStats, Probe, ProbeSums, Rect, Reference, RenderError, Score,
    ScoreJob, StatsJob,
};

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

/// Requests of one kind on their way out, and their answers on the way back.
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

impl<R, A> RequestQueue<R, A> {
    async fn ask(&self, requests: Vec<R>) -> Vec<A> {
        let mut waiting = !requests.is_empty();
        self.requests.replace(requests);
        poll_fn(|_| {
            if std::mem::take(&mut waiting) {
                Poll::Pending
            } else {
                Poll::Ready(())
            }
        })
        .await;
        self.answers.take()
    }

    fn serve<'a>(
        trays: impl Iterator<Item = &'a Self> + Clone,
        kernel: impl FnOnce(&[R]) -> Result<Vec<A>, RenderError>,
    ) -> Result<(), RenderError>
    where
        Self: 'a,
    {
        let counts: Vec<usize> = trays
            .clone()
            .map(|tray| tray.requests.borrow().len())
            .collect();
        let requests: Vec<R> = trays
            .clone()
            .flat_map(|tray| tray.requests.take())
            .collect();
        if !requests.is_empty() {
            let mut answers = kernel(&requests)?.into_iter();
            trays.zip(counts).for_each(|(tray, count)| {
                *tray.answers.borrow_mut() = answers.by_ref().take(count).collect()
            });
        }
        Ok(())
    }
}

/// One frame's way to the back end.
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
        rayon::current_num_threads()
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
    let ports: Vec<Port> = jobs.iter().map(|_| Port::default()).collect();
    let mut tasks: Vec<_> = jobs
        .iter()
        .zip(&ports)
        .map(|(job, port)| (Box::pin(work(job, port)), None))
        .collect();
    loop {
        for (task, result) in tasks.iter_mut().filter(|(_, result)| result.is_none()) {
            if let Poll::Ready(value) = task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                *result = Some(value);
            }
        }
        if tasks.iter().all(|(_, result)| result.is_some()) {
            return Ok(tasks.into_iter().filter_map(|(_, result)| result).collect());
        }
        RequestQueue::serve(ports.iter().map(|port| &port.probes), |probes| {
            backend.probe(probes)
        })?;
        RequestQueue::serve(ports.iter().map(|port| &port.scores), |pairs| {
            backend.score(
                &pairs
                    .iter()
                    .map(|(frame, reference)| ScoreJob { frame, reference })
                    .collect::<Vec<_>>(),
            )
        })?;
        RequestQueue::serve(ports.iter().map(|port| &port.stats_jobs), |requests| {
            backend.stats(&requests.iter().map(StatsRequest::job).collect::<Vec<_>>())
        })?;
    }
}
