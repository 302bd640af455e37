//! `rigfarm sample`

use std::io::{self, BufWriter, Write};

use rigfarm_open::{Candidate, OpenError};
use serde::Serialize;

use crate::candidate_args::CandidateArgs;
use crate::console;
use crate::failure::{Exit, Failure, Outcome};

/// Print the posed bones and geometry of every frame as JSON
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rigfarm sample hero.skel --animation walk --skin knight --fps 30 > walk.json"
)]
pub struct Arguments {
    #[command(flatten)]
    candidate: CandidateArgs,
    /// The animation to play [default: the setup pose]
    #[arg(long, value_name = "NAME", conflicts_with = "play")]
    animation: Option<String>,
    /// Frames a second
    #[arg(long, default_value_t = 12.0)]
    fps: f64,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        if !(self.fps > 0.0 && self.fps.is_finite() && self.fps.recip().is_finite()) {
            return Err(Failure::usage(format!(
                "--fps is {}; it must be above 0",
                self.fps
            )));
        }
        let options = self.candidate.look.options();
        let animation = self.animation.as_deref();
        if animation.is_none()
            && options.playlist.play.is_none()
            && !options.playlist.overlays.is_empty()
        {
            return Err(Failure::usage(
                "--overlay goes over something: give --animation or --play",
            ));
        }
        match self.candidate.named.read()? {
            Candidate::Spine(rig) => {
                let sample = rig.sample(&options, animation, self.fps)?;
                rig.data().warnings.iter().for_each(|warning| {
                    console::warn(format_args!("{}: {warning}", rig.path().display()))
                });
                print(&sample)
            }
            Candidate::Gltf(model, file) => {
                options.refuse_for_gltf(&file.path)?;
                let animation = animation.map(|name| model.find_animation(name)).transpose();
                let sample = animation
                    .and_then(|animation| model.sample(animation, self.fps))
                    .map_err(OpenError::from)?;
                model.warnings().iter().for_each(|warning| {
                    console::warn(format_args!("{}: {warning}", file.path.display()))
                });
                print(&sample)
            }
        }
    }
}

/// Streams it, since a long sample is far larger than what it is made from.
fn print(sample: &impl Serialize) -> Outcome {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = serde_json::to_writer(&mut stdout, sample).map_err(io::Error::from);
    match written
        .and_then(|()| writeln!(stdout))
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(
            Exit::Machine,
            "output-unwritable",
            format!("cannot write to stdout: {error}"),
        )),
        _ => Ok(Exit::Done),
    }
}
