//! Built rigs pose as their `expected.json` derives. `tests/conformance/specs.sh` asks the official runtime the same.

use serde_json::{Value, json};

use super::project::{CASES, Project, assert_holds};

/// Checks a build of `case` that lies in `folder`.
pub fn assert_poses(project: &Project, case: &str, folder: &str) {
    for want in project
        .json(&format!("{case}/expected.json"))
        .as_array()
        .unwrap()
    {
        let mut want = want.as_object().unwrap().clone();
        let [why, animation, skin, time] =
            ["why", "animation", "skin", "time"].map(|key| want.remove(key).unwrap_or_default());
        let skin = skin
            .as_str()
            .map(|skin| format!("--skin {skin}"))
            .unwrap_or_default();
        let dump = project.run(&format!(
            "sample {folder} --animation {} --fps 4 {skin}",
            animation.as_str().unwrap()
        ));
        let mut frame =
            dump.exits(0).json()["frames"][(4.0 * time.as_f64().unwrap()) as usize].take();
        let mut draws = frame["draws"].as_array().unwrap().clone();
        for draw in &mut draws {
            draw["points"] = json!(
                draw["vertices"]
                    .as_array()
                    .unwrap()
                    .chunks(2)
                    .collect::<Vec<_>>()
            );
            draw["image"] = json!(draw["page"].as_str().unwrap().rsplit('/').next());
        }
        frame["order"] = draws.iter().map(|draw| draw["slot"].clone()).collect();
        frame["draws"] = draws
            .iter()
            .map(|draw| (draw["slot"].as_str().unwrap(), draw.clone()))
            .collect();
        assert_holds(&Value::Object(want), &frame, &format!("{case}: {why} "));
    }
}

#[test]
fn every_feature_poses_as_derived() {
    let project = Project::new();
    for case in CASES {
        project.build(case, "").exits(0);
        assert_poses(&project, case, &format!("out/{case}"));
    }
}

#[test]
fn generated_meshes_meet_the_strict_profile() {
    let project = Project::new();
    for case in ["meshes", "cut"] {
        let ran = project.build(case, "--profile rig-play").exits(0);
        assert!(
            ran.stdout.contains("PASS  A21_") && ran.stdout.contains("PASS  A28_"),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn explain_lists_everything_and_writes_nothing() {
    let project = Project::new();
    let explain = |case: &str| {
        project
            .run(&format!("explain --cuts cuts.json --cut {case}"))
            .exits(0)
            .stdout
    };
    let text = CASES.map(explain).concat();
    let lines: Vec<String> = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for line in [
        "stage x=-20 y=-80 width=760 height=160",
        "stage none",
        "lower world (500.00, -30.00) -90.00° parent=upper length=30 x=30",
        "MESH default / deep / it: grid, 6 vertices, 4 triangles, hull 6",
        // A slope of a half is edge-on where the tangent is 2.
        "turn ceiling yaw +63.43° / none pitch none",
        "DEFORM patch it",
        "t=1 affine [2.0, 1.0] about [0.0, 0.0] in the world; vertex 1 moves most, by 50",
        "MEMBER near translatex",
        "t=0 [5.513083] yaw 12° at=-62 depth=150 carried=170",
        "t=0 value=0 curve=[0.85, 0, 0.53, 130.58]",
        "t=0.5 name=step int=0 float=1.5 string=right",
    ] {
        assert!(
            lines.iter().any(|other| other == line),
            "no line {line:?} in\n{text}"
        );
    }
    assert!(!project.path("out").exists());
}

#[test]
fn segments_make_one_piece_of_islands_pinches_and_holes() {
    let project = Project::new();
    let shapes: [(&[&str], u64, u64); 3] = [
        (&["#..#"], 10, 10),
        (&["###", "#.#", "###"], 16, 12),
        (&["#.", ".#"], 8, 8),
    ];
    project.replace(
        "meshes/rig.json",
        "\"ell.png\", \"generator\": {\"kind\": \"contour\", \"tolerance\": 0.5}",
        SEGMENTS,
    );
    for (rows, vertices, hull) in shapes {
        project.draw("shape.png", 4, rows);
        let skeleton = project.skeleton("meshes");
        let mesh = &skeleton["skins"][0]["attachments"]["leaf"]["it"];
        assert_eq!(
            (
                mesh["uvs"].as_array().unwrap().len() as u64 / 2,
                mesh["hull"].as_u64().unwrap()
            ),
            (vertices, hull),
            "{rows:?}"
        );
    }
}

const SEGMENTS: &str = r#""shape.png", "generator": {"kind": "segments", "cell": 4, "falloff": {"radius": 1},
    "bones": [{"bone": "leaf", "from": [0, 0], "to": [1, 1]}]}"#;

#[test]
fn generated_triangles_run_counter_clockwise_even_on_a_mirrored_bone() {
    let project = Project::new();
    project.replace(
        "meshes/rig.json",
        r#""x": 700,"#,
        r#""x": 700, "scaleX": -1,"#,
    );
    project.build("meshes", "").exits(0);
    let dump = project
        .run("sample out/meshes --animation move")
        .exits(0)
        .json();
    for draw in dump["frames"][0]["draws"].as_array().unwrap() {
        let point = |corner: &Value| {
            [0, 1].map(|axis| {
                draw["vertices"][2 * corner.as_u64().unwrap() as usize + axis]
                    .as_f64()
                    .unwrap()
            })
        };
        for triangle in draw["triangles"].as_array().unwrap().chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| point(&triangle[corner]));
            assert!(
                (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]),
                "{} {triangle:?}",
                draw["slot"]
            );
        }
    }
}

#[test]
fn a_mesh_bound_to_bones_of_every_inherit_mode_rests_where_it_was_made() {
    for mode in [
        "normal",
        "onlyTranslation",
        "noRotationOrReflection",
        "noScale",
        "noScaleOrReflection",
    ] {
        let project = Project::new();
        let awkward = r#""tail1", "parent": "tail", "rotation": 25, "scaleX": -2, "scaleY": 0.7, "shearY": 15"#;
        project.replace("meshes/rig.json", r#""tail1", "parent": "tail""#, awkward);
        project.replace(
            "meshes/rig.json",
            r#""y": -30}"#,
            &format!(r#""y": -30, "rotation": 40, "shearX": 9, "inherit": "{mode}"}}"#),
        );
        project.build("meshes", "").exits(0);
        let dump = project
            .run("sample out/meshes --animation deform")
            .exits(0)
            .json();
        assert_holds(
            &json!({"slot": "tail", "vertices": {"8": 390, "9": -30, "10": 410}}),
            &dump["frames"][0]["draws"][3],
            mode,
        );
    }
}
