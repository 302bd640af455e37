//! `rigfarm fit`

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rigfarm::{Edits, FitOptions};

use super::fitted_args::FittedArgs;
use super::parse_fps;
use crate::cli::backend_args::BackendArgs;
use crate::cli::console::{is_stdout, publish, say};
use crate::cli::exit::{Exit, Outcome};

const EXAMPLES: &str = "\
With --images and no candidate, it makes the rig too. Ctrl-C stops the search and writes the best so far.
It exits 1 if the result fails the gate. It does not fit 3D models, and makes no meshes.

Examples:
  rigfarm fit hero.json --frames reference-frames --out fitted
  rigfarm fit hero.json --frames reference-frames --animation run --only keys --out fitted
  rigfarm fit --images parts --frames reference-frames --out fitted";

/// The exit status of a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A frame set or one set of it, a folder of numbered pictures, or an animated GIF, PNG or WebP
    #[arg(long, value_name = "PATH")]
    frames: PathBuf,
    /// Write the specs, the export, its pages and fit.json here
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write the report as JSON here; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Fit only this animation, and leave the setup pose unless --only names it; may be repeated
    #[arg(long, value_name = "NAME")]
    animation: Vec<String>,
    /// Change only this bone and its slots; may be repeated
    #[arg(long, value_name = "NAME")]
    bone: Vec<String>,
    /// Make only these kinds of change [default: all]
    #[arg(long, value_name = "KINDS", value_enum, value_delimiter = ',')]
    only: Vec<Kind>,
    /// How far dropping a key may move a vertex that plainly shows
    #[arg(long, value_name = "PX", default_value_t = FitOptions::default().tolerance)]
    tolerance: f64,
    /// The rate of frames that have no frames.json [default: from their names, delays or number]
    #[arg(long, value_parser = parse_fps)]
    fps: Option<f64>,
    #[command(flatten)]
    rig: FittedArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Bones and regions in the setup pose
    Setup,
    /// Bones' keys, and animations' lengths
    Keys,
    /// What each slot shows
    Attachments,
    /// Slots' colours
    #[value(alias = "colors")]
    Colours,
    /// The draw order
    Order,
}

/// A flag that the first Ctrl-C sets. The second ends the program.
fn on_interrupt() -> Arc<AtomicBool> {
    let interrupt = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&interrupt);
    // Where no handler can be set, Ctrl-C ends the program as it always does.
    _ = ctrlc::set_handler(move || {
        if flag.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    });
    interrupt
}

impl Args {
    pub fn run(self) -> Outcome {
        let has = |kind| self.only.contains(&kind);
        let edits = Edits {
            setup: has(Kind::Setup),
            keys: has(Kind::Keys),
            attachments: has(Kind::Attachments),
            colours: has(Kind::Colours),
            order: has(Kind::Order),
        };
        let options = FitOptions {
            look: self.rig.look(),
            animations: self.animation,
            bones: self.bone,
            edits: Some(edits).filter(|_| !self.only.is_empty()),
            tolerance: self.tolerance,
            fps: self.fps,
            interrupt: on_interrupt(),
            machine: self.backend.machine()?,
            ..FitOptions::default()
        };
        let report = match self.rig.loose_images() {
            Some(images) => rigfarm::fit_images(images, &self.frames, &self.out, &options)?,
            None => rigfarm::fit(&self.rig.open()?, &self.frames, &self.out, &options)?,
        };
        let json = self.json.as_deref();
        publish(report.text(), json, &report)?;
        if !is_stdout(json) {
            say(format_args!("\nrigfarm: wrote {}", self.out.display()))?;
        }
        Ok(Exit::from_verdict(report.passed()))
    }
}
