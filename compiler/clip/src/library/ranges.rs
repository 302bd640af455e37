//! How far each joint goes in the library.

use glam::DVec3;
use rayon::prelude::*;

use crate::joints::{BODY, opposite};
use crate::pose::Pose;

/// The share of frames left out at each end of an envelope.
const TAIL: f64 = 0.01;

/// Degrees about one axis of one joint, as components of [`Pose::deflection`].
#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// The 1st and 99th percentiles.
    pub envelope: [f64; 2],
    /// The least and greatest in any frame, or in its mirror image.
    pub extremes: [f64; 2],
}

/// The x, y and z ranges of each body joint. `frames` is not empty.
pub fn measure(frames: &[&Pose], rest: &Pose) -> Vec<[Range; 3]> {
    let of_joint = |joint: usize| {
        let deflections: Vec<DVec3> = frames
            .iter()
            .map(|pose| pose.deflection(rest, joint))
            .collect();
        [0, 1, 2].map(|axis| {
            range_of(
                deflections
                    .iter()
                    .map(|deflection| deflection[axis])
                    .collect(),
            )
        })
    };
    let own: Vec<[Range; 3]> = (0..BODY).into_par_iter().map(of_joint).collect();
    let widen = |joint: usize, axis: usize| {
        let this = own[joint][axis];
        let that = own[opposite(joint)][axis];
        let join = |[low, high]: [f64; 2], [other_low, other_high]: [f64; 2]| match axis {
            0 => [low.min(other_low), high.max(other_high)],
            _ => [low.min(-other_high), high.max(-other_low)],
        };
        // The pelvis, spine and head turn as readily one way as the other, whichever way the library's fighters lead.
        let envelope = if opposite(joint) == joint {
            join(this.envelope, that.envelope)
        } else {
            this.envelope
        };
        Range {
            envelope,
            extremes: join(this.extremes, that.extremes),
        }
    };
    (0..BODY)
        .map(|joint| [0, 1, 2].map(|axis| widen(joint, axis)))
        .collect()
}

pub(super) fn range_of(mut values: Vec<f64>) -> Range {
    let last = values.len() - 1;
    let mut at = |share: f64| {
        *values
            .select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp)
            .1
    };
    Range {
        envelope: [at(TAIL), at(1.0 - TAIL)],
        extremes: [at(0.0), at(1.0)],
    }
}
