//! For each kind of job: the canvases that a band of it needs, and how the band's words join its result.

use std::sync::Arc;

use rigfarm_shaders::{
    EDGE_BIAS, MAXIMA, PLANE_COLOR, PLANE_TAG, PLANE_THROUGH, PROBE_SUMS, STATS_SUMS,
};

use super::cost::Limits;
use super::listing::{Listing, add_sums, wide_sums};
use super::parcel::Placed;
use super::piece::{Canvas, Piece, Task};
use crate::job::{
    Frame, FrameDigest, FrameStats, Kernel, Probe, ProbeSums, Score, ScoreJob, Sprite, StatsJob,
    Want,
};
use crate::rules::layer::Tags;
use crate::{Image, Rect, RenderError};

pub(super) trait Job {
    type Output;
    const KERNEL: Kernel;

    /// All that it may draw, apart from clips.
    fn sprites(&self) -> impl Iterator<Item = &Sprite>;
    /// The pixels to work on.
    fn area(&self) -> Rect;
    /// The result before any band has been merged.
    fn blank(&self) -> Result<Self::Output, RenderError>;
    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_>;
    fn merge(&self, output: &mut Self::Output, placed: &Placed, words: &[u32]);
    /// The result once all bands have been.
    fn finish(&self, output: Self::Output) -> Self::Output {
        output
    }
}

fn frame_canvas(frame: &Frame, band: Rect, planes: u32) -> Canvas<'_> {
    Canvas::new(
        frame.sprites.iter(),
        band,
        frame.background,
        Tags::Parts,
        planes,
    )
}

/// The sprites whose loose bounds touch `rect`.
fn near(sprites: &[Arc<Sprite>], rect: Rect) -> impl Iterator<Item = &Sprite> {
    let all = sprites.iter().map(|sprite| &**sprite);
    all.filter(move |sprite| !sprite.loose_bounds(rect).is_empty())
}

/// The words of so many wide sums, the maxima, and the lists.
fn sections(words: &[u32], sums: u32) -> (&[u32], &[u32], &[u32]) {
    let (sums, rest) = words.split_at(2 * sums as usize);
    let (maxima, lists) = rest.split_at(MAXIMA as usize);
    (sums, maxima, lists)
}

impl Job for Frame {
    type Output = Image;
    const KERNEL: Kernel = Kernel::Draw;

    fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        self.sprites.iter()
    }

    fn area(&self) -> Rect {
        self.rect
    }

    fn blank(&self) -> Result<Image, RenderError> {
        Ok(Image::filled(
            self.rect.width() as u32,
            self.rect.height() as u32,
            [0; 4],
        ))
    }

    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_> {
        Piece::new(
            band,
            Task::Draw,
            vec![frame_canvas(self, band, PLANE_COLOR + 1)],
            None,
            limits,
        )
    }

    fn merge(&self, image: &mut Image, placed: &Placed, words: &[u32]) {
        let background = u32::from_le_bytes(self.background);
        for (pixel, word) in image.pixels_mut()[self.rect.index(0, placed.band.top)..]
            .iter_mut()
            .zip(words)
        {
            *pixel = (word ^ background).to_le_bytes();
        }
    }
}

/// A frame that is drawn for its digest. It must suit a parcel whole.
pub(super) struct Hashing<'a>(pub &'a Frame);

impl Job for Hashing<'_> {
    type Output = FrameDigest;
    const KERNEL: Kernel = Kernel::Digest;

    fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        self.0.sprites.iter()
    }

    fn area(&self) -> Rect {
        self.0.rect
    }

    fn blank(&self) -> Result<FrameDigest, RenderError> {
        Ok(FrameDigest::default())
    }

    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_> {
        let canvas = frame_canvas(self.0, band, PLANE_COLOR + 1);
        Piece::new(band, Task::Digest, vec![canvas], None, limits)
    }

    fn merge(&self, digest: &mut FrameDigest, _: &Placed, words: &[u32]) {
        digest.hash = bytemuck::cast([0, 1, 2, 3].map(|at| words[at].to_le_bytes()));
        digest.has_ink = words[4] != 0;
    }
}

