//! Describes constraints.

use std::rc::Rc;

use rigfarm_spine::{
    BoneId, Constraint, ConstraintKind, Ik, IkFlags, Mapping, MappingTarget, Named, PathConstraint,
    Physics, PhysicsValue, Property, Slider, SliderDriver, Transform,
};

use super::{Describer, Rounding};
use crate::description::{Datum, Item};
use crate::number::Gauge;
use crate::{Kind, Nature, Object};

/// The names of a transform constraint's offsets and mixes, by [`Property`].
const OFFSETS: [&str; 6] = ["rotation", "x", "y", "scaleX", "scaleY", "shearY"];
const MIXES: [&str; 6] = [
    "mixRotate",
    "mixX",
    "mixY",
    "mixScaleX",
    "mixScaleY",
    "mixShearY",
];

/// One bone has no joint to bend, and the editor writes its direction differently in the two formats.
pub fn ik_flags(flags: IkFlags, bones: &[BoneId]) -> Vec<(&'static str, Datum)> {
    let IkFlags {
        bend_positive,
        compress,
        stretch,
    } = flags;
    let mut flags = vec![("compress", compress), ("stretch", stretch)];
    flags.extend((bones.len() > 1).then_some(("bendPositive", bend_positive)));
    flags
        .into_iter()
        .map(|(name, flag)| (name, Datum::Exact(flag.into())))
        .collect()
}

/// The mix of a property that nothing is written to is never read.
pub fn is_written(transform: &Transform, property: Property) -> bool {
    let mut targets = transform.mappings.iter().flat_map(|mapping| &mapping.to);
    targets.any(|target| target.property == property)
}

