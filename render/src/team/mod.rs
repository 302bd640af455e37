//! `auto`: the CPU and every card that is worth it, working on one job.
//!
//! A call goes to a card only if that has a free seat, and has shown on this job's own frames that it beats a core. All else
//! stays on the CPU, so a card can only add. That includes every step of a search: those are too narrow for a round trip.

mod card;
mod outlook;
mod trial;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use self::card::{Card, Seat};
pub(crate) use self::outlook::Outlook;
use self::trial::Trial;
use crate::backend::make_then_score;
use crate::job::{
    Frame, FrameDigest, FrameStats, Kernel, Probe, ProbeSums, Score, ScoreJob, StatsJob,
};
use crate::{
    Attendance, Backend, BackendInfo, Cpu, Image, MakeFrame, Reference, RenderError, StageTimes,
    locked,
};

/// Fewer frames than this do not repay a round trip.
const LEAST_FRAMES: usize = 8;
/// The end of a job waits this long for a trial. A process that ends inside a driver can crash, but a card may have hung.
const TRIAL_PATIENCE: Duration = Duration::from_secs(10);

/// Who is told when a card is given up.
pub(crate) type Warn = Arc<dyn Fn(&str) + Send + Sync>;
/// Opens the cards.
pub(crate) type Open = Box<dyn Fn() -> Vec<Arc<dyn Backend>> + Send + Sync>;

/// When the cards are opened.
pub(crate) enum Start {
    /// In the background, once the job looks long.
    IfLong(Outlook),
    /// At the first call, which waits for them. They were asked for, so even a slow one gets work.
    Asked,
}

/// What the team shares with its trials.
struct Roster {
    open: Open,
    cards: OnceLock<Vec<Card>>,
    warn: Warn,
    is_asked: bool,
    is_over: AtomicBool,
}

pub(crate) struct Team {
    cpu: Cpu,
    cores: usize,
    /// Frames that the CPU has done, and probes, which it always does.
    frames: AtomicU64,
    probes: AtomicU64,
    start: Start,
    roster: Arc<Roster>,
    callers: Mutex<usize>,
    /// By kernel: set when its trial starts. One in the background closes the channel when it ends.
    trials: [OnceLock<Option<Mutex<Receiver<()>>>>; Kernel::COUNT],
}

impl Roster {
    fn cards(&self) -> &[Card] {
        self.cards.get().map_or(&[], Vec::as_slice)
    }

    fn hold(&self, trial: &Trial) {
        let join = |backend| Card::new(backend, self.warn.clone());
        let cards = self
            .cards
            .get_or_init(|| (self.open)().into_iter().map(join).collect());
        for card in cards
            .iter()
            .take_while(|_| !self.is_over.load(Ordering::Relaxed))
        {
            card.try_out(trial, self.is_asked);
        }
    }
}

impl Team {
    pub fn new(start: Start, open: Open, warn: Warn) -> Self {
        Self {
            cpu: Cpu::default(),
            cores: rayon::current_num_threads(),
            frames: AtomicU64::new(0),
            probes: AtomicU64::new(0),
            roster: Arc::new(Roster {
                open,
                cards: OnceLock::new(),
                warn,
                is_asked: matches!(start, Start::Asked),
                is_over: AtomicBool::new(false),
            }),
            start,
            callers: Mutex::new(0),
            trials: Default::default(),
        }
    }

    /// `pixels` are those of the call that is about to be made.
    fn start_trial(&self, kernel: Kernel, pixels: u64, trial: impl FnOnce() -> Trial) {
        if let Start::IfLong(outlook) = &self.start
            && (!outlook.is_long_after(pixels) || self.is_searching())
        {
            return;
        }
        self.trials[kernel as usize].get_or_init(|| {
            let trial = trial();
            let roster = self.roster.clone();
            if roster.is_asked {
                roster.hold(&trial);
                return None;
            }
            let (running, ended) = mpsc::channel();
            let hold = move || {
                roster.hold(&trial);
                drop(roster);
                drop(running);
            };
            // Without a thread there is no trial, and the CPU goes on alone.
            drop(std::thread::Builder::new().spawn(hold));
            Some(Mutex::new(ended))
        });
    }

    /// Whether the job has had more probes than frames. Then a card has little to do, and more callers would only crowd the cores.
    fn is_searching(&self) -> bool {
        let on_cards: u64 = self.roster.cards().iter().map(Card::frames).sum();
        self.probes.load(Ordering::Relaxed) > self.frames.load(Ordering::Relaxed) + on_cards
    }

