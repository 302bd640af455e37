//! Files that many candidates read, such as pages: each is read and hashed once while it stays as it is.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::FileError;

/// Bytes that are kept at most, so that candidates which each bring their own do not pile up.
const KEPT_BYTES: usize = 16 << 20;
/// A small file counts as this many, for its path and its entry.
const LEAST_BYTES: usize = 4 << 10;

/// A file's content.
#[derive(Debug)]
pub struct Hashed {
    /// All of it.
    pub bytes: Vec<u8>,
    /// Its BLAKE3 hash.
    pub hash: [u8; 32],
}

impl From<Vec<u8>> for Hashed {
    fn from(bytes: Vec<u8>) -> Self {
        let hash = blake3::hash(&bytes).into();
        Self { bytes, hash }
    }
}

#[derive(Debug, Default)]
pub(crate) struct SharedFiles(Mutex<Kept>);

#[derive(Debug, Default)]
struct Kept {
    /// Each with the time at which it was last written.
    files: HashMap<PathBuf, (SystemTime, Arc<Hashed>)>,
    bytes: usize,
}

impl SharedFiles {
    /// What `read` gave before, if the file has the same length and time now.
    pub fn get(
        &self,
        path: &Path,
        facts: Option<&Metadata>,
        read: impl FnOnce() -> Result<Vec<u8>, FileError>,
    ) -> Result<Arc<Hashed>, FileError> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = facts.and_then(|facts| Some((facts.modified().ok()?, facts.len())));
        if let Some((written, file)) = kept().files.get(path)
            && now == Some((*written, file.bytes.len() as u64))
        {
            return Ok(Arc::clone(file));
        }
        let file = Arc::new(Hashed::from(read()?));
        let size = file.bytes.len().max(LEAST_BYTES);
        if let Some((written, _)) = now.filter(|_| size <= KEPT_BYTES) {
            let mut kept = kept();
            if kept.bytes + size > KEPT_BYTES {
                *kept = Kept::default();
            }
            kept.bytes += size;
            let entry = (written, Arc::clone(&file));
            kept.files.insert(path.to_owned(), entry);
        }
        Ok(file)
    }
}
