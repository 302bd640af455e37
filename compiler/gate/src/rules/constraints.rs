//! Constraints that load cleanly and then do nothing.

use serde_json::Value;

use crate::document::{Document, Group, Json, shown};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};
use crate::subject::Subject;

/// Every value that an animation gives to one channel of a constraint's timelines called `property`.
fn keyed<'a>(
    document: &Document<'a>,
    constraint: &'a Value,
    property: &str,
    channel: usize,
    value: impl Fn(&Value) -> f64,
) -> Vec<f64> {
    let timelines = document
        .timelines_on(constraint)
        .filter(|timeline| timeline.property == property);
    timelines
        .flat_map(|timeline| timeline.posed_values(channel, &value))
        .collect()
}

/// Whether a physics constraint's or slider's mix is ever above 0.
pub(super) fn mix_is_live<'a>(document: &Document<'a>, constraint: &'a Value) -> bool {
    let keyed = keyed(document, constraint, "mix", 0, |key| {
        key.number("value", 1.0)
    });
    constraint.number("mix", 1.0) > 0.0 || keyed.iter().any(|&mix| mix > 0.0)
}

/// A physics parameter: its key, its default, and the values it may take.
struct Parameter(&'static str, f64, &'static str, fn(f64) -> bool);

const PHYSICS_PARAMETERS: [Parameter; 4] = [
    Parameter("mass", 1.0, "above 0", |mass| mass > 0.0),
    Parameter("damping", 0.85, "in 0..1", |damping| {
        (0.0..=1.0).contains(&damping)
    }),
    Parameter("strength", 100.0, "0 or more", |strength| strength >= 0.0),
    Parameter("mix", 1.0, "0 or more", |mix| mix >= 0.0),
];

pub(super) const A23: Rule = Rule {
    name: "A23_PHYSICS_CONSTRAINT_EFFECTIVE",
    kind: Kind::Validity,
    holds: "A physics constraint drives a component, and its mix is above 0 at setup or in some animation. At setup \
            and on every key, mass is above 0, damping is in 0..1, and strength and mix are not negative. `rotate`, \
            `scaleX` and `shearX` have a bone with a length.",
    reason: "Such a constraint does nothing, never settles, or divides by zero. Angle and scale are measured at the \
             bone's tip.",
    remedy: "Set one of `x`, `y`, `rotate`, `scaleX` and `shearX`, bring the value into range, or give the bone a \
             `length`.",
    skips: "no physics constraint",
    check: |subject, faults| {
        let document = subject.document()?;
        for (_, physics) in some(document.constraints_of("physics"))? {
            let mut fault = |text: String| {
                faults.push(format!("physics constraint {:?}: {text}", physics.name()))
            };
            let drives = |key: &&str| physics.number(key, 0.0) > 0.0;
            if !["x", "y", "rotate", "scaleX", "shearX"].iter().any(drives) {
                fault(
                    "it drives nothing; one of x, y, rotate, scaleX and shearX must be above 0"
                        .to_owned(),
                );
            }
            let bone = physics
                .text("bone")
                .and_then(|bone| document.bones.get(bone));
            if let Some(bone) = bone.filter(|bone| bone.number("length", 0.0) <= 0.0)
                && let Some(component) = ["rotate", "scaleX", "shearX"].into_iter().find(drives)
            {
                fault(format!(
                    "it drives {component}, but bone {:?} has no length; the length must be above 0",
                    bone.name()
                ));
            }
            for Parameter(key, default, range, _) in PHYSICS_PARAMETERS
                .iter()
                .filter(|at| !at.3(physics.number(at.0, at.1)))
            {
                fault(format!(
                    "{key} is {}; it must be {range}, and is {default} if left out",
                    shown(physics, key)
                ));
            }
            if !mix_is_live(document, physics) {
                fault("its mix is never above 0, at setup or in any animation".to_owned());
            }
        }
        for timeline in document.timelines_of(Group::Physics) {
            let Some(Parameter(name, _, range, allows)) = PHYSICS_PARAMETERS
                .iter()
                .find(|at| at.0 == timeline.property)
            else {
                continue;
            };
            let value = |key: &Value| key.number("value", if *name == "mix" { 1.0 } else { 0.0 });
            for key in timeline.keys.iter().filter(|key| !allows(value(key))) {
                faults.push(format!(
                    "{}: {name} is {}; it must be {range}",
                    timeline.at(key),
                    value(key)
                ));
            }
        }
        Ok(())
    },
};

