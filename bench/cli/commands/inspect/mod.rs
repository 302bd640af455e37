//! Commands that describe a candidate without drawing it.

mod info;
mod sample;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Info(info::Arguments),
    Sample(sample::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Info(arguments) => arguments.run(),
            Self::Sample(arguments) => arguments.run(),
        }
    }
}
