//! `rigfarm baseline-frames`

use std::path::PathBuf;

use crate::cli::backend_args::BackendArgs;
use crate::cli::console::say;
use crate::cli::exit::{Exit, Outcome};

const EXAMPLES: &str = "\
Each rig and skin gets a frame set, which `rigfarm check --frames` reads. Every frame is held to its accepted digest.

Examples:
  rigfarm baseline-frames baseline --out frames
  rigfarm baseline-frames baseline --only 'hero*:walk' --out frames";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder that `rigfarm regress --accept` made
    #[arg(value_name = "BASELINE_DIR")]
    baseline: PathBuf,
    /// The folder for the frame sets
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Draw only the rigs, skins or animations that a glob names; may be repeated
    #[arg(long, value_name = "PATTERN")]
    only: Vec<String>,
    #[command(flatten)]
    backend: BackendArgs,
}

impl Args {
    pub fn run(self) -> Outcome {
        let frames = rigfarm::baseline_frames(
            self.baseline,
            self.out,
            &self.only,
            &self.backend.machine()?,
        )?;
        for set in &frames.stored {
            say(format_args!(
                "rigfarm: the baseline itself holds {}",
                set.display()
            ))?;
        }
        for set in &frames.written {
            say(format_args!("rigfarm: wrote {}", set.display()))?;
        }
        Ok(Exit::Done)
    }
}
