//! Animations and events.

use serde_json::Value;

use super::measure::Measures;
use super::{Section, Sides};
use crate::document::{Document, Group, Json, Timeline};

/// Durations this close agree: one frame at 60 fps, and the rounding of a stored time.
const DURATION_SLACK: f64 = 1.0 / 60.0 + 1e-6;

/// An animation under the label by which it meets its counterpart.
struct Labelled<'a> {
    label: &'a str,
    duration: f64,
    timelines: Vec<Timeline<'a>>,
}

impl<'a> Labelled<'a> {
    fn new(side: &Document<'a>, name: &str, label: &'a str) -> Self {
        Self {
            label,
            duration: side.duration(name),
            timelines: side.timelines_in(name).copied().collect(),
        }
    }
}

type Lists<'l, 'a> = [&'l Vec<Labelled<'a>>; 2];

fn timelines<'l, 'a>(
    list: &'l [Labelled<'a>],
) -> impl Iterator<Item = (&'a str, &'l Timeline<'a>)> {
    list.iter().flat_map(|animation| {
        animation
            .timelines
            .iter()
            .map(|timeline| (animation.label, timeline))
    })
}

fn curve_kind(key: &Value) -> &'static str {
    match &key["curve"] {
        Value::Array(_) => "bezier",
        Value::String(_) => "stepped",
        _ => "linear",
    }
}

/// The measures that read no name but the animation's label.
fn measure_shape(measures: &mut Measures, lists: Lists) {
    let durations = lists.map(|list| {
        list.iter()
            .map(|animation| (animation.label, animation.duration))
    });
    measures.agree_by(
        "duration",
        "each animation's last key time, within 1/60 s",
        durations,
        |ours, theirs| (ours - theirs).abs() <= DURATION_SLACK,
    );
    let kinds = lists.map(|list| timelines(list).map(|(label, at)| (label, at.kind())));
    measures.tally(
        "timeline_kinds",
        "timelines of each kind in each animation",
        kinds,
    );
    let keys =
        lists.map(|list| timelines(list).map(|(label, at)| ((label, at.kind()), at.keys.len())));
    measures.histogram("key_counts", "keys of each kind in each animation", keys);
    let curves = lists.map(|list| {
        timelines(list)
            .flat_map(|(label, at)| at.keys.iter().map(move |key| (label, curve_kind(key))))
    });
    measures.tally(
        "curve_kinds",
        "linear, stepped and Bezier keys in each animation",
        curves,
    );
    let events = lists.map(|list| {
        timelines(list)
            .filter(|(_, at)| at.group == Group::Events)
            .map(|(label, at)| (label, at.keys.len()))
    });
    measures.histogram("event_keys", "event keys in each animation", events);
    let present = |wanted: fn(&Timeline) -> bool| {
        lists.map(|list| {
            list.iter()
                .map(move |animation| (animation.label, animation.timelines.iter().any(wanted)))
        })
    };
    let reorders = present(|at| matches!(at.group, Group::DrawOrder | Group::DrawOrderFolder));
    measures.agree(
        "draw_order",
        "whether each animation keys the draw order",
        reorders,
    );
    measures.agree(
        "deform",
        "whether each animation keys a deform",
        present(|at| at.is(Group::Attachment, "deform")),
    );
}

/// The attachment, slots or event that the keys of a timeline name.
fn keyed_names<'a>(timeline: &Timeline<'a>) -> Vec<[&'a str; 3]> {
    let entry = |name| [timeline.group.key(), timeline.target, name];
    let keys = timeline.keys.iter();
    match (timeline.group, timeline.property) {
        (Group::Slot, "attachment") | (Group::Events, _) => {
            keys.map(|key| entry(key.name())).collect()
        }
        _ => keys
            .flat_map(|key| key["offsets"].items())
            .filter_map(|moved| moved.text("slot"))
            .map(entry)
            .collect(),
    }
}

pub(super) fn section<'a>(sides: Sides<'_, 'a>, pairs: &[[&'a str; 2]]) -> Section {
    let lists = sides.map(|side| {
        side.animation_names()
            .map(|name| Labelled::new(side, name, name))
            .collect::<Vec<_>>()
    });
    let lists = lists.each_ref();
    let mut named = Measures::new("animations");
    named.count("count", "how many animations", lists.map(Vec::len));
    named.set(
        "names",
        "animation names",
        sides.map(Document::animation_names),
    );
    measure_shape(&mut named, lists);
    let targets = lists
        .map(|list| timelines(list).map(|(label, at)| (label, at.group, at.target, at.attachment)));
    named.tally(
        "targets",
        "the bone, slot, attachment or constraint that each timeline keys",
        targets,
    );
    let names = lists.map(|list| {
        timelines(list)
            .flat_map(|(label, at)| keyed_names(at).into_iter().map(move |name| (label, name)))
    });
    named.tally(
        "keyed_names",
        "the attachments, slots and events that keys name",
        names,
    );

    let name_agnostic = (!pairs.is_empty()).then(|| {
        let paired = [0, 1].map(|side| {
            pairs
                .iter()
                .map(|pair| Labelled::new(sides[side], pair[side], pair[1]))
                .collect()
        });
        let mut agnostic = Measures::new("animations.agnostic");
        measure_shape(&mut agnostic, paired.each_ref());
        agnostic.mean()
    });

    let keys_per = |amount: fn(&Labelled) -> f64| {
        lists.map(|list| {
            timelines(list)
                .map(|(_, at)| at.keys.len() as f64)
                .sum::<f64>()
                / list.iter().map(amount).sum::<f64>()
        })
    };
    let mut reported = Measures::new("animations");
    reported.rate(
        "key_density",
        "keys a second",
        keys_per(|animation| animation.duration),
    );
    reported.rate(
        "keys_per_timeline",
        "keys a timeline",
        keys_per(|animation| animation.timelines.len() as f64),
    );
    Section {
        name_agnostic,
        reported: Some(reported.reported()),
        ..named.section()
    }
}

fn payload(event: &Value) -> ([f64; 4], [&str; 2]) {
    let numbers = [
        ("int", 0.0),
        ("float", 0.0),
        ("volume", 1.0),
        ("balance", 0.0),
    ];
    let numbers = numbers.map(|(key, default)| event[key].as_f64().unwrap_or(default));
    (
        numbers,
        ["string", "audio"].map(|key| event.text(key).unwrap_or_default()),
    )
}

pub(super) fn events(sides: Sides) -> Section {
    let events = || sides.map(|side| side.root["events"].members());
    let mut named = Measures::new("events");
    named.set(
        "names",
        "event names",
        events().map(|all| all.map(|(name, _)| name)),
    );
    named.agree(
        "payloads",
        "each event's default values",
        events().map(|all| all.map(|(name, at)| (name, payload(at)))),
    );
    named.section()
}
