//! Whether the parts bear out a delay that the pixels suggest.
//!
//! A large part that turns or slides steadily looks the same late as misplaced, and can outweigh all the rest. But a
//! misplaced part is off by the same in every frame, and a late one by more when it is quicker.

use std::collections::BTreeMap;

use glam::DVec2;

use super::evidence::{Evidence, Sighting};
use crate::plane_map::conjugate;

/// A part has a say if the delay would move it this unevenly, in px rms over the frames. Less may be read as no drift.
const LEAST_UNEVENNESS: f64 = 0.3;
/// With fewer frames than this, chance decides.
const LEAST_FRAMES: usize = 3;

/// One part's drift in one frame, along the axes of its bone, in px.
#[derive(Clone, Copy, Default)]
struct Drift {
    /// As the delay would have it.
    expected: DVec2,
    measured: DVec2,
}

/// True if most of the parts that can tell a delay from a fixed fault say that there is none.
pub(crate) fn parts_refute_delay<'a>(frames: impl Iterator<Item = &'a Evidence>) -> bool {
    let mut drifts = BTreeMap::<usize, Vec<Drift>>::new();
    for frame in frames.filter(|frame| !frame.delayed.is_empty()) {
        for own in frame.sightings.chunk_by(|a, b| a.part == b.part) {
            drifts
                .entry(own[0].part)
                .or_default()
                .push(drift(frame, own));
        }
    }
    let (late, on_time): (Vec<bool>, Vec<bool>) = drifts
        .values()
        .filter_map(|own| is_late(own))
        .partition(|&late| late);
    on_time.len() > late.len()
}

fn drift(frame: &Evidence, sightings: &[Sighting]) -> Drift {
    let mut drift = Drift::default();
    for Sighting { mark, .. } in sightings {
        let Some(main) = mark
            .ties
            .iter()
            .max_by(|a, b| a.weight.total_cmp(&b.weight))
        else {
            continue;
        };
        let to_bone =
            conjugate(frame.bones[main.bone].matrix2.x_axis.normalize_or_zero()) * mark.share;
        let expected: DVec2 = mark
            .ties
            .iter()
            .map(|tie| (frame.delayed[tie.bone].apply(tie.point) - tie.point) * tie.weight)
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
