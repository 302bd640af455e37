//! Batch ranking, ladders, regression runs, shards and Slurm. Internal to rigfarm: use the `rigfarm` crate.
//!
//! A request is prepared into a [`Job`], which a [`BackendPool`] runs whole or as one [`Shard`], or a [`Cluster`] runs
//! through Slurm. However the work is split, [`merge`] gives the same results, byte for byte.

/// Declares the `spec` field of a document: a type whose only value is the tag, so that no other version is read.
macro_rules! spec_tag {
    ($name:ident, $tag:literal) => {
        /// The format and its version.
        #[derive(
            Clone,
            Copy,
            Debug,
            PartialEq,
            serde::Serialize,
            serde::Deserialize,
            schemars::JsonSchema,
        )]
        pub(crate) enum $name {
            #[serde(rename = $tag)]
            Current,
        }
    };
}

mod backends;
mod batch;
mod digest;
mod error;
mod evidence;

mod dress;
mod job;
mod json;
pub mod ladder;
mod merge;
mod permit;
mod progress;
mod regress;
mod results;
mod shard;
mod shard_file;
mod shared_pages;
mod slurm;
mod summary;
mod typed;
mod verdict_page;
mod witness;

pub use backends::BackendPool;
pub use batch::{Batch, BatchRequest, Entrant, Measures, Scorer};
#[doc(hidden)]
pub use digest::Digest;
pub use error::{ErrorRow, FarmError};

pub use dress::dress_for;
pub use job::Job;
pub use merge::merge;
pub use progress::Progress;
pub use regress::{BaselineFrames, Regress, RegressRequest, write_baseline_frames};
use schemars::{Schema, schema_for};
pub use shard::{MAX_SHARDS, Shard};
pub use slurm::Cluster;

pub use summary::{PAGE_FILE, RunFacts, Summary};

/// The JSON Schemas of the farm's documents, by short name.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("batch", schema_for!(batch::Line<'_>)),
        ("regress", schema_for!(regress::Row)),
        ("summary", schema_for!(Summary)),
        ("shard", schema_for!(shard_file::ShardFile)),
        ("baseline", schema_for!(regress::Index)),
        ("slots", schema_for!(regress::Signature)),
        ("config", schema_for!(rigfarm_open::SettingsFile)),
    ]
}
pub use verdict_page::{PIXELS_OF_ONE_RIG, check_page, fit_page};
