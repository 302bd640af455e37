//! `rigfarm batch`

use std::path::PathBuf;

use rigfarm::{BatchOptions, Measures};

use super::spread::SpreadArgs;
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::LookArgs;
use crate::cli::exit::Outcome;

const EXAMPLES: &str = "\
Run it again into the same folder to resume after a kill, or to score only the candidates that changed.

Examples:
  rigfarm batch attempts --frames reference --out ranking
  rigfarm batch attempts --frames reference --out ranking --fit --top 10
  rigfarm batch attempts --frames reference --out shard-2 --shard 2/8
  rigfarm batch attempts --frames reference --out ranking --slurm --gres gpu:1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Builds, exports, models and spec pairs, or folders to search for them
    #[arg(
        value_name = "CANDIDATE_OR_FOLDER",
        required_unless_present = "candidate"
    )]
    paths: Vec<PathBuf>,
    /// The same, as a flag; may be repeated
    #[arg(long, value_name = "PATH")]
    candidate: Vec<PathBuf>,
    /// Let candidates read this folder too, such as one of shared art; may be repeated
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    /// The reference frames, in any form that `check` takes
    #[arg(long, value_name = "PATH")]
    frames: PathBuf,
    /// The folder for the page, results.jsonl and results.csv
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What to measure of every candidate
    #[arg(long, value_enum, default_value = "mae")]
    measures: MeasuresName,
    /// Fit each candidate's framing to the reference first, as `--measures all` does
    #[arg(long)]
    fit: bool,
    /// Give the best K the full check, and pictures on the page [default: 0, or 3 with `--measures all`]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// Play this animation against every set
    #[arg(long = "as", value_name = "NAME")]
    play_as: Option<String>,
    /// Frames a second, for frames without a frames.json
    #[arg(long)]
    fps: Option<f64>,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    spread: SpreadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MeasuresName {
    /// The score and the mean error, in the reference's own viewport
    Mae,
    /// The full check: framing, drift of each slot, and the gate
    All,
}

impl Args {
    pub fn run(self) -> Outcome {
        let options = BatchOptions {
            look: self.look.look()?,
            measures: match self.measures {
                MeasuresName::Mae if self.fit => Measures::FittedMae,
                MeasuresName::Mae => Measures::Mae,
                MeasuresName::All => Measures::All,
            },
            top: self.top,
            play_as: self.play_as,
            fps: self.fps,
            allow: self.allow,
            settings: self.look.art.config,
            spread: self.spread.spread()?,
            machine: self.backend.machine()?,
        };
        let candidates = [self.paths, self.candidate].concat();
        let report = rigfarm::batch(&candidates, self.frames, self.out, &options)?;
        super::conclude(&report)
    }
}
