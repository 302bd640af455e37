//! Constraint records, in their three generations.

use super::Reader;
use super::input::{Flags, numbered};
use crate::error::Result;
use crate::limits::{MAX_CONSTRAINTS, at_most};
use crate::model::*;

/// A record after its name and type or order: whether it is skin-required, and what it does.
type Record = (bool, ConstraintKind);

impl Reader<'_> {
    /// The types that have a list of their own, before 4.3, in file order.
    pub(super) fn listed_types(&self) -> &'static [ConstraintType] {
        use ConstraintType::*;
        if self.layout.flagged {
            &[Ik, Transform, Path, Physics]
        } else {
            &[Ik, Transform, Path]
        }
    }

    /// The constraint that a skin or a timeline numbers.
    pub(super) fn constraint_at(&self, kind: ConstraintType, index: usize) -> Result<ConstraintId> {
        if self.layout.unified_constraints {
            return crate::validate::exists(index, self.data.constraints.len(), "constraint")
                .map(|()| ConstraintId(index));
        }
        let list = &self.constraint_lists[kind as usize];
        crate::validate::exists(index, list.len(), "constraint").map(|()| list[index])
    }

    pub(super) fn constraint(&mut self, kind: ConstraintType) -> Result<ConstraintId> {
        self.input
            .number()
            .and_then(|index| self.constraint_at(kind, index))
    }

    pub(super) fn read_constraints(&mut self) -> Result<()> {
        let constraint = |name: &str, (skin_required, kind): Record| Constraint {
            name: name.to_owned(),
            skin_required,
            runs: true,
            kind,
        };
        if self.layout.unified_constraints {
            return self.each_named("constraint", MAX_CONSTRAINTS, false, |reader, name| {
                let record = reader.typed_record()?;
                reader.data.constraints.push(constraint(name, record));
                Ok(())
            });
        }
        let mut listed = Vec::new();
        for &kind in self.listed_types() {
            self.each_named("constraint", MAX_CONSTRAINTS, false, |reader, name| {
                let order = reader.input.varint()? as i32;
                let record = if reader.layout.flagged {
                    reader.flagged_record(kind)
                } else {
                    reader.plain_record(kind)
                };
                record.map(|record| listed.push((order.into(), constraint(name, record))))
            })?;
        }
        at_most(listed.len(), MAX_CONSTRAINTS, "constraints")?;
        for id in self.data.set_ordered_constraints(listed) {
            self.constraint_lists[self.data.constraints[id].kind.type_of() as usize].push(id);
        }
        Ok(())
    }

    /// 4.3.
    fn typed_record(&mut self) -> Result<Record> {
        match self.input.choice("constraint type")? {
            ConstraintType::Ik => {
                let bones = self.bones()?;
                let target = self.bone()?;
                let bits = self.input.flags()?;
                let scale_y = if bits.has(1) {
                    self.input.choice("Y scale mode")?
                } else {
                    ScaleYMode::None
                };
                let flags = IkFlags {
                    bend_positive: !bits.has(2),
                    compress: bits.has(3),
                    stretch: bits.has(4),
                };
                let mix = self.input.mix(bits, 5)?;
                let softness = self.input.float_if(bits.has(7), 0.0)?;
                Ok((
                    bits.has(0),
                    ConstraintKind::Ik(Ik {
                        bones,
                        target,
                        mix,
                        softness,
                        flags,
                        scale_y,
                    }),
                ))
            }
            ConstraintType::Path => {
                let bones = self.bones()?;
                let slot = self.slot()?;
                let bits = self.input.flags()?;
                let modes = [bits.field(1, 1), bits.field(2, 2), bits.field(4, 2)];
                Ok((bits.has(0), self.path(bones, slot, modes, bits.has(7))?))
            }
            ConstraintType::Transform => self.mapped_transform(),
            ConstraintType::Physics => self.physics(),
            ConstraintType::Slider => self.slider(),
        }
    }

    /// 4.2.
    fn flagged_record(&mut self, kind: ConstraintType) -> Result<Record> {
        match kind {
            ConstraintType::Ik => {
                let bones = self.bones()?;
                let target = self.bone()?;
                let bits = self.input.flags()?;
                let flags = IkFlags {
                    bend_positive: bits.has(1),
                    compress: bits.has(2),
                    stretch: bits.has(3),
                };
                let mix = self.input.mix(bits, 5)?;
                let softness = self.input.float_if(bits.has(7), 0.0)?;
                Ok((
                    bits.has(0),
                    ConstraintKind::Ik(Ik {
                        bones,
                        target,
                        mix,
                        softness,
                        flags,
                        scale_y: uniform_if(bits.has(4)),
                    }),
                ))
            }
            ConstraintType::Transform => {
                let bones = self.bones()?;
                let source = self.bone()?;
                let bits = self.input.flags()?;
                let [rotation, x, y, scale_x, scale_y] = self.input.flagged_floats(bits, 3)?;
                let more = self.input.flags()?;
                let [shear_y, mixes @ ..] = self.input.flagged_floats::<7>(more, 0)?;
                let offsets = [rotation, x, y, scale_x, scale_y, shear_y];
                Ok((
                    bits.has(0),
                    copying_transform(bones, source, [bits.has(1), bits.has(2)], offsets, mixes),
                ))
            }
            ConstraintType::Path => {
                let skin_required = self.input.bool()?;
                let bones = self.bones()?;
                let slot = self.slot()?;
                let bits = self.input.flags()?;
                let modes = [bits.field(0, 1), bits.field(1, 2), bits.field(3, 2)];
                Ok((skin_required, self.path(bones, slot, modes, bits.has(7))?))
            }
            _ => self.physics(),
        }
    }

    /// 4.1 and older.
    fn plain_record(&mut self, kind: ConstraintType) -> Result<Record> {
        let skin_required = self.input.bool()?;
        let bones = self.bones()?;
        let body = match kind {
            ConstraintType::Ik => {
                let target = self.bone()?;
                let [mix, softness] = self.input.floats()?;
                let flags = self.plain_ik_flags()?;
                ConstraintKind::Ik(Ik {
                    bones,
                    target,
                    mix,
                    softness,
                    flags,
                    scale_y: uniform_if(self.input.bool()?),
                })
            }
            ConstraintType::Transform => {
                let source = self.bone()?;
                let modes = [self.input.bool()?, self.input.bool()?];
                copying_transform(
                    bones,
                    source,
                    modes,
                    self.input.floats()?,
                    self.transform_mixes()?,
                )
            }
            _ => {
                let slot = self.slot()?;
                let modes = self.input.array()?.map(usize::from);
                self.path(bones, slot, modes, true)?
            }
        };
        Ok((skin_required, body))
    }

    pub(super) fn plain_ik_flags(&mut self) -> Result<IkFlags> {
        let [bend, compress, stretch] = self.input.array()?;
        Ok(IkFlags {
            bend_positive: bend as i8 > 0,
            compress: compress != 0,
            stretch: stretch != 0,
        })
    }

    pub(super) fn transform_mixes(&mut self) -> Result<[f64; 6]> {
        if self.layout.separate_channels {
            return self.input.floats();
        }
        self.input
            .floats()
            .map(|[rotate, translate, scale, shear]| {
                [rotate, translate, translate, scale, scale, shear]
            })
    }

    pub(super) fn path_mixes(&mut self) -> Result<[f64; 3]> {
        if self.layout.separate_channels {
            return self.input.floats();
        }
        self.input
            .floats()
            .map(|[rotate, translate]| [rotate, translate, translate])
    }

    fn path(
        &mut self,
        bones: Vec<BoneId>,
        slot: SlotId,
        modes: [usize; 3],
        has_rotation: bool,
    ) -> Result<ConstraintKind> {
        Ok(ConstraintKind::Path(PathConstraint {
            bones,
            slot,
            position_mode: numbered(modes[0], "position mode")?,
            spacing_mode: numbered(modes[1], "spacing mode")?,
            rotate_mode: numbered(modes[2], "rotate mode")?,
            rotation: self.input.float_if(has_rotation, 0.0)?,
            position: self.input.float()?,
            spacing: self.input.float()?,
            mixes: self.path_mixes()?,
        }))
    }

    fn mapped_transform(&mut self) -> Result<Record> {
        let bones = self.bones()?;
        let source = self.bone()?;
        let bits = self.input.flags()?;
        let mappings = self.input.repeat(bits.field(5, 3), 6, |input| {
            let from = input.choice("property")?;
            let offset = input.float()?;
            let count = input.byte()?;
            let to = input.repeat(count.into(), 13, |input| {
                let property = input.choice("property")?;
                let [offset, max, scale] = input.floats()?;
                Ok(MappingTarget {
                    property,
                    offset,
                    max,
                    scale,
                })
            })?;
            Ok(Mapping { from, offset, to })
        })?;
        let mut six = || {
            self.input
                .flags()
                .and_then(|stored| self.input.flagged_floats(stored, 0))
        };
        let offsets = six()?;
        let mixes = six()?;
        let [local_source, local_target, additive, clamp] = [1, 2, 3, 4].map(|bit| bits.has(bit));
        let transform = Transform {
            bones,
            source,
            local_source,
            local_target,
            additive,
            clamp,
            mappings,
            offsets,
            mixes,
        };
        Ok((bits.has(0), ConstraintKind::Transform(transform)))
    }

    fn physics(&mut self) -> Result<Record> {
        let bone = self.bone()?;
        let bits = self.input.flags()?;
        let [x, y, rotate, stored_scale, shear_x] = self.input.flagged_floats(bits, 1)?;
        // 4.3 packs the Y scale mode into the amount.
        let (scale_y, scale_x) = match stored_scale {
            amount if amount >= 0.0 || !self.layout.unified_constraints => {
                (ScaleYMode::None, amount)
            }
            packed if packed >= -2.0 => (ScaleYMode::Uniform, -1.0 - packed),
            packed => (ScaleYMode::Volume, -2.0 - packed),
        };
        let limit = self.input.float_if(bits.has(6), 5000.0)?;
        let fps = self.input.byte()?.into();
        let [inertia, strength, damping] = self.input.floats()?;
        let mass = 1.0 / self.input.float_if(bits.has(7), 1.0)?;
        let [wind, gravity] = self.input.floats()?;
        let globals: Flags = self.input.flags()?;
        let values = [
            inertia,
            strength,
            damping,
            mass,
            wind,
            gravity,
            self.input.float_if(globals.has(7), 1.0)?,
        ];
        let global = std::array::from_fn(|bit| globals.has(bit as u8));
        let physics = Physics {
            bone,
            x,
            y,
            rotate,
            scale_x,
            shear_x,
            scale_y,
            limit,
            fps,
            values,
            global,
        };
        Ok((bits.has(0), ConstraintKind::Physics(physics)))
    }

    fn slider(&mut self) -> Result<Record> {
        let bits = self.input.flags()?;
        let stored = self.input.float_if(bits.has(3), 0.0)?;
        let mix = self.input.mix(bits, 4)?;
        let [time, max] = if bits.has(6) && self.nonessential {
            [0.0, stored]
        } else {
            [stored, 0.0]
        };
        let mut driver = None;
        if bits.has(6) {
            let bone = self.bone()?;
            let from = self.input.float()?;
            let property = self.input.choice("property")?;
            let [to, scale] = self.input.floats()?;
            driver = Some(SliderDriver {
                bone,
                property,
                from,
                to,
                scale,
                local: bits.has(7),
                max,
            });
        }
        // Its animation is named at the end of the file.
        let slider = Slider {
            animation: AnimationId(0),
            additive: bits.has(2),
            looping: bits.has(1),
            mix,
            time,
            driver,
        };
        Ok((bits.has(0), ConstraintKind::Slider(slider)))
    }
}

fn uniform_if(is_uniform: bool) -> ScaleYMode {
    if is_uniform {
        ScaleYMode::Uniform
    } else {
        ScaleYMode::None
    }
}

/// A transform constraint from before 4.3.
fn copying_transform(
    bones: Vec<BoneId>,
    source: BoneId,
    [local, additive]: [bool; 2],
    offsets: [f64; 6],
    mixes: [f64; 6],
) -> ConstraintKind {
    let local_source = local;
    let local_target = local;
    let mappings = Mapping::each_to_itself();
    ConstraintKind::Transform(Transform {
        bones,
        source,
        local_source,
        local_target,
        additive,
        clamp: false,
        mappings,
        offsets,
        mixes,
    })
}
