//! What a job runs on, and who hears how it goes.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rigfarm_farm::BackendPool;
use rigfarm_render::{self as render, Chosen, GpuTuning, RenderError, Stoppable};

use crate::error::{Error, Fault};
use crate::{Backend, bounds};

/// As much as a main thread has on Linux, since a whole job runs on one of the pool's threads.
const STACK_BYTES: usize = 8 << 20;

/// Hears from a job while it runs, on any thread. Each method does nothing unless it is given a body.
pub trait Listener: Send + Sync {
    /// Something is probably a mistake, or a card has failed and the CPU takes over.
    fn warn(&self, _text: &str) {}
    /// Something happened that whoever waits should know.
    fn note(&self, _text: &str) {}
    /// A stage of `total` steps starts.
    fn begin(&self, _stage: &'static str, _total: usize) {}
    /// One step is done.
    fn step(&self) {}
}

/// What a job runs on. The default takes every core, and a GPU where that pays.
#[derive(Clone, Default)]
pub struct Machine {
    /// What draws and measures.
    pub backend: Backend,
    /// The adapter to use, by its number in [`doctor`](crate::doctor()) or by part of its name.
    pub adapter: Option<String>,
    /// How many threads to use, in place of one for each core.
    pub threads: Option<usize>,
    /// Tell the listener how long the job took, with a GPU's time in each stage.
    pub timings: bool,
    /// Who hears warnings and progress.
    pub listener: Option<Arc<dyn Listener>>,
    /// Set this from another thread, and the job soon ends with the error `stopped`.
    pub stop: Option<Arc<AtomicBool>>,
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machine")
            .field("backend", &self.backend)
            .field("adapter", &self.adapter)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

/// A job's use of a [`Machine`], from its start.
pub(crate) struct Session<'a> {
    pub machine: &'a Machine,
    started: Instant,
}

impl Machine {
    /// Does a job on the threads that were asked for.
    pub(crate) fn run<T: Send>(
        &self,
        job: impl FnOnce(&Session<'_>) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let outcome = self.on_threads(job);
        // On its way up, the back end's refusal may have been put down to a rig or a frame.
        let is_stopped = self.stop.iter().any(|stop| stop.load(Ordering::Relaxed));
        outcome.map_err(|error| {
            if is_stopped {
                RenderError::Stopped.into()
            } else {
                error
            }
        })
    }

    fn on_threads<T: Send>(
        &self,
        job: impl FnOnce(&Session<'_>) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let session = Session {
            machine: self,
            started: Instant::now(),
        };
        let Some(threads) = self.threads else {
            return job(&session);
        };
        bounds::require("threads", Some(threads as f64), bounds::THREADS)?;
        thread_pool(Some(threads))?.install(|| job(&session))
    }
}

/// Threads that whole jobs can run on; by default, one for each core.
#[doc(hidden)]
pub fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(STACK_BYTES)
        .build();
    pool.map_err(|error| {
        let count = threads.map_or(String::new(), |count| format!("{count} "));
        let problem = format!("cannot start {count}threads: {error}");
        Error::new(Fault::Machine, "threads-refused", problem)
    })
}

impl Session<'_> {
    /// Opens the back end for a job of about this many frame pixels.
    pub fn open(&self, pixels: u64) -> Result<Chosen, Error> {
        let Machine {
            backend,
            adapter,
            timings,
            listener,
            ..
        } = self.machine;
        let tuning = GpuTuning {
            timestamps: *timings,
            ..GpuTuning::default()
        };
        let listener = listener.clone();
        let warn = move |text: &str| listener.iter().for_each(|listener| listener.warn(text));
        let mut chosen = backend.open(pixels, adapter.as_deref(), tuning, warn)?;
        chosen.backend = self.stoppable(&chosen.backend);
        Ok(chosen)
    }

    /// The same for a job of searches. Their steps stay on the CPU under `auto`, so no size speaks for a card.
    pub fn open_for_search(&self) -> Result<Chosen, Error> {
        self.open(0)
    }

    /// A back end that heeds this job's flag.
    pub fn stoppable(&self, backend: &Arc<dyn render::Backend>) -> Arc<dyn render::Backend> {
        Stoppable::wrap(backend.clone(), self.machine.stop.as_ref())
    }

    /// A back end, with the other cards that can share a list of rigs.
    pub fn with_every_adapter(&self, chosen: &Chosen) -> BackendPool {
        let backends = BackendPool::with_every_adapter(chosen);
        backends.notes().iter().for_each(|note| self.warn(note));
        backends.until(self.machine.stop.as_ref())
    }

    pub fn warn(&self, text: &str) {
        self.machine
            .listener
            .iter()
            .for_each(|listener| listener.warn(text));
    }

    pub fn note(&self, text: &str) {
        self.machine
            .listener
            .iter()
            .for_each(|listener| listener.note(text));
    }

    /// Tells the listener what did how much if a card was started, and the timings if they were asked for.
    pub fn finish(&self, chosen: &Chosen) {
        self.finish_shared(chosen, &chosen.backend.shares());
    }

    /// The same where other back ends had `shares` too.
    pub fn finish_shared(&self, chosen: &Chosen, shares: &[String]) {
        if shares.len() > 1 {
            shares.iter().for_each(|share| self.note(share));
        }
        if !self.machine.timings {
            return;
        }
        let info = chosen.backend.info();
        let seconds = self.started.elapsed().as_secs_f64();
        self.note(&format!(
            "{seconds:.3} s on {} ({})",
            info.name, info.device
        ));
        for (stage, seconds) in chosen.backend.stage_times().0 {
            self.note(&format!("{:9.3} ms in the {stage} stage", 1e3 * seconds));
        }
    }
}

impl rigfarm_farm::Progress for Session<'_> {
    fn begin(&self, stage: &'static str, total: usize) {
        self.machine
            .listener
            .iter()
            .for_each(|listener| listener.begin(stage, total));
    }

    fn step(&self) {
        self.machine
            .listener
            .iter()
            .for_each(|listener| listener.step());
    }

    fn note(&self, text: &str) {
        Session::note(self, text);
    }
}
