//! Running a job of the library inside Python: off the GIL, stoppable by Ctrl-C, and sound after a fork.

use std::ffi::CString;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::ThreadPool;
use rigfarm::{Error, Fault, Listener};

/// How long a Ctrl-C may go unnoticed.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Pools that no call is using. Each call has its own, so a short one never waits behind a long one. Rayon's global
/// pool is of no use here: after a fork it has no threads. This is locked only under the GIL, which a fork holds too.
static IDLE_POOLS: Mutex<Vec<Unforked<ThreadPool>>> = Mutex::new(Vec::new());
/// The process that ran the first job.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();

/// Set by the first Ctrl-C during a job, and by the second.
#[derive(Default)]
pub struct Interrupts {
    pub first: Arc<AtomicBool>,
    pub second: Arc<AtomicBool>,
}

/// Warnings that wait for the end of a job, when Python can be told.
#[derive(Default)]
pub struct Inbox(Mutex<Vec<String>>);

/// A value that a forked process must not drop, since its threads, locks and devices stayed in the parent.
pub struct Unforked<T> {
    value: Option<T>,
    process: u32,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Listener for Inbox {
    fn warn(&self, text: &str) {
        locked(&self.0).push(text.to_owned());
    }
}

impl Inbox {
    /// Runs a job, and then issues its warnings.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Interrupts) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let outcome = run(py, job);
        let warnings = std::mem::take(&mut *locked(&self.0));
        for text in warnings {
            let category = errors(py)?.getattr("RigWarning")?;
            let text = CString::new(text.replace('\0', "\u{fffd}"))?;
            // The line to blame is the one that called the package.
            PyErr::warn(py, &category, &text, 2)?;
        }
        outcome
    }
}

impl<T> Unforked<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Some(value),
            process: std::process::id(),
        }
    }

    fn is_own(&self) -> bool {
        self.process == std::process::id()
    }
}

impl<T> Deref for Unforked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("it is taken only when dropped")
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if !self.is_own() {
            std::mem::forget(self.value.take());
        }
    }
}

/// Whether this process is a fork of one that had run a job, and so may have started a graphics driver.
pub fn is_forked() -> bool {
    FIRST_PROCESS
        .get()
        .is_some_and(|&first| first != std::process::id())
}

fn errors(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("rigfarm._errors")
}

/// The exception for an error of the library.
pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let class = match error.fault() {
        Fault::Content => "ContentError",
        Fault::Usage => "UsageError",
        Fault::Machine => "MachineError",
    };
    let arguments = (error.code(), error.to_string());
    let made = errors(py).and_then(|errors| errors.call_method1(class, arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

fn take_pool() -> Result<Unforked<ThreadPool>, Error> {
    FIRST_PROCESS.get_or_init(std::process::id);
    let mut idle = locked(&IDLE_POOLS);
    idle.retain(Unforked::is_own);
    if let Some(pool) = idle.pop() {
        return Ok(pool);
    }
    rigfarm::thread_pool(None).map(Unforked::new)
}

/// Runs a job without the GIL. If a signal handler raises meanwhile, the job is told, and awaited, and that is raised.
pub fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&Interrupts) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let pool = take_pool().map_err(|error| exception(py, &error))?;
    let outcome = py.detach(|| watch(&pool, job));
    locked(&IDLE_POOLS).push(pool);
    outcome?.map_err(|error| exception(py, &error))
}

fn watch<T: Send>(
    pool: &ThreadPool,
    job: impl FnOnce(&Interrupts) -> Result<T, Error> + Send,
) -> PyResult<Result<T, Error>> {
    let interrupts = &Interrupts::default();
    let (done, waiting) = mpsc::channel();
    let mut raised = None;
    let outcome = pool.in_place_scope(|scope| {
        // A panic drops the sender.
        scope.spawn(move |_| _ = catch_unwind(AssertUnwindSafe(|| _ = done.send(job(interrupts)))));
        loop {
            match waiting.recv_timeout(SIGNAL_INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Disconnected) => return Err(defect()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(Err(error)) = Python::try_attach(|py| py.check_signals()) {
                let is_second = interrupts.first.swap(true, Ordering::Relaxed);
                interrupts.second.store(is_second, Ordering::Relaxed);
                raised = Some(error);
            }
        }
    });
    raised.map_or(Ok(outcome), Err)
}

fn defect() -> Error {
    let problem = "rigfarm failed on this input, which is a defect in rigfarm";
    Error::new(Fault::Content, "internal", problem)
}
