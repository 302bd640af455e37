//! `rigfarm regress`

use std::path::PathBuf;

use rigfarm::{OpenOptions, Project, RegressOptions};

use super::spread::SpreadArgs;
use crate::cli::backend_args::BackendArgs;
use crate::cli::exit::Outcome;

const EXAMPLES: &str = "\
Each result is named rig:skin:animation, and is unchanged, changed, new, missing or an error. Only unchanged passes.
What belongs to no animation, such as the setup pose or a hit box, is reported as PATH:rig.

ASSET_DIR/rigfarm.toml is optional:
  fps = 12                  # or a list, as is size
  size = 256
  exclude = [\"drafts\"]
  tolerance = { drift = 0.25 }
  [[rig]]
  match = \"hero*\"
  skins = [\"default\", \"body+hat\"]
  transitions = [\"walk:2s,run\"]

Examples:
  rigfarm regress assets --baseline baseline --accept
  rigfarm regress assets --baseline baseline --out report
  rigfarm regress assets --baseline baseline --accept 'hero*:walk'
  rigfarm regress assets --baseline ../main/assets";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to search for Spine exports, glTF models and spec pairs
    #[arg(value_name = "ASSET_DIR")]
    assets: PathBuf,
    /// The folder of accepted rigs; or a plain folder of assets, such as another checkout, which is only read
    #[arg(long, value_name = "DIR")]
    baseline: PathBuf,
    /// The folder for the page, results.jsonl, junit.xml and summary.md
    #[arg(long, value_name = "DIR", default_value = "rigfarm-out/regress")]
    out: PathBuf,
    /// Take what is new or changed into the baseline: all of it, or the rigs, skins or animations that a glob names.
    /// A result's full name takes it alone, even if it is an error; may be repeated
    #[arg(long, value_name = "PATTERN", num_args = 0..=1, default_missing_value = "*", conflicts_with_all = ["shard", "slurm"])]
    accept: Vec<String>,
    /// Remove what is missing from the baseline; with --accept PATTERN, only what that names
    #[arg(long, conflicts_with_all = ["shard", "slurm"])]
    prune: bool,
    /// Draw every accepted animation again, and verify its digest
    #[arg(long)]
    redraw: bool,
    /// The settings [default: the nearest rigfarm.toml, in the folder or above it]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Frames a second [default: 12]
    #[arg(long)]
    fps: Option<f64>,
    /// Pixels on the frame's longer side [default: 256]
    #[arg(long, value_name = "PIXELS", visible_alias = "size")]
    max: Option<u32>,
    /// Draw only the first N skins of each rig, besides its default
    #[arg(long, value_name = "N")]
    max_skins: Option<usize>,
    #[command(flatten)]
    backend: BackendArgs,
    #[command(flatten)]
    spread: SpreadArgs,
}

impl Args {
    pub fn run(self) -> Outcome {
        let options = RegressOptions {
            accept: self.accept,
            prune: self.prune,
            redraw: self.redraw,
            fps: self.fps,
            size: self.max,
            max_skins: self.max_skins,
            spread: self.spread.spread()?,
            machine: self.backend.machine()?,
        };
        let project = Project::open_with(
            self.assets,
            &OpenOptions {
                settings: self.config,
            },
        )?;
        let report = rigfarm::regress(&project, self.baseline, self.out, &options)?;
        super::conclude(&report)
    }
}
