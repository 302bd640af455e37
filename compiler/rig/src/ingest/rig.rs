//! An export's structure, as a rig spec.

use rigfarm_gate::StageBounds;
use serde_json::{Value, json};

use super::json::{items, members, number_or, text};
use super::{Export, IngestOptions};
use crate::BuildError;
use crate::compile::{Influence, MIXES, from_run};
use crate::emit::Object;
use crate::read::{Record, suggest};
use crate::spec::{self, BoneProperty, RIG_TAG};

pub(super) fn convert(
    export: &mut Export,
    name: &str,
    images: Option<String>,
    options: &IngestOptions,
) -> Result<Object, BuildError> {
    let json = export.json;
    export.keep(
        json,
        "the file",
        &[
            "skeleton",
            "bones",
            "slots",
            "constraints",
            "skins",
            "events",
            "animations",
        ],
        &[],
    );
    let header = header(export, options)?;
    let bones: Value = items(&json["bones"])
        .iter()
        .map(|bone| named(export, "bone", bone, spec::Bone::KEYS, &[]))
        .collect();
    let slots: Value = items(&json["slots"])
        .iter()
        .map(|slot| self::slot(export, slot))
        .collect();
    let constraints: Value = items(&json["constraints"])
        .iter()
        .filter_map(|it| constraint(export, it))
        .collect();
    let skins: Value = items(&json["skins"])
        .iter()
        .map(|it| (text(&it["name"]), skin(export, it, options)))
        .collect();
    let events: Value = members(&json["events"])
        .map(|(name, it)| (name, event(export, name, it)))
        .collect();
    let muted = items(&json["constraints"])
        .iter()
        .filter(|constraint| is_muted(json, constraint));
    let muted: Value = muted
        .map(|constraint| consumer_driven(export, constraint))
        .collect();
    Ok(Object::new()
        .put("spec", RIG_TAG)
        .put("name", name)
        .maybe("images", images)
        .put("skeleton", header)
        .put("bones", bones)
        .put("slots", slots)
        .filled("constraints", constraints)
        .filled("skins", skins)
        .filled("events", events)
        .filled(
            "invariants",
            Object::new().filled("consumerDrivenMix", muted),
        ))
}

fn named(
    export: &mut Export,
    what: &str,
    object: &Value,
    known: &[&str],
    handled: &[&str],
) -> Object {
    export.keep(
        object,
        &format!("{what} {}", object["name"]),
        known,
        handled,
    )
}

fn header(export: &mut Export, options: &IngestOptions) -> Result<Object, BuildError> {
    let header = &export.json["skeleton"];
    let handled = ["spine", "x", "y", "width", "height"];
    let rest = export.keep(
        header,
        "skeleton",
        &["fps", "referenceScale", "images", "audio"],
        &handled,
    );
    let rest = rest.maybe("audio", header.get("audio").cloned());
    let stage_box = options
        .stage_box
        .as_deref()
        .map(|slot| stage_box(export.json, slot))
        .transpose()?;
    let stage = options
        .stage
        .or(stage_box.as_ref().map(|(stage, _)| *stage))
        .or_else(|| {
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|key| number_or(&header[key], 0.0));
            let bounds = (width > 0.0 && height > 0.0).then_some(StageBounds {
                x,
                y,
                width,
                height,
            });
            let choice = if bounds.is_some() {
                "the stage is the setup pose's bounds"
            } else {
                "there are no bounds, so no stage"
            };
            export
                .findings
                .judge("skeleton", format!("{choice}; --stage states one"));
            bounds
        });
    let stage = match stage {
        Some(StageBounds {
            x,
            y,
            width,
            height,
        }) => Object::new()
            .put("x", x)
            .put("y", y)
            .put("width", width)
            .put("height", height),
        None => Object::new()
            .put("width", Value::Null)
            .put("height", Value::Null),
    };
    Ok(stage
        .join(rest)
        .maybe("stageBox", stage_box.map(|(_, stage_box)| stage_box)))
}

