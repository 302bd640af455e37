//! Writing a report or a page with the care that rigfarm's own outputs get: whole or not at all, and never over a file
//! that is not an earlier output of the same kind.

use std::path::Path;

pub use rigfarm_files::{OutputKind as Kind, printable};

use crate::error::Error;

/// Makes the rest of this process one run, in which no output replaces a file that was read, or another output.
///
/// A program that does many jobs, where one may rewrite what another read, does not call this.
pub fn begin_run() {
    rigfarm_files::begin_run();
}

/// Fails now if [`write()`] would refuse the path, so that no work is wasted.
pub fn claim(path: &Path, kind: Kind) -> Result<(), Error> {
    Ok(rigfarm_files::claim_output(path, kind)?)
}

/// Writes a file by rename, and makes its folder if need be.
pub fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<(), Error> {
    Ok(rigfarm_files::write_output(path, kind, bytes)?)
}
