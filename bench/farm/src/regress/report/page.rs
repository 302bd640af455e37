//! `index.html`: the results as a table, with pictures of the worst.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_compare::Change;
use rigfarm_page::{self as page, Approval, Column, Finding, Tone};
use serde_json::Value;

use super::sentences;
use crate::regress::case::rig_row_name;
use crate::regress::outcome::{Outcome, Row, Status};
use crate::summary::{Summary, one_line};

impl Outcome {
    pub(super) fn page(mut self, summary: &Summary) -> page::Report {
        let mut gallery = std::mem::take(&mut self.gallery.0);
        let of_rigs = self
            .rows
            .iter()
            .filter(|row| row.name == rig_row_name(&row.rig));
        let of_rigs = BTreeMap::from_iter(of_rigs.map(|row| (&row.rig, row)));
        let mut page_row = |row: &Row| {
            let tone = match row.status {
                _ if !row.is_open() && (row.error.is_some() || !row.warnings.is_empty()) => {
                    Tone::Warn
                }
                _ if !row.is_open() => Tone::Good,
                Status::New => Tone::Warn,
                _ => Tone::Bad,
            };
            let pictured = gallery
                .iter()
                .position(|(other, _)| other.by_rank(row).is_eq());
            let clip = pictured.map(|at| page::Clip {
                tone,
                findings: Vec::new(),
                ..gallery.remove(at).1.into()
            });
            let difference = row.difference.as_ref();
            let slot = row.causes.iter().find_map(|cause| cause.slots.first());
            page::Row {
                name: row.name.clone(),
                status: row.state().into(),
                tone,
                cells: vec![
                    difference.map(|one| one.worst_mae).into(),
                    difference.map(|one| one.worst_drift).into(),
                    slot.map(String::as_str).into(),
                    kinds(row).into(),
                ],
                findings: sentences(row)
                    .map(|text| Finding::new(tone, text))
                    .chain(
                        row.warnings
                            .iter()
                            .map(|warning| Finding::new(Tone::Warn, &warning.message)),
                    )
                    .collect(),
                clips: clip.into_iter().collect(),
                approval: row.is_open().then(|| Approval {
                    cause: cause(row, of_rigs.get(&row.rig).copied()),
                    prunes: row.status == Status::Missing,
                }),
                changes: row.changes.iter().filter_map(old_and_new).collect(),
            }
        };
        let mut passing = BTreeMap::<_, usize>::new();
        for fold in &self.folds {
            *passing
                .entry((&fold.sample.rig, fold.sample.state()))
                .or_default() += fold.count();
        }
        let mut rows = Vec::from_iter(self.rows.iter().map(&mut page_row));
        rows.extend(passing.iter().map(|((rig, state), count)| page::Row {
            name: format!("{rig}: {count} results"),
            status: (*state).into(),
            tone: Tone::Good,
            cells: vec![None::<f64>.into(); 4],
            ..page::Row::default()
        }));
        page::Report {
            title: "Regression run".into(),
            findings: summary.page_findings(),
            facts: self.facts,
            columns: vec![
                Column::number("Worst MAE", 3),
                Column::number("Worst drift (px)", 2),
                Column::text("Slot"),
                Column::text("Change"),
            ],
            row_heading: "Rig, skin and animation".into(),
            rows,
            approve: self.command,
            explain: Vec::new(),
        }
    }
}

/// How the changes show, and the sorts of object that they are to.
fn kinds(row: &Row) -> String {
    let kinds = row
        .changes
        .iter()
        .map(|change| change.object.kind.to_string());
    let causes = row.causes.iter().map(|cause| cause.kind.word());
    let mut seen = BTreeSet::new();
    Vec::from_iter(causes.chain(kinds).filter(|word| seen.insert(word.clone()))).join(", ")
}

/// What makes rows one decision. `of_rig` is the result of the rig itself, whose changes show in animations that have
/// none of their own.
fn cause(row: &Row, of_rig: Option<&Row>) -> String {
    /// Objects that are named; the others are counted.
    const NAMED: usize = 3;
    let source = of_rig.filter(|_| row.changes.is_empty()).unwrap_or(row);
    let objects = BTreeSet::from_iter(
        source
            .changes
            .iter()
            .map(|change| change.object.to_string()),
    );
    let named = Vec::from_iter(objects.iter().take(NAMED).cloned()).join(", ");
    let what = match objects.len() {
        _ if row.status != Status::Changed => one_line(&row.message),
        0 => "its pictures".to_owned(),
        1..=NAMED => named,
        all => format!("{named} and {} more", all - NAMED),
    };
    format!("{}: {what}", row.rig)
}

/// `None` for a change that has no values, which its sentence says all of.
fn old_and_new(change: &Change) -> Option<[String; 3]> {
    let kind = change.object.kind.to_string();
    let property = change
        .property
        .as_ref()
        .filter(|&property| *property != kind);
    let what = match property {
        Some(property) => format!("{}: {property}", change.object),
        None => change.object.to_string(),
    };
    let shown = |value| one_line(&in_words(value));
    (change.old != change.new).then(|| [what, shown(&change.old), shown(&change.new)])
}

/// `time 0.5, value [1, 2]`.
fn in_words(value: &Value) -> String {
    let field = |(name, value): (&String, &Value)| match value {
        Value::Object(_) => format!("{name} ({})", in_words(value)),
        _ => format!("{name} {}", in_words(value)),
    };
    match value {
        Value::Null => "nothing".to_owned(),
        Value::Array(items) => format!(
            "[{}]",
            Vec::from_iter(items.iter().map(in_words)).join(", ")
        ),
        Value::Object(fields) => Vec::from_iter(fields.iter().map(field)).join(", "),
        _ => value.to_string(),
    }
}
