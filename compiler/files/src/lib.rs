//! Reading users' files and writing whole outputs, for rigfarm.
//!
//! Inputs are read only if they are regular files within a size limit, and text only if it is Unicode.
//! Those of a candidate that nobody has vetted are read through a [`Fence`].
//! Outputs appear by rename, and replace only what an earlier run wrote and nobody has edited since.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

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
mod shared;
mod text;
pub mod work;
mod write;

pub use error::{FileError, Refusal};
pub use fence::{Fence, Permissions};
pub use folder::OutputFolder;
pub use kind::OutputKind;
pub use names::{did_you_mean, find_file, fold_name, nearest, portable_name, printable};
pub use read::{is_lfs_pointer, read_bytes, read_text};
pub use run::{begin_run, resolve};
pub use shared::Hashed;
pub use text::{code_fence_hint, decode_text, strip_code_fence};
pub use write::{claim_output, write_output, write_pieces, write_whole};

/// The largest input file: 512 MiB.
pub const MAX_FILE_BYTES: u64 = 512 << 20;
