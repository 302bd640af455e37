//! The glTF model that tests edit.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage};
use rigfarm_compare::{Comparison, Rig, compare};
use rigfarm_gltf::{GlbBuilder, Model, Usage};
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
pub const STILL: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// About z.
pub const QUARTER_TURN: [f32; 4] = [
    0.0,
    0.0,
    std::f32::consts::FRAC_1_SQRT_2,
    std::f32::consts::FRAC_1_SQRT_2,
];
pub const TEXELS: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 0, 255, 255]];

pub struct File {
    pub data: GlbBuilder,
    pub json: Value,
}

impl File {
    /// A textured triangle with two morphs. `hips` (node 0) carries its first vertex and `arm` (node 1) the others.
    /// In `walk` the hips travel 2 m along z, and in `wave` the arm turns.
    pub fn knight(data: GlbBuilder) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"name": "stage", "nodes": [0, 3]}],
            "nodes": [
                {"name": "hips", "children": [1]},
                {"name": "arm", "children": [2]},
                {"name": "socket", "translation": [0.5, 0, 0]},
                {"name": "body", "mesh": 0, "skin": 0},
            ],
            "skins": [{"name": "bones", "joints": [0, 1]}],
            "meshes": [{"name": "face", "extras": {"targetNames": ["smile", "frown"]}, "primitives": [{"material": 0}]}],
            "materials": [{"name": "steel", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"magFilter": 9729}],
            "animations": [{"name": "walk"}, {"name": "wave"}],
        });
        let mut file = Self { data, json };
        file.attribute("POSITION", &TRIANGLE);
        file.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
        file.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
        file.bind([0, 1, 1]);
        let targets = [0.1, -0.1]
            .map(|y| json!({"POSITION": file.data.floats(&[[0.0, y, 0.0]; 3], Usage::Vertices)}));
        file.primitive()["targets"] = json!(targets);
        file.paint(TEXELS, ImageFormat::Png);
        file.key(
            0,
            0,
            "translation",
            &[[0.0; 3], [0.0, 0.0, 1.0], [0.0, 0.0, 2.0]],
        );
        file.key(1, 1, "rotation", &[STILL, QUARTER_TURN, STILL]);
        file
    }

    pub fn with(edit: impl FnOnce(&mut Self)) -> Model {
        let mut file = Self::knight(GlbBuilder::default());
        edit(&mut file);
        file.model()
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, elements: &[[f32; N]]) {
        let accessor = self.data.floats(elements, Usage::Vertices);
        self.primitive()["attributes"][name] = accessor.into();
    }

    /// Gives each vertex to one joint.
    pub fn bind(&mut self, joints: [u32; 3]) {
        let accessor = self
            .data
            .integers(&joints.map(|joint| [joint, 0, 0, 0]), Usage::Vertices);
        self.primitive()["attributes"]["JOINTS_0"] = accessor.into();
    }

    pub fn paint(&mut self, texels: [[u8; 4]; 2], format: ImageFormat) {
        let mut bytes = Cursor::new(Vec::new());
        RgbaImage::from_raw(2, 1, texels.concat())
            .unwrap()
            .write_to(&mut bytes, format)
            .unwrap();
        let view = self.data.view(bytes.get_ref(), Usage::Other);
        self.json["images"] = json!([{"bufferView": view, "mimeType": format.to_mime_type()}]);
    }

    /// Makes an animation's only channel, with keys at 0, 0.5 and 1 s.
    pub fn key<const N: usize>(
        &mut self,
        animation: usize,
        node: usize,
        path: &str,
        values: &[[f32; N]],
    ) {
        let input = self.data.floats(&[[0.0], [0.5], [1.0]], Usage::Other);
        let output = self.data.floats(values, Usage::Other);
        let animation = &mut self.json["animations"][animation];
        animation["samplers"] = json!([{"input": input, "output": output}]);
        animation["channels"] = json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
    }

    pub fn model(self) -> Model {
        let glb = self.data.finish(self.json.as_object().unwrap().clone());
        Model::parse(&glb, "knight.glb".as_ref()).unwrap()
    }
}

pub fn edited(edit: impl FnOnce(&mut File)) -> Comparison {
    compare(Rig::Gltf(&File::with(|_| {})), Rig::Gltf(&File::with(edit)))
}
