//! Compiling a test's spec, and playing the GLB.

use std::path::PathBuf;
use std::sync::LazyLock;

use glam::{DAffine3, DQuat, DVec3};
use rigfarm_clip::{Batch, Compiler, FPS, Library, SpecFile};
use rigfarm_gltf::{Model, NodePoses};
use serde_json::{Value, json};

pub fn figure_folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../reference/figure"]
        .iter()
        .collect()
}

pub static FIGURE: LazyLock<Model> =
    LazyLock::new(|| Model::open(&figure_folder().join("figure.glb")).unwrap());
pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::new(std::slice::from_ref(&FIGURE)).unwrap());

/// A one-second clip named `Test` on the idle pose, with `fields` laid over it. A null removes a field.
pub fn spec(fields: Value) -> SpecFile {
    let mut spec = json!({"name": "Test", "duration": 1, "base": "idle"})
        .as_object()
        .unwrap()
        .clone();
    spec.extend(fields.as_object().unwrap().clone());
    spec.retain(|_, value| !value.is_null());
    SpecFile::new("test.json", Value::from(spec).to_string())
}

pub fn compile(spec: SpecFile) -> Batch {
    Compiler::new(&LIBRARY, None).unwrap().compile(&[spec])
}

/// The clips of a spec that must pass, with the library's ranges lifted.
#[track_caller]
pub fn play_all(mut fields: Value) -> Vec<Played> {
    fields["expect"] = json!({"rom": 360});
    Played::all(&compile(spec(fields)))
}

#[track_caller]
pub fn play(fields: Value) -> Played {
    play_all(fields).remove(0)
}

/// The idle pose after one `set`.
#[track_caller]
pub fn posed(set: Value) -> Played {
    play(json!({"keys": [{"f": 0, "set": set}], "ground": false}))
}

/// Every node's world matrix in every frame of one clip.
pub struct Played {
    pub name: String,
    pub frames: Vec<Vec<DAffine3>>,
}

impl Played {
    #[track_caller]
    pub fn all(batch: &Batch) -> Vec<Self> {
        assert!(batch.report().ok, "{}", batch.report());
        let model = Model::parse(&batch.to_glb().unwrap(), "test.glb".as_ref()).unwrap();
        model
            .animations()
            .iter()
            .map(|animation| Self::of(&model, &animation.name))
            .collect()
    }

    pub fn of(model: &Model, name: &str) -> Self {
        let index = model.find_animation(name).unwrap();
        let mut posture = NodePoses::default();
        let frame = |frame: usize| {
            model.pose(
                Some(index),
                f64::from((frame as f64 / FPS) as f32),
                &mut posture,
            );
            posture.worlds.clone()
        };
        let last = (model.animations()[index].duration() * FPS).round() as usize;
        Self {
            name: name.to_owned(),
            frames: (0..=last).map(frame).collect(),
        }
    }

    pub fn last(&self) -> usize {
        self.frames.len() - 1
    }

    fn world(&self, joint: &str, frame: usize) -> DAffine3 {
        self.frames[frame][FIGURE
            .nodes()
            .iter()
            .position(|node| node.name == joint)
            .unwrap()]
    }

    pub fn at(&self, joint: &str, frame: usize) -> DVec3 {
        self.world(joint, frame).translation
    }

    /// The way that a bone points.
    pub fn tip(&self, joint: &str, frame: usize) -> DVec3 {
        self.world(joint, frame).y_axis
    }

    pub fn rotation(&self, joint: &str, frame: usize) -> DQuat {
        self.world(joint, frame).to_scale_rotation_translation().1
    }

    /// Degrees that a joint has turned in the world since frame 0.
    pub fn turned(&self, joint: &str, frame: usize) -> f64 {
        self.rotation(joint, frame)
            .angle_between(self.rotation(joint, 0))
            .to_degrees()
    }

    /// Metres that a joint has risen since frame 0.
    pub fn risen(&self, joint: &str, frame: usize) -> f64 {
        self.at(joint, frame).y - self.at(joint, 0).y
    }

    /// The farthest that a joint gets from where it is on the first of these frames.
    pub fn wander(&self, joint: &str, frames: std::ops::RangeInclusive<usize>) -> f64 {
        let start = self.at(joint, *frames.start());
        frames
            .map(|frame| self.at(joint, frame).distance(start))
            .fold(0.0, f64::max)
    }

    /// The largest distance between a node in this clip's `frame` and in the other's.
    pub fn gap(&self, frame: usize, other: &Self, its_frame: usize) -> f64 {
        let pairs = self.frames[frame].iter().zip(&other.frames[its_frame]);
        pairs
            .map(|(a, b)| a.translation.distance(b.translation))
            .fold(0.0, f64::max)
    }
}

#[track_caller]
pub fn assert_close(got: f64, want: f64, within: f64) {
    assert!(
        (got - want).abs() <= within,
        "got {got}, want {want} ± {within}"
    );
}
