//! Why a rig cannot be loaded, dressed or played.

use rigfarm_files::FileError;
use rigfarm_runtime::RuntimeError;
use rigfarm_spine::SpineError;

/// Why a rig cannot be loaded, dressed or played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("[{code}] {message}")]
#[non_exhaustive]
pub struct RigError {
    /// The name that the `rigfarm` command gives this kind of trouble, such as `missing-page`.
    pub code: &'static str,
    /// What was found, and what is required.
    pub message: String,
}

impl RigError {
    pub(crate) fn new(code: &'static str, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { code, message }
    }
}

impl From<FileError> for RigError {
    fn from(error: FileError) -> Self {
        Self::new(error.code(), error)
    }
}

impl From<RuntimeError> for RigError {
    fn from(error: RuntimeError) -> Self {
        Self::new(error.code(), error)
    }
}

impl From<SpineError> for RigError {
    fn from(error: SpineError) -> Self {
        Self::new(error.code(), error)
    }
}
