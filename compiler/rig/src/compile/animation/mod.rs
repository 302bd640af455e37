//! Animations: each list of a motion spec becomes Spine timelines.

mod constraint_keys;
mod cues;
mod deform;
mod keys;
mod models;
mod property;
mod tracks;

use std::collections::HashSet;

pub(crate) use constraint_keys::MIXES;
pub(crate) use property::{Holds, Property, Target};
use serde_json::{Map, Value};

use super::{Context, Skins};
use crate::emit::{Object, editor_order, integers_first, key_time, number};
use crate::read::{Name, Place};
use crate::spec::{Animation, Constraint};

/// An animation's groups, in the order they are written.
pub(crate) const GROUPS: [&str; 11] = [
    "slots",
    "bones",
    "ik",
    "transform",
    "path",
    "physics",
    "slider",
    "attachments",
    "drawOrder",
    "drawOrderFolder",
    "events",
];

/// A value that a spec gave as a formula, for `explain`.
#[derive(Clone, Debug)]
pub(crate) struct Computed {
    pub animation: String,
    /// `MEMBER` or `DEFORM`, and what is keyed.
    pub heading: String,
    pub line: String,
}

/// One animation being compiled.
struct Timelines<'a> {
    cx: &'a Context<'a>,
    skins: &'a Skins,
    name: &'a Name,
    duration: f64,
    /// The time of the latest key so far.
    end: f64,
    groups: Map<String, Value>,
    computed: Vec<Computed>,
}

impl Timelines<'_> {
    /// Files a timeline under its group and names, unless it has no keys; each has only one.
    fn insert(&mut self, way: &[&str], at: Place, keys: Value) {
        if keys.as_array().is_some_and(Vec::is_empty) {
            return;
        }
        let Some((last, folders)) = way.split_last() else {
            return;
        };
        let folder = folders.iter().try_fold(&mut self.groups, |folder, name| {
            folder
                .entry(*name)
                .or_insert_with(|| Map::new().into())
                .as_object_mut()
        });
        if folder
            .and_then(|folder| folder.insert((*last).into(), keys))
            .is_some()
        {
            self.cx.problems.conflict(
                at,
                format!(
                    "{} is keyed twice in this animation; merge the tracks",
                    way.join(".")
                ),
            );
        }
    }

    fn note(&mut self, heading: String, line: String) {
        self.computed.push(Computed {
            animation: self.name.text.clone(),
            heading,
            line,
        });
    }
}

pub(super) fn compile<'a>(
    cx: &'a Context<'a>,
    skins: &'a Skins,
) -> (Map<String, Value>, Vec<Computed>) {
    check_tables(cx);
    let in_editor = editor_order(&cx.motion.animations, cx.problems);
    let mut in_file = in_editor.clone();
    integers_first(&mut in_file);
    for constraint in &cx.constraints.0 {
        let Constraint::Slider(slider) = constraint else {
            continue;
        };
        let index = |list: &[(&Name, &Animation)]| {
            list.iter().position(|(name, _)| **name == slider.animation)
        };
        if index(&in_editor) != index(&in_file) {
            let message = "an animation named by a plain integer moves this one out of the editor's order, and the editor \
                           would then attach the slider to another; rename that animation";
            cx.problems.conflict(slider.animation.at, message);
        }
    }
    let mut animations = Map::new();
    let mut computed = Vec::new();
    for (name, animation) in in_file {
        let duration = animation.duration;
        let groups = Map::new();
        let mut timelines = Timelines {
            cx,
            skins,
            name,
            duration,
            end: 0.0,
            groups,
            computed: Vec::new(),
        };
        compile_one(&mut timelines, animation);
        let json = GROUPS.iter().fold(Object::new(), |json, group| {
            json.maybe(group, timelines.groups.swap_remove(*group))
        });
        animations.insert(name.text.clone(), json.into());
        computed.append(&mut timelines.computed);
    }
    (animations, computed)
}

