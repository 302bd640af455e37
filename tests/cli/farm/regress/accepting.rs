//! `--accept`, known errors, and `baseline-frames`.

use std::fs;

use serde_json::{Value, json};

use super::{REGRESS, accepted, entries, nudge, open_names, row, statuses};
use crate::farm::rigs::Farm;

#[test]
fn accepting_takes_what_is_named_keeps_the_viewport_and_prunes_only_when_asked() {
    let farm = accepted(&["a", "b", "c"], "");
    let viewport = || entries(&farm)[1]["drawn"]["box"].clone();
    let first_viewport = viewport();
    let files = farm.tree("baseline").len();
    farm.puppet("assets/a", nudge);
    farm.puppet("assets/b", nudge);
    fs::remove_dir_all(farm.path("assets/c")).unwrap();

    let before = farm.tree("baseline");
    assert!(
        farm.run(&format!("{REGRESS} --accept a --accept wvae"))
            .exits(2)
            .stderr
            .contains("did you mean \"wave\"")
    );
    assert!(farm.tree("baseline") == before);

    farm.run(&format!("{REGRESS} --accept a/*:wave")).exits(0);
    farm.run(REGRESS).exits(1);
    assert_eq!(
        statuses(&farm, "a/"),
        ["changed", "changed", "changed", "unchanged", "unchanged"]
    );
    assert_eq!(statuses(&farm, "b/"), ["changed"; 5]);

    assert!(
        farm.run(&format!("{REGRESS} --accept"))
            .exits(0)
            .stdout
            .contains("--prune")
    );
    assert_eq!(
        (viewport(), farm.tree("baseline").len()),
        (first_viewport.clone(), files + 1)
    );
    farm.run(REGRESS).exits(1);
    assert_eq!(statuses(&farm, "c/"), ["missing"; 4]);
    farm.run(&format!("{REGRESS} --prune")).exits(0);
    farm.run(REGRESS).exits(0);
    assert_eq!(
        farm.tree("baseline").len(),
        files,
        "the old skeleton went with its last rig"
    );

    farm.puppet("assets/a", |rig| rig["bones"][1]["x"] = json!(90));
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        viewport()[2].as_f64() > first_viewport[2].as_f64(),
        "a rig that outgrows its box gets a new one"
    );
    farm.run(REGRESS).exits(0);
}

#[test]
fn a_full_name_approves_its_own_result_alone_and_says_so() {
    let farm = Farm::new();
    let write = |angle: u32| {
        for folder in ["assets/hero", "assets/dlc/hero"] {
            farm.puppet(folder, |rig| {
                let walk = json!({"bones": {"arm": {"rotate": [{"value": angle}]}}});
                rig["animations"] = json!({"walk": walk, "walk.001": walk});
                rig["skins"].as_array_mut().unwrap().pop();
            });
        }
    };
    write(5);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    write(9);
    let log = farm
        .run(&format!("{REGRESS} --accept hero/puppet.json:default:walk"))
        .exits(0)
        .stdout;
    let printed = Vec::from_iter(log.lines().filter(|line| line.starts_with("accepted")));
    assert!(
        matches!(printed[..], [only] if only.starts_with("accepted hero/puppet.json:default:walk: bone \"arm\": rotate 5 → 9")),
        "{log}"
    );
    farm.run(REGRESS).exits(1);
    assert_eq!(
        open_names(&farm),
        [
            "dlc/hero/puppet.json:default:walk",
            "dlc/hero/puppet.json:default:walk.001",
            "hero/puppet.json:default:walk.001"
        ]
    );
}

#[test]
fn accepting_the_rigs_own_result_or_its_animations_leaves_the_other_open() {
    for (pattern, left) in [("a/puppet.json:rig", 2), ("a/puppet.json:default", 1)] {
        let farm = accepted(&["a"], "skins = 'default'");
        farm.puppet("assets/a", nudge);
        farm.run(&format!("{REGRESS} --accept {pattern}")).exits(0);
        farm.run(REGRESS).exits(1);
        assert_eq!(open_names(&farm).len(), left, "{pattern}");
        farm.run(&format!("{REGRESS} --accept")).exits(0);
        farm.run(&format!("{REGRESS} --redraw")).exits(0);
        assert_eq!(
            farm.json("baseline/baseline.json")["rigs"][0]["versions"]
                .as_object()
                .unwrap()
                .len(),
            1
        );
    }
}