    /// Callers beyond one for each core are there to wait for the cards. The fastest card that has room takes the call.
    fn seat(&self, kernel: Kernel) -> Option<Seat<'_>> {
        let mut cards = Vec::from_iter(self.roster.cards());
        cards.retain(|card| card.speed(kernel) > 0.0);
        cards.sort_by(|a, b| b.speed(kernel).total_cmp(&a.speed(kernel)));
        let waiting = locked(&self.callers).saturating_sub(self.cores);
        cards
            .iter()
            .find_map(|card| card.seat(kernel, waiting / cards.len()))
    }

    fn share<J: Sync, T: Send>(
        &self,
        kernel: Kernel,
        jobs: &[J],
        pixels: u64,
        trial: impl FnOnce() -> Trial,
        call: impl Fn(&dyn Backend, &[J]) -> Result<Vec<T>, RenderError> + Sync,
    ) -> Result<Vec<T>, RenderError> {
        let on_cpu = |jobs: &[J]| {
            self.frames.fetch_add(jobs.len() as u64, Ordering::Relaxed);
            call(&self.cpu, jobs)
        };
        if jobs.is_empty() {
            return on_cpu(jobs);
        }
        self.start_trial(kernel, pixels, trial);
        let Some(seat) = self.seat(kernel) else {
            return on_cpu(jobs);
        };
        // A lone caller has every core behind it, so the card gets only what it can do in the same time.
        let idle_cores = if Attendance::is_held() { 0 } else { self.cores };
        let share = seat.speed / (seat.speed + idle_cores as f64);
        let count = (share * jobs.len() as f64).ceil() as usize;
        if count < LEAST_FRAMES && !self.roster.is_asked {
            drop(seat);
            return on_cpu(jobs);
        }
        let (own, rest) = jobs.split_at(count);
        let on_card = || {
            seat.run(own.len(), |card| call(card, own))
                .unwrap_or_else(|| on_cpu(own))
        };
        if rest.is_empty() {
            return on_card();
        }
        let (first, second) = rayon::join(on_card, || on_cpu(rest));
        Ok(first?.into_iter().chain(second?).collect())
    }
}

fn pixels_of<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> u64 {
    frames
        .into_iter()
        .map(|frame| frame.rect.area() as u64)
        .sum()
}

impl Backend for Team {
    fn info(&self) -> BackendInfo {
        let cpu = self.cpu.info();
        let cards = self.roster.cards();
        if cards.is_empty() {
            return cpu;
        }
        let working = || cards.iter().filter(|card| card.waiting_callers() > 0);
        BackendInfo {
            name: if cards.iter().any(|card| card.frames() > 0) {
                "auto"
            } else {
                cpu.name
            },
            device: self.shares().join("; "),
            batch_frames: working()
                .map(Card::batch_frames)
                .fold(cpu.batch_frames, usize::max),
            waiting_callers: match self.is_searching() {
                true => 0,
                false => working().map(Card::waiting_callers).sum(),
            },
            ..cpu
        }
    }

    fn shares(&self) -> Vec<String> {
        let cards = self.roster.cards();
        let mut lines = self.cpu.shares();
        if !cards.is_empty() {
            lines[0] += &format!(", {} frames", self.frames.load(Ordering::Relaxed));
        }
        lines.extend(cards.iter().map(Card::share));
        lines
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        let trial = || Trial::of_frames(Kernel::Draw, frames);
        self.share(
            Kernel::Draw,
            frames,
            pixels_of(frames),
            trial,
            |backend, frames| backend.draw(frames),
        )
    }

    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        let trial = || Trial::of_frames(Kernel::Digest, frames);
        self.share(
            Kernel::Digest,
            frames,
            pixels_of(frames),
            trial,
            |backend, frames| backend.digest(frames),
        )
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        let trial = || Trial::of_scores(jobs);
        self.share(
            Kernel::Score,
            jobs,
            pixels_of(jobs.iter().map(|job| job.frame)),
            trial,
            |backend, jobs| backend.score(jobs),
        )
    }

    fn score_as_made(
        &self,
        references: &[Reference],
        make: &mut MakeFrame<'_>,
    ) -> Result<Vec<Score>, RenderError> {
        // Only a caller that is one of many gives a card all of its frames.
        let is_whole = Attendance::is_held() && references.len() >= LEAST_FRAMES;
        let seat = is_whole.then(|| self.seat(Kernel::Score)).flatten();
        seat.and_then(|seat| seat.score_as_made(references, make))
            .unwrap_or_else(|| make_then_score(self, references, make))
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.cpu.stats(jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.probes
            .fetch_add(probes.len() as u64, Ordering::Relaxed);
        self.cpu.probe(probes)
    }

    fn add_callers(&self, change: isize) {
        let mut callers = locked(&self.callers);
        *callers = callers.saturating_add_signed(change);
        let cards = self.roster.cards();
        // Half of a card's callers are answered while the other half gather.
        let cohort = callers.saturating_sub(self.cores) / (2 * cards.len().max(1));
        cards.iter().for_each(|card| card.expect(cohort));
    }

    fn stage_times(&self) -> StageTimes {
        let cards = self.roster.cards().iter();
        StageTimes(cards.flat_map(|card| card.stage_times().0).collect())
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.roster.is_over.store(true, Ordering::Relaxed);
        for ended in self.trials.iter().filter_map(OnceLock::get).flatten() {
            let _ = locked(ended).recv_timeout(TRIAL_PATIENCE);
        }
    }
}

#[cfg(test)]
mod tests;
