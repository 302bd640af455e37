//! A run replaces only what an earlier run wrote and nobody has edited since, in every command that writes.

use std::fs;

use super::Desk;
use crate::run::{copy, in_checkout};

const BUILD: &str = "build --rig chick/answer/rig.json --motion chick/answer/motion.json";
const CLIP: &str = "clip wave.json --library figure.glb";

/// Each flag that names one file, which is `FILE`.
const FILE_WRITERS: [&str; 16] = [
    "BUILD --out built --report FILE",
    "validate spine --json FILE",
    "diff spine spine --json FILE",
    "info spine --json FILE",
    "check spine --frames frames --out pictures --json FILE",
    "fit spine --frames frames --out fitted --json FILE",
    "pose --images chick/images --frame frames/hop@4fps/f0001.png --out FILE",
    "chainfit spine --frame frames/hop@4fps/f0001.png --out FILE",
    "doctor --json FILE",
    "bench 1 chick/answer --json FILE",
    "ladder --rung 1 --json FILE",
    "CLIP --json FILE",
    "CLIP --out FILE",
    "CLIP --sheet FILE.png",
    "preview spine --max 32 --fps 2 --out FILE",
    "vote spine spine --max 32 --fps 2 --out FILE",
];

/// Each command that fills a folder, with one of its files and a flag that changes that file.
const FOLDER_WRITERS: [(&str, &str, &str); 14] = [
    ("BUILD --out out", "skeleton.atlas", "--pack"),
    (
        "ingest spine/skeleton.json --out out",
        "rig.json",
        "--name other",
    ),
    (
        "render spine --max 32 --fps 2 --out out",
        "hop@2fps/f0000.png",
        "--background white",
    ),
    (
        "render spine --max 32 --fps 2 --gif --out out",
        "hop@2fps/hop@2fps.gif",
        "--once",
    ),
    (
        "render spine --all --max 32 --fps 2 --out out",
        "index.html",
        "--no-sheets",
    ),
    (
        "check spine --frames frames --out out",
        "worst.png",
        "--all-frames",
    ),
    (
        "batch spine --frames frames --out out",
        "results.csv",
        "chick/answer --allow chick",
    ),
    (
        "regress spine --baseline baseline --max 32 --accept --out out",
        "junit.xml",
        "--fps 3",
    ),
    (
        "baseline-frames baseline --out out",
        "sets.txt",
        "--only hop@32px",
    ),
    (
        "fit spine --frames frames --out out",
        "fit.json",
        "--only keys",
    ),
    ("merge shards --out out", "results.jsonl", "shards"),
    ("ladder --rung 1 --out out", "index.html", "--rung 2"),
    ("ladder --rung 1 --export out", "ladder.toml", "--rung 2"),
    ("CLIP --sheet out", "Wave.png", "--backend cpu"),
];

/// The commands that only print.
const PRINTERS: [&str; 7] = [
    "explain",
    "guide",
    "sample",
    "schema",
    "completions",
    "commands",
    "help",
];

fn spelt_out(line: &str) -> String {
    line.replace("BUILD", BUILD).replace("CLIP", CLIP)
}

impl Desk {
    /// Also holds the specs in `chick`, and a clip with its library.
    fn with_sources() -> Self {
        let desk = Self::new();
        copy(&in_checkout("reference/1-chick"), &desk.path("chick"));
        copy(
            &in_checkout("reference/figure/figure.glb"),
            &desk.path("figure.glb"),
        );
        copy(
            &in_checkout("reference/figure/clips/wave.json"),
            &desk.path("wave.json"),
        );
        desk
    }

