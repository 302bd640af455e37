//! A candidate that passes every rule it can, and ways to edit it.

use std::collections::BTreeMap;
use std::io::Cursor;

use rigfarm_gate::{
    Axis, Emitted, GeneratedMesh, Generator, Input, Profile, Report, Row, SpecFacts, StageBounds,
};
use serde_json::{Value, json};

const ATLAS: &str = "page.png\nsize: 40, 8\npma: false\nbody\nbounds: 0, 0, 8, 8\ntail\nbounds: 8, 0, 8, 8\n\
    flag\nbounds: 16, 0, 8, 8\nspark1\nbounds: 24, 0, 8, 8\nspark2\nbounds: 32, 0, 8, 8\n";

pub const BODY: &str = "/skins/0/attachments/body/body";
pub const TAIL: &str = "/skins/0/attachments/tail/tail";
pub const FLAG: &str = "/skins/0/attachments/flag/flag";

#[derive(Clone)]
pub struct Case {
    pub skeleton: Value,
    pub atlas: String,
    pub pages: BTreeMap<String, Vec<u8>>,
    pub facts: Option<SpecFacts>,
    pub profile: Profile,
    /// Added to the skeleton's text to make the second compile's.
    pub second_compile_suffix: &'static str,
}

pub fn png(width: u32, height: u32, alpha: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(width, height, image::Rgba([200, 100, 50, alpha]));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

impl Case {
    /// Under `rig-play` it passes every rule but A43, whose subject A12 forbids.
    pub fn clean() -> Self {
        let facts = SpecFacts {
            rig_name: "everything".into(),
            slots: names(&["stage", "track", "mask", "body", "tail", "flag", "spark"]),
            durations: names(&["idle", "lean", "nod", "work"])
                .into_iter()
                .map(|name| (name, 1.0))
                .collect(),
            stage: Some(StageBounds {
                x: -50.0,
                y: 0.0,
                width: 100.0,
                height: 100.0,
            }),
            stage_box: Some(("stage".into(), "stage".into())),
            generated_meshes: vec![GeneratedMesh {
                skin: "default".into(),
                slot: "tail".into(),
                attachment: "tail".into(),
                generator: Generator::Ribbon,
                bones: names(&["tail"]),
                soft_bone: None,
            }],
            mesh_slots: Some(2),
            mesh_triangles: Some(4),
            axis_bone: Some("axis".into()),
            mass_bone: Some("mass".into()),
            detached: vec![("aim".into(), "body".into())],
            axes: vec![Axis {
                name: "spine".into(),
                through: ["tail".into(), "body".into()],
                bones: names(&["body", "hat"]),
                tolerance: 5.0,
            }],
            contact_depth: Some(12.0),
            cap_containment_ceiling: Some(10.0),
            ..SpecFacts::default()
        };
        Self {
            skeleton: serde_json::from_str(include_str!("everything.json")).unwrap(),
            atlas: ATLAS.to_owned(),
            pages: BTreeMap::from([("page.png".to_owned(), png(40, 8, 128))]),
            facts: Some(facts),
            profile: Profile::RigPlay,
            second_compile_suffix: "",
        }
    }

    /// Gives slot `tail` a two-colour tint, and keys it.
    pub fn tint(&mut self) -> &mut Self {
        let keys = json!([{"light": "ffffffff", "dark": "000000"}, {"time": 1, "light": "ff000080", "dark": "102030"}]);
        self.set("/slots/4/dark", json!("202020"))
            .set("/animations/work/slots/tail", json!({"rgba2": keys}))
    }

    /// Sets or adds the member at a JSON pointer; `-` appends to an array.
    pub fn set(&mut self, pointer: &str, value: Value) -> &mut Self {
        match self.parent_of(pointer) {
            (Value::Array(items), "-") => items.push(value),
            (Value::Array(items), index) => items[index.parse::<usize>().unwrap()] = value,
            (object, key) => object[key] = value,
        }
        self
    }

    pub fn set_in(&mut self, object: &str, key: &str, value: Value) -> &mut Self {
        self.set(&format!("{object}/{key}"), value)
    }

    pub fn remove(&mut self, pointer: &str) -> &mut Self {
        match self.parent_of(pointer) {
            (Value::Array(items), index) => items.remove(index.parse().unwrap()),
            (object, key) => object.as_object_mut().unwrap().shift_remove(key).unwrap(),
        };
        self
    }

    pub fn swap(&mut self, array: &str, one: usize, other: usize) -> &mut Self {
        self.skeleton
            .pointer_mut(array)
            .unwrap()
            .as_array_mut()
            .unwrap()
            .swap(one, other);
        self
    }

    fn parent_of<'p>(&mut self, pointer: &'p str) -> (&mut Value, &'p str) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        (
            self.skeleton
                .pointer_mut(parent)
                .unwrap_or_else(|| panic!("nothing at {parent}")),
            key,
        )
    }

    pub fn edit_atlas(&mut self, from: &str, to: &str) -> &mut Self {
        assert!(self.atlas.contains(from));
        self.atlas = self.atlas.replacen(from, to, 1);
        self
    }

    pub fn with(&mut self, edit: impl FnOnce(&mut Self)) -> &mut Self {
        edit(self);
        self
    }

    pub fn declare(&mut self, edit: impl FnOnce(&mut SpecFacts)) -> &mut Self {
        edit(self.facts.as_mut().unwrap());
        self
    }

    pub fn report(&self) -> Report {
        let skeleton = self.skeleton.to_string();
        let again = format!("{skeleton}{}", self.second_compile_suffix);
        rigfarm_gate::run(&Input {
            profile: self.profile,
            facts: self.facts.as_ref(),
            second_compile: Some(Emitted {
                skeleton: &again,
                atlas: &self.atlas,
            }),
            ..Input::new(&skeleton, &self.atlas, &self.pages)
        })
    }

    /// The verdict of the rule with this number.
    pub fn row(&self, number: &str) -> Row {
        self.report()
            .assertions
            .into_iter()
            .find(|row| row.name.starts_with(number))
            .unwrap()
    }
}

/// An edit of the clean case.
pub type Edit = fn(&mut Case) -> &mut Case;
