//! Per-frame change: whether one side moves while the other holds.

use rigfarm_render::{BACKGROUND_TOLERANCE, Frame, FrameStats, Rect, Reference, Rgba};

use super::FrameJob;
use super::sharpen::samples_a_side;
use crate::report::{Change, ChangeVerdict};

/// The deltas of this many pixels fit 31 bits.
const RUN: usize = 1 << 20;
/// Levels by which compression or dither alone may change a pixel from one frame to the next.
const LOSSY_TOLERANCE: u8 = 48;

/// How one side differs from its own frame before.
#[derive(Clone, Copy, Debug, Default)]
struct Movement {
    /// Pixels in which a channel moved by more than the tolerance.
    pixels: u64,
    /// The total delta.
    delta: u64,
    /// The largest step of any channel.
    step: u8,
}

/// Compares the candidate's change, from a stats pass against its frame before, with the reference's.
pub(super) fn change(job: &FrameJob, before: &(Frame, Reference), stats: &FrameStats) -> Change {
    let candidate = Movement {
        pixels: stats.changed_pixels,
        delta: stats.to_other.frame,
        step: stats.largest_change,
    };
    let reference = reference_movement(job, &before.1, BACKGROUND_TOLERANCE);
    let frame_pixels = job.frame.rect().area() as f64;
    let exceeds = |a: u64, b: u64| a > 0 && (b == 0 || dwarfs(a, b));
    Change {
        previous: job.index - 1,
        candidate: candidate.pixels,
        reference: reference.pixels,
        candidate_mae: candidate.delta as f64 / 3.0 / frame_pixels,
        reference_mae: reference.delta as f64 / 3.0 / frame_pixels,
        candidate_step: candidate.step,
        reference_step: reference.step,
        verdict: match () {
            () if exceeds(candidate.pixels, reference.pixels) => ChangeVerdict::Moves,
            () if exceeds(reference.pixels, candidate.pixels) => ChangeVerdict::Holds,
            () => ChangeVerdict::Agrees,
        },
        firm: disagree(candidate, reference, BACKGROUND_TOLERANCE)
            && survives_filtering(job, before),
    }
}

/// Whether a disagreement is still there with the candidate antialiased, and above the noise of lossy frames.
fn survives_filtering(
    job: &FrameJob,
    (frame_before, reference_before): &(Frame, Reference),
) -> bool {
    let tolerance = if job.is_lossy {
        LOSSY_TOLERANCE
    } else {
        BACKGROUND_TOLERANCE
    };
    let reference = reference_movement(job, reference_before, tolerance);
    let area = frame_before.bounds().join(job.frame.bounds());
    let mut samplings = job
        .is_lossy
        .then_some(1)
        .into_iter()
        .chain(samples_a_side(job.frame.rect()));
    samplings.all(|samples| {
        let pictures = job
            .picture(frame_before, samples, area)
            .zip(job.picture(&job.frame, samples, area));
        pictures.is_none_or(|(earlier, later)| {
            disagree(
                movement(earlier.pixels(), later.pixels(), tolerance),
                reference,
                tolerance,
            )
        })
    })
}

/// A tile's label is left out.
fn reference_movement(job: &FrameJob, before: &Reference, tolerance: u8) -> Movement {
    let area = before.bounds().join(job.reference.bounds());
    let earlier = before.pixels(area);
    let mut later = job.reference.pixels(area);
    for (x, y) in job
        .label
        .map_or(Rect::default(), |label| label.meet(area))
        .pixels()
    {
        later[area.index(x, y)] = earlier[area.index(x, y)];
    }
    movement(&earlier, &later, tolerance)
}

fn movement(earlier: &[Rgba], later: &[Rgba], tolerance: u8) -> Movement {
    let mut total = Movement::default();
    for (earlier, later) in earlier.chunks(RUN).zip(later.chunks(RUN)) {
        let mut pixels = 0;
        let mut delta = 0;
        let mut largest = 0;
        // Whole words and no branches, so that the compiler takes several pixels at a time.
        for (a, b) in earlier
            .iter()
            .zip(later)
            .map(|(&a, &b)| (i32::from_le_bytes(a), i32::from_le_bytes(b)))
        {
            let apart = |shift: u32| ((a >> shift & 255) - (b >> shift & 255)).abs();
            let step = apart(0).max(apart(8)).max(apart(16));
            pixels += u32::from(step > i32::from(tolerance));
            delta += apart(0) + apart(8) + apart(16);
            largest = largest.max(step);
        }
        total.pixels += u64::from(pixels);
        total.delta += delta as u64;
        total.step = total.step.max(largest as u8);
    }
    total
}

fn dwarfs(a: u64, b: u64) -> bool {
    a > 4 * b && a - b > 24
}

/// "One side is still" counts only if that side is identical to the pixel and the other clears the tolerance by more
/// than a level, so that rounding alone cannot fail a rig.
fn disagree(a: Movement, b: Movement, tolerance: u8) -> bool {
    let exceeds = |moving: Movement, still: Movement| {
        dwarfs(moving.pixels, still.pixels) || (still.step == 0 && moving.step > tolerance + 1)
    };
    exceeds(a, b) || exceeds(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gate_forgives_rounding_but_not_a_hold() {
        let firm = |pixels, step, other_pixels, other_step| {
            let other = Movement {
                pixels: other_pixels,
                step: other_step,
                delta: 0,
            };
            disagree(
                Movement {
                    pixels,
                    step,
                    delta: 0,
                },
                other,
                BACKGROUND_TOLERANCE,
            )
        };
        assert!(!firm(0, 8, 3, 12));
        assert!(!firm(0, 0, 3, 9));
        assert!(firm(0, 0, 3, 10));
        assert!(firm(10, 50, 41, 50));
        assert!(!firm(10, 50, 40, 50));
    }
}
