//! Tracks: one property of a bone, slot or constraint, or of each member of a group.

use rigfarm_files::work;

use super::Timelines;
use super::keys::{Keyframe, TimelineStyle};
use super::property::{Holds, PROPERTIES, Property, Target};
use crate::compile::Context;
use crate::emit::{Object, channel_byte, hex_color, number, round6};
use crate::read::{Name, Named, Place, Word};
use crate::spec::{
    Constraint, ConstraintKind, Depths, Derive, Inherit, Key, KeyValue, Track, Turn,
};

/// A track with its names resolved.
struct Plan<'a> {
    track: &'a Track,
    property: &'static Property,
    members: &'a [Name],
}

pub(super) fn compile(timelines: &mut Timelines, track: &Track) {
    let cx = timelines.cx;
    let Some(plan) = plan(cx, track) else { return };
    let is_affordable = cx.affords(work::KEYS, plan.members.len() * track.keys.len().max(1));
    if !is_affordable || !plan.members.iter().all(|member| cx.affords_name(member)) {
        return;
    }
    let Property {
        target,
        name: property,
        in_full,
        ..
    } = *plan.property;
    for (index, member) in plan.members.iter().enumerate() {
        let exists = check_member(timelines, &plan, member);
        let delay = |time: f64| time + track.lag + index as f64 * track.stagger;
        let keys = track.keys.iter().map(|key| {
            keyframe(
                timelines,
                &plan,
                Some(member).filter(|_| exists),
                key,
                delay(key.t),
            )
        });
        let keys = keys.collect();
        let keys = timelines.keys(
            track.at.key("keys"),
            keys,
            TimelineStyle {
                in_full,
                ..TimelineStyle::default()
            },
        );
        let name = if target == Target::Physics && member.as_str() == "*" {
            ""
        } else {
            member
        };
        timelines.insert(&[target.words().1, name, property], track.property.at, keys);
    }
}

fn plan<'a>(cx: &Context<'a>, track: &'a Track) -> Option<Plan<'a>> {
    let targets = [
        (&track.bone, &[Target::Bone][..]),
        (&track.slot, &[Target::Slot]),
        (&track.physics, &[Target::Physics]),
        (&track.path, &[Target::Path]),
        (&track.slider, &[Target::Slider]),
        (&track.group, &[Target::Bone, Target::Slot, Target::Physics]),
    ];
    let stated: Vec<_> = targets
        .iter()
        .filter_map(|(name, kinds)| Some((name.as_ref()?, *kinds)))
        .collect();
    let [(name, kinds)] = stated[..] else {
        let required = r#"exactly one of "bone", "slot", "group", "physics", "path" and "slider""#;
        cx.problems.conflict(
            track.at,
            format!(
                "this track names {} targets; it must name {required}",
                stated.len()
            ),
        );
        return None;
    };
    let members = if track.group.is_some() {
        cx.motion.groups.get(name).map(Vec::as_slice)
    } else {
        Some(std::slice::from_ref(name))
    };
    if members.is_none() {
        cx.problems
            .unknown(name, "group", cx.motion.groups.keys().map(Name::as_str));
    }
    let property = kinds
        .iter()
        .find_map(|&kind| Property::find(kind, &track.property));
    if property.is_none() {
        let known = PROPERTIES
            .iter()
            .filter(|property| kinds.contains(&property.target))
            .map(|property| property.name);
        let what = if track.group.is_some() {
            "group"
        } else {
            kinds[0].words().0
        };
        cx.problems
            .unknown(&track.property, format_args!("{what} property"), known);
    }
    Some(Plan {
        track,
        property: property?,
        members: members?,
    })
}

