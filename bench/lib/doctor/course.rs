//! Whole jobs on the built-in ladder, so that any machine can be timed with no files.

use std::path::PathBuf;
use std::time::Instant;
use std::{fmt, fs};

use schemars::JsonSchema;
use serde::Serialize;
use tempfile::TempDir;

use crate::{
    BatchOptions, BuildOptions, CheckOptions, Error, Fault, FitOptions, Ladder, LadderOptions,
    Machine, Placement, Rig,
};

/// The rung that is ranked and checked, and the smaller one that is fitted.
const FIGURE: &str = "fox";
const FITTED: &str = "2-clock";
const CANDIDATES: usize = 200;

/// How long one job took.
#[derive(Serialize, JsonSchema)]
pub(super) struct JobTime {
    /// The command.
    job: &'static str,
    /// What it was given.
    work: String,
    /// By the wall clock, with the start of the back end.
    seconds: f64,
}

impl fmt::Display for JobTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:6.2} s for {} on {}",
            self.seconds, self.job, self.work
        )
    }
}

pub(super) struct Course(TempDir);

fn unwritable(error: std::io::Error) -> Error {
    Error::new(
        Fault::Machine,
        "output-unwritable",
        format!("cannot write temporary files: {error}"),
    )
}

impl Course {
    pub fn lay() -> Result<Self, Error> {
        let course = Self(tempfile::tempdir().map_err(unwritable)?);
        rigfarm_reference::unpack(&course.path("ladder")).map_err(unwritable)?;
        let options = LadderOptions {
            rungs: vec![FIGURE.into(), FITTED.into()],
            ..LadderOptions::default()
        };
        Ladder::built_in()?.export(course.path("tasks"), &options)?;
        let options = BuildOptions {
            placement: Placement::Copied,
            ..BuildOptions::default()
        };
        let candidates = course.path("candidates");
        crate::build(course.flawed(FIGURE), &candidates, &options)?;
        let mut skeleton = fs::read(candidates.join("skeleton.json")).map_err(unwritable)?;
        for number in 1..CANDIDATES {
            // Equal files would be scored once.
            skeleton.push(b'\n');
            fs::write(candidates.join(format!("{number}.json")), &skeleton).map_err(unwritable)?;
        }
        Ok(course)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn flawed(&self, rung: &str) -> PathBuf {
        self.path("ladder").join(rung).join("flawed")
    }

    pub fn time(&self, machine: &Machine) -> Result<Vec<JobTime>, Error> {
        let out = tempfile::tempdir().map_err(unwritable)?;
        let frames = |rung: &str| self.path("tasks").join(rung).join("frames");
        let timed = |job, work, run: &dyn Fn(Machine) -> Result<(), Error>| {
            let started = Instant::now();
            run(machine.clone())?;
            let seconds = started.elapsed().as_secs_f64();
            Ok::<_, Error>(JobTime { job, work, seconds })
        };
        let batch = |machine| {
            let options = BatchOptions {
                machine,
                ..BatchOptions::default()
            };
            crate::batch(
                &[self.path("candidates")],
                frames(FIGURE),
                out.path().join("batch"),
                &options,
            )
            .map(drop)
        };
        let check = |machine| {
            let options = CheckOptions {
                machine,
                ..CheckOptions::default()
            };
            crate::check(&Rig::open(self.flawed(FIGURE))?, frames(FIGURE), &options).map(drop)
        };
        let fit = |machine| {
            let options = FitOptions {
                machine,
                ..FitOptions::default()
            };
            crate::fit(
                &Rig::open(self.flawed(FITTED))?,
                frames(FITTED),
                out.path().join("fit"),
                &options,
            )
            .map(drop)
        };
        Ok(vec![
            timed(
                "batch",
                format!("{CANDIDATES} attempts at the rung {FIGURE}"),
                &batch,
            )?,
            timed("check", format!("a flawed attempt at {FIGURE}"), &check)?,
            timed("fit", format!("a flawed attempt at {FITTED}"), &fit)?,
        ])
    }
}
