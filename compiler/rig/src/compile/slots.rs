//! Slots, and their setup pose from whichever spec states it.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Context, Skins, color, tint};
use crate::emit::{Object, hex_color};
use crate::read::{Name, Problems};
use crate::spec::{RigSpec, Slot};

pub(super) fn table<'a>(rig: &'a RigSpec, problems: &Problems) -> IndexMap<&'a str, &'a Slot> {
    let mut table = IndexMap::new();
    for slot in &rig.slots {
        if table.insert(slot.name.as_str(), slot).is_some() {
            problems.repeated(&slot.name, "the slot");
        }
    }
    table
}

pub(super) fn compile(cx: &Context, skins: &Skins) -> Vec<Value> {
    for name in cx.motion.setup.keys() {
        cx.slot(name);
    }
    cx.rig
        .slots
        .iter()
        .map(|slot| compile_slot(cx, skins, slot).into())
        .collect()
}

fn compile_slot(cx: &Context, skins: &Skins, slot: &Slot) -> Object {
    cx.bone(&slot.bone);
    let setup = cx.motion.setup.get(&slot.name);
    let (setup_attachment, setup_color) = setup.map_or((None, None), |setup| {
        (setup.attachment.as_ref(), setup.color)
    });
    let both = [
        (
            "attachment",
            slot.attachment.is_some() && setup_attachment.is_some(),
        ),
        ("color", slot.color.is_some() && setup_color.is_some()),
    ];
    for (key, _) in both.into_iter().filter(|(_, twice)| *twice) {
        let message = format!(
            "the motion spec's \"setup\" also states the {key} of {}; keep one",
            slot.name
        );
        cx.problems.conflict(slot.at.key(key), message);
    }
    if let Some((setup, channels)) = setup.zip(setup_color) {
        let holds = channels.iter().all(|channel| (0.0..=1.0).contains(channel));
        cx.problems.require(
            holds,
            setup.at.key("color"),
            format_args!("{channels:?}"),
            "four numbers from 0 to 1",
        );
    }
    let stage_box = super::stage::stage_box(cx).filter(|stage_box| stage_box.slot == slot.name);
    let attachment = match slot.attachment.as_ref().or(setup_attachment) {
        Some(stated) => stated
            .0
            .as_ref()
            .filter(|name| skins.require_placeholder(&slot.name, name, cx.problems)),
        None if stage_box.is_some() => stage_box.map(|stage_box| &stage_box.attachment),
        None => {
            if let Some(example) = skins.placeholders(&slot.name).first() {
                let message = format!(
                    "the slot {} needs a setup \"attachment\", such as {example:?} or null",
                    slot.name
                );
                cx.problems.missing(
                    slot.at,
                    message + ", here or in the motion spec's \"setup\"",
                );
            }
            None
        }
    };
    let setup_color = setup_color.map(|channels| Name::new(hex_color(&channels), slot.at));
    Object::new()
        .put("name", slot.name.as_str())
        .put("bone", slot.bone.as_str())
        .maybe(
            "color",
            tint(slot.color.as_ref().or(setup_color.as_ref()), cx.problems),
        )
        .maybe("dark", color(slot.dark.as_ref(), false, cx.problems))
        .text("attachment", attachment)
        .word("blend", slot.blend)
}
