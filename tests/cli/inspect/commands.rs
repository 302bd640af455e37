//! `sample` and `info` from the command line.

use serde_json::json;

use super::{ATLAS, Folder, SKELETON};
use crate::run::{Ran, rigfarm};

impl Folder {
    fn run(&self, line: &str) -> Ran {
        rigfarm(self.path(), line.split(' '))
    }
}

#[test]
fn sample_needs_no_images_and_follows_skins_slots_and_transitions() {
    let folder = Folder::hero();
    folder.rename("hero.png", "gone");
    let sample = folder
        .run(
            "sample --candidate hero.json --skin 騎士 --slot hat --play left,right --mix 1 --fps 2",
        )
        .exits(0)
        .json();
    let frames = sample["frames"].as_array().unwrap();
    assert_eq!(
        frames
            .iter()
            .map(|frame| frame["bones"]["root"][4].as_f64().unwrap())
            .collect::<Vec<_>>(),
        [-10.0, 10.0, 30.0]
    );
    assert_eq!(
        (&frames[0]["draws"][0]["slot"], &frames[0]["draws"][1]),
        (&json!("hat"), &json!(null))
    );
}

#[test]
fn each_kind_of_bad_input_has_its_code_and_exit_and_prints_nothing() {
    let folder = Folder::hero();
    folder
        .write("cut.json", &SKELETON[..90])
        .write("old.json", SKELETON.replace("4.3.13", "3.6.53"))
        .write("hero.spine", [0xED, 0x9D]);
    folder
        .write("short.atlas", ATLAS.replace("art", "arts"))
        .write("lfs.skel", "version https://git-lfs.github.com/spec/v1\n");
    folder.write(
        "hero-huge.json",
        SKELETON.replace("\"x\": 30", "\"x\": 1e39"),
    );
    for (line, exit, message) in [
        ("sample", 2, "error[usage]: name a candidate"),
        ("sample nowhere.json", 2, "error[file-unreadable]"),
        ("sample cut.json", 2, "error[spine-truncated]: cut.json:"),
        ("sample old.json", 1, "exported by Spine \"3.6.53\""),
        ("info hero.spine", 2, "editor project"),
        ("info lfs.skel", 2, "git lfs pull"),
        (
            "sample hero.json --atlas short.atlas",
            1,
            "error[missing-region]: short.atlas: attachment \"art\" of slot \"body\"",
        ),
        (
            "sample hero.json --animation lef",
            2,
            "did you mean \"left\"",
        ),
        (
            "sample hero.json --skin knight",
            2,
            "it has \"default\", \"騎士\"",
        ),
        ("sample hero.json --hide bodyy", 2, "error[unknown-slot]"),
        (
            "sample hero.json --play left --mix=-1",
            2,
            "error[bad-play-list]",
        ),
        ("sample hero.json --fps 0", 2, "above 0"),
        (
            "sample hero.json --animation left --fps 1e9",
            2,
            "error[too-many-frames]",
        ),
    ] {
        let ran = folder.run(line).exits(exit);
        assert!(
            ran.stderr.contains(message) && ran.stdout.is_empty(),
            "{line}: {ran:?}"
        );
    }
    let ran = folder
        .run("sample hero-huge.json --animation right")
        .exits(0);
    assert!(
        ran.stderr
            .contains("frame 0 is the first that is not finite")
    );
}

#[test]
fn info_is_the_same_wherever_the_files_lie() {
    let here = Folder::hero();
    let there = Folder::hero();
    let info = here.run("info . --json -").exits(0);
    assert_eq!(
        rigfarm(
            here.path(),
            [
                "info".as_ref(),
                there.path().as_os_str(),
                "--json=-".as_ref()
            ]
        )
        .stdout,
        info.stdout
    );
    let info = info.json();
    assert_eq!(
        (&info["spec"], &info["drawable"], &info["diagnostics"]),
        (&json!("rigfarm-info/1"), &json!(true), &json!([]))
    );
    assert_eq!(
        info["animations"][1],
        json!({"name": "right", "duration": 1.0, "timelines": 1, "keys": 2})
    );
    let atlas_hash =
        here.write("hero.atlas", "").run("info . --json -").json()["files"][1]["blake3"].take();
    assert_eq!(
        atlas_hash, "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262",
        "BLAKE3's published hash of nothing"
    );
}

#[test]
fn info_reports_what_is_missing_without_failing_or_naming_the_host() {
    let folder = Folder::hero();
    let codes = || {
        let ran = rigfarm(
            folder.path(),
            [
                "info".as_ref(),
                folder.path().as_os_str(),
                "--json=-".as_ref(),
            ],
        )
        .exits(0);
        assert!(
            !ran.stdout
                .contains(folder.path().file_name().unwrap().to_str().unwrap())
                && ran.json()["drawable"] == false,
            "{ran:?}"
        );
        ran.json()["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["code"].clone())
            .collect::<Vec<_>>()
    };
    folder.rename("hero.png", "gone");
    assert_eq!(codes(), ["missing-page"]);
    // Now no attachment shows the page.
    folder.write(
        "hero.atlas",
        ATLAS.replace("art", "arts").replace("2, 2", "12, 2"),
    );
    assert_eq!(
        codes(),
        ["missing-region", "missing-region", "region-off-page"]
    );
    folder.rename("hero.atlas", "gone too");
    assert_eq!(codes(), ["no-atlas"]);
    assert!(
        folder
            .run("info hero.json")
            .exits(0)
            .stdout
            .contains("  騎士 ")
    );
}
