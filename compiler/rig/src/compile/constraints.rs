//! Constraints, in the order they run: the rig's, then the motion's physics table.

use serde_json::{Map, Value};

use super::{Context, Kind, Skins};
use crate::emit::{Object, names, number};
use crate::read::{Name, Named, Problems, Word};
use crate::spec::{
    BoneProperty, Constraint, ConstraintKind, Ik, Mapping, MotionSpec, PathConstraint, Physics,
    RigSpec, Slider, Transform,
};

pub(super) struct Constraints(pub Vec<Constraint>);

impl Constraints {
    pub fn gather(rig: &RigSpec, motion: &MotionSpec, problems: &Problems) -> Self {
        let tuned = motion
            .physics
            .iter()
            .map(|(name, tuning)| Constraint::Physics(tuning.to_constraint(name).into()));
        let all: Vec<Constraint> = rig.constraints.iter().cloned().chain(tuned).collect();
        let mut seen = std::collections::HashSet::new();
        for (kind, name, _) in all.iter().filter_map(Constraint::identity) {
            if !seen.insert((kind, name)) {
                problems.repeated(name, format_args!("the {} constraint", kind.word()));
            }
        }
        Self(all)
    }

    /// Their names, and whether each is active only in a skin.
    pub fn of_kind(&self, kind: ConstraintKind) -> impl Iterator<Item = (&Name, bool)> {
        self.0
            .iter()
            .filter_map(Constraint::identity)
            .filter(move |it| it.0 == kind)
            .map(|(_, name, skin)| (name, skin))
    }

    pub fn find(
        &self,
        kind: ConstraintKind,
        name: &Name,
        problems: &Problems,
    ) -> Option<&Constraint> {
        let found = self
            .0
            .iter()
            .find(|it| it.identity().is_some_and(|it| it.0 == kind && it.1 == name));
        // The one that was meant may be one whose type could not be read.
        if found.is_none() && !self.0.iter().any(|it| matches!(it, Constraint::Unread)) {
            let known = self.of_kind(kind).map(|(name, _)| name.as_str());
            problems.unknown(name, format_args!("{} constraint", kind.word()), known);
        }
        found
    }
}

pub(super) fn compile(cx: &Context, skins: &Skins) -> Vec<Value> {
    let one = |constraint: &Constraint| {
        let (kind, name, skin) = constraint.identity()?;
        let body = match constraint {
            Constraint::Unread => return None,
            Constraint::Ik(spec) => ik(cx, spec),
            Constraint::Transform(spec) => transform(cx, spec),
            Constraint::Path(spec) => path(cx, skins, spec),
            Constraint::Physics(spec) => physics(cx, spec),
            Constraint::Slider(spec) => slider(cx, spec),
        };
        Some(
            Object::new()
                .put("type", kind.word())
                .put("name", name.as_str())
                .flag("skin", skin, false)
                .join(body)
                .into(),
        )
    };
    cx.constraints.0.iter().filter_map(one).collect()
}

/// The name, having checked that it is a bone's.
fn bone<'a>(cx: &Context, name: &'a Name) -> &'a str {
    cx.bone(name);
    name
}

fn ik(cx: &Context, spec: &Ik) -> Object {
    let count = spec.bones.len();
    let at = spec.at.key("bones");
    cx.problems.require(
        matches!(count, 1 | 2),
        at,
        format_args!("{count} bones"),
        "one bone, or a parent and its child",
    );
    let bones: Vec<_> = spec.bones.iter().map(|name| cx.bone(name)).collect();
    if let [Some(parent), Some(child)] = bones[..] {
        let name = &spec.bones[1];
        let required = format_args!("a child of {}", spec.bones[0]);
        cx.problems.require(
            cx.bones[child].parent == Some(parent),
            name.at,
            name,
            required,
        );
    }
    Object::new()
        .put("target", bone(cx, &spec.target))
        .put("bones", names(&spec.bones))
        .number("mix", spec.mix, 1.0)
        .number("softness", spec.softness, 0.0)
        .flag("bendPositive", spec.bend_positive, true)
        .flag("compress", spec.compress, false)
        .flag("stretch", spec.stretch, false)
        .word("scaleY", spec.scale_y)
}

