//! `rigfarm merge`

use std::path::PathBuf;

use crate::cli::exit::Outcome;

const EXAMPLES: &str = "\
The results are those of a single process, byte for byte. A shard that is missing, or from another run, exits 3.

Examples:
  rigfarm merge shard-1 shard-2 shard-3 --out ranking
  rigfarm merge downloaded-shards --out report";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output folder of each shard, or a folder of those
    #[arg(value_name = "SHARD_DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the reports
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Outcome {
        super::conclude(&rigfarm::merge(&self.shards, &self.out)?)
    }
}
