//! What stops a whole run, and what stops one spec.

use std::fmt;
use std::path::PathBuf;

use rigfarm_gltf::GltfError;

/// A library or body that cannot be used, or a GLB that may not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClipError {
    /// A file is not usable glTF.
    #[error(transparent)]
    Gltf(#[from] GltfError),
    /// A file's joints are not those of the UAL skeleton.
    #[error("{}: {problem}", path.display())]
    Skeleton {
        /// The file.
        path: PathBuf,
        /// The joint, what was found and what is required.
        problem: String,
    },
    /// The library is empty, or too long.
    #[error("{0}")]
    Library(String),
    /// Some clips failed or some specs were refused.
    #[error("{failed} of {total} clips failed, so no GLB is written")]
    Failed {
        /// Clips with a fail, and refused specs.
        failed: usize,
        /// All clips and refused specs.
        total: usize,
    },
    /// No spec was given.
    #[error("there is no clip to write")]
    Empty,
}

impl ClipError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Gltf(error) => error.code(),
            Self::Skeleton { .. } => "clip-skeleton",
            Self::Library(_) => "clip-library",
            Self::Failed { .. } => "clip-failed",
            Self::Empty => "clip-none",
        }
    }
}

/// A spec that cannot be compiled.
#[derive(Clone, Debug, thiserror::Error)]
pub struct SpecError {
    pub(crate) path: PathBuf,
    /// Line and column, from 1.
    pub(crate) place: Option<(usize, usize)>,
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

impl SpecError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        self.code
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self
            .place
            .map_or(String::new(), |(line, column)| format!(":{line}:{column}"));
        write!(f, "{}{place}: {}", self.path.display(), self.message)
    }
}

/// A [`SpecError`] before it has a place in a file.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub code: &'static str,
    pub message: String,
    /// A string or key of the spec to point at.
    pub word: String,
}

impl Refusal {
    pub fn new(code: &'static str, word: &str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            word: word.to_owned(),
        }
    }

    pub fn invalid(word: &str, message: impl Into<String>) -> Self {
        Self::new("spec-invalid", word, message)
    }
}
