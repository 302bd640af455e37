//! Pictures for people. A [`Job`] writes a rig's frame set with GIF, APNG and sprite sheets beside the frames, or does so
//! for a whole folder of rigs. A [`Showing`] draws candidates into a preview or a ballot.
//!
//! Like the frames, every file is the same on each exact back end.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod error;
mod folder;
mod formats;
mod job;
mod show;
mod warm_up;

pub use error::ExportError;
pub use folder::{FolderJob, INDEX_NAME, Rendered};
pub use formats::Formats;
pub use job::{Film, Job, Prepared, Written};
pub use show::{BallotPage, Showing};
pub use warm_up::WarmUp;

/// The JSON Schema of each document that this crate defines, by name.
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![("sprites", schemars::schema_for!(formats::SpriteIndex))]
}
