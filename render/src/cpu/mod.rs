//! The SIMD back end: 4×4 pixels at a time, touching only the blocks that are drawn, with frames spread over all cores.

/// Runs `$work` with `$simd` bound to the token of a level, compiled once for each level in [`Cpu::every_level`].
/// The library's own macro would add SSE4.2, which gains little here and is slow to compile.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        use fearless_simd::Simd;
        match ($level.as_avx512(), $level.as_avx2(), $level.as_sse2()) {
            (Some($simd), ..) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            (_, Some($simd), _) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            (.., Some($simd)) => $simd.vectorize(
                #[inline(always)]
                || $work,
            ),
            _ => unreachable!("every x86-64 processor has SSE2"),
        }
    }};
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {
        fearless_simd::dispatch!($level, $simd => $work)
    };
}

mod backdrop;
mod canvas;
mod cover;
mod coverage;
mod error_map;
mod flat;
mod lanes;
mod losses;
mod native;
mod painter;
mod plane;
mod probe;
mod score;
mod skin;
mod stages;
mod stamp;
mod stats;
mod sweep;
mod texture;

use std::sync::Arc;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::job::{
    Frame, FrameDigest, FrameStats, Probe, ProbeSums, Score, ScoreJob, Sprite, StatsJob,
};
use crate::rules::layer::Tags;
use crate::{Backend, BackendInfo, Image, Rect, RenderError, Rgba, locked};
pub(crate) use backdrop::Kept;
use canvas::{Canvas, Planes};
pub(crate) use skin::bounds;
pub use stages::CpuStageTimes;
pub(crate) use stamp::Stamp;

/// The back end for machines without a GPU.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    level: Level,
    name: &'static str,
}

impl Default for Cpu {
    /// Uses the widest SIMD that this processor has.
    fn default() -> Self {
        Self::every_level()[0]
    }
}

