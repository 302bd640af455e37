//! Animations as 4.3 JSON.

use serde_json::{Value, json};

use super::object::{Object, hex};
use super::setup::{TRANSFORM_MIXES, ik_flags, payload};
use crate::model::*;

pub(super) fn all(data: &SkeletonData) -> Object {
    data.animations.iter().fold(Object::default(), |all, animation| {
        let mut groups = json!({});
        let mut folders = Vec::new();
        for timeline in &animation.timelines {
            let keys = Value::from_iter((0..timeline.key_count()).map(|index| key(data, timeline, index)));
            if let Timeline::DrawOrder { folder: Some(slots), .. } = timeline {
                folders
                    .push(json!({"slots": Vec::from_iter(slots.iter().map(|&id| &data.slots[id].name)), "keys": keys}));
            } else {
                *place(data, timeline).into_iter().fold(&mut groups, |within, name| &mut within[name]) = keys;
            }
        }
        if !folders.is_empty() {
            groups["drawOrderFolder"] = folders.into();
        }
        all.put(&animation.name, groups)
    })
}

/// The keys that lead from an animation to a timeline.
fn place<'d>(data: &'d SkeletonData, timeline: &Timeline) -> Vec<&'d str> {
    let name = timeline.name();
    let named = |id: &ConstraintId| &*data.constraints[*id].name;
    match timeline {
        Timeline::Attachment { slot, .. } | Timeline::Color { slot, .. } => {
            vec!["slots", &data.slots[*slot].name, name]
        }
        Timeline::Bone { bone, .. } | Timeline::Inherit { bone, .. } => {
            vec!["bones", &data.bones[*bone].name, name]
        }
        Timeline::Ik { constraint, .. } | Timeline::Transform { constraint, .. } => {
            vec![name, named(constraint)]
        }
        Timeline::Path { constraint, .. } => vec!["path", named(constraint), name],
        Timeline::Slider { constraint, .. } => vec!["slider", named(constraint), name],
        Timeline::Physics { constraint, .. } | Timeline::PhysicsReset { constraint, .. } => {
            vec!["physics", constraint.as_ref().map_or("", named), name]
        }
        Timeline::Deform { attachment, .. } | Timeline::Sequence { attachment, .. } => {
            let Attachment {
                skin,
                slot,
                placeholder,
                ..
            } = &data.attachments[*attachment];
            vec![
                "attachments",
                &data.skins[*skin].name,
                &data.slots[*slot].name,
                placeholder,
                name,
            ]
        }
        Timeline::DrawOrder { .. } | Timeline::Events { .. } => vec![name],
    }
}

fn key(data: &SkeletonData, timeline: &Timeline, index: usize) -> Object {
    let curve = timeline
        .curve()
        .filter(|curve| index + 1 < curve.times.len());
    let span = curve.and_then(|curve| match curve.spans.get(index)? {
        Span::Stepped => Some("stepped".into()),
        _ => curve
            .bezier(index)
            .map(|handles| Value::from(handles.as_flattened())),
    });
    let key = Object::default()
        .unless("time", timeline.time(index), 0.0)
        .maybe("curve", span);
    match timeline {
        Timeline::Attachment { keys, .. } => key.maybe("name", keys[index].value.clone()),
        Timeline::Color {
            channels: ColorChannels::Rgba | ColorChannels::Rgb,
            curve,
            ..
        } => key.put("color", hex(curve.key(index))),
        Timeline::Color {
            channels: ColorChannels::Rgba2 | ColorChannels::Rgb2,
            curve,
            ..
        } => {
            let (light, dark) = curve.key(index).split_at(curve.channels - 3);
            key.put("light", hex(light)).put("dark", hex(dark))
        }
        Timeline::Inherit { keys, .. } => key.put("inherit", keys[index].value.name()),
        Timeline::Ik { curve, flags, .. } => {
            ik_flags(key, flags[index]).numbers(&["mix", "softness"], curve.key(index))
        }
        Timeline::Color { curve, .. }
        | Timeline::Bone { curve, .. }
        | Timeline::Transform { curve, .. }
        | Timeline::Path { curve, .. }
        | Timeline::Physics { curve, .. }
        | Timeline::Slider { curve, .. } => match curve.channels {
            1 => key.numbers(&["value"], curve.key(index)),
            2 => key.numbers(&["x", "y"], curve.key(index)),
            _ => key.numbers(&TRANSFORM_MIXES, curve.key(index)),
        },
        Timeline::PhysicsReset { .. } => key,
        Timeline::Deform { deforms, .. } => key
            .unless("offset", deforms[index].offset, 0)
            .list("vertices", deforms[index].values.iter().copied()),
        Timeline::Sequence { keys, .. } => {
            let SequenceKey { mode, index, delay } = keys[index].value;
            key.put("mode", mode.name())
                .put("index", index)
                .put("delay", delay)
        }
        Timeline::DrawOrder { folder, keys } => key.list(
            "offsets",
            keys[index].value.iter().map(|&Move { from, offset }| {
                let slot = folder.as_ref().map_or(SlotId(from), |slots| slots[from]);
                json!({"slot": data.slots[slot].name, "offset": offset})
            }),
        ),
        Timeline::Events { keys } => {
            let event = &data.events[keys[index].value.event];
            payload(
                key.put("name", &*event.name),
                &keys[index].value.payload,
                event.audio.as_deref(),
            )
        }
    }
}
