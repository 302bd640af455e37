//! Transform constraints, and reading a bone's properties.

use glam::{DAffine2, DMat2, DVec2};
use rigfarm_spine::{BoneId, Local, Property, Transform};

use super::Solver;
use crate::math::{DEGREES, EPSILON, PI, RADIANS, angle, reduce, scaled, turn, unit, wrap};
use crate::rules::LocalSync;
use crate::state::Settings;

fn field(local: &mut Local, property: Property) -> &mut f64 {
    match property {
        Property::Rotate => &mut local.rotation,
        Property::X => &mut local.x,
        Property::Y => &mut local.y,
        Property::ScaleX => &mut local.scale_x,
        Property::ScaleY => &mut local.scale_y,
        Property::ShearY => &mut local.shear_y,
    }
}

/// Radians from the X axis to the Y axis.
fn spread(matrix: &DMat2) -> f64 {
    angle(matrix.y_axis) - angle(matrix.x_axis)
}

/// A mirrored source turns its angular offsets the other way.
fn handed(offset: f64, matrix: &DMat2) -> f64 {
    if matrix.determinant() > 0.0 {
        offset
    } else {
        -offset
    }
}

fn rescaled(transform: DAffine2, by: DVec2) -> DAffine2 {
    DAffine2 {
        matrix2: scaled(transform.matrix2, by),
        translation: transform.translation * by,
    }
}

/// One write of a transform constraint.
#[derive(Clone, Copy)]
struct Write {
    property: Property,
    value: f64,
    mix: f64,
    additive: bool,
}

