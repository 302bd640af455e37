//! Telling from its content whether a file is still as it was written.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::MAX_FILE_BYTES;

/// Hexadecimal digits of BLAKE3 that are kept: 128 bits.
const DIGITS: usize = 32;

/// A hash of a file's bytes, as a ledger spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self::finish(blake3::Hasher::new().update(bytes))
    }

    pub fn finish(hasher: &blake3::Hasher) -> Self {
        Self(hasher.finalize().to_hex()[..DIGITS].to_owned())
    }

    fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self::finish(
            blake3::Hasher::new().update_reader(File::open(path)?)?,
        ))
    }
}

/// Whether a file has one of these digests. Version control may convert the line ends of text, which is no edit.
pub(crate) fn has_digest(path: &Path, digests: &[Digest]) -> bool {
    if digests.is_empty() {
        return false;
    }
    if Digest::of_file(path).is_ok_and(|own| digests.contains(&own)) {
        return true;
    }
    let Some(text) = read_output(path).and_then(|bytes| String::from_utf8(bytes).ok()) else {
        return false;
    };
    let with_lf = text.replace("\r\n", "\n");
    let with_crlf = with_lf.replace('\n', "\r\n");
    [with_lf, with_crlf]
        .iter()
        .any(|text| digests.contains(&Digest::of(text.as_bytes())))
}

/// Reads a file that is in an output's place, which does not make it an input of the run.
pub(crate) fn read_output(path: &Path) -> Option<Vec<u8>> {
    let facts = path.metadata().ok()?;
    (facts.is_file() && facts.len() <= MAX_FILE_BYTES).then(|| std::fs::read(path).ok())?
}
