//! What a regression run prints: the results that matter, the warnings and the verdict.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_open::SETTINGS_FILE;

use crate::regress::case::rig_row_name;
use crate::regress::outcome::{NOT_FINITE, Outcome, Row, Status};
use crate::summary::{HIGHLIGHTS, PAGE_FILE, Summary, counted, one_line};
use crate::typed::shell_line;

/// Animations of one rig and status that are spelt out. One change often shows in all of them.
const OPEN_OF_A_RIG: usize = 5;
/// Likewise of those that were accepted.
const ACCEPTED_OF_A_RIG: usize = 20;

/// The results of one animation that have one state, in all skins and at all rates.
pub(super) struct Group<'a> {
    /// The worst.
    pub row: &'a Row,
    pub others: usize,
}

impl<'a> Group<'a> {
    /// Keeps the rows' order, except that within a status the rigs' own results come first: they say what was changed.
    pub fn all(rows: impl Iterator<Item = &'a Row>) -> Vec<Self> {
        let mut groups = Vec::<Self>::new();
        let mut places = BTreeMap::new();
        for row in rows {
            let subject = row.animation.as_ref().ok_or(&row.name);
            let at = *places
                .entry((&row.rig, row.state(), subject))
                .or_insert(groups.len());
            match groups.get_mut(at) {
                Some(group) => group.others += 1,
                None => groups.push(Self { row, others: 0 }),
            }
        }
        groups.sort_by_key(|Self { row, .. }| {
            (
                !row.is_open(),
                row.status,
                row.name != rig_row_name(&row.rig),
            )
        });
        groups
    }

    fn line(&self) -> String {
        let Self { row, others } = self;
        let more = if *others > 0 {
            format!(" (+{others})")
        } else {
            String::new()
        };
        format!(
            "{:8} {}{more}: {}",
            row.state(),
            row.name,
            one_line(&row.message)
        )
    }
}

impl Row {
    /// Its status, or what this run did about it.
    pub(super) fn state(&self) -> &'static str {
        match self.status {
            Status::Missing if self.accepted => "pruned",
            _ if self.accepted => "accepted",
            _ if self.is_known_error() => "known",
            status => status.word(),
        }
    }

    fn is_known_error(&self) -> bool {
        self.status == Status::Unchanged && self.error.is_some()
    }
}

impl Outcome {
    /// The rows must be in order of rank.
    pub(super) fn summarise(&mut self, summary: &mut Summary) {
        for status in Status::ALL {
            summary
                .counts
                .insert(status.word().into(), self.count(|row| row.status == status));
        }
        summary.highlights.extend(self.accepted_lines());
        summary.highlights.extend(self.open_lines());
        summary.highlights.extend(self.approval().map(|command| {
            format!("to approve some, tick them in {PAGE_FILE}; to approve all, run: {command}")
        }));
        summary.notes.append(&mut self.notes);
        summary.notes.extend(self.warnings());
        summary.notes.extend(self.advice());
        let fails =
            self.count(|row| row.is_open() && (row.status == Status::Error || !self.accepting)) > 0;
        summary.conclude(!fails, self.headline());
    }

    fn count(&self, is_counted: impl Fn(&Row) -> bool) -> usize {
        self.tally()
            .filter(|(row, _)| is_counted(row))
            .map(|(_, count)| count)
            .sum()
    }

    fn accepted_lines(&self) -> Vec<String> {
        let mut by_rig = BTreeMap::<(&str, &str), Vec<&Row>>::new();
        let mut counts = BTreeMap::<(&str, &str, Status), usize>::new();
        for (row, count) in self.tally().filter(|(row, _)| row.accepted) {
            // There is no more to say of each result of a whole rig that came or went.
            if count > 1 || row.message.starts_with("the rig is ") {
                *counts
                    .entry((&row.rig, row.state(), row.status))
                    .or_default() += count;
            } else {
                by_rig.entry((&row.rig, row.state())).or_default().push(row);
            }
        }
        let mut lines = Vec::new();
        for ((rig, state, status), count) in counts {
            let results = counted(count, &format!("{} result", status.word()));
            lines.push(format!("{state:8} {rig}: {results}"));
        }
        for ((rig, state), rows) in by_rig {
            let groups = Group::all(rows.into_iter());
            lines.extend(groups.iter().take(ACCEPTED_OF_A_RIG).map(Group::line));
            let unlisted: usize = groups
                .iter()
                .skip(ACCEPTED_OF_A_RIG)
                .map(|group| 1 + group.others)
                .sum();
            lines.extend(
                (unlisted > 0)
                    .then(|| format!("{state:8} {rig}: {unlisted} more, in results.jsonl")),
            );
        }
        lines
    }