impl Job for ScoreJob<'_> {
    type Output = Score;
    const KERNEL: Kernel = Kernel::Score;

    fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        self.frame.sprites.iter()
    }

    fn area(&self) -> Rect {
        self.frame.rect
    }

    fn blank(&self) -> Result<Score, RenderError> {
        self.validate().map(|()| self.reference.0.blank)
    }

    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_> {
        Piece::new(
            band,
            Task::Score,
            vec![frame_canvas(self.frame, band, 0)],
            Some(self.reference),
            limits,
        )
    }

    fn merge(&self, score: &mut Score, _: &Placed, words: &[u32]) {
        merge_score(score, words);
    }
}

pub(super) fn merge_score(score: &mut Score, words: &[u32]) {
    for row in words.as_chunks().0 {
        *score = score.changed_by(row.map(|change| i64::from(change as i32)));
    }
}

impl Job for StatsJob<'_> {
    type Output = FrameStats;
    const KERNEL: Kernel = Kernel::Stats;

    fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        let frames = self.other.into_iter().chain([self.pair.frame]);
        frames.flat_map(|frame| &frame.sprites)
    }

    fn area(&self) -> Rect {
        StatsJob::area(self)
    }

    fn blank(&self) -> Result<FrameStats, RenderError> {
        self.validate().map(|()| self.empty_result())
    }

    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_> {
        let mut canvases = vec![frame_canvas(self.pair.frame, band, PLANE_TAG + 1)];
        canvases.extend(
            self.other
                .map(|frame| frame_canvas(frame, band, PLANE_COLOR + 1)),
        );
        Piece::new(
            band,
            Task::FrameStats(self),
            canvases,
            Some(self.pair.reference),
            limits,
        )
    }

    fn merge(&self, stats: &mut FrameStats, placed: &Placed, words: &[u32]) {
        let (sums, maxima, lists) = sections(words, STATS_SUMS);
        let FrameStats {
            score,
            to_other,
            other_to_reference: from_other,
            ..
        } = stats;
        let totals: [_; STATS_SUMS as usize] = [
            &mut score.union_pixels,
            &mut score.candidate_pixels,
            &mut score.reference_pixels,
            &mut score.union_delta,
            &mut stats.ink_delta,
            &mut score.frame_delta,
            &mut to_other.union,
            &mut to_other.ink,
            &mut to_other.frame,
            &mut from_other.union,
            &mut from_other.ink,
            &mut from_other.frame,
            &mut stats.changed_pixels,
        ];
        totals
            .into_iter()
            .zip(wide_sums(sums))
            .for_each(|(total, sum)| *total += sum);
        stats.largest_change = stats.largest_change.max(maxima[0] as u8);
        let (columns, rows) = lists.split_at(placed.band.width());
        let first_row = (placed.band.top - stats.area.top) as usize;
        stats
            .columns
            .iter_mut()
            .zip(columns)
            .for_each(|(total, mass)| *total += mass);
        stats.rows[first_row..][..rows.len()].copy_from_slice(rows);
    }
}

impl Job for Probe {
    type Output = ProbeSums;
    const KERNEL: Kernel = Kernel::Probe;

    fn sprites(&self) -> impl Iterator<Item = &Sprite> {
        let context = &*self.context;
        let lists = [
            &context.beneath,
            &context.above,
            &context.occluders,
            &self.subject,
        ];
        lists.into_iter().flatten().map(|sprite| &**sprite)
    }

    fn area(&self) -> Rect {
        self.loose_area
    }

    fn blank(&self) -> Result<ProbeSums, RenderError> {
        Ok(self.projected(self.empty_result()))
    }

