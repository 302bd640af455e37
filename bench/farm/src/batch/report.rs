//! A ranking as `results.jsonl`, `results.csv` and the leaderboard page.

use rigfarm_files::OutputFolder;
use rigfarm_page::{self as page, Cell, Column, Finding, Tone};
use schemars::JsonSchema;
use serde::Serialize;

use super::ranking::{Detail, Diagnosis, Ranking, Row};
use crate::FarmError;
use crate::error::ErrorRow;
use crate::summary::{HIGHLIGHTS, PAGE_FILE, Summary, counted, one_line};

spec_tag!(LineSpec, "rigfarm-batch/1");

/// One line of a batch's `results.jsonl`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Line<'a> {
    /// The format.
    spec: LineSpec,
    /// From 1; `null` for an error.
    rank: Option<usize>,
    /// Its path, as typed or found.
    candidate: &'a str,
    /// `ok` or `error`.
    status: &'static str,
    /// The total error of all frames over the reference's total ink, in levels. The lowest ranks first.
    score: Option<f64>,
    /// The mean error over all compared frames, 0 to 255.
    mean_mae: Option<f64>,
    /// The error of the worst frame.
    worst_mae: Option<f64>,
    /// How many frames were compared.
    frames: Option<usize>,
    /// The most frames by which an animation is longer or shorter than the reference's.
    length_error: Option<usize>,
    /// The set with the highest mean error.
    worst_set: Option<&'a str>,
    /// With `--measures all`, and for the best of `--top`.
    #[serde(flatten)]
    diagnosis: Option<&'a Diagnosis>,
    /// Why it could not be scored.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a ErrorRow>,
}

impl<'a> Line<'a> {
    pub(super) fn new(at: usize, row: &'a Row) -> Self {
        let figures = row.outcome.as_ref().ok();
        Self {
            spec: LineSpec::Current,
            rank: figures.map(|_| at + 1),
            candidate: &row.candidate,
            status: if figures.is_some() { "ok" } else { "error" },
            score: figures.and_then(|figures| figures.score),
            mean_mae: figures.map(|figures| figures.mean_mae),
            worst_mae: figures.map(|figures| figures.worst_mae),
            frames: figures.map(|figures| figures.frames),
            length_error: figures.and_then(|figures| figures.length_error),
            worst_set: figures.map(|figures| figures.worst_set.as_str()),
            diagnosis: figures.and_then(|figures| figures.diagnosis.as_deref()),
            error: row.outcome.as_ref().err(),
        }
    }
}

