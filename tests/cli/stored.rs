//! What users stored with a released rigfarm still opens. The files under `stored/` are never written again: a new
//! version of a format gets a new folder.

use std::fs;

use crate::run::{Ran, copy, in_checkout, rigfarm};

fn in_a_copy(version: u32, work: impl FnOnce(&dyn Fn(&str) -> Ran, &std::path::Path)) {
    let folder = tempfile::tempdir().unwrap();
    copy(
        &in_checkout(&format!("tests/cli/stored/{version}")),
        folder.path(),
    );
    work(
        &|line| rigfarm(folder.path(), line.split(' ')),
        folder.path(),
    );
}

#[test]
fn a_frame_set_of_version_1_is_a_reference() {
    in_a_copy(1, |run, _| {
        let report = run("check assets/tile.json --frames frames --gate --json -")
            .exits(0)
            .json();
        assert_eq!(
            (
                &report["animations"][0]["compared"],
                &report["animations"][0]["meanMae"]
            ),
            (&2.into(), &0.0.into())
        );
    });
}

#[test]
fn a_baseline_of_version_1_passes_and_explains_a_change() {
    in_a_copy(1, |run, folder| {
        let regress = "regress assets --max 32 --baseline baseline";
        let log = run(regress).exits(0).stdout;
        assert!(
            log.contains("1 unchanged; only pixels were compared"),
            "{log}"
        );
        let rig = folder.join("assets/tile.json");
        fs::write(
            &rig,
            fs::read_to_string(&rig)
                .unwrap()
                .replace(r#""bone":"#, r#""color": "80ffffff", "bone":"#),
        )
        .unwrap();
        assert!(
            run(regress)
                .exits(1)
                .stdout
                .contains("the tint of slot \"tile\" changed (MAE")
        );
    });
}

#[test]
fn accepting_upgrades_a_baseline_of_version_1_and_clears_away_only_its_own_frames() {
    in_a_copy(1, |run, folder| {
        let regress = "regress assets --max 32 --baseline baseline";
        let listed = run("baseline-frames baseline --out sets").exits(0).stdout;
        let set = folder.join(listed.trim().rsplit(' ').next().unwrap());
        let theirs = set.join("turn@32px/f0099.png");
        fs::copy(set.join("turn@32px/f0000.png"), &theirs).unwrap();
        run(&format!("{regress} --accept")).exits(0);
        assert!(theirs.exists() && !theirs.with_file_name("f0000.png").exists());
        assert!(!set.join("frames.json").exists());
        assert!(
            run(&format!("{regress} --redraw"))
                .exits(0)
                .stdout
                .starts_with("1 result in 1 rig: 1 unchanged\n")
        );
    });
}

#[test]
fn a_baseline_of_version_2_is_drawn_as_it_was_accepted_and_explains_a_change() {
    in_a_copy(2, |run, folder| {
        let regress = "regress assets --baseline baseline --redraw";
        assert!(
            run(regress)
                .exits(0)
                .stdout
                .starts_with("4 results in 3 rigs: 3 unchanged, 1 known error\n")
        );
        let rig = folder.join("assets/tile.json");
        let tinted = fs::read_to_string(&rig)
            .unwrap()
            .replace(r#""bone":"#, r#""color": "80ffffff", "bone":"#);
        fs::write(&rig, tinted).unwrap();
        assert!(
            run(regress)
                .exits(1)
                .stdout
                .contains(r#"tile.json:rig: slot "tile": color"#)
        );
    });
}

#[test]
fn shards_of_version_1_merge() {
    in_a_copy(1, |run, folder| {
        for (shards, result) in [
            ("batch-shards", r#""meanMae":0.0"#),
            ("regress-shards", r#""status":"unchanged""#),
        ] {
            run(&format!("merge {shards} --out merged-{shards}")).exits(0);
            assert!(
                fs::read_to_string(folder.join(format!("merged-{shards}/results.jsonl")))
                    .unwrap()
                    .contains(result)
            );
        }
    });
}
