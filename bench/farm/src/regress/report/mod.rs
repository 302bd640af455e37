//! A regression run as a log, `results.jsonl`, JUnit XML, Markdown and the page.

mod junit;
mod log;
mod markdown;
mod page;

use rigfarm_files::OutputFolder;

use super::outcome::{Outcome, Row, unfolded};
use crate::error::FarmError;
use crate::json::write_json_lines;
use crate::results::spool;
use crate::summary::{PAGE_FILE, Summary};

const JUNIT_FILE: &str = "junit.xml";
const MARKDOWN_FILE: &str = "summary.md";
/// The reports that `batch` does not have.
pub(crate) const CI_FILES: [&str; 2] = [JUNIT_FILE, MARKDOWN_FILE];

impl Outcome {
    pub fn report(mut self, output: &OutputFolder, summary: &mut Summary) -> Result<(), FarmError> {
        self.rows.sort_by(Row::by_rank);
        self.folds.sort_by(|a, b| a.sample.by_rank(&b.sample));
        self.summarise(summary);
        spool(output, &summary.results_name("jsonl"), |to| {
            write_json_lines(unfolded(self.rows.iter(), self.folds.iter()), to)
        })?;
        spool(output, JUNIT_FILE, |to| {
            junit::write(&self.rows, &self.folds, summary.shortfall(), to)
        })?;
        output.write(MARKDOWN_FILE, self.markdown(summary).as_bytes())?;
        Ok(output.write(PAGE_FILE, self.page(summary).html().as_bytes())?)
    }
}

/// Its message, and each finding that the message does not spell out.
fn sentences(row: &Row) -> impl Iterator<Item = &str> {
    let findings = row
        .findings
        .iter()
        .filter(|finding| !row.message.contains(*finding));
    [&row.message]
        .into_iter()
        .chain(findings)
        .map(String::as_str)
        .filter(|text| !text.is_empty())
}
