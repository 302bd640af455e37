//! How far elbows and knees go in the library, in the angles that anatomy gives them.
//!
//! A rotation vector mixes a bend with a roll: a forearm bent 120° and turned palm up reads 80° sideways, though it has
//! not left its plane. So these angles have the last word on whether a hinge fails.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};

use super::ranges::range_of;
use crate::joints::{SWING_ONLY, Side, opposite};
use crate::pose::{Pose, reflect, roll_of};

/// Degrees a side of the cells in which the library's rotations are kept. A rotation in or beside one is the library's.
const CELL_DEGREES: f64 = 5.0;

/// The elbows, or the knees: both together, since a body bends alike on either side whichever the library favours.
#[derive(Debug)]
pub struct Hinge {
    /// The 1st and 99th percentiles of each of [`angles`].
    envelopes: [[f64; 2]; 3],
    seen: BTreeSet<[i32; 3]>,
}

/// The elbows and the knees.
#[derive(Debug)]
pub struct Hinges([Hinge; 2]);

impl Hinges {
    /// `frames` is not empty.
    pub fn measure(frames: &[&Pose], rest: &Pose) -> Self {
        let pair = |left: usize| {
            let both =
                |pose: &&Pose| [left, opposite(left)].map(|joint| as_left(pose, rest, joint));
            let turns = Vec::from_iter(frames.iter().flat_map(both));
            let all = Vec::from_iter(turns.iter().copied().map(angles));
            let envelope =
                |which: usize| range_of(all.iter().map(|one| one[which]).collect()).envelope;
            Hinge {
                envelopes: [0, 1, 2].map(envelope),
                seen: turns.into_iter().map(cell).collect(),
            }
        };
        Self([Side::Left.arm()[2], Side::Left.leg()[1]].map(pair))
    }

    /// `None` for a joint that is no elbow or knee.
    pub fn of(&self, joint: usize) -> Option<&Hinge> {
        let limb = SWING_ONLY.iter().position(|upper| upper + 1 == joint)?;
        Some(&self.0[limb / 2])
    }
}

impl Hinge {
    /// Degrees by which its worst angle lies outside the envelope.
    pub fn excess(&self, pose: &Pose, rest: &Pose, joint: usize) -> f64 {
        self.excesses(pose, rest, joint)
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// The same of its roll alone.
    pub fn excess_of_roll(&self, pose: &Pose, rest: &Pose, joint: usize) -> f64 {
        self.excesses(pose, rest, joint)[2]
    }

    fn excesses(&self, pose: &Pose, rest: &Pose, joint: usize) -> [f64; 3] {
        let own = angles(as_left(pose, rest, joint));
        std::array::from_fn(|which| {
            let [low, high] = self.envelopes[which];
            (low - own[which]).max(own[which] - high)
        })
    }

    /// Whether some frame of the library, or its mirror image, turns the joint much the same way.
    pub fn is_seen(&self, pose: &Pose, rest: &Pose, joint: usize) -> bool {
        let [x, y, z] = cell(as_left(pose, rest, joint));
        let beside = |at: i32| [x + at % 3 - 1, y + at / 3 % 3 - 1, z + at / 9 - 1];
        (0..27).any(|at| self.seen.contains(&beside(at)))
    }

    /// The greatest usual flexion, in degrees.
    pub fn flexion(&self) -> f64 {
        self.envelopes[0][1]
    }
}

/// A joint's turn from rest, as the left one would make it.
fn as_left(pose: &Pose, rest: &Pose, joint: usize) -> DQuat {
    let turn = rest.rotations[joint].conjugate() * pose.rotations[joint];
    match Side::of(joint) {
        Some(Side::Right) => reflect(turn),
        _ => turn,
    }
}

/// In degrees: the flexion, the part of that which goes sideways, and the roll about the bone.
fn angles(turn: DQuat) -> [f64; 3] {
    let roll = roll_of(turn);
    let swing = degrees_of(turn * roll.conjugate());
    // Far backwards is a fold past half a turn.
    let flexion = if swing.x < -90.0 {
        360.0 - swing.length()
    } else {
        swing.length()
    };
    [flexion, swing.z, degrees_of(roll).y]
}

fn degrees_of(turn: DQuat) -> DVec3 {
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() * 1_f64.to_degrees()
}

fn cell(turn: DQuat) -> [i32; 3] {
    let steps = (degrees_of(turn) / CELL_DEGREES).round();
    steps.to_array().map(|step| step as i32)
}
