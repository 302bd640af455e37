//! The places on one body that targets name: spots on its skin, and its palms.

use glam::{DMat3, DQuat, DVec3};
use rigfarm_gltf::{Model, NodePoses};

use crate::joints::{HEAD, PELVIS, SPINE_02, SPINE_03, Side};
use crate::pose::reflect_point;
use crate::skeleton::Skeleton;
use crate::trunk::Trunk;

/// Where a palm's centre lies, as shares of the way from wrist to knuckle: along that, and out to the skin.
const PALM_ALONG: f64 = 0.75;
const PALM_OUT: f64 = 0.2;

/// The spot where a line from the middle of a joint's flesh leaves it.
#[derive(Clone, Copy)]
pub struct Landmark {
    pub name: &'static str,
    pub joint: usize,
    /// In the character's space, at rest.
    pub outward: DVec3,
    /// Index of its mirror image.
    pub opposite: usize,
}

const fn landmark(
    name: &'static str,
    joint: usize,
    outward: [f64; 3],
    opposite: usize,
) -> Landmark {
    Landmark {
        name,
        joint,
        outward: DVec3::from_array(outward),
        opposite,
    }
}

pub const LANDMARKS: [Landmark; 9] = [
    landmark("face", HEAD, [0.0, 0.0, 1.0], 0),
    landmark("chin", HEAD, [0.0, -0.7, 0.7], 1),
    landmark("jaw_l", HEAD, [0.8, -0.5, 0.3], 3),
    landmark("jaw_r", HEAD, [-0.8, -0.5, 0.3], 2),
    landmark("crown", HEAD, [0.0, 1.0, 0.0], 4),
    landmark("chest", SPINE_03, [0.0, 0.0, 1.0], 5),
    landmark("belly", SPINE_02, [0.0, 0.0, 1.0], 6),
    landmark("hip_l", PELVIS, [1.0, 0.3, 0.0], 8),
    landmark("hip_r", PELVIS, [-1.0, 0.3, 0.0], 7),
];

/// One hand, in its own axes. Lengths are metres.
#[derive(Clone, Copy, Debug)]
pub struct Palm {
    pub centre: DVec3,
    /// Of unit length and at right angles: along the fingers, and out of the palm.
    pub fingers: DVec3,
    pub facing: DVec3,
}

impl Palm {
    /// The hand's rotation that points its fingers and faces its palm these ways. The palm's way is kept exactly.
    pub fn turned_to(&self, fingers: DVec3, facing: DVec3) -> DQuat {
        let frame = |fingers: DVec3, facing: DVec3| {
            let along = fingers.reject_from_normalized(facing);
            let along = along.normalize_or(facing.any_orthonormal_vector());
            DQuat::from_mat3(&DMat3::from_cols(along.cross(facing), along, facing))
        };
        (frame(fingers, facing) * frame(self.fingers, self.facing).conjugate()).normalize()
    }
}

#[derive(Clone, Debug)]
pub struct Landmarks {
    /// For each of [`LANDMARKS`]: from its joint, in the character's space at rest.
    pub spots: [DVec3; LANDMARKS.len()],
    pub palms: [Palm; 2],
}

impl Landmarks {
    pub fn of(model: &Model, skeleton: &Skeleton, trunk: &Trunk) -> Self {
        let mut posture = NodePoses::default();
        model.pose(None, 0.0, &mut posture);
        let rest = skeleton.world(&skeleton.rest);
        let spot = |Landmark { joint, outward, .. }| {
            let turn = rest.rotations[joint];
            turn * trunk.surface(joint, turn.conjugate() * outward)
        };
        let palm = |side: Side| {
            let hand = side.arm()[3];
            let into_hand = rest.rotations[hand].conjugate();
            let knuckle = posture.worlds[skeleton.node(side.knuckle())];
            let reach = into_hand * (knuckle.translation - rest.positions[hand]);
            let fingers = reach.normalize_or(DVec3::Y);
            // A finger curls towards its own +Z.
            let curl = (into_hand * knuckle.z_axis).reject_from_normalized(fingers);
            let facing = curl.normalize_or(fingers.any_orthonormal_vector());
            Palm {
                centre: reach * PALM_ALONG + facing * (PALM_OUT * reach.length()),
                fingers,
                facing,
            }
        };
        Self {
            spots: LANDMARKS.map(spot),
            palms: Side::BOTH.map(palm),
        }
    }

    /// Those of [`Skeleton::mirrored`].
    pub fn mirrored(&self) -> Self {
        let turned = |palm: Palm| Palm {
            centre: reflect_point(palm.centre),
            fingers: reflect_point(palm.fingers),
            facing: reflect_point(palm.facing),
        };
        Self {
            spots: LANDMARKS.map(|place| reflect_point(self.spots[place.opposite])),
            palms: [self.palms[1], self.palms[0]].map(turned),
        }
    }
}
