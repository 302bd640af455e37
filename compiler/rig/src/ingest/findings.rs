//! What `ingest` has to tell its user.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::BuildError;

/// How the specs that `ingest` wrote differ from the export.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Findings {
    /// `rigfarm-findings/1`.
    pub spec: String,
    /// In the order they were met.
    pub findings: Vec<Finding>,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// How much it matters.
    pub kind: FindingKind,
    /// The object in the export, the place in a spec, or the assertion.
    #[serde(rename = "where")]
    pub place: String,
    /// What happened, and what to do.
    pub detail: String,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum FindingKind {
    /// The specs do not build, or do not draw what the export draws.
    Block,
    /// The export does not say, so a value was chosen. Check it.
    Judge,
    /// Something that no pose depends on is left out or spelled differently.
    Loss,
}

impl Default for Findings {
    fn default() -> Self {
        Self {
            spec: "rigfarm-findings/1".into(),
            findings: Vec::new(),
        }
    }
}

impl Findings {
    /// Whether the specs fail to give the export back.
    pub fn is_blocked(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.kind == FindingKind::Block)
    }

    fn add(&mut self, kind: FindingKind, place: &str, detail: String) {
        let finding = Finding {
            kind,
            place: place.into(),
            detail,
        };
        if self.findings.last() != Some(&finding) {
            self.findings.push(finding);
        }
    }

    pub(super) fn block(&mut self, place: &str, detail: impl Into<String>) {
        self.add(FindingKind::Block, place, detail.into());
    }

    pub(super) fn judge(&mut self, place: &str, detail: impl Into<String>) {
        self.add(FindingKind::Judge, place, detail.into());
    }

    pub(super) fn loss(&mut self, place: &str, detail: impl Into<String>) {
        self.add(FindingKind::Loss, place, detail.into());
    }

    /// Records why the specs do not build.
    pub(super) fn block_on(&mut self, error: &BuildError) {
        match error {
            BuildError::Spec(problems) => problems.iter().for_each(|problem| {
                let place = format!(
                    "{}:{}:{} {}",
                    problem.file.display(),
                    problem.line,
                    problem.column,
                    problem.object
                );
                self.block(&place, &problem.message);
            }),
            BuildError::Gate(report) => {
                report.failures().for_each(|row| {
                    row.messages
                        .iter()
                        .for_each(|message| self.block(&row.name, message))
                });
            }
            other => self.block("the specs", other.to_string()),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:5}  {}: {}",
            format!("{:?}", self.kind).to_uppercase(),
            self.place,
            self.detail
        )
    }
}