/// The mix of a key or constraint, where `mixY` follows `mixX` unless it is stated.
fn mix(object: &Value, key: &str) -> f64 {
    object.number(
        key,
        if key == "mixY" {
            object.number("mixX", 1.0)
        } else {
            1.0
        },
    )
}

pub(super) const A36: Rule = Rule {
    name: "A36_PATH_CONSTRAINT_EFFECTIVE",
    kind: Kind::Validity,
    holds: "A path constraint has bones, its slot holds a path in some skin, and one of its mixes is above 0 at \
            setup or in some animation.",
    reason: "A runtime skips the constraint without a word, and the bones stay where they are.",
    remedy: "Point `slot` at a slot with a path attachment, list the `bones`, and raise or key a mix.",
    skips: "no path constraint",
    check: |subject, faults| {
        let document = subject.document()?;
        for (_, path) in some(document.constraints_of("path"))? {
            let mut fault =
                |text: String| faults.push(format!("path constraint {:?}: {text}", path.name()));
            if !document
                .attachments_of("path")
                .any(|attachment| path["slot"] == attachment.slot)
            {
                fault(format!(
                    "slot {} holds no path attachment in any skin",
                    shown(path, "slot")
                ));
            }
            if path.names("bones").next().is_none() {
                fault("it has no bones; it must move at least one".to_owned());
            }
            let is_live = |(channel, name): (usize, &str)| {
                mix(path, name) > 0.0
                    || keyed(document, path, "mix", channel, |key| mix(key, name))
                        .iter()
                        .any(|&at| at > 0.0)
            };
            if !["mixRotate", "mixX", "mixY"]
                .into_iter()
                .enumerate()
                .any(is_live)
            {
                fault("none of its mixes is ever above 0, at setup or in any animation".to_owned());
            }
        }
        Ok(())
    },
};

/// Judges the mixes of one constraint type, given whether each is ever other than 0.
fn judge_muting<'a>(
    subject: &Subject,
    kind: &str,
    constraints: impl IntoIterator<Item = (&'a Value, bool)>,
    faults: &mut Vec<String>,
) -> Result<(), Skip> {
    // An editor export has no spec in which to declare that the game drives a mix, so it is taken at its word.
    let is_export =
        subject.input.facts.is_none() && subject.document()?.root["skeleton"].has("hash");
    let declared = subject
        .input
        .facts
        .map_or(&[][..], |facts| &facts.consumer_driven_mix);
    let mut measured = false;
    for (constraint, is_live) in constraints {
        let name = constraint.name();
        let is_declared = declared
            .iter()
            .any(|entry| entry.0 == kind && entry.1 == name);
        measured |= is_live;
        if is_live && is_declared {
            faults.push(format!(
                "{kind} constraint {name:?} has a live mix; it must not be in invariants.consumerDrivenMix"
            ));
        } else if !(is_live || is_declared || is_export) {
            faults.push(format!(
                "{kind} constraint {name:?}: its mix is 0 at setup and in every animation; it must act somewhere"
            ));
        }
    }
    if measured {
        Ok(())
    } else {
        Err(Skip::Because(
            format!("the mix of every {kind} constraint is left to the game").into(),
        ))
    }
}

