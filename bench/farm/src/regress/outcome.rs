//! The rows of a regression run, and their order.

use std::borrow::Cow;
use std::cmp::Ordering;

use rigfarm_compare::Change;
use rigfarm_render::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::cause::Cause;
use super::effect::concern::Concern;
use super::fold::Fold;
use crate::error::ErrorRow;
use crate::evidence::Evidence;
use crate::summary::counted;

/// The worst so many results get pictures on the page: the first of them play, and the others show their worst frame.
const PICTURED: usize = 600;
const PLAYING: usize = 40;
/// Frames of one result that go on the page, at most.
pub(crate) const PICTURED_FRAMES: usize = 24;
/// Pixels of each side of one result that go on the page: 64 frames at the usual size.
pub(crate) const PICTURED_PIXELS: usize = 64 * 256 * 256;

/// The code of the warning that an animation loses parts to an infinite or undefined number.
pub(crate) const NOT_FINITE: &str = "not-finite";

spec_tag!(RowSpec, "rigfarm-regress/1");

/// How an animation compares with its baseline. The worst comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    /// It could not be compared.
    Error,
    /// It differs, by more than any tolerance.
    Changed,
    /// The baseline has it, and the assets do not.
    Missing,
    /// The assets have it, and the baseline does not.
    New,
    /// It is the same, within the tolerance, or a known error.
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
    /// `rig:skin:animation`, which `--accept` takes; `RIG:rig` for what belongs to no animation. An error may concern a
    /// whole rig or skin.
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
    /// What differs in the data. A change to the rig itself is listed once, by the rig's own result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Those changes as sentences, and what could not be compared.
    #[serde(default)]
    pub findings: Vec<String>,
    /// How the changes show, slot by slot.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// How much they show, if both sides could be drawn.
    #[serde(flatten)]
    pub difference: Option<Box<Difference>>,
    /// The baseline holds only its frames, so that nothing else was compared.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pixels_only: bool,
    /// Why it could not be compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorRow>,
    /// What is probably a mistake in the rig. It does not fail the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<ErrorRow>,
}

/// How much the changes show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Difference {
    /// The mean error over the frames, 0 to 255.
    pub mean_mae: f64,
    /// The error of the worst picture, which may lie between frames.
    pub worst_mae: f64,
    /// The index of the nearest frame.
    pub worst_frame: usize,
    /// Its time, in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_time: Option<f64>,
    /// The farthest that a vertex moved, in the pixels of the accepted frames.
    pub worst_drift: f64,
    /// The same in the rig's own units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_distance: Option<f64>,
    /// That vertex's slot.
    pub worst_drift_slot: Option<String>,
    /// The nearest bone above that slot that the data says was changed.
    pub bone: Option<String>,
    /// Where a 3D model was seen from for the pictures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
}

impl Difference {
    /// ` (MAE 7.255 at frame 3)`.
    pub fn figures(&self) -> String {
        let view = self.view.filter(|view| *view != View::FRONT);
        let view = view.map_or(String::new(), |view| format!(", view {view}"));
        format!(
            " (MAE {:.3} at frame {}{view})",
            self.worst_mae, self.worst_frame
        )
    }
}

impl Row {
    pub fn new(rig: &str, case: &Case, status: Status, message: &str) -> Self {
        Self {
            skin: case.skin.clone(),
            animation: case.animation.clone(),
            ..Self::named(rig, case.name(rig), status, message)
        }
    }

    /// A result that is not of one animation.
    pub fn named(rig: &str, name: String, status: Status, message: &str) -> Self {
        Self {
            spec: RowSpec::Current,
            name,
            rig: rig.to_owned(),
            skin: None,
            animation: None,
            status,
            accepted: false,
            message: message.to_owned(),
            changes: Vec::new(),
            findings: Vec::new(),
            causes: Vec::new(),
            difference: None,
            pixels_only: false,
            error: None,
            warnings: Vec::new(),
        }
    }

    pub fn of_error(rig: &str, name: String, error: ErrorRow) -> Self {
        let mut row = Self::named(rig, name, Status::Error, "");
        row.fail(error);
        row
    }

    pub fn fail(&mut self, error: ErrorRow) {
        self.status = Status::Error;
        self.accepted = false;
        self.message.clone_from(&error.message);
        self.error = Some(error);
    }

