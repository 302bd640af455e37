//! Learning what changed in a project since its baseline.

use std::ops::Deref;
use std::path::Path;

use rigfarm_compare::Change;
use rigfarm_farm::{BaselineFrames, RegressRequest, write_baseline_frames};
use rigfarm_open::Pattern;
use serde::Deserialize;

use crate::error::Error;
use crate::machine::Machine;
use crate::project::Project;
use crate::run::{RunReport, Spread};

/// How a project is held against its baseline.
#[derive(Clone, Debug, Default)]
pub struct RegressOptions {
    /// Patterns for the results to take into the baseline; `*` takes all.
    pub accept: Vec<String>,
    /// Remove what is missing from the baseline: all of it, or with `accept` what that matches.
    pub prune: bool,
    /// Draw every accepted animation, and verify its digest.
    pub redraw: bool,
    /// Frames a second, in place of the settings' rate for all rigs.
    pub fps: Option<f64>,
    /// Pixels on the frame's longer side, likewise.
    pub size: Option<u32>,
    /// How many skins of each rig to draw, `default` apart, likewise.
    pub max_skins: Option<usize>,
    /// Where it is done.
    pub spread: Spread,
    /// What it runs on.
    pub machine: Machine,
}

/// The verdict of a regression run, and the way to its results.
#[derive(Clone, Debug)]
pub struct RegressReport(RunReport);

/// One result.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct RegressRow {
    /// As in `hero/hero.json:default:walk`.
    pub name: String,
    /// `unchanged`, `changed`, `new`, `missing` or `error`.
    pub status: String,
    /// What happened, in a sentence.
    #[serde(default)]
    pub message: String,
    /// Whether this run took it into the baseline, or pruned it from it.
    pub accepted: bool,
    /// What differs in the data.
    #[serde(default)]
    pub changes: Vec<Change>,
}

impl RegressReport {
    /// Every result.
    pub fn rows(&self) -> Result<Vec<RegressRow>, Error> {
        self.read_rows()
    }
}

impl Deref for RegressReport {
    type Target = RunReport;

    fn deref(&self) -> &RunReport {
        &self.0
    }
}

/// Holds every rig of a project against a stored baseline or a plain folder of rigs, and writes the reports into `out`.
pub fn regress(
    project: &Project,
    baseline: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &RegressOptions,
) -> Result<RegressReport, Error> {
    let out = out.as_ref();
    let request = RegressRequest {
        assets: project.folder().to_owned(),
        baseline: baseline.as_ref().to_owned(),
        config: project.options.settings.clone(),
        fps: options.fps,
        size: options.size,
        max_skins: options.max_skins,
        accept: patterns(&options.accept),
        prune: options.prune,
        redraw: options.redraw,
    };
    options.machine.run(|session| {
        options
            .spread
            .run(request.prepare(out)?.into(), out, session)
            .map(RegressReport)
    })
}

/// Draws a baseline's animations into `out`, as a frame set for each rig and skin. `only` has patterns for the results
/// to draw; with none, all are drawn.
pub fn baseline_frames(
    baseline: impl AsRef<Path>,
    out: impl AsRef<Path>,
    only: &[String],
    machine: &Machine,
) -> Result<BaselineFrames, Error> {
    /// Frame pixels of a small baseline, for choosing a back end.
    const PIXELS: u64 = 1000 * 256 * 256;
    let baseline = baseline.as_ref();
    let out = out.as_ref();
    machine.run(|session| {
        let chosen = session.open(PIXELS)?;
        let frames =
            write_baseline_frames(baseline, &patterns(only), out, &*chosen.backend, session)?;
        session.finish(&chosen);
        Ok(frames)
    })
}

fn patterns(texts: &[String]) -> Vec<Pattern> {
    texts.iter().map(|text| Pattern::new(text)).collect()
}
