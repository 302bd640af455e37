//! Compiles rig and motion specs, in rigc's formats, to Spine 4.3 data; and turns an export back into specs.
//!
//! [`build`] reports every fault in the specs at once, invents no value, and gives the same bytes for the same input.
//! Its result has been through the gate; nothing here hands out data that has not.
//!
//! ```no_run
//! use rigfarm_rig::{Inputs, Options, build};
//!
//! let options = Options { out: Some("spine".into()), ..Options::default() };
//! let built = build(&Inputs::new("rig.json", "motion.json"), &options)?;
//! println!("{}", built.report());
//! built.write()?;
//! # Ok::<(), rigfarm_rig::BuildError>(())
//! ```
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod art;
mod build;
mod compile;
mod emit;
mod error;
mod explain;
mod ingest;
mod load;
mod mesh;
mod mesh_summary;
mod read;
mod spec;

pub use art::{Packing, Page, Placement};
pub use build::{ATLAS_FILE, Build, Options, SKELETON_FILE, build, declarations, input_files};
pub use error::{BuildError, Problem};
pub use explain::{Explanation, explain};
pub use ingest::{
    Finding, FindingKind, Findings, IngestOptions, Ingested, Revised, Revision, ingest,
    lost_in_translation, revise,
};
pub use load::Inputs;

/// The JSON Schemas of the compiler's inputs and of what `ingest` reports, by short name.
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    let mut schemas = spec::schemas();
    schemas.push(("findings", schemars::schema_for!(Findings)));
    schemas
}
