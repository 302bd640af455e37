//! What users stored with a released rigfarm still opens. The files under `stored/` are never written again: a new
//! version of a format gets a new folder.

use std::fs;

use crate::run::{Ran, copy, in_checkout, rigfarm};

fn in_a_copy(work: impl FnOnce(&dyn Fn(&str) -> Ran, &std::path::Path)) {
    let folder = tempfile::tempdir().unwrap();
    copy(&in_checkout("tests/cli/stored/1"), folder.path());
    work(
        &|line| rigfarm(folder.path(), line.split(' ')),
        folder.path(),
    );
}

#[test]
fn a_frame_set_of_version_1_is_a_reference() {
    in_a_copy(|run, _| {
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
    in_a_copy(|run, folder| {
        let regress = "regress assets --max 32 --baseline baseline";
        assert!(run(regress).exits(0).stdout.contains("1 unchanged"));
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
fn shards_of_version_1_merge() {
    in_a_copy(|run, folder| {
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
