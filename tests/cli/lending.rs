//! Clips that lie in other files than their body.

use std::fs;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::run::{Ran, in_checkout, rigfarm};

/// The strip of the compressed twins, with its JSON edited.
fn write(folder: &TempDir, name: &str, edit: impl Fn(&mut Value)) {
    let plain = fs::read(in_checkout("tests/synthetic/gltf/plain.glb")).unwrap();
    let end = 20 + u32::from_le_bytes(plain[12..16].try_into().unwrap()) as usize;
    let mut document: Value = serde_json::from_slice(&plain[20..end]).unwrap();
    let path = folder.path().join(name);
    document["buffers"][0]["uri"] = json!("strip.bin");
    edit(&mut document);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path.with_file_name("strip.bin"), &plain[end + 8..]).unwrap();
    fs::write(path, document.to_string()).unwrap();
}

fn body(document: &mut Value) {
    document["animations"] = json!([]);
}

fn clips(document: &mut Value) {
    document["meshes"] = json!([]);
    document["nodes"][2] = json!({"name": "strip"});
}

/// A whole model, and the same as a body and a file of clips.
fn game() -> TempDir {
    let folder = tempdir().unwrap();
    write(&folder, "whole/whole.gltf", |_| {});
    write(&folder, "assets/hero.gltf", body);
    write(&folder, "assets/moves/bend.gltf", clips);
    fs::write(folder.path().join("assets/rigfarm.toml"), "").unwrap();
    folder
}

fn run(folder: &TempDir, line: &str) -> Ran {
    rigfarm(folder.path(), line.split(' '))
}

fn frame(folder: &TempDir, candidate: &str) -> Vec<u8> {
    run(
        folder,
        &format!("render {candidate} --animation 0 --max 48 --out frames"),
    )
    .exits(0);
    fs::read(folder.path().join("frames/bend/f0008.png")).unwrap()
}

#[test]
fn a_body_and_its_clips_draw_as_the_whole_model_however_they_are_named() {
    let folder = game();
    let whole = frame(&folder, "whole/whole.gltf");
    for parted in [
        "assets/hero.gltf --clips assets/moves",
        "assets/moves/bend.gltf",
    ] {
        assert!(frame(&folder, parted) == whole, "{parted}");
    }
    let lent = "assets/hero.gltf --clips assets/moves/bend.gltf";
    run(&folder, &format!("check {lent} --frames frames --gate")).exits(0);
    let [lent, own] = [lent, "whole/whole.gltf"]
        .map(|one| run(&folder, &format!("sample {one} --animation 0")).exits(0));
    assert_eq!(lent.stdout, own.stdout);
    let refused = run(&folder, "render whole/whole.gltf --clips assets/hero.gltf").exits(2);
    assert!(
        refused.stderr.contains("error[no-clips]"),
        "{}",
        refused.stderr
    );
}

#[test]
fn the_nearest_body_plays_them_unless_the_settings_name_another() {
    let folder = game();
    write(&folder, "assets/far/away/twin.gltf", body);
    write(&folder, "assets/moves/stranger.gltf", |document| {
        body(document);
        document["nodes"][1]["name"] = json!("fin");
    });
    let body_of_clips = || {
        let rigs = run(&folder, "info assets --json -").exits(0).json()["rigs"].take();
        let mut bodies = rigs.as_array().unwrap().iter().map(|rig| &rig["body"]);
        bodies.find(|body| !body.is_null()).cloned()
    };
    assert_eq!(body_of_clips(), Some(json!("hero.gltf")));
    let settings = "[[rig]]\nmatch = 'bend'\nbody = 'twin.gltf'";
    write(&folder, "assets/moves/twin.gltf", |_| {});
    write(&folder, "assets/moves/other.gltf", body);
    fs::write(folder.path().join("assets/rigfarm.toml"), settings).unwrap();
    assert_eq!(body_of_clips(), Some(json!("moves/twin.gltf")));
}

#[test]
fn without_a_body_the_skeleton_is_drawn_with_a_warning() {
    let folder = game();
    fs::remove_file(folder.path().join("assets/hero.gltf")).unwrap();
    let ran = run(
        &folder,
        "render assets/moves/bend.gltf --max 48 --out bones",
    )
    .exits(0);
    assert!(
        ran.stderr.contains("its skeleton is drawn"),
        "{}",
        ran.stderr
    );
}

#[test]
fn regress_sees_a_change_to_the_clips_or_to_their_body() {
    let folder = game();
    let regress = "regress assets --baseline baseline --max 48 --out report";
    run(&folder, &format!("{regress} --accept")).exits(0);
    run(&folder, &format!("{regress} --redraw")).exits(0);
    let changed = || {
        run(&folder, regress).exits(1);
        let results = fs::read_to_string(folder.path().join("report/results.jsonl")).unwrap();
        let is_ours =
            |line: &&str| line.contains("moves/bend.gltf") && line.contains("\"changed\"");
        results.lines().filter(is_ours).count()
    };
    write(&folder, "assets/moves/bend.gltf", |document| {
        clips(document);
        document["animations"][0]["samplers"][0]["interpolation"] = json!("STEP");
    });
    assert_eq!(changed(), 1);
    run(&folder, &format!("{regress} --accept")).exits(0);
    write(&folder, "assets/hero.gltf", |document| {
        body(document);
        document["nodes"][1]["translation"] = json!([0.3, 1, 0]);
    });
    assert!(changed() > 0);
}

#[test]
fn a_folder_and_a_preview_open_on_the_three_quarter_view() {
    let folder = game();
    run(&folder, "render assets --all --max 32 --out sheets").exits(0);
    assert!(
        folder
            .path()
            .join("sheets/moves_bend/bend@three-quarter")
            .is_dir()
    );
    let page = run(
        &folder,
        "preview assets/hero.gltf --clips assets/moves --animation 0 --max 32 --out -",
    )
    .exits(0);
    let place = |view: &str| page.stdout.find(&format!("\"view\":\"{view}\"")).unwrap();
    assert!(place("three-quarter") < place("left") && place("left") < place("right"));
}
