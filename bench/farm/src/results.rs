//! What a run found, and writing it out.

use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use rigfarm_files::{FileError, OutputFolder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::FarmError;
use crate::json::pretty;
use crate::summary::{SUMMARY_FILE, Summary};
use crate::{batch, regress};

pub(crate) fn begin_output(out: &Path) -> Result<OutputFolder, FarmError> {
    Ok(OutputFolder::begin(out, "results")?)
}

/// Writes a report that is as long as the list of results, without holding it in memory.
pub(crate) fn spool(
    output: &OutputFolder,
    name: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let spooled = tempfile::tempfile_in(output.root()).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        let mut file = file.into_inner()?;
        file.rewind()?;
        Ok(file)
    });
    let file = spooled.map_err(|error| FileError::Unwritable(output.root().join(name), error))?;
    output.copy(name, &mut BufReader::new(file))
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
