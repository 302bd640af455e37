//! One card of a team: how fast it has shown itself to be, and what it has done.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::Warn;
use super::trial::Trial;
use crate::job::{Kernel, Score};
use crate::{Backend, BackendInfo, MakeFrame, Reference, RenderError, StageTimes};

/// Callers that may wait for a card, for each core that it is worth. So when the list of work ends, the card holds no
/// more than a core would do of this many items.
const CALLERS_A_CORE: f64 = 8.0;

pub(super) struct Card {
    backend: Arc<dyn Backend>,
    info: BackendInfo,
    warn: Warn,
    /// By kernel: how many cores it is worth, and whether it gets that work.
    speeds: [OnceLock<(f64, bool)>; Kernel::COUNT],
    /// Callers whose frames it will do, and those of them that have no more to make, and so leave their cores idle.
    seated: AtomicUsize,
    waiting: AtomicUsize,
    expected: AtomicUsize,
    frames: AtomicU64,
    /// Set once it has failed. It gets no more work.
    failed: OnceLock<()>,
    /// Set once a frame was too large for it. It still gets the other calls.
    outgrown: OnceLock<()>,
}

/// The right to wait for a card.
pub(super) struct Seat<'a> {
    card: &'a Card,
    /// In cores.
    pub speed: f64,
    is_waiting: bool,
}

/// `speed` is in cores.
fn callers_for(speed: f64) -> usize {
    (CALLERS_A_CORE * speed).ceil() as usize
}

impl Card {
    pub fn new(backend: Arc<dyn Backend>, warn: Warn) -> Self {
        Self {
            info: backend.info(),
            backend,
            warn,
            speeds: Default::default(),
            seated: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            expected: AtomicUsize::new(0),
            frames: AtomicU64::new(0),
            failed: OnceLock::new(),
            outgrown: OnceLock::new(),
        }
    }

    /// Feeding a card that is slower than a core would cost about what it gives.
    pub fn try_out(&self, trial: &Trial, is_asked: bool) {
        if let Some(Ok(speed)) = self.guarded(|card| trial.speed_of(card)) {
            self.speeds[trial.kernel as usize].get_or_init(|| (speed, is_asked || speed >= 1.0));
        }
    }

    /// In cores; 0 if it is not to get this work.
    pub fn speed(&self, kernel: Kernel) -> f64 {
        self.working_speed(&self.speeds[kernel as usize])
    }

    fn working_speed(&self, tried: &OnceLock<(f64, bool)>) -> f64 {
        match (tried.get(), self.failed.get()) {
            (Some(&(speed, true)), None) => speed,
            _ => 0.0,
        }
    }

    pub fn waiting_callers(&self) -> usize {
        let speeds = self.speeds.iter().map(|tried| self.working_speed(tried));
        let wished = callers_for(speeds.fold(0.0, f64::max));
        self.info.waiting_callers.min(wished)
    }

    pub fn batch_frames(&self) -> usize {
        self.info.batch_frames
    }

    pub fn frames(&self) -> u64 {
        self.frames.load(Ordering::Relaxed)
    }

    /// Feeding a card does more than drawing, so there is a seat until more than the `spare_callers` are waiting for it.
    pub fn seat(&self, kernel: Kernel, spare_callers: usize) -> Option<Seat<'_>> {
        let speed = self.speed(kernel);
        if speed == 0.0 || self.waiting.load(Ordering::Relaxed) > spare_callers {
            return None;
        }
        let seats = 1 + callers_for(speed);
        let take = |seated: usize| (seated < seats).then_some(seated + 1);
        self.seated
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            .ok()?;
        Some(Seat {
            card: self,
            speed,
            is_waiting: false,
        })
    }

    /// Says how many callers it should gather for a submission.
    pub fn expect(&self, callers: usize) {
        let callers = callers.min(self.waiting_callers());
        let before = self.expected.swap(callers, Ordering::Relaxed);
        self.backend.add_callers(callers as isize - before as isize);
    }

    pub fn stage_times(&self) -> StageTimes {
        self.backend.stage_times()
    }

    /// What it has done, or why nothing.
    pub fn share(&self) -> String {
        let speeds = self.speeds.iter().filter_map(OnceLock::get);
        let best = speeds.map(|tried| tried.0).reduce(f64::max);
        let remark = match (self.failed.get(), best) {
            (Some(()), _) => " before it failed".into(),
            (None, Some(speed)) => format!(" (it is worth {speed:.1} cores)"),
            (None, None) => " (it was not ready)".into(),
        };
        let BackendInfo { name, device, .. } = &self.info;
        format!("{name}: {device}, {} frames{remark}", self.frames())
    }

    fn counted<T>(
        &self,
        frames: usize,
        call: impl FnOnce(&dyn Backend) -> Result<T, RenderError>,
    ) -> Option<Result<T, RenderError>> {
        let outcome = self.guarded(call)?;
        self.frames.fetch_add(frames as u64, Ordering::Relaxed);
        Some(outcome)
    }

    /// `None` if the card cannot do it. An error is the caller's own.
    fn guarded<T>(
        &self,
        call: impl FnOnce(&dyn Backend) -> Result<T, RenderError>,
    ) -> Option<Result<T, RenderError>> {
        if self.failed.get().is_some() {
            return None;
        }
        match call(&*self.backend) {
            Err(RenderError::Device(reason)) => {
                self.say_once(&self.failed, &format!("failed: {reason}"))
            }
            Err(RenderError::OverAdapterLimit(what)) => {
                self.say_once(
                    &self.outgrown,
                    &format!("cannot bind the {what} of some frames"),
                );
            }
            outcome => return Some(outcome),
        }
        None
    }

    fn say_once(&self, said: &OnceLock<()>, trouble: &str) {
        let card = &self.info.device;
        said.get_or_init(|| {
            (self.warn)(&format!(
                "the GPU {card} {trouble}; the CPU does that work instead, with the same results"
            ));
        });
    }
}

impl Seat<'_> {
    /// Has the card do so many frames. `None` if it cannot.
    pub fn run<T>(
        mut self,
        frames: usize,
        call: impl FnOnce(&dyn Backend) -> Result<T, RenderError>,
    ) -> Option<Result<T, RenderError>> {
        self.start_waiting();
        self.card.counted(frames, call)
    }

    /// The same for frames that are yet to be made.
    pub fn score_as_made(
        mut self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Option<Result<Vec<Score>, RenderError>> {
        let card = self.card;
        let mut make = |index| {
            if index + 1 == references.len() {
                self.start_waiting();
            }
            make(index)
        };
        card.counted(references.len(), |backend| {
            backend.score_as_made(references, &mut make)
        })
    }

    fn start_waiting(&mut self) {
        if !std::mem::replace(&mut self.is_waiting, true) {
            self.card.waiting.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let waited = usize::from(self.is_waiting);
        self.card.waiting.fetch_sub(waited, Ordering::Relaxed);
        self.card.seated.fetch_sub(1, Ordering::Relaxed);
    }
}