/// Whether the member exists. Reports that, and whatever else keeps it from taking this track.
fn check_member(timelines: &Timelines, plan: &Plan, member: &Name) -> bool {
    let cx = timelines.cx;
    let property = &plan.track.property;
    let constraint = |kind| cx.constraints.find(kind, member, cx.problems).is_some();
    match plan.property.target {
        Target::Bone => cx.bone(member).is_some(),
        Target::Path => constraint(ConstraintKind::Path),
        Target::Slider => constraint(ConstraintKind::Slider),
        Target::Physics if member.as_str() == "*" => {
            let reaches = cx
                .constraints
                .0
                .iter()
                .any(|it| matches!(it, Constraint::Physics(it) if it.is_global(property)));
            if !reaches {
                let needs = format!(
                    "a physics constraint with \"{}Global\": true",
                    property.text
                );
                cx.problems.conflict(
                    member.at,
                    format!("\"*\" reaches nothing; it needs {needs}"),
                );
            }
            reaches
        }
        Target::Physics if member.is_empty() => cx.problems.require(
            false,
            member.at,
            member,
            r#"a constraint's name, or "*" for all of them"#,
        ),
        Target::Physics => constraint(ConstraintKind::Physics),
        Target::Slot => {
            let Some((_, slot)) = cx.slot(member) else {
                return false;
            };
            let parts = Property::tint_parts(property);
            if parts & 4 != 0 && slot.dark.is_none() {
                cx.problems.conflict(
                    property.at,
                    format!("{property} needs the slot {member} to have a \"dark\" colour"),
                );
            }
            let keyed = timelines
                .groups
                .get("slots")
                .and_then(|slots| slots.get(member.as_str())?.as_object());
            let clashes = |other: &&String| {
                **other != property.text && Property::tint_parts(other) & parts != 0
            };
            if let Some(other) = keyed.and_then(|keyed| keyed.keys().find(clashes)) {
                cx.problems.conflict(
                    property.at,
                    format!("{property} and {other:?} both key one channel of {member}"),
                );
            }
            true
        }
    }
}

/// `member` is `None` if there is no such thing.
fn keyframe<'a>(
    timelines: &mut Timelines,
    plan: &Plan,
    member: Option<&Name>,
    key: &'a Key,
    time: f64,
) -> Keyframe<'a> {
    let property = plan.property;
    let problems = timelines.cx.problems;
    let at = key.at.key("v");
    let value = member.and_then(|member| value(timelines, plan, member, key));
    let mut fields = Object::new();
    let mut channels = vec![0.0; property.channels()];
    match (property.holds, &value) {
        (_, None) | (Holds::Placeholder | Holds::Nothing, Some(KeyValue::Null)) => {}
        (Holds::Numbers(names, default), Some(KeyValue::Numbers(values)))
            if values.len() == names.len() =>
        {
            if let Some((range, required)) = property.range() {
                problems.require(range.contains(&values[0]), at, values[0], required);
            }
            let written = names
                .iter()
                .zip(values)
                .filter(|(_, value)| property.in_full || **value as f32 != default as f32);
            fields = written.fold(fields, |fields, (name, value)| {
                fields.put(name, number(*value))
            });
            channels.clone_from(values);
        }
        (Holds::Colors(colors), Some(KeyValue::Numbers(values)))
            if values.len() == channels.len() =>
        {
            channels = values.iter().map(|value| value.clamp(0.0, 1.0)).collect();
            let mut start = 0;
            for &(name, count) in colors {
                fields = fields.put(name, hex_color(&values[start..start + count]));
                start += count;
            }
        }
        (Holds::Placeholder, Some(KeyValue::Name(name))) => {
            let held = member
                .is_some_and(|slot| timelines.skins.require_placeholder(slot, name, problems));
            fields = fields.text("name", Some(name).filter(|_| held));
        }
        (Holds::InheritMode, Some(KeyValue::Name(name))) => {
            let mode = Inherit::WORDS
                .iter()
                .find(|word| word.eq_ignore_ascii_case(name) && word.get(1..) == name.get(1..));
            if mode.is_none() {
                problems.unknown(name, "inherit mode", Inherit::WORDS.iter().copied());
            }
            fields = fields.maybe("inherit", mode.copied());
        }
        (_, Some(other)) => refuse_value(timelines.cx, at, property, other),
    }
    let bytes = channels
        .iter()
        .map(|&channel| f32::from(channel_byte(channel)))
        .collect();
    let mut keyframe = Keyframe::new(key.at, time, fields).curved(channels, &key.ease, &key.curve);
    if matches!(property.holds, Holds::Colors(_)) {
        keyframe.stored = bytes;
    }
    keyframe
}

fn refuse_value(cx: &Context, at: Place, property: &Property, found: &KeyValue) {
    let found = match found {
        KeyValue::Null => "null".into(),
        KeyValue::Name(name) => name.to_string(),
        KeyValue::Numbers(values) => format!("an array of {}", values.len()),
        KeyValue::Members(_) => "an object, which only a group's track takes".into(),
    };
    let required = match property.holds {
        Holds::Placeholder => "an attachment's placeholder, or null".into(),
        Holds::InheritMode => "an inherit mode".into(),
        Holds::Nothing => "null".into(),
        _ => format!("an array of {} number(s)", property.channels()),
    };
    cx.problems.value(
        at,
        format!(
            "found {found}; for {:?} it must be {required}",
            property.name
        ),
    );
}

