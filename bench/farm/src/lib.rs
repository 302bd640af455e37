//! Batch ranking, ladders, regression runs, shards and Slurm for rigfarm.
//!
//! A request is prepared into a [`Job`], which a [`BackendPool`] runs whole or as one [`Shard`], or a [`Cluster`] runs through
//! Slurm. However the work is split, [`merge`] gives the same results, byte for byte.
//!
//! ```no_run
//! use std::{path::Path, sync::Arc};
//!
//! use rigfarm_farm::{BatchRequest, BackendPool};
//! use rigfarm_render::Cpu;
//!
//! let request = BatchRequest { paths: vec!["attempts".into()], frames: "reference".into(), ..BatchRequest::default() };
//! let out = Path::new("ranking");
//! let summary = request.prepare(out)?.run(&BackendPool::of(Arc::new(Cpu::default())), None, out, &())?;
//! println!("{summary}");
//! # Ok::<(), rigfarm_farm::FarmError>(())
//! ```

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
mod find;
mod job;
pub mod ladder;
mod merge;
mod permit;
mod references;
mod regress;
mod shard;
mod slurm;
mod subject;
mod summary;
mod witness;

pub use backends::BackendPool;
pub use batch::{Batch, BatchRequest, Measures};
#[doc(hidden)]
pub use digest::Digest;
pub use error::FarmError;
use evidence::clips;
pub use job::{Job, Progress};
pub use merge::merge;
pub use references::{open_references, skin_in_names};
pub use regress::{Pattern, Regress, RegressRequest};
use schemars::{Schema, schema_for};
pub use shard::{MAX_SHARDS, Shard};
pub use slurm::Cluster;
pub use subject::{compile_specs, specs_at};
pub use summary::{PAGE_FILE, RunFacts, Summary};

/// The JSON Schemas of the farm's documents, by short name.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        ("batch", schema_for!(batch::Line<'_>)),
        ("regress", schema_for!(regress::Row)),
        ("summary", schema_for!(Summary)),
        ("shard", schema_for!(shard::ShardFile)),
        ("baseline", schema_for!(regress::Index)),
        ("slots", schema_for!(regress::Signature)),
        ("config", schema_for!(regress::Config)),
    ]
}
