//! `rigfarm explain`

use std::path::PathBuf;

use crate::cli::candidate_args::CandidatePath;
use crate::cli::console::{say, warn};
use crate::cli::exit::{Exit, Outcome};
use crate::cli::spec_args::SpecArgs;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rigfarm explain specs/\n  rigfarm explain --rig rig.json --motion motion.json"
)]
pub struct Args {
    #[command(flatten)]
    named: CandidatePath,
    #[command(flatten)]
    specs: SpecArgs,
    /// Accepted so that a build's command line works as it is; nothing is written
    #[arg(long = "out", value_name = "DIR")]
    _out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let explanation = rigfarm::explain(self.specs.source(&self.named)?)?;
        explanation.warnings.iter().for_each(warn);
        say(explanation.text)?;
        Ok(Exit::Done)
    }
}
