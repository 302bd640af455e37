//! `index.html`: the results as a table, with pictures of the worst.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_page::{self as page, Column, Finding, Tone};

use super::sentences;
use crate::regress::outcome::{Outcome, Row, Status};
use crate::summary::Summary;

/// A rig with more uneventful results than this gets one line for them all.
const LISTED_OF_A_RIG: usize = 100;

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
        for row in self.rows().filter(|row| is_uneventful(row)) {
            *passing.entry((&row.rig, row.state())).or_default() += 1;
        }
        passing.retain(|_, count| *count > LISTED_OF_A_RIG);
        let is_folded =
            |row: &Row| is_uneventful(row) && passing.contains_key(&(&row.rig, row.state()));
        let mut rows = Vec::from_iter(self.rows().filter(|row| !is_folded(row)).map(&mut page_row));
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

/// It passes, and the page has nothing to say of it that the notes at its top do not.
fn is_uneventful(row: &Row) -> bool {
    !row.is_open()
        && row.status != Status::Changed
        && row.difference.is_none()
        && row.error.is_none()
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
