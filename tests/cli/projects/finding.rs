//! Which files are taken for rigs, what is said of the rest, and which settings hold.

use serde_json::{Value, json};

use super::{BLUE, Game, RED, skeleton};

fn paths(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|one| one["path"].as_str().unwrap())
        .collect()
}

fn game_with(rigs: &[&str]) -> Game {
    let game = Game::new();
    game.atlas("assets/pack", &["head", "arm"], RED);
    for rig in rigs {
        game.write(&format!("assets/{rig}"), skeleton(&["head", "arm"]));
    }
    game
}

#[test]
fn rigs_are_found_under_their_engines_names_and_other_files_are_not() {
    let rigs = [
        "a.json",
        "deep/er/b.spine-json",
        "deep/c.spinejson",
        "deep/D.JSON.txt",
    ];
    let game = game_with(&[&rigs[..], &[".git/e.json", "node_modules/f.json"]].concat());
    game.write("assets/package.json", json!({"name": "game"}))
        .write("assets/list.json", "[1, 2]");
    std::fs::copy(
        crate::run::in_checkout("reference/figure/figure.glb"),
        game.at("assets/avatar.vrm"),
    )
    .unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(game.at("assets"), game.at("assets/deep/circle")).unwrap();
    let inventory = game.run("info assets --all --json -").exits(0).json();
    assert_eq!(
        paths(&inventory["rigs"]),
        [
            "a.json",
            "avatar.vrm",
            "deep/D.JSON.txt",
            "deep/c.spinejson",
            "deep/er/b.spine-json"
        ]
    );
    assert_eq!(inventory["rigs"][4]["atlases"], json!(["pack.atlas"]));
    assert_eq!(inventory["passedOver"], json!([]));
}

#[test]
fn every_run_over_a_folder_names_what_it_passed_over() {
    let game = game_with(&["a.json", "b.json", "old/a.json.bak", "drafts/c.json"]);
    game.write("assets/hero.spine", "project")
        .write("assets/notes/cut.json", "{oops")
        .write("assets/rigfarm.toml", "exclude = 'drafts'")
        .atlas("assets/ui/buttons", &["ok"], BLUE);
    let passed_over = [
        "drafts/c.json",
        "hero.spine",
        "notes/cut.json",
        "old/a.json.bak",
        "ui/buttons.atlas",
    ];
    assert_eq!(
        paths(&game.run("info assets --json -").exits(0).json()["passedOver"]),
        passed_over
    );
    game.run("render assets/a.json --max 32 --out frames")
        .exits(0);
    for line in [
        "info assets",
        "render assets --max 32 --out sheets",
        "regress assets --baseline baseline --accept",
        "batch assets --frames frames --out ranked",
    ] {
        let ran = game.run(line);
        let said = format!("{}{}", ran.stdout, ran.stderr);
        for path in passed_over {
            assert!(said.contains(path), "{line} does not name {path}: {said}");
        }
    }
}

#[test]
fn a_broken_rig_beside_an_atlas_and_a_build_without_its_skeleton_are_rigs() {
    let game = Game::new();
    game.write("b/x.json", "")
        .write("b/x.atlas", "")
        .write("c/skeleton.atlas", "");
    let inventory = game.run("info . --json -").json();
    assert_eq!(paths(&inventory["rigs"]), ["b/x.json", "c/skeleton.json"]);
    assert_eq!(inventory["rigs"][0]["drawable"], false);
}

#[test]
fn the_inventory_of_a_project_decodes_no_page() {
    let game = game_with(&["a.json", "b.json"]);
    let page = std::fs::read(game.at("assets/pack.png")).unwrap();
    // The header and the start of the pixels.
    std::fs::write(game.at("assets/pack.png"), &page[..48]).unwrap();
    assert_eq!(
        game.run("info assets --json -").exits(0).json()["rigs"][0]["drawable"],
        true
    );
    assert!(game.run("render assets/a.json").stderr.contains("bad-page"));
}

#[test]
fn the_nearest_settings_serve_every_command_and_flags_win() {
    let game = game_with(&["cast/a.json", "b.json"]);
    game.write(
        "assets/rigfarm.toml",
        "background = '0000c8'\nsize = 40\n[[rig]]\nmatch = 'cast'\nfps = 8",
    );
    game.run("render assets/cast/a.json --out one").exits(0);
    game.run("render assets --out all").exits(0);
    for folder in ["one", "all/cast_a"] {
        let picture = game.picture(&format!("{folder}/walk@8fps/f0000.png"));
        assert_eq!((picture.width(), picture.get_pixel(0, 0).0), (40, BLUE));
    }
    assert!(game.at("all/b/walk").exists());
    assert_eq!(
        game.run("sample assets/cast --animation walk")
            .exits(0)
            .json()["fps"],
        8.0
    );
    game.run("render assets/cast --fps 12 --background white --out flags")
        .exits(0);
    assert_eq!(
        game.picture("flags/walk/f0000.png").get_pixel(0, 0).0,
        [255; 4]
    );

    game.write("assets/rigfarm.toml", "backgruond = 'white'");
    for line in [
        "render assets/b.json",
        "info assets",
        "preview assets/b.json",
        "validate assets/b.json",
    ] {
        assert!(
            game.run(line)
                .exits(2)
                .stderr
                .contains(r#"did you mean "background""#),
            "{line}"
        );
    }
}
