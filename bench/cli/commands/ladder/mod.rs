//! Ladders: all their rungs, or one.

mod bench;
mod climb;

use std::path::PathBuf;

use rigfarm::{Error, Ladder};

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Judge a faithful and a flawed attempt at every rung of the ladder, or your own attempts
    Ladder(climb::Arguments),
    /// Judge one attempt at one rung: validate, diff, check and the verdict
    Bench(bench::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Ladder(arguments) => climb::run(&arguments),
            Self::Bench(arguments) => bench::run(&arguments),
        }
    }
}

#[derive(clap::Args)]
struct LadderArgs {
    /// A ladder.toml, or its folder, in place of the built-in ladder
    #[arg(long, value_name = "FILE")]
    ladder: Option<PathBuf>,
}

impl LadderArgs {
    fn read(&self) -> Result<Ladder, Error> {
        self.ladder
            .as_deref()
            .map_or_else(Ladder::built_in, Ladder::open)
    }
}
