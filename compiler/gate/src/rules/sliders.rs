//! Sliders: each acts, and they do not undo one another.

use rigfarm_files::did_you_mean;
use serde_json::Value;

use super::constraints::mix_is_live;
use crate::document::{Document, Group, Json, Timeline};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

/// The timelines that a slider applies. Events and physics resets never fire from one.
fn applied<'d, 'a>(
    document: &'d Document<'a>,
    slider: &'a Value,
) -> impl Iterator<Item = &'d Timeline<'a>> {
    let timelines = document.timelines_in(slider.text("animation").unwrap_or_default());
    timelines.filter(|at| {
        !at.keys.is_empty() && at.group != Group::Events && !at.is(Group::Physics, "reset")
    })
}

pub(super) const A37: Rule = Rule {
    name: "A37_SLIDER_CONSTRAINT_EFFECTIVE",
    kind: Kind::Validity,
    holds: "A slider's animation has timelines, and a duration if the slider loops. With a bone, `scale` is not 0. \
            Its mix is above 0 at setup or in some animation.",
    reason: "Such a slider does nothing or stays on one frame. Looping over no time divides by zero.",
    remedy: "Key the animation, set `scale` to seconds per unit of the bone's property, and raise or key `mix`.",
    skips: "no slider",
    check: |subject, faults| {
        let document = subject.document()?;
        for (_, slider) in some(document.constraints_of("slider"))? {
            let mut fault =
                |text: String| faults.push(format!("slider {:?}: {text}", slider.name()));
            let animation = slider.text("animation").unwrap_or_default();
            if !document.root["animations"].has(animation) {
                fault(format!(
                    "there is no animation {animation:?}{}",
                    did_you_mean(animation, document.animation_names())
                ));
            } else if applied(document, slider).next().is_none() {
                fault(format!("animation {animation:?} has no timeline to apply"));
            } else if slider.flag("loop") && document.duration(animation) == 0.0 {
                fault(format!(
                    "it loops, but animation {animation:?} lasts 0 s; the duration must be above 0"
                ));
            }
            if slider.has("bone") && slider.number("scale", 1.0) == 0.0 {
                fault("scale is 0, so its bone never moves it; scale must not be 0".to_owned());
            }
            if !mix_is_live(document, slider) {
                fault("its mix is never above 0, at setup or in any animation".to_owned());
            }
        }
        Ok(())
    },
};

fn can_add(timeline: &Timeline) -> bool {
    match (timeline.group, timeline.property) {
        (Group::Bone, property) => property != "inherit",
        (Group::Transform | Group::Slider, _) | (Group::Attachment, "deform") => true,
        (Group::Path, "position" | "mix") | (Group::Physics, "wind" | "gravity") => true,
        _ => false,
    }
}

fn collide(ours: &Timeline, theirs: &Timeline) -> bool {
    (ours.group, ours.target, ours.attachment) == (theirs.group, theirs.target, theirs.attachment)
        && ours
            .written()
            .iter()
            .any(|part| theirs.written().contains(part))
}

fn are_worn_together(document: &Document, sliders: [&Value; 2]) -> bool {
    let lists =
        |skin: &Value, slider: &Value| skin.names("slider").any(|name| name == slider.name());
    !sliders.iter().all(|slider| slider.flag("skin"))
        || document
            .skins
            .all
            .iter()
            .any(|skin| sliders.iter().all(|slider| lists(skin, slider)))
}

pub(super) const A40: Rule = Rule {
    name: "A40_SLIDERS_COMPOSE_ON_A_SHARED_TARGET",
    kind: Kind::Validity,
    holds: "Where two sliders at mix 1 key the same property, the later one is `additive` and that timeline can \
            add. Sliders with a keyed mix, and those never active in one skin, are left out.",
    reason: "The later slider overwrites the earlier one, which then seems dead. Colour, attachment, IK and \
             draw-order timelines ignore `additive`.",
    remedy: "Set `additive` on the later slider. If the timeline cannot add, key it from one slider only.",
    skips: "fewer than two sliders at full mix",
    check: |subject, faults| {
        let document = subject.document()?;
        let is_full = |slider| {
            Json::number(slider, "mix", 1.0) == 1.0
                && document.timelines_on(slider).all(|at| at.property != "mix")
        };
        let sliders = Vec::from_iter(
            document
                .constraints_of("slider")
                .map(|(_, slider)| slider)
                .filter(|&at| is_full(at)),
        );
        if sliders.len() < 2 {
            return Err(Skip::NoSubject);
        }
        for (index, &later) in sliders.iter().enumerate() {
            for timeline in
                applied(document, later).filter(|at| !(later.flag("additive") && can_add(at)))
            {
                let is_overwritten = |&&earlier: &&_| {
                    are_worn_together(document, [earlier, later])
                        && applied(document, earlier).any(|at| collide(at, timeline))
                };
                let Some(earlier) = sliders[..index].iter().find(is_overwritten) else {
                    continue;
                };
                let cure = if can_add(timeline) {
                    "the later one must be additive"
                } else {
                    "that timeline cannot add"
                };
                faults.push(format!(
                    "sliders {:?} and {:?} both key {}; {cure}",
                    earlier.name(),
                    later.name(),
                    timeline.subject()
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A42: Rule = Rule {
    name: "A42_DRIVEN_CONSTRAINTS_UPDATE_AFTER_THEIR_DRIVER",
    kind: Kind::Validity,
    holds: "A slider's animation keys only constraints that come after that slider.",
    reason: "Constraints run in array order, from fresh values each frame. One that has already run never sees the \
             key.",
    remedy: "Move the driven constraint after the slider in `constraints`.",
    skips: "no slider keys a constraint",
    check: |subject, faults| {
        let document = subject.document()?;
        let driving = document
            .constraints_of("slider")
            .flat_map(|(place, slider)| {
                applied(document, slider)
                    .filter(|at| at.group.is_constraint())
                    .map(move |timeline| (place, slider, timeline))
            });
        for (place, slider, timeline) in some(driving)? {
            for (driven_place, driven) in document
                .keyed_constraints(timeline)
                .filter(|&(at, _)| at <= place)
            {
                faults.push(format!(
                    "slider {:?} is constraints[{place}] and keys {} constraint {:?}, which is \
                     constraints[{driven_place}]; it must come later",
                    slider.name(),
                    timeline.group.key(),
                    driven.name()
                ));
            }
        }
        Ok(())
    },
};
