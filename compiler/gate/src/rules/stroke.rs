//! Motion along a rig's one declared axis.

use crate::document::{Document, Group, Json, Timeline};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};
use crate::subject::Subject;

/// Travel may pass a ceiling by the rounding of a stored value.
const TRAVEL_SLACK: f64 = 1e-4;

/// The timelines of the axis bone and of all bones beneath it.
fn along_axis<'s, 'a>(subject: &'s Subject<'a>) -> Result<(&'a str, Vec<&'s Timeline<'a>>), Skip> {
    let document = subject.document()?;
    let axis = subject
        .facts()?
        .axis_bone
        .as_deref()
        .ok_or(Skip::NoSubject)?;
    let is_within =
        |bone: &str| bone == axis || document.ancestors(bone).any(|above| above == axis);
    Ok((
        axis,
        document
            .timelines_of(Group::Bone)
            .filter(|timeline| is_within(timeline.target))
            .collect(),
    ))
}

/// The translations that a timeline poses on the local x (0) or y (1) axis.
fn translations(timeline: &Timeline, axis: usize) -> Vec<f64> {
    match (timeline.property, axis) {
        ("translate", _) => timeline.posed_values(axis, |key| key.number(["x", "y"][axis], 0.0)),
        ("translatex", 0) | ("translatey", 1) => {
            timeline.posed_values(0, |key| key.number("value", 0.0))
        }
        _ => Vec::new(),
    }
}

/// The farthest that an animation can carry a bone along the axis: its own deepest translation plus its ancestors'.
fn stroke(document: &Document, timelines: &[&Timeline], animation: &str) -> f64 {
    let keyed = || {
        timelines
            .iter()
            .filter(|timeline| timeline.animation == animation)
    };
    let deepest = |bone: &str| {
        keyed()
            .filter(|at| at.target == bone)
            .flat_map(|at| translations(at, 0))
            .fold(0.0, f64::max)
    };
    keyed()
        .map(|at| deepest(at.target) + document.ancestors(at.target).map(deepest).sum::<f64>())
        .fold(0.0, f64::max)
}

pub(super) const A24: Rule = Rule {
    name: "A24_AXIS_SPACE_STROKE",
    kind: Kind::Archetype,
    holds: "`invariants.axisBone` is never keyed, and no bone beneath it is translated in y.",
    reason: "The axis bone's setup rotation is the only thing that differs between cuts. Motion along its x then \
             suits them all.",
    remedy: "Key `translatex` on a child of the axis bone, and set the direction by the axis bone's setup rotation.",
    skips: "no axis bone, or nothing there is keyed",
    check: |subject, faults| {
        let (axis, timelines) = along_axis(subject)?;
        for timeline in some(timelines)? {
            if timeline.target == axis {
                faults.push(format!("{timeline}: the axis bone must have no keys"));
            } else if let Some(y) = translations(timeline, 1).into_iter().find(|&y| y != 0.0) {
                faults.push(format!(
                    "{timeline} reaches y = {y}; beneath axis bone {axis:?} y must stay 0"
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A29: Rule = Rule {
    name: "A29_STROKE_WITHIN_CONTACT_DEPTH",
    kind: Kind::Archetype,
    holds: "In each animation, the stroke along the axis bone's +x, plus the travel of `invariants.massBone` \
            against it, is at most the manifest's `contact_depth`.",
    reason: "The depth was measured on the art. Past it, the two parts are drawn through each other.",
    remedy: "Shorten the stroke, or the mass bone's keys towards it.",
    skips: "the manifest gives no `contact_depth`, or the rig no axis bone",
    check: |subject, faults| {
        let document = subject.document()?;
        let facts = subject.facts()?;
        let depth = facts.contact_depth.ok_or(Skip::NoSubject)?;
        let (axis, timelines) = along_axis(subject)?;
        let setup = subject.loaded()?.poser(None);
        let matrix = |bone: &str| document.bones.index(bone).map(|index| setup.bone(index));
        let direction = matrix(axis).ok_or(Skip::NoSubject)?.x_axis;
        // A mass beneath the axis is already part of the stroke.
        let mass = facts
            .mass_bone
            .as_deref()
            .filter(|&mass| timelines.iter().all(|at| at.target != mass));
        let parent = mass
            .and_then(|mass| document.ancestors(mass).next())
            .and_then(matrix)
            .unwrap_or_default();
        let inward = [parent.x_axis, parent.y_axis].map(|[x, y]| {
            -(x * direction[0] + y * direction[1]) / libm::hypot(direction[0], direction[1])
        });
        for animation in document.animation_names() {
            let keyed = || {
                document
                    .timelines_in(animation)
                    .filter(|at| at.group == Group::Bone && Some(at.target) == mass)
            };
            let approach = |axis: usize| {
                keyed()
                    .flat_map(|at| translations(at, axis))
                    .map(|by| by * inward[axis])
                    .fold(0.0, f64::max)
            };
            let travel = stroke(document, &timelines, animation) + approach(0) + approach(1);
            if travel > depth + TRAVEL_SLACK {
                faults
                    .push(format!("animation {animation:?} travels {travel:.3} inwards; contact_depth allows {depth}"));
            }
        }
        Ok(())
    },
};

pub(super) const A30: Rule = Rule {
    name: "A30_STROKE_WITHIN_CAP_CONTAINMENT",
    kind: Kind::Archetype,
    holds: "In each animation, the stroke along the axis bone's +x is at most the manifest's \
            `cap_containment_ceiling`, and no bone at or beneath the axis bone has a scale key.",
    reason: "Past the ceiling the moving part shows outside what covers it. A scale changes the outline that the \
             ceiling was measured on.",
    remedy: "Shorten the stroke, and remove the scale keys.",
    skips: "the manifest gives no `cap_containment_ceiling`, or the rig no axis bone",
    check: |subject, faults| {
        let ceiling = subject
            .facts()?
            .cap_containment_ceiling
            .ok_or(Skip::NoSubject)?;
        let document = subject.document()?;
        let (axis, timelines) = along_axis(subject)?;
        for animation in document.animation_names() {
            let travel = stroke(document, &timelines, animation);
            if travel > ceiling + TRAVEL_SLACK {
                faults.push(format!(
                    "animation {animation:?} travels {travel:.3}; cap_containment_ceiling allows {ceiling}"
                ));
            }
        }
        for timeline in timelines
            .iter()
            .filter(|timeline| timeline.property.starts_with("scale"))
        {
            faults.push(format!(
                "{timeline}: nothing at or beneath axis bone {axis:?} may be scaled"
            ));
        }
        Ok(())
    },
};
