//! Reading users' files and writing whole outputs, for rigfarm.
//!
//! Inputs are read only if they are regular files within a size limit, in whichever encoding an editor saved them.
//! Those of a candidate that nobody has vetted are read through a [`Fence`].
//! Outputs appear by rename, and replace only what an earlier run wrote and nobody has edited since.

mod digest;
mod error;
mod fence;
mod folder;
mod kind;
mod ledger;
mod names;
mod occupant;
mod read;
mod run;
pub mod work;
mod write;

pub use error::FileError;
pub use fence::{Fence, Permissions, Refusal};
pub use folder::OutputFolder;
pub use kind::OutputKind;
pub use names::{did_you_mean, nearest, portable_name, printable};
pub use read::{MAX_FILE_BYTES, decode_text, is_lfs_pointer, read_bytes, read_text};
pub use run::begin_run;
pub use write::{claim_output, write_output, write_whole};
