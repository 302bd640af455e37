//! Ladders: graded tasks, each "make these frames from this art", and the verdict on attempts at them.

mod advice;
mod bench;
mod clauses;
mod climb;
mod description;
mod entry;
mod export;
mod fence;
mod frames;
mod report;

pub use advice::open_references;
pub use bench::{Bench, BenchOptions, Comparison, Validation};
pub use description::{Description, Ladder, Rung, Source};
pub use fence::Submissions;
pub use report::{Attempt, LadderReport, Role, Status};
