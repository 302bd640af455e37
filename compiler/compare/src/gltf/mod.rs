//! Describes a glTF model.
//!
//! This reads the file's own JSON. Each object's known fields are described by what they mean, and every other field,
//! extras and extensions included, as it is written. So a field is left out only if it is named here as layout.

mod animations;
mod defaults;
mod fields;
mod meshes;
mod nodes;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use rigfarm_gltf::{Contents, Model};
use serde_json::Value;

use crate::description::{Datum, Description, Item};
use crate::texels::EncodedImage;
use crate::{Kind, Nature, Object};

/// The fields of the root that are items of their own, are reached through those, or say only how bytes are laid out.
const LISTS: [&str; 17] = [
    "accessors",
    "animations",
    "asset",
    "buffers",
    "bufferViews",
    "cameras",
    "extensionsRequired",
    "extensionsUsed",
    "images",
    "materials",
    "meshes",
    "nodes",
    "samplers",
    "scene",
    "scenes",
    "skins",
    "textures",
];

pub fn describe(model: &Model) -> Description {
    let mut describer = Describer::new(model);
    let mut setup = vec![describer.rig()];
    for at in 0..describer.materials.len() {
        setup.push(describer.material(at));
    }
    for at in 0..describer.cameras.len() {
        let mut item = describer.item("cameras", &describer.cameras, at);
        describer.add_fields(&mut item, "", &describer.json["cameras"][at], &["name"]);
        setup.push(item);
    }
    for at in 0..describer.meshes.len() {
        setup.extend(describer.mesh(at));
    }
    for &at in model.node_order() {
        setup.push(describer.node(at));
    }
    for at in 0..describer.skins.len() {
        setup.extend(describer.skin(at));
    }
    for at in 0..describer.scenes.len() {
        setup.push(describer.scene(at));
    }
    let animations = (0..model.animations().len())
        .map(|at| describer.animation(at))
        .collect();
    setup.extend(describer.spare_images());
    Description {
        setup,
        animations,
        not_compared: describer.not_compared,
    }
}

struct Describer<'a> {
    model: &'a Model,
    contents: Contents<'a>,
    json: &'a Value,
    /// By node: whether it moves something that is drawn.
    shows: Vec<bool>,
    nodes: Vec<Rc<Object>>,
    meshes: Vec<Rc<Object>>,
    skins: Vec<Rc<Object>>,
    materials: Vec<Rc<Object>>,
    cameras: Vec<Rc<Object>>,
    scenes: Vec<Rc<Object>>,
    /// By mesh: the skin of the first node that has it with one.
    first_skins: HashMap<usize, usize>,
    /// Those asked for so far, by index; `None` if it cannot be read.
    images: HashMap<usize, Option<Rc<EncodedImage>>>,
    not_compared: Vec<String>,
}

impl<'a> Describer<'a> {
    fn new(model: &'a Model) -> Self {
        let contents = model.contents();
        let json = contents.json();
        Self {
            model,
            contents,
            json,
            shows: model.nodes_that_show(),
            nodes: model
                .nodes()
                .iter()
                .map(|node| Object::new(Kind::Node, &node.name).into())
                .collect(),
            meshes: objects(Kind::Mesh, &json["meshes"]),
            skins: objects(Kind::Skin, &json["skins"]),
            materials: objects(Kind::Material, &json["materials"]),
            cameras: objects(Kind::Camera, &json["cameras"]),
            scenes: objects(Kind::Scene, &json["scenes"]),
            first_skins: node_skins(json).rev().collect(),
            images: HashMap::new(),
            not_compared: Vec::new(),
        }
    }

    /// The item, with no properties, of one element of a list of the root.
    fn item(&self, list: &str, objects: &[Rc<Object>], at: usize) -> Item {
        named_item(Rc::clone(&objects[at]), &self.json[list][at])
    }

    fn rig(&mut self) -> Item {
        let mut item = Item::new(Object::rig());
        item.link("scene", self.scenes.get(self.model.scene()));
        self.add_fields(&mut item, "", self.json, &LISTS);
        self.add_fields(
            &mut item,
            "asset.",
            &self.json["asset"],
            &["copyright", "generator", "minVersion", "version"],
        );
        item
    }

    fn scene(&mut self, at: usize) -> Item {
        let json = &self.json["scenes"][at];
        let mut item = self.item("scenes", &self.scenes, at);
        item.add(
            "nodes",
            Nature::Structure,
            Datum::Set(linked(&self.nodes, &json["nodes"])),
        );
        self.add_fields(&mut item, "", json, &["name", "nodes"]);
        item
    }

    fn material(&mut self, at: usize) -> Item {
        let mut item = self.item("materials", &self.materials, at);
        self.add_fields(
            &mut item,
            "",
            &defaults::material(&self.json["materials"][at]),
            &["name"],
        );
        item
    }

    /// The images that nothing described so far uses.
    fn spare_images(&mut self) -> Vec<Item> {
        let objects = objects(Kind::Image, &self.json["images"]);
        let mut items = Vec::new();
        for at in 0..objects.len() {
            if !self.images.contains_key(&at) {
                let mut item = self.item("images", &objects, at);
                self.add_image(&mut item, "image", at);
                items.push(item);
            }
        }
        items
    }
}

/// The mesh and skin of each node that has both.
fn node_skins(json: &Value) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    elements(&json["nodes"])
        .iter()
        .filter_map(|node| index(&node["mesh"]).zip(index(&node["skin"])))
}

fn named_item(object: Rc<Object>, json: &Value) -> Item {
    Item {
        is_named: json["name"] == object.name,
        ..Item::new(object)
    }
}

/// Names the elements of a list. One with no name, or with that of an earlier one, goes by its index.
fn objects(kind: Kind, list: &Value) -> Vec<Rc<Object>> {
    let names = unique_names(elements(list).iter().map(|element| &element["name"]), kind);
    names
        .into_iter()
        .map(|name| Object::new(kind, name).into())
        .collect()
}

fn unique_names<'a>(names: impl Iterator<Item = &'a Value>, kind: Kind) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut unique = Vec::new();
    for (at, name) in names.enumerate() {
        let given = name.as_str().filter(|name| !name.is_empty());
        let mut name = given.map_or_else(|| format!("{kind}_{at}"), str::to_owned);
        while !taken.insert(name.clone()) {
            name = format!("{name}~{at}");
        }
        unique.push(name);
    }
    unique
}

/// The objects that an array of indices names.
fn linked(objects: &[Rc<Object>], indices: &Value) -> Vec<Rc<Object>> {
    elements(indices)
        .iter()
        .filter_map(|at| objects.get(index(at)?).cloned())
        .collect()
}

fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// An array that holds only numbers.
fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(Value::as_f64).collect()
}
