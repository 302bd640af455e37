//! End-to-end tests of `clip`, and of glTF candidates in the other commands.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::run::{Ran, in_checkout, rigfarm};

/// A folder that holds the figure and its example specs.
fn workshop() -> TempDir {
    let folder = tempdir().unwrap();
    for file in ["figure.glb", "clips/wave.json", "clips/one_two.json"] {
        let from = in_checkout("reference/figure").join(file);
        fs::copy(&from, folder.path().join(from.file_name().unwrap())).unwrap();
    }
    folder
}

fn run(folder: &TempDir, line: &str) -> Ran {
    rigfarm(folder.path(), line.split(' '))
}

fn write(folder: &TempDir, name: &str, spec: &Value) {
    fs::write(folder.path().join(name), spec.to_string()).unwrap();
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["name"].as_str().unwrap())
        .collect()
}

fn picture(path: impl AsRef<Path>) -> image::RgbaImage {
    image::open(path).unwrap().into_rgba8()
}

#[test]
fn specs_become_a_glb_that_info_and_sample_read() {
    let folder = workshop();
    let report = run(
        &folder,
        "clip wave.json --library figure.glb one_two.json --out a.glb --json -",
    )
    .exits(0)
    .json();
    assert_eq!(
        (&report["spec"], &report["clips"][2]["seconds"]),
        (&json!("rigfarm-clip-report/1"), &json!(1.6))
    );
    assert_eq!(names(&report["clips"]), ["Wave", "Wave_L", "One_Two"]);
    assert_eq!(
        names(&run(&folder, "info a.glb --json -").exits(0).json()["animations"]),
        names(&report["clips"])
    );
    let [by_name, by_index] = ["One_Two", "2"]
        .map(|which| run(&folder, &format!("sample a.glb --animation {which}")).exits(0));
    assert_eq!(by_name.stdout, by_index.stdout);
    assert_eq!(by_name.json()["frames"].as_array().unwrap().len(), 20);
}

