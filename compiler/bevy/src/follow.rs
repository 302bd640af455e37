//! Entities that hang on bones.

use bevy::prelude::*;

use crate::Posed;

/// Gives a child of a rig the place, turn and scale of the bone of this name. The child keeps its own z.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct FollowBone(pub String);

pub(crate) fn follow_bones(
    mut followers: Query<(&FollowBone, &ChildOf, &mut Transform)>,
    rigs: Query<&Posed>,
) {
    for (FollowBone(name), child_of, mut transform) in &mut followers {
        let posed = rigs.get(child_of.parent()).ok();
        let Some(bone) = posed.and_then(|posed| posed.bone(name)) else {
            continue;
        };
        // A transform has no shear, so the bone's own axis is kept and the other is squared to it.
        let x_axis = bone.matrix2.x_axis;
        let y_axis = bone.matrix2.y_axis;
        let mirror = bone.matrix2.determinant().signum();
        transform.translation = bone.translation.extend(transform.translation.z);
        transform.rotation = Quat::from_rotation_z(x_axis.to_angle());
        transform.scale = Vec3::new(x_axis.length(), mirror * y_axis.length(), 1.0);
    }
}
