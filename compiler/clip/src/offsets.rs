//! Moving bones in plain words. Directions are the character's, whatever the limb is doing.

use glam::{DQuat, DVec3};

use crate::joints::{Joints, SWING_ONLY, Side};
use crate::pose::{Pose, move_toward, turn_toward};

/// What is asked of one bone. Angles are degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offset {
    /// A unit direction for the tip, and the share of the way to go.
    pub aim: Option<(DVec3, f64)>,
    /// Of the tip: `fwd`, `up`, `left` and `out`.
    pub swings: [f64; 4],
    /// `yaw`, `lean`, `bend` and `twist`.
    pub turns: [f64; 4],
}

/// One `set`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offsets {
    /// By joint, so parents come first; at most one each.
    pub bones: Vec<(usize, Offset)>,
    /// In metres.
    pub pelvis: DVec3,
}

impl Offset {
    fn combined(
        &self,
        other: &Self,
        aim: Option<(DVec3, f64)>,
        mix: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let each = |a: [f64; 4], b: [f64; 4]| std::array::from_fn(|word| mix(a[word], b[word]));
        Self {
            aim,
            swings: each(self.swings, other.swings),
            turns: each(self.turns, other.turns),
        }
    }

    /// Every angle times `amp`. An aim is a place, not an amount, and stays.
    pub fn scaled(&self, amp: f64) -> Self {
        self.combined(self, self.aim, |angle, _| angle * amp)
    }

    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let aim = match (self.aim, other.aim) {
            (Some((from, a)), Some((to, b))) => Some((
                move_toward(from, to, share).normalize_or(to),
                a + (b - a) * share,
            )),
            (Some((from, weight)), None) => Some((from, weight * (1.0 - share))),
            (None, aim) => aim.map(|(to, weight)| (to, weight * share)),
        };
        self.combined(other, aim, |a, b| a + (b - a) * share)
    }

    /// Applies the words in the order aim, bend, fwd, up, left, out, yaw, lean, twist.
    pub fn apply(&self, joint: usize, pose: &mut Pose, rest: &Pose) {
        if *self == Self::default() {
            return;
        }
        let mut world = pose.world_rotation(joint);
        if let Some((direction, weight)) = self.aim {
            let whole = DQuat::from_rotation_arc((world * DVec3::Y).normalize(), direction);
            world = turn_toward(DQuat::IDENTITY, whole, weight) * world;
        }
        let [yaw, lean, bend, twist] = self.turns.map(f64::to_radians);
        // Before the swings, so that `out` on a forearm that is being bent still sends its tip outward.
        world *= DQuat::from_rotation_x(bend);
        let outward =
            Side::of(joint).map_or(DVec3::ZERO, |side| [DVec3::X, DVec3::NEG_X][side as usize]);
        for (toward, degrees) in [DVec3::Z, DVec3::Y, DVec3::X, outward]
            .into_iter()
            .zip(self.swings)
        {
            if degrees != 0.0 && toward != DVec3::ZERO {
                world = DQuat::from_axis_angle(
                    swing_axis(world * DVec3::Y, toward),
                    degrees.to_radians(),
                ) * world;
            }
        }
        world = DQuat::from_rotation_z(-lean) * DQuat::from_rotation_y(yaw) * world;
        pose.set_world_rotation(joint, world * DQuat::from_rotation_y(twist));
        if SWING_ONLY.contains(&joint) {
            pose.untwist(rest, joint);
        }
    }
}

/// A tip that already lies along the direction has no shortest way, so it goes by the front, or else by the top.
fn swing_axis(tip: DVec3, toward: DVec3) -> DVec3 {
    let across = tip.cross(toward);
    if across.length() > 1e-4 {
        return across.normalize();
    }
    tip.cross(if toward == DVec3::Z {
        DVec3::Y
    } else {
        DVec3::Z
    })
    .normalize()
}

impl Offsets {
    /// Adds an offset to each of `joints`, on top of any that they have.
    pub fn add(&mut self, joints: Joints, offset: &Offset) {
        for joint in joints.iter() {
            match self.bones.binary_search_by_key(&joint, |bone| bone.0) {
                Ok(at) => {
                    let earlier = &mut self.bones[at].1;
                    *earlier = earlier.combined(offset, offset.aim.or(earlier.aim), |a, b| a + b);
                }
                Err(at) => self.bones.insert(at, (joint, *offset)),
            }
        }
    }

    pub fn of(&self, joint: usize) -> Offset {
        self.bones
            .iter()
            .find(|bone| bone.0 == joint)
            .map(|bone| bone.1)
            .unwrap_or_default()
    }

    pub fn scaled(&self, amp: f64) -> Self {
        let bones = self
            .bones
            .iter()
            .map(|(joint, offset)| (*joint, offset.scaled(amp)))
            .collect();
        Self {
            bones,
            pelvis: self.pelvis * amp,
        }
    }

    /// Parents move first, so each bone's words hold in the pose that results.
    pub fn apply(&self, pose: &mut Pose, rest: &Pose) {
        pose.pelvis += self.pelvis;
        self.bones
            .iter()
            .for_each(|(joint, offset)| offset.apply(*joint, pose, rest));
    }
}