    fn append(&self, name: &str, text: &str) {
        let bytes = [&fs::read(self.path(name)).unwrap(), text.as_bytes()].concat();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Asserts that a run is refused over a file, and changes nothing at all.
    #[track_caller]
    pub(super) fn refuses(&self, line: &str, code: &str, file: &str) {
        let before = self.files(".");
        let ran = self.run(&spelt_out(line));
        let is_named = ran.stderr.contains(&format!("error[{code}]")) && ran.stderr.contains(file);
        assert!(ran.code == 2 && is_named, "{line}: {ran:?}");
        assert!(self.files(".") == before, "{line}");
    }

    /// Makes a ledger what the first version wrote: the names alone.
    fn drop_digests(&self, ledger: &str) {
        let text = fs::read_to_string(self.path(ledger)).unwrap();
        let names: Vec<&str> = text
            .lines()
            .map(|line| line.split_once('\t').unwrap().0)
            .collect();
        self.write(ledger, &(names.join("\n") + "\n"));
    }
}

#[test]
fn every_command_is_known_to_write_or_not() {
    let help = Desk::new().run("--help").exits(0).stdout;
    let listing = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listing
        .filter_map(|line| line[2..].split(' ').next())
        .collect();
    assert!(commands.contains(&"regress"));
    let writers = FILE_WRITERS
        .into_iter()
        .chain(FOLDER_WRITERS.map(|(line, ..)| line));
    let known: Vec<String> = writers.chain(PRINTERS).map(spelt_out).collect();
    for command in commands.into_iter().filter(|command| !command.is_empty()) {
        assert!(
            known
                .iter()
                .any(|line| line.split(' ').next() == Some(command)),
            "{command}"
        );
    }
}

#[test]
fn a_single_output_replaces_only_an_empty_file_or_its_own_unedited_one() {
    let desk = Desk::with_sources();
    for (number, writer) in FILE_WRITERS.iter().enumerate() {
        let line = spelt_out(writer).replace("FILE", &format!("file-{number}"));
        let file = line.rsplit(' ').next().unwrap();
        desk.write(file, r#"{"spec": "mine"}"#);
        desk.refuses(&line, "output-in-the-way", file);
        desk.write(file, "");
        desk.run(&line).exits(0);
        desk.run(&line).exits(0);
        desk.append(file, " ");
        desk.refuses(&line, "output-edited", file);
    }
}

#[test]
fn a_folders_edited_file_stops_the_run_until_it_is_moved() {
    let desk = Desk::with_sources();
    desk.run("batch spine --frames frames --shard 1/1 --out shards")
        .exits(0);
    for (line, file, change) in FOLDER_WRITERS {
        let line = spelt_out(line);
        let changed = format!("{line} {change}");
        let file = format!("out/{file}");
        desk.run(&line).exits(0);
        desk.run(&changed).exits(0);
        desk.run(&line).exits(0);
        desk.append(&file, "edited");
        desk.refuses(&changed, "output-edited", &file);
        fs::rename(desk.path(&file), desk.path("saved")).unwrap();
        desk.run(&changed).exits(0);
        desk.clear("out");
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let desk = Desk::with_sources();
    let inputs = [
        "spine/skeleton.json",
        "spine/skeleton.atlas",
        "frames/frames.json",
        "frames/hop@4fps/f0001.png",
    ];
    for input in inputs {
        for spelling in [
            input.to_owned(),
            format!("frames/../{input}"),
            format!("absent/../{input}"),
        ] {
            desk.refuses(
                &format!("check spine --frames frames --json {spelling}"),
                "output-in-the-way",
                &spelling,
            );
        }
    }
    desk.refuses(
        "BUILD --out built --report chick/answer/rig.json",
        "output-in-the-way",
        "rig.json",
    );

    // These inputs are rigfarm's own unedited outputs.
    desk.run(&format!("{CLIP} --out made.glb")).exits(0);
    desk.refuses(
        "CLIP --model made.glb --out ./made.glb --sheet sheets",
        "output-is-input",
        "made.glb",
    );
    let atlas = fs::read_to_string(desk.path("spine/skeleton.atlas")).unwrap();
    let page = atlas.lines().find(|line| line.ends_with(".png")).unwrap();
    desk.write(
        "spine/other.atlas",
        &atlas.replace(page, "../frames/hop@4fps/f0001.png"),
    );
    desk.refuses(
        "render spine --atlas spine/other.atlas --fps 4 --out frames",
        "output-is-input",
        "f0001.png",
    );
}

#[test]
fn two_outputs_of_one_run_cannot_share_a_path() {
    let desk = Desk::with_sources();
    for (line, file) in [
        (
            "BUILD --out out --report out/skeleton.json",
            "skeleton.json",
        ),
        ("BUILD --out out --report out", "out"),
        (
            "check spine --frames frames --out out --json out/../out/frames.json",
            "frames.json",
        ),
        (
            "ladder --rung 1 --out out --json out/index.html",
            "index.html",
        ),
        ("CLIP --out both --json ./both", "both"),
        ("CLIP --out both.png --sheet both.png", "both.png"),
    ] {
        desk.refuses(line, "output-named-twice", file);
    }
}

#[test]
fn a_report_among_the_inputs_is_written_again() {
    let desk = Desk::new();
    copy(&desk.path("spine"), &desk.path("hero"));
    fs::rename(desk.path("hero/skeleton.json"), desk.path("hero/hero.json")).unwrap();
    for size in [32, 40] {
        desk.run(&format!("render hero --all --max {size} --out hero/sheets"))
            .exits(0);
        desk.run("check hero --frames frames --json hero/report.json")
            .exits(0);
        desk.run("info hero --json hero/report.json").exits(0);
    }
}

#[test]
fn a_single_output_that_no_ledger_lists_is_known_by_its_mark() {
    let desk = Desk::with_sources();
    let model = format!("{CLIP} --out file");
    for (first, second) in [
        ("info spine --json file", "validate spine --json file"),
        (
            "preview spine --max 32 --out file",
            "preview spine --max 24 --out file",
        ),
        (&model, &model),
    ] {
        desk.run(first).exits(0);
        fs::remove_file(desk.path(".rigfarm-files")).unwrap();
        desk.run(second).exits(0);
        fs::remove_file(desk.path("file")).unwrap();
    }
    desk.run("batch spine --frames frames --out out").exits(0);
    desk.refuses(
        "preview spine --out out/index.html",
        "output-in-the-way",
        "index.html",
    );
}

#[test]
fn a_folder_that_was_checked_out_with_other_line_ends_is_unedited() {
    let desk = Desk::new();
    desk.run("ingest spine/skeleton.json --out specs").exits(0);
    for (name, bytes) in desk.files("specs") {
        desk.write(
            &format!("clone/{name}"),
            &String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        );
    }
    desk.run("ingest spine/skeleton.json --name other --out clone")
        .exits(0);
    assert!(
        fs::read_to_string(desk.path("clone/rig.json"))
            .unwrap()
            .contains("other")
    );
}

#[test]
fn a_stale_file_that_was_edited_stays() {
    let desk = Desk::new();
    desk.append("frames/hop@4fps/f0003.png", "edited");
    desk.run("render spine --out frames --max 96 --fps 4 --range 0-1")
        .exits(0);
    assert!(
        desk.path("frames/hop@4fps/f0003.png").exists()
            && !desk.path("frames/hop@4fps/f0002.png").exists()
    );
}

#[test]
fn images_that_a_build_reads_from_its_own_folder_stay() {
    let desk = Desk::with_sources();
    let images = desk.pictures("spine");
    desk.run(&format!("{BUILD} --images spine --pack --out spine"))
        .exits(0);
    assert!(
        images
            .iter()
            .all(|(name, bytes)| desk.files("spine").get(name) == Some(bytes))
    );

    // Copying the user's images onto themselves does not make them rigfarm's to clear away.
    copy(&desk.path("chick/images"), &desk.path("art"));
    desk.run(&format!("{BUILD} --images art --copy-images --out art"))
        .exits(0);
    desk.run(&format!("{BUILD} --out art")).exits(0);
    assert!(desk.pictures("art") == desk.pictures("chick/images"));
}

#[test]
fn the_first_versions_folders_are_replaced_but_not_specs_that_may_have_been_edited() {
    let desk = Desk::new();
    desk.drop_digests("frames/.rigfarm-frames");
    desk.run("render spine --out frames --max 32 --range 0")
        .exits(0);
    assert!(!desk.path("frames/hop@4fps/f0001.png").exists());

    let ingest = "ingest spine/skeleton.json --out specs";
    desk.run(ingest).exits(0);
    desk.drop_digests("specs/.rigfarm-ingest");
    desk.run(ingest).exits(0);
    desk.drop_digests("specs/.rigfarm-ingest");
    desk.append("specs/motion.json", "// edited\n");
    desk.refuses(ingest, "output-edited", "motion.json");
}

#[test]
fn an_authors_task_folder_loses_nothing_to_another_export() {
    let desk = Desk::new();
    desk.run("ladder --rung 1 --export tasks").exits(0);
    desk.write("tasks/1-chick/rig.json", "theirs");
    desk.append("tasks/1-chick/brief.md", "Their notes.");
    let worked = desk.files("tasks/1-chick");
    desk.run("ladder --rung 2 --export tasks").exits(0);
    assert!(desk.files("tasks/1-chick") == worked);
    desk.refuses(
        "ladder --rung 1 --export tasks",
        "output-edited",
        "brief.md",
    );
    desk.drop_digests("tasks/.rigfarm-ladder-export");
    desk.refuses(
        "ladder --rung 1,2 --export tasks",
        "output-edited",
        "brief.md",
    );
}

#[test]
fn a_users_file_is_not_taken_for_a_shard_or_a_script() {
    let desk = Desk::new();
    for (flags, file) in [
        ("--shard 1/1", "out/shard-1-of-1.json"),
        ("--slurm", "out/slurm/task.sh"),
    ] {
        desk.write(file, "theirs");
        let ran = desk
            .run(&format!("batch spine --frames frames --out out {flags}"))
            .exits(2);
        assert!(ran.stderr.contains("output-in-the-way"), "{ran:?}");
        assert_eq!(fs::read(desk.path(file)).unwrap(), b"theirs");
    }
}
