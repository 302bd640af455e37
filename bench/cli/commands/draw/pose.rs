//! `rigfarm pose` and `rigfarm chainfit`

use std::path::{Path, PathBuf};

use rigfarm::{PoseOptions, PoseReport};

use super::fitted_args::FittedArgs;
use crate::cli::backend_args::BackendArgs;
use crate::cli::console::publish;
use crate::cli::exit::{Exit, Outcome};

const POSE_EXAMPLE: &str = "\
Example:
  rigfarm pose --images parts --frame picture.png --out pose.json";

const CHAINFIT_EXAMPLE: &str = "\
Example:
  rigfarm chainfit hero.json --frame picture.png --out chainfit.json";

#[derive(clap::Args)]
struct Picture {
    /// The picture, on a plain or transparent background
    #[arg(long, value_name = "FILE")]
    frame: PathBuf,
    /// Write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE", alias = "json")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(after_help = POSE_EXAMPLE)]
pub struct PoseArgs {
    /// The folder of the loose images
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(clap::Args)]
#[command(after_help = CHAINFIT_EXAMPLE)]
pub struct ChainfitArgs {
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    rig: FittedArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

fn finish(report: &PoseReport, out: Option<&Path>) -> Outcome {
    publish(report.text(), out, report)?;
    Ok(Exit::from_verdict(true))
}

impl PoseArgs {
    pub fn run(self) -> Outcome {
        let options = PoseOptions {
            machine: self.backend.machine()?,
            ..PoseOptions::default()
        };
        let report = rigfarm::pose(&self.images, &self.picture.frame, &options)?;
        finish(&report, self.picture.out.as_deref())
    }
}

impl ChainfitArgs {
    pub fn run(self) -> Outcome {
        let options = PoseOptions {
            look: self.rig.look(),
            machine: self.backend.machine()?,
        };
        let rig = self.rig.open()?;
        let report = rigfarm::chainfit(&rig, &self.picture.frame, &options)?;
        finish(&report, self.picture.out.as_deref())
    }
}
