//! The rows of a regression run, and their order.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::signature::Cause;
use crate::error::ErrorRow;
use crate::evidence::Evidence;

/// The worst so many results get pictures on the page.
const PICTURED: usize = 40;

spec_tag!(RowSpec, "rigfarm-regress/1");

/// How an animation compares with its baseline. The worst comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    /// It could not be drawn.
    Error,
    /// It differs, by more than any tolerance.
    Changed,
    /// The baseline has it, and the assets do not.
    Missing,
    /// The assets have it, and the baseline does not.
    New,
    /// It is the same, or within the tolerance.
    Unchanged,
}

impl Status {
    pub const ALL: [Self; 5] = [
        Self::Error,
        Self::Changed,
        Self::Missing,
        Self::New,
        Self::Unchanged,
    ];

    pub fn word(self) -> &'static str {
        ["error", "changed", "missing", "new", "unchanged"][self as usize]
    }
}

/// One line of a regression run's `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Row {
    /// The format.
    spec: RowSpec,
    /// `rig:skin:animation`, which `--accept` takes. An error may concern a whole rig or skin.
    pub name: String,
    /// The rig's path from the asset folder.
    pub rig: String,
    /// `null` for the default skin alone.
    pub skin: Option<String>,
    /// The animation or transition.
    pub animation: Option<String>,
    /// How it compares with the baseline as that was before this run.
    pub status: Status,
    /// Whether this run took it into the baseline, or pruned it from it.
    pub accepted: bool,
    /// What happened, in a sentence; empty if nothing did.
    pub message: String,
    /// What changed in the rig.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// How much the pictures differ, if they do and could be compared.
    #[serde(flatten)]
    pub difference: Option<Difference>,
    /// Why it could not be drawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorRow>,
}

/// What `check` measured against the baseline's frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Difference {
    /// The mean error over the frames, 0 to 255.
    pub mean_mae: f64,
    /// The error of the worst frame.
    pub worst_mae: f64,
    /// That frame's index.
    pub worst_frame: usize,
    /// The farthest that a slot moved, in pixels.
    pub worst_drift: f64,
    /// That slot.
    pub worst_drift_slot: Option<String>,
    /// The bone that the check holds to be at fault, if any.
    pub bone: Option<String>,
    /// What the check has to say.
    pub findings: Vec<String>,
}

impl Row {
    pub fn new(case: &Case, status: Status, message: impl Into<String>) -> Self {
        let skin = case.skin.clone();
        let animation = case.animation.clone();
        Self {
            name: case.to_string(),
            skin,
            animation,
            ..Self::of_rig(&case.rig, status, message.into())
        }
    }

    fn of_rig(rig: &str, status: Status, message: String) -> Self {
        Self {
            spec: RowSpec::Current,
            name: rig.to_owned(),
            rig: rig.to_owned(),
            skin: None,
            animation: None,
            status,
            accepted: false,
            message,
            causes: Vec::new(),
            difference: None,
            error: None,
        }
    }

    /// An error that concerns a whole rig.
    pub fn broken(rig: &str, trouble: ErrorRow) -> Self {
        Self {
            error: Some(trouble.clone()),
            ..Self::of_rig(rig, Status::Error, trouble.message)
        }
    }

    /// Whether it still needs someone's attention.
    pub fn is_open(&self) -> bool {
        self.status != Status::Unchanged && !self.accepted
    }

    /// Worst first. A change that could not be measured counts as the largest.
    pub fn by_rank(&self, other: &Self) -> Ordering {
        let error = |row: &Self| match &row.difference {
            None if row.status == Status::Changed => f64::INFINITY,
            difference => difference
                .as_ref()
                .map_or(0.0, |difference| difference.worst_mae),
        };
        let place = |row: &Self| (!row.is_open(), row.status);
        let by_name =
            || (&self.name, &self.rig, &self.skin).cmp(&(&other.name, &other.rig, &other.skin));
        place(self)
            .cmp(&place(other))
            .then(error(other).total_cmp(&error(self)))
            .then_with(by_name)
    }
}

/// The pictures of the worst results. The worst of a whole run are among the worst of its shards.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Gallery(pub Vec<(Row, Evidence)>);

impl Gallery {
    pub fn has_room_for(&self, row: &Row) -> bool {
        self.0
            .get(PICTURED - 1)
            .is_none_or(|(last, _)| row.by_rank(last).is_lt())
    }

    pub fn add(&mut self, row: Row, evidence: Evidence) {
        self.0.insert(
            self.0
                .partition_point(|(other, _)| other.by_rank(&row).is_lt()),
            (row, evidence),
        );
        self.0.truncate(PICTURED);
    }
}

/// The results of a regression run, or of a share of one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outcome {
    /// Labels and values that describe the run.
    pub facts: Vec<(String, String)>,
    /// What the reader should know.
    pub notes: Vec<String>,
    /// Whether the run was asked to accept, so that only errors fail it.
    pub accepting: bool,
    /// Every result.
    pub rows: Vec<Row>,
    /// Pictures.
    pub gallery: Gallery,
}

impl Outcome {
    pub fn absorb(&mut self, other: Self) {
        self.rows.extend(other.rows);
        other
            .gallery
            .0
            .into_iter()
            .for_each(|(row, evidence)| self.gallery.add(row, evidence));
    }
}
