//! Whole jobs on this machine's own card, beside all its cores.

use std::fs;
use std::path::Path;
use std::process::Command;

use rigfarm_speed::process::{median, run};
use rigfarm_speed::table::{Target, report};
use rigfarm_speed::{Outcome, frames_in};

use crate::rows::Bench;

const CANDIDATES: usize = 2000;

impl Bench {
    pub fn on_hardware(&self, rig: &Path) -> Outcome<()> {
        let name = rig.file_stem().unwrap_or_default().to_string_lossy();
        let crowd = self.crowd(rig, CANDIDATES)?;
        for size in [256, 1024] {
            let frames = self.frames(rig, &format!("--max {size} --backend cpu"))?;
            let count = CANDIDATES * frames_in(&frames)?.len();
            let mut results = Vec::new();
            let mut wall = |backend: &str| -> Outcome<f64> {
                let out = self.new_path();
                let mut batch = self.rigfarm("batch");
                batch.arg(&crowd).arg("--frames").arg(&frames);
                let cost = run(batch.args(["--backend", backend]).arg("--out").arg(&out))?;
                results.push(fs::read(out.join("results.csv"))?);
                Ok(cost.wall)
            };
            let [cpu, gpu, auto] = [wall("cpu")?, wall("gpu")?, wall("auto")?];
            if results.iter().any(|one| *one != results[0]) {
                return Err(format!("the back ends rank {name} otherwise at {size} px").into());
            }
            report(
                &format!(
                    "`batch` of {name}, {count} frames at {size} px: `cpu` / `gpu` / `auto` (wall seconds)"
                ),
                &format!("{cpu:.1} / {gpu:.1} / {auto:.1}"),
                cpu / auto,
                "×",
                Target::AtLeast(1.0),
            );
        }
        self.check_on_hardware(rig, &name)
    }

    fn check_on_hardware(&self, rig: &Path, name: &str) -> Outcome<()> {
        let frames = self.frames(rig, "")?;
        let faulty = self.with_one_fault(rig, 1)?;
        let wall = |backend: &str| {
            let check = || -> Command {
                let mut check = self.rigfarm("check");
                check.arg(&faulty[0]).arg("--frames").arg(&frames);
                check.args(["--backend", backend]);
                check
            };
            median(3, || run(&mut check())).map(|cost| cost.wall)
        };
        let [cpu, gpu, auto] = [wall("cpu")?, wall("gpu")?, wall("auto")?];
        report(
            &format!("`check` of {name} with one fault: `cpu` / `gpu` / `auto` (wall seconds)"),
            &format!("{cpu:.2} / {gpu:.2} / {auto:.2}"),
            auto / cpu,
            "×",
            Target::AtMost(1.15),
        );
        Ok(())
    }
}
