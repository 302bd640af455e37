//! The commands that only 3D has.

mod clip;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Clip(clip::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Clip(arguments) => arguments.run(),
        }
    }
}
