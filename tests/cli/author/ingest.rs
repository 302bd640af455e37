//! Exports become specs that build them, or say why not.

use serde_json::{Value, json};

use super::poses::assert_poses;
use super::project::{CASES, Project};
use crate::run::{copy, in_checkout};

const REBUILD: &str = "build --rig specs/rig.json --motion specs/motion.json --out out/again";

#[test]
fn a_build_survives_ingest_and_build_to_the_byte() {
    let project = Project::new();
    for case in CASES {
        project.build(case, "").exits(0);
        for (ingest, build) in [
            ("", String::new()),
            (
                "--art none",
                format!("--atlas-in out/{case}/skeleton.atlas"),
            ),
        ] {
            project
                .run(&format!(
                    "ingest out/{case}/skeleton.json --out specs {ingest}"
                ))
                .exits(0);
            project.run(&format!("{REBUILD} {build}")).exits(0);
            assert_eq!(
                project.text("out/again/skeleton.json"),
                project.text(&format!("out/{case}/skeleton.json")),
                "{case}"
            );
        }
    }
    assert_poses(&project, "cut", "out/again");
}

#[test]
fn the_stage_comes_from_a_flag_a_box_or_the_bounds() {
    let project = Project::new();
    project.build("constraints", "").exits(0);
    let ingest = |flags: &str| {
        project.run(&format!(
            "ingest out/constraints/skeleton.json --out specs --name lever {flags}"
        ))
    };
    assert!(
        ingest("")
            .exits(0)
            .stdout
            .contains("JUDGE  skeleton: the stage is the setup pose's bounds")
    );
    ingest("--stage -1,2,30,40").exits(0);
    assert_eq!(project.json("specs/rig.json")["skeleton"]["x"], -1);
    ingest("--stage-box stage").exits(0);
    let rig = project.json("specs/rig.json");
    assert_eq!(
        (&rig["name"], &rig["skeleton"]["width"]),
        (&json!("lever"), &json!(500))
    );
    assert!(project.run(REBUILD).exits(0).stdout.contains("PASS  A50_"));
    assert!(
        ingest("--stage-box stag")
            .exits(2)
            .stderr
            .contains("did you mean \"stage\"")
    );
}

fn export(rest: Value) -> String {
    let bones =
        json!([{"name": "root"}, {"name": "arm", "parent": "root", "length": 5, "visible": false}]);
    let mut export = json!({"skeleton": {"spine": "4.3.75-beta"}, "bones": bones, "slots": [{"name": "a", "bone": "root"}]});
    export
        .as_object_mut()
        .unwrap()
        .append(rest.clone().as_object_mut().unwrap());
    export.to_string()
}

#[test]
fn what_an_editor_leaves_idle_gets_through() {
    let project = Project::new();
    let constraints = json!([
        {"type": "ik", "name": "aim", "bones": ["arm"], "target": "root", "mix": 0},
        {"type": "ik", "name": "reach", "bones": ["arm"], "target": "root", "mix": 0},
        {"type": "transform", "name": "lift", "bones": ["arm"], "source": "root", "properties": {"y": {"to": {"y": {}}}}},
        {"type": "physics", "name": "limp", "bone": "arm", "rotate": 1, "strength": 0},
        {"type": "physics", "name": "idle", "bone": "arm"},
    ]);
    let animation = json!({
        "ik": {"reach": [{"curve": "stepped"}]},
        "physics": {"idle": {"wind": [{"value": 1}]}},
        "slots": {"a": {"attachment": [{"name": "gone"}]}},
    });
    project.write(
        "hero.json",
        export(json!({"constraints": constraints, "animations": {"go": animation}})),
    );
    let ran = project.run("ingest hero.json --out specs").exits(0);
    for line in [
        "LOSS   bone \"arm\": \"visible\"",
        "LOSS   physics constraint \"idle\"",
        "no skin has the attachment \"gone\"",
    ] {
        assert!(ran.stdout.contains(line), "{}", ran.stdout);
    }
    let muted = project.json("specs/rig.json")["invariants"]["consumerDrivenMix"].take();
    assert_eq!(
        muted
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| &entry["constraint"])
            .collect::<Vec<_>>(),
        ["aim", "lift"]
    );
    project.run(REBUILD).exits(0);
}

