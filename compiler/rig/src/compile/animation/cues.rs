//! Timelines without curves: sequence frames, draw order and events.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Timelines;
use super::keys::{Keyframe, TimelineStyle};
use crate::compile::{Built, Context, Kind};
use crate::emit::{Object, names, number};
use crate::read::{Name, Place, Word};
use crate::spec::{Animation, DrawOrderKey, EventKey, SequenceMode, SequenceTrack};

impl<'a> Timelines<'a> {
    /// The attachment that a deform or sequence track keys, and the name of its skin.
    pub(super) fn keyed_attachment(
        &self,
        skin: Option<&Name>,
        slot: &Name,
        name: &Name,
    ) -> Option<(Name, &'a Built)> {
        let skin = skin
            .cloned()
            .unwrap_or_else(|| Name::new("default", name.at));
        let built = self
            .skins
            .find(self.cx, [&skin, slot, name])
            .filter(|built| built.kind != Kind::Unread)?;
        if let Some(link) = built.link.as_ref().filter(|link| link.timelines) {
            let remedy = format!(
                "key {} instead, or give the link \"timelines\": false",
                link.source
            );
            self.cx.problems.conflict(
                name.at,
                format!("{name} plays its source's timelines, not its own; {remedy}"),
            );
        }
        Some((skin, built))
    }
}

pub(super) fn sequence(timelines: &mut Timelines, track: &SequenceTrack) {
    let problems = timelines.cx.problems;
    let name = &track.attachment;
    let Some((skin, built)) = timelines.keyed_attachment(track.skin.as_ref(), &track.slot, name)
    else {
        return;
    };
    problems.require(
        built.frames.is_some(),
        name.at,
        name,
        "an attachment with a \"sequence\"",
    );
    // A count that is absent or 0 has been refused already.
    let count = built
        .frames
        .filter(|&count| count > 0)
        .unwrap_or(usize::MAX);
    let mut delay = 0.0;
    let keys = track.keys.iter().map(|key| {
        let carried = delay;
        delay = key.delay.unwrap_or(carried);
        problems.require(
            key.index < count,
            key.at.key("index"),
            key.index,
            format_args!("below the count, {count}"),
        );
        let found = format_args!("a delay of {delay}");
        let required = format_args!("above 0 in the mode {:?}", key.mode.word());
        problems.require(
            delay > 0.0 || key.mode == SequenceMode::Hold,
            key.at.key("delay"),
            found,
            required,
        );
        let fields = Object::new()
            .word("mode", key.mode)
            .maybe("index", (key.index > 0).then_some(key.index));
        Keyframe::new(key.at, key.t, fields.number("delay", delay, carried))
    });
    let keys = timelines.keys(
        track.at.key("keys"),
        keys.collect(),
        TimelineStyle::default(),
    );
    timelines.insert(
        &["attachments", &skin, &track.slot, name, "sequence"],
        name.at,
        keys,
    );
}

pub(super) fn draw_order(timelines: &mut Timelines, animation: &Animation) {
    let cx = timelines.cx;
    if !animation.draw_order.is_empty() {
        let slots: Vec<&str> = cx.slots.keys().copied().collect();
        let keys = order_keys(timelines, animation.at, &animation.draw_order, &slots);
        timelines.insert(&["drawOrder"], animation.at, keys);
    }
    let mut folders = Vec::new();
    for folder in &animation.draw_order_folder {
        let mut slots: Vec<&str> = Vec::new();
        for name in folder.slots.iter().filter(|name| cx.slot(name).is_some()) {
            if slots.contains(&name.as_str()) {
                cx.problems.repeated(name, "the slot");
            }
            slots.push(name);
        }
        let keys = order_keys(timelines, folder.at.key("keys"), &folder.keys, &slots);
        if !folder.keys.is_empty() {
            folders.push(
                Object::new()
                    .put("slots", names(&folder.slots))
                    .put("keys", keys),
            );
        }
    }
    if !folders.is_empty() {
        timelines.insert(&["drawOrderFolder"], animation.at, folders.into());
    }
}

fn order_keys(
    timelines: &mut Timelines,
    at: Place,
    keys: &[DrawOrderKey],
    slots: &[&str],
) -> Value {
    let cx = timelines.cx;
    let keys = keys.iter().map(|key| {
        Keyframe::new(
            key.at,
            key.t,
            Object::new().filled("offsets", moves(cx, key, slots)),
        )
    });
    timelines.keys(at, keys.collect(), TimelineStyle::default())
}

/// A key's moves in the order of `slots`, which is how a runtime must get them.
fn moves(cx: &Context, key: &DrawOrderKey, slots: &[&str]) -> Vec<Object> {
    let mut moves = BTreeMap::new();
    let mut landed = BTreeMap::new();
    for step in &key.offsets {
        let Some(from) = slots.iter().position(|slot| *slot == step.slot.text) else {
            cx.problems
                .unknown(&step.slot, "slot", slots.iter().copied());
            continue;
        };
        let at = step.at.key("offset");
        let range = -(from as i64)..=(slots.len() - 1 - from) as i64;
        let required = format_args!(
            "from {} to {} for {}",
            range.start(),
            range.end(),
            step.slot
        );
        cx.problems.require(
            range.contains(&step.offset.into()),
            at,
            step.offset,
            required,
        );
        if moves
            .insert(
                from,
                Object::new()
                    .put("slot", step.slot.as_str())
                    .put("offset", step.offset),
            )
            .is_some()
        {
            cx.problems.repeated(&step.slot, "the slot");
        } else if let Some(other) = landed.insert(from as i64 + i64::from(step.offset), &step.slot)
        {
            cx.problems.conflict(
                at,
                format!(
                    "{} and {other} land on the same place in the draw order",
                    step.slot
                ),
            );
        }
    }
    moves.into_values().collect()
}

pub(super) fn events(timelines: &mut Timelines, keys: &[EventKey]) {
    let (Some(first), cx) = (keys.first(), timelines.cx) else {
        return;
    };
    let keyframe = |key: &EventKey| {
        match cx.rig.events.get(&key.name) {
            None => cx.problems.unknown(
                &key.name,
                "event in the rig",
                cx.rig.events.keys().map(Name::as_str),
            ),
            Some(event) if event.audio.is_none() && key.volume.or(key.balance).is_some() => {
                let at = key.at.key(if key.volume.is_some() {
                    "volume"
                } else {
                    "balance"
                });
                cx.problems.conflict(
                    at,
                    format!("this is read only if the event {} has \"audio\"", key.name),
                );
            }
            Some(_) => {}
        }
        let fields = Object::new()
            .put("name", key.name.as_str())
            .maybe("int", key.int)
            .maybe("float", key.float.map(number))
            .text("string", key.string.as_ref())
            .maybe("volume", key.volume.map(number))
            .maybe("balance", key.balance.map(number));
        Keyframe::new(key.at, key.t, fields)
    };
    let keys = timelines.keys(
        first.at,
        keys.iter().map(keyframe).collect(),
        TimelineStyle {
            repeats: true,
            ..TimelineStyle::default()
        },
    );
    timelines.insert(&["events"], first.at, keys);
}
