//! One bone's world transform from its local pose, and back.

use glam::{DAffine2, DMat2, DVec2};
use rigfarm_spine::{BoneId, Inherit, Local};

use super::Solver;
use crate::math::{DEGREES, EPSILON, RADIANS, angle, scaled, unit, wrap_upwards};
use crate::rules::Recovery;

/// The directions that a bone's axes last had. Most bones turn in few frames, and a sine is slow.
#[derive(Clone, Copy, Debug)]
pub(super) struct LastAxes {
    degrees: [f64; 2],
    directions: [DVec2; 2],
}

impl LastAxes {
    pub const NONE: Self = Self {
        degrees: [f64::NAN; 2],
        directions: [DVec2::NAN; 2],
    };

    fn of(&mut self, local: &Local, rotation: f64) -> DMat2 {
        let degrees = [rotation + local.shear_x, rotation + 90.0 + local.shear_y];
        if degrees.map(f64::to_bits) != self.degrees.map(f64::to_bits) {
            self.degrees = degrees;
            self.directions = degrees.map(|degrees| unit(degrees * RADIANS));
        }
        let [x_axis, y_axis] = self.directions;
        DMat2::from_cols(x_axis * local.scale_x, y_axis * local.scale_y)
    }
}

fn degrees(vector: DVec2) -> f64 {
    angle(vector) * DEGREES
}

impl Solver<'_> {
    pub(super) fn local_to_world(&mut self, bone: BoneId) -> DAffine2 {
        let local = self.world.pose.bones[bone];
        let parent = self.parent_transform(bone);
        let scale = self.world.scale;
        let inherit = if self.data.bones[bone].parent.is_some() {
            local.inherit
        } else {
            Inherit::Normal
        };
        let matrix2 = match inherit {
            Inherit::Normal => parent.matrix2 * self.world.axes[bone].of(&local, local.rotation),
            Inherit::OnlyTranslation => {
                scaled(self.world.axes[bone].of(&local, local.rotation), scale)
            }
            Inherit::NoRotationOrReflection => {
                let (frame, turned) = self.unrotated_frame(parent.matrix2);
                let axes = self.world.axes[bone].of(&local, local.rotation - turned);
                scaled(frame * axes, scale)
            }
            Inherit::NoScale | Inherit::NoScaleOrReflection => {
                let frame = self.unscaled_frame(parent.matrix2, local.rotation, inherit);
                scaled(frame * self.world.axes[bone].of(&local, 0.0), scale)
            }
        };
        DAffine2 {
            matrix2,
            translation: parent.transform_point2(DVec2::new(local.x, local.y)),
        }
    }

    /// The parent's scale with neither shear nor reflection, and the degrees that it is turned by.
    fn unrotated_frame(&self, parent: DMat2) -> (DMat2, f64) {
        let unscaled = scaled(parent, self.world.scale.recip());
        let measured = if self.rules.unscales_parent {
            unscaled
        } else {
            parent
        };
        let squared = measured.x_axis.length_squared();
        if squared <= self.rules.flat_parent {
            let y_axis = DVec2::new(-parent.y_axis.x, parent.y_axis.y);
            return (
                DMat2::from_cols(DVec2::ZERO, y_axis),
                90.0 - degrees(parent.y_axis),
            );
        }
        let x_axis = unscaled.x_axis;
        (
            DMat2::from_cols(
                x_axis,
                x_axis.perp() * (measured.determinant().abs() / squared),
            ),
            degrees(x_axis),
        )
    }

    /// Unit axes in the direction that the parent gives to `rotation`.
    fn unscaled_frame(&self, parent: DMat2, rotation: f64, inherit: Inherit) -> DMat2 {
        let scale = self.world.scale;
        let mut x_axis = parent * unit(rotation * RADIANS) / scale;
        let length = x_axis.length();
        if self.rules.recovery == Recovery::Exact || length > EPSILON {
            x_axis /= length;
        } else {
            x_axis *= length;
        }
        let is_mirrored = (parent.determinant() < 0.0) != ((scale.x < 0.0) != (scale.y < 0.0));
        DMat2::from_cols(
            x_axis,
            if inherit == Inherit::NoScale && is_mirrored {
                -x_axis.perp()
            } else {
                x_axis.perp()
            },
        )
    }

    /// Rewrites the local pose to fit the world transform.
    pub(super) fn recover(&mut self, bone: BoneId) {
        let parent = self.parent_transform(bone);
        let world = self.world.bones[bone];
        let is_root = self.data.bones[bone].parent.is_none();
        let mut local = self.world.pose.bones[bone];
        [local.x, local.y] =
            (parent.matrix2.inverse() * (world.translation - parent.translation)).to_array();
        local.shear_x = 0.0;
        let inherit = if is_root {
            Inherit::Normal
        } else {
            local.inherit
        };
        match self.rules.recovery {
            Recovery::Exact => {
                self.recover_exactly(&mut local, inherit, parent.matrix2, world.matrix2)
            }
            _ if is_root => {
                let DMat2 { x_axis, y_axis } = world.matrix2;
                [local.x, local.y] = (world.translation - parent.translation).to_array();
                local.rotation = degrees(x_axis);
                local.scale_x = x_axis.length();
                local.scale_y = y_axis.length();
                local.shear_y = degrees(DVec2::new(x_axis.perp_dot(y_axis), x_axis.dot(y_axis)));
            }
            Recovery::ByMode => {
                decompose_roughly(
                    &mut local,
                    self.own_axes_by_mode(bone, inherit, parent.matrix2, world.matrix2),
                    -1.0,
                );
            }
            Recovery::AsNormal => {
                decompose_roughly(&mut local, parent.matrix2.inverse() * world.matrix2, 1.0)
            }
        }
        self.world.pose.bones[bone] = local;
    }

    fn recover_exactly(&self, local: &mut Local, inherit: Inherit, parent: DMat2, world: DMat2) {
        let unscaled = scaled(world, self.world.scale.recip());
        match inherit {
            Inherit::Normal => decompose(local, parent.inverse() * world, 0.0),
            Inherit::OnlyTranslation => decompose(local, unscaled, 0.0),
            Inherit::NoRotationOrReflection => {
                let (frame, turned) = self.unrotated_frame(parent);
                decompose(local, frame.inverse() * unscaled, turned);
            }
            Inherit::NoScale | Inherit::NoScaleOrReflection => {
                local.rotation = degrees(parent.inverse() * world.x_axis);
                let own = self
                    .unscaled_frame(parent, local.rotation, inherit)
                    .inverse()
                    * unscaled;
                let length = own.x_axis.length();
                (local.scale_x, local.shear_x) = if length > EPSILON {
                    (length, degrees(own.x_axis))
                } else {
                    (0.0, 0.0)
                };
                decompose_y_axis(local, own, 0.0);
            }
        }
    }

    /// The bone's axes in its parent's space, as 4.2 estimates them.
    fn own_axes_by_mode(
        &self,
        bone: BoneId,
        inherit: Inherit,
        parent: DMat2,
        world: DMat2,
    ) -> DMat2 {
        match inherit {
            Inherit::Normal => parent.inverse() * world,
            Inherit::OnlyTranslation => world,
            Inherit::NoRotationOrReflection => {
                let x_axis = parent.x_axis;
                let scale = self.world.scale;
                let across = x_axis.perp() * DVec2::new(scale.x / scale.y, scale.y / scale.x);
                let frame = DMat2::from_cols(
                    x_axis,
                    across * (parent.determinant().abs() / x_axis.length_squared()),
                );
                DMat2::from_cols(
                    (frame.inverse() * world).row(0),
                    (parent.inverse() * world).row(1),
                )
                .transpose()
            }
            Inherit::NoScale | Inherit::NoScaleOrReflection => {
                self.unscaled_frame(parent, self.animated.bones[bone].rotation, inherit)
                    .inverse()
                    * world
            }
        }
    }
}

