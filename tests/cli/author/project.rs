//! A scratch copy of the specs under `specs/`, to edit and build.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::run::{Ran, copy, in_checkout, rigfarm};

pub const CASES: [&str; 4] = ["meshes", "constraints", "slots", "cut"];

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        copy(&in_checkout("tests/cli/author/specs"), folder.path());
        Self(folder)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Runs a command line whose arguments hold no spaces.
    pub fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split_whitespace())
    }

    /// Builds a case into `out/CASE`.
    pub fn build(&self, case: &str, flags: &str) -> Ran {
        self.run(&format!("build --cuts cuts.json --cut {case} {flags}"))
    }

    /// Builds a case, and returns its skeleton.
    #[track_caller]
    pub fn skeleton(&self, case: &str) -> Value {
        self.build(case, "").exits(0);
        self.json(&format!("out/{case}/skeleton.json"))
    }

    pub fn text(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.text(file)).unwrap()
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), bytes).unwrap();
    }

    /// Replaces the first `old` in a file.
    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.text(file);
        assert!(text.contains(old), "{file} lacks {old}");
        self.write(file, text.replacen(old, new, 1));
    }

    /// Draws `images/NAME` from rows in which `#` is opaque, `scale` pixels to a character.
    pub fn draw(&self, name: &str, scale: u32, rows: &[&str]) {
        let alpha = |x: u32, y: u32| {
            if rows[(y / scale) as usize].as_bytes()[(x / scale) as usize] == b'#' {
                255
            } else {
                0
            }
        };
        let width = rows[0].len() as u32 * scale;
        let height = rows.len() as u32 * scale;
        image::RgbaImage::from_fn(width, height, |x, y| [9, 9, 9, alpha(x, y)].into())
            .save(self.path("images").join(name))
            .unwrap();
    }
}

/// Asserts that `got` has all that `want` states, numbers within 0.001. An object stands for some of an array's items.
#[track_caller]
pub fn assert_holds(want: &Value, got: &Value, way: &str) {
    match want {
        Value::Number(number) => {
            let near = got
                .as_f64()
                .is_some_and(|got| (got - number.as_f64().unwrap()).abs() <= 0.001);
            assert!(near, "{way} is {got}, not {want}");
        }
        Value::Array(items) => {
            assert_eq!(
                got.as_array().map(Vec::len),
                Some(items.len()),
                "{way} is {got}, not {want}"
            );
            items.iter().enumerate().for_each(|(index, item)| {
                assert_holds(item, &got[index], &format!("{way}.{index}"))
            });
        }
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            let got = key
                .parse::<usize>()
                .ok()
                .and_then(|index| got.get(index))
                .unwrap_or(&got[key]);
            assert_holds(member, got, &format!("{way}.{key}"));
        }),
        _ => assert_eq!(got, want, "{way}"),
    }
}
