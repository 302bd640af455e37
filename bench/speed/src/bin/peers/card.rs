//! Measurements on the mock card. Its counts hold for any card, and its speed for none.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rigfarm_speed::process::{median_by, run};
use rigfarm_speed::table::{Target, report};
use rigfarm_speed::{Outcome, candidates, frames_in};
use serde::Deserialize;
use serde_json::Value;

use crate::rows::Bench;

/// The mock card takes about a minute for this many frames.
const BATCH_FRAMES: usize = 20_000;

#[derive(Deserialize)]
struct Counts {
    submits: f64,
    /// In bytes.
    up: f64,
    down: f64,
}

fn counts(command: &mut Command) -> Outcome<Counts> {
    let stderr = String::from_utf8(command.args(["--backend", "gpu"]).output()?.stderr)?;
    let (_, counts) = stderr.rsplit_once("MOCK ").ok_or_else(|| stderr.clone())?;
    Ok(serde_json::from_str(counts)?)
}

/// The bone of the first slot from the middle on that no IK drives, since that would undo a turn.
fn free_bone(skeleton: &Value) -> Option<&Value> {
    let constraints = skeleton["constraints"].as_array().into_iter().flatten();
    let iks = constraints.filter(|one| one["type"] == "ik");
    let driven = Vec::from_iter(iks.filter_map(|ik| ik["bones"].as_array()).flatten());
    let slots = skeleton["slots"].as_array()?;
    let mut bones = slots[slots.len() / 2..].iter().map(|slot| &slot["bone"]);
    bones.find(|bone| !driven.contains(bone))
}

impl Bench {
    fn on_card(&self, subcommand: &str, input: &Path) -> Command {
        let mut command = Command::new(self.checkout.join("tests/oracles/mock-card/mock-card"));
        command.arg(&self.rigfarm).arg(subcommand).arg(input);
        command
    }

    fn batch_on_card(&self, candidates: &Path, frames: &Path) -> Command {
        let mut command = self.on_card("batch", candidates);
        command
            .arg("--frames")
            .arg(frames)
            .arg("--out")
            .arg(self.new_path());
        command
    }

    pub fn crowd(&self, rig: &Path, count: usize) -> Outcome<PathBuf> {
        let folder = self.new_path();
        candidates(rig, count, &folder)?;
        Ok(folder)
    }

    /// Copies of a rig in which one bone is turned by 8°, 9° and so on.
    pub fn with_one_fault(&self, rig: &Path, count: usize) -> Outcome<Vec<PathBuf>> {
        let paths = candidates(rig, count, &self.new_path())?;
        for (degrees, path) in (8..).zip(&paths) {
            let mut skeleton: Value = serde_json::from_slice(&fs::read(rig)?)?;
            let name = free_bone(&skeleton)
                .ok_or("no slot has a free bone")?
                .clone();
            let bones = skeleton["bones"].as_array_mut().ok_or("it has no bones")?;
            for bone in bones.iter_mut().filter(|bone| bone["name"] == name) {
                bone["rotation"] =
                    (bone["rotation"].as_f64().unwrap_or(0.0) + f64::from(degrees)).into();
            }
            fs::write(path, skeleton.to_string())?;
        }
        Ok(paths)
    }

    pub fn auto_beside_a_slow_card(&self, rig: &Path) -> Outcome<()> {
        let frames = self.frames(rig, "")?;
        let crowd = self.crowd(rig, 1000)?;
        let wall = |backend| {
            run(self
                .batch_on_card(&crowd, &frames)
                .args(["--backend", backend]))
            .map(|cost| cost.wall)
        };
        let [auto, cpu] = median_by(
            3,
            |[auto, cpu]: &[f64; 2]| auto / cpu,
            || Ok([wall("auto")?, wall("cpu")?]),
        )?;
        let work =
            "`batch` of 1,000 candidates beside a slow card, `auto` against `cpu` (wall seconds)";
        report(
            work,
            &format!("{auto:.1} / {cpu:.1}"),
            auto / cpu,
            "×",
            Target::AtMost(1.15),
        );
        Ok(())
    }

    pub fn card_traffic(&self, rig: &Path) -> Outcome<()> {
        let name = rig.file_stem().unwrap_or_default().to_string_lossy();
        let row = |work: &str, result, target| report(work, &name, result, "", target);
        let frames = self.frames(rig, "")?;
        let each = frames_in(&frames)?.len();
        let count = BATCH_FRAMES.div_ceil(each);
        let one = counts(&mut self.batch_on_card(&self.crowd(rig, 1)?, &frames))?;
        let more = counts(&mut self.batch_on_card(&self.crowd(rig, 1 + count)?, &frames))?;
        let added = (count * each) as f64;
        row(
            "`batch`: frames for each further submission",
            added / (more.submits - one.submits),
            Target::AtLeast(2000.0),
        );
        row(
            "`batch`: bytes up for each further frame",
            (more.up - one.up) / added,
            Target::AtMost(6000.0),
        );

        let assets = self.crowd(rig, 1)?;
        let baseline = self.new_path();
        let with_baseline = |mut command: Command, flag: &str| {
            command
                .arg("--baseline")
                .arg(&baseline)
                .arg(flag)
                .arg("--out")
                .arg(self.new_path());
            command
        };
        run(with_baseline(self.rigfarm("regress"), "--accept").arg(&assets))?;
        let redrawn = counts(&mut with_baseline(
            self.on_card("regress", &assets),
            "--redraw",
        ))?;
        row(
            "`regress --redraw`: bytes down a frame",
            redrawn.down / each as f64,
            Target::AtMost(1000.0),
        );

        let faulty = self.with_one_fault(rig, 1)?;
        for threads in ["1", "16"] {
            let mut check = self.on_card("check", &faulty[0]);
            let checked = counts(
                check
                    .arg("--frames")
                    .arg(&frames)
                    .args(["--threads", threads]),
            )?;
            row(
                &format!("`check` on {threads} thread(s): submissions"),
                checked.submits,
                Target::AtMost(200.0),
            );
            row(
                "the same: MB down",
                checked.down / 1e6,
                Target::AtMost(10.0),
            );
        }

        let few_frames = self.frames(rig, "--fps 1")?;
        let submissions = |count| {
            let folder = self.with_one_fault(rig, count)?[0].with_file_name("");
            let mut batch = self.batch_on_card(&folder, &few_frames);
            counts(batch.args(["--measures", "all", "--top", "0"])).map(|counts| counts.submits)
        };
        row(
            "`--measures all`: submissions for ten candidates over one",
            submissions(10)? / submissions(1)?,
            Target::AtMost(2.0),
        );
        Ok(())
    }
}
