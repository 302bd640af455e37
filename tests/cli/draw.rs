//! `render`, `check` and `doctor`, on the ladder's fox with faults planted in it.

mod causes;
mod edits;
mod exported;
mod fit;
mod framing;
mod hero;
mod leftovers;
mod loose;
mod measures;
mod rates;
mod references;
mod whole;

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::run::{Ran, in_checkout, rigfarm};

/// A folder with the fox built in `fox`, and every third frame of its walk in `frames`.
struct Fixture(tempfile::TempDir);

impl Fixture {
    fn new() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        let [rig, motion] =
            ["rig", "motion"].map(|spec| in_checkout(&format!("reference/fox/answer/{spec}.json")));
        let specs = [
            "--rig",
            rig.to_str().unwrap(),
            "--motion",
            motion.to_str().unwrap(),
        ];
        rigfarm(
            fixture.0.path(),
            ["build", "--out", "fox", "--copy-images"]
                .into_iter()
                .chain(specs),
        )
        .exits(0);
        fixture
            .run("render fox --animation walk --stride 3 --no-sheets --out frames")
            .exits(0);
        fixture
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split_whitespace())
    }

    fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Writes the fox with a change, as `fox/changed.json`.
    fn change(&self, change: impl FnOnce(&mut Value)) {
        let mut skeleton = self.read("fox/skeleton.json");
        change(&mut skeleton);
        fs::write(self.path("fox/changed.json"), skeleton.to_string()).unwrap();
    }

    /// Draws the walk of a changed fox into `frames`.
    fn redraw(&self, flags: &str, change: impl FnOnce(&mut Value)) {
        self.change(change);
        let line = "render fox/changed.json --animation walk --no-sheets --out frames";
        self.run(&format!("{line} {flags}")).exits(0);
    }

    /// The report on a changed fox.
    fn check(&self, change: impl FnOnce(&mut Value)) -> Value {
        self.change(change);
        self.run("check fox/changed.json --frames frames --json -")
            .exits(0)
            .json()
    }

    /// Pixels a unit.
    fn scale(&self) -> f64 {
        number(&self.read("frames/frames.json")["viewport"]["scale"])
    }
}

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn named<'a>(list: &'a mut Value, name: &str) -> &'a mut Value {
    list.as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|one| one["name"] == name)
        .unwrap()
}

fn add(field: &mut Value, amount: f64) {
    *field = (field.as_f64().unwrap_or(0.0) + amount).into();
}

fn without_springs(fox: &mut Value) {
    let constraints = fox["constraints"].as_array_mut().unwrap();
    constraints.retain(|constraint| constraint["type"] != "physics");
}

/// The attachment that has its slot's name.
fn attachment<'a>(skeleton: &'a mut Value, slot: &str) -> &'a mut Value {
    &mut skeleton["skins"][0]["attachments"][slot][slot]
}

#[test]
fn doctor_passes_its_self_test_and_says_what_auto_takes() {
    let report = rigfarm(&std::env::temp_dir(), ["doctor", "--json", "-"])
        .exits(0)
        .json();
    assert_eq!(report["run"]["cpu"]["exact"], true);
    assert!(
        list(&report["run"]["adapters"])
            .iter()
            .all(|adapter| adapter["exact"] == true)
    );
    assert!(!report["run"]["autoReason"].as_str().unwrap().is_empty());
}

#[test]
fn a_gpu_that_is_not_there_is_an_error_and_no_fall_back() {
    let fixture = Fixture::new();
    let refusal = fixture
        .run("render fox --backend gpu --adapter no-such-card --out none")
        .exits(3)
        .stderr;
    assert!(
        refusal.contains("no-such-card") && !fixture.path("none/frames.json").exists(),
        "{refusal}"
    );
}
