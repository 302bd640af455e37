//! Opening Spine candidates, and `sample` and `info`.

mod commands;
mod damage;
mod official;
mod ordinary;

use std::fs;
use std::path::{Path, PathBuf};

const SKELETON: &str = r#"{
  "skeleton": {"spine": "4.3.13"},
  "bones": [{"name": "root"}],
  "slots": [{"name": "body", "bone": "root", "attachment": "art"}, {"name": "hat", "bone": "root", "attachment": "art"}],
  "skins": [
    {"name": "default", "attachments": {"body": {"art": {"width": 8, "height": 8}}, "hat": {"art": {"type": "point"}}}},
    {"name": "騎士", "attachments": {"hat": {"art": {"y": 8, "width": 8, "height": 8}}}}
  ],
  "animations": {
    "left": {"bones": {"root": {"translate": [{"x": -10}, {"time": 1, "x": -10}]}}},
    "right": {"bones": {"root": {"translate": [{"x": 30}, {"time": 1, "x": 30}]}}}
  }
}"#;
const ATLAS: &str = "hero.png\nsize: 16, 16\nart\n\tbounds: 2, 2, 8, 8\n";

fn synthetic() -> PathBuf {
    crate::run::in_checkout("tests/synthetic")
}

struct Folder(tempfile::TempDir);

impl Folder {
    /// A clean export: `hero.json`, `hero.atlas` and `hero.png`.
    fn hero() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        ordinary::paint_page(
            folder
                .write("hero.json", SKELETON)
                .write("hero.atlas", ATLAS),
        );
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, content))
            .unwrap();
        self
    }

    fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path().join(from), self.path().join(to)).unwrap();
        self
    }
}
