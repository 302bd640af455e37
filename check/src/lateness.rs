//! Whether the parts bear out a delay that the pixels suggest.
//!
//! A large part that turns or slides steadily looks the same late as misplaced, and can outweigh all the rest. But a
//! misplaced part is off by the same in every frame, and a late one by more when it is quicker.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::measure::FrameJob;
use crate::plane_map::conjugate;
use crate::track::{Mark, Tracked};

/// A part has a say if the delay would move it this unevenly, in px rms over the frames. Less may be read as no drift.
const LEAST_UNEVENNESS: f64 = 0.3;
/// With fewer frames than this, chance decides.
const LEAST_FRAMES: usize = 3;

/// One part's drift in one frame, along the axes of its bone, in px.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drift {
    /// As the delay would have it.
    expected: DVec2,
    measured: DVec2,
}

/// True if most of the parts that can tell a delay from a fixed fault say that there is none.
pub(crate) fn parts_refute_delay<'a>(seen: impl Iterator<Item = &'a (usize, Drift)>) -> bool {
    let mut drifts = BTreeMap::<usize, Vec<Drift>>::new();
    for &(part, drift) in seen {
        drifts.entry(part).or_default().push(drift);
    }
    let (late, on_time): (Vec<bool>, Vec<bool>) = drifts
        .values()
        .filter_map(|own| is_late(own))
        .partition(|&late| late);
    on_time.len() > late.len()
}

/// The drift of each part that was placed in a flat frame; none unless a delay is suspected.
pub(crate) fn drifts(job: &FrameJob, parts: &[Tracked]) -> Vec<(usize, Drift)> {
    let placed = parts
        .iter()
        .filter(|part| !part.marks.is_empty() && job.is_late);
    placed
        .map(|part| (part.part, drift(job, &part.marks)))
        .collect()
}

fn drift(job: &FrameJob, marks: &[Mark]) -> Drift {
    let mut drift = Drift::default();
    for mark in marks {
        let Some(main) = mark
            .ties
            .iter()
            .max_by(|a, b| a.weight.total_cmp(&b.weight))
        else {
            continue;
        };
        let [from, to] = [[0.0; 3], [1.0, 0.0, 0.0]]
            .map(|at| DVec2::from_slice(&job.bones[main.bone].point(at)));
        let to_bone = conjugate((to - from).normalize_or_zero()) * mark.share;
        let expected: DVec2 = mark
            .ties
            .iter()
            .map(|tie| {
                (job.hints.displacements[tie.bone].apply(tie.point) - tie.point) * tie.weight
            })
            .sum();
        drift.expected += to_bone.rotate(expected);
        drift.measured += to_bone.rotate(mark.shift);
    }
    drift
}

/// Whether a part's drift varies as the delay says, by at least half as much. `None` if the delay says it hardly varies.
fn is_late(drifts: &[Drift]) -> Option<bool> {
    let count = drifts.len() as f64;
    let steady = drifts.iter().map(|drift| drift.expected).sum::<DVec2>() / count;
    let expected: f64 = drifts
        .iter()
        .map(|drift| drift.expected.distance_squared(steady))
        .sum();
    let measured: f64 = drifts
        .iter()
        .map(|drift| drift.measured.dot(drift.expected - steady))
        .sum();
    let can_tell =
        drifts.len() >= LEAST_FRAMES && expected >= count * LEAST_UNEVENNESS * LEAST_UNEVENNESS;
    can_tell.then_some(measured > 0.5 * expected)
}
