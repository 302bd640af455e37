//! How the skeleton is spelled, and when it is written.

use serde_json::{Value, json};

use super::project::{CASES, Project};

fn keys(object: &Value) -> Vec<&str> {
    object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn defaults_are_left_out_and_the_header_holds_the_setup_bounds() {
    let skeleton = Project::new().skeleton("constraints");
    assert_eq!(
        keys(&skeleton),
        [
            "skeleton",
            "bones",
            "slots",
            "constraints",
            "skins",
            "animations"
        ]
    );
    // The only art is a 40 x 40 tile, which the path constraint carries to (0, 100).
    let header = skeleton["skeleton"].as_object().unwrap();
    let bounds = ["x", "y", "width", "height"].map(|key| header[key].as_f64().unwrap().round());
    assert_eq!(
        (bounds, &header["images"]),
        ([-20.0, 80.0, 40.0, 40.0], &json!("../../images/"))
    );
    assert_eq!(
        skeleton["bones"][3].to_string(),
        r#"{"name":"thigh","parent":"root","length":50,"x":200}"#
    );
    let ik = r#"{"type":"ik","name":"leg","target":"foot","bones":["thigh","shin"],"bendPositive":false}"#;
    assert_eq!(skeleton["constraints"][1].to_string(), ik);
    assert_eq!(
        skeleton["constraints"][4],
        json!({"type": "physics", "name": "spring", "bone": "bob", "rotate": 1, "inertia": 0.6})
    );
    let attachments = &skeleton["skins"][0]["attachments"];
    assert_eq!(
        attachments["track"]["line"]["lengths"],
        json!([90, 180, 360])
    );
    assert_eq!(
        attachments["stage"]["box"]["vertices"],
        json!([-100, -50, 400, -50, 400, 150, -100, 150])
    );
    assert_eq!(keys(&skeleton["animations"]), ["lift", "turn", "work"]);
    assert_eq!(
        keys(&skeleton["animations"]["work"]),
        ["bones", "ik", "transform", "path", "physics"]
    );
    assert_eq!(
        skeleton["animations"]["work"]["transform"]["lever"],
        json!([{}, {"time": 1, "mixY": 0.5}])
    );
}

#[test]
fn an_easing_becomes_absolute_handles_or_a_step_over_a_hold() {
    let project = Project::new();
    let rotate = |project: &Project| {
        project.skeleton("constraints")["animations"]["turn"]["bones"]["foot"]["rotate"].take()
    };
    assert_eq!(
        rotate(&project),
        json!([{"curve": [0.85, 0, 0.53, 130.58]}, {"time": 1, "value": 130.58}])
    );
    project.replace("constraints/motion.json", "[130.58]", "[0]");
    assert_eq!(rotate(&project), json!([{"curve": "stepped"}, {"time": 1}]));
}

#[test]
fn skins_slots_and_draw_order_are_sorted_and_edges_derived() {
    let skeleton = Project::new().skeleton("slots");
    let skins = skeleton["skins"].as_array().unwrap();
    assert_eq!(
        skins.iter().map(|skin| &skin["name"]).collect::<Vec<_>>(),
        ["default", "blue", "red"]
    );
    assert_eq!(
        keys(&skins[0]["attachments"]),
        ["back", "mask", "muzzle", "spark"]
    );
    let body = &skins[2]["attachments"]["body"]["body"];
    assert_eq!(
        keys(body),
        [
            "type",
            "path",
            "uvs",
            "triangles",
            "vertices",
            "hull",
            "edges",
            "width",
            "height"
        ]
    );
    assert_eq!(
        (&body["hull"], &body["edges"]),
        (&json!(4), &json!([0, 2, 2, 4, 4, 6, 6, 0, 0, 4]))
    );
    assert_eq!(
        skeleton["animations"]["play"]["drawOrder"][0]["offsets"][0]["slot"],
        "back"
    );
}

#[test]
fn the_same_specs_give_the_same_bytes_anywhere() {
    let [one, other] = [(); 2].map(|()| Project::new());
    for (case, flags) in CASES.into_iter().zip(["", "", "--pack", "--copy-images"]) {
        let reports = [&one, &other].map(|project| project.build(case, flags).exits(0).stdout);
        assert!(reports[0] == reports[1] && reports[0].contains("PASS  A18_DETERMINISTIC_EMIT"));
        for file in ["skeleton.json", "skeleton.atlas"].map(|file| format!("out/{case}/{file}")) {
            assert_eq!(one.text(&file), other.text(&file));
        }
    }
}

#[test]
fn a_red_gate_writes_its_report_and_leaves_the_last_build_alone() {
    let project = Project::new();
    project.build("meshes", "").exits(0);
    let before = project.text("out/meshes/skeleton.json");
    project.replace(
        "meshes/rig.json",
        r#""weight": 0.75"#,
        r#""weight": 0.75}, {"bone": "right", "x": 0, "y": 0, "weight": 0"#,
    );
    let ran = project.build("meshes", "--report report.json").exits(1);
    assert!(
        ran.stdout.contains("FAIL  A52_")
            && ran
                .stderr
                .contains("1 assertion(s) failed — nothing written"),
        "{ran:?}"
    );
    assert_eq!(project.json("report.json")["green"], false);
    assert_eq!(project.text("out/meshes/skeleton.json"), before);
    project.build("meshes", "--out fresh").exits(1);
    assert!(!project.path("fresh").exists());
    project
        .run("explain --cuts cuts.json --cut meshes")
        .exits(0);
}

#[test]
fn a_report_on_stdout_is_all_that_is_printed_there() {
    let report = Project::new().build("cut", "--report -").exits(0).json();
    assert_eq!(
        (&report["spec"], &report["stats"]["rig"]),
        (&json!("build-report/1"), &json!("cut"))
    );
}

#[test]
fn bad_flags_and_missing_inputs_exit_2() {
    let project = Project::new();
    for (line, message) in [
        (
            "build --rig no.json --motion slots/motion.json --out out",
            "no.json",
        ),
        ("build --motion slots/motion.json --out out", "--rig"),
        (
            "build --cuts cuts.json --cut slot",
            "did you mean \"slots\"",
        ),
        (
            "build --cuts cuts.json --cut slots --pack --pack-shape polygon",
            "polygon packing is not supported",
        ),
        ("build --cuts cuts.json --cut slots --padding 3", "--pack"),
        (
            "build --cuts cuts.json --cut slots --atlas-in no.atlas",
            "no.atlas",
        ),
        (
            "build --cuts cuts.json --cut slots --profile none",
            "rig-play",
        ),
    ] {
        let ran = project.run(line).exits(2);
        assert!(ran.stderr.contains(message), "{line}: {}", ran.stderr);
    }
    assert!(!project.path("out").exists());
}
