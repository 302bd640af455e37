//! `rigfarm bench`.

use std::path::PathBuf;
use std::time::Instant;

use rigfarm_farm::ladder::{BenchOptions, Source};
use rigfarm_gate::Profile;

use super::{LadderArgs, PIXELS_AN_ATTEMPT};
use crate::backend_args::BackendArgs;
use crate::candidate_args::CandidatePath;
use crate::commands::draw::parse_fps;
use crate::console;
use crate::failure::{Exit, Outcome};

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
    /// The candidate's atlas, if it is not the evident one beside the skeleton
    #[arg(long, value_name = "FILE")]
    atlas: Option<PathBuf>,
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
    let attempt = match arguments.rig.clone().zip(arguments.motion.clone()) {
        Some((rig, motion)) => Source::Specs { rig, motion },
        None => Source::Path(arguments.named.path()?.to_owned()),
    };
    let started = Instant::now();
    let ladder = arguments.source.read()?;
    let rung = ladder.rung(&arguments.rung)?;
    let chosen = arguments.backend.open(PIXELS_AN_ATTEMPT)?;
    let options = BenchOptions {
        atlas: arguments.atlas.clone(),
        frames: arguments.frames.clone(),
        fps: arguments.fps,
        profile: arguments.profile,
        ..BenchOptions::default()
    };
    let bench = ladder.bench(&*chosen.backend, rung, &attempt, &options)?;
    arguments.backend.report_timings(&chosen, started);
    console::publish(
        bench.text(arguments.all_frames),
        arguments.json.as_deref(),
        &bench,
    )?;
    Ok(Exit::from_verdict(bench.passed))
}
