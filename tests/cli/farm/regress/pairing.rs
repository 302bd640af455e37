//! Renamed rigs and animations, and a plain folder as the baseline.

use std::fs;

use serde_json::json;

use super::{REGRESS, accepted, nudge, open_names, row};
use crate::farm::rigs::Farm;
use crate::run::{copy, in_checkout};

#[test]
fn a_moved_rig_is_one_result_with_what_else_changed() {
    let farm = accepted(&["a", "b"], "skins = 'default'");
    fs::rename(farm.path("assets/a"), farm.path("assets/same")).unwrap();
    fs::remove_dir_all(farm.path("assets/b")).unwrap();
    farm.puppet("assets/edited", |rig| {
        rig["animations"]["nod"]["bones"]["root"]["rotate"][1]["value"] = json!(9)
    });
    farm.run(REGRESS).exits(1);
    assert_eq!(
        open_names(&farm),
        [
            "edited/puppet.json:default:nod@96px",
            "edited/puppet.json:rig",
            "same/puppet.json:rig"
        ]
    );
    let change = &row(&farm, "same/puppet.json:rig")["changes"][0];
    assert_eq!(
        (&change["action"], &change["old"]),
        (&json!("renamed"), &json!("a/puppet.json"))
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        farm.run(&format!("{REGRESS} --redraw"))
            .exits(0)
            .stdout
            .contains("2 rigs: 4 unchanged")
    );
}

#[test]
fn a_rig_that_may_only_be_out_of_sight_is_not_replaced_by_a_like_one() {
    let farm = accepted(&["drive/a"], "skins = 'default'");
    fs::remove_dir_all(farm.path("assets/drive/a")).unwrap();
    farm.puppet("assets/b", nudge);
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("2 missing, 2 new")
    );
}

#[test]
fn a_renamed_animation_or_skin_is_one_result() {
    let farm = accepted(&["a"], "");
    farm.puppet("assets/a", |rig| {
        rig["animations"]["greet"] = rig["animations"]
            .as_object_mut()
            .unwrap()
            .remove("wave")
            .unwrap();
        rig["skins"][1]["name"] = json!("big");
    });
    farm.run(REGRESS).exits(1);
    let names = ["big:greet@96px", "default:greet@96px", "rig"];
    assert_eq!(
        open_names(&farm),
        names.map(|name| format!("a/puppet.json:{name}"))
    );
    assert_eq!(
        row(&farm, "a/puppet.json:default:greet")["findings"],
        json!([r#"animation "wave" was renamed "greet""#])
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        farm.run(&format!("{REGRESS} --redraw"))
            .exits(0)
            .stdout
            .contains("1 rig: 4 unchanged")
    );
}

#[test]
fn json_exported_again_as_binary_changes_only_the_path() {
    let farm = Farm::new();
    farm.write("assets/rigfarm.toml", "size = 32\nfps = 2");
    let take = |name| {
        copy(
            &in_checkout("tests/synthetic/4.3").join(name),
            &farm.path("assets").join(name),
        )
    };
    ["shapes.atlas", "shapes.png", "ik.json"]
        .into_iter()
        .for_each(take);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    fs::remove_file(farm.path("assets/ik.json")).unwrap();
    take("ik.skel");
    farm.run(REGRESS).exits(1);
    assert_eq!(open_names(&farm), ["ik.skel:rig"]);
    assert_eq!(
        row(&farm, "ik.skel:rig")["changes"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_plain_folder_gives_the_results_of_a_stored_baseline_and_is_only_read() {
    let farm = accepted(&["a", "b", "c"], "");
    copy(&farm.path("assets"), &farm.path("main"));
    let before = farm.tree("main");
    let plain = "regress assets --baseline main --out out";
    farm.run(plain).exits(0);
    farm.puppet("assets/a", nudge);
    farm.paint("assets/b", 99);
    fs::remove_dir_all(farm.path("assets/c")).unwrap();
    farm.run(REGRESS).exits(1);
    let stored = farm.read("out/results.jsonl");
    farm.run(plain).exits(1);
    assert_eq!(farm.read("out/results.jsonl"), stored);
    for flag in ["--accept", "--prune", "--redraw"] {
        assert!(
            farm.run(&format!("{plain} {flag}"))
                .exits(2)
                .stderr
                .contains("a plain folder of rigs")
        );
    }
    assert!(farm.tree("main") == before);
}

#[test]
fn what_a_plain_folder_has_broken_too_is_a_known_error() {
    let farm = Farm::new();
    for folder in ["assets", "main"] {
        farm.puppet(folder, |_| {});
        fs::remove_file(farm.path(&format!("{folder}/puppet.png"))).unwrap();
    }
    assert!(
        farm.run("regress assets --baseline main")
            .exits(0)
            .stdout
            .contains("1 known error")
    );
    farm.paint("main", 40);
    farm.run("regress assets --baseline main").exits(1);
}
