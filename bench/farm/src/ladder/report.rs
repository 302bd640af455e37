//! The verdicts of a ladder's run, as JSON, as text and as a page.

use std::fmt;

use rigfarm_check::{Clause, Run};
use rigfarm_page::{self as page, Clip, Column, Finding, Tone};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Bench, Rung, clauses};
use crate::error::ErrorRow;
use crate::summary::one_line;
use crate::verdict_page::{failures, marked};

/// The `spec` tag of a [`LadderReport`].
pub const CLIMB_SPEC: &str = "rigfarm-ladder-report/1";

/// The verdict on every attempt. Its `Display` is the table that `rigfarm ladder` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LadderReport {
    /// `rigfarm-ladder-report/1`.
    pub spec: &'static str,
    /// The ladder's name.
    pub ladder: String,
    /// Whether every attempt got the verdict expected of it.
    pub passed: bool,
    /// Rung by rung.
    pub attempts: Vec<Attempt>,
    /// What differs from run to run.
    pub run: Run,
}

/// Whose attempt it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The ladder's own, which must pass.
    Faithful,
    /// The ladder's own, which must be measured and fail.
    Flawed,
    /// An author's, which should pass.
    Candidate,
}

/// How an attempt fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Every clause holds.
    Pass,
    /// Some clause fails or has a hole.
    Fail,
    /// It could not be read.
    Error,
    /// Nothing was handed in.
    Missing,
}

/// One attempt at one rung.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    /// The rung's name.
    pub rung: String,
    /// The features that the rung brings in.
    pub brings: Option<String>,
    /// Whose it is.
    pub role: Role,
    /// Its path, as the ladder or the command gave it.
    pub candidate: Option<String>,
    /// How it fared.
    pub status: Status,
    /// Whether that is what its role calls for.
    pub as_expected: bool,
    /// The fault planted in a flawed attempt.
    pub flaw: Option<String>,
    /// The mean union MAE over all frames.
    pub mean_mae: Option<f64>,
    /// The largest drift of any slot in any frame, in px.
    pub worst_drift: Option<f64>,
    /// The slot with that drift.
    pub worst_drift_slot: Option<String>,
    /// Every clause. Those about the whole rig have an empty `set`.
    pub clauses: Vec<Clause>,
    /// The causes of the error, largest first.
    pub findings: Vec<rigfarm_check::Finding>,
    /// Why it could not be read.
    pub error: Option<ErrorRow>,
}

/// A variant's name as the JSON spells it.
fn word(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

impl Attempt {
    pub(super) fn missing(rung: &Rung, role: Role) -> Self {
        Self {
            rung: rung.name.clone(),
            brings: rung.brings.clone(),
            role,
            candidate: None,
            status: Status::Missing,
            as_expected: false,
            flaw: rung.flaw.clone().filter(|_| role == Role::Flawed),
            mean_mae: None,
            worst_drift: None,
            worst_drift_slot: None,
            clauses: Vec::new(),
            findings: Vec::new(),
            error: None,
        }
    }

    pub(super) fn judged(
        self,
        Bench {
            passed,
            clauses,
            check,
            ..
        }: Bench,
    ) -> Self {
        let worst = check
            .iter()
            .flat_map(|report| &report.animations)
            .max_by(|a, b| a.worst_drift.total_cmp(&b.worst_drift));
        Self {
            status: if passed { Status::Pass } else { Status::Fail },
            as_expected: if self.role == Role::Flawed {
                !passed && check.is_some()
            } else {
                passed
            },
            mean_mae: check.as_ref().map(rigfarm_check::Report::mean_mae),
            worst_drift: worst.map(|set| set.worst_drift),
            worst_drift_slot: worst.and_then(|set| set.worst_drift_slot.clone()),
            clauses,
            findings: check.map(|report| report.findings).unwrap_or_default(),
            ..self
        }
    }

    fn failures(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| clauses::fails(clause))
    }

    /// Such as `G2 G3`.
    fn failed_clauses(&self) -> String {
        let mut names = Vec::from_iter(self.failures().map(|clause| clause.clause));
        names.dedup();
        names.join(" ")
    }

    /// Why it did not pass, in a sentence.
    fn cause(&self) -> Option<String> {
        let of_whole_rig = self
            .failures()
            .find(|clause| clause.set.is_empty())
            .map(clauses::describe);
        let diagnosis = self
            .findings
            .first()
            .filter(|_| self.status == Status::Fail)
            .map(|finding| finding.message.clone());
        (self.error.as_ref().map(|error| error.message.clone()))
            .or(of_whole_rig)
            .or(diagnosis)
            .or_else(|| self.failures().next().map(clauses::describe))
    }

    fn page_row(&self, clips: Vec<Clip>) -> page::Row {
        let cause = self.cause();
        let others = self.findings.iter().filter(|finding| finding.set.is_none());
        let others = others.filter(|finding| cause.as_ref() != Some(&finding.message));
        let planted = self.flaw.iter().map(|flaw| format!("Planted: {flaw}"));
        let mut findings = Vec::from_iter(cause.iter().map(|text| Finding::new(Tone::Bad, text)));
        findings.extend(planted.map(|text| Finding::new(Tone::Plain, text)));
        findings.extend(others.map(|finding| Finding::new(Tone::Warn, &finding.message)));
        findings.extend(failures(&self.clauses, ""));
        page::Row {
            name: if self.role == Role::Candidate {
                self.rung.clone()
            } else {
                format!("{}, {}", self.rung, word(self.role))
            },
            status: if self.role == Role::Flawed && self.as_expected {
                "caught".into()
            } else {
                word(self.status)
            },
            tone: if self.as_expected {
                Tone::Good
            } else {
                Tone::Bad
            },
            cells: vec![
                self.mean_mae.into(),
                self.worst_drift.into(),
                self.worst_drift_slot.clone().into(),
                self.failed_clauses().into(),
                self.brings.clone().into(),
            ],
            findings,
            clips: marked(clips, &self.clauses),
            ..page::Row::default()
        }
    }
}

