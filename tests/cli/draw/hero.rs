//! A rig of three parts with the skin `gold`, and three animations of one second: `idle`, `wave` and `moves/run`.
//!
//! `wave.gif` and `wave-lossy.webp` beside it are its `wave` at 12 fps, as ImageMagick encodes it.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::run::{Ran, copy, in_checkout, rigfarm};

/// A folder with the rig in `rig`.
pub struct Hero(tempfile::TempDir);

impl Hero {
    pub fn new() -> Self {
        let hero = Self(tempfile::tempdir().unwrap());
        copy(&in_checkout("tests/cli/draw/hero"), &hero.path("rig"));
        hero
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A path whose folder exists.
    pub fn place(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.path(name)
    }

    pub fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split_whitespace())
    }

    pub fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Writes the rig with a change into another folder.
    pub fn variant(&self, folder: &str, change: impl FnOnce(&mut Value)) {
        let mut skeleton = self.read("rig/hero.json");
        change(&mut skeleton);
        fs::write(
            self.place(&format!("{folder}/hero.json")),
            skeleton.to_string(),
        )
        .unwrap();
        for name in ["hero.atlas", "hero.png"] {
            copy(&self.path("rig").join(name), &self.path(folder).join(name));
        }
    }

    /// Writes a variant whose `wave` takes `seconds`.
    pub fn retimed(&self, folder: &str, seconds: f64) {
        self.variant(folder, |rig| {
            for key in rig["animations"]["wave"]["bones"]["arm"]["rotate"]
                .as_array_mut()
                .unwrap()
            {
                key["time"] = (key["time"].as_f64().unwrap_or(0.0) * seconds).into();
            }
        });
    }

    /// The frames of one animation, from `render` with some arguments.
    pub fn frames(&self, arguments: &str) -> Vec<PathBuf> {
        self.run(&format!(
            "render {arguments} --max 96 --no-sheets --out drawn"
        ))
        .exits(0);
        let set = &self.read("drawn/frames.json")["sets"][0];
        let folder = self.path("drawn").join(set["dir"].as_str().unwrap());
        (0..set["sampled"].as_u64().unwrap())
            .map(|index| folder.join(format!("f{index:04}.png")))
            .collect()
    }

    /// Saves frames as a numbered run: `#` in the pattern is the number, and its extension is the format.
    pub fn save(&self, frames: &[PathBuf], pattern: &str, first: usize) {
        for (index, frame) in frames.iter().enumerate() {
            let picture = image::open(frame).unwrap().into_rgb8();
            let path = self.place(&pattern.replace('#', &format!("{:02}", first + index)));
            if pattern.ends_with(".jpg") {
                let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
                    fs::File::create(path).unwrap(),
                    92,
                );
                picture.write_with_encoder(encoder).unwrap();
            } else {
                picture.save(path).unwrap();
            }
        }
    }

    /// The report of a check that passes the gate with nothing to say against the rig.
    #[track_caller]
    pub fn passes(&self, arguments: &str) -> Value {
        let report = self
            .run(&format!("check {arguments} --gate --json -"))
            .exits(0)
            .json();
        assert_eq!(report["findings"], serde_json::json!([]), "{arguments}");
        report
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, code: i32, words: &str) {
        let refusal = self.run(line).exits(code).stderr;
        assert!(refusal.contains(words), "{line}: {refusal}");
    }

    /// The rows of a batch's results, best first.
    pub fn rows(&self, out: &str) -> Vec<Value> {
        let lines = fs::read_to_string(self.path(out).join("results.jsonl")).unwrap();
        lines
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}