#[test]
fn a_rig_of_many_results_has_each_in_the_files_and_one_line_in_the_page() {
    let farm = Farm::new();
    let write = |angle: u32| {
        farm.puppet("assets/a", |rig| {
            for at in 0..60 {
                rig["animations"][format!("idle:{at}")] = rig["animations"]["nod"].clone();
            }
            rig["animations"]["wave"]["bones"]["arm"]["rotate"][1]["value"] = json!(angle);
        });
    };
    write(30);
    farm.puppet("assets/b", |_| {});
    farm.write("assets/rigfarm.toml", "size = 16");
    let log = farm.run(&format!("{REGRESS} --accept")).exits(0).stdout;
    assert!(
        log.contains("accepted a/puppet.json: 124 new results"),
        "{log}"
    );
    write(40);
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("2 rigs: 2 changed, 126 unchanged")
    );
    let last = row(&farm, "a/puppet.json:large:idle:59@16px");
    assert_eq!(
        [&last["skin"], &last["animation"], &last["status"]],
        ["large", "idle:59", "unchanged"]
    );
    let names = farm
        .rows("out")
        .into_iter()
        .map(|row| row["name"].to_string());
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 128);
    let junit = farm.read("out/junit.xml");
    assert!(
        junit.matches("<testcase ").count() == 128 && junit.contains(r#"tests="128" failures="2""#)
    );
    assert!(
        farm.read("out/index.html")
            .contains("a/puppet.json: 122 results")
    );

    for shard in ["1/2", "2/2"] {
        farm.run(&format!(
            "regress assets --baseline baseline --out shards --shard {shard}"
        ));
    }
    farm.run("merge shards --out merged").exits(1);
    assert_eq!(
        farm.read("merged/results.jsonl"),
        farm.read("out/results.jsonl")
    );
    farm.run(&format!("{REGRESS} --accept idle:59")).exits(0);
}

fn lacking(region: &'static str) -> impl Fn(&mut Value) {
    move |rig| rig["skins"][1]["attachments"]["hand"]["hand"]["path"] = json!(region)
}

#[test]
fn a_known_error_passes_until_it_changes_or_goes() {
    let farm = accepted(&["a"], "");
    farm.puppet("assets/a", lacking("glove"));
    let name = "a/puppet.json:large";
    assert!(
        farm.run(&format!("{REGRESS} --accept"))
            .exits(1)
            .stdout
            .contains(&format!("--accept {name:?}"))
    );
    farm.run(&format!("{REGRESS} --accept a")).exits(1);
    farm.run(&format!("{REGRESS} --accept {name}")).exits(0);
    assert!(
        farm.run(REGRESS)
            .exits(0)
            .stdout
            .contains("2 unchanged, 1 known error")
    );
    assert_eq!(row(&farm, name)["error"]["code"], "missing-region");

    farm.puppet("assets/a", lacking("mitten"));
    farm.run(REGRESS).exits(1);
    assert_eq!(row(&farm, name)["status"], "error");

    farm.puppet("assets/a", |_| {});
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("its known error no longer happens")
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        farm.run(REGRESS)
            .exits(0)
            .stdout
            .contains("1 rig: 4 unchanged\n")
    );
}

#[test]
fn a_file_with_a_known_error_may_not_change_unseen() {
    let farm = accepted(&["a"], "");
    let old =
        |x: u32| json!({"skeleton": {"spine": "3.6.53"}, "bones": [{"name": "root", "x": x}]});
    farm.write("assets/old.json", old(1));
    farm.run(&format!("{REGRESS} --accept old")).exits(0);
    farm.run(REGRESS).exits(0);
    farm.write("assets/old.json", old(2));
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("the error is known, but the rig's files have changed")
    );
    fs::remove_file(farm.path("assets/old.json")).unwrap();
    farm.run(REGRESS).exits(1);
    farm.run(&format!("{REGRESS} --prune")).exits(0);
    assert_eq!(
        farm.json("baseline/baseline.json")["rigs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn of_several_accepts_at_once_one_finds_the_change_and_the_others_find_none() {
    let farm = accepted(&["a"], "");
    farm.puppet("assets/a", nudge);
    let logs = std::thread::scope(|scope| {
        let farm = &farm;
        let accept = |out| {
            scope.spawn(move || {
                farm.run(&format!(
                    "regress assets --baseline baseline --accept --out {out}"
                ))
            })
        };
        ["x", "y", "z"]
            .map(accept)
            .map(|run| run.join().unwrap().exits(0).stdout)
    });
    let count = |headline| logs.iter().filter(|log| log.contains(headline)).count();
    assert_eq!(
        (
            count("1 rig: 5 changed, 5 accepted"),
            count("1 rig: 4 unchanged")
        ),
        (1, 2)
    );
    farm.run(&format!("{REGRESS} --redraw")).exits(0);
}

#[test]
fn a_baselines_frames_are_a_reference_for_check() {
    let farm = accepted(&["a"], "");
    farm.puppet("accepted", |_| {});
    farm.puppet("assets/a", |rig| rig["bones"][1]["y"] = json!(9));
    farm.run("baseline-frames baseline --out frames").exits(0);
    assert_eq!(
        farm.read("frames/sets.txt"),
        "a_puppet.json/default\na_puppet.json/large\n"
    );
    let check = |rig| {
        farm.run(&format!(
            "check {rig} --frames frames/a_puppet.json/large --skin large --gate --json -"
        ))
    };
    let report = check("accepted").exits(0).json();
    let sets = report["animations"].as_array().unwrap();
    assert!(
        sets.len() == 2 && sets.iter().all(|set| set["worstMae"] == 0.0),
        "{report}"
    );
    check("assets/a").exits(1);

    farm.run("baseline-frames baseline --only default:nod --out frames")
        .exits(0);
    assert!(
        farm.path("frames/a_puppet.json/default/nod@96px/f0001.png")
            .exists()
    );
    assert!(!farm.path("frames/a_puppet.json/large").exists());
    farm.run("baseline-frames assets --out frames").exits(2);
}
