//! Writing a rig: compiling specs, reading them back as a table, and making them from an export.

mod build;
mod explain;
mod ingest;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile a rig spec and a motion spec to Spine 4.3 data, if the gate passes it
    Build(build::Args),
    /// Print what the specs compile to: bones, slots, meshes and every key
    Explain(explain::Args),
    /// Turn a Spine export into specs that build it
    Ingest(ingest::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Build(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Ingest(args) => args.run(),
        }
    }
}