fn decompose(local: &mut Local, own: DMat2, turned: f64) {
    local.scale_x = own.x_axis.length();
    if local.scale_x > EPSILON {
        let rotation = degrees(own.x_axis);
        local.rotation = rotation + turned;
        return decompose_y_axis(local, own, rotation);
    }
    local.scale_x = 0.0;
    local.scale_y = own.y_axis.length();
    local.shear_y = 0.0;
    local.rotation = turned
        + if local.scale_y > EPSILON {
            degrees(own.y_axis) - 90.0
        } else {
            0.0
        };
}

fn decompose_y_axis(local: &mut Local, own: DMat2, rotation: f64) {
    local.scale_y = own.y_axis.length();
    local.shear_y = 0.0;
    if local.scale_y > EPSILON {
        let handedness = if own.determinant() < 0.0 { -1.0 } else { 1.0 };
        local.scale_y *= handedness;
        local.shear_y = wrap_upwards(degrees(own.y_axis) - rotation - handedness * 90.0);
    }
}

/// The decomposition before 4.3, which does not reproduce a sheared matrix.
fn decompose_roughly(local: &mut Local, own: DMat2, shear_sign: f64) {
    let DMat2 { x_axis, y_axis } = own;
    let determinant = own.determinant();
    local.scale_x = x_axis.length();
    if local.scale_x > 0.0001 {
        local.rotation = degrees(x_axis);
        local.scale_y = determinant / local.scale_x;
        local.shear_y = shear_sign * degrees(DVec2::new(determinant, x_axis.dot(y_axis)));
    } else {
        local.scale_x = 0.0;
        local.scale_y = y_axis.length();
        local.shear_y = 0.0;
        local.rotation = 90.0 - degrees(y_axis);
    }
}