impl Describer<'_> {
    pub(super) fn constraint_item(&self, at: usize) -> Item {
        Item {
            skins: self.usage.constraint_skins[at].clone(),
            ..Item::new(Rc::clone(&self.constraints[at]))
        }
    }

    pub(super) fn constraint(&self, at: usize, constraint: &Constraint) -> Item {
        let Constraint {
            name: _,
            skin_required,
            runs,
            kind,
        } = constraint;
        let nature = Nature::Movement.if_drawn(self.usage.constraints[at]);
        let mut item = self.constraint_item(at);
        item.switch("skin", *skin_required);
        item.switch("runs", *runs);
        match kind {
            ConstraintKind::Ik(ik) => self.ik(&mut item, nature, ik),
            ConstraintKind::Transform(transform) => self.transform(&mut item, nature, transform),
            ConstraintKind::Path(path) => self.path(&mut item, nature, path),
            ConstraintKind::Physics(physics) => self.physics(&mut item, nature, physics),
            ConstraintKind::Slider(slider) => self.slider(&mut item, slider),
        }
        item
    }

    fn ik(&self, item: &mut Item, nature: Nature, ik: &Ik) {
        let Ik {
            bones,
            target,
            mix,
            softness,
            flags,
            scale_y,
        } = ik;
        item.add(
            "bones",
            Nature::Structure,
            Datum::Links(self.bone_objects(bones)),
        );
        item.link("target", Some(&self.bones[*target]));
        item.numbers("mix", nature, self.rounding.factor.of(&[*mix]));
        item.numbers("softness", nature, self.rounding.length.of(&[*softness]));
        for (name, flag) in ik_flags(*flags, bones) {
            item.add(name, Nature::Structure, flag);
        }
        item.switch("scaleY", scale_y.name());
    }

    fn transform(&self, item: &mut Item, nature: Nature, transform: &Transform) {
        let Transform {
            bones,
            source,
            local_source,
            local_target,
            additive,
            clamp,
            mappings,
            offsets,
            mixes,
        } = transform;
        let Rounding { length, factor, .. } = self.rounding;
        item.add(
            "bones",
            Nature::Structure,
            Datum::Links(self.bone_objects(bones)),
        );
        item.link("source", Some(&self.bones[*source]));
        item.switch("localSource", *local_source);
        item.switch("localTarget", *local_target);
        item.switch("additive", *additive);
        item.switch("clamp", *clamp);
        for (name, offset) in OFFSETS.into_iter().zip(offsets) {
            item.numbers(name, nature, length.of(&[*offset]));
        }
        let mut writes = Vec::new();
        for Mapping { from, offset, to } in mappings {
            item.numbers(
                format!("{}.offset", from.name()),
                nature,
                length.of(&[*offset]),
            );
            for &MappingTarget {
                property,
                offset,
                max,
                scale,
            } in to
            {
                let prefix = format!("{}.to.{}", from.name(), property.name());
                item.numbers(format!("{prefix}.offset"), nature, length.of(&[offset]));
                item.numbers(
                    format!("{prefix}.max"),
                    nature.if_drawn(*clamp),
                    length.of(&[max]),
                );
                item.numbers(format!("{prefix}.scale"), nature, factor.of(&[scale]));
                writes.push((*from, property));
            }
        }
        for &property in Property::ALL
            .iter()
            .filter(|&&one| is_written(transform, one))
        {
            item.numbers(
                MIXES[property as usize],
                nature,
                factor.of(&[mixes[property as usize]]),
            );
        }
        // Each write starts from the one before, so their order can show.
        let order = writes
            .iter()
            .map(|(from, to)| format!("{} to {}", from.name(), to.name()));
        item.switch("properties", order.collect::<Vec<_>>());
    }

    fn path(&self, item: &mut Item, nature: Nature, path: &PathConstraint) {
        let PathConstraint {
            bones,
            slot,
            position_mode,
            spacing_mode,
            rotate_mode,
            rotation,
            position,
            spacing,
            mixes,
        } = path;
        let Rounding { length, factor, .. } = self.rounding;
        item.add(
            "bones",
            Nature::Structure,
            Datum::Links(self.bone_objects(bones)),
        );
        item.link("slot", Some(&self.slots[*slot]));
        item.switch("positionMode", position_mode.name());
        item.switch("spacingMode", spacing_mode.name());
        item.switch("rotateMode", rotate_mode.name());
        item.numbers("rotation", nature, length.of(&[*rotation]));
        item.numbers("position", nature, factor.of(&[*position]));
        item.numbers("spacing", nature, factor.of(&[*spacing]));
        for (name, mix) in MIXES.into_iter().zip(mixes) {
            item.numbers(name, nature, factor.of(&[*mix]));
        }
    }

    fn physics(&self, item: &mut Item, nature: Nature, physics: &Physics) {
        let Physics {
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
        } = physics;
        let Rounding { length, factor, .. } = self.rounding;
        item.link("bone", Some(&self.bones[*bone]));
        for (name, amount) in [
            ("x", x),
            ("y", y),
            ("rotate", rotate),
            ("scaleX", scale_x),
            ("shearX", shear_x),
        ] {
            item.numbers(name, nature, factor.of(&[*amount]));
        }
        item.switch("scaleY", scale_y.name());
        item.numbers("limit", nature, length.of(&[*limit]));
        item.numbers("fps", nature, length.of(&[*fps]));
        for &value in PhysicsValue::ALL {
            item.numbers(
                value.name(),
                nature,
                self.physics_gauge(value).of(&[values[value as usize]]),
            );
            item.switch(format!("{}Global", value.name()), global[value as usize]);
        }
    }

    pub(super) fn physics_gauge(&self, value: PhysicsValue) -> Gauge {
        match value {
            PhysicsValue::Inertia | PhysicsValue::Damping | PhysicsValue::Mix => {
                self.rounding.factor
            }
            _ => self.rounding.length,
        }
    }

    fn slider(&self, item: &mut Item, slider: &Slider) {
        let Slider {
            animation,
            additive,
            looping,
            mix,
            time,
            driver,
        } = slider;
        let Rounding { length, factor, .. } = self.rounding;
        // It may key colours and attachments, which no distance measures.
        let nature = Nature::Structure;
        let animation = Object::new(Kind::Animation, &self.data.animations[*animation].name);
        item.link("animation", Some(&animation.into()));
        item.switch("additive", *additive);
        item.switch("loop", *looping);
        item.numbers("mix", nature, factor.of(&[*mix]));
        item.numbers("time", nature, factor.of(&[*time]));
        if let Some(SliderDriver {
            bone,
            property,
            from,
            to,
            scale,
            local,
            max: _,
        }) = *driver
        {
            item.link("bone", Some(&self.bones[bone]));
            item.switch("property", property.name());
            item.numbers("from", nature, length.of(&[from]));
            item.numbers("to", nature, factor.of(&[to]));
            item.numbers("scale", nature, factor.of(&[scale]));
            item.switch("local", local);
        }
    }
}