    fn open_lines(&self) -> Vec<String> {
        let mut seen = BTreeMap::<(&str, Status), usize>::new();
        let mut lines = Vec::new();
        let mut unlisted = 0;
        for group in Group::all(self.rows.iter().filter(|row| row.is_open())) {
            let count = seen.entry((&group.row.rig, group.row.status)).or_default();
            *count += 1;
            match *count <= OPEN_OF_A_RIG && lines.len() < 2 * HIGHLIGHTS {
                true => lines.push(group.line()),
                false => unlisted += 1 + group.others,
            }
        }
        lines.extend((unlisted > 0).then(|| format!("… and {unlisted} more")));
        lines
    }

    /// Each of a rig's warnings once.
    fn warnings(&self) -> Vec<String> {
        let mut distinct = BTreeMap::new();
        for (row, _) in self.tally() {
            for warning in &row.warnings {
                // Each skin loses other parts to the same number.
                let subject = row
                    .animation
                    .as_ref()
                    .filter(|_| warning.code == NOT_FINITE);
                distinct
                    .entry((&row.rig, subject.ok_or(&warning.message)))
                    .or_insert(&warning.message);
            }
        }
        let all = Vec::from_iter(
            distinct
                .iter()
                .map(|((rig, _), message)| format!("{rig}: {message}")),
        );
        let more = all.len().saturating_sub(HIGHLIGHTS);
        let more = (more > 0).then(|| {
            format!(
                "{}, in the page and results.jsonl",
                counted(more, "more warning")
            )
        });
        all.into_iter().take(HIGHLIGHTS).chain(more).collect()
    }

    /// The command that approves all that awaits approval, if anything does.
    pub(super) fn approval(&self) -> Option<String> {
        let awaits = |statuses: &[Status]| {
            let mut rows = self.rows.iter();
            rows.any(|row| row.is_open() && statuses.contains(&row.status))
        };
        let flags = [
            ("--accept", awaits(&[Status::Changed, Status::New])),
            ("--prune", awaits(&[Status::Missing])),
        ];
        let flags = Vec::from_iter(flags.iter().filter(|flag| flag.1).map(|flag| flag.0));
        let is_due = !(flags.is_empty() || self.command.is_empty() || self.accepting);
        is_due.then(|| format!("{} {}", shell_line(&self.command), flags.join(" ")))
    }

    fn advice(&self) -> Vec<String> {
        let open = |status| {
            self.rows
                .iter()
                .filter(move |row| self.accepting && row.is_open() && row.status == status)
        };
        let mut notes = Vec::new();
        if open(Status::Missing).next().is_some() {
            notes.push("what is missing stays in the baseline until --prune removes it".into());
        }
        if let Some(row) = open(Status::Error).find(|row| row.rig != SETTINGS_FILE) {
            notes.push(format!(
                "to live with an error for as long as it stays the same, name it: --accept {:?}",
                row.name
            ));
        }
        notes
    }

    fn headline(&self) -> String {
        let mut phrases = Vec::new();
        let mut add = |count: usize, phrase: String| phrases.extend((count > 0).then_some(phrase));
        for status in Status::ALL {
            let count = self.count(|row| row.status == status && !row.is_known_error());
            match status {
                Status::Error => add(count, counted(count, "error")),
                _ => add(count, format!("{count} {}", status.word())),
            }
        }
        let known = self.count(Row::is_known_error);
        add(known, counted(known, "known error"));
        add(self.excluded, format!("{} excluded", self.excluded));
        for state in ["accepted", "pruned"] {
            let count = self.count(|row| row.state() == state);
            add(count, format!("{count} {state}"));
        }
        if phrases.is_empty() {
            phrases.push("nothing to compare".into());
        }
        let rigs = self
            .tally()
            .map(|(row, _)| row.rig.as_str())
            .filter(|rig| *rig != SETTINGS_FILE);
        let mut headline = format!(
            "{} in {}: {}",
            counted(self.count(|_| true), "result"),
            counted(BTreeSet::from_iter(rigs).len(), "rig"),
            phrases.join(", ")
        );
        let pixels_only = self.count(|row| row.pixels_only);
        if pixels_only > 0 {
            headline += &format!(
                "; only pixels were compared for {pixels_only}, from a rigfarm-baseline/1 folder, which --accept upgrades"
            );
        }
        headline
    }
}
