//! Describes nodes, and the skins that bind them.

use std::collections::HashMap;

use glam::{DAffine3, DMat4};
use rigfarm_gltf::Transform;

use super::{Describer, index, linked, node_skins, numbers};
use crate::description::{Datum, Item};
use crate::number::{Gauge, Meaning};
use crate::{Kind, Nature, Object};

/// What taking apart a matrix of `f32`s may add to a node's translation, rotation and scale.
const MATRIX_SLACK: f32 = 1e-6;

impl Describer<'_> {
    pub(super) fn node(&mut self, at: usize) -> Item {
        let json = &self.json["nodes"][at];
        let node = &self.model.nodes()[at];
        let Transform {
            translation,
            rotation,
            scale,
        } = node.rest;
        let nature = Nature::Movement.if_drawn(self.shows[at]);
        let matrix = numbers(&json["matrix"]).and_then(|columns| columns.try_into().ok());
        let gauge = Gauge::within(if matrix.is_some() { MATRIX_SLACK } else { 0.0 });
        let mut item = self.item("nodes", &self.nodes, at);
        item.link("parent", node.parent.map(|parent| &self.nodes[parent]));
        item.numbers("translation", nature, gauge.of(&translation.to_array()));
        item.numbers(
            "rotation",
            nature,
            gauge.meaning(Meaning::Quaternion).of(&rotation.to_array()),
        );
        item.numbers(
            "scale",
            nature,
            gauge.meaning(Meaning::Scale).of(&scale.to_array()),
        );
        if let Some(columns) = matrix.filter(|columns| !is_made_of(columns, node.rest)) {
            item.numbers("matrix", nature, Gauge::EXACT.of(&columns));
        }
        for (field, objects) in [
            ("mesh", &self.meshes),
            ("skin", &self.skins),
            ("camera", &self.cameras),
        ] {
            item.link(field, index(&json[field]).and_then(|at| objects.get(at)));
        }
        if let Some(weights) = numbers(&json["weights"]) {
            item.numbers("weights", nature, Gauge::EXACT.of(&weights));
        }
        let known = [
            "name",
            "children",
            "translation",
            "rotation",
            "scale",
            "matrix",
            "mesh",
            "skin",
            "camera",
            "weights",
        ];
        self.add_fields(&mut item, "", json, &known);
        item
    }

    /// The skin, and then its joints.
    pub(super) fn skin(&mut self, at: usize) -> Vec<Item> {
        let json = &self.json["skins"][at];
        let joints = linked(&self.nodes, &json["joints"]);
        let mut item = self.item("skins", &self.skins, at);
        item.link(
            "skeleton",
            index(&json["skeleton"]).and_then(|at| self.nodes.get(at)),
        );
        // A mesh names its joints through the first skin that it has, so skins that share one must keep their order.
        let is_order_read = node_skins(self.json).any(|(mesh, skin)| {
            let first = self.first_skins[&mesh];
            first != skin && [first, skin].contains(&at)
        });
        let members = if is_order_read {
            Datum::Links
        } else {
            Datum::Set
        };
        item.add("joints", Nature::Structure, members(joints.clone()));
        self.add_fields(
            &mut item,
            "",
            json,
            &["name", "skeleton", "joints", "inverseBindMatrices"],
        );

        let binds = self
            .accessor(&json["inverseBindMatrices"])
            .map(|(_, numbers)| numbers)
            .unwrap_or_default();
        let mut binds = binds
            .as_chunks()
            .0
            .iter()
            .map(|bind: &[f32; 16]| bind.map(f64::from));
        let mut items = vec![item];
        let mut places = HashMap::new();
        for node in joints {
            let joint = Object {
                skin: Some(self.skins[at].name.clone()),
                ..Object::new(Kind::Joint, &node.name)
            };
            // A node that is listed twice is one item.
            let place = *places.entry(node).or_insert(items.len());
            if place == items.len() {
                items.push(Item::new(joint));
            }
            let name = match items[place].properties.len() {
                0 => "inverseBindMatrix".to_owned(),
                earlier => format!("inverseBindMatrix~{}", earlier + 1),
            };
            let bind = binds.next().unwrap_or(DMat4::IDENTITY.to_cols_array());
            items[place].numbers(name, Nature::Movement, Gauge::EXACT.of(&bind));
        }
        items
    }
}

/// Whether a matrix holds nothing but this translation, rotation and scale: no shear, and no axis of no length.
fn is_made_of(columns: &[f64; 16], parts: Transform) -> bool {
    let written = DAffine3::from_mat4(DMat4::from_cols_array(columns));
    written.abs_diff_eq(
        parts.matrix(),
        f64::from(MATRIX_SLACK) * parts.scale.abs().max_element(),
    )
}
