//! A file that a rig is drawn from.

use std::path::{Path, PathBuf};

use rigfarm_files::Hashed;

/// What a file is to its rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The skeleton or the model.
    Rig,
    /// An atlas, or a list of loose images.
    Atlas,
    /// A page or a loose image; or a model's buffer or image.
    Art,
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it is to its rig.
    pub role: Role,
    /// In bytes.
    pub size: usize,
    /// The BLAKE3 hash of its content.
    pub hash: [u8; 32],
}

impl InputFile {
    pub(crate) fn new(path: &Path, role: Role, bytes: &[u8]) -> Self {
        Self {
            path: path.to_owned(),
            role,
            size: bytes.len(),
            hash: blake3::hash(bytes).into(),
        }
    }

    pub(crate) fn of_hashed(path: &Path, role: Role, content: &Hashed) -> Self {
        Self {
            path: path.to_owned(),
            role,
            size: content.bytes.len(),
            hash: content.hash,
        }
    }

    /// The hash in hexadecimal.
    pub fn hex(&self) -> String {
        blake3::Hash::from(self.hash).to_string()
    }
}
