//! The room that a body's trunk and head take up, and whether a hand gets into it.

use glam::DVec3;
use rigfarm_gltf::{Model, NodePoses};

use crate::joints::{HEAD, Side};
use crate::skeleton::{Skeleton, World};

/// From a cube's centre to its faces, edges and corners; one of each opposite pair.
const AXES: usize = 13;

/// The extent, along each axis, of the vertices that one joint moves most: a convex solid of 26 sides.
type Hull = [[f64; 2]; AXES];

#[derive(Debug)]
pub struct Trunk {
    axes: [DVec3; AXES],
    /// From the pelvis to the head, each in its joint's axes. A joint without vertices holds no point.
    hulls: [Hull; HEAD + 1],
    /// The root of each middle finger, in its hand's axes.
    knuckles: [DVec3; 2],
}

/// A hand at its deepest in the trunk.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub metres: f64,
    pub hand: usize,
    /// The joint whose hull it is in.
    pub joint: usize,
    pub frame: usize,
}

impl Trunk {
    pub fn of(model: &Model, skeleton: &Skeleton) -> Self {
        let mut posture = NodePoses::default();
        model.pose(None, 0.0, &mut posture);
        let rest = skeleton.world(&skeleton.rest);
        let local = |joint: usize, point: DVec3| {
            rest.rotations[joint].conjugate() * (point - rest.positions[joint])
        };
        // The points of a 3 × 3 × 3 grid that come before its centre.
        let axes = std::array::from_fn(|at| {
            DVec3::from([at % 3, at / 3 % 3, at / 9].map(|step| step as f64 - 1.0))
        });
        let axes: [DVec3; AXES] = axes.map(DVec3::normalize);
        let mut hulls = [[[f64::INFINITY, f64::NEG_INFINITY]; AXES]; HEAD + 1];
        for (node, vertex) in model.vertices_by_node() {
            let Some(joint) = (0..=HEAD).find(|&joint| skeleton.node(joint) == node) else {
                continue;
            };
            let point = local(joint, posture.worlds[node].transform_point3(vertex));
            for ([low, high], along) in hulls[joint]
                .iter_mut()
                .zip(axes.map(|axis| axis.dot(point)))
            {
                *low = low.min(along);
                *high = high.max(along);
            }
        }
        let knuckle = |side: Side| {
            local(
                side.arm()[3],
                posture.worlds[skeleton.node(side.knuckle())].translation,
            )
        };
        Self {
            axes,
            hulls,
            knuckles: Side::BOTH.map(knuckle),
        }
    }

    /// The deepest that a wrist or a knuckle gets in any frame, if one gets in at all; of equals, the first.
    pub fn deepest_hand(&self, worlds: &[World]) -> Option<Overlap> {
        let mut deepest: Option<Overlap> = None;
        for (frame, world) in worlds.iter().enumerate() {
            for (hand, knuckle) in Side::BOTH
                .map(|side| side.arm()[3])
                .into_iter()
                .zip(self.knuckles)
            {
                let points = [DVec3::ZERO, knuckle]
                    .map(|point| world.positions[hand] + world.rotations[hand] * point);
                for (joint, point) in
                    (0..=HEAD).flat_map(|joint| points.map(|point| (joint, point)))
                {
                    let metres = self.depth(
                        joint,
                        world.rotations[joint].conjugate() * (point - world.positions[joint]),
                    );
                    if metres > deepest.map_or(0.0, |deepest| deepest.metres) {
                        deepest = Some(Overlap {
                            metres,
                            hand,
                            joint,
                            frame,
                        });
                    }
                }
            }
        }
        deepest
    }

    /// Where a line from the middle of a joint's hull leaves it, in the joint's axes; the joint itself if it has none.
    pub fn surface(&self, joint: usize, way: DVec3) -> DVec3 {
        let slabs = || self.hulls[joint].iter().zip(self.axes);
        let is_square = |axis: DVec3| axis.abs().max_element() == 1.0;
        let middles = slabs().filter(|(_, axis)| is_square(*axis));
        let middle: DVec3 = middles
            .map(|([low, high], axis)| axis * low.midpoint(*high))
            .sum();
        let exit = |(&[low, high], axis): (&[f64; 2], DVec3)| {
            let rate = axis.dot(way);
            let side = if rate > 0.0 { high } else { low };
            (rate.abs() > 1e-9).then(|| (side - axis.dot(middle)) / rate)
        };
        let point = middle + way * slabs().filter_map(exit).fold(f64::INFINITY, f64::min);
        if point.is_finite() {
            point
        } else {
            DVec3::ZERO
        }
    }

    /// Metres from a point to the nearest side of a joint's hull; negative outside.
    fn depth(&self, joint: usize, point: DVec3) -> f64 {
        let slabs = self.hulls[joint]
            .iter()
            .zip(self.axes.map(|axis| axis.dot(point)));
        slabs
            .map(|([low, high], along)| (along - low).min(high - along))
            .fold(f64::INFINITY, f64::min)
    }
}
