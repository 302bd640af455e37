//! `index.html`: the results as a table, with pictures of the worst.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_page::{self as page, Column, Finding, Tone};

use super::sentences;
use crate::regress::outcome::{Outcome, Row, Status};
use crate::summary::Summary;

impl Outcome {
    pub(super) fn page(mut self, summary: &Summary) -> page::Report {
        let mut gallery = std::mem::take(&mut self.gallery.0);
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
            findings: Vec::new(),
            clips: Vec::new(),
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
