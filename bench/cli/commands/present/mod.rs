//! Pages for a person to look at.

mod picture_args;
mod preview;
mod vote;

use std::path::{Path, PathBuf};

use rigfarm::output::Kind;
use rigfarm::{Error, OpenOptions, Rig};

use crate::cli::console::{is_stdout, say, write_file};
use crate::cli::exit::Outcome;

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
    /// Spine exports, glTF models or rig specs, or the folder of each
    #[arg(value_name = "CANDIDATE")]
    paths: Vec<PathBuf>,
    /// The same, as a flag; may be repeated
    #[arg(long, value_name = "PATH", conflicts_with = "paths")]
    candidate: Vec<PathBuf>,
}

impl Candidates {
    fn open(&self, options: &OpenOptions) -> Result<Vec<Rig>, Error> {
        self.paths
            .iter()
            .chain(&self.candidate)
            .map(|path| Rig::open_with(path, options))
            .collect()
    }
}

/// Writes a page and says so, or for `-` prints it.
fn write_page(out: &Path, html: &str, then: impl std::fmt::Display) -> Result<(), Error> {
    write_file(out, Kind::Page, html.as_bytes())?;
    if is_stdout(Some(out)) {
        return Ok(());
    }
    say(format_args!(
        "rigfarm: wrote {} ({:.1} MB){then}",
        out.display(),
        html.len() as f64 / 1e6
    ))
}
