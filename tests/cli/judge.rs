//! `validate`, `guide` and `diff`.

use std::fs;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::run::{in_checkout, rigfarm};

/// A folder whose `spine/` is a build of the ladder's clock.
fn built_clock() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in ["rig.json", "motion.json"] {
        fs::copy(
            in_checkout("reference/2-clock/answer").join(file),
            folder.path().join(file),
        )
        .unwrap();
    }
    with_specs(folder.path(), "build --out spine --copy-images").exits(0);
    folder
}

fn run(folder: &Path, line: &str) -> crate::run::Ran {
    rigfarm(folder, line.split(' '))
}

fn with_specs(folder: &Path, line: &str) -> crate::run::Ran {
    let images = in_checkout("reference/2-clock/images");
    let specs = [
        "--rig",
        "rig.json",
        "--motion",
        "motion.json",
        "--images",
        images.to_str().unwrap(),
    ];
    rigfarm(folder, line.split(' ').chain(specs))
}

fn edit(file: &Path, change: impl FnOnce(&mut serde_json::Value)) {
    let mut value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    change(&mut value);
    fs::write(file, value.to_string()).unwrap();
}

#[test]
fn a_build_is_green_until_a_page_goes_missing() {
    let folder = built_clock();
    let green = run(folder.path(), "validate spine").exits(0).stdout;
    assert!(
        green.contains("  PROF  A12_NO_DARK_COLOR: renderer rule, not in profile \"spine\"\n"),
        "{green}"
    );
    assert!(
        green.contains("  SKIP  A18_") && green.ends_with("profile=spine\nrigfarm: green\n"),
        "{green}"
    );

    fs::remove_file(folder.path().join("spine/hand.png")).unwrap();
    let red = run(folder.path(), "validate spine").exits(1).stdout;
    assert!(
        red.contains("  FAIL  A17_ATLAS_PAGE_FILES_EXIST: page \"hand.png\" is not on disk"),
        "{red}"
    );
    assert!(red.ends_with("rigfarm: 1 assertion(s) failed\n"), "{red}");
    let report = run(
        folder.path(),
        "validate --candidate spine/skeleton.json --json -",
    )
    .exits(1)
    .json();
    assert_eq!(
        (&report["spec"], &report["green"]),
        (&json!("build-report/1"), &json!(false))
    );
}

#[test]
fn specs_hold_the_files_to_what_they_declare() {
    let folder = built_clock();
    with_specs(folder.path(), "validate spine --profile spine-html").exits(0);
    edit(&folder.path().join("spine/skeleton.json"), |skeleton| {
        skeleton["slots"].as_array_mut().unwrap().swap(0, 1);
        skeleton["animations"]["tick"]["bones"]["weight"]["translatey"][2]["time"] = json!(3);
    });
    run(folder.path(), "validate spine --profile rig-play").exits(0);
    let red = with_specs(folder.path(), "validate spine --profile rig-play")
        .exits(1)
        .stdout;
    assert!(
        red.contains("FAIL  A09_") && red.contains("FAIL  A26_"),
        "{red}"
    );
}

#[test]
fn files_saved_by_other_editors_get_the_same_verdicts() {
    let folder = built_clock();
    let expected = run(folder.path(), "validate spine").stdout;
    for file in ["spine/skeleton.json", "spine/skeleton.atlas"].map(|name| folder.path().join(name))
    {
        let text = format!(
            "\u{feff}{}",
            fs::read_to_string(&file).unwrap().replace('\n', "\r\n")
        );
        fs::write(
            &file,
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<u8>>(),
        )
        .unwrap();
    }
    assert_eq!(
        run(folder.path(), "validate spine").exits(0).stdout,
        expected
    );
}

