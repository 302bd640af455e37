//! Constraints from JSON.

use super::raw::{self, NumberOrName};
use super::{Reader, name_of, required};
use crate::SpineError;
use crate::error::Result;
use crate::limits::{MAX_CONSTRAINTS, at_most};
use crate::model::*;

impl<'a> Reader<'a> {
    pub(super) fn read_constraints(&mut self, document: &raw::Document<'a>) -> Result<()> {
        let unified = self.dialect.unified_constraints;
        let lists = [
            ("constraints", None, &document.constraints, unified),
            ("ik", Some(ConstraintType::Ik), &document.ik, !unified),
            (
                "transform",
                Some(ConstraintType::Transform),
                &document.transform,
                !unified,
            ),
            ("path", Some(ConstraintType::Path), &document.path, !unified),
            (
                "physics",
                Some(ConstraintType::Physics),
                &document.physics,
                !unified && self.dialect.physics_and_inherit,
            ),
        ];
        at_most(
            lists.iter().map(|list| list.2.len()).sum(),
            MAX_CONSTRAINTS,
            "constraints",
        )?;
        let mut listed = Vec::new();
        let mut names = Vec::new();
        for (key, kind, list, is_read) in lists {
            self.foreign_key(!is_read && !list.is_empty(), key, "skeleton");
            for (index, raw) in list.iter().enumerate().filter(|_| is_read) {
                let name = name_of(&raw.name, key, index)?;
                let Some(kind) = kind.or_else(|| ConstraintType::from_name(raw.kind.as_deref()?))
                else {
                    let name = &**name;
                    let kind = raw.kind.as_deref().unwrap_or_default();
                    self.data.warn("unknown-type", || {
                        format!("constraint {name:?} is skipped: its type is {kind:?}")
                    });
                    continue;
                };
                let body = self
                    .source
                    .within("constraint", name, || self.constraint_body(kind, raw))?;
                let order = if unified {
                    listed.len() as i64
                } else {
                    raw.order.0
                };
                listed.push((
                    order,
                    Constraint {
                        name: name.to_string(),
                        skin_required: raw.skin,
                        runs: true,
                        kind: body,
                    },
                ));
                names.push((kind, name));
            }
        }
        for (id, (kind, name)) in self
            .data
            .set_ordered_constraints(listed)
            .into_iter()
            .zip(names)
        {
            self.source.within("constraint", name, || {
                self.constraints[kind as usize].add(name, id.0)
            })?;
        }
        Ok(())
    }

    fn constraint_body(
        &self,
        kind: ConstraintType,
        raw: &raw::Constraint<'a>,
    ) -> Result<ConstraintKind> {
        let bones = raw
            .bones
            .iter()
            .map(|name| self.bone(name))
            .collect::<Result<_>>()?;
        let body = match kind {
            ConstraintType::Ik => ConstraintKind::Ik(Ik {
                bones,
                target: self.bone(required(&raw.target, "target")?)?,
                mix: raw.mix.unwrap_or(1.0),
                softness: raw.softness,
                flags: IkFlags {
                    bend_positive: raw.bend_positive.unwrap_or(true),
                    compress: raw.compress,
                    stretch: raw.stretch,
                },
                scale_y: self.scale_y_mode(raw)?,
            }),
            ConstraintType::Transform => ConstraintKind::Transform(self.transform(bones, raw)?),
            ConstraintType::Path => ConstraintKind::Path(self.path(bones, raw)?),
            ConstraintType::Physics => ConstraintKind::Physics(self.physics(raw)?),
            ConstraintType::Slider => ConstraintKind::Slider(self.slider(raw)?),
        };
        self.data.check_constraint(&body).map(|()| body)
    }

    fn scale_y_mode(&self, raw: &raw::Constraint<'a>) -> Result<ScaleYMode> {
        match &raw.scale_y {
            _ if !self.dialect.unified_constraints => Ok(if raw.uniform {
                ScaleYMode::Uniform
            } else {
                ScaleYMode::None
            }),
            None => Ok(ScaleYMode::None),
            Some(NumberOrName::Name(name)) => {
                self.source.choice("scaleY", Some(name), ScaleYMode::None)
            }
            Some(NumberOrName::Number(number)) => {
                self.source
                    .choice("scaleY", Some(&number.to_string()), ScaleYMode::None)
            }
        }
    }

