//! The rows of a batch, and their order.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::ErrorRow;
use crate::evidence::Evidence;

/// What was measured of one candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Figures {
    /// The error over the reference's ink, which ranks. Absent from a shard that was ranked by `meanMae`.
    pub score: Option<f64>,
    /// The most frames by which an animation is longer or shorter than its set. Absent if `score` is.
    pub length_error: Option<usize>,
    /// The mean error over all compared frames, 0 to 255.
    pub mean_mae: f64,
    /// The error of the worst frame.
    pub worst_mae: f64,
    /// How many frames were compared.
    pub frames: usize,
    /// The set with the highest mean error.
    pub worst_set: String,
    /// What the full check found, if it was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Box<Diagnosis>>,
}

/// The gist of a full check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Diagnosis {
    /// The farthest that any slot is from its place, in pixels; `null` if the check could not be made.
    pub worst_drift: Option<f64>,
    /// That slot.
    pub worst_drift_slot: Option<String>,
    /// Whether it passes `check --gate`.
    pub gate: bool,
    /// The first thing that the check has to say.
    pub finding: Option<String>,
}

/// One candidate.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Row {
    /// Its path, as typed or found.
    pub candidate: String,
    /// Its figures, or why it has none.
    pub outcome: Result<Figures, ErrorRow>,
}

impl Row {
    /// Lowest score first and errors last. Ties go to the truer length, and then by name.
    pub fn by_rank(&self, other: &Self) -> Ordering {
        self.score()
            .total_cmp(&other.score())
            .then_with(|| self.length_error().cmp(&other.length_error()))
            .then_with(|| self.candidate.cmp(&other.candidate))
    }

    fn score(&self) -> f64 {
        self.outcome.as_ref().map_or(f64::INFINITY, |figures| {
            figures.score.unwrap_or(figures.mean_mae)
        })
    }

    fn length_error(&self) -> Option<usize> {
        self.outcome.as_ref().ok()?.length_error
    }
}

/// The full check of one of the best candidates.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Detail {
    /// Its gist.
    pub diagnosis: Diagnosis,
    /// Everything that it has to say.
    pub findings: Vec<String>,
    /// Each set, for the page.
    pub evidence: Vec<Evidence>,
}

/// The results of a batch, or of a share of one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Ranking {
    /// Labels and values that describe the run.
    pub facts: Vec<(String, String)>,
    /// What was assumed about the reference.
    pub notes: Vec<String>,
    /// How many of the best get a full check.
    pub top: usize,
    /// Every candidate.
    pub rows: Vec<Row>,
    /// The best, in order, each with its row. The best of a whole run are among the best of its shards.
    pub best: Vec<(Row, Detail)>,
    /// Pictures without a check, of the rows that [`is_glimpsed`] chooses, in order.
    #[serde(default)]
    pub glimpses: Vec<(Row, Vec<Evidence>)>,
    /// The words of the command that checks one candidate as this batch does, without the candidate.
    #[serde(default)]
    pub command: Vec<String>,
}

/// The best so many, and the worst, get pictures even without a full check.
const GLIMPSED_BEST: usize = 3;

/// Whether the one at a rank, from 0, is among those. They are so in their shards too.
pub(crate) fn is_glimpsed(rank: usize, ranked: usize) -> bool {
    rank < GLIMPSED_BEST || rank + 1 == ranked
}

impl Ranking {
    pub fn absorb(&mut self, other: Self) {
        self.rows.extend(other.rows);
        self.best.extend(other.best);
        self.best.sort_by(|a, b| a.0.by_rank(&b.0));
        self.best.truncate(self.top);
        self.glimpses.extend(other.glimpses);
        self.glimpses.sort_by(|a, b| a.0.by_rank(&b.0));
        let ranked = self.glimpses.len();
        let mut kept = (0..ranked).map(|rank| is_glimpsed(rank, ranked));
        self.glimpses.retain(|_| kept.next() == Some(true));
    }
}