#[test]
fn a_broken_skeleton_fails_the_gate_and_a_missing_input_is_usage() {
    let folder = built_clock();
    run(folder.path(), "validate nowhere.json").exits(2);
    assert!(
        run(folder.path(), "validate spine --profile strict")
            .exits(2)
            .stderr
            .contains("rig-play")
    );
    fs::rename(
        folder.path().join("spine/skeleton.atlas"),
        folder.path().join("spine/moved.txt"),
    )
    .unwrap();
    assert!(
        run(folder.path(), "validate spine")
            .exits(2)
            .stderr
            .contains("--atlas")
    );
    run(folder.path(), "validate spine --atlas spine/moved.txt").exits(0);
    fs::write(
        folder.path().join("spine/skeleton.json"),
        "{\"skeleton\": {\"spi",
    )
    .unwrap();
    assert!(
        run(folder.path(), "validate spine")
            .exits(1)
            .stdout
            .contains("FAIL  A00_ROUNDTRIP_PARSE")
    );
}

#[test]
fn the_guide_explains_current_and_retired_rules() {
    let here = Path::new(".");
    let entry = run(here, "guide a05").exits(0).stdout;
    assert!(
        entry.starts_with("A05_CURVE_ARRAY_LENGTH") && entry.contains("Remedy"),
        "{entry}"
    );
    assert!(
        run(here, "guide A11_NO_CLIPPING_ATTACHMENTS")
            .exits(0)
            .stdout
            .contains("retired")
    );
    assert_eq!(run(here, "guide").exits(0).stdout.lines().count(), 50);
    assert!(
        run(here, "guide MESH_BUDGIT")
            .exits(2)
            .stderr
            .contains("A13_MESH_BUDGET")
    );
}

#[test]
fn the_manual_has_the_current_rule_table() {
    let manual = fs::read_to_string(in_checkout("docs/gate.md")).unwrap();
    let table = run(Path::new("."), "guide --markdown").exits(0).stdout;
    assert!(
        manual.contains(&format!("\n\n{table}\n")),
        "replace the table in docs/gate.md with `rigfarm guide --markdown`"
    );
}

#[test]
fn diff_needs_no_atlas_and_has_no_pass_mark() {
    let folder = built_clock();
    let copy = folder.path().join("copy.json");
    fs::copy(folder.path().join("spine/skeleton.json"), &copy).unwrap();
    edit(&copy, |skeleton| {
        skeleton["slots"][0]["blend"] = json!("screen")
    });
    let text = run(folder.path(), "diff copy.json spine --json diff.json")
        .exits(0)
        .stdout;
    assert!(
        text.contains("slots 0.971 (name-matched) · 1.000 (name-agnostic)"),
        "{text}"
    );
    let report: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("diff.json")).unwrap()).unwrap();
    let blend = &report["sections"][1]["measures"][5];
    assert_eq!(
        [&blend["id"], &blend["matched"], &blend["total"]],
        [&json!("slots.blend"), &json!(4), &json!(5)]
    );

    assert!(
        run(folder.path(), "diff copy.json spine --as tock=tick")
            .exits(2)
            .stderr
            .contains("\"tick\"")
    );
}

#[test]
fn diff_reads_an_older_export_in_todays_shape() {
    let folder = tempfile::tempdir().unwrap();
    let bones = json!([{"name": "root"}, {"name": "arm", "parent": "root"}, {"name": "aim", "parent": "root"}]);
    let ik = json!([{"type": "ik", "name": "reach", "bones": ["arm"], "target": "aim"}]);
    for (file, version, key) in [
        ("old.json", "4.1.17", "ik"),
        ("new.json", "4.3.13", "constraints"),
    ] {
        let skeleton = json!({"skeleton": {"spine": version}, "bones": bones, key: ik});
        fs::write(folder.path().join(file), skeleton.to_string()).unwrap();
    }
    let report = run(folder.path(), "diff old.json new.json --json -")
        .exits(0)
        .json();
    assert_eq!(
        (
            &report["sections"][3]["ratio"],
            &report["candidate"]["constraints"]
        ),
        (&json!(1.0), &json!(1))
    );
    assert!(
        run(folder.path(), "validate old.json")
            .exits(1)
            .stdout
            .contains("FAIL  A16_")
    );
}
