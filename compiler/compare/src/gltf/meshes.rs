//! Describes meshes and their morph targets.

use std::rc::Rc;

use serde_json::Value;

use super::fields::add_extras;
use super::{Describer, elements, index, linked, numbers, unique_names};
use crate::description::{Datum, Item};
use crate::list::{Binding, Bindings, List};
use crate::number::Gauge;
use crate::{Kind, Nature, Object};

const TRIANGLES: usize = 4;

fn nature_of(attribute: &str) -> Nature {
    match attribute {
        "POSITION" => Nature::Movement,
        "NORMAL" | "COLOR_0" => Nature::Colour,
        "TEXCOORD_0" => Nature::Structure,
        _ => Nature::Unseen,
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

impl Describer<'_> {
    /// The mesh, and then its morph targets.
    pub(super) fn mesh(&mut self, at: usize) -> Vec<Item> {
        let json = &self.json["meshes"][at];
        let mut users = elements(&self.json["nodes"]).iter().zip(&self.shows);
        let is_drawn = users.any(|(node, &shows)| shows && index(&node["mesh"]) == Some(at));
        let joints = self
            .first_skins
            .get(&at)
            .map(|&skin| linked(&self.nodes, &self.json["skins"][skin]["joints"]));
        let joints: Option<Rc<[Rc<Object>]>> = joints.map(Into::into);
        let mut item = self.item("meshes", &self.meshes, at);
        let mut morphs = self.morphs(at);
        for (number, primitive) in elements(&json["primitives"]).iter().enumerate() {
            let prefix = if number == 0 {
                String::new()
            } else {
                format!("primitives[{number}].")
            };
            self.add_primitive(&mut item, &prefix, primitive, joints.as_ref());
            self.add_fields(
                &mut item,
                &format!("primitives[{number}]."),
                primitive,
                &["attributes", "indices", "material", "mode", "targets"],
            );
            for (morph, target) in morphs.iter_mut().zip(elements(&primitive["targets"])) {
                for (name, accessor) in fields(target) {
                    let list = self.list(accessor, "vertices");
                    morph.add(format!("{prefix}{name}"), nature_of(name), list);
                }
            }
        }
        let order = morphs.iter().map(|morph| Rc::clone(&morph.object));
        item.add("targets", Nature::Structure, Datum::Order(order.collect()));
        self.add_fields(
            &mut item,
            "",
            json,
            &["name", "primitives", "weights", "extras"],
        );
        let mut extras = json.get("extras").cloned();
        if let Some(Value::Object(fields)) = extras.as_mut().filter(|_| !morphs.is_empty()) {
            fields.shift_remove("targetNames");
        }
        extras.inspect(|extras| add_extras(&mut item, "extras".into(), extras));

        let mut items: Vec<Item> = [item].into_iter().chain(morphs).collect();
        for property in items.iter_mut().flat_map(|item| &mut item.properties) {
            property.nature = property.nature.if_drawn(is_drawn);
        }
        items
    }

    /// A mesh's morph targets, each with only its weight. Exporters name them in `extras.targetNames`.
    fn morphs(&self, mesh: usize) -> Vec<Item> {
        let json = &self.json["meshes"][mesh];
        let counts = elements(&json["primitives"])
            .iter()
            .map(|one| elements(&one["targets"]).len());
        let given = (0..counts.max().unwrap_or(0)).map(|at| &json["extras"]["targetNames"][at]);
        let weights = numbers(&json["weights"]).unwrap_or_default();
        let morph = |(at, name): (usize, String)| {
            let mut item = Item::new(Object {
                mesh: Some(self.meshes[mesh].name.clone()),
                ..Object::new(Kind::Morph, name)
            });
            item.numbers(
                "weight",
                Nature::Movement,
                Gauge::EXACT.of(&[weights.get(at).copied().unwrap_or(0.0)]),
            );
            item
        };
        unique_names(given, Kind::Morph)
            .into_iter()
            .enumerate()
            .map(morph)
            .collect()
    }

    fn add_primitive(
        &mut self,
        item: &mut Item,
        prefix: &str,
        json: &Value,
        joints: Option<&Rc<[Rc<Object>]>>,
    ) {
        let attributes = &json["attributes"];
        item.switch(
            format!("{prefix}mode"),
            index(&json["mode"]).unwrap_or(TRIANGLES),
        );
        item.link(
            format!("{prefix}material"),
            index(&json["material"]).and_then(|at| self.materials.get(at)),
        );
        let bindings = joints.and_then(|joints| self.bindings(attributes, joints));
        let bound_sets = bindings.as_ref().map_or(0, |(sets, _)| *sets);
        let is_bound =
            |name: &str| (0..bound_sets).any(|set| set_names(set).iter().any(|one| one == name));
        let mut vertices = 0;
        for (name, accessor) in fields(attributes).filter(|(name, _)| !is_bound(name)) {
            let list = self.list(accessor, "vertices");
            if let Datum::List(list) = &list {
                vertices = vertices.max(list.rows());
            }
            item.add(format!("{prefix}{name}"), nature_of(name), list);
        }
        if let Some((_, bindings)) = bindings {
            item.add(
                format!("{prefix}WEIGHTS"),
                Nature::Movement,
                Datum::Bindings(bindings),
            );
        }
        // With no indices, the vertices are taken in order.
        let indices = match json.get("indices") {
            Some(accessor) => self.list(accessor, "indices"),
            None => Datum::List(List {
                unit: "indices",
                width: 1,
                values: (0..vertices).map(|vertex| vertex as f32).collect(),
                gauge: Gauge::EXACT,
            }),
        };
        item.add(format!("{prefix}indices"), Nature::Structure, indices);
    }

    /// How many sets of joints and weights a primitive has, and what they come to. `None` unless all are sound.
    fn bindings(
        &mut self,
        attributes: &Value,
        joints: &Rc<[Rc<Object>]>,
    ) -> Option<(usize, Bindings)> {
        let mut sets = Vec::new();
        while let [Some(numbered), Some(weights)] =
            set_names(sets.len()).map(|name| attributes.get(name))
        {
            sets.push([self.accessor(numbered)?.1, self.accessor(weights)?.1]);
        }
        let mut starts = vec![0];
        let mut bindings: Vec<Binding> = Vec::new();
        for vertex in 0..sets.first()?[0].len() / 4 {
            let start = bindings.len();
            for ([numbered, weights], at) in sets
                .iter()
                .flat_map(|set| (0..4).map(move |at| (set, 4 * vertex + at)))
            {
                let bone = *numbered.get(at)? as usize;
                let weight = *weights.get(at)?;
                match bindings[start..].iter_mut().find(|one| one.bone == bone) {
                    Some(same) => same.numbers[0] += weight,
                    None if weight == 0.0 => {}
                    None => bindings.push(Binding {
                        bone,
                        numbers: [weight, 0.0, 0.0],
                    }),
                }
            }
            // A vertex with no weight follows its first joint.
            if bindings.len() == start {
                bindings.push(Binding {
                    bone: sets[0][0][4 * vertex] as usize,
                    numbers: [0.0; 3],
                });
            }
            starts.push(bindings.len() as u32);
        }
        let is_sound = bindings.iter().all(|binding| binding.bone < joints.len());
        let bindings = Bindings {
            bones: Rc::clone(joints),
            starts,
            bindings,
            has_positions: false,
            slack: [0.0; 3],
        };
        is_sound.then_some((sets.len(), bindings))
    }
}

fn set_names(set: usize) -> [String; 2] {
    [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")]
}
