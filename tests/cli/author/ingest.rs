//! Exports become specs that build them, or say why not.

use serde_json::{Value, json};

use super::poses::assert_poses;
use super::project::{CASES, Project};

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
        (json!({"skeleton": {"spine": "4.2.43"}}), "skeleton.spine"),
        (
            json!({"skins": [skin("default"), skin("red")]}),
            "skins.red.attachments.a.b",
        ),
        (
            json!({"animations": {"go": {"bones": {"arm": {"rotate": [{}, {"value": 9}]}}}}}),
            "animations.go.tracks[0].keys[1].t",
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
fn stored_findings_are_still_read() {
    let stored = r#"{"spec": "rigfarm-findings/1", "findings": [{"kind": "BLOCK", "where": "a", "detail": "b"}]}"#;
    assert!(
        serde_json::from_str::<rigfarm_rig::Findings>(stored)
            .unwrap()
            .is_blocked()
    );
}