impl Solver<'_> {
    /// The scale that world values are measured without.
    fn measuring_scale(&self) -> DVec2 {
        if self.rules.mapped_transforms {
            self.world.scale
        } else {
            DVec2::ONE
        }
    }

    /// A property of a bone, with its offset. A local pose must be settled first.
    pub(super) fn read(
        &self,
        bone: BoneId,
        property: Property,
        local: bool,
        offsets: &[f64; 6],
    ) -> f64 {
        let offset = offsets[property as usize];
        if local {
            return *field(&mut { self.world.pose.bones[bone] }, property) + offset;
        }
        let world = rescaled(self.world.bones[bone], self.measuring_scale().recip());
        let position = || {
            world.transform_point2(DVec2::new(
                offsets[Property::X as usize],
                offsets[Property::Y as usize],
            ))
        };
        match property {
            Property::Rotate => {
                let degrees =
                    angle(world.matrix2.x_axis) * DEGREES + handed(offset, &world.matrix2);
                if degrees < 0.0 && self.rules.mapped_transforms {
                    degrees + 360.0
                } else {
                    degrees
                }
            }
            Property::X => position().x,
            Property::Y => position().y,
            Property::ScaleX => world.matrix2.x_axis.length() + offset,
            Property::ScaleY => world.matrix2.y_axis.length() + offset,
            Property::ShearY => spread(&world.matrix2) * DEGREES - 90.0 + offset,
        }
    }

    pub(super) fn transform(&mut self, constraint: &Transform, settings: &Settings) {
        let mixes = &settings.values[..6];
        let counts =
            |index: usize| self.rules.lone_scale_y_runs || index != Property::ScaleY as usize;
        let is_idle = mixes
            .iter()
            .enumerate()
            .all(|(index, &mix)| mix == 0.0 || !counts(index));
        // 3.8 has not scheduled a local target's update, so it runs even with nothing to do.
        if is_idle && !(self.rules.local_sync == LocalSync::Forgetful && constraint.local_target) {
            return;
        }
        if constraint.local_source {
            self.settle_local(constraint.source);
        }
        for &bone in &constraint.bones {
            if constraint.local_target {
                self.begin_local_edit(bone);
                self.write_properties(constraint, mixes, bone);
                self.end_local_edit(bone);
            } else {
                self.begin_world_edit(bone);
                self.write_properties(constraint, mixes, bone);
                self.end_world_edit(bone);
            }
        }
    }

    fn write_properties(&mut self, constraint: &Transform, mixes: &[f64], bone: BoneId) {
        for mapping in &constraint.mappings {
            let mut source = None;
            for target in mapping
                .to
                .iter()
                .filter(|target| mixes[target.property as usize] != 0.0)
            {
                let read = || {
                    self.read(
                        constraint.source,
                        mapping.from,
                        constraint.local_source,
                        &constraint.offsets,
                    )
                };
                let mut value = target.offset
                    + (*source.get_or_insert_with(read) - mapping.offset) * target.scale;
                if constraint.clamp {
                    value = value
                        .max(target.offset.min(target.max))
                        .min(target.offset.max(target.max));
                }
                let property = target.property;
                let additive = constraint.additive;
                let write = Write {
                    property,
                    value,
                    mix: mixes[property as usize],
                    additive,
                };
                match property {
                    _ if constraint.local_target => self.write_local(bone, write),
                    Property::ShearY if !self.rules.mapped_transforms => {
                        self.copy_shear(bone, constraint, write.mix)
                    }
                    _ => self.write_world(bone, write),
                }
            }
        }
    }

    fn write_local(
        &mut self,
        bone: BoneId,
        Write {
            property,
            value,
            mix,
            additive,
        }: Write,
    ) {
        let now = field(&mut self.world.pose.bones[bone], property);
        let blended = *now + (value - *now) * mix;
        *now = match property {
            Property::ScaleX | Property::ScaleY | Property::ShearY
                if mix < 0.0 && !self.rules.negative_mixes =>
            {
                *now
            }
            Property::ScaleX | Property::ScaleY
                if self.rules.local_shear_lingers && *now <= EPSILON =>
            {
                *now
            }
            Property::ScaleX | Property::ScaleY if additive => *now * (1.0 + (value - 1.0) * mix),
            Property::ScaleX | Property::ScaleY if *now == 0.0 => 0.0,
            Property::ScaleX | Property::ScaleY if !self.rules.mapped_transforms => blended / *now,
            _ if additive => *now + value * mix,
            Property::ShearY if self.rules.local_shear_lingers => {
                self.animated.bones[bone].shear_y += reduce(value - *now, 360.0) * mix;
                *now
            }
            Property::Rotate | Property::ShearY if self.rules.local_turns_short => {
                *now + reduce(value - *now, 360.0) * mix
            }
            _ => blended,
        };
    }

    fn write_world(
        &mut self,
        bone: BoneId,
        Write {
            property,
            value,
            mix,
            additive,
        }: Write,
    ) {
        let scale = self.measuring_scale();
        let DAffine2 {
            mut matrix2,
            mut translation,
        } = rescaled(self.world.bones[bone], scale.recip());
        let change = |now: f64| if additive { value } else { value - now } * mix;
        let growth = |axis: DVec2| match axis.length() {
            _ if mix < 0.0 && !self.rules.negative_mixes => 1.0,
            _ if additive => 1.0 + (value - 1.0) * mix,
            0.0 => 1.0,
            length => 1.0 + (value - length) * mix / length,
        };
        match property {
            Property::Rotate => {
                let now = if additive { 0.0 } else { angle(matrix2.x_axis) };
                turn(&mut matrix2, wrap(value * RADIANS - now, PI) * mix);
            }
            Property::X => translation.x += change(translation.x),
            Property::Y => translation.y += change(translation.y),
            Property::ScaleX => matrix2.x_axis *= growth(matrix2.x_axis),
            Property::ScaleY => matrix2.y_axis *= growth(matrix2.y_axis),
            Property::ShearY => {
                let by = if additive {
                    value * RADIANS
                } else {
                    wrap((value + 90.0) * RADIANS - spread(&matrix2), PI)
                };
                matrix2.y_axis = unit(by * mix).rotate(matrix2.y_axis);
            }
        }
        self.world.bones[bone] = rescaled(
            DAffine2 {
                matrix2,
                translation,
            },
            scale,
        );
    }

    /// World shear before 4.3, where the offset is added after the wrap.
    fn copy_shear(&mut self, bone: BoneId, constraint: &Transform, mix: f64) {
        let source = self.world.bones[constraint.source].matrix2;
        let own = &mut self.world.bones[bone].matrix2;
        let offset = handed(
            constraint.offsets[Property::ShearY as usize] * RADIANS,
            &source,
        );
        let by = if constraint.additive {
            wrap(spread(&source), PI) - PI / 2.0
        } else {
            wrap(spread(&source) - spread(own), PI)
        };
        if mix > 0.0 {
            own.y_axis = unit((by + offset) * mix).rotate(own.y_axis);
        }
    }
}
