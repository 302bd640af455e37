//! Judging Spine data without drawing it.

mod diff;
mod guide;
mod validate;

use crate::cli::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the gate's named assertions on a skeleton, its atlas and its pages
    Validate(Box<validate::Arguments>),
    /// Say what a rule of the gate holds, why, and what to change
    Guide(guide::Arguments),
    /// List every change between two rigs, and how alike two skeletons are
    Diff(diff::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Validate(arguments) => validate::run(&arguments),
            Self::Guide(arguments) => guide::run(&arguments),
            Self::Diff(arguments) => diff::run(&arguments),
        }
    }
}
