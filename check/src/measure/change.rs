//! Per-frame change: whether one side moves while the other holds.

use rigfarm_render::{BACKGROUND_TOLERANCE, Rect, Reference, Survey};

use crate::report::{Change, ChangeVerdict};

/// The deltas of this many pixels fit 31 bits.
const RUN: usize = 1 << 20;

/// Compares the candidate's change, from a survey against its frame before, with the reference's.
pub(super) fn change(previous: usize, survey: &Survey, before: &Reference, now: &Reference, hole: Rect) -> Change {
    let area = before.bounds().join(now.bounds());
    let (earlier, mut later) = (before.pixels(area), now.pixels(area));
    hole.meet(area).pixels().map(|(x, y)| area.index(x, y)).for_each(|at| later[at] = earlier[at]);
    let (mut reference, mut total, mut reference_step) = (0, 0, 0);
    for (earlier, later) in earlier.chunks(RUN).zip(later.chunks(RUN)) {
        let (changed, delta, step) = differences(earlier, later);
        (reference, total, reference_step) =
            (reference + u64::from(changed), total + u64::from(delta), reference_step.max(step));
    }
    let (candidate, per_pixel) = (survey.changed_pixels, |delta: u64| delta as f64 / 3.0 / now.rect().area() as f64);
    let exceeds = |a: u64, b: u64| a > 0 && (b == 0 || dwarfs(a, b));
    Change {
        previous,
        candidate,
        reference,
        candidate_mae: per_pixel(survey.to_other.frame),
        reference_mae: per_pixel(total),
        candidate_step: survey.largest_change,
        reference_step,
        verdict: match () {
            () if exceeds(candidate, reference) => ChangeVerdict::Moves,
            () if exceeds(reference, candidate) => ChangeVerdict::Holds,
            () => ChangeVerdict::Agrees,
        },
    }
}

/// The pixels that changed, the total delta, and the largest step of a channel, in at most [`RUN`] pixels.
fn differences(earlier: &[[u8; 4]], later: &[[u8; 4]]) -> (u32, u32, u8) {
    let (mut changed, mut delta, mut largest) = (0, 0, 0);
    // Whole words and no branches, so that the compiler takes several pixels at a time.
    for (a, b) in earlier.iter().zip(later).map(|(&a, &b)| (i32::from_le_bytes(a), i32::from_le_bytes(b))) {
        let apart = |shift: u32| ((a >> shift & 255) - (b >> shift & 255)).abs();
        let step = apart(0).max(apart(8)).max(apart(16));
        changed += u32::from(step > i32::from(BACKGROUND_TOLERANCE));
        (delta, largest) = (delta + apart(0) + apart(8) + apart(16), largest.max(step));
    }
    (changed, delta as u32, largest as u8)
}

fn dwarfs(a: u64, b: u64) -> bool {
    a > 4 * b && a - b > 24
}

impl Change {
    /// The gate's reading of it. "One side is still" counts only if that side is identical to the pixel and the other
    /// clears the tolerance by more than a level, so that rounding alone cannot fail a rig.
    pub(crate) fn disagrees_firmly(&self) -> bool {
        let exceeds = |moving: u64, moving_step: u8, still: u64, still_step: u8| {
            dwarfs(moving, still) || (still_step == 0 && moving_step > BACKGROUND_TOLERANCE + 1)
        };
        exceeds(self.candidate, self.candidate_step, self.reference, self.reference_step)
            || exceeds(self.reference, self.reference_step, self.candidate, self.candidate_step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gate_forgives_rounding_but_not_a_hold() {
        let change = |candidate, candidate_step, reference, reference_step| Change {
            previous: 0,
            candidate,
            reference,
            candidate_mae: 0.0,
            reference_mae: 0.0,
            candidate_step,
            reference_step,
            verdict: ChangeVerdict::Holds,
        };
        assert!(!change(0, 8, 3, 12).disagrees_firmly());
        assert!(!change(0, 0, 3, 9).disagrees_firmly());
        assert!(change(0, 0, 3, 10).disagrees_firmly());
        assert!(change(10, 50, 41, 50).disagrees_firmly());
        assert!(!change(10, 50, 40, 50).disagrees_firmly());
    }
}
