//! Small rigs whose figures can be worked out by hand, and a folder to run in.

use std::fs;
use std::path::PathBuf;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::run::{Ran, rigfarm};

pub struct Farm(tempfile::TempDir);

impl Farm {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs a command line whose words hold no spaces.
    pub fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split(' '))
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        rigfarm_files::write_whole(&self.path(name), text.to_string().as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn rows(&self, out: &str) -> Vec<Value> {
        self.read(&format!("{out}/results.jsonl"))
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The `error` of a candidate's row, which is null if it was scored.
    #[track_caller]
    pub fn error_of(&self, out: &str, candidate: &str) -> Value {
        let rows = self.rows(out);
        let row = rows.iter().find(|row| row["candidate"] == candidate);
        row.unwrap_or_else(|| panic!("no row for {candidate}: {rows:?}"))["error"].clone()
    }

    /// Every file under a folder, with its bytes.
    pub fn tree(&self, name: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let mut files = Vec::new();
        let mut folders = vec![self.path(name)];
        while let Some(folder) = folders.pop() {
            for path in folder
                .read_dir()
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                match fs::read(&path) {
                    Ok(bytes) => files.push((
                        path.strip_prefix(self.path(name)).unwrap().to_owned(),
                        bytes,
                    )),
                    Err(_) => folders.push(path),
                }
            }
        }
        files.sort();
        files
    }

    /// Reference frames in `frames`, and in `tries` candidates of rank 1 to `count`, named out of order.
    pub fn with_ranked(count: usize) -> Self {
        let farm = Self::new();
        farm.write(
            "tries/white.atlas",
            "white.png\nsize: 4, 4\nwhite\nbounds: 0, 0, 4, 4\n",
        );
        RgbaImage::from_pixel(4, 4, Rgba([255; 4]))
            .save(farm.path("tries/white.png"))
            .unwrap();
        (0..count).for_each(|rank| farm.write(&ranked_name(rank), squares(rank * STEP)));
        farm.run(&format!(
            "render {} --viewport 0,0,16,16 --max 16 --out frames",
            ranked_name(0)
        ))
        .exits(0);
        farm
    }

    /// Writes [`puppet`], changed by `edit`, with its atlas and page.
    pub fn puppet(&self, folder: &str, edit: impl FnOnce(&mut Value)) {
        let mut rig = puppet();
        edit(&mut rig);
        self.write(&format!("{folder}/puppet.json"), rig);
        let regions = "body\nbounds: 2, 2, 28, 28\nhand\nbounds: 34, 2, 28, 28\n";
        self.write(
            &format!("{folder}/puppet.atlas"),
            format!("puppet.png\nsize: 64, 32\n{regions}"),
        );
        self.paint(folder, 40);
    }

    /// Writes `quad.gltf`, a textured triangle whose buffer and image are `quad.bin` and `quad.png`.
    pub fn model(&self, folder: &str) {
        let positions = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        let uvs = [0.0f32, 0.0, 1.0, 0.0, 0.0, 1.0];
        let buffer: Vec<u8> = positions
            .iter()
            .chain(&uvs)
            .flat_map(|number| number.to_le_bytes())
            .collect();
        let model = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": "quad.png"}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
                {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
            "buffers": [{"uri": "quad.bin", "byteLength": buffer.len()}],
        });
        self.write(&format!("{folder}/quad.gltf"), model);
        fs::write(self.path(&format!("{folder}/quad.bin")), buffer).unwrap();
        RgbaImage::from_pixel(4, 4, Rgba([200, 40, 40, 255]))
            .save(self.path(&format!("{folder}/quad.png")))
            .unwrap();
    }

    /// The puppet's page, with this much blue in the hand.
    pub fn paint(&self, folder: &str, blue: u8) {
        let texel = |x: u32, y: u32| {
            Rgba([
                (x * 23 % 200) as u8,
                (y * 17 % 200) as u8,
                if x < 32 { 160 } else { blue },
                255,
            ])
        };
        RgbaImage::from_fn(64, 32, texel)
            .save(self.path(&format!("{folder}/puppet.png")))
            .unwrap();
    }
}

/// Levels of error between one rank and the next.
pub const STEP: usize = 37;

pub fn ranked_name(rank: usize) -> String {
    format!("tries/{:03}.json", (rank * 71 + 50) % 101)
}

/// White squares of 100 px and of 1 px, which together lack `levels` of red. Their MAE is `levels / 3 / 101`.
pub fn squares(levels: usize) -> Value {
    let slot = |name, lack: usize| json!({"name": name, "bone": "root", "attachment": "white", "color": format!("{:02x}ffffff", 255 - lack)});
    let square = |centre: f64, side: u32| json!({"white": {"x": centre, "y": centre, "width": side, "height": side}});
    json!({
        "skeleton": {"spine": "4.3.0"},
        "bones": [{"name": "root"}],
        "slots": [slot("large", levels / 100), slot("small", levels % 100)],
        "skins": [{"name": "default", "attachments": {"large": square(6.0, 10), "small": square(13.5, 1)}}],
        "animations": {"still": {"bones": {"root": {"rotate": [{"time": 0.1}]}}}},
    })
}

/// A body and a hand, with two animations and a second skin.
fn puppet() -> Value {
    let square = |side: u32| json!({"width": side, "height": side});
    json!({
        "skeleton": {"spine": "4.3.0"},
        "bones": [{"name": "root"}, {"name": "arm", "parent": "root", "x": 40}],
        "slots": [{"name": "body", "bone": "root", "attachment": "body"}, {"name": "hand", "bone": "arm", "attachment": "hand"}],
        "skins": [
            {"name": "default", "attachments": {"body": {"body": square(40)}, "hand": {"hand": square(24)}}},
            {"name": "large", "attachments": {"hand": {"hand": square(30)}}},
        ],
        "animations": {
            "nod": {"bones": {"root": {"rotate": [{}, {"time": 0.1, "value": 5}]}}},
            "wave": {"bones": {"arm": {"rotate": [{}, {"time": 0.25, "value": 30}]}}},
        },
    })
}
