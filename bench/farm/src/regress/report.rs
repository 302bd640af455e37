//! A regression run as `results.jsonl`, JUnit XML, Markdown and the page.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use rigfarm_files::{OutputFolder, printable};
use rigfarm_page::{self as page, Column, Finding, Tone};

use super::outcome::{Outcome, Row, Status};
use crate::FarmError;
use crate::summary::{HIGHLIGHTS, PAGE_FILE, Summary, counted, one_line};

const JUNIT_FILE: &str = "junit.xml";
const MARKDOWN_FILE: &str = "summary.md";
/// The reports that `batch` does not have.
pub(crate) const CI_FILES: [&str; 2] = [JUNIT_FILE, MARKDOWN_FILE];
/// With messages cut to one line, this many stay under the 1 MiB that GitHub shows of a step's summary.
const MARKDOWN_ROWS: usize = 300;

impl Outcome {
    pub fn report(mut self, output: &OutputFolder, summary: &mut Summary) -> Result<(), FarmError> {
        self.rows.sort_by(Row::by_rank);
        self.summarise(summary);
        output.write(
            &summary.results_name("jsonl"),
            &crate::json::json_lines(&self.rows),
        )?;
        output.write(JUNIT_FILE, self.junit(summary).as_bytes())?;
        output.write(MARKDOWN_FILE, self.markdown(summary).as_bytes())?;
        Ok(output.write(PAGE_FILE, self.page(summary).html().as_bytes())?)
    }

    fn summarise(&mut self, summary: &mut Summary) {
        summary.notes.append(&mut self.notes);
        let count = |is_counted: &dyn Fn(&Row) -> bool| {
            self.rows.iter().filter(|row| is_counted(row)).count()
        };
        let counts = Status::ALL.map(|status| (status.word(), count(&|row| row.status == status)));
        summary
            .counts
            .extend(counts.map(|(word, count)| (word.to_owned(), count)));
        let open = self.rows.iter().filter(|row| row.is_open());
        let lines = first_of_each_kind(open.clone()).map(|row| {
            format!(
                "{:8} {}: {}",
                row.status.word(),
                row.name,
                one_line(&row.message)
            )
        });
        summary.highlights.extend(lines);
        let unlisted = open.clone().count() - summary.highlights.len();
        summary
            .highlights
            .extend((unlisted > 0).then(|| format!("… and {unlisted} more")));

        let rigs: BTreeSet<&str> = self.rows.iter().map(|row| row.rig.as_str()).collect();
        let pruned = count(&|row| row.accepted && row.status == Status::Missing);
        let done = [
            ("accepted", count(&|row| row.accepted) - pruned),
            ("pruned", pruned),
        ];
        let phrase = |(word, count): (&str, usize)| {
            if word == "error" {
                counted(count, word)
            } else {
                format!("{count} {word}")
            }
        };
        let phrases: Vec<String> = counts
            .into_iter()
            .chain(done)
            .filter(|&(_, count)| count > 0)
            .map(phrase)
            .collect();
        let found = if phrases.is_empty() {
            "nothing to draw".to_owned()
        } else {
            phrases.join(", ")
        };
        let fails = open
            .clone()
            .any(|row| row.status == Status::Error || !self.accepting);
        summary.conclude(!fails, format!("{}: {found}", counted(rigs.len(), "rig")));
    }

    fn junit(&self, summary: &Summary) -> String {
        let mut suites = BTreeMap::<&str, TestSuite>::new();
        for row in &self.rows {
            let kind = if row.status == Status::Error {
                NonSuccessKind::Error
            } else {
                NonSuccessKind::Failure
            };
            let mut status = if row.is_open() {
                TestCaseStatus::non_success(kind)
            } else {
                TestCaseStatus::success()
            };
            status
                .set_type(row.status.word())
                .set_message(xml_text(&one_line(&row.message)));
            status.set_description(xml_text(&sentences(row).collect::<Vec<_>>().join("\n")));
            let mut case = TestCase::new(xml_text(&row.name), status);
            case.set_classname(xml_text(&row.rig));
            suites
                .entry(&row.rig)
                .or_insert_with(|| TestSuite::new(xml_text(&row.rig)))
                .add_test_case(case);
        }
        let mut report = quick_junit::Report::new("rigfarm regress");
        if let Some(shortfall) = summary.shortfall() {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            let mut suite = TestSuite::new("merge");
            status.set_message(shortfall);
            suite.add_test_case(TestCase::new("every shard is present", status));
            report.add_test_suite(suite);
        }
        // Writing to memory cannot fail.
        report
            .add_test_suites(suites.into_values())
            .to_string()
            .unwrap_or_default()
    }

