//! `rigfarm sample`

use rigfarm::{Rig, SampleOptions};

use crate::cli::candidate_args::{CandidatePath, LookArgs};
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

/// Print the posed bones and geometry of every frame as JSON
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rigfarm sample hero.skel --animation walk --skin knight --fps 30 > walk.json"
)]
pub struct Arguments {
    #[command(flatten)]
    named: CandidatePath,
    /// The animation to play [default: the setup pose]
    #[arg(long, value_name = "NAME", conflicts_with = "play")]
    animation: Option<String>,
    /// Frames a second [default: the settings' first, or 12]
    #[arg(long)]
    fps: Option<f64>,
    #[command(flatten)]
    look: LookArgs,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let options = SampleOptions {
            look: self.look.look()?,
            animation: self.animation,
            fps: self.fps,
        };
        let rig = Rig::open_with(self.named.path()?, &self.look.art.open_options())?;
        let sample = rigfarm::sample(&rig, &options)?;
        sample.warnings.iter().for_each(console::warn);
        console::stream_json(&sample)?;
        Ok(Exit::Done)
    }
}