pub(super) const A47: Rule = Rule {
    name: "A47_IK_CONSTRAINT_NOT_MUTED_THROUGHOUT",
    kind: Kind::Validity,
    holds: "An IK constraint has one bone, or a parent and its child. Its mix is other than 0 at setup or in some \
            animation, unless the game drives it.",
    reason: "A constraint that is muted throughout solves nothing, and usually marks a forgotten key.",
    remedy: "Raise or key `mix`. If the game sets it, list the constraint in `invariants.consumerDrivenMix`; list \
             no other.",
    skips: "no IK constraint, or the game drives them all",
    check: |subject, faults| {
        let document = subject.document()?;
        let constraints = some(document.constraints_of("ik").map(|(_, ik)| ik))?;
        for ik in &constraints {
            match Vec::from_iter(ik.names("bones"))[..] {
                [_] => {}
                [parent, child] if document.ancestors(child).next() == Some(parent) => {}
                _ => faults.push(format!(
                    "ik constraint {:?}: bones is {}; it must be one bone, or a parent and its child",
                    ik.name(),
                    shown(ik, "bones")
                )),
            }
        }
        let is_live = |ik| {
            mix(ik, "mix") != 0.0
                || keyed(document, ik, "", 0, |key| mix(key, "mix"))
                    .iter()
                    .any(|&at| at != 0.0)
        };
        judge_muting(
            subject,
            "ik",
            constraints.into_iter().map(|ik| (ik, is_live(ik))),
            faults,
        )
    },
};

/// The properties that a transform constraint can drive, with their mixes, in channel order.
const TRANSFORM_MIXES: [[&str; 2]; 6] = [
    ["rotate", "mixRotate"],
    ["x", "mixX"],
    ["y", "mixY"],
    ["scaleX", "mixScaleX"],
    ["scaleY", "mixScaleY"],
    ["shearY", "mixShearY"],
];

fn drives(transform: &Value, property: &str) -> bool {
    transform["properties"]
        .members()
        .any(|(_, mapping)| mapping["to"].has(property))
}

/// A setup mix as a loader reads it: 0 unless its property is driven, and a Y mix defaults to the X mix so read.
fn setup_mix(transform: &Value, channel: usize) -> f64 {
    let [property, key] = TRANSFORM_MIXES[channel];
    let default = if matches!(property, "y" | "scaleY") {
        setup_mix(transform, channel - 1)
    } else {
        1.0
    };
    if drives(transform, property) {
        transform.number(key, default)
    } else {
        0.0
    }
}

pub(super) const A48: Rule = Rule {
    name: "A48_TRANSFORM_CONSTRAINT_NOT_MUTED_THROUGHOUT",
    kind: Kind::Validity,
    holds: "A transform constraint drives a property. The mix of a driven property is other than 0 at setup or in \
            some animation, unless the game drives it.",
    reason: "In 4.3 only the properties under `properties` move, whatever the mixes say. An absent `mixY` is 0 \
             unless `x` is driven too.",
    remedy: "Map a property in `properties`, and raise or key its mix. If the game sets it, list the constraint in \
             `invariants.consumerDrivenMix`.",
    skips: "no transform constraint, or the game drives them all",
    check: |subject, faults| {
        let document = subject.document()?;
        let mut liveness = Vec::new();
        for (_, transform) in some(document.constraints_of("transform"))? {
            let driven = Vec::from_iter(
                (0..6).filter(|&channel| drives(transform, TRANSFORM_MIXES[channel][0])),
            );
            if driven.is_empty() {
                faults.push(format!(
                    "transform constraint {:?} drives nothing; \"properties\" must map at least one property",
                    transform.name()
                ));
                continue;
            }
            let is_live = |channel: usize| {
                let keyed = keyed(document, transform, "", channel, |key| {
                    mix(key, TRANSFORM_MIXES[channel][1])
                });
                setup_mix(transform, channel) != 0.0 || keyed.iter().any(|&at| at != 0.0)
            };
            liveness.push((transform, driven.into_iter().any(is_live)));
        }
        judge_muting(subject, "transform", liveness, faults)
    },
};
