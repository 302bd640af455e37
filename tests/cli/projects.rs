//! Folders as games keep them: what is found in them, and what every command makes of it.

mod art;
mod finding;
mod kinds;
mod pictures;

use std::fs;
use std::path::PathBuf;

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::run::{Ran, rigfarm};

const RED: [u8; 4] = [200, 0, 0, 255];
const GREEN: [u8; 4] = [0, 200, 0, 255];
const BLUE: [u8; 4] = [0, 0, 200, 255];

/// A row of 10-unit squares, one for each region, that slides 10 units in `walk`.
fn skeleton(regions: &[&str]) -> Value {
    let slots = regions
        .iter()
        .map(|name| json!({"name": name, "bone": "root", "attachment": name}));
    let squares = regions.iter().enumerate().map(|(at, name)| {
        (
            name.to_string(),
            json!({*name: {"x": 10 * at, "width": 10, "height": 10}}),
        )
    });
    json!({
        "skeleton": {"spine": "4.3.13"},
        "bones": [{"name": "root"}],
        "slots": Vec::from_iter(slots),
        "skins": [{"name": "default", "attachments": serde_json::Map::from_iter(squares)}],
        "animations": {"walk": {"bones": {"root": {"translate": [{}, {"time": 0.25, "x": 10}]}}}},
    })
}

struct Game(tempfile::TempDir);

impl Game {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl ToString) -> &Self {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), text.to_string()).unwrap();
        self
    }

    fn image(&self, name: &str, colour: [u8; 4]) -> &Self {
        self.write(name, "");
        RgbaImage::from_pixel(10, 10, Rgba(colour))
            .save(self.at(name))
            .unwrap();
        self
    }

    /// `STEM.atlas`, and one page of one colour that all its regions share.
    fn atlas(&self, stem: &str, regions: &[&str], colour: [u8; 4]) -> &Self {
        let page = stem.rsplit('/').next().unwrap();
        let regions = String::from_iter(
            regions
                .iter()
                .map(|name| format!("{name}\nbounds: 0, 0, 10, 10\n")),
        );
        self.write(
            &format!("{stem}.atlas"),
            format!("{page}.png\nsize: 10, 10\nfilter: Linear, Linear\n{regions}"),
        )
        .image(&format!("{stem}.png"), colour)
    }

    fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split_whitespace())
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&fs::read_to_string(self.at(name)).unwrap()).unwrap()
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.at(name)).unwrap().into_rgba8()
    }

    /// The colour at the middle of each of a rig's first two squares.
    #[track_caller]
    fn colours(&self, rig_and_flags: &str) -> [[u8; 4]; 2] {
        self.run(&format!(
            "render {rig_and_flags} --viewport=-5,-5,20,10 --max 20 --out .frames"
        ))
        .exits(0);
        let picture = self.picture(".frames/walk/f0000.png");
        [5, 15].map(|x| picture.get_pixel(x, 5).0)
    }
}
