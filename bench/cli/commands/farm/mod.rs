//! The farm commands.

mod batch;
mod merge;
mod regress;
mod spread;

use std::path::Path;

use rigfarm_farm::{FarmError, PAGE_FILE, Summary};

use crate::console::say;
use crate::failure::{Exit, Failure, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank any number of candidates against one set of reference frames
    Batch(Box<batch::Args>),
    /// Draw every rig in a folder, and say what changed since the baseline
    Regress(Box<regress::Args>),
    /// Join the shards of a batch or a regress
    Merge(merge::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Batch(args) => args.run(),
            Self::Regress(args) => args.run(),
            Self::Merge(args) => args.run(),
        }
    }
}

/// Prints a run's summary, and exits by its verdict.
fn conclude(summary: &Summary, out: &Path) -> Outcome {
    say(format_args!(
        "{summary}\nrigfarm: wrote {}",
        out.join(PAGE_FILE).display()
    ))?;
    match summary.shortfall() {
        Some(shortfall) => Err(FarmError::MissingShard(shortfall).into()),
        None => Ok(Exit::from_verdict(summary.passes)),
    }
}

impl From<FarmError> for Failure {
    fn from(error: FarmError) -> Self {
        Self::new(error.fault().into(), error.code(), &error)
    }
}
