//! An export's animations, as a motion spec.

use serde_json::{Value, json};

use super::Export;
use super::json::{items, members, number_or, text};
use crate::compile::{GROUPS, Holds, MIXES, Property, Target};
use crate::emit::{Object, round6, shortest};
use crate::spec::MOTION_TAG;

pub(super) fn convert(export: &mut Export, name: &str) -> Object {
    let animations = members(&export.json["animations"]);
    let animations: Value = animations
        .map(|(name, json)| (name, Converter::animation(export, name, json)))
        .collect();
    if members(&animations).next().is_some() {
        export.findings.judge(
            "animations",
            "an export stores no durations, so each is the time of its last key",
        );
    }
    let head = Object::new()
        .put("spec", MOTION_TAG)
        .put("archetype", name)
        .put("cut", name);
    head.put("easings", Object::new())
        .put("animations", animations)
}

/// One animation being converted.
struct Converter<'a, 'e> {
    export: &'a mut Export<'e>,
    place: String,
    duration: f64,
}

impl<'a, 'e> Converter<'a, 'e> {
    fn animation(export: &'a mut Export<'e>, name: &str, json: &Value) -> Object {
        let place = format!("animation {name:?}");
        export.keep(json, &place, &[], &GROUPS);
        let mut this = Converter {
            export,
            place,
            duration: 0.0,
        };
        let tracks: Value = Target::ALL
            .iter()
            .flat_map(|&target| this.tracks(target, &json[target.words().1]))
            .collect();
        let ik = this.constraints(&json["ik"], |key| {
            let flag = |name: &str, default: bool| key[name].as_bool().unwrap_or(default);
            let object = Object::new()
                .put("mix", number_or(&key["mix"], 1.0))
                .put("softness", number_or(&key["softness"], 0.0));
            let flags = [
                ("bendPositive", true),
                ("compress", false),
                ("stretch", false),
            ];
            flags.iter().fold(object, |object, &(name, default)| {
                object.put(name, flag(name, default))
            })
        });
        let transform = this.constraints(&json["transform"], |key| {
            MIXES.iter().fold(Object::new(), |object, name| {
                object.put(name, channel(key, name, 1.0))
            })
        });
        let deform = this.attachments(json, "deform");
        let sequence = this.attachments(json, "sequence");
        let order = |this: &mut Self, keys| {
            this.keys(keys, false, |this, key| this.copy(key, &["offsets"]))
        };
        let draw_order = order(&mut this, &json["drawOrder"]);
        let folders = items(&json["drawOrderFolder"])
            .iter()
            .filter(|folder| !items(&folder["keys"]).is_empty());
        let folders: Value = folders
            .map(|it| json!({"slots": it["slots"], "keys": order(&mut this, &it["keys"])}))
            .collect();
        let events = this.keys(&json["events"], false, |this, key| {
            let has_audio =
                !text(&this.export.json["events"][text(&key["name"])]["audio"]).is_empty();
            this.copy(
                key,
                &["name", "int", "float", "string", "volume", "balance"]
                    [..if has_audio { 6 } else { 4 }],
            )
        });
        Object::new()
            .put("duration", this.duration)
            .put("tracks", tracks)
            .filled("ik", ik)
            .filled("transform", transform)
            .filled("deform", deform)
            .filled("sequence", sequence)
            .filled("drawOrder", draw_order)
            .filled("drawOrderFolder", folders)
            .filled("events", events)
    }

    fn copy(&mut self, key: &Value, known: &[&str]) -> Object {
        self.export
            .keep(key, &self.place, known, &["time", "curve"])
    }

    /// Each key's time, the `fields` made from it, and its curve where a runtime would read that.
    fn keys(
        &mut self,
        keys: &Value,
        has_curves: bool,
        mut fields: impl FnMut(&mut Self, &Value) -> Object,
    ) -> Value {
        let count = items(keys).len();
        let convert = |(index, key): (usize, &Value)| {
            let time = shortest(number_or(&key["time"], 0.0));
            self.duration = self.duration.max(time);
            let curve = key
                .get("curve")
                .filter(|curve| has_curves && index + 1 < count && !curve.is_null());
            Object::new()
                .put("t", time)
                .join(fields(self, key))
                .maybe("curve", curve.cloned())
        };
        items(keys).iter().enumerate().map(convert).collect()
    }

    fn tracks(&mut self, target: Target, group: &Value) -> Vec<Value> {
        let mut tracks = Vec::new();
        for (name, timelines) in members(group) {
            for (property, keys) in members(timelines).filter(|(_, keys)| !items(keys).is_empty()) {
                let Some(found) = Property::find(target, property) else {
                    self.export.findings.loss(
                        &self.place,
                        format!("runtimes skip the timeline {property:?}; it is left out"),
                    );
                    continue;
                };
                let keys = self.keys(keys, found.channels() > 0, |this, key| {
                    Object::new().put("v", this.value(name, found, key))
                });
                let name = if target == Target::Physics && name.is_empty() {
                    "*"
                } else {
                    name
                };
                tracks.push(json!({target.words().0: name, "property": property, "keys": keys}));
            }
        }
        tracks
    }

    fn value(&mut self, target: &str, property: &Property, key: &Value) -> Value {
        match property.holds {
            Holds::Numbers(names, default) => names
                .iter()
                .map(|name| channel(key, name, default))
                .collect(),
            Holds::Colors(colors) => colors
                .iter()
                .flat_map(|&(name, count)| color(text(&key[name]), count))
                .collect(),
            Holds::Placeholder => self
                .export
                .placeholder(&self.place, target, &key["name"])
                .into(),
            Holds::InheritMode => key["inherit"].as_str().unwrap_or("normal").into(),
            Holds::Nothing => Value::Null,
        }
    }

    fn constraints(&mut self, group: &Value, fields: impl Fn(&Value) -> Object) -> Value {
        let keyed = members(group).filter(|(_, keys)| !items(keys).is_empty());
        keyed
            .map(|(name, keys)| json!({"constraint": name, "keys": self.keys(keys, true, |_, key| fields(key))}))
            .collect()
    }

    /// The `deform` or the `sequence` timelines.
    fn attachments(&mut self, animation: &Value, kind: &str) -> Vec<Value> {
        let mut tracks = Vec::new();
        for (skin, slots) in members(&animation["attachments"]) {
            for (slot, held) in members(slots) {
                for (name, timelines) in
                    members(held).filter(|(_, timelines)| !items(&timelines[kind]).is_empty())
                {
                    let keys =
                        self.keys(&timelines[kind], kind == "deform", |this, key| match kind {
                            "deform" if items(&key["vertices"]).is_empty() => Object::new(),
                            "deform" => this.copy(key, &["offset", "vertices"]),
                            _ => this.copy(key, &["mode", "index", "delay"]),
                        });
                    tracks.push(
                        json!({"skin": skin, "slot": slot, "attachment": name, "keys": keys}),
                    );
                }
            }
        }
        tracks
    }
}

/// A key's number, or what a runtime takes for it.
fn channel(key: &Value, name: &str, default: f64) -> f64 {
    number_or(
        &key[name],
        if name == "mixY" {
            number_or(&key["mixX"], default)
        } else {
            default
        },
    )
}

/// The first `count` channels of a hex colour. Alpha is 1 if it is absent.
fn color(text: &str, count: usize) -> Vec<f64> {
    let bytes = hex::decode(text.trim_start_matches('#')).unwrap_or_default();
    (0..count)
        .map(|index| round6(f64::from(bytes.get(index).copied().unwrap_or(u8::MAX)) / 255.0))
        .collect()
}
