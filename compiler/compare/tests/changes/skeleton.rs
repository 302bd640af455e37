//! The Spine skeleton that tests edit.

use rigfarm_compare::{Comparison, Rig, compare};
use rigfarm_spine::SkeletonData;
use serde_json::{Value, json};

/// A body with an arm 10 units long, a hit box, a muzzle, a socket, an outfit and two animations.
pub fn hero() -> Value {
    json!({
        "skeleton": {"spine": "4.3.13", "hash": "one"},
        "bones": [
            {"name": "root"},
            {"name": "arm", "parent": "root", "x": 5, "length": 10},
            {"name": "aim", "parent": "root", "x": 30},
            {"name": "socket", "parent": "arm", "x": 7},
        ],
        "slots": [
            {"name": "body", "bone": "root", "attachment": "body"},
            {"name": "arm", "bone": "arm", "attachment": "arm"},
            {"name": "hurt", "bone": "root"},
            {"name": "hat", "bone": "root", "attachment": "hat"},
        ],
        "constraints": [{"type": "ik", "name": "reach", "bones": ["arm"], "target": "aim", "mix": 0}],
        "skins": [
            {"name": "default", "attachments": {
                "body": {"body": {"width": 4, "height": 2}, "spare": {"path": "body", "width": 4, "height": 2}},
                "arm": {"arm": {
                    "type": "mesh", "hull": 3, "uvs": [0, 0, 1, 0, 0, 1], "triangles": [0, 1, 2],
                    "vertices": [0, 0, 10, 0, 0, 2],
                }},
                "hurt": {
                    "box": {"type": "boundingbox", "vertexCount": 3, "vertices": [0, 0, 40, 0, 0, 40]},
                    "muzzle": {"type": "point", "x": 30},
                },
            }},
            {"name": "red", "attachments": {"hat": {"hat": {"path": "body", "y": 9, "width": 4, "height": 2}}}},
            {"name": "blue", "attachments": {"hat": {"hat": {"path": "body", "y": 6, "width": 8, "height": 2}}}},
        ],
        "events": {"step": {}, "shout": {"string": "ha"}},
        "animations": {
            "walk": {
                "bones": {"arm": {"rotate": [{"value": 0}, {"time": 0.5, "value": 20}, {"time": 1, "value": 0}]}},
                "events": [{"time": 0.25, "name": "step", "int": 1}],
            },
            "jump": {
                "bones": {"root": {"translate": [{}, {"time": 0.5, "y": 50}, {"time": 1}]}},
                "slots": {"body": {"alpha": [{"value": 1}, {"time": 1, "value": 0.5}]}},
            },
        },
    })
}

pub fn load(json: &Value) -> SkeletonData {
    SkeletonData::from_json(&json.to_string(), "hero.json").unwrap()
}

pub fn hero_with(edit: impl FnOnce(&mut Value)) -> Value {
    let mut json = hero();
    edit(&mut json);
    json
}

/// Without their art.
pub fn between(old: &Value, new: &Value) -> Comparison {
    compare(Rig::Spine(&load(old), None), Rig::Spine(&load(new), None))
}

pub fn edited(edit: impl FnOnce(&mut Value)) -> Comparison {
    between(&hero(), &hero_with(edit))
}

pub fn list(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

pub fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().unwrap().shift_remove(key).unwrap()
}

/// The attachments of the default skin.
pub fn parts(json: &mut Value) -> &mut Value {
    &mut json["skins"][0]["attachments"]
}