impl Ranking {
    /// Each file is made and dropped before the next, since each is as long as the list of candidates.
    pub fn report(mut self, output: &OutputFolder, summary: &mut Summary) -> Result<(), FarmError> {
        self.rows.sort_unstable_by(Row::by_rank);
        for (row, (_, detail)) in self.rows.iter_mut().zip(&self.best) {
            if let Ok(figures) = &mut row.outcome {
                figures.diagnosis = Some(Box::new(detail.diagnosis.clone()));
            }
        }
        self.summarise(summary);
        crate::results::spool(output, &summary.results_name("jsonl"), |to| {
            crate::json::write_json_lines(self.lines(), to)
        })?;
        output.write(
            &summary.results_name("csv"),
            &self.csv().unwrap_or_default(),
        )?;
        Ok(output.write(PAGE_FILE, self.page(summary).html().as_bytes())?)
    }

    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.rows
            .iter()
            .enumerate()
            .map(|(at, row)| Line::new(at, row))
    }

    fn summarise(&self, summary: &mut Summary) {
        let scored = self.rows.partition_point(|row| row.outcome.is_ok());
        let errors = self.rows.len() - scored;
        summary
            .counts
            .extend([("ok".to_owned(), scored), ("error".to_owned(), errors)]);
        summary.notes.extend_from_slice(&self.notes);
        summary.notes.extend(self.length_note());
        let shown = self
            .lines()
            .take(scored.min(HIGHLIGHTS / 2))
            .chain(self.lines().skip(scored).take(HIGHLIGHTS / 2));
        summary.highlights.extend(shown.map(|line| {
            let finding = line
                .error
                .map(|error| &error.message)
                .or(line.diagnosis.and_then(|one| one.finding.as_ref()));
            let finding = finding.map_or(String::new(), |text| format!(": {}", one_line(text)));
            match line.rank.zip(line.score.or(line.mean_mae)) {
                Some((rank, score)) => {
                    format!("{rank:5}  score {score:8.4}  {}{finding}", line.candidate)
                }
                None => format!("error  {}{finding}", line.candidate),
            }
        }));
        summary.conclude(
            errors == 0,
            format!(
                "{} ranked, {}",
                counted(scored, "candidate"),
                counted(errors, "error")
            ),
        );
    }

    /// Names the best candidate whose length would fail the gate, since frames past the reference's end cost nothing.
    fn length_note(&self) -> Option<String> {
        let mut wrong = self
            .lines()
            .filter(|line| line.length_error > Some(rigfarm_check::LENGTH_SLACK));
        let first = wrong.next()?;
        let others = match wrong.count() {
            0 => String::new(),
            count => format!(", and {count} more have the wrong length"),
        };
        Some(format!(
            "the length of {} is {} frames out{others}",
            first.candidate, first.length_error?
        ))
    }

    fn csv(&self) -> Option<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let headings = "rank,candidate,status,meanMae,worstMae,frames,worstSet,worstDrift,worstDriftSlot,gate,finding,errorCode,error,score,lengthError";
        writer.write_record(headings.split(',')).ok()?;
        for line in self.lines() {
            let Line {
                diagnosis, error, ..
            } = line;
            let record = (
                (line.rank, inert(line.candidate), line.status),
                (
                    line.mean_mae,
                    line.worst_mae,
                    line.frames,
                    line.worst_set.map(inert),
                ),
                diagnosis.and_then(|one| one.worst_drift),
                diagnosis
                    .and_then(|one| one.worst_drift_slot.as_deref())
                    .map(inert),
                diagnosis.map(|one| one.gate),
                diagnosis.and_then(|one| one.finding.as_deref()).map(inert),
                (
                    error.map(|error| &error.code),
                    error.map(|error| inert(&error.message)),
                ),
                (line.score, line.length_error),
            );
            writer.serialize(record).ok()?;
        }
        writer.into_inner().ok()
    }

    fn page(self, summary: &Summary) -> page::Report {
        let is_checked = self.lines().any(|line| line.diagnosis.is_some());
        let mut columns = vec![
            Column::number("Score", 3),
            Column::number("Mean MAE", 3),
            Column::number("Worst MAE", 3),
            Column::text("Worst set"),
        ];
        if is_checked {
            columns.extend([Column::number("Worst drift (px)", 2), Column::text("Slot")]);
        }
        let mut details = self.best.into_iter().map(|(_, detail)| detail);
        let mut glimpses = self.glimpses.into_iter().peekable();
        let shown = |row: Row| {
            let glimpse = glimpses.next_if(|(own, _)| own.candidate == row.candidate);
            let mut shown = page_row(row, details.next(), is_checked);
            if let Some((_, sets)) = glimpse.filter(|_| shown.clips.is_empty()) {
                shown.clips = sets.into_iter().map(Into::into).collect();
            }
            shown
        };
        let mut findings = summary.page_findings();
        findings.extend((self.top == 0).then(|| {
            let text = "The lowest score is the closest to the reference. The best three and the worst have pictures; \
                        --top K also says what is wrong with the best K.";
            Finding::new(Tone::Plain, text)
        }));
        page::Report {
            title: "Leaderboard".into(),
            findings,
            facts: self.facts,
            columns,
            row_heading: "Candidate".into(),
            rows: self.rows.into_iter().map(shown).collect(),
            approve: Vec::new(),
            explain: self.command,
        }
    }
}

fn page_row(row: Row, detail: Option<Detail>, is_checked: bool) -> page::Row {
    let mut shown = page::Row {
        name: row.candidate,
        status: "ranked".into(),
        ..page::Row::default()
    };
    let figures = match row.outcome {
        Ok(figures) => figures,
        Err(ErrorRow { message, .. }) => {
            let cells = vec![Cell::Empty; if is_checked { 6 } else { 4 }];
            let findings = vec![Finding::new(Tone::Bad, message)];
            return page::Row {
                status: "error".into(),
                tone: Tone::Bad,
                cells,
                findings,
                ..shown
            };
        }
    };
    shown.cells = vec![
        figures.score.into(),
        figures.mean_mae.into(),
        figures.worst_mae.into(),
        figures.worst_set.into(),
    ];
    let warning = |text| Finding::new(Tone::Warn, text);
    if let Some(diagnosis) = figures.diagnosis {
        let (status, tone) = match diagnosis.gate {
            true => ("passes gate", Tone::Good),
            false => ("fails gate", Tone::Bad),
        };
        shown.status = status.into();
        shown.tone = tone;
        shown.cells.extend([
            diagnosis.worst_drift.into(),
            diagnosis.worst_drift_slot.into(),
        ]);
        shown.findings = diagnosis.finding.into_iter().map(warning).collect();
    }
    if let Some(detail) = detail {
        shown.findings = detail.findings.into_iter().map(warning).collect();
        shown.clips = detail.evidence.into_iter().map(Into::into).collect();
    }
    shown
}

/// Text that a spreadsheet does not take for a formula.
fn inert(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
