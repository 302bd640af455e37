//! `merge` refuses shards that were made from different states of any file of any rig.

use std::fs;

use image::{Rgba, RgbaImage};

use super::rigs::Farm;
use crate::run::{copy, in_checkout};

const SHARDS: usize = 4;

/// An export, a model and a spec pair, so that one shard has none of them.
fn assets() -> Farm {
    let farm = Farm::new();
    farm.puppet("assets/puppet", |_| {});
    farm.model("assets/model");
    copy(
        &in_checkout("reference/2-clock/answer"),
        &farm.path("assets/clock/answer"),
    );
    copy(
        &in_checkout("reference/2-clock/images"),
        &farm.path("assets/clock/images"),
    );
    farm.run("render assets/puppet --max 16 --out frames")
        .exits(0);
    farm
}

/// Changes a file and leaves it readable.
fn touch_up(farm: &Farm, file: &str) {
    let path = farm.path(file);
    if file.ends_with(".png") {
        let mut image: RgbaImage = image::open(&path).unwrap().into_rgba8();
        image.put_pixel(2, 2, Rgba([1, 2, 3, 255]));
        image.save(&path).unwrap();
    } else {
        fs::write(&path, [fs::read(&path).unwrap(), b"\n".to_vec()].concat()).unwrap();
    }
}

fn assert_stale_shards_are_refused(command: &str) {
    let farm = assets();
    let shard = |index: usize| {
        let ran = farm.run(&format!(
            "{command} --shard {index}/{SHARDS} --out shards/{index} --backend cpu"
        ));
        assert!(ran.code <= 1, "{ran:?}");
    };
    (1..=SHARDS).for_each(shard);
    farm.run("merge shards --out merged").exits(1);
    for file in [
        "puppet/puppet.png",
        "puppet/puppet.atlas",
        "model/quad.bin",
        "model/quad.png",
        "clock/images/bird.png",
    ] {
        let file = format!("assets/{file}");
        let original = fs::read(farm.path(&file)).unwrap();
        touch_up(&farm, &file);
        shard(SHARDS);
        assert!(
            farm.run("merge shards --out merged")
                .exits(3)
                .stderr
                .contains("the rigs were changed"),
            "{file}"
        );
        fs::write(farm.path(&file), original).unwrap();
    }
    shard(SHARDS);
    farm.run("merge shards --out merged").exits(1);
}

#[test]
fn of_a_batch() {
    assert_stale_shards_are_refused("batch assets --frames frames");
}

#[test]
fn of_a_regress() {
    assert_stale_shards_are_refused("regress assets --max 16 --baseline baseline");
}
