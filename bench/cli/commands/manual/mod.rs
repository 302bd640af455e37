//! What rigfarm says about itself.

mod completions;
mod reference;
mod schema;
mod unbuilt;

pub use unbuilt::refusal;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the JSON Schema of a document that rigfarm reads or writes, or list them
    Schema(schema::Arguments),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Arguments),
    /// Print the command reference as Markdown
    #[command(hide = true)]
    Commands,
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Schema(arguments) => schema::run(&arguments),
            Self::Completions(arguments) => completions::run(&arguments),
            Self::Commands => reference::run(),
        }
    }
}
