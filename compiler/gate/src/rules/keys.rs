//! The keys of timelines: their curves, and what they refer to.

use std::collections::BTreeSet;

use rigfarm_files::did_you_mean;
use serde_json::Value;

use crate::document::{
    Attachment, Document, Group, Json, Timeline, as_index, is_finite, key_time, shown,
};
use crate::rule::{Kind, Rule};
use crate::skip::some;

pub(super) const A05: Rule = Rule {
    name: "A05_CURVE_ARRAY_LENGTH",
    kind: Kind::Validity,
    holds: "A `curve` is `\"stepped\"` or four finite numbers for each channel of its timeline. A timeline without \
            channels has no curve.",
    reason: "A runtime does not check the length. A short array makes the missing channels NaN.",
    remedy: "Use a named easing, which is written out for every channel, or give `t1, v1, t2, v2` for each.",
    skips: "no timeline",
    check: |subject, faults| {
        for timeline in some(&subject.document()?.timelines)? {
            let Some(channels) = timeline.channels() else {
                faults.push(format!("{timeline}: Spine 4.3 has no such timeline"));
                continue;
            };
            for key in timeline.keys {
                faults.extend(
                    curve_fault(key, channels)
                        .map(|fault| format!("{}: {fault}", timeline.at(key))),
                );
            }
        }
        Ok(())
    },
};

fn curve_fault(key: &Value, channels: usize) -> Option<String> {
    let required = 4 * channels;
    match &key["curve"] {
        Value::Null => None,
        _ if channels == 0 => Some(format!(
            "curve is {}; this timeline takes none",
            shown(key, "curve")
        )),
        Value::String(word) if word == "stepped" => None,
        Value::Array(numbers) if numbers.len() != required => Some(format!(
            "curve holds {} numbers; {channels} channel(s) need {required}",
            numbers.len()
        )),
        Value::Array(numbers) => {
            let stray = numbers
                .iter()
                .find(|number| !number.as_f64().is_some_and(is_finite))?;
            Some(format!(
                "curve holds {stray}; every entry must be a finite number"
            ))
        }
        _ => Some(format!(
            "curve is {}; it must be \"stepped\" or {required} numbers",
            shown(key, "curve")
        )),
    }
}

pub(super) const A31: Rule = Rule {
    name: "A31_DRAW_ORDER_OFFSETS_RESOLVE",
    kind: Kind::Validity,
    holds: "Each draw-order key is a permutation: known slots, once each and in setup order, landing on distinct \
            places inside the list.",
    reason: "The official loader walks forward through the slots. Entries out of order make it hang, and a bad \
             landing leaves a hole.",
    remedy: "Count each `offset` from the slot's setup index, and move no two slots to one place.",
    skips: "no draw-order timeline",
    check: |subject, faults| {
        let document = subject.document()?;
        for timeline in some(
            document
                .timelines_of(Group::DrawOrder)
                .chain(document.timelines_of(Group::DrawOrderFolder)),
        )? {
            let slots: Vec<&str> = match timeline.group {
                Group::DrawOrder => document.slots.names().collect(),
                _ => timeline
                    .folder
                    .iter()
                    .map(|slot| slot.as_str().unwrap_or_default())
                    .collect(),
            };
            for slot in slots
                .iter()
                .filter(|slot| document.slots.index(slot).is_none())
            {
                faults.push(format!(
                    "{timeline}: there is no slot {slot:?}{}",
                    did_you_mean(slot, document.slots.names())
                ));
            }
            for key in timeline.keys {
                faults.extend(
                    permutation_fault(key, &slots)
                        .map(|fault| format!("{}: {fault}", timeline.at(key))),
                );
            }
        }
        Ok(())
    },
};

fn permutation_fault(key: &Value, slots: &[&str]) -> Option<String> {
    let mut previous = None;
    let mut landings = BTreeSet::new();
    for entry in key["offsets"].items() {
        let slot = entry.text("slot").unwrap_or_default();
        let Some(index) = slots.iter().position(|&known| known == slot) else {
            return Some(format!(
                "there is no slot {slot:?} to move{}",
                did_you_mean(slot, slots.iter().copied())
            ));
        };
        match previous.replace(index) {
            Some(earlier) if earlier == index => {
                return Some(format!("slot {slot:?} is moved twice"));
            }
            Some(earlier) if earlier > index => {
                return Some(format!(
                    "slot {slot:?} is listed after {:?}; entries must be in setup order",
                    slots[earlier]
                ));
            }
            _ => {}
        }
        let Some(landing) = as_index(index as f64 + entry.number("offset", f64::NAN), slots.len())
        else {
            let found = shown(entry, "offset");
            let least = -(index as i64);
            let most = slots.len() - 1 - index;
            return Some(format!(
                "the offset of slot {slot:?} is {found}; it must be a whole number from {least} to {most}"
            ));
        };
        if !landings.insert(landing) {
            return Some(format!(
                "slot {slot:?} lands on place {landing}, which another entry takes"
            ));
        }
    }
    None
}