/// The rectangle that a slot's bounding box holds, and the `stageBox` that makes it again.
fn stage_box(json: &Value, slot: &str) -> Result<(StageBounds, Value), BuildError> {
    let default = items(&json["skins"])
        .iter()
        .find(|skin| skin["name"] == "default")
        .unwrap_or(&Value::Null);
    let held: Vec<_> = members(&default["attachments"][slot]).collect();
    if let [(name, only)] = held[..]
        && only["type"] == "boundingbox"
        && let [x, y, right, y2, right2, top, x2, top2] = numbers(&only["vertices"])[..]
        && [x2, y2, right2, top2] == [x, y, right, top]
    {
        return Ok((
            StageBounds {
                x,
                y,
                width: right - x,
                height: top - y,
            },
            json!({"slot": slot, "attachment": name}),
        ));
    }
    let slots: Vec<&str> = items(&json["slots"])
        .iter()
        .map(|slot| text(&slot["name"]))
        .collect();
    Err(BuildError::Request(if slots.contains(&slot) {
        format!(
            "the slot {slot:?} must hold just one bounding box: a rectangle, counter-clockwise from its bottom left"
        )
    } else {
        format!("there is no slot named {slot:?}{}", suggest(slot, &slots))
    }))
}

fn numbers(list: &Value) -> Vec<f64> {
    items(list).iter().filter_map(Value::as_f64).collect()
}

fn slot(export: &mut Export, slot: &Value) -> Object {
    let shown = export.placeholder(
        &format!("slot {}", slot["name"]),
        text(&slot["name"]),
        &slot["attachment"],
    );
    let mut object = named(export, "slot", slot, spec::Slot::KEYS, &[]).put("attachment", shown);
    // A dark colour has no alpha, though some tools write one.
    if let Some(Value::String(dark)) = object.0.get_mut("dark") {
        *dark = dark.trim_start_matches('#').chars().take(6).collect();
    }
    object
}

fn constraint(export: &mut Export, constraint: &Value) -> Option<Object> {
    let kind = text(&constraint["type"]);
    let name = text(&constraint["name"]);
    let place = format!("{kind} constraint {name:?}");
    let known = match kind {
        "ik" => spec::Ik::KEYS,
        "transform" => spec::Transform::KEYS,
        "path" => spec::PathConstraint::KEYS,
        "physics" => spec::Physics::KEYS,
        "slider" if constraint["bone"].is_string() => &spec::Slider::KEYS
            .iter()
            .copied()
            .filter(|key| *key != "time")
            .collect::<Vec<_>>(),
        "slider" => &[
            "name",
            "skin",
            "animation",
            "mix",
            "additive",
            "loop",
            "time",
        ],
        _ => {
            export.findings.loss(
                &place,
                "runtimes skip a constraint of this type, and it is left out",
            );
            return None;
        }
    };
    Some(
        Object::new()
            .put("type", kind)
            .join(export.keep(constraint, &place, known, &["type"])),
    )
}

/// Whether an ik or transform constraint has no effect at setup nor in any animation.
fn is_muted(json: &Value, constraint: &Value) -> bool {
    let kind = text(&constraint["type"]);
    let name = text(&constraint["name"]);
    let drives = |channel: usize| {
        members(&constraint["properties"])
            .any(|(_, from)| from["to"].get(BoneProperty::WORDS[channel]).is_some())
    };
    let (mixes, channels): (&[&str], Vec<usize>) = match kind {
        "ik" => (&["mix"], vec![0]),
        "transform" => (
            &MIXES,
            (0..MIXES.len())
                .filter(|&channel| drives(channel))
                .collect(),
        ),
        _ => return false,
    };
    // At setup `mixY` and `mixScaleY` default to the mix before them, which is 0 unless its property is driven.
    let at_setup = |channel: usize| match channel {
        2 | 4 if !drives(channel - 1) => number_or(&constraint[mixes[channel]], 0.0),
        2 | 4 => number_or(
            &constraint[mixes[channel]],
            number_or(&constraint[mixes[channel - 1]], 1.0),
        ),
        _ => number_or(&constraint[mixes[channel]], 1.0),
    };
    let keyed = |key: &Value, channel: usize| {
        let value = number_or(
            &key[mixes[channel]],
            if channel == 2 {
                number_or(&key["mixX"], 1.0)
            } else {
                1.0
            },
        );
        [
            value,
            number_or(&key["curve"][4 * channel + 1], 0.0),
            number_or(&key["curve"][4 * channel + 3], 0.0),
        ]
    };
    let keys =
        || members(&json["animations"]).flat_map(|(_, animation)| items(&animation[kind][name]));
    channels.iter().all(|&channel| {
        at_setup(channel) == 0.0 && keys().all(|key| keyed(key, channel) == [0.0; 3])
    })
}

