//! `render` on a folder of rigs.

use std::fs;

use serde_json::json;

use super::{Desk, put, skeleton};

#[test]
fn every_rig_is_drawn_and_a_broken_one_is_listed_and_fails_the_run() {
    let desk = Desk::new();
    let mut dressed = skeleton(50.0);
    dressed["skins"][0]["name"] = json!("red");
    put(&desk.at("assets/one/skeleton.json"), &skeleton(80.0));
    put(&desk.at("assets/two/deep/dressed.json"), &dressed);
    put(&desk.at("assets/.trash/old.json"), &skeleton(80.0));
    fs::write(
        desk.at("assets/broken.json"),
        r#"{"skeleton": {"spine": "4.3.13"}, "bones": ["#,
    )
    .unwrap();
    let ran = desk
        .run("render assets --all --max 32 --gif --out out")
        .exits(1);
    assert!(
        ran.stderr.contains("broken.json") && ran.stdout.contains("1 of 3"),
        "{ran:?}"
    );
    let exhibits = &desk.embedded("out/index.html", "data")["exhibits"];
    assert_eq!(
        (&exhibits[0]["name"], &exhibits[0]["findings"][0]["tone"]),
        (&json!("broken.json"), &json!("bad"))
    );
    assert_eq!(exhibits[1]["sheets"][0]["picture"], "./one/go/contact.png");
    assert_eq!(
        exhibits[1]["sheets"][0]["links"],
        json!([["go.gif", "./one/go/go.gif"]])
    );
    assert_eq!(desk.json("out/two_deep_dressed/frames.json")["skin"], "red");
    assert!(exhibits[3].is_null() && !desk.at("out/broken").exists());

    fs::remove_file(desk.at("assets/broken.json")).unwrap();
    desk.run("render assets --max 32 --animation go --out out")
        .exits(0);
    assert!(desk.at("out/one/go/f0000.png").exists() && !desk.at("out/one/swing").exists());
    assert!(
        desk.run("render assets --animation fly --out out")
            .exits(2)
            .stderr
            .contains("no rig in assets")
    );
}

#[test]
fn the_users_own_index_is_kept() {
    let desk = Desk::new();
    fs::create_dir(desk.at("site")).unwrap();
    fs::write(desk.at("site/index.html"), "mine").unwrap();
    assert!(
        desk.run("render . --max 32 --out site")
            .exits(2)
            .stderr
            .contains("in the way")
    );
    assert_eq!(desk.text("site/index.html"), "mine");
}