fn compile_one(timelines: &mut Timelines, animation: &Animation) {
    let problems = timelines.cx.problems;
    let at = animation.at.key("duration");
    if !problems.require(
        animation.duration >= 0.0,
        at,
        animation.duration,
        "0 or more",
    ) {
        timelines.duration = f64::INFINITY;
    }
    animation
        .tracks
        .iter()
        .for_each(|track| tracks::compile(timelines, track));
    animation
        .ik
        .iter()
        .for_each(|track| constraint_keys::ik(timelines, track));
    animation
        .transform
        .iter()
        .for_each(|track| constraint_keys::transform(timelines, track));
    animation
        .deform
        .iter()
        .for_each(|track| deform::compile(timelines, track));
    animation
        .sequence
        .iter()
        .for_each(|track| cues::sequence(timelines, track));
    cues::draw_order(timelines, animation);
    cues::events(timelines, &animation.events);
    // Spine stores no duration: an animation ends at its last key. A refused track may have held that key.
    let duration = animation.duration;
    let end = timelines.end;
    if timelines.groups.is_empty() {
        hold_setup_pose(timelines, at);
    } else if duration - end > 1.0 / 60.0 + 1e-9 && !has_unkeyed(timelines, animation) {
        problems.value(
            at,
            format!(
                "found {duration}, but the last key is at {end}; they must agree within 1/60 s"
            ),
        );
    }
}

/// Gives an animation with no keys its duration, by a key that leaves the root as it is.
fn hold_setup_pose(timelines: &mut Timelines, at: Place) {
    let cx = timelines.cx;
    let duration = timelines.duration;
    if duration > 0.0
        && let Some((root, _)) = cx.bones.0.first()
    {
        let key = Object::new().put("time", number(key_time(duration).into()));
        timelines.insert(&["bones", root, "rotate"], at, vec![key].into());
        cx.problems.warn(
            at,
            format!(
                "{} has no keys, so it holds the setup pose for {duration} s",
                timelines.name
            ),
        );
    }
}

/// Whether some track's last key was never reached, because the track was refused.
fn has_unkeyed(timelines: &Timelines, animation: &Animation) -> bool {
    let tracks = animation
        .tracks
        .iter()
        .filter_map(|track| Some(track.keys.last()?.t + track.lag));
    let others = (animation
        .ik
        .iter()
        .filter_map(|track| Some(track.keys.last()?.t)))
    .chain(
        animation
            .transform
            .iter()
            .filter_map(|track| Some(track.keys.last()?.t)),
    )
    .chain(
        animation
            .deform
            .iter()
            .filter_map(|track| Some(track.keys.last()?.t)),
    )
    .chain(
        animation
            .sequence
            .iter()
            .filter_map(|track| Some(track.keys.last()?.t)),
    );
    timelines.cx.problems.count() > 0 && tracks.chain(others).any(|time| time > timelines.end)
}

fn check_tables(cx: &Context) {
    for (name, members) in &cx.motion.groups {
        cx.problems.require(
            !members.is_empty(),
            name.at,
            "an empty group",
            "a list of one or more names",
        );
        let mut seen = HashSet::new();
        members
            .iter()
            .filter(|member| !seen.insert(*member))
            .for_each(|member| cx.problems.repeated(member, "the member"));
    }
    let Some(mix) = &cx.motion.mix else { return };
    cx.problems.require(
        mix.default >= 0.0,
        mix.at.key("default"),
        mix.default,
        "0 or more",
    );
    for pair in &mix.pairs {
        cx.problems.require(
            pair.1 >= 0.0,
            pair.0[0].at,
            format_args!("a mix of {} s", pair.1),
            "0 or more",
        );
        for name in pair
            .0
            .iter()
            .filter(|name| !cx.motion.animations.contains_key(*name))
        {
            cx.problems.unknown(
                name,
                "animation",
                cx.motion.animations.keys().map(Name::as_str),
            );
        }
    }
}