impl Cpu {
    /// One back end for each SIMD level that this processor has, widest first.
    pub fn every_level() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            (best.as_avx512().map(Level::Avx512), "AVX-512"),
            (best.as_avx2().map(Level::Avx2), "AVX2"),
            (best.as_sse2().map(Level::Sse2), "SSE2"),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [(
            Some(best),
            if best.is_fallback() {
                "scalar"
            } else {
                "128-bit SIMD"
            },
        )];
        levels
            .into_iter()
            .filter_map(|(level, name)| {
                Some(Self {
                    level: level?,
                    name,
                })
            })
            .collect()
    }

    /// One frame, drawn on this thread.
    pub fn picture(&self, frame: &Frame) -> Image {
        self.drawn_frame(frame, None, Canvas::to_image)
    }

    /// Draws on one of this thread's canvases, and hands it to `read`.
    fn drawn<T>(
        &self,
        sprites: &[&Sprite],
        rect: Rect,
        background: Rgba,
        planes: Planes,
        read: impl FnOnce(&Canvas) -> T,
    ) -> T {
        Canvas::with(|canvas| {
            canvas.clear(rect, background, planes);
            if sprites.iter().any(|sprite| sprite.paint.surface.is_some()) {
                self.draw_from_back(canvas, sprites);
            } else if !self.draw_from_front(canvas, sprites) {
                canvas.clear(rect, background, planes);
                self.draw_from_back(canvas, sprites);
            }
            read(canvas)
        })
    }

    /// False if there are too many layers.
    fn draw_from_front(&self, canvas: &mut Canvas, sprites: &[&Sprite]) -> bool {
        flat::begin(canvas);
        let mut first_tag = 1 + sprites
            .iter()
            .map(|sprite| sprite.tagged_triangles() as u32)
            .sum::<u32>();
        for sprite in sprites.iter().rev() {
            first_tag -= sprite.tagged_triangles() as u32;
            self.fill_mask(canvas, sprite);
            if !dispatch!(self.level, simd => flat::gather(simd, canvas, sprite, first_tag)) {
                return false;
            }
        }
        dispatch!(self.level, simd => flat::blend(simd, canvas));
        true
    }

    fn draw_from_back(&self, canvas: &mut Canvas, sprites: &[&Sprite]) {
        let mut first_tag = 1;
        for sprite in sprites {
            if let Some(stamp) = self.stamp(sprite, canvas.planes.stamps) {
                dispatch!(self.level, simd => stamp::lay(simd, canvas, stamp, sprite, first_tag));
            } else {
                self.paint(canvas, sprite, first_tag);
            }
            first_tag += sprite.tagged_triangles() as u32;
        }
    }

    fn paint(&self, canvas: &mut Canvas, sprite: &Sprite, first_tag: u32) {
        self.fill_mask(canvas, sprite);
        dispatch!(self.level, simd => painter::paint(simd, canvas, sprite, first_tag));
    }

    fn fill_mask(&self, canvas: &mut Canvas, sprite: &Sprite) {
        if let Some(mask) = &sprite.mask {
            dispatch!(self.level, simd => canvas.fill_mask(simd, mask));
        }
    }

    fn drawn_frame<T>(
        &self,
        frame: &Frame,
        tags: Option<Tags>,
        read: impl FnOnce(&Canvas) -> T,
    ) -> T {
        self.drawn(
            &Vec::from_iter(&frame.sprites),
            frame.rect,
            frame.background,
            Planes {
                tags,
                through: false,
                // Only a check asks who drew what.
                stamps: tags.is_some(),
            },
            read,
        )
    }

    /// For each pixel of `rect`, 1 more than the part that drew last; 0 for none.
    pub(crate) fn owners(&self, frame: &Frame, rect: Rect) -> Vec<u32> {
        let planes = Planes {
            tags: Some(Tags::Parts),
            ..Planes::default()
        };
        let tags = self.drawn(
            &Vec::from_iter(&frame.sprites),
            rect,
            frame.background,
            planes,
            |canvas| canvas.rows(&canvas.tag),
        );
        tags.into_iter().map(u32::from_le_bytes).collect()
    }

    fn score_one(&self, job: &ScoreJob<'_>) -> Result<Score, RenderError> {
        job.validate()?;
        let read = |canvas: &Canvas| dispatch!(self.level, simd => score::score(simd, canvas, job.reference));
        Ok(self.drawn_frame(job.frame, None, read))
    }

    fn stats_one(&self, job: &StatsJob<'_>) -> Result<FrameStats, RenderError> {
        job.validate()?;
        let read = |own: &Canvas, other: Option<&Canvas>| dispatch!(self.level, simd => stats::stats(simd, job, own, other));
        Ok(
            self.drawn_frame(job.pair.frame, None, |own| match job.other {
                Some(frame) => self.drawn_frame(frame, None, |other| read(own, Some(other))),
                None => read(own, None),
            }),
        )
    }
}

/// Maps over all cores. A single job stays on the calling thread, whose caller is likely parallel already.
fn spread<J: Sync, T: Send, C>(jobs: &[J], work: impl Fn(&J) -> T + Sync + Send) -> C
where
    C: FromIterator<T> + FromParallelIterator<T>,
{
    if jobs.len() == 1 {
        jobs.iter().map(work).collect()
    } else {
        jobs.par_iter().map(work).collect()
    }
}

impl Backend for Cpu {
    fn info(&self) -> BackendInfo {
        BackendInfo::on_host("cpu", self.name)
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        Ok(spread(frames, |frame| self.picture(frame)))
    }

    fn digest(&self, frames: &[Frame]) -> Result<Vec<FrameDigest>, RenderError> {
        Ok(spread(frames, |frame| {
            FrameDigest::of(&self.picture(frame), frame.background)
        }))
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        spread(jobs, |job| self.score_one(job))
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        spread(jobs, |job| self.stats_one(job))
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        let mut jobs = Vec::with_capacity(probes.len());
        for run in probes.chunk_by(|a, b| Arc::ptr_eq(&a.context, &b.context)) {
            let is_spent = Arc::strong_count(&run[0].context) == run.len();
            jobs.extend(
                (1..)
                    .zip(run)
                    .map(|(count, probe)| (probe, is_spent && count == run.len())),
            );
        }
        Ok(spread(&jobs, |&(probe, is_last)| {
            let sums = self.probe_one(probe);
            // Nobody can ask about this context again, so the next one gets its planes while they are in the cache.
            if is_last {
                *locked(&probe.context.drawn) = None;
            }
            probe.thinned(probe.projected(sums))
        }))
    }
}