#[test]
fn a_failed_clip_gets_a_report_and_a_sheet_and_the_old_glb_stays() {
    let folder = workshop();
    let keys = json!([{"f": 0}, {"f": 6, "set": {"Head": {"yaw": 120}}}]);
    write(
        &folder,
        "owl.json",
        &json!({"name": "../Owl", "base": "idle", "keys": keys}),
    );
    fs::write(folder.path().join("a.glb"), "earlier").unwrap();
    let ran = run(
        &folder,
        "clip owl.json --library figure.glb --out a.glb --json report.json --sheet",
    )
    .exits(1);
    assert!(
        ran.stderr
            .contains("error[outside-range]: owl.json: ../Owl:"),
        "{}",
        ran.stderr
    );
    assert_eq!(fs::read(folder.path().join("a.glb")).unwrap(), b"earlier");
    let report: Value =
        serde_json::from_slice(&fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    assert_eq!(
        (&report["ok"], &report["clips"][0]["codes"][0]),
        (&json!(false), &json!("outside-range"))
    );
    assert!(folder.path().join("a-sheets/_.._Owl.png").is_file());
}

#[test]
fn a_sheet_shows_the_path_of_the_hand_that_moves_on_every_back_end() {
    let folder = workshop();
    let keys = json!([{"f": 0}, {"f": 6, "set": {"upperarm_r": {"out": 70}}}]);
    write(&folder, "r.json", &json!({"name": "R", "keys": keys}));
    for backend in ["cpu", "oracle"] {
        run(
            &folder,
            &format!("clip r.json --library figure.glb --sheet {backend}.png --backend {backend}"),
        )
        .exits(0);
    }
    let sheet = picture(folder.path().join("cpu.png"));
    assert!(sheet == picture(folder.path().join("oracle.png")));
    let below_title = |color: [u8; 4]| {
        sheet
            .enumerate_pixels()
            .filter(|&(_, y, pixel)| y > 40 && pixel.0 == color)
            .count()
    };
    let left = below_title([240, 100, 0, 255]);
    let right = below_title([20, 90, 240, 255]);
    assert!(
        left > 0 && right > 3 * left,
        "{left} orange and {right} blue pixels"
    );
}

#[test]
fn a_sheet_shows_the_side_whose_arm_moves() {
    let folder = workshop();
    // The arm swings out towards the eye or away from it, where the trunk hides it. Left limbs are orange, right blue.
    for (arm, more, less) in [("upperarm_l", 0, 2), ("upperarm_r", 2, 0)] {
        let keys = json!([{"f": 0}, {"f": 6, "set": {arm: {"out": 50}}}]);
        write(&folder, "arm.json", &json!({"name": "Arm", "keys": keys}));
        run(
            &folder,
            "clip arm.json --library figure.glb --sheet arm.png",
        )
        .exits(0);
        let sheet = picture(folder.path().join("arm.png"));
        let in_side_row = |more: usize, less: usize| {
            let pixels = sheet
                .enumerate_pixels()
                .filter(|&(x, y, _)| x < 240 && y > sheet.height() - 230);
            pixels
                .filter(|(.., pixel)| pixel[more] / 3 > pixel[less] && pixel[more] > pixel[1])
                .count()
        };
        assert!(
            2 * in_side_row(more, less) > 3 * in_side_row(less, more),
            "{arm}"
        );
    }
}

#[test]
fn bad_requests_exit_2_and_refused_content_exits_1() {
    let folder = workshop();
    write(
        &folder,
        "typo.json",
        &json!({"name": "A", "duration": 1, "base": "gaurd"}),
    );
    write(&folder, "box.gltf", &json!({"asset": {"version": "2.0"}}));
    write(
        &folder,
        "packed.gltf",
        &json!({"asset": {"version": "2.0"}, "extensionsRequired": ["VENDOR_packed_meshes"]}),
    );
    let before = fs::read(folder.path().join("figure.glb")).unwrap();
    for (line, code, words) in [
        (
            "clip typo.json --library figure.glb --out a.glb",
            1,
            "typo.json:1:33: there is no pose \"gaurd\"; did you",
        ),
        (
            "clip wave.json --library figure.glb --model box.gltf",
            1,
            "box.gltf: it has no joint \"pelvis\"",
        ),
        ("render packed.gltf", 1, "requires VENDOR_packed_meshes"),
        ("clip absent.json --library figure.glb", 2, "absent.json"),
        ("clip wave.json --library absent.glb", 2, "absent.glb"),
        ("clip --library figure.glb", 2, "at least one clip spec"),
        (
            "clip wave.json --library figure.glb --out ./figure.glb",
            2,
            "would be overwritten",
        ),
        (
            "sample figure.glb --animation Wlak_Loop",
            2,
            "did you mean \"Walk_Loop\"",
        ),
    ] {
        let ran = run(&folder, line).exits(code);
        assert!(ran.stderr.contains(words), "{line}: {}", ran.stderr);
    }
    assert!(
        !folder.path().join("a.glb").exists()
            && fs::read(folder.path().join("figure.glb")).unwrap() == before
    );
}

#[test]
fn the_list_has_only_the_poses_that_the_library_holds_and_the_schema_needs_none() {
    let folder = workshop();
    let list = run(&folder, "clip --list --library figure.glb")
        .exits(0)
        .stdout;
    assert!(
        list.contains("Punch_Jab@5")
            && list.contains("frames 0-32")
            && !list.contains("sword_idle"),
        "{list}"
    );
    assert!(run(&folder, "clip --schema").exits(0).json()["properties"]["keepFeet"].is_object());
}

#[test]
fn the_front_view_has_the_figures_left_on_the_right_and_the_side_view_has_it_nearer() {
    let folder = workshop();
    run(
        &folder,
        "render figure.glb --animation A_TPose --view front,side --max 128 --out f",
    )
    .exits(0);
    // The left limbs are orange, and the right ones blue.
    let columns = |set: &str, more: usize, less: usize| -> Vec<u32> {
        let frame = picture(folder.path().join("f").join(set).join("f0000.png"));
        let is_colored =
            |[r, g, b, _]: [u8; 4]| [r, g, b][more] / 3 > [r, g, b][less] && [r, g, b][more] > g;
        frame
            .enumerate_pixels()
            .filter(|(.., pixel)| is_colored(pixel.0))
            .map(|(x, ..)| x)
            .collect()
    };
    let orange = columns("A_TPose", 0, 2);
    let blue = columns("A_TPose", 2, 0);
    assert!(blue.iter().max().unwrap() < orange.iter().min().unwrap());
    assert!(columns("A_TPose@side", 0, 2).len() > 20 && columns("A_TPose@side", 2, 0).is_empty());
}

#[test]
fn the_ladders_models_are_what_their_specs_compile_to() {
    let folder = workshop();
    for name in ["answer", "faithful", "flawed"] {
        let stored = |ending| in_checkout(&format!("reference/figure/rung/{name}.{ending}"));
        fs::copy(stored("json"), folder.path().join("spec.json")).unwrap();
        run(
            &folder,
            "clip spec.json --library figure.glb --out made.glb",
        )
        .exits(0);
        assert!(
            fs::read(folder.path().join("made.glb")).unwrap() == fs::read(stored("glb")).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn an_arm_turned_ten_degrees_in_one_clip_is_named_by_its_joint() {
    let folder = workshop();
    for (name, out) in [("right", 50), ("turned", 60)] {
        let raised = |out| {
            json!([0, 6].map(
                |f| json!({"f": f, "set": {"upperarm_l": {"out": out}, "Head": {"yaw": 3 * f}}})
            ))
        };
        write(
            &folder,
            "a.json",
            &json!({"name": "A", "keys": raised(out)}),
        );
        write(&folder, "b.json", &json!({"name": "B", "keys": raised(30)}));
        run(
            &folder,
            &format!("clip a.json b.json --library figure.glb --out {name}.glb"),
        )
        .exits(0);
    }
    run(&folder, "render right.glb --out frames").exits(0);
    let report = run(&folder, "check turned.glb --frames frames --json -")
        .exits(0)
        .json();
    let first = &report["findings"][0];
    assert_eq!(
        [&first["code"], &first["bone"], &first["set"]],
        ["bone-key", "upperarm_l", "A"],
        "{first}"
    );
    assert!(
        first["message"]
            .as_str()
            .unwrap()
            .starts_with("joint \"upperarm_l\" is turned"),
        "{first}"
    );
    assert_eq!(report["animations"][1]["meanMae"], 0.0);
}

/// The model with one joint turned about its own axis in every key.
#[expect(
    clippy::disallowed_methods,
    reason = "the last bit of a planted fault does not matter"
)]
fn with_joint_turned(glb: &[u8], joint: &str, axis: usize, degrees: f64) -> Vec<u8> {
    let json_end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let model: Value = serde_json::from_slice(&glb[20..json_end]).unwrap();
    let index = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let node = names(&model["nodes"])
        .iter()
        .position(|name| *name == joint)
        .unwrap();
    let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
    let mut turned = glb.to_vec();
    for animation in model["animations"].as_array().unwrap() {
        let mut channels = animation["channels"].as_array().unwrap().iter();
        let channel = channels
            .find(|one| one["target"] == json!({"node": node, "path": "rotation"}))
            .unwrap();
        let accessor = &model["accessors"]
            [index(&animation["samplers"][index(&channel["sampler"])]["output"])];
        let view = &model["bufferViews"][index(&accessor["bufferView"])];
        let start = json_end + 8 + index(&view["byteOffset"]) + index(&accessor["byteOffset"]);
        for key in turned[start..]
            .chunks_mut(16)
            .take(index(&accessor["count"]))
        {
            let old: [f64; 4] = std::array::from_fn(|at| {
                f32::from_le_bytes(key[4 * at..][..4].try_into().unwrap()).into()
            });
            let [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
            let products = [
                (axis, old[3]),
                (next, old[last]),
                (last, -old[next]),
                (3, -old[axis]),
            ];
            for (at, product) in products {
                key[4 * at..][..4]
                    .copy_from_slice(&((cos * old[at] + sin * product) as f32).to_le_bytes());
            }
        }
    }
    turned
}

#[test]
fn a_swing_or_a_twist_is_named_by_its_joint_and_its_axis() {
    let folder = workshop();
    run(
        &folder,
        "clip wave.json --library figure.glb --out right.glb",
    )
    .exits(0);
    run(
        &folder,
        "render right.glb --view front,side --stride 4 --no-sheets --out frames",
    )
    .exits(0);
    let right = fs::read(folder.path().join("right.glb")).unwrap();
    for (joint, axis) in [
        ("upperarm_r", 0),
        ("upperarm_r", 1),
        ("thigh_l", 2),
        ("spine_02", 1),
    ] {
        fs::write(
            folder.path().join("turned.glb"),
            with_joint_turned(&right, joint, axis, 10.0),
        )
        .unwrap();
        let report = run(&folder, "check turned.glb --frames frames --json -")
            .exits(0)
            .json();
        let findings = report["findings"].as_array().unwrap();
        let fix = &findings[0]["fix"];
        assert!(
            findings.len() == 1 && findings[0]["bone"] == joint,
            "{joint} {axis}: {findings:#?}"
        );
        assert!(
            (fix["rotationDeg"].as_f64().unwrap() - 10.0).abs() < 0.5,
            "{joint} {axis}: {fix}"
        );
        assert!(
            fix["axis"][axis].as_f64().unwrap() < -0.99,
            "{joint} {axis}: {fix}"
        );
    }
}