#[test]
fn what_a_spec_cannot_say_is_named_and_the_files_are_still_written() {
    let skin =
        |name: &str| json!({"name": name, "attachments": {"a": {"b": {"width": 1, "height": 1}}}});
    let massless = json!({"type": "physics", "name": "p", "bone": "root", "rotate": 1});
    for (rest, place) in [
        (
            json!({"skins": [skin("default"), skin("red")]}),
            "skins.red.attachments.a.b",
        ),
        (
            json!({"constraints": [massless]}),
            "A23_PHYSICS_CONSTRAINT_EFFECTIVE",
        ),
    ] {
        let project = Project::new();
        project.write("hero.json", export(rest));
        project.run("ingest hero.json --out specs").exits(1);
        let findings: rigfarm_rig::Findings =
            serde_json::from_value(project.json("specs/findings.json")).unwrap();
        let blocks: Vec<_> = findings
            .findings
            .iter()
            .filter(|it| it.kind == rigfarm_rig::FindingKind::Block)
            .collect();
        assert!(
            matches!(blocks[..], [only] if only.place.ends_with(place)),
            "{blocks:?}"
        );
        assert_eq!(project.json("specs/rig.json")["name"], "hero");
    }
}

#[test]
fn an_older_export_gives_specs_that_draw_the_same_frames() {
    let project = Project::new();
    copy(&in_checkout("tests/synthetic/4.2"), &project.path("game"));
    let turn = json!([{"angle": 0}, {"time": 0.5, "angle": 90}]);
    let old = json!({
        "skeleton": {"spine": "3.8.99"},
        "slots": [{"name": "a", "bone": "arm", "attachment": "tile"}],
        "skins": [{"name": "default", "attachments": {"a": {"tile": {"x": 30, "width": 48, "height": 48}}}}],
        "animations": {"go": {"bones": {"arm": {"rotate": turn}}}},
    });
    project.write("game/old.json", export(old));
    for line in [
        "render game/old.json --max 64 --out frames",
        "ingest game/old.json --art none --out specs",
        &format!("{REBUILD} --atlas-in game/shapes.atlas"),
    ] {
        project.run(line).exits(0);
    }
    let report = project
        .run("check out/again --frames frames --json -")
        .exits(0)
        .json();
    assert_eq!(report["animations"][0]["compared"], 7);
    assert_eq!(report["animations"][0]["worstMae"], 0.0);
}

#[test]
fn a_binary_export_gives_the_bones_and_animations_of_its_json_twin() {
    let project = Project::new();
    copy(&in_checkout("tests/synthetic/4.3"), &project.path("game"));
    let [binary, text] = ["skel", "json"].map(|form| {
        project
            .run(&format!("ingest game/ik.{form} --art none --out {form}"))
            .exits(0);
        let bones = project.json(&format!("{form}/rig.json"))["bones"].take();
        let bones = Vec::from_iter(
            bones
                .as_array()
                .unwrap()
                .iter()
                .map(|bone| bone["name"].clone()),
        );
        let animations = project.json(&format!("{form}/motion.json"))["animations"].take();
        (
            bones,
            Vec::from_iter(animations.as_object().unwrap().keys().cloned()),
        )
    });
    assert!(binary == text && !text.1.is_empty(), "{binary:?}");
}

#[test]
fn a_first_draft_with_no_keys_builds_and_holds_the_setup_pose() {
    let project = Project::new();
    let animations = json!({"idle": {"duration": 1.5, "tracks": []}});
    let setup = json!({"back": {"attachment": "tile"}});
    let motion = json!({"spec": "rigc-motion/1", "archetype": "slots", "setup": setup, "animations": animations});
    project.write("slots/motion.json", motion.to_string());
    let ran = project.build("slots", "").exits(0);
    assert!(
        ran.stderr.contains("holds the setup pose for 1.5 s"),
        "{ran:?}"
    );
    let info = project.run("info out/slots --json -").exits(0).json();
    assert_eq!(info["animations"][0]["duration"], 1.5);
}

#[test]
fn stored_findings_are_still_read() {
    let stored = r#"{"spec": "rigfarm-findings/1", "findings": [{"kind": "BLOCK", "where": "a", "detail": "b"}]}"#;
    assert!(
        serde_json::from_str::<rigfarm_rig::Findings>(stored)
            .unwrap()
            .is_blocked()
    );
}
