//! What `batch` and `regress` share: where they run, and the folder of reports that they leave.

use std::path::{Path, PathBuf};

use rigfarm_farm::{Cluster, FarmError, Job, PAGE_FILE, Shard, Summary};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Fault};
use crate::machine::Session;

/// Where a batch or a regression run is done.
#[derive(Clone, Debug, Default)]
pub enum Spread {
    /// All of it, in this process.
    #[default]
    Here,
    /// One share of it, in this process. [`merge`] joins the shares.
    Shard(Shard),
    /// As a Slurm job array, waiting for the verdict.
    Slurm(Cluster),
    /// One task of such an array.
    SlurmTask(Shard),
}

/// The verdict of a run, and where its reports are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunReport {
    /// The content of `summary.json`.
    pub summary: Summary,
    /// The folder of the reports.
    pub out: PathBuf,
}

/// Why one row has no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RowError {
    /// As [`Error::code`].
    pub code: String,
    /// What was found, and what is required.
    pub message: String,
}

impl RunReport {
    /// Whether the verdict holds. It never does with a shard missing.
    pub fn passed(&self) -> bool {
        self.summary.passes
    }

    /// The page that shows the results.
    pub fn page(&self) -> PathBuf {
        self.out.join(PAGE_FILE)
    }

    /// Fails if the results lack a shard.
    pub fn require_whole(&self) -> Result<(), Error> {
        self.summary.shortfall().map_or(Ok(()), |shortfall| {
            Err(FarmError::MissingShard(shortfall).into())
        })
    }

    /// Reads `results.jsonl`, so that a run of any size costs no memory until its rows are asked for.
    pub(crate) fn read_rows<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        self.require_whole()?;
        let path = self.out.join("results.jsonl");
        let bytes = rigfarm_files::read_bytes(&path)?;
        let rows = serde_json::Deserializer::from_slice(&bytes).into_iter();
        rows.collect::<Result<_, _>>()
            .map_err(|error| Error::new(Fault::Usage, "file-unreadable", error).in_file(&path))
    }
}

/// Joins the shards in these folders, or one level below them, into the reports that one process would have written.
pub fn merge(shards: &[impl AsRef<Path>], out: impl AsRef<Path>) -> Result<RunReport, Error> {
    let shards = Vec::from_iter(shards.iter().map(|folder| folder.as_ref().to_owned()));
    let out = out.as_ref().to_owned();
    Ok(RunReport {
        summary: rigfarm_farm::merge(&shards, &out)?,
        out,
    })
}

impl Spread {
    pub(crate) fn run(
        &self,
        job: Job,
        out: &Path,
        session: &Session<'_>,
    ) -> Result<RunReport, Error> {
        let (shard, out) = match self {
            Self::Here => (None, out.to_owned()),
            Self::Shard(shard) => (Some(*shard), out.to_owned()),
            Self::SlurmTask(shard) => (Some(*shard), Cluster::task_folder(out, shard.index())),
            Self::Slurm(cluster) => {
                let summary = cluster.run(&job, out, session)?;
                return Ok(RunReport {
                    summary,
                    out: out.to_owned(),
                });
            }
        };
        let chosen = session.open(job.pixels(shard))?;
        let backends = session.with_every_adapter(&chosen);
        let summary = job.run(&backends, shard, &out, session)?;
        let reused = summary.run.reused;
        if reused > 0 {
            session.note(&format!(
                "{reused} result(s) were taken from an earlier run into this folder"
            ));
        }
        session.finish_shared(&chosen, &backends.shares());
        Ok(RunReport { summary, out })
    }
}
