//! Timing the stages of a score apart, for benchmarks.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::canvas::{Canvas, Planes};
use super::cover::Walk;
use super::{Cpu, score};
use crate::RenderError;
use crate::job::ScoreJob;
use crate::rules::setup::Triangle;

/// How long one thread took over each stage of one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct CpuStageTimes {
    /// Skinning alone.
    pub skin: Duration,
    /// Triangle setup and finding the covered blocks, alone and with nothing hidden.
    pub bin: Duration,
    /// Drawing: sampling and blending, with the skinning and binning that are woven into them.
    pub fine: Duration,
    /// Summing the drawn blocks against the reference.
    pub measure: Duration,
}

impl Cpu {
    /// Scores one frame a stage at a time.
    pub fn time_stages(&self, job: &ScoreJob<'_>) -> Result<CpuStageTimes, RenderError> {
        job.validate()?;
        let mut times = CpuStageTimes::default();
        Canvas::with(|canvas| {
            canvas.clear(job.frame.rect, job.frame.background, Planes::default());
            for sprite in &job.frame.sprites {
                let started = Instant::now();
                dispatch!(self.level, simd => canvas.skin(simd, sprite));
                let skinned = Instant::now();
                dispatch!(self.level, simd => for &corners in sprite.triangles() {
                    let Some(triangle) = Triangle::new(sprite, corners, &canvas.vertices, canvas.grid.rect) else { continue };
                    let mut walk = Walk::new(&triangle, canvas.grid);
                    while !walk.is_done() {
                        black_box(walk.advance(simd, &canvas.hidden, &mut canvas.hits.0));
                    }
                });
                times.bin += skinned.elapsed();
                times.skin += skinned - started;
            }
        });
        let started = Instant::now();
        self.drawn_frame(job.frame, None, |canvas| {
            times.fine = started.elapsed();
            black_box(dispatch!(self.level, simd => score::score(simd, canvas, job.reference)));
            times.measure = started.elapsed() - times.fine;
        });
        Ok(times)
    }
}
