//! Playing every animation leaves every number finite.

use rigfarm_runtime::{Physics, Skeleton};
use rigfarm_spine::{AnimationId, BoneId, Inherit, Named, SkeletonData, SlotId};

use crate::document::{Group, Json, is_finite, shown};
use crate::posing::Loaded;
use crate::rule::{Kind, Rule};
use crate::skip::Skip;

/// Steps an animation, with no skin set.
const STEPS: u32 = 120;
/// Steps an animation in each named skin, of which a file may have hundreds.
const STEPS_IN_A_SKIN: u32 = 6;
/// Seconds of physics a step, at most: the cost must not grow with an animation's length.
const MAX_PHYSICS_STEP: f64 = 0.25;

pub(super) const A10: Rule = Rule {
    name: "A10_NO_NAN_AFTER_STEPPING",
    kind: Kind::Validity,
    holds: "Bone matrices, vertices and colours are finite as float32 in the setup pose, at 120 steps through each \
            animation, and at 6 more in each named skin. Every `inherit` mode is a known one.",
    reason: "One NaN spreads to every bone beneath it, and the parts vanish without an error.",
    remedy: "Look at the bone and time named. The usual cause is a scale of 0 above a bone that is constrained or \
             inherits no scale.",
    skips: "no bone and no animation",
    check: |subject, faults| {
        let document = subject.document()?;
        let is_unknown = |object: &&serde_json::Value| {
            object.has("inherit") && !object.text("inherit").is_some_and(is_inherit_mode)
        };
        let modes = || Vec::from_iter(Inherit::ALL.iter().map(|mode| mode.name())).join(", ");
        for bone in document.bones.all.iter().filter(is_unknown) {
            faults.push(format!(
                "bone {:?}: inherit is {}; it must be one of {}",
                bone.name(),
                shown(bone, "inherit"),
                modes()
            ));
        }
        for timeline in document
            .timelines
            .iter()
            .filter(|timeline| timeline.is(Group::Bone, "inherit"))
        {
            for key in timeline.keys.iter().filter(is_unknown) {
                faults.push(format!(
                    "{}: inherit is {}; it must be one of {}",
                    timeline.at(key),
                    shown(key, "inherit"),
                    modes()
                ));
            }
        }
        let loaded = subject.loaded()?;
        if loaded.data().bones.is_empty() && loaded.data().animations.is_empty() {
            return Err(Skip::NoSubject);
        }
        faults.extend(step_all(loaded, None, STEPS));
        for skin in document.skins.names().filter(|&skin| skin != "default") {
            if faults.is_empty() {
                faults.extend(
                    step_all(loaded, Some(skin), STEPS_IN_A_SKIN)
                        .iter()
                        .map(|fault| format!("skin {skin:?}, {fault}")),
                );
            }
        }
        Ok(())
    },
};

/// The case of the first letter is free.
fn is_inherit_mode(text: &str) -> bool {
    Inherit::ALL
        .iter()
        .any(|mode| mode.name().eq_ignore_ascii_case(text) && text.ends_with(&mode.name()[1..]))
}

/// The fault of the setup pose, or else the first fault of each animation.
fn step_all(loaded: &Loaded, skin: Option<&str>, steps: u32) -> Vec<String> {
    let data = loaded.data();
    let setup = loaded.poser(skin).skeleton;
    let mut vertices = Vec::new();
    if let Some(fault) = not_finite(data, &setup, &mut vertices) {
        return vec![format!("setup pose: {fault}")];
    }
    let play = |(index, animation): (usize, &rigfarm_spine::Animation)| {
        let mut skeleton = setup.clone();
        let duration = animation.duration();
        (0..=if duration > 0.0 { steps } else { 0 }).find_map(|step| {
            let time = duration * f64::from(step) / f64::from(steps);
            skeleton.seek(AnimationId(index), time);
            let physics = if step == 0 {
                Physics::Reset
            } else {
                Physics::Update
            };
            skeleton.update((duration / f64::from(steps)).min(MAX_PHYSICS_STEP), physics);
            let fault = not_finite(data, &skeleton, &mut vertices)?;
            Some(format!(
                "animation {:?} at {} s: {fault}",
                animation.name, time as f32
            ))
        })
    };
    data.animations
        .iter()
        .map(AsRef::as_ref)
        .enumerate()
        .filter_map(play)
        .collect()
}

fn not_finite(
    data: &SkeletonData,
    skeleton: &Skeleton,
    vertices: &mut Vec<[f64; 2]>,
) -> Option<String> {
    let any_stray = |numbers: &[f64]| !numbers.iter().all(|&number| is_finite(number));
    for (index, bone) in data.bones.iter().enumerate() {
        if let Some(matrix) = skeleton
            .world(BoneId(index))
            .filter(|matrix| any_stray(matrix))
        {
            return Some(format!(
                "bone {:?} has the world transform {:?}; it must be finite",
                bone.name,
                matrix.map(|at| at as f32)
            ));
        }
    }
    data.slots.iter().enumerate().find_map(|(index, slot)| {
        let pose = skeleton.slot(SlotId(index));
        skeleton.world_vertices(SlotId(index), vertices);
        let parts = [
            ("vertex", vertices.as_flattened()),
            ("colour", &pose.color),
            ("dark colour", &pose.dark),
        ];
        let (part, _) = parts.into_iter().find(|(_, numbers)| any_stray(numbers))?;
        Some(format!(
            "slot {:?} has a {part} that is not finite",
            slot.name
        ))
    })
}