fn transform(cx: &Context, spec: &Transform) -> Object {
    let drives = |property: &str| {
        spec.properties
            .values()
            .any(|mapping| mapping.to.contains_key(property))
    };
    for (key, stated, [x, y]) in [
        ("mixY", spec.mix_y, ["x", "y"]),
        ("mixScaleY", spec.mix_scale_y, ["scaleX", "scaleY"]),
    ] {
        if stated.is_none() && drives(y) && !drives(x) {
            cx.problems.warn(
                spec.at,
                format!("{y} is driven without {x}, so runtimes take {key:?} as 0; state it"),
            );
        }
    }
    Object::new()
        .put("source", bone(cx, &spec.source))
        .put(
            "bones",
            spec.bones
                .iter()
                .map(|name| bone(cx, name))
                .collect::<Value>(),
        )
        .number("rotation", spec.rotation, 0.0)
        .number("x", spec.x, 0.0)
        .number("y", spec.y, 0.0)
        .number("scaleX", spec.scale_x, 0.0)
        .number("scaleY", spec.scale_y, 0.0)
        .number("shearY", spec.shear_y, 0.0)
        .filled("properties", mappings(cx, &spec.properties))
        .flag("localSource", spec.local_source, false)
        .flag("localTarget", spec.local_target, false)
        .flag("additive", spec.additive, false)
        .flag("clamp", spec.clamp, false)
        .number("mixRotate", spec.mix_rotate, 1.0)
        .number("mixX", spec.mix_x, 1.0)
        .maybe("mixY", spec.mix_y.map(number))
        .number("mixScaleX", spec.mix_scale_x, 1.0)
        .maybe("mixScaleY", spec.mix_scale_y.map(number))
        .number("mixShearY", spec.mix_shear_y, 1.0)
}

fn mappings(cx: &Context, properties: &Named<Mapping>) -> Map<String, Value> {
    let property = |name: &Name| {
        if !BoneProperty::WORDS.contains(&name.as_str()) {
            cx.problems
                .unknown(name, "property", BoneProperty::WORDS.iter().copied());
        }
        name.text.clone()
    };
    let source = |(name, mapping): (&Name, &Mapping)| {
        let targets = mapping.to.iter().map(|(name, to)| {
            let json = Object::new()
                .number("offset", to.offset, 0.0)
                .number("max", to.max, 1.0);
            (property(name), json.number("scale", to.scale, 1.0))
        });
        (
            property(name),
            Object::new()
                .number("offset", mapping.offset, 0.0)
                .put("to", targets.collect::<Value>())
                .into(),
        )
    };
    properties.iter().map(source).collect()
}

fn path(cx: &Context, skins: &Skins, spec: &PathConstraint) -> Object {
    if cx.slot(&spec.slot).is_some() {
        let has_path = skins
            .in_slot(&spec.slot)
            .any(|(_, built)| matches!(built.kind, Kind::Path | Kind::Unread));
        cx.problems.require(
            has_path,
            spec.slot.at,
            &spec.slot,
            "a slot that some skin gives a path attachment",
        );
    }
    Object::new()
        .put("slot", spec.slot.as_str())
        .put(
            "bones",
            spec.bones
                .iter()
                .map(|name| bone(cx, name))
                .collect::<Value>(),
        )
        .word("positionMode", spec.position_mode)
        .word("spacingMode", spec.spacing_mode)
        .word("rotateMode", spec.rotate_mode)
        .number("rotation", spec.rotation, 0.0)
        .number("position", spec.position, 0.0)
        .number("spacing", spec.spacing, 0.0)
        .number("mixRotate", spec.mix_rotate, 1.0)
        .number("mixX", spec.mix_x, 1.0)
        .number("mixY", spec.mix_y.unwrap_or(spec.mix_x), spec.mix_x)
}

