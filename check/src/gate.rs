//! The gate: the clauses of rigc's pass mark that need only pictures, and G8, which covers the whole reference.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::{Report, SetReport};

/// Frames by which two lengths may differ: a loop is exported with or without its closing frame.
pub const LENGTH_SLACK: usize = 1;

/// The gate's limits. The defaults are rigc's, where it has the clause.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Thresholds {
    /// G2: the largest drift, in px.
    pub max_drift: f64,
    /// G2: how many times in a set a slot may match nothing near it.
    pub max_unplaced: usize,
    /// G3: frames in a set where one side moves and the other holds.
    pub max_disagreements: usize,
    /// G3: the candidate's ink over the reference's ink.
    pub max_overdraw: f64,
    /// G7: a sheet's worst tile MAE over its mean.
    pub max_tile_ratio: f64,
    /// G8: the share of a frame's ink that may be unexplained, 0 to 1.
    pub max_unexplained: f64,
    /// The largest mean MAE of a set. rigc has no such clause, so by default there is none.
    pub max_mae: Option<f64>,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            max_drift: 6.0,
            max_unplaced: 0,
            max_disagreements: 0,
            max_overdraw: 1.5,
            max_tile_ratio: 3.5,
            max_unexplained: 0.01,
            max_mae: None,
        }
    }
}

/// How a clause came out for one set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    /// It holds.
    Pass,
    /// It does not.
    Fail,
    /// There should be something to measure, and there is not. This fails the gate.
    Hole,
    /// It does not apply.
    Skip,
}

/// One clause for one set.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Clause {
    /// `G2`, `G3`, `G4`, `G7`, `G8` or `MAE`.
    pub clause: &'static str,
    /// The set.
    pub set: String,
    /// How it came out.
    pub outcome: Outcome,
    /// Why.
    pub detail: String,
}

/// Whether a report meets the gate.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Verdict {
    /// No clause fails or has a hole.
    pub passed: bool,
    /// The limits applied.
    pub thresholds: Thresholds,
    /// Each clause for each set.
    pub clauses: Vec<Clause>,
}

impl Clause {
    fn fails(&self) -> bool {
        matches!(self.outcome, Outcome::Fail | Outcome::Hole)
    }
}

impl Verdict {
    /// The clauses that fail or have a hole.
    pub fn failures(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| clause.fails())
    }
}

/// Applies the gate to a report.
pub fn judge(report: &Report, thresholds: &Thresholds) -> Verdict {
    let mut clauses = Vec::new();
    for set in &report.animations {
        let mut add = |clause, (outcome, detail)| {
            clauses.push(Clause {
                clause,
                set: set.dir.clone(),
                outcome,
                detail,
            })
        };
        if set.compared == 0 {
            add("G2", (Outcome::Hole, "no frame could be compared".into()));
            continue;
        }
        add("G2", placement(set, thresholds));
        add("G3", motion(report, set, thresholds));
        add("G4", length(set));
        add("G7", sheet(set, thresholds));
        add("G8", coverage(set, thresholds));
        if let Some(limit) = thresholds.max_mae {
            add(
                "MAE",
                within(
                    set.mean_mae <= limit,
                    format!("mean MAE {:.2}; the limit is {limit}", set.mean_mae),
                ),
            );
        }
    }
    Verdict {
        passed: !clauses.iter().any(Clause::fails),
        thresholds: *thresholds,
        clauses,
    }
}

fn within(holds: bool, detail: String) -> (Outcome, String) {
    (if holds { Outcome::Pass } else { Outcome::Fail }, detail)
}

fn placement(set: &SetReport, limits: &Thresholds) -> (Outcome, String) {
    let slots = || {
        set.frames
            .iter()
            .flat_map(|frame| frame.slots.iter().map(move |slot| (frame.index, slot)))
    };
    let unplaced: Vec<_> = slots().filter(|(_, slot)| slot.misfit).collect();
    let place = set
        .worst_drift_slot
        .as_ref()
        .map(|slot| format!(" ({slot:?}, frame {})", set.worst_drift_frame))
        .unwrap_or_default();
    let drift = within(
        set.worst_drift <= limits.max_drift,
        format!(
            "worst drift {:.1} px{place}; the limit is {}",
            set.worst_drift, limits.max_drift
        ),
    );
    if let Some((index, slot)) = unplaced
        .get(limits.max_unplaced)
        .filter(|_| drift.0 == Outcome::Pass)
    {
        return (
            Outcome::Fail,
            format!(
                "{:?} matches nothing near it in frame {index}; that happens {} time(s)",
                slot.slot,
                unplaced.len()
            ),
        );
    }
    // A set that is identical needs no slot to be placed, even if it is blank: the candidate draws in another.
    if set.frames_without_drift == set.compared && set.mean_mae_frame > 0.0 {
        return (Outcome::Hole, "no slot could be placed in any frame".into());
    }
    drift
}

