//! The one error type, and whose fault each error of the crates beneath is.

use std::fmt::Display;
use std::path::Path;

use rigfarm_check::CheckError;
use rigfarm_clip::ClipError;
use rigfarm_export::ExportError;
use rigfarm_farm::FarmError;
use rigfarm_files::FileError;
use rigfarm_fit::FitError;
use rigfarm_gate::diff::DiffError;
use rigfarm_open::OpenError;
use rigfarm_page::vote::VoteError;
pub use rigfarm_render::Fault;
use rigfarm_render::RenderError;
use rigfarm_rig::BuildError;

/// Why a job could not be done. A verdict that fails is not an error: it is in the job's report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    fault: Fault,
    code: &'static str,
    message: String,
}

impl Error {
    /// An error of the caller's own, for a program that wants only one type.
    pub fn new(fault: Fault, code: &'static str, message: impl Display) -> Self {
        Self {
            fault,
            code,
            message: message.to_string(),
        }
    }

    /// Options that are out of bounds, or do not go together.
    pub fn usage(message: impl Display) -> Self {
        Self::new(Fault::Usage, "usage", message)
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        self.fault
    }

    /// A name for the kind of trouble that never changes, such as `missing-page`. Branch on this, not on the message.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// Says which file the trouble is in.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self {
            message: format!("{}: {}", path.display(), self.message),
            ..self
        }
    }
}

fn usage_or_content(is_usage: bool) -> Fault {
    if is_usage {
        Fault::Usage
    } else {
        Fault::Content
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        let fault = if error.is_machine_fault() {
            Fault::Machine
        } else {
            Fault::Usage
        };
        Self::new(fault, error.code(), error)
    }
}

impl From<OpenError> for Error {
    fn from(error: OpenError) -> Self {
        Self::new(usage_or_content(error.is_usage()), error.code(), error)
    }
}

impl From<BuildError> for Error {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::File(error) => error.into(),
            BuildError::Request(message) => Self::usage(message),
            refused => Self::new(Fault::Content, refused.code(), refused),
        }
    }
}

impl From<rigfarm_gate::ExportError> for Error {
    fn from(error: rigfarm_gate::ExportError) -> Self {
        let is_model = matches!(error, rigfarm_gate::ExportError::Gltf(_));
        match error {
            rigfarm_gate::ExportError::File(error) => error.into(),
            _ => Self::new(usage_or_content(is_model), error.code(), error),
        }
    }
}

impl From<DiffError> for Error {
    fn from(error: DiffError) -> Self {
        let is_usage = matches!(error, DiffError::UnknownAnimation { .. });
        Self::new(usage_or_content(is_usage), error.code(), error)
    }
}

impl From<ClipError> for Error {
    fn from(error: ClipError) -> Self {
        let is_usage = matches!(&error, ClipError::Gltf(error) if error.is_usage());
        Self::new(usage_or_content(is_usage), error.code(), error)
    }
}

impl From<VoteError> for Error {
    fn from(error: VoteError) -> Self {
        match error {
            VoteError::File(error) => error.into(),
            _ => Self::new(Fault::Usage, error.code(), error),
        }
    }
}

impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        Self::new(error.fault(), error.code(), error)
    }
}

impl From<CheckError> for Error {
    fn from(error: CheckError) -> Self {
        Self::new(error.fault(), error.code(), error)
    }
}

impl From<ExportError> for Error {
    fn from(error: ExportError) -> Self {
        Self::new(error.fault(), error.code(), error)
    }
}

impl From<FitError> for Error {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Check(error) => error.into(),
            FitError::Open(error) => error.into(),
            FitError::Render(error) => error.into(),
            FitError::Request(message) => Self::usage(message),
            FitError::NothingFound(_) => Self::new(Fault::Content, "nothing-found", error),
        }
    }
}

impl From<FarmError> for Error {
    fn from(error: FarmError) -> Self {
        Self::new(error.fault(), error.code(), error)
    }
}