/// The key's value for one member: stated for all, stated for each, or derived.
fn value(timelines: &mut Timelines, plan: &Plan, member: &Name, key: &Key) -> Option<KeyValue> {
    let cx = timelines.cx;
    let (value, origin) = match (&key.v, &key.derive) {
        (Some(KeyValue::Members(values)), None) if plan.track.group.is_some() => (
            of_member(cx, plan, key.at.key("v"), values, member)?.clone(),
            "stated".to_owned(),
        ),
        (Some(value), None) => return Some(value.clone()),
        (None, Some(derive)) => {
            let (value, origin) = derived(cx, plan, member, derive)?;
            (KeyValue::Numbers(vec![value]), origin)
        }
        (Some(_), Some(derive)) => {
            cx.problems
                .conflict(derive.at, r#"a key has "v" or "derive", not both"#);
            return None;
        }
        (None, None) => {
            cx.problems
                .missing(key.at, r#""v" or "derive" is required here"#);
            return None;
        }
    };
    if let KeyValue::Numbers(values) = &value {
        let heading = format!("MEMBER {} {}", member.text, plan.property.name);
        timelines.note(heading, format!("t={} {values:?}  {origin}", key.t));
    }
    Some(value)
}

/// One member's entry in a map that must name every member and no other.
fn of_member<'a, T>(
    cx: &Context,
    plan: &Plan,
    at: Place,
    map: &'a Named<T>,
    member: &Name,
) -> Option<&'a T> {
    if plan.members.first() == Some(member) {
        for stranger in map.keys().filter(|name| !plan.members.contains(name)) {
            cx.problems.unknown(
                stranger,
                "member of this group",
                plan.members.iter().map(Name::as_str),
            );
        }
    }
    let value = map.get(member);
    if value.is_none() {
        cx.problems.missing(
            at,
            format!("the member {member} has no value here; every member needs one"),
        );
    }
    value
}

/// The value, and the numbers that it came from.
fn derived(cx: &Context, plan: &Plan, member: &Name, derive: &Derive) -> Option<(f64, String)> {
    let Derive {
        at,
        kind,
        degrees,
        about,
        ..
    } = *derive;
    let [shift, squash] = if kind == Turn::Yaw {
        ["translatex", "scalex"]
    } else {
        ["translatey", "scaley"]
    };
    let property = plan.property.name;
    let problems = cx.problems;
    if plan.property.target != Target::Bone || ![shift, squash].contains(&property) {
        problems.conflict(
            at,
            format!(
                "a {} gives {shift:?} or {squash:?}, but this track keys {property:?}",
                kind.word()
            ),
        );
        return None;
    }
    let bone = cx.bones.0.get(member.as_str())?;
    let first = cx.bones.0.get(plan.members[0].as_str())?;
    if bone.parent != first.parent {
        let message = format!(
            "{member} and {} have different parents, so no one axis turns them both",
            first.spec.name
        );
        problems.conflict(at, message);
    }
    let depth = match (&derive.depth, &plan.track.group) {
        (Depths::One(depth), None) => *depth,
        (Depths::Members(depths), Some(_)) => {
            *of_member(cx, plan, at.key("depth"), depths, member)?
        }
        (_, group) => {
            let required = if group.is_some() {
                "an object with each member's depth"
            } else {
                "one number"
            };
            problems.value(
                at.key("depth"),
                format!("on this track it must be {required}"),
            );
            return None;
        }
    };
    let across = bone.position[kind as usize] - about;
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let value = if property == shift {
        across * (cos - 1.0) - (depth - derive.carried.unwrap_or(0.0)) * sin
    } else {
        if derive.carried.is_some() {
            problems.conflict(
                at.key("carried"),
                format!("\"carried\" has no effect on {squash:?}; remove it"),
            );
        }
        let facing = libm::atan2(across, depth).to_degrees();
        let turned = libm::cos((facing - degrees).to_radians());
        if problems.require(
            depth > 0.0,
            at.key("depth"),
            format_args!("{depth} for {member}"),
            "above 0 for a scale",
        ) {
            let required = format_args!("an angle at which {member} still faces the viewer");
            problems.require(turned > 0.0, at.key("degrees"), degrees, required);
        }
        turned / libm::cos(facing.to_radians())
    };
    let carried = derive
        .carried
        .map(|carried| format!(" carried={carried}"))
        .unwrap_or_default();
    Some((
        round6(value),
        format!(
            "{} {degrees}° at={across} depth={depth}{carried}",
            kind.word()
        ),
    ))
}