    fn piece(&self, band: Rect, limits: &Limits) -> Piece<'_> {
        let rect = band.grown(self.margin());
        let context = &*self.context;
        let subject = self.subject.iter().map(|sprite| &**sprite);
        let canvases = vec![
            Canvas::new(
                near(&context.occluders, rect).chain(subject),
                rect,
                [0; 4],
                Tags::Triangles,
                PLANE_THROUGH + 1,
            ),
            Canvas::new(
                near(&context.beneath, rect),
                rect,
                context.reference.background(),
                Tags::Parts,
                PLANE_COLOR + 1,
            ),
            Canvas::new(
                near(&context.above, rect),
                rect,
                [0; 4],
                Tags::Parts,
                PLANE_THROUGH + 1,
            ),
        ];
        Piece::new(
            band,
            Task::Probe(self),
            canvases,
            Some(&context.reference),
            limits,
        )
    }

    fn merge(&self, sums: &mut ProbeSums, placed: &Placed, words: &[u32]) {
        let (wide, edges, list) = sections(words, PROBE_SUMS);
        if self.want == Want::Gain {
            return add_sums([&mut sums.gain], wide);
        }
        let totals = [
            &mut sums.gain,
            &mut sums.own,
            &mut sums.visible,
            &mut sums.misfit,
            &mut sums.bad,
        ];
        add_sums(totals, wide);
        let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| edges[side] as i32);
        if right > 0 {
            sums.ink = sums.ink.join(Rect {
                left: EDGE_BIAS - left,
                top: EDGE_BIAS - top,
                right,
                bottom,
            });
        }
        Listing::of(self, placed.band).merge(self, sums, list);
    }

    fn finish(&self, sums: ProbeSums) -> ProbeSums {
        self.thinned(sums)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::material::Features;
    use crate::gpu::parcel::Packer;
    use crate::gpu::piece::cut;
    use crate::job::{Cells, Context, Reference, Sweep};
    use crate::self_test::SceneSpec;

    fn pack(job: &impl Job) {
        let limits = Limits {
            binding_words: 1 << 24,
            pass_summaries: 16,
            tile: [16, 16],
            is_discrete: true,
        };
        let mut packer = Packer::new(&limits, Features::default().and(job.sprites()));
        job.blank().unwrap();
        let pieces = cut(job, true, &limits).unwrap();
        assert!(!pieces.is_empty());
        for piece in pieces {
            packer.add(piece);
        }
    }

    #[test]
    fn the_host_finds_no_exact_bounds_for_any_job_of_a_device() {
        for solid in [false, true] {
            let spec = SceneSpec {
                solid,
                ..SceneSpec::default()
            };
            let mut frames = spec.frames().unwrap();
            for sprite in frames.iter_mut().flat_map(|frame| &mut frame.sprites) {
                sprite.bounds.take();
            }
            let frame = &frames[0];
            let blank = Image::filled(spec.size[0], spec.size[1], frame.background);
            let reference = &Reference::new(&blank, frame.background);
            pack(frame);
            pack(&Hashing(frame));
            pack(&ScoreJob { frame, reference });
            pack(&StatsJob {
                other: frames.last(),
                ..StatsJob::new(frame, reference)
            });
            let sprites = Vec::from_iter(frame.sprites.iter().cloned().map(Arc::new));
            let (others, subject) = sprites.split_at(sprites.len() / 2);
            let context = Context::solid(others.to_vec(), reference.clone());
            let sweep = Sweep {
                reach: 2,
                spacing: 1,
                stride: 1,
                peaks_only: true,
            };
            for want in [Want::Step(Cells::Triangles), Want::Sweep(sweep)] {
                let probe = Probe::new(&context, subject.to_vec(), want);
                pack(&probe);
                assert!(probe.sprites().all(|one| one.bounds.get().is_none()));
            }
            let mut drawn = frames.iter().flat_map(|frame| &frame.sprites);
            assert!(drawn.all(|one| one.bounds.get().is_none()));
        }
    }
}
