//! Two-bone inverse kinematics for a leg.

use glam::{DQuat, DVec3};

use crate::joints::Side;
use crate::pose::{Pose, degrees_between, move_toward, turn_toward};
use crate::skeleton::{Skeleton, World};

/// The least flexion that a solved knee has, in degrees: it never locks or bends backwards.
const STRAIGHTEST_KNEE: f64 = 2.0;

/// Where a foot is, or should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub ankle: DVec3,
    /// In the character's space.
    pub foot: DQuat,
    /// In the foot's space.
    pub toes: DQuat,
}

impl Stance {
    pub fn of(pose: &Pose, world: &World, side: Side) -> Self {
        let [_, _, foot, ball] = side.leg();
        Self {
            ankle: world.positions[foot],
            foot: world.rotations[foot],
            toes: pose.rotations[ball],
        }
    }

    pub fn toward(&self, other: &Self, share: f64) -> Self {
        Self {
            ankle: move_toward(self.ankle, other.ankle, share),
            foot: turn_toward(self.foot, other.foot, share),
            toes: turn_toward(self.toes, other.toes, share),
        }
    }
}

/// The hip, and the vectors from hip to knee and from knee to ankle.
fn segments(world: &World, side: Side) -> [DVec3; 3] {
    let [hip, knee, ankle, _] = side.leg().map(|joint| world.positions[joint]);
    [hip, knee - hip, ankle - knee]
}

/// How far the pelvis must come down for a leg to reach an ankle; 0 where coming down cannot help.
pub fn shortfall(world: &World, side: Side, ankle: DVec3) -> f64 {
    let [hip, upper, lower] = segments(world, side);
    let a = upper.length();
    let b = lower.length();
    let gap = hip - ankle;
    let reach_squared = a * a + b * b + 2.0 * a * b * libm::cos(STRAIGHTEST_KNEE.to_radians());
    let height_squared = reach_squared - gap.with_y(0.0).length_squared();
    if height_squared < 0.0 || (upper + lower).distance(-gap) < 1e-9 {
        0.0
    } else {
        (gap.y - height_squared.sqrt()).max(0.0)
    }
}

/// Puts a foot on `goal`, or as near as the leg reaches. The knee keeps its direction, and the thigh gains no twist.
pub fn reach(pose: &mut Pose, skeleton: &Skeleton, rest: &Pose, side: Side, goal: &Stance) {
    let [thigh, calf, foot, ball] = side.leg();
    let world = skeleton.world(pose);
    pose.rotations[ball] = goal.toes;
    if world.positions[foot].distance(goal.ankle) < 1e-9
        && degrees_between(world.rotations[foot], goal.foot) < 1e-7
    {
        return;
    }
    let [hip, upper, lower] = segments(&world, side);
    let a = upper.length();
    let b = lower.length();
    let wanted = goal.ankle - hip;
    let down = upper / a;
    let shin = lower / b;
    let cosine = ((wanted.length_squared() - a * a - b * b) / (2.0 * a * b)).clamp(-0.98, 1.0);
    let flexion = libm::acos(cosine).max(STRAIGHTEST_KNEE.to_radians());
    // A bent knee shows its own plane. A little of the hinge's axis settles a straight or backward one.
    let hinge = (world.rotations[calf] * DVec3::X).reject_from_normalized(down);
    let plane = Some(down.cross(shin))
        .filter(|plane| plane.dot(hinge) > 0.0)
        .unwrap_or(DVec3::ZERO);
    let axis = (plane + hinge * (0.2 - plane.length()).max(0.0))
        .normalize_or(down.any_orthonormal_vector());
    let bent = DQuat::from_axis_angle(axis, flexion) * down;
    let leg = (upper + bent * b).normalize();
    let swing = DQuat::from_rotation_arc(leg, wanted.normalize_or(leg));
    pose.set_world_rotation(thigh, swing * world.rotations[thigh]);
    pose.set_world_rotation(
        calf,
        swing * DQuat::from_rotation_arc(shin, bent) * world.rotations[calf],
    );
    pose.pass_twist_down(rest, thigh);
    pose.set_world_rotation(foot, goal.foot);
}