impl LadderReport {
    /// The verdict in a sentence.
    fn conclusion(&self) -> String {
        let share = |role| {
            let attempts = self.attempts.iter().filter(|attempt| attempt.role == role);
            format!(
                "{} of {}",
                attempts
                    .clone()
                    .filter(|attempt| attempt.as_expected)
                    .count(),
                attempts.count()
            )
        };
        if self
            .attempts
            .iter()
            .any(|attempt| attempt.role == Role::Candidate)
        {
            return format!("{} rungs passed", share(Role::Candidate));
        }
        format!(
            "{} faithful attempts passed, and {} flawed ones were caught",
            share(Role::Faithful),
            share(Role::Flawed)
        )
    }

    /// `clips` has an entry for each attempt.
    pub(super) fn page(&self, clips: Vec<Vec<Clip>>) -> page::Report {
        page::Report {
            title: "Ladder".into(),
            findings: vec![Finding::new(
                if self.passed { Tone::Good } else { Tone::Bad },
                self.conclusion(),
            )],
            facts: vec![("Ladder".into(), self.ladder.clone())],
            columns: vec![
                Column::number("Mean MAE", 2),
                Column::number("Worst drift (px)", 1),
                Column::text("Slot"),
                Column::text("Fails"),
                Column::text("Brings"),
            ],
            row_heading: "Attempt".into(),
            rows: self
                .attempts
                .iter()
                .zip(clips)
                .map(|(attempt, clips)| attempt.page_row(clips))
                .collect(),
            ..page::Report::default()
        }
    }
}

impl fmt::Display for LadderReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .attempts
            .iter()
            .map(|attempt| attempt.rung.chars().count())
            .fold(4, usize::max);
        writeln!(
            f,
            "{:width$}  {:9}  {:>6}  {:>8}  verdict",
            "rung", "attempt", "MAE", "drift"
        )?;
        for attempt in &self.attempts {
            let error = attempt
                .mean_mae
                .map_or("—".into(), |error| format!("{error:.2}"));
            let drift = attempt
                .worst_drift
                .map_or("—".into(), |drift| format!("{drift:.1} px"));
            let verdict = format!("{} {}", word(attempt.status), attempt.failed_clauses());
            let remark = match (attempt.role, attempt.as_expected) {
                (Role::Flawed, true) => ", as it must",
                (Role::Faithful | Role::Flawed, false) => "  UNEXPECTED",
                _ => "",
            };
            writeln!(
                f,
                "{:width$}  {:9}  {error:>6}  {drift:>8}  {}{remark}",
                attempt.rung,
                word(attempt.role),
                verdict.trim_end()
            )?;
            attempt.cause().map_or(Ok(()), |cause| {
                writeln!(f, "{:width$}  └ {}", "", one_line(&cause))
            })?;
        }
        write!(f, "rigfarm: {}", self.conclusion())
    }
}
