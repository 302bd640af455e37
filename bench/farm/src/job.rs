//! What `batch` and `regress` have in common: a list of rigs that can be shared out, and results that can be joined.

use std::path::Path;
use std::time::Instant;

use rigfarm_files::OutputFolder;
use rigfarm_render::RASTER_RULES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, Fields};
use crate::shard::{self, Label, Shard};
use crate::summary::{PAGE_FILE, RunFacts, SUMMARY_FILE, Summary};
use crate::{BackendPool, FarmError, batch, regress};

/// Told of a run's progress, from any thread.
pub trait Progress: Sync {
    /// A stage of `total` steps starts.
    fn begin(&self, _stage: &'static str, _total: usize) {}
    /// One step is done.
    fn step(&self) {}
    /// Something happened that whoever waits should know.
    fn note(&self, _text: &str) {}
}

/// Tells nobody.
impl Progress for () {}

/// A run that has found its rigs, and drawn nothing yet.
pub enum Job {
    /// Ranks candidates against one reference.
    Batch(Box<batch::Batch>),
    /// Holds a folder of rigs against a baseline.
    Regress(Box<regress::Regress>),
}

impl Job {
    /// How many rigs the whole run has.
    pub(crate) fn rig_count(&self) -> usize {
        match self {
            Self::Batch(batch) => batch.candidates.len(),
            Self::Regress(regress) => regress.rigs.len(),
        }
    }

    /// About how many frame pixels a shard draws.
    pub fn pixels(&self, shard: Option<Shard>) -> u64 {
        let whole = match self {
            Self::Batch(batch) => batch.pixels(),
            Self::Regress(regress) => regress.pixels(),
        };
        whole / shard.map_or(1, |shard| shard.count() as u64)
    }

    /// Equal for two runs whose shards may be merged.
    pub(crate) fn id(&self) -> Digest {
        match self {
            Self::Batch(batch) => batch.id(),
            Self::Regress(regress) => regress.id(),
        }
    }

    /// Covers every rig of the run, and not only a shard's own, so that any two shards can be held against each other.
    fn witness(&self) -> Digest {
        match self {
            Self::Batch(batch) => batch.witness(),
            Self::Regress(regress) => regress.witness(),
        }
    }

    /// Does the whole run or one shard of it, and writes the reports into `out`.
    ///
    /// # Errors
    /// Only if the machine fails, or the request cannot be met. A rig that is broken is a row of the results.
    pub fn run(
        self,
        backends: &BackendPool,
        shard: Option<Shard>,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<Summary, FarmError> {
        let started = Instant::now();
        let id = self.id();
        let share = shard.unwrap_or(Shard::WHOLE);
        let output = self.begin_reports(out)?;
        let label = shard.map(|shard| Label::new(id, shard, self.witness()));
        let (results, reused) = match &self {
            Self::Batch(batch) => batch
                .run(backends, share, out, progress)
                .map(|(all, reused)| (Results::Batch(all), reused))?,
            Self::Regress(_) if shard.is_some() && self.changes_baseline() => {
                return Err(Self::one_writer());
            }
            Self::Regress(regress) => {
                (Results::Regress(regress.run(backends, share, progress)?), 0)
            }
        };
        // The reports reuse the memory of the reference and of the list of rigs.
        drop(self);
        if let Some(label) = label {
            shard::publish(out, label, &results)?;
        }
        let run = RunFacts {
            backends: backends.describe(),
            seconds: started.elapsed().as_secs_f64(),
            reused,
        };
        results.publish(
            output,
            Summary {
                shard,
                ..Summary::blank(id, run)
            },
        )
    }

    /// Comes first, so that a report that cannot be written is found before any work is done or any frame accepted.
    pub(crate) fn begin_reports(&self, out: &Path) -> Result<OutputFolder, FarmError> {
        let output = begin_output(out)?;
        output.reserve(&[SUMMARY_FILE, PAGE_FILE, "results.jsonl"])?;
        output.reserve(match self {
            Self::Batch(_) => &["results.csv"],
            Self::Regress(_) => &regress::CI_FILES,
        })?;
        Ok(output)
    }

    pub(crate) fn changes_baseline(&self) -> bool {
        matches!(self, Self::Regress(regress) if regress.changes_baseline())
    }

    pub(crate) fn one_writer() -> FarmError {
        FarmError::Request(
            "a baseline has one writer: use --accept and --prune without --shard or --slurm".into(),
        )
    }
}

/// The start of every hash that says whether results can be reused or merged.
pub(crate) fn versioned(kind: &str) -> Fields {
    let mut fields = Fields::default();
    fields
        .add(kind)
        .add(env!("CARGO_PKG_VERSION"))
        .add(RASTER_RULES.to_le_bytes());
    fields
}

pub(crate) fn begin_output(out: &Path) -> Result<OutputFolder, FarmError> {
    Ok(OutputFolder::begin(out, "results")?)
}

/// What a run, or a share of one, found.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Results {
    /// Of `batch`.
    Batch(batch::Ranking),
    /// Of `regress`.
    Regress(regress::Outcome),
}

impl Results {
    /// Takes in another shard of the same run.
    pub fn absorb(&mut self, other: Self) -> Result<(), FarmError> {
        match (self, other) {
            (Self::Batch(own), Self::Batch(other)) => own.absorb(other),
            (Self::Regress(own), Self::Regress(other)) => own.absorb(other),
            _ => {
                return Err(FarmError::ForeignShard(
                    "shards of batch and of regress cannot be merged".into(),
                ));
            }
        }
        Ok(())
    }

    /// Writes every report, and the summary last.
    pub fn publish(self, output: OutputFolder, mut summary: Summary) -> Result<Summary, FarmError> {
        match self {
            Self::Batch(ranking) => ranking.report(&output, &mut summary)?,
            Self::Regress(outcome) => outcome.report(&output, &mut summary)?,
        }
        output.write(SUMMARY_FILE, &pretty(&summary))?;
        output.commit(SUMMARY_FILE)?;
        Ok(summary)
    }
}

/// Plain data as indented JSON, with a final newline.
pub(crate) fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).unwrap_or_default();
    bytes.push(b'\n');
    bytes
}

/// Plain data as JSON, one item a line.
pub(crate) fn json_lines(items: impl IntoIterator<Item = impl Serialize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for item in items {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut bytes, &item);
        bytes.push(b'\n');
    }
    bytes
}