    fn markdown(&self, summary: &Summary) -> String {
        let verdict = if summary.passes { "passed" } else { "failed" };
        let mut text = format!("## rigfarm regress {verdict}\n\n{}\n\n", summary.headline);
        for note in summary.shortfall().iter().chain(&summary.notes) {
            let _ = writeln!(text, "> {}\n", markdown_text(note));
        }
        let listed: Vec<&Row> = self
            .rows
            .iter()
            .filter(|row| row.status != Status::Unchanged)
            .collect();
        if !listed.is_empty() {
            text += "| Result | Rig | Skin | Animation | Worst MAE | What happened |\n|---|---|---|---|--:|---|\n";
        }
        for row in listed.iter().take(MARKDOWN_ROWS) {
            let error = row
                .difference
                .as_ref()
                .map_or(String::new(), |one| format!("{:.3}", one.worst_mae));
            let [rig, skin, animation, message] = [
                &*row.rig,
                row.skin.as_deref().unwrap_or(""),
                row.animation.as_deref().unwrap_or(""),
                &row.message,
            ]
            .map(markdown_text);
            let _ = writeln!(
                text,
                "| {} | {rig} | {skin} | {animation} | {error} | {message} |",
                state(row)
            );
        }
        if listed.len() > MARKDOWN_ROWS {
            let _ = writeln!(
                text,
                "\n… and {} more, in `{PAGE_FILE}`.",
                listed.len() - MARKDOWN_ROWS
            );
        }
        text
    }

    fn page(self, summary: &Summary) -> page::Report {
        let mut gallery = self.gallery.0;
        let mut page_row = |row: &Row| {
            let tone = match row.status {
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
                status: state(row).into(),
                tone,
                cells: vec![
                    difference.map(|one| one.worst_mae).into(),
                    difference.map(|one| one.worst_drift).into(),
                    slot.map(String::as_str).into(),
                    row.causes
                        .iter()
                        .map(|cause| cause.kind.word())
                        .collect::<Vec<_>>()
                        .join(", ")
                        .into(),
                ],
                findings: sentences(row)
                    .map(|text| Finding::new(tone, text))
                    .collect(),
                clips: clip.into_iter().collect(),
            }
        };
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
            rows: self.rows.iter().map(&mut page_row).collect(),
        }
    }
}

/// The rows to spell out. A few of each rig and status are enough: one change often shows in every animation.
fn first_of_each_kind<'a>(rows: impl Iterator<Item = &'a Row>) -> impl Iterator<Item = &'a Row> {
    let mut seen = BTreeMap::<(&str, Status), usize>::new();
    let is_early = move |row: &&'a Row| {
        *seen
            .entry((&row.rig, row.status))
            .and_modify(|count| *count += 1)
            .or_default()
            < 3
    };
    rows.filter(is_early).take(2 * HIGHLIGHTS)
}

fn state(row: &Row) -> &'static str {
    match row.status {
        Status::Missing if row.accepted => "pruned",
        _ if row.accepted => "accepted",
        status => status.word(),
    }
}

fn sentences(row: &Row) -> impl Iterator<Item = &str> {
    let findings = row
        .difference
        .iter()
        .flat_map(|difference| &difference.findings);
    [&row.message]
        .into_iter()
        .chain(findings)
        .map(String::as_str)
        .filter(|text| !text.is_empty())
}

/// XML has no way to write most control characters, or these two.
fn xml_text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Text on one line that Markdown takes for neither markup nor HTML.
fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(&one_line(text)).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(
            markdown_text("a|b\n<i>[x](y)\u{1b}"),
            r"a\|b &lt;i&gt;\[x\](y)\\u{1b}"
        );
        assert_eq!(xml_text("a\0\u{ffff}"), "a\\u{0}\u{fffd}");
    }
}
