//! The farm commands.

mod baseline_frames;
mod batch;
mod merge;
mod regress;
mod spread;

use rigfarm::RunReport;

use crate::cli::console::say;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank any number of candidates against one set of reference frames
    Batch(Box<batch::Args>),
    /// Say what changed in a folder of rigs since the baseline, and show how much
    Regress(Box<regress::Args>),
    /// Write out the frames of what a baseline has accepted
    BaselineFrames(baseline_frames::Args),
    /// Join the shards of a batch or a regress
    Merge(merge::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Batch(args) => args.run(),
            Self::Regress(args) => args.run(),
            Self::BaselineFrames(args) => args.run(),
            Self::Merge(args) => args.run(),
        }
    }
}

/// Prints a run's summary, and exits by its verdict.
fn conclude(report: &RunReport) -> Outcome {
    say(format_args!(
        "{}\nrigfarm: wrote {}",
        report.summary,
        report.page().display()
    ))?;
    report.require_whole()?;
    Ok(Exit::from_verdict(report.passed()))
}