    fn transform(&self, bones: Vec<BoneId>, raw: &raw::Constraint<'a>) -> Result<Transform> {
        let scale_y = match &raw.scale_y {
            None => 0.0,
            Some(NumberOrName::Number(number)) => *number,
            Some(NumberOrName::Name(name)) => {
                return Err(SpineError::invalid(format!(
                    "scaleY is {name:?}; it must be a number"
                )));
            }
        };
        let offsets = [
            raw.rotation,
            raw.x,
            raw.y,
            raw.scale_x,
            scale_y,
            raw.shear_y,
        ];
        if !self.dialect.unified_constraints {
            return Ok(Transform {
                bones,
                source: self.bone(required(&raw.target, "target")?)?,
                local_source: raw.local,
                local_target: raw.local,
                additive: raw.relative,
                clamp: false,
                mappings: Mapping::each_to_itself(),
                offsets,
                mixes: self.dialect.mixes(raw.mixes(), true),
            });
        }
        let mappings = self.mappings(raw)?;
        // A mix is read only for a property that is written to, and y falls back on the resulting x.
        let mut mixes = [0.0; 6];
        for (&property, written) in Property::ALL.iter().zip(raw.mixes().separate) {
            if mappings
                .iter()
                .flat_map(|mapping| &mapping.to)
                .any(|target| target.property == property)
            {
                let follows_x = matches!(property, Property::Y | Property::ScaleY);
                mixes[property as usize] = written.unwrap_or(if follows_x {
                    mixes[property as usize - 1]
                } else {
                    1.0
                });
            }
        }
        Ok(Transform {
            bones,
            source: self.bone(required(&raw.source, "source")?)?,
            local_source: raw.local_source,
            local_target: raw.local_target,
            additive: raw.additive,
            clamp: raw.clamp,
            mappings,
            offsets,
            mixes,
        })
    }

    fn mappings(&self, raw: &raw::Constraint<'a>) -> Result<Vec<Mapping>> {
        let property = |name: &str| {
            self.source
                .choice("the property", Some(name), Property::Rotate)
        };
        let mut mappings = Vec::new();
        self.source
            .each("property", &raw.properties, |from, mapping| {
                let from = property(from)?;
                let mut to = Vec::new();
                self.source.each("target", &mapping.to, |name, target| {
                    let max = target.max.unwrap_or(1.0);
                    let scale = target.scale.unwrap_or(1.0);
                    property(name).map(|property| {
                        to.push(MappingTarget {
                            property,
                            offset: target.offset,
                            max,
                            scale,
                        })
                    })
                })?;
                mappings.extend((!to.is_empty()).then_some(Mapping {
                    from,
                    offset: mapping.offset,
                    to,
                }));
                Ok(())
            })?;
        Ok(mappings)
    }

    fn path(&self, bones: Vec<BoneId>, raw: &raw::Constraint<'a>) -> Result<PathConstraint> {
        let unified = self.dialect.unified_constraints;
        let [rotate, x, y, ..] = self.dialect.mixes(raw.mixes(), true);
        Ok(PathConstraint {
            bones,
            slot: self.slot(if unified {
                required(&raw.slot, "slot")
            } else {
                required(&raw.target, "target")
            }?)?,
            position_mode: self.source.choice(
                "positionMode",
                raw.position_mode.as_deref(),
                PositionMode::Percent,
            )?,
            spacing_mode: self.source.choice(
                "spacingMode",
                raw.spacing_mode.as_deref(),
                SpacingMode::Length,
            )?,
            rotate_mode: self.source.choice(
                "rotateMode",
                raw.rotate_mode.as_deref(),
                RotateMode::Tangent,
            )?,
            rotation: raw.rotation,
            position: raw.position,
            spacing: raw.spacing,
            mixes: [rotate, x, y],
        })
    }

    fn physics(&self, raw: &raw::Constraint<'a>) -> Result<Physics> {
        let [inertia, damping] = self.dialect.inertia_and_damping;
        Ok(Physics {
            bone: self.bone(required(&raw.bone, "bone")?)?,
            x: raw.x,
            y: raw.y,
            rotate: raw.rotate,
            scale_x: raw.scale_x,
            shear_x: raw.shear_x,
            scale_y: if self.dialect.unified_constraints {
                self.scale_y_mode(raw)?
            } else {
                ScaleYMode::None
            },
            limit: raw.limit.unwrap_or(5000.0),
            fps: raw.fps.unwrap_or(60.0),
            values: [
                raw.inertia.unwrap_or(inertia),
                raw.strength.unwrap_or(100.0),
                raw.damping.unwrap_or(damping),
                raw.mass.unwrap_or(1.0),
                raw.wind,
                raw.gravity,
                raw.mix.unwrap_or(1.0),
            ],
            global: [
                raw.inertia_global,
                raw.strength_global,
                raw.damping_global,
                raw.mass_global,
                raw.wind_global,
                raw.gravity_global,
                raw.mix_global,
            ],
        })
    }

    fn slider(&self, raw: &raw::Constraint<'a>) -> Result<Slider> {
        let driver = |bone: &str| {
            Ok(SliderDriver {
                bone: self.bone(bone)?,
                property: self.source.choice(
                    "property",
                    Some(required(&raw.property, "property")?),
                    Property::Rotate,
                )?,
                from: raw.from,
                to: raw.to,
                scale: raw.scale.unwrap_or(1.0),
                local: raw.local,
                max: raw.max,
            })
        };
        let driver: Result<_> = raw.bone.as_deref().map(driver).transpose();
        Ok(Slider {
            animation: AnimationId(
                self.animations
                    .find(self.source, required(&raw.animation, "animation")?)?,
            ),
            additive: raw.additive,
            looping: raw.looping,
            mix: raw.mix.unwrap_or(1.0),
            time: if raw.bone.is_some() { 0.0 } else { raw.time },
            driver: driver?,
        })
    }
}
