//! A file that Git LFS has not fetched is called a pointer, whichever file it is and whichever command reads it.

use std::fs;

use serde_json::json;

use super::rigs::Farm;
use crate::run::{copy, in_checkout};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:abab\nsize 1234\n";

/// Runs each command with a pointer in place of `file`, and then puts the file back.
#[track_caller]
fn assert_named(farm: &Farm, file: &str, commands: &[&str]) {
    let original = fs::read(farm.path(file)).unwrap();
    fs::write(farm.path(file), POINTER).unwrap();
    let expected = format!("{} is a Git LFS pointer", file.rsplit('/').next().unwrap());
    for command in commands {
        let ran = farm.run(command);
        assert!(ran.code != 0, "{file}, {command}: {ran:?}");
        assert!(
            format!("{}{}", ran.stdout, ran.stderr).contains(&expected),
            "{file}, {command}: {ran:?}"
        );
    }
    fs::write(farm.path(file), original).unwrap();
}

#[test]
fn a_pointer_among_an_exports_files_or_its_frames_is_named() {
    let farm = Farm::new();
    farm.puppet("rig", |_| {});
    farm.run("render rig --max 32 --out frames").exits(0);
    let readers = [
        "render rig --out drawn",
        "validate rig",
        "check rig --frames frames",
        "batch rig --frames frames --out ranking",
        "regress rig --baseline baseline --out report",
    ];
    for file in ["rig/puppet.json", "rig/puppet.atlas", "rig/puppet.png"] {
        assert_named(&farm, file, &readers);
    }
    for file in ["frames/frames.json", "frames/wave/f0001.png"] {
        assert_named(&farm, file, &readers[2..4]);
    }
    assert_named(&farm, "frames/wave/contact.png", &readers[3..4]);
}

#[test]
fn a_pointer_among_specs_or_their_art_is_named() {
    let farm = Farm::new();
    copy(
        &in_checkout("reference/2-clock/answer"),
        &farm.path("clock/answer"),
    );
    copy(
        &in_checkout("reference/2-clock/images"),
        &farm.path("clock/images"),
    );
    let readers = [
        "build --rig clock/answer/rig.json --motion clock/answer/motion.json --out built",
        "regress clock --baseline baseline --out report",
    ];
    for file in [
        "clock/answer/rig.json",
        "clock/answer/motion.json",
        "clock/images/bird.png",
    ] {
        assert_named(&farm, file, &readers);
    }
}

#[test]
fn a_pointer_among_a_models_files_is_named() {
    let farm = Farm::new();
    farm.model("model");
    for file in ["model/quad.gltf", "model/quad.bin", "model/quad.png"] {
        assert_named(
            &farm,
            file,
            &[
                "render model --out drawn",
                "regress model --baseline baseline --out report",
            ],
        );
    }
}

#[test]
fn a_pointer_in_a_baseline_or_in_place_of_the_settings_is_named() {
    let farm = Farm::new();
    farm.puppet("rig", |_| {});
    farm.write("rig/rigfarm.toml", "");
    let regress = "regress rig --max 32 --baseline baseline --out report";
    farm.run(&format!("{regress} --accept")).exits(0);
    farm.puppet("rig", |rig| rig["bones"][1]["x"] = json!(39));
    let stored = farm.tree("baseline/files").into_iter();
    let stored = stored.map(|(name, _)| format!("baseline/files/{}", name.display()));
    for file in ["rig/rigfarm.toml", "baseline/baseline.json"]
        .map(String::from)
        .into_iter()
        .chain(stored)
    {
        assert_named(&farm, &file, &[regress]);
    }
}
