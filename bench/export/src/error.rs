//! Why a picture could not be made.

use std::path::PathBuf;

use rigfarm_files::FileError;
use rigfarm_open::{OpenError, Opened};
use rigfarm_page::vote::VoteError;
use rigfarm_render::{Fault, RenderError};

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// A candidate cannot be opened.
    #[error(transparent)]
    Open(#[from] OpenError),
    /// A setting is out of bounds, or the machine failed.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A candidate cannot be drawn.
    #[error("{}: {error}{hint}", path.display())]
    Rig {
        /// Its file.
        path: PathBuf,
        /// What is wrong.
        error: RenderError,
        /// What to try, if that is known.
        hint: String,
    },
    /// A ballot cannot be made of these candidates.
    #[error(transparent)]
    Vote(#[from] VoteError),
}

impl ExportError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Open(error) => error.code(),
            Self::Render(error) | Self::Rig { error, .. } => error.code(),
            Self::Vote(error) => error.code(),
        }
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        match self {
            Self::Open(error) if !error.is_usage() => Fault::Content,
            Self::Open(_) | Self::Vote(_) => Fault::Usage,
            Self::Render(error) | Self::Rig { error, .. } => error.fault(),
        }
    }

    /// Names the candidate in an error that concerns it.
    pub(crate) fn about(opened: &Opened, error: RenderError) -> Self {
        let hint = match error {
            RenderError::NothingToDraw if !opened.skins.is_empty() => {
                format!("; choose a --skin from {:?}", opened.skins)
            }
            _ if error.fault() == Fault::Machine || matches!(error, RenderError::File(_)) => {
                return error.into();
            }
            _ => String::new(),
        };
        Self::Rig {
            path: opened.path.clone(),
            error,
            hint,
        }
    }
}

impl From<FileError> for ExportError {
    fn from(error: FileError) -> Self {
        Self::Render(error.into())
    }
}
