//! What `batch` and `regress` have in common: a list of rigs that can be shared out, and results that can be joined.

use std::path::Path;
use std::time::Instant;

use rigfarm_files::OutputFolder;

use crate::backends::BackendPool;
use crate::digest::Digest;
use crate::error::FarmError;
use crate::progress::Progress;
use crate::results::{Results, begin_output};
use crate::shard::Shard;
use crate::shard_file::{self, Label};
use crate::summary::{PAGE_FILE, RunFacts, SUMMARY_FILE, Summary};
use crate::{batch, regress};

/// A run that has found its rigs, and drawn nothing yet.
pub enum Job {
    /// Ranks candidates against one reference.
    Batch(Box<batch::Batch>),
    /// Holds a folder of rigs against a baseline.
    Regress(Box<regress::Regress>),
}

impl From<batch::Batch> for Job {
    fn from(batch: batch::Batch) -> Self {
        Self::Batch(Box::new(batch))
    }
}

impl From<regress::Regress> for Job {
    fn from(regress: regress::Regress) -> Self {
        Self::Regress(Box::new(regress))
    }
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
            shard_file::publish(out, label, &results)?;
        }
        let run = RunFacts {
            backends: backends.shares(),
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
