//! A table of results, each of which opens in the viewer.

use serde::Serialize;

use crate::document::{Document, Pictures, StoredClip};
use crate::{Clip, Finding, Tone};

/// A page of results.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The heading, such as `Leaderboard`.
    pub title: String,
    /// The verdict in a sentence, and anything else that concerns the whole run.
    pub findings: Vec<Finding>,
    /// Labels and values shown under the heading, such as `("Reference", "frames/")`.
    pub facts: Vec<(String, String)>,
    /// The headings of the columns after the name and the status.
    pub columns: Vec<Column>,
    /// What a row is, as the heading of the column of names, such as `Candidate`.
    pub row_heading: String,
    /// The rows, in the order that they are first shown and numbered in.
    pub rows: Vec<Row>,
    /// The words of the command that approves rows, to which the page adds `--accept=NAME` for each that is ticked.
    pub approve: Vec<String>,
    /// The words of the command that explains a row, to which the page adds the row's name.
    pub explain: Vec<String>,
}

/// How a row can be approved.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Approval {
    /// What it has in common with other rows that are one decision with it.
    pub cause: String,
    /// The command needs `--prune` for it.
    pub prunes: bool,
}

/// One column of the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Column {
    /// Its heading.
    pub title: String,
    /// For a column of numbers, the digits shown after the point. They sort by their full value.
    pub decimals: Option<u8>,
}

impl Column {
    /// A column of words.
    pub fn text(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            decimals: None,
        }
    }

    /// A column of numbers.
    pub fn number(title: impl Into<String>, decimals: u8) -> Self {
        Self {
            title: title.into(),
            decimals: Some(decimals),
        }
    }
}

/// One value in the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// No value. It sorts last in either direction.
    #[default]
    Empty,
    /// A number. One that is not finite counts as empty.
    Number(f64),
    /// Words.
    Text(String),
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        Self::Number(value as f64)
    }
}

impl From<String> for Cell {
    fn from(value: String) -> Self {
        Self::Text(value)
    }
}

impl From<&str> for Cell {
    fn from(value: &str) -> Self {
        Self::Text(value.to_owned())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// One result. Give pictures only to the rows that a reader will open, such as the best few or those that changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// What it is the result of.
    pub name: String,
    /// One word, such as `ok` or `changed`. The page counts each status and filters on it.
    pub status: String,
    /// The colour of the status.
    pub tone: Tone,
    /// One value for each of [`Report::columns`].
    pub cells: Vec<Cell>,
    /// What was found, shown when the row is opened. The filter searches these too.
    pub findings: Vec<Finding>,
    /// Its animations, shown when the row is opened; the first is shown first.
    pub clips: Vec<Clip>,
    /// Set if it awaits approval.
    pub approval: Option<Approval>,
    /// What changed in the data: its name, its old value and its new one.
    pub changes: Vec<[String; 3]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StoredReport<'a> {
    findings: &'a [Finding],
    facts: &'a [(String, String)],
    columns: &'a [Column],
    row_heading: &'a str,
    rows: Vec<StoredRow<'a>>,
    approve: &'a [String],
    explain: &'a [String],
}

/// Name, status, tone, cells, findings, clips, approval and changes: an array, because there may be a great many.
type StoredRow<'a> = (
    &'a str,
    &'a str,
    Tone,
    &'a [Cell],
    &'a [Finding],
    Vec<StoredClip<'a>>,
    &'a Option<Approval>,
    &'a [[String; 3]],
);

impl Report {
    /// The whole page.
    pub fn html(&self) -> String {
        let mut pictures = Pictures::default();
        let rows = self.rows.iter().map(|row| -> StoredRow {
            (
                &row.name,
                &row.status,
                row.tone,
                &row.cells,
                &row.findings,
                pictures.store_clips(&row.clips),
                &row.approval,
                &row.changes,
            )
        });
        let stored = StoredReport {
            findings: &self.findings,
            facts: &self.facts,
            columns: &self.columns,
            row_heading: &self.row_heading,
            rows: rows.collect(),
            approve: &self.approve,
            explain: &self.explain,
        };
        let mut document = Document::new(&self.title);
        document.embed("data", &stored);
        document.finish(
            &pictures,
            &[
                include_str!("web/table.js"),
                include_str!("web/approval.js"),
                include_str!("web/detail.js"),
                include_str!("web/report.js"),
            ],
        )
    }
}
