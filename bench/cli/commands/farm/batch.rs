//! `rigfarm batch`

use std::path::PathBuf;
use std::time::Instant;

use rigfarm_farm::{BatchRequest, Measures};

use super::spread::SpreadArgs;
use crate::backend_args::BackendArgs;
use crate::candidate_args::LookArgs;
use crate::failure::Outcome;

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
        let started = Instant::now();
        self.backend.start_threads();
        let (measures, usual_top) = match self.measures {
            MeasuresName::Mae if self.fit => (Measures::FittedMae, 0),
            MeasuresName::Mae => (Measures::Mae, 0),
            MeasuresName::All => (Measures::All, 3),
        };
        let request = BatchRequest {
            paths: [self.paths, self.candidate].concat(),
            allow: self.allow,
            frames: self.frames,
            fps: self.fps,
            measures,
            top: self.top.unwrap_or(usual_top),
            look: self.look.options(),
            play_as: self.play_as,
        };
        self.spread.run(
            request.prepare(&self.out)?,
            &self.out,
            &self.backend,
            started,
        )
    }
}