fn consumer_driven(export: &mut Export, constraint: &Value) -> Value {
    let place = format!(
        "{} constraint {}",
        text(&constraint["type"]),
        constraint["name"]
    );
    export.findings.judge(
        &place,
        "it is muted throughout, and is declared under consumerDrivenMix",
    );
    let why =
        "Muted at setup and in every animation of the export, so presumably mixed in by the game.";
    json!({"constraint": constraint["name"], "type": constraint["type"], "why": why})
}

fn event(export: &mut Export, name: &str, event: &Value) -> Object {
    let known = if text(&event["audio"]).is_empty() {
        &["int", "float", "string"]
    } else {
        spec::Event::KEYS
    };
    export.keep(event, &format!("event {name:?}"), known, &[])
}

fn skin(export: &mut Export, skin: &Value, options: &IngestOptions) -> Object {
    let object = named(
        export,
        "skin",
        skin,
        spec::LongSkin::KEYS,
        &["name", "attachments"],
    );
    let slots = members(&skin["attachments"])
        .filter(|(slot, _)| options.stage_box.as_deref() != Some(slot));
    let slots = slots.map(|(slot, held)| {
        let held = members(held).filter_map(|(placeholder, json)| {
            let place = format!(
                "skin {} slot {slot:?} attachment {placeholder:?}",
                skin["name"]
            );
            Some((
                placeholder,
                attachment(export, &place, placeholder, json, options)?,
            ))
        });
        (slot, held.collect::<Value>())
    });
    object.put("attachments", slots.collect::<Value>())
}

fn attachment(
    export: &mut Export,
    place: &str,
    placeholder: &str,
    json: &Value,
    options: &IngestOptions,
) -> Option<Object> {
    let is_link = !text(&json["source"]).is_empty();
    let (kind, known): (&str, &[&str]) = match json["type"].as_str().unwrap_or("region") {
        "region" => (
            "region",
            &[
                "name", "path", "x", "y", "rotation", "scaleX", "scaleY", "color", "sequence",
                "width", "height",
            ],
        ),
        "mesh" | "linkedmesh" if is_link => (
            "linkedmesh",
            &[
                "name",
                "path",
                "color",
                "sequence",
                "width",
                "height",
                "source",
                "slot",
                "skin",
                "timelines",
            ],
        ),
        "mesh" | "linkedmesh" => (
            "mesh",
            &[
                "name",
                "path",
                "color",
                "sequence",
                "width",
                "height",
                "uvs",
                "triangles",
                "vertices",
                "hull",
                "edges",
            ],
        ),
        "boundingbox" => ("boundingbox", spec::BoundingBox::KEYS),
        "clipping" => ("clipping", spec::Clipping::KEYS),
        "path" => ("path", spec::PathShape::KEYS),
        "point" => ("point", spec::Point::KEYS),
        other => {
            export.findings.loss(
                place,
                format!("runtimes skip an attachment of the type {other:?}, and it is left out"),
            );
            return None;
        }
    };
    let mut object = export.keep(json, place, known, &["type"]);
    // On a mesh these are for the editor, and 0 means that it was not exported.
    object.0.retain(|key, value| {
        kind == "region" || !["width", "height", "hull"].contains(&key.as_str()) || *value != 0.0
    });
    let count = json["vertexCount"]
        .as_f64()
        .map_or(items(&json["uvs"]).len() / 2, |count| count as usize);
    let bones = items(&export.json["bones"]);
    if let Some(run) = object
        .0
        .get("vertices")
        .map(numbers)
        .filter(|run| run.len() != count.saturating_mul(2))
        && let Some(vertices) = from_run(&run, bones.len())
    {
        let by_name = |influences: Vec<Influence>| {
            let named = influences.iter().map(|one| {
                json!({"bone": bones[one.bone]["name"], "x": one.position[0], "y": one.position[1], "weight": one.weight})
            });
            named.collect::<Value>()
        };
        object.0.shift_remove("vertices");
        object = object.put(
            "weights",
            vertices.into_iter().map(by_name).collect::<Value>(),
        );
    }
    let mut start = Object::new().maybe("type", Some(kind).filter(|kind| *kind != "region"));
    let is_sized = object.0.contains_key("width") && object.0.contains_key("height");
    if known.contains(&"path") && !json["sequence"].is_object() && !(options.sizes_only && is_sized)
    {
        let region = json["path"]
            .as_str()
            .or(json["name"].as_str())
            .unwrap_or(placeholder);
        start = start
            .put("image", format!("{region}.png"))
            .maybe("path", Some(region).filter(|region| region.contains('/')));
    }
    Some(start.join(object))
}