pub(super) const A32: Rule = Rule {
    name: "A32_EVENT_KEYS_RESOLVE",
    kind: Kind::Validity,
    holds: "Event keys name declared events, in time order, with `volume` and `balance` only where the event has \
            `audio`.",
    reason: "A key out of order never fires, and the values of an event without audio are dropped. Neither is an \
             error in a runtime.",
    remedy: "Declare the event in the rig's `events`, sort the keys, and give the event `audio` or drop the values.",
    skips: "no event timeline",
    check: |subject, faults| {
        let document = subject.document()?;
        let declared = &document.root["events"];
        for timeline in some(document.timelines_of(Group::Events))? {
            let mut latest = f64::NEG_INFINITY;
            for key in timeline.keys {
                let mut fault = |text: String| faults.push(format!("{}: {text}", timeline.at(key)));
                if key_time(key) < latest {
                    fault(format!(
                        "it follows a key at {latest} s; times must not decrease"
                    ));
                }
                latest = key_time(key);
                let name = key.name();
                if !declared.has(name) {
                    fault(format!(
                        "event {name:?} is not declared{}",
                        did_you_mean(name, declared.members().map(|(name, _)| name))
                    ));
                } else if declared[name].text("audio").is_none_or(str::is_empty) {
                    for field in ["volume", "balance"]
                        .into_iter()
                        .filter(|field| key.has(field))
                    {
                        fault(format!(
                            "it states {field}, but event {name:?} has no audio"
                        ));
                    }
                }
            }
        }
        Ok(())
    },
};

pub(super) const A34: Rule = Rule {
    name: "A34_CONSTRAINT_TIMELINE_TARGETS",
    kind: Kind::Validity,
    holds: "Each constraint timeline names a constraint of its type and has keys. A physics timeline named `\"\"` \
            reaches at least one.",
    reason: "An unknown name stops the load. An empty timeline, or a global one that no constraint takes, does \
             nothing in silence.",
    remedy: "Name a declared constraint of that type. For a global physics track, set `<property>Global` on a \
             constraint.",
    skips: "no constraint timeline",
    check: |subject, faults| {
        let document = subject.document()?;
        for timeline in some(
            document
                .timelines
                .iter()
                .filter(|timeline| timeline.group.is_constraint()),
        )? {
            let Timeline {
                target, property, ..
            } = timeline;
            let kind = timeline.group.key();
            if timeline.keys.is_empty() {
                faults.push(format!("{timeline} has no keys; it must have at least one"));
            }
            if document.keyed_constraints(timeline).next().is_some() {
                continue;
            }
            faults.push(if timeline.group == Group::Physics && target.is_empty() {
                format!("{timeline} reaches no constraint; some physics constraint must take global {property} keys")
            } else {
                let hint = did_you_mean(target, document.constraints_of(kind).map(|(_, at)| at.name()));
                format!("{timeline}: there is no {kind} constraint of that name{hint}")
            });
        }
        Ok(())
    },
};

/// The attachment that a deform or sequence timeline keys, or the fault to report.
pub(super) fn keyed_attachment<'a>(
    document: &Document<'a>,
    timeline: &Timeline,
) -> Result<Attachment<'a>, String> {
    let [skin, placeholder] = timeline.attachment;
    document
        .attachment(skin, timeline.target, placeholder)
        .ok_or_else(|| {
            let beside = document
                .attachments
                .iter()
                .filter(|at| at.skin == skin && at.slot == timeline.target);
            format!(
                "{timeline}: there is no such attachment{}",
                did_you_mean(placeholder, beside.map(|at| at.placeholder))
            )
        })
}

pub(super) const A35: Rule = Rule {
    name: "A35_DEFORM_KEYS_FIT_THE_ATTACHMENT",
    kind: Kind::Validity,
    holds: "Each deform timeline has keys and an attachment with vertices, and each key's run is finite and lies \
            inside that attachment's deform array.",
    reason: "A runtime drops the part of a run that is past the end, so most of the mesh moves and the result looks \
             nearly right.",
    remedy: "Give two numbers a vertex, or two a bone influence if the attachment is weighted. `fromVertex` works \
             out the start.",
    skips: "no deform timeline",
    check: |subject, faults| {
        let document = subject.document()?;
        for timeline in some(
            document
                .timelines
                .iter()
                .filter(|at| at.is(Group::Attachment, "deform")),
        )? {
            if timeline.keys.is_empty() {
                faults.push(format!("{timeline} has no keys; it must have at least one"));
            }
            let Ok(attachment) =
                keyed_attachment(document, timeline).map_err(|fault| faults.push(fault))
            else {
                continue;
            };
            let Some(geometry) = document
                .geometry_of(&attachment)
                .filter(Attachment::has_vertices)
            else {
                faults.push(format!(
                    "{timeline}: it is a {} with no vertices to deform",
                    attachment.kind
                ));
                continue;
            };
            let Ok(length) = geometry.vertices().map(|vertices| vertices.deform_length()) else {
                continue;
            };
            for key in timeline.keys {
                let run = key["vertices"].items();
                if let Some(stray) = run
                    .iter()
                    .find(|number| !number.as_f64().is_some_and(is_finite))
                {
                    faults.push(format!(
                        "{}: vertices holds {stray}; every entry must be a finite number",
                        timeline.at(key)
                    ));
                }
                let start = key.number("offset", 0.0);
                if as_index(start, length + 1).is_none_or(|start| start + run.len() > length) {
                    let at = timeline.at(key);
                    let count = run.len();
                    faults.push(format!(
                        "{at}: {count} numbers from offset {start} do not fit the deform array of {length}"
                    ));
                }
            }
        }
        Ok(())
    },
};
