//! One instant of the body. The character faces +Z with +Y up, so its left is +X. Lengths are metres.
//!
//! Every bone points along its own +Y, and elbows and knees flex about their own +X.

use glam::{DQuat, DVec3};

use crate::joints::{BODY, JOINTS, PELVIS, opposite, parent};

/// Frames a second, of the library and of every clip.
pub const FPS: f64 = 30.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// Each joint in its parent's space; the pelvis in the character's.
    pub rotations: [DQuat; JOINTS],
    /// In the character's space.
    pub pelvis: DVec3,
}

impl Pose {
    /// A joint's orientation in the character's space.
    pub fn world_rotation(&self, joint: usize) -> DQuat {
        self.parent_rotation(joint) * self.rotations[joint]
    }

    fn parent_rotation(&self, joint: usize) -> DQuat {
        parent(joint).map_or(DQuat::IDENTITY, |parent| self.world_rotation(parent))
    }

    pub fn set_world_rotation(&mut self, joint: usize, world: DQuat) {
        self.rotations[joint] = (self.parent_rotation(joint).conjugate() * world).normalize();
    }

    /// The reflection in the plane x = 0. Only signs and places change, so twice over it is the same to the bit.
    pub fn mirrored(&self) -> Self {
        let rotations = std::array::from_fn(|joint| reflect(self.rotations[opposite(joint)]));
        Self {
            rotations,
            pelvis: reflect_point(self.pelvis),
        }
    }

    /// The pose that lies `share` of the way to `other`.
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let rotations = std::array::from_fn(|joint| {
            turn_toward(self.rotations[joint], other.rotations[joint], share)
        });
        Self {
            rotations,
            pelvis: move_toward(self.pelvis, other.pelvis, share),
        }
    }

    /// Like [`Self::toward`], for poses that may lie far apart.
    pub fn blended(&self, other: &Self, share: f64, rest: &Self) -> Self {
        let rotations = std::array::from_fn(|joint| self.joint_toward(other, joint, share, rest));
        Self {
            rotations,
            pelvis: move_toward(self.pelvis, other.pelvis, share),
        }
    }

    /// One joint's rotation `share` of the way to `other`'s. A forearm rolled far one way cannot get there by rolling the
    /// other, so where the shortest arc passes half a turn from rest, an arc of up to 240° on the side of rest is taken.
    pub fn joint_toward(&self, other: &Self, joint: usize, share: f64, rest: &Self) -> DQuat {
        let near_rest = |pose: &Self| {
            pose.rotations[joint] * pose.rotations[joint].dot(rest.rotations[joint]).signum()
        };
        let from = near_rest(self);
        let to = near_rest(other);
        if joint != PELVIS && share != 0.0 && share != 1.0 && (-0.5..0.0).contains(&from.dot(to)) {
            return from.slerp_long(to, share).normalize();
        }
        turn_toward(self.rotations[joint], other.rotations[joint], share)
    }

    /// Degrees between each body joint here and in `other`.
    pub fn angles_to<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = f64> + 'a {
        (0..BODY).map(|joint| degrees_between(self.rotations[joint], other.rotations[joint]))
    }

    /// The body joint that differs most from `other`'s, and by how many degrees.
    pub fn farthest_from(&self, other: &Self) -> (usize, f64) {
        first_greatest(self.angles_to(other))
    }

    /// The rotation vector, in degrees, that takes a joint from `rest` to here, in the bone's own axes.
    pub fn deflection(&self, rest: &Self, joint: usize) -> DVec3 {
        let turn = rest.rotations[joint].conjugate() * self.rotations[joint];
        (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() * 1_f64.to_degrees()
    }

    /// Takes away a joint's roll about its own length, counted from `rest`, and returns that roll.
    pub fn untwist(&mut self, rest: &Self, joint: usize) -> DQuat {
        let roll = roll_of(rest.rotations[joint].conjugate() * self.rotations[joint]);
        self.rotations[joint] *= roll.conjugate();
        roll
    }

    /// Moves a joint's roll into the next joint, so that the rest of the limb stays put. Returns it in degrees.
    pub fn pass_twist_down(&mut self, rest: &Self, joint: usize) -> f64 {
        let roll = self.untwist(rest, joint);
        self.rotations[joint + 1] = roll * self.rotations[joint + 1];
        degrees_between(roll, DQuat::IDENTITY)
    }
}

/// The part of a turn that is about the bone's own length. A bone swung right round has none to speak of.
pub fn roll_of(turn: DQuat) -> DQuat {
    let roll = DQuat::from_xyzw(0.0, turn.y, 0.0, turn.w);
    if roll.length() < 1e-6 {
        DQuat::IDENTITY
    } else {
        roll.normalize()
    }
}

pub fn reflect(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w)
}

pub fn reflect_point(point: DVec3) -> DVec3 {
    DVec3::new(-point.x, point.y, point.z)
}

/// Along the shortest arc, and exact at both ends.
pub fn turn_toward(from: DQuat, to: DQuat, share: f64) -> DQuat {
    match share {
        1.0 => to,
        _ if share == 0.0 || from == to => from,
        _ => from.slerp(to, share).normalize(),
    }
}

/// Exact at both ends.
pub fn move_toward(from: DVec3, to: DVec3, share: f64) -> DVec3 {
    if share == 1.0 {
        to
    } else {
        from + (to - from) * share
    }
}

/// Accurate for small angles, unlike the arc cosine of a dot product.
pub fn degrees_between(a: DQuat, b: DQuat) -> f64 {
    let turn = a.conjugate() * b;
    (2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())).to_degrees()
}

/// The index and value of the greatest; of equals, the first.
pub fn first_greatest(values: impl IntoIterator<Item = f64>) -> (usize, f64) {
    values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .unwrap_or_default()
}
