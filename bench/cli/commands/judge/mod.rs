//! Judging Spine data without drawing it.

mod diff;
mod guide;
mod validate;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the gate's named assertions on a skeleton, its atlas and its pages
    Validate(validate::Arguments),
    /// Say what a rule of the gate holds, why, and what to change
    Guide(guide::Arguments),
    /// Compare the structure of two skeletons, one ratio a measure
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