fn motion(report: &Report, set: &SetReport, limits: &Thresholds) -> (Outcome, String) {
    if set.ink_ratio > limits.max_overdraw && set.mean_mae_frame > 0.0 {
        return (
            Outcome::Fail,
            format!(
                "it draws {:.2} times the reference's ink; the limit is {}",
                set.ink_ratio, limits.max_overdraw
            ),
        );
    }
    if set.change_pairs == 0 {
        let mut kin = report
            .animations
            .iter()
            .filter(|other| other.animation == set.animation);
        let covered = set.mean_mae_frame == 0.0
            || kin.any(|other| other.change_pairs > 0 || sheet(other, limits).0 == Outcome::Pass);
        return match () {
            () if set.reference_frames == 1 => (Outcome::Skip, "one frame".into()),
            () if covered => (Outcome::Skip, "no two frames are adjacent".into()),
            () => (
                Outcome::Hole,
                "no two frames are adjacent, and no sheet of this animation meets G7".into(),
            ),
        };
    }
    let firm: Vec<usize> = set
        .frames
        .iter()
        .filter(|frame| frame.change.is_some_and(|change| change.firm))
        .map(|frame| frame.index)
        .collect();
    let first = firm
        .first()
        .map(|index| format!(", first in frame {index}"))
        .unwrap_or_default();
    within(
        firm.len() <= limits.max_disagreements,
        format!(
            "one side moves while the other holds {} time(s){first}",
            firm.len()
        ),
    )
}

fn length(set: &SetReport) -> (Outcome, String) {
    within(
        set.candidate_frames.abs_diff(set.reference_length) <= LENGTH_SLACK,
        format!(
            "the animation has {} frame(s) at {} fps and the reference {}; they may differ by {LENGTH_SLACK}",
            set.candidate_frames, set.fps, set.reference_length
        ),
    )
}

fn sheet(set: &SetReport, limits: &Thresholds) -> (Outcome, String) {
    match &set.sheet {
        Some(sheet) => within(
            sheet.worst_mae <= limits.max_tile_ratio * sheet.mean_mae,
            format!(
                "worst tile MAE {:.2}, mean {:.2}; the limit is {} times the mean",
                sheet.worst_mae, sheet.mean_mae, limits.max_tile_ratio
            ),
        ),
        None if set.sheet_refused => (
            Outcome::Hole,
            "the contact sheet could not be read as a grid".into(),
        ),
        None => (Outcome::Skip, "no sheet is needed".into()),
    }
}

fn coverage(set: &SetReport, limits: &Thresholds) -> (Outcome, String) {
    let Some((unexplained, words)) = set.most_unexplained() else {
        return (Outcome::Pass, "all of the reference is explained".into());
    };
    let limit = (1e6 * limits.max_unexplained).round() / 1e4;
    within(
        unexplained.share <= limits.max_unexplained,
        format!("{words}; the limit is {limit}%"),
    )
}

impl fmt::Display for Verdict {
    /// The verdict, and each clause that fails.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Clause {
            clause,
            set,
            outcome,
            detail,
        } in self.failures()
        {
            writeln!(
                f,
                "{} {clause} {set:?}: {detail}",
                if *outcome == Outcome::Hole {
                    "HOLE"
                } else {
                    "FAIL"
                }
            )?;
        }
        let held = self
            .clauses
            .iter()
            .filter(|clause| clause.outcome == Outcome::Pass)
            .count();
        writeln!(
            f,
            "gate        {}: {held} clause(s) hold, {} do not",
            if self.passed { "PASS" } else { "FAIL" },
            self.failures().count()
        )
    }
}
