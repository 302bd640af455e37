//! Colour keys reach the slot as they are written.

use serde_json::Value;

use crate::document::{Document, Group, Json, Timeline, key_time, shown};
use crate::posing::Loaded;
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

/// Half a step of a colour byte.
const COLOR_SLACK: f64 = 1.0 / 510.0;

/// The channels of a hex colour, in 0..1, if it has one of these numbers of them.
fn hex_color(text: Option<&str>, lengths: &[usize]) -> Option<Vec<f64>> {
    let bytes = hex::decode(text?.trim_start_matches('#')).ok()?;
    let channels = bytes.iter().map(|&byte| f64::from(byte) / 255.0);
    lengths.contains(&bytes.len()).then(|| channels.collect())
}

/// What a colour key writes, by place among light R, G, B, A and dark R, G, B.
fn written(timeline: &Timeline, key: &Value) -> Result<Vec<(usize, f64)>, String> {
    let color = |field: &str, first: usize, count: usize| {
        let fault = || {
            format!(
                "{field} is {}; it must be {} hex digits",
                shown(key, field),
                2 * count
            )
        };
        let channels = hex_color(key.text(field), &[3, 4]).ok_or_else(fault)?;
        Ok::<_, String>(Vec::from_iter(
            (first..).zip(channels.into_iter().chain([1.0]).take(count)),
        ))
    };
    match timeline.property {
        "alpha" => Ok(vec![(3, key.number("value", 0.0))]),
        "rgb" => color("color", 0, 3),
        two_color => Ok([
            color("light", 0, if two_color == "rgba2" { 4 } else { 3 })?,
            color("dark", 4, 3)?,
        ]
        .concat()),
    }
}

/// Poses each key of a colour timeline at its own time, and reports the first that does not come out as written.
fn posing_fault(document: &Document, loaded: &Loaded, timeline: &Timeline) -> Option<String> {
    let animation = loaded.data().find_animation(timeline.animation)?;
    let slot = loaded.data().find_slot(timeline.target)?;
    // Timelines skip a slot whose bone the skin leaves inactive.
    let mut skins = [None]
        .into_iter()
        .chain(document.skins.names().map(Some))
        .map(|skin| loaded.poser_without_sliders(skin));
    let mut poser = skins.find(|poser| poser.is_active(loaded.data().slots[slot].bone.0))?;
    // Of several keys at one time, only the last is ever seen.
    let mut seen = timeline
        .keys
        .chunk_by(|key, next| key_time(key) as f32 == key_time(next) as f32)
        .filter_map(<[_]>::last);
    seen.find_map(|key| {
        poser.seek(animation, key_time(key));
        let pose = poser.skeleton.slot(slot);
        let posed = [&pose.color[..], &pose.dark].concat();
        let (channel, value) = written(timeline, key)
            .ok()?
            .into_iter()
            .find(|&(at, value)| (posed[at] - value).abs() > COLOR_SLACK)?;
        let name = [
            "red",
            "green",
            "blue",
            "alpha",
            "dark red",
            "dark green",
            "dark blue",
        ][channel];
        Some(format!(
            "{}: {name} is written as {value:.3} and poses as {:.3}",
            timeline.at(key),
            posed[channel]
        ))
    })
}

fn spelling_faults<'t>(timeline: &'t Timeline) -> impl Iterator<Item = String> + 't {
    timeline.keys.iter().filter_map(|key| {
        Some(format!(
            "{}: {}",
            timeline.at(key),
            written(timeline, key).err()?
        ))
    })
}

pub(super) const A43: Rule = Rule {
    name: "A43_TWO_COLOR_TINT_LOADS_AND_POSES_AS_WRITTEN",
    kind: Kind::Validity,
    holds: "A slot's `dark` is six hex digits, only such slots have `rgba2` or `rgb2` timelines, and each of their \
            keys poses as written, within 1/510.",
    reason: "A slot without `dark` has nowhere to keep the second colour, and the official runtime throws when the \
             timeline plays.",
    remedy: "Give the slot a `dark` colour, `000000` for none at setup, and key its colours from one timeline.",
    skips: "no two-colour tint",
    check: |subject, faults| {
        let document = subject.document()?;
        let slots = Vec::from_iter(document.slots.all.iter().filter(|slot| slot.has("dark")));
        let timelines = Vec::from_iter(
            document
                .timelines_of(Group::Slot)
                .filter(|at| matches!(at.property, "rgba2" | "rgb2")),
        );
        if slots.is_empty() && timelines.is_empty() {
            return Err(Skip::NoSubject);
        }
        for slot in slots
            .into_iter()
            .filter(|slot| hex_color(slot.text("dark"), &[3]).is_none())
        {
            faults.push(format!(
                "slot {:?}: dark is {}; it must be six hex digits",
                slot.name(),
                shown(slot, "dark")
            ));
        }
        for timeline in &timelines {
            if document
                .slots
                .get(timeline.target)
                .is_some_and(|slot| !slot.has("dark"))
            {
                faults.push(format!(
                    "{timeline}: the slot has no dark colour; it must state \"dark\""
                ));
            }
            faults.extend(spelling_faults(timeline));
        }
        let loaded = subject.loaded()?;
        faults.extend(
            timelines
                .iter()
                .filter_map(|timeline| posing_fault(document, loaded, timeline)),
        );
        Ok(())
    },
};

pub(super) const A45: Rule = Rule {
    name: "A45_SEPARABLE_COLOR_TIMELINES_OWN_THEIR_CHANNELS_AND_POSE_AS_WRITTEN",
    kind: Kind::Validity,
    holds: "An `rgb` or `alpha` timeline shares no channel with another timeline of its slot, and each of its keys \
            poses as written.",
    reason: "Of two timelines on one channel the later overwrites the earlier, and an alpha outside 0..1 is \
             clamped. Neither is an error in a runtime.",
    remedy: "Key `rgba`, or key `rgb` and `alpha`, but not both. Keep alpha in 0..1.",
    skips: "no `rgb` or `alpha` timeline",
    check: |subject, faults| {
        let document = subject.document()?;
        let timelines = some(
            document
                .timelines_of(Group::Slot)
                .filter(|at| matches!(at.property, "rgb" | "alpha")),
        )?;
        for timeline in &timelines {
            let beside =
                document.root["animations"][timeline.animation]["slots"][timeline.target].members();
            for other in beside.map(|(property, _)| Timeline {
                property,
                ..**timeline
            }) {
                if other.property != timeline.property
                    && other.written().contains(&timeline.property)
                {
                    faults.push(format!(
                        "{timeline} and the slot's {} timeline share a channel; one must own it",
                        other.property
                    ));
                }
            }
            faults.extend(spelling_faults(timeline));
        }
        let loaded = subject.loaded()?;
        faults.extend(
            timelines
                .iter()
                .filter_map(|timeline| posing_fault(document, loaded, timeline)),
        );
        Ok(())
    },
};
