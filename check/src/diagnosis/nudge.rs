//! What a change to one bone does to the others, found by posing the frame again.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine2, DMat2};
use rigfarm_shot::{Affine, BoneEdit, EditablePose, Scene};

/// Each control costs dozens of poses. Beyond this many, bones are taken only to carry what hangs from them.
const MOST_CONTROLS: usize = 256;
/// An axis that is shorter than about a thousandth of the other is taken to have no length.
const FLAT: f64 = 1e-6;

/// A frame that can be posed again.
#[derive(Clone, Debug)]
pub(crate) struct Strings {
    pub editable: Arc<dyn EditablePose>,
    /// From its world to pixels.
    pub projection: Affine,
}

impl Strings {
    /// For each of the frame's `bones`, the map that takes its pixels to where a nudge puts them. The amounts are the
    /// shift in x and y, in the parent's units; the logarithm of the scale; and the turn in radians.
    pub fn maps(
        &self,
        bones: &[DAffine2],
        bone: usize,
        [x, y, growth, turn]: [f64; 4],
    ) -> Vec<DAffine2> {
        let posed = self.editable.bones(BoneEdit {
            bone,
            shift: [x, y],
            degrees: turn.to_degrees(),
            scale: libm::exp(growth),
        });
        bones
            .iter()
            .zip(posed)
            .map(|(before, after)| between(before, &in_plane(&self.projection.after(&after))))
            .collect()
    }
}

/// The bones that a constraint reads or moves, and those that they hang from, in ascending order.
pub(super) fn control_bones(scene: &Scene) -> Vec<usize> {
    let all = || scene.bones.iter().enumerate();
    let tied = all()
        .filter(|(_, bone)| bone.steers.is_some())
        .chain(all().filter(|(_, bone)| bone.driver.is_some()));
    let mut bones = BTreeSet::new();
    for bone in tied.flat_map(|(at, _)| scene.lineage(at).take(MOST_CONTROLS)) {
        if bones.insert(bone) && bones.len() == MOST_CONTROLS {
            break;
        }
    }
    bones.into_iter().collect()
}

pub(super) fn in_plane(&Affine([[a, b, _, x], [c, d, _, y], _]): &Affine) -> DAffine2 {
    DAffine2::from_cols_array(&[a, c, b, d, x, y])
}

/// The map from one pose of a bone to another. A bone that is scaled flat has no inverse, so a damped one is used.
fn between(before: &DAffine2, after: &DAffine2) -> DAffine2 {
    let square = before.matrix2 * before.matrix2.transpose();
    let damped = square + DMat2::IDENTITY * (FLAT * (square.x_axis.x + square.y_axis.y) + 1e-30);
    let linear = DMat2::IDENTITY
        + (after.matrix2 - before.matrix2) * before.matrix2.transpose() * damped.inverse();
    let map =
        DAffine2::from_mat2_translation(linear, after.translation - linear * before.translation);
    if map.is_finite() {
        map
    } else {
        DAffine2::IDENTITY
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;

    #[test]
    fn the_points_of_a_bone_follow_it_even_if_it_is_flat() {
        for scale in [DVec2::new(2.0, -0.5), DVec2::new(0.0, 3.0), DVec2::ZERO] {
            let before = DAffine2::from_scale_angle_translation(scale, 0.7, DVec2::new(40.0, 9.0));
            let after =
                DAffine2::from_scale_angle_translation(scale * 1.1, 0.9, DVec2::new(35.0, 12.0));
            let point = DVec2::new(8.0, -5.0);
            let moved = between(&before, &after).transform_point2(before.transform_point2(point));
            assert!(
                moved.distance(after.transform_point2(point)) < 1e-3,
                "{scale}"
            );
        }
    }
}
