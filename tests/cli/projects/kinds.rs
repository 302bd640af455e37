//! Every command is given every kind of rig. Each works, or says why that kind cannot.

use super::{Game, RED, skeleton};
use crate::run::{copy, in_checkout};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Export,
    Specs,
    Model,
}

/// Each rig lies alone in its folder.
const RIGS: [(&str, Kind); 12] = [
    ("json/hero.json", Kind::Export),
    ("json", Kind::Export),
    ("binary/hero.skel", Kind::Export),
    ("godot/hero.spine-json", Kind::Export),
    ("defold/hero.spinejson", Kind::Export),
    ("loose/hero.json", Kind::Export),
    ("built", Kind::Export),
    ("specs", Kind::Specs),
    ("specs/rig.json", Kind::Specs),
    ("model/figure.glb", Kind::Model),
    ("model", Kind::Model),
    ("avatar/figure.vrm", Kind::Model),
];

fn game() -> Game {
    let game = Game::new();
    let export = skeleton(&["head"]);
    for name in [
        "json/hero.json",
        "godot/hero.spine-json",
        "defold/hero.spinejson",
        "loose/hero.json",
    ] {
        game.write(name, &export);
    }
    for stem in ["json/hero", "godot/hero"] {
        game.atlas(stem, &["head"], RED);
    }
    for (from, to) in [
        ("ik.skel", "hero.skel"),
        ("shapes.atlas", "shapes.atlas"),
        ("shapes.png", "shapes.png"),
    ] {
        game.write(&format!("binary/{to}"), "");
        copy(
            &in_checkout("tests/synthetic/4.3").join(from),
            &game.at("binary").join(to),
        );
    }
    game.write("defold/hero.atlas", "images {\n  image: \"/head.png\"\n}\n")
        .image("defold/head.png", RED)
        .image("loose/images/head.png", RED)
        .image("specs/images/head.png", RED);
    game.run("ingest json/hero.json --out specs --images specs/images")
        .exits(0);
    game.run("build specs --copy-images --out built").exits(0);
    for name in ["model/figure.glb", "avatar/figure.vrm"] {
        game.write(name, "");
        copy(
            &in_checkout("reference/figure/rung/answer.glb"),
            &game.at(name),
        );
    }
    game
}

#[test]
fn the_commands_that_draw_or_describe_take_every_kind() {
    let game = game();
    for (at, (rig, _)) in RIGS.iter().enumerate() {
        let folder = rig.split('/').next().unwrap();
        let small = "--fps 4 --max 48";
        for line in [
            format!("info {rig}"),
            format!("sample {rig}"),
            format!("diff {rig} {rig}"),
            format!("render {rig} {small} --out out/{at}/frames"),
            format!("check {rig} --frames out/{at}/frames --gate"),
            format!("batch {rig} --frames out/{at}/frames --out out/{at}/batch"),
            format!("preview {rig} {small} --out out/{at}/preview.html"),
            format!("vote {rig} {rig} {small} --out out/{at}/ballot.html"),
            format!(
                "regress {folder} {small} --baseline out/{at}/baseline --accept --out out/{at}/regress"
            ),
        ] {
            let ran = game.run(&line);
            assert_eq!(ran.code, 0, "{line}: {ran:?}");
        }
    }
}

#[test]
fn the_commands_for_some_kinds_say_what_the_others_are() {
    let game = game();
    for (at, (rig, kind)) in RIGS.into_iter().enumerate() {
        let mut validate = format!("validate {rig}");
        if rig.starts_with("loose") {
            assert!(
                game.run(&validate)
                    .exits(2)
                    .stderr
                    .contains("it has no atlas")
            );
            validate += " --atlas loose/images";
        }
        for (line, kinds) in [
            (validate, &[Kind::Export, Kind::Specs][..]),
            (
                format!("ingest {rig} --out out/{at}/specs"),
                &[Kind::Export],
            ),
            (format!("build {rig} --out out/{at}/built"), &[Kind::Specs]),
            (format!("explain {rig}"), &[Kind::Specs]),
        ] {
            let ran = game.run(&line);
            let what_it_is = match kind {
                Kind::Export => "a Spine export",
                Kind::Specs => "a rig spec",
                Kind::Model => "a glTF model",
            };
            if kinds.contains(&kind) {
                assert_eq!(ran.code, 0, "{line}: {ran:?}");
            } else {
                assert!(
                    ran.code == 2 && ran.stderr.contains(what_it_is),
                    "{line}: {ran:?}"
                );
            }
        }
    }
}
