//! Timing a card beside one core, on some frames of the job.

use std::ops::Range;
use std::time::Instant;

use crate::job::{Frame, Kernel, Reference, ScoreJob};
use crate::{Backend, Cpu, RenderError};

/// A trial repeats its frames until it has this many, or this many pixels. With fewer it would time only the round trip,
/// which takes milliseconds while every core is busy.
const FRAMES: usize = 512;
const PIXELS: usize = 1 << 28;
/// Pictures that come back take 4 bytes a pixel.
const DRAWN_PIXELS: usize = 1 << 24;
/// A card is first timed on one in this many of them, and then on as many as it would do in these seconds.
const FIRST_PART: usize = 32;
const SECONDS: f64 = 0.05;
/// Its best pace of so many counts: a call with more frames than any before also uploads references and grows buffers.
pub(super) const TIMED_CALLS: usize = 4;
/// Frames that a core is timed on, at most.
const CORE_FRAMES: usize = 32;

pub(super) struct Trial {
    pub kernel: Kernel,
    frames: Vec<Frame>,
    /// One for each frame, if they are scored.
    references: Vec<Reference>,
}

fn frame_count(kernel: Kernel, first: &Frame) -> usize {
    let pixels = match kernel {
        Kernel::Draw => DRAWN_PIXELS,
        _ => PIXELS,
    };
    (pixels / first.rect.area().max(1)).clamp(1, FRAMES)
}

impl Trial {
    /// There must be some.
    pub fn of_frames(kernel: Kernel, frames: &[Frame]) -> Self {
        Self {
            kernel,
            frames: frames
                .iter()
                .cycle()
                .take(frame_count(kernel, &frames[0]))
                .cloned()
                .collect(),
            references: Vec::new(),
        }
    }

    /// There must be some.
    pub fn of_scores(jobs: &[ScoreJob<'_>]) -> Self {
        let jobs = jobs
            .iter()
            .cycle()
            .take(frame_count(Kernel::Score, jobs[0].frame));
        let (frames, references) = jobs
            .map(|job| (job.frame.clone(), job.reference.clone()))
            .unzip();
        Self {
            kernel: Kernel::Score,
            frames,
            references,
        }
    }

    /// How many cores a card is worth, by the wall clock.
    pub fn speed_of(&self, card: &dyn Backend) -> Result<f64, RenderError> {
        let all = 0..self.frames.len();
        // The first call builds and tests the pipelines, and uploads the pages.
        self.seconds(card, 0..1)?;
        let mut count = all.len().div_ceil(FIRST_PART);
        let mut card_pace: f64 = 0.0;
        for _ in 0..TIMED_CALLS {
            let seconds = self.seconds(card, 0..count)?;
            card_pace = card_pace.max(count as f64 / seconds.max(1e-9));
            count = ((card_pace * SECONDS) as usize).clamp(1, all.len());
        }
        // A lone frame stays on this thread.
        let one_by_one = all
            .take(CORE_FRAMES)
            .map(|at| self.seconds(&Cpu::default(), at..at + 1));
        let mut on_core = one_by_one.collect::<Result<Vec<_>, _>>()?;
        // The median leaves out the times when other threads had the core.
        on_core.sort_by(f64::total_cmp);
        Ok(on_core[on_core.len() / 2] * card_pace)
    }

    fn seconds(&self, backend: &dyn Backend, some: Range<usize>) -> Result<f64, RenderError> {
        let frames = &self.frames[some.clone()];
        let job = |at: usize| ScoreJob {
            frame: &self.frames[at],
            reference: &self.references[at],
        };
        let started = Instant::now();
        match self.kernel {
            Kernel::Score => drop(backend.score(&Vec::from_iter(some.map(job)))?),
            Kernel::Digest => drop(backend.digest(frames)?),
            _ => drop(backend.draw(frames)?),
        }
        Ok(started.elapsed().as_secs_f64())
    }
}
