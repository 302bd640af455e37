//! Ranking any number of candidates against one reference.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use rigfarm_farm::{BatchRequest, Measures};
use rigfarm_open::Options as Look;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::machine::Machine;
use crate::run::{RowError, RunReport, Spread};

/// How many of the best get pictures where every candidate gets the full check anyway.
const PICTURED_OF_ALL: usize = 3;

/// How candidates are ranked.
#[derive(Clone, Debug, Default)]
pub struct BatchOptions {
    /// How Spine candidates are dressed and played. The skin defaults to the one that the frames record.
    pub look: Look,
    /// What to measure of every candidate.
    pub measures: Measures,
    /// How many of the best get the full check, and pictures: usually none, or 3 with [`Measures::All`].
    pub top: Option<usize>,
    /// Play this animation against every set.
    pub play_as: Option<String>,
    /// The rate of frames that have no `frames.json`.
    pub fps: Option<f64>,
    /// Folders that candidates may read, beside those that are named.
    pub allow: Vec<PathBuf>,
    /// The settings file, in place of the nearest `rigfarm.toml`.
    pub settings: Option<PathBuf>,
    /// Where it is done.
    pub spread: Spread,
    /// What it runs on.
    pub machine: Machine,
}

/// The verdict of a batch, and the way to its ranking.
#[derive(Clone, Debug)]
pub struct BatchReport(RunReport);

/// One candidate's place. The figures are `None` if it has an `error`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RankedCandidate {
    /// From 1.
    pub rank: Option<usize>,
    /// Its path, as named or found.
    pub candidate: String,
    /// The error of all frames over the reference's ink, in levels. The lowest ranks first.
    pub score: Option<f64>,
    /// The mean error over all frames, 0 to 255.
    pub mean_mae: Option<f64>,
    /// The error of the worst frame.
    pub worst_mae: Option<f64>,
    /// The most frames by which an animation is longer or shorter than the reference's.
    pub length_error: Option<usize>,
    /// How many frames were compared.
    pub frames: Option<usize>,
    /// The set of frames with the highest mean error.
    pub worst_set: Option<String>,
    /// The farthest that any slot is from its place, in pixels, if it had the full check.
    pub worst_drift: Option<f64>,
    /// That slot.
    pub worst_drift_slot: Option<String>,
    /// Whether it passes the gate, if it had the full check.
    pub gate: Option<bool>,
    /// The first thing that the full check has to say.
    pub finding: Option<String>,
    /// Why it could not be scored.
    pub error: Option<RowError>,
}

impl BatchReport {
    /// Every candidate, the best first and errors last.
    pub fn ranking(&self) -> Result<Vec<RankedCandidate>, Error> {
        self.read_rows()
    }
}

impl Deref for BatchReport {
    type Target = RunReport;

    fn deref(&self) -> &RunReport {
        &self.0
    }
}

/// Ranks rigs, and all the rigs under folders, against `frames`, and writes the reports into `out`.
///
/// Nobody need have vetted them: each reads only under the folders that are named, and its work is limited. A second
/// run into the same folder scores only what has changed.
pub fn batch(
    candidates: &[impl AsRef<Path>],
    frames: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &BatchOptions,
) -> Result<BatchReport, Error> {
    let out = out.as_ref();
    let usual_top = if options.measures == Measures::All {
        PICTURED_OF_ALL
    } else {
        0
    };
    let request = BatchRequest {
        paths: candidates
            .iter()
            .map(|path| path.as_ref().to_owned())
            .collect(),
        allow: options.allow.clone(),
        settings: options.settings.clone(),
        frames: frames.as_ref().to_owned(),
        fps: options.fps,
        measures: options.measures,
        top: options.top.unwrap_or(usual_top),
        look: options.look.clone(),
        play_as: options.play_as.clone(),
    };
    options.machine.run(|session| {
        options
            .spread
            .run(request.prepare(out)?.into(), out, session)
            .map(BatchReport)
    })
}
