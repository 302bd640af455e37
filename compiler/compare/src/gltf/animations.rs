//! Describes animations.

use std::rc::Rc;

use indexmap::IndexMap;
use rigfarm_gltf::{Animation, Interpolation, Keys};
use serde_json::{Value, json};

use super::{Describer, elements, index, named_item};
use crate::description::{Clip, Datum, Item};
use crate::number::{Gauge, Meaning};
use crate::track::{Curve, Key, Track};
use crate::{Kind, Nature, Object};

impl Describer<'_> {
    pub(super) fn animation(&mut self, at: usize) -> Clip {
        let animation = &self.model.animations()[at];
        let Animation { name, channels, .. } = animation;
        let lent = json!({"name": name});
        let json = self.contents.animation_json(at).unwrap_or(&lent);
        let mut own = named_item(Object::new(Kind::Animation, name).into(), json);
        own.numbers(
            "duration",
            Nature::Unseen,
            Gauge::EXACT.of(&[animation.duration()]),
        );
        self.add_fields(&mut own, "", json, &["name", "channels", "samplers"]);

        let mut keyed = IndexMap::<usize, Item>::new();
        for channel in channels {
            let keys = channel.keys();
            let item = keyed
                .entry(keys.node)
                .or_insert_with(|| Item::new(Rc::clone(&self.nodes[keys.node])));
            let name = match keys.morph {
                Some(morph) => format!("{}[{morph}]", keys.path),
                None => keys.path.to_owned(),
            };
            // Where two channels drive one property, the later wins.
            item.properties.retain(|property| property.name != name);
            item.add(
                name,
                Nature::Movement.if_drawn(self.shows[keys.node]),
                Datum::Track(track(keys)),
            );
        }
        for channel in elements(&json["channels"]) {
            self.add_rest_of_channel(
                &mut own,
                channel,
                index(&channel["sampler"]).map_or(&Value::Null, |at| &json["samplers"][at]),
            );
        }
        Clip {
            own,
            keyed: keyed.into_values().collect(),
        }
    }

    /// Adds what posing passes over: extras, and the keys of a channel that an extension aims.
    fn add_rest_of_channel(&mut self, own: &mut Item, channel: &Value, sampler: &Value) {
        let target = &channel["target"];
        let size = |object: &Value| object.as_object().map_or(0, serde_json::Map::len);
        let sampler_fields = 2 + usize::from(sampler.get("interpolation").is_some());
        let is_plain = [size(channel), size(target), size(sampler)] == [2, 2, sampler_fields];
        if is_plain && target.get("node").is_some() {
            return;
        }
        let node = index(&target["node"]).and_then(|at| self.nodes.get(at));
        let aim = match (
            node,
            target.pointer("/extensions/KHR_animation_pointer/pointer"),
        ) {
            (Some(node), _) => format!(
                "{}.{}.",
                node.name,
                target["path"].as_str().unwrap_or_default()
            ),
            (None, Some(Value::String(pointer))) => format!("{pointer}."),
            (None, _) => format!("{target}."),
        };
        if node.is_none() {
            for field in ["input", "output"] {
                let list = self.list(&sampler[field], "keys");
                own.add(format!("{aim}{field}"), Nature::Unseen, list);
            }
            let interpolation = sampler["interpolation"].as_str().unwrap_or("LINEAR");
            own.exact(format!("{aim}interpolation"), Nature::Unseen, interpolation);
        }
        self.add_fields(own, &aim, channel, &["sampler", "target"]);
        self.add_fields(own, &format!("{aim}target."), target, &["node", "path"]);
        self.add_fields(
            own,
            &format!("{aim}sampler."),
            sampler,
            &["input", "output", "interpolation"],
        );
    }
}

fn track(keys: Keys) -> Track {
    let Keys {
        node: _,
        path,
        morph: _,
        interpolation,
        times,
        values,
        width,
    } = keys;
    let key = |(at, &time): (usize, &f32)| {
        let (row, curve) = match interpolation {
            Interpolation::Step => (at, Curve::Stepped),
            Interpolation::Linear => (at, Curve::Linear),
            Interpolation::CubicSpline => (3 * at + 1, Curve::Cubic),
        };
        Key {
            time,
            stored: row * width..(row + 1) * width,
            curve,
            ..Key::default()
        }
    };
    let meaning = match path {
        "rotation" => Meaning::Quaternion,
        "scale" => Meaning::Scale,
        _ => Meaning::Plain,
    };
    Track {
        keys: times.iter().enumerate().map(key).collect(),
        values,
        width,
        group: 1,
        gauge: Gauge::EXACT.meaning(meaning),
        ..Track::default()
    }
}
