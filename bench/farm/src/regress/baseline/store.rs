//! The baseline's files, each named after its content.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rigfarm_files::{FileError, MAX_FILE_BYTES, read_bytes, write_whole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::error::FarmError;

pub(crate) const FILES_FOLDER: &str = "files";
const PACKED_ENDING: &str = ".gz";

/// A stored file: the hash of its content, with `.gz` if it is compressed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub(crate) struct FileName {
    digest: Digest,
    is_packed: bool,
}

impl FileName {
    /// For a file that may be text. Once it is compressed, version control leaves its line ends alone.
    pub fn packed(bytes: &[u8]) -> Self {
        Self {
            digest: Digest::from_iter([bytes]),
            is_packed: true,
        }
    }

    /// For an image, which is compressed already, and is read where it lies.
    pub fn plain(bytes: &[u8]) -> Self {
        Self {
            digest: Digest::from_iter([bytes]),
            is_packed: false,
        }
    }

    pub fn names(self, bytes: &[u8]) -> bool {
        self.digest == Digest::from_iter([bytes])
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = if self.is_packed { PACKED_ENDING } else { "" };
        write!(f, "{}{ending}", self.digest)
    }
}

impl From<FileName> for String {
    fn from(name: FileName) -> Self {
        name.to_string()
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let stem = text.strip_suffix(PACKED_ENDING);
        Ok(Self {
            digest: stem.unwrap_or(&text).to_owned().try_into()?,
            is_packed: stem.is_some(),
        })
    }
}

/// The `files` folder of one baseline. Threads may share it.
pub(crate) struct Store {
    folder: PathBuf,
    /// Those that this run has found whole, so that a page of many rigs is hashed once.
    whole: Mutex<HashSet<FileName>>,
}

impl Store {
    pub fn new(root: &Path) -> Self {
        Self {
            folder: root.join(FILES_FOLDER),
            whole: Mutex::default(),
        }
    }

    fn whole(&self) -> MutexGuard<'_, HashSet<FileName>> {
        self.whole.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path(&self, name: FileName) -> PathBuf {
        self.folder.join(name.to_string())
    }

    /// A file's content, if it is what its name says.
    pub fn read(&self, name: FileName) -> Result<Vec<u8>, FarmError> {
        let damaged = |state| FarmError::Damaged(format!("its file {FILES_FOLDER}/{name} {state}"));
        let stored = read_bytes(&self.path(name)).map_err(|error| match error {
            FileError::LfsPointer(_) => error.into(),
            FileError::Unreadable(_, why) if why.kind() == io::ErrorKind::NotFound => {
                damaged("is missing")
            }
            _ => damaged("cannot be read"),
        })?;
        let content = match name.is_packed {
            true => unpack(&stored).ok(),
            false => Some(stored),
        };
        let content = content.filter(|content| name.names(content));
        let content = content.ok_or_else(|| damaged("is not as it was stored"))?;
        self.whole().insert(name);
        Ok(content)
    }

    pub fn verify(&self, name: FileName) -> Result<(), FarmError> {
        if self.whole().contains(&name) {
            return Ok(());
        }
        self.read(name).map(drop)
    }

    /// Writes a file by rename, over any damaged copy of it.
    pub fn write(&self, name: FileName, content: &[u8]) -> Result<(), FileError> {
        let path = self.path(name);
        let unwritable = |error| FileError::Unwritable(path.clone(), error);
        match name.is_packed {
            true => write_whole(&path, &pack(content).map_err(unwritable)?)?,
            false => write_whole(&path, content)?,
        }
        // Else a power cut could keep the index that names it, and lose the content.
        let file = std::fs::File::options().append(true).open(&path);
        file.and_then(|file| file.sync_all()).map_err(unwritable)?;
        self.whole().insert(name);
        Ok(())
    }
}

/// Whether a baseline's folder has any stored file.
pub(crate) fn holds_files(root: &Path) -> bool {
    let mut listing = root
        .join(FILES_FOLDER)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    listing.any(|file| FileName::try_from(file.file_name().to_string_lossy().into_owned()).is_ok())
}

fn pack(content: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content)?;
    encoder.finish()
}

fn unpack(stored: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    GzDecoder::new(stored)
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut content)?;
    Ok(content)
}
