//! Whatever befalls a run, nothing of the user's is lost and no partial result looks whole.

mod replacing;
#[cfg(unix)]
mod unix;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::run::{Ran, in_checkout, rigfarm};

const BINARY: &str = env!("CARGO_BIN_EXE_rigfarm");
/// Takes many seconds, so that it can be caught at work.
const LONG_RENDER: &str =
    "render spine --out out --fps 500 --max 1024 --backend oracle --threads 1";

/// Each command that writes a folder, with the file that says that its output is whole.
const FOLDER_WRITERS: [(&str, &str); 5] = [
    ("render spine --out out", "frames.json"),
    ("check spine --frames frames --out out", "frames.json"),
    ("batch spine --frames frames --out out", "summary.json"),
    ("ingest spine/skeleton.json --out out", "rig.json"),
    (
        "regress spine --baseline baseline --accept --out out",
        "summary.json",
    ),
];

/// A scratch folder with a built rig in `spine` and its frames in `frames`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        let [rig, motion] = ["rig", "motion"]
            .map(|name| in_checkout(&format!("reference/1-chick/answer/{name}.json")));
        let specs = [
            "--rig",
            rig.to_str().unwrap(),
            "--motion",
            motion.to_str().unwrap(),
        ];
        rigfarm(
            desk.0.path(),
            ["build", "--copy-images", "--out", "spine"]
                .iter()
                .chain(&specs),
        )
        .exits(0);
        desk.run("render spine --out frames --max 96 --fps 4")
            .exits(0);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split(' '))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn start(&self, line: &str) -> Child {
        self.command(BINARY).args(line.split(' ')).spawn().unwrap()
    }

    /// Starts [`LONG_RENDER`], and returns once it has written a frame.
    fn catch_at_work(&self, mut binary: Command) -> Child {
        let pictures = || {
            self.files("out")
                .keys()
                .filter(|name| name.ends_with(".png"))
                .count()
        };
        let before = pictures();
        let started = Instant::now();
        let mut child = binary.args(LONG_RENDER.split(' ')).spawn().unwrap();
        while pictures() <= before && started.elapsed() < Duration::from_secs(120) {
            assert!(
                child.try_wait().unwrap().is_none(),
                "the run ended before it was caught"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(
            pictures() > before || child.kill().is_err(),
            "the run wrote nothing"
        );
        child
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// The bytes of every file below a folder, hidden ones included.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().into_string().unwrap();
            let inner = self.files(&format!("{folder}/{name}"));
            files.extend(
                inner
                    .into_iter()
                    .map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
            files.extend(fs::read(entry.path()).map(|bytes| (name, bytes)));
        }
        files
    }

    fn visible(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        self.files(folder)
            .into_iter()
            .filter(|(name, _)| !name.starts_with('.'))
            .collect()
    }

    /// The frames and sheets of a frame set, which unlike its `frames.json` are the same on every run.
    fn pictures(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        self.files(folder)
            .into_iter()
            .filter(|(name, _)| name.ends_with(".png"))
            .collect()
    }

    fn clear(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }
}

#[test]
fn the_users_own_files_outlive_two_runs_into_their_folder() {
    let desk = Desk::new();
    let theirs = ["notes.txt", "hop/sketch.png", "hop/f9999.png"];
    for (line, seal) in FOLDER_WRITERS {
        theirs
            .iter()
            .for_each(|name| desk.write(&format!("out/{name}"), "theirs"));
        desk.run(line).exits(0);
        desk.run(line).exits(0);
        let files = desk.files("out");
        assert!(
            files.contains_key(seal) && theirs.iter().all(|name| files[*name] == b"theirs"),
            "{line}"
        );
        desk.clear("out");
    }
}

#[test]
fn a_users_file_with_an_outputs_name_stops_the_run() {
    let desk = Desk::new();
    for (line, seal) in FOLDER_WRITERS {
        desk.write(&format!("out/{seal}"), "theirs");
        let stderr = desk.run(line).exits(2).stderr;
        assert!(
            stderr.contains("error[output-in-the-way]") && stderr.contains(seal),
            "{line}: {stderr}"
        );
        assert_eq!(
            desk.visible("out"),
            [(seal.to_owned(), b"theirs".to_vec())].into(),
            "{line}"
        );
        desk.clear("out");
    }
}

#[test]
fn runs_at_once_into_one_folder_leave_one_whole_result() {
    let desk = Desk::new();
    let line = |size: u32, out: &str| format!("render spine --max {size} --out {out}");
    let sizes = [64, 72, 80, 88];
    for child in sizes.map(|size| desk.start(&line(size, "out"))) {
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    let sidecar: serde_json::Value =
        serde_json::from_slice(&desk.files("out")["frames.json"]).unwrap();
    let winner = ["pixelWidth", "pixelHeight"]
        .map(|side| sidecar["viewport"][side].as_u64().unwrap() as u32);
    desk.run(&line(winner[0].max(winner[1]), "alone")).exits(0);
    assert!(desk.pictures("out") == desk.pictures("alone"));
}

#[test]
fn a_kill_in_mid_write_keeps_the_last_result_and_the_next_run_clears_up() {
    let desk = Desk::new();
    desk.run("render spine --out out").exits(0);
    let visible = desk.visible("out");
    let pictures = desk.pictures("out");
    let mut child = desk.catch_at_work(desk.command(BINARY));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(desk.visible("out") == visible);
    desk.run("render spine --out out").exits(0);
    assert!(desk.pictures("out") == pictures);
}

#[test]
fn what_a_killed_first_run_leaves_is_not_taken_for_frames() {
    let desk = Desk::new();
    let mut child = desk.catch_at_work(desk.command(BINARY));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(desk.visible("out").len(), 0);
    assert!(
        desk.run("check spine --frames out")
            .exits(1)
            .stderr
            .contains("no frames here")
    );
}

#[test]
fn a_closed_pipe_ends_the_run_without_a_word() {
    let desk = Desk::new();
    for line in [
        "sample spine --animation hop --fps 240",
        "completions bash",
        "schema check",
        "guide",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk
            .command(BINARY)
            .args(line.split(' '))
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (
                output.status.code(),
                &*String::from_utf8_lossy(&output.stderr)
            ),
            (Some(0), ""),
            "{line}"
        );
    }
}
