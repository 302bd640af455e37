//! Building a test's file.

use glam::DVec3;
use rigfarm_gltf::{GlbBuilder, GltfError, Model, Usage};
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// One node that shows one triangle, until a test changes it.
pub struct File {
    pub data: GlbBuilder,
    pub json: Value,
}

impl File {
    pub fn new() -> Self {
        let mut data = GlbBuilder::default();
        let primitive =
            json!({"attributes": {"POSITION": data.floats(&TRIANGLE, Usage::Vertices)}});
        let json = json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": [primitive]}]});
        Self { data, json }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, elements: &[[f32; N]]) {
        let accessor = self.data.floats(elements, Usage::Vertices);
        self.primitive()["attributes"][name] = accessor.into();
    }

    /// Makes one animation of one channel on node 0.
    pub fn animate<const N: usize>(
        &mut self,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let input = self.data.floats::<1>(times.as_chunks().0, Usage::Other);
        let output = self.data.floats(values, Usage::Other);
        self.json["animations"] = json!([{
            "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        }]);
    }

    /// Binds the triangle to two joints, `a` moved by (10, 0, 0) and `b` by (0, 20, 0), under a node that is far away.
    pub fn skin(&mut self, weights: [[f32; 2]; 3]) {
        self.json["nodes"] = json!([
            {"mesh": 0, "skin": 0, "translation": [0, 0, 99]},
            {"name": "a", "translation": [10, 0, 0]},
            {"name": "b", "translation": [0, 20, 0]},
        ]);
        self.json["skins"] = json!([{"joints": [1, 2]}]);
        let joints = self.data.integers(&[[0, 1, 0, 0]; 3], Usage::Vertices);
        self.primitive()["attributes"]["JOINTS_0"] = joints.into();
        self.attribute("WEIGHTS_0", &weights.map(|[a, b]| [a, b, 0.0, 0.0]));
    }

    pub fn glb(self) -> Vec<u8> {
        self.data.finish(self.json.as_object().unwrap().clone())
    }

    /// The JSON, with its accessors, and the binary chunk.
    pub fn split(self) -> (Value, Vec<u8>) {
        split(&self.glb())
    }

    pub fn parse(self) -> Result<Model, GltfError> {
        Model::parse(&self.glb(), "test.glb".as_ref())
    }

    pub fn model(self) -> Model {
        self.parse().unwrap()
    }
}

pub fn split(glb: &[u8]) -> (Value, Vec<u8>) {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    (
        serde_json::from_slice(&glb[20..end]).unwrap(),
        glb[end + 8..].to_vec(),
    )
}

pub fn sample(model: &Model, fps: f64) -> Value {
    let animation = (!model.animations().is_empty()).then_some(0);
    serde_json::to_value(model.sample(animation, fps).unwrap()).unwrap()
}

/// One vertex of the first primitive, in every frame.
pub fn track(model: &Model, fps: f64, vertex: usize) -> Vec<DVec3> {
    let point = |frame: &Value| {
        DVec3::from(
            [0, 1, 2].map(|axis| frame["positions"][0][3 * vertex + axis].as_f64().unwrap()),
        )
    };
    sample(model, fps)["frames"]
        .as_array()
        .unwrap()
        .iter()
        .map(point)
        .collect()
}

#[track_caller]
pub fn assert_near(got: DVec3, want: [f64; 3]) {
    assert!(got.distance(want.into()) < 1e-5, "got {got}, want {want:?}");
}

/// A PNG of one row.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
