//! `rigfarm check`

use std::path::PathBuf;

use rigfarm::{Blending, CheckOptions, Rig, Scope, Thresholds};

use super::{parse_box, parse_fps};
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::{CandidatePath, LookArgs};
use crate::cli::console::{is_stdout, publish, say};
use crate::cli::exit::{Exit, Outcome};
use crate::cli::spec_args::SpecArgs;

const EXAMPLES: &str = "\
Examples:
  rigfarm check hero.json --frames reference-frames --out pictures
  rigfarm check --rig rig.json --motion motion.json --frames reference-frames --gate --json report.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A frame set or one set of it, a folder of numbered pictures, or an animated GIF, PNG or WebP
    #[arg(long, value_name = "PATH")]
    frames: PathBuf,
    /// Write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write pictures here: reference, candidate, difference and drift arrows
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List and picture every frame, not only the worst of a long set
    #[arg(long)]
    all_frames: bool,
    /// Play this animation against every set
    #[arg(long = "as", value_name = "NAME")]
    play_as: Option<String>,
    /// The rate of frames that have no frames.json [default: from their names, delays or number]
    #[arg(long, value_parser = parse_fps)]
    fps: Option<f64>,
    /// Measure in this world box, and fit none
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = parse_box)]
    viewport: Option<[f64; 4]>,
    /// Whether sets may be framed apart
    #[arg(long, value_enum, default_value = "per-shot")]
    framing: Framing,
    /// How blend modes are drawn
    #[arg(long, value_enum, default_value = "auto")]
    blend: Blend,
    /// Also draw with this atlas's texels, to tell error in the art from error in the rig
    #[arg(long, value_name = "ATLAS")]
    texture_from: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    named: CandidatePath,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    specs: SpecArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Framing {
    /// A set that suits its declared box keeps it; without frames.json each is fitted alone
    PerShot,
    /// One box for all
    Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Blend {
    /// As Spine does
    Spine,
    /// All as normal, as rigc does
    Normal,
    /// Whichever the frames record, or else match better
    Auto,
}

const GATE: &str = "Gate";

#[derive(clap::Args)]
struct GateArgs {
    /// Exit 1 unless the report meets every clause of the gate. Without it there is no pass mark
    #[arg(long, help_heading = GATE)]
    gate: bool,
    /// G2: the largest drift [default: 6]
    #[arg(long, value_name = "PX", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_drift: Option<f64>,
    /// G2: how often in a set a slot may match nothing near it [default: 0]
    #[arg(long, value_name = "N", requires = "gate", help_heading = GATE)]
    max_unplaced: Option<usize>,
    /// G3: frames in a set where one side moves and the other holds [default: 0]
    #[arg(long, value_name = "N", requires = "gate", help_heading = GATE)]
    max_disagreements: Option<usize>,
    /// G3: the candidate's ink over the reference's ink [default: 1.5]
    #[arg(long, value_name = "RATIO", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_overdraw: Option<f64>,
    /// G7: a sheet's worst tile MAE over its mean [default: 3.5]
    #[arg(long, value_name = "RATIO", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_tile_ratio: Option<f64>,
    /// G8: how much of a frame's ink may differ once the allowed drift is undone [default: 1]
    #[arg(long, value_name = "PERCENT", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_unexplained: Option<f64>,
    /// Also limit each set's mean MAE
    #[arg(long, value_name = "LEVELS", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_mae: Option<f64>,
}

fn parse_limit(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|limit: &f64| limit.is_finite() && *limit >= 0.0)
        .ok_or_else(|| "expected a number, 0 or more".into())
}

impl GateArgs {
    fn thresholds(&self) -> Option<Thresholds> {
        let usual = Thresholds::default();
        self.gate.then(|| Thresholds {
            max_drift: self.max_drift.unwrap_or(usual.max_drift),
            max_unplaced: self.max_unplaced.unwrap_or(usual.max_unplaced),
            max_disagreements: self.max_disagreements.unwrap_or(usual.max_disagreements),
            max_overdraw: self.max_overdraw.unwrap_or(usual.max_overdraw),
            max_tile_ratio: self.max_tile_ratio.unwrap_or(usual.max_tile_ratio),
            max_unexplained: self
                .max_unexplained
                .map_or(usual.max_unexplained, |percent| percent / 100.0),
            max_mae: self.max_mae,
        })
    }
}

impl Args {
    pub fn run(self) -> Outcome {
        let options = CheckOptions {
            look: self.look.look()?,
            gate: self.gate.thresholds(),
            play_as: self.play_as,
            fps: self.fps,
            viewport: self.viewport,
            framing: match self.framing {
                Framing::PerShot => Scope::PerShot,
                Framing::Shared => Scope::Shared,
            },
            blend: match self.blend {
                Blend::Spine => Some(Blending::Spine),
                Blend::Normal => Some(Blending::Normal),
                Blend::Auto => None,
            },
            texture_from: self.texture_from,
            pictures: self.out.clone(),
            all_frames: self.all_frames,
            machine: self.backend.machine()?,
        };
        let rig = Rig::open_with(
            self.specs.source(&self.named)?,
            &self.look.art.open_options(),
        )?;
        let checked = rigfarm::check(&rig, &self.frames, &options)?;
        let json = self.json.as_deref();
        publish(checked.text(self.all_frames), json, &checked.report)?;
        if let Some(out) = self.out.filter(|_| !is_stdout(json)) {
            say(format_args!(
                "\nrigfarm: wrote pictures; start with {}",
                out.join("worst.png").display()
            ))?;
        }
        Ok(Exit::from_verdict(checked.passed()))
    }
}
