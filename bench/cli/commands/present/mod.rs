//! Pages for a person to look at.

pub(super) mod picture_args;
mod preview;
mod vote;

use std::path::{Path, PathBuf};

use rigfarm_files::OutputKind;
use rigfarm_open::Candidate;

use crate::console::{is_stdout, say, write_file};
use crate::failure::{Failure, Outcome};

/// A page's time goes on compressing its frames, so `auto` is told that no GPU is worth starting.
const PIXELS_OF_A_PAGE: u64 = 0;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write one HTML file that plays a candidate, or several side by side
    Preview(preview::Args),
    /// Write a blind ballot between candidates, or record its result in a ledger
    Vote(vote::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Preview(args) => args.run(),
            Self::Vote(args) => args.run(),
        }
    }
}

/// Several candidates, as plain arguments or as flags.
#[derive(clap::Args, Clone, Debug)]
struct Candidates {
    /// Build folders, Spine .json or .skel files, or .glb or .gltf files
    #[arg(value_name = "CANDIDATE")]
    paths: Vec<PathBuf>,
    /// The same, as a flag; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "paths")]
    candidate: Vec<PathBuf>,
}

impl Candidates {
    fn read(&self, least: usize) -> Result<Vec<Candidate>, Failure> {
        let count = self.paths.len() + self.candidate.len();
        if !(least..=4).contains(&count) {
            return Err(Failure::usage(format_args!(
                "name {least} to 4 candidates, not {count}"
            )));
        }
        self.paths
            .iter()
            .chain(&self.candidate)
            .map(|path| Ok(Candidate::read(path)?))
            .collect()
    }
}

/// Writes a page and says so, or for `-` prints it.
fn write_page(out: &Path, html: &str, then: impl std::fmt::Display) -> Result<(), Failure> {
    write_file(out, OutputKind::Page, html.as_bytes())?;
    if is_stdout(Some(out)) {
        return Ok(());
    }
    say(format_args!(
        "rigfarm: wrote {} ({:.1} MB){then}",
        out.display(),
        html.len() as f64 / 1e6
    ))
}
