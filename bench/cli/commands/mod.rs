//! The subcommands, in groups.

mod author;
mod draw;
mod farm;
mod inspect;
mod judge;
mod ladder;
mod manual;
mod present;
mod solid;

pub use manual::refusal;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a process makes only one")]
pub enum Command {
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Judge(judge::Command),
    #[command(flatten)]
    Inspect(inspect::Command),
    #[command(flatten)]
    Draw(draw::Command),
    #[command(flatten)]
    Farm(farm::Command),
    #[command(flatten)]
    Ladder(ladder::Command),
    #[command(flatten)]
    Solid(solid::Command),
    #[command(flatten)]
    Present(present::Command),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Author(command) => command.run(),
            Self::Judge(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Draw(command) => command.run(),
            Self::Farm(command) => command.run(),
            Self::Ladder(command) => command.run(),
            Self::Solid(command) => command.run(),
            Self::Present(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
    }
}
