//! `render`'s exports, `preview` and `vote`. What the pages do in a browser is tested in `tests/browser`.

mod exports;
mod folders;
mod pages;

use std::fs;
use std::path::Path;

use image::RgbaImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run::{Ran, in_checkout, rigfarm};

const HOSTILE: &str = "</script><!--=1+1 $(x) #%41";

/// An arrow that goes out `reach` units and back in `swing`, with a tile on a spring. In `go` it does not come back.
fn skeleton(reach: f64) -> Value {
    let slide = |keys: Value| json!({"bones": {"arm": {"translate": keys}}});
    json!({
        "skeleton": {"spine": "4.3.13"},
        "bones": [{"name": "root"}, {"name": "arm", "parent": "root"}, {"name": "bob", "parent": "arm", "y": 40}],
        "slots": [{"name": "arm", "bone": "arm", "attachment": "arrow"}, {"name": "bob", "bone": "bob", "attachment": "tile"}],
        "skins": [{"name": "default", "attachments": {
            "arm": {"arrow": {"width": 60, "height": 20}},
            "bob": {"tile": {"width": 24, "height": 24}},
        }}],
        "animations": {
            "swing": slide(json!([{}, {"time": 0.5, "x": reach}, {"time": 0.95}, {"time": 1}])),
            "go": slide(json!([{}, {"time": 0.5, "x": reach}])),
        },
    })
}

/// Writes a skeleton with its atlas and page.
fn put(path: &Path, skeleton: &Value) {
    let folder = path.parent().unwrap();
    fs::create_dir_all(folder).unwrap();
    for name in ["shapes.atlas", "shapes.png"] {
        fs::copy(
            in_checkout("tests/synthetic/4.3").join(name),
            folder.join(name),
        )
        .unwrap();
    }
    fs::write(path, skeleton.to_string()).unwrap();
}

/// A folder with `a.json` and `b.json`, which differ.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        put(&desk.at("a.json"), &skeleton(80.0));
        put(&desk.at("b.json"), &skeleton(90.0));
        desk
    }

    fn at(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split(' '))
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.at(name)).unwrap().into_rgba8()
    }

    fn frame(&self, set: &str, index: usize) -> RgbaImage {
        self.picture(&format!("{set}/f{index:04}.png"))
    }

    /// A block of JSON in a page.
    fn embedded(&self, page: &str, id: &str) -> Value {
        let html = self.text(page);
        let (_, rest) = html.split_once(&format!("id=\"{id}\">")).unwrap();
        serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
    }
}
