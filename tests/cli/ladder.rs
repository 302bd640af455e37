//! `ladder` and `bench`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::run::{Ran, copy, in_checkout, rigfarm};

fn run(folder: &Path, line: &str) -> Ran {
    rigfarm(folder, line.split(' '))
}

fn edit(file: &Path, change: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    change(&mut value);
    fs::write(file, value.to_string()).unwrap();
}

/// A folder that holds a copy of the first rung, and a `ladder.toml` with these keys for it.
fn own_ladder(keys: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy(&in_checkout("reference/1-chick"), folder.path());
    let description =
        format!("spec = \"rigfarm-ladder/1\"\nname = \"mine\"\n[[rung]]\nname = \"hop\"\n{keys}");
    fs::write(folder.path().join("ladder.toml"), description).unwrap();
    folder
}

fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a str> {
    report["attempts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|attempt| attempt[key].as_str().unwrap())
        .collect()
}

fn failed_clauses(report: &Value) -> Vec<&str> {
    let clauses = report["clauses"].as_array().unwrap().iter();
    clauses
        .filter(|clause| clause["outcome"] == "FAIL")
        .map(|clause| clause["clause"].as_str().unwrap())
        .collect()
}

#[test]
fn the_built_in_ladder_passes_every_faithful_attempt_and_catches_every_flaw() {
    let folder = tempfile::tempdir().unwrap();
    let report = run(folder.path(), "ladder --json -").exits(0).json();
    assert_eq!(column(&report, "role"), ["faithful", "flawed"].repeat(10));
    assert_eq!(column(&report, "status"), ["pass", "fail"].repeat(10));
    for flawed in report["attempts"]
        .as_array()
        .unwrap()
        .iter()
        .skip(1)
        .step_by(2)
    {
        let failed = failed_clauses(flawed);
        assert!(
            !failed.is_empty()
                && failed
                    .iter()
                    .all(|clause| ["G2", "G3", "G8"].contains(clause)),
            "{flawed}"
        );
    }
    let page = fs::read_to_string(folder.path().join("rigfarm-out/ladder/index.html")).unwrap();
    assert!(page.contains("Planted: The bone arm-far is turned by 12 degrees."));
}

#[test]
fn the_stored_frames_are_those_of_the_answers() {
    let folder = tempfile::tempdir().unwrap();
    for rung in ["1-chick", "fox"].map(|name| in_checkout("reference").join(name)) {
        let paths = ["answer/rig.json", "answer/motion.json", "frames"]
            .map(|path| rung.join(path).display().to_string());
        let arguments = [
            "check", "--rig", &paths[0], "--motion", &paths[1], "--frames", &paths[2], "--json",
            "-",
        ];
        for set in rigfarm(folder.path(), arguments).exits(0).json()["animations"]
            .as_array()
            .unwrap()
        {
            assert_eq!(
                (&set["meanMaeFrame"], &set["compared"]),
                (&json!(0.0), &set["candidateFrames"])
            );
        }
    }
}

#[test]
fn an_export_holds_no_answer_and_takes_attempts_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let tasks = folder.path().join("tasks");
    run(
        folder.path(),
        "ladder --export tasks --rung 1,clock,3-orbit",
    )
    .exits(0);
    let mut names = Vec::from_iter(
        fs::read_dir(tasks.join("2-clock"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name()),
    );
    names.sort();
    assert_eq!(names, ["brief.md", "frames", "images"]);
    assert!(
        tasks.join("2-clock/frames/tick/f0024.png").is_file()
            && tasks.join("2-clock/frames/tick/contact.png").is_file()
    );
    assert!(
        !fs::read_to_string(tasks.join("ladder.toml"))
            .unwrap()
            .contains("skeleton")
    );

    copy(
        &in_checkout("reference/1-chick/faithful"),
        &tasks.join("1-chick"),
    );
    edit(&tasks.join("1-chick/rig.json"), |rig| {
        rig["images"] = json!("images")
    });
    fs::write(tasks.join("2-clock/rig.json"), "{\"spec\": \"rigc-rig/1\"").unwrap();
    fs::write(tasks.join("2-clock/motion.json"), "{}").unwrap();
    for ladder in ["--rung 1,2,3", "--ladder tasks"] {
        let report = run(
            folder.path(),
            &format!("ladder --candidates tasks {ladder} --json -"),
        )
        .exits(1)
        .json();
        assert_eq!(column(&report, "status"), ["pass", "error", "missing"]);
    }
    assert!(
        run(folder.path(), "ladder --candidates tasks --rung 1")
            .exits(0)
            .stdout
            .contains("1 of 1 rungs passed")
    );
    assert!(
        run(folder.path(), "ladder --ladder tasks")
            .exits(2)
            .stderr
            .contains("--candidates")
    );
    run(folder.path(), "ladder --candidates nowhere").exits(2);
}

#[test]
fn a_flaw_that_is_not_caught_fails_the_run() {
    let folder =
        own_ladder("skeleton = \"answer\"\nmax = 96\nfaithful = \"answer\"\nflawed = \"faithful\"");
    let text = run(folder.path(), "ladder --ladder .").exits(1).stdout;
    assert!(
        text.contains("UNEXPECTED") && text.contains("0 of 1 flawed"),
        "{text}"
    );
}

#[test]
fn recorded_digests_notice_a_changed_answer() {
    let specs = "{ rig = \"answer/rig.json\", motion = \"answer/motion.json\" }";
    let folder = own_ladder(&format!(
        "skeleton = {specs}\nframes = \"mine\"\nmax = 96\nfaithful = \"faithful\""
    ));
    run(folder.path(), "ladder --ladder ladder.toml --record").exits(0);
    assert!(
        folder.path().join("mine/hop/contact.png").is_file()
            && !folder.path().join("mine/hop/f0000.png").exists()
    );
    run(folder.path(), "ladder --ladder .").exits(0);

    edit(&folder.path().join("answer/rig.json"), |rig| {
        rig["bones"][2]["x"] = json!(1)
    });
    let refusal = run(folder.path(), "ladder --ladder .").exits(1).stderr;
    assert!(
        refusal.contains("frame 0 of \"hop\" is redrawn with another digest"),
        "{refusal}"
    );
    run(folder.path(), "ladder --ladder . --record").exits(0);
    run(folder.path(), "ladder --ladder .").exits(0);
}

#[test]
fn the_report_is_the_same_on_every_exact_back_end() {
    let folder = own_ladder("skeleton = \"answer\"\nmax = 96\nflawed = \"flawed\"");
    let [oracle, cpu] = ["oracle --threads 1", "cpu"].map(|backend| {
        let mut report = run(
            folder.path(),
            &format!("ladder --ladder . --json - --backend {backend}"),
        )
        .exits(0)
        .json();
        report["run"].take();
        (
            report,
            fs::read(folder.path().join("rigfarm-out/ladder/index.html")).unwrap(),
        )
    });
    assert!(oracle == cpu);
}

#[test]
fn bench_validates_diffs_checks_and_judges_a_build() {
    let folder = own_ladder("");
    run(
        folder.path(),
        "build --rig faithful/rig.json --motion faithful/motion.json --out spine",
    )
    .exits(0);
    let text = run(folder.path(), "bench 1 --candidate spine --json bench.json")
        .exits(0)
        .stdout;
    assert!(
        text.contains("1.000 (name-agnostic)") && text.ends_with("rung 1-chick passed\n"),
        "{text}"
    );
    let report: Value =
        serde_json::from_slice(&fs::read(folder.path().join("bench.json")).unwrap()).unwrap();
    assert_eq!(
        (&report["validate"]["failures"], &report["diffs"][0]["role"]),
        (&json!([]), &json!("rung"))
    );
    assert_eq!(report["check"]["animations"][0]["compared"], 13);
    assert!(
        run(folder.path(), "bench chik spine")
            .exits(2)
            .stderr
            .contains("1-chick")
    );
}

#[test]
fn each_clause_that_pictures_cannot_judge_fails_alone() {
    type Change = fn(&mut Value);
    let changes: [(&str, Change); 4] = [
        ("G1", |skeleton| {
            skeleton["bones"][1]["transform"] = json!("normal")
        }),
        ("G4", |skeleton| skeleton["animations"]["extra"] = json!({})),
        ("G4", |skeleton| {
            skeleton["animations"]["hop"]["bones"]["root"] = json!({"rotate": [{"time": 1.1}]})
        }),
        ("G5", |skeleton| {
            skeleton["slots"]
                .as_array_mut()
                .unwrap()
                .push(json!({"name": "spare", "bone": "root"}))
        }),
    ];
    let folder = own_ladder("skeleton = \"answer\"\nmax = 96");
    for (clause, change) in changes {
        let _ = fs::remove_dir_all(folder.path().join("spine"));
        run(
            folder.path(),
            "build --rig answer/rig.json --motion answer/motion.json --out spine",
        )
        .exits(0);
        edit(&folder.path().join("spine/skeleton.json"), change);
        assert_eq!(
            failed_clauses(
                &run(folder.path(), "bench hop spine --ladder . --json -")
                    .exits(1)
                    .json()
            ),
            [clause]
        );
    }
}