    /// Lists its changes, and says the first of them and then how they show.
    pub fn describe(&mut self, concern: &Concern<'_>, effect: &str) {
        self.changes = concern.own.iter().copied().cloned().collect();
        self.findings = self.changes.iter().map(Change::to_string).collect();
        self.message = match (&concern.own[..], &concern.inherited[..]) {
            ([], []) => String::new(),
            ([only], _) | ([], [only]) => only.to_string(),
            ([], many) => format!("{} changes to the rig", many.len()),
            ([first, others @ ..], _) => {
                format!("{first}, and {}", counted(others.len(), "more change"))
            }
        };
        self.add_phrase(effect);
    }

    pub fn add_phrase(&mut self, phrase: &str) {
        if !self.message.is_empty() && !phrase.is_empty() {
            self.message += "; ";
        }
        self.message += phrase;
    }

    pub fn add_finding(&mut self, finding: String) {
        if self.message.is_empty() {
            self.message.clone_from(&finding);
        }
        self.findings.push(finding);
    }

    pub fn list_at_most(&mut self, most: usize) {
        if self.changes.len() > most {
            self.findings.truncate(most);
            self.findings.push(format!(
                "and {} more, which `rigfarm diff` lists",
                self.changes.len() - most
            ));
            self.changes.truncate(most);
        }
    }

    pub fn tolerate(&mut self) {
        self.status = Status::Unchanged;
        self.message = format!("within the tolerance: {}", self.message);
    }

    /// The accepted rig itself gave other pixels than its digest says.
    pub fn mark_redrawn_otherwise(&mut self) {
        self.status = Status::Changed;
        self.add_phrase(
            "the accepted rig is not drawn as its digest says, so this machine or the one that accepted it is at \
             fault; run `rigfarm doctor` on each",
        );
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
    /// Whether a row would play, if it would be pictured at all. No row ever rises in rank.
    pub fn room_for(&self, row: &Row) -> Option<bool> {
        let rank = self.rank_of(row);
        (rank < PICTURED).then_some(rank < PLAYING)
    }

    fn rank_of(&self, row: &Row) -> usize {
        self.0
            .partition_point(|(other, _)| other.by_rank(row).is_lt())
    }

    pub fn add(&mut self, row: Row, evidence: Evidence) {
        let rank = self.rank_of(&row);
        self.0.insert(rank, (row, evidence));
        self.0.truncate(PICTURED);
        if let Some((_, still)) = self.0.get_mut(rank.max(PLAYING)) {
            still.keep_only_worst();
        }
    }
}

/// The results of a regression run, or of a share of one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Outcome {
    /// Labels and values that describe the run.
    pub facts: Vec<(String, String)>,
    /// What the reader should know.
    pub notes: Vec<String>,
    /// The words of this run's command, without what it accepts; none if its baseline is only read.
    #[serde(default)]
    pub command: Vec<String>,
    /// Whether the run was asked to accept, so that only errors fail it.
    pub accepting: bool,
    /// How many results `exclude` left out, of rigs that it did not.
    #[serde(default)]
    pub excluded: usize,
    /// Every result that is not folded.
    pub rows: Vec<Row>,
    /// The others.
    #[serde(default)]
    pub folds: Vec<Fold>,
    /// Pictures.
    pub gallery: Gallery,
}

impl Outcome {
    /// Each row and each fold's sample, with the number of results that it stands for.
    pub fn tally(&self) -> impl Iterator<Item = (&Row, usize)> {
        let folded = self.folds.iter().map(|fold| (&fold.sample, fold.count()));
        self.rows.iter().map(|row| (row, 1)).chain(folded)
    }

    pub fn absorb(&mut self, other: Self) {
        self.excluded += other.excluded;
        self.rows.extend(other.rows);
        self.folds.extend(other.folds);
        other
            .gallery
            .0
            .into_iter()
            .for_each(|(row, evidence)| self.gallery.add(row, evidence));
    }
}

/// Some rows, and then those of some folds.
pub(crate) fn unfolded<'a>(
    rows: impl Iterator<Item = &'a Row> + Clone,
    folds: impl Iterator<Item = &'a Fold> + Clone,
) -> impl Iterator<Item = Cow<'a, Row>> + Clone {
    rows.map(Cow::Borrowed)
        .chain(folds.flat_map(Fold::rows).map(Cow::Owned))
}
