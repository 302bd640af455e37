//! `rigfarm bench`.

use std::path::PathBuf;

use rigfarm::{BenchOptions, Profile, Source, Specs};

use super::LadderArgs;
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::CandidatePath;
use crate::cli::commands::draw::parse_fps;
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
A candidate may also be a folder that holds rig.json and motion.json.

Examples:
  rigfarm bench 3 --candidate spine/
  rigfarm bench fox --rig rig.json --motion motion.json --json bench.json")]
pub struct Arguments {
    /// The rung, by name or number
    rung: String,
    #[command(flatten)]
    named: CandidatePath,
    /// A rig spec to compile in place of a candidate
    #[arg(long, value_name = "FILE", requires = "motion", conflicts_with_all = ["candidate_path", "candidate", "atlas"])]
    rig: Option<PathBuf>,
    /// Its motion spec
    #[arg(long, value_name = "FILE", requires = "rig")]
    motion: Option<PathBuf>,
    /// An atlas or a folder of loose images, in place of the nearest that has the skeleton's regions; may be repeated
    #[arg(long, value_name = "PATH")]
    atlas: Vec<PathBuf>,
    /// Check against these frames, in place of the rung's
    #[arg(long, value_name = "PATH")]
    frames: Option<PathBuf>,
    /// Their rate, if they have no frames.json [default: from their names, delays or number]
    #[arg(long, requires = "frames", value_parser = parse_fps)]
    fps: Option<f64>,
    /// The gate's rulebook: spine or rig-play
    #[arg(long, value_name = "NAME", default_value_t)]
    profile: Profile,
    /// List every frame of a long set
    #[arg(long)]
    all_frames: bool,
    /// Write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    source: LadderArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let attempt: Source = match arguments.rig.clone() {
        Some(rig) => Specs {
            rig,
            motion: arguments.motion.clone(),
            ..Specs::default()
        }
        .into(),
        None => arguments.named.path()?.into(),
    };
    let options = BenchOptions {
        atlases: arguments.atlas.clone(),
        frames: arguments.frames.clone(),
        fps: arguments.fps,
        profile: arguments.profile,
        machine: arguments.backend.machine()?,
    };
    let bench = arguments
        .source
        .read()?
        .bench(&arguments.rung, attempt, &options)?;
    console::publish(
        bench.text(arguments.all_frames),
        arguments.json.as_deref(),
        &bench,
    )?;
    Ok(Exit::from_verdict(bench.passed))
}