fn physics(cx: &Context, spec: &Physics) -> Object {
    let required = "another name: in a track this one means every physics constraint";
    cx.problems.require(
        !matches!(spec.name.as_str(), "*" | ""),
        spec.name.at,
        &spec.name,
        required,
    );
    if [spec.x, spec.y, spec.rotate, spec.scale_x, spec.shear_x] == [0.0; 5] {
        cx.problems.missing(
            spec.at,
            r#"it drives nothing; give one of "x", "y", "rotate", "scaleX" and "shearX" a value"#,
        );
    }
    cx.problems
        .require(spec.fps > 0.0, spec.at.key("fps"), spec.fps, "above 0");
    let object = Object::new()
        .put("bone", bone(cx, &spec.bone))
        .number("x", spec.x, 0.0)
        .number("y", spec.y, 0.0)
        .number("rotate", spec.rotate, 0.0)
        .number("scaleX", spec.scale_x, 0.0)
        .number("shearX", spec.shear_x, 0.0)
        .word("scaleY", spec.scale_y)
        .number("limit", spec.limit, 5000.0)
        .number("fps", spec.fps, 60.0)
        .number("inertia", spec.inertia, 0.5)
        .number("strength", spec.strength, 100.0)
        .number("damping", spec.damping, 0.85)
        .number("mass", spec.mass, 1.0)
        .number("wind", spec.wind, 0.0)
        .number("gravity", spec.gravity, 0.0)
        .number("mix", spec.mix, 1.0);
    let properties = [
        "inertia", "strength", "damping", "mass", "wind", "gravity", "mix",
    ];
    properties.iter().fold(object, |object, key| {
        object.flag(&format!("{key}Global"), spec.is_global(key), false)
    })
}

fn slider(cx: &Context, spec: &Slider) -> Object {
    let animation = cx.motion.animations.get(&spec.animation);
    if animation.is_none() {
        cx.problems.unknown(
            &spec.animation,
            "animation",
            cx.motion.animations.keys().map(Name::as_str),
        );
    }
    let object = Object::new()
        .put("animation", spec.animation.as_str())
        .flag("additive", spec.additive, false)
        .flag("loop", spec.looping, false)
        .number("mix", spec.mix, 1.0);
    let Some(driver) = &spec.bone else {
        let numbers = [
            ("from", spec.from),
            ("to", spec.to),
            ("scale", spec.scale),
            ("max", spec.max),
        ];
        let others = [
            ("property", spec.property.is_some()),
            ("local", spec.local.is_some()),
        ];
        for (key, _) in numbers
            .map(|(key, value)| (key, value.is_some()))
            .into_iter()
            .chain(others)
            .filter(|it| it.1)
        {
            cx.problems.conflict(
                spec.at.key(key),
                format!("{key:?} is read only beside \"bone\""),
            );
        }
        return object.maybe("time", spec.time.map(number));
    };
    if spec.time.is_some() {
        cx.problems.conflict(
            spec.at.key("time"),
            r#"the "bone" gives the time; remove "time""#,
        );
    }
    let from = spec.from.unwrap_or(0.0);
    let to = spec.to.unwrap_or(0.0);
    let scale = spec.scale.unwrap_or(1.0);
    let local = spec.local.unwrap_or(false);
    match (spec.property, animation) {
        (None, _) => cx
            .problems
            .missing(spec.at, r#""property" is required beside "bone""#),
        (Some(property), Some(animation)) if !local && scale != 0.0 => {
            check_reach(
                cx,
                spec,
                property,
                [0.0, animation.duration].map(|time| from + (time - to) / scale),
            );
        }
        _ => {}
    }
    object
        .put("bone", bone(cx, driver))
        .maybe("property", spec.property.map(Word::word))
        .number("from", from, 0.0)
        .number("to", to, 0.0)
        .number("scale", scale, 1.0)
        .number("max", spec.max.unwrap_or(0.0), 0.0)
        .flag("local", local, false)
}

/// A world rotation is read from 0 to 360, and a world scale is never negative.
fn check_reach(cx: &Context, spec: &Slider, property: BoneProperty, [start, end]: [f64; 2]) {
    // A scale such as 1/360 is rounded when it is written down.
    const SLACK: f64 = 1e-3;
    let (most, reach) = match property {
        BoneProperty::Rotate => (360.0, "from 0 to 360"),
        BoneProperty::ScaleX | BoneProperty::ScaleY => (f64::INFINITY, "0 or more"),
        _ => return,
    };
    if start.min(end) < -SLACK || start.max(end) > most + SLACK {
        let found = format!(
            "the animation spans {} {start:.2} to {end:.2}",
            property.word()
        );
        cx.problems.value(
            spec.at.key("from"),
            format!("{found}, but in the world that is {reach}; set \"local\": true"),
        );
    }
}
