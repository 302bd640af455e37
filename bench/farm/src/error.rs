//! Why a run could not be made, and why one rig of it could not be measured.

use std::path::PathBuf;

use rigfarm_check::CheckError;
use rigfarm_files::FileError;
use rigfarm_open::OpenError;
use rigfarm_render::{Fault, RenderError};
use rigfarm_rig::BuildError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why a run, or one rig of it, could not be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FarmError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// A candidate could not be opened.
    #[error(transparent)]
    Open(#[from] OpenError),
    /// A spec pair did not compile.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A frame could not be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A comparison could not be made.
    #[error(transparent)]
    Check(#[from] CheckError),
    /// The paths or the pattern given select nothing.
    #[error("{0}")]
    NothingSelected(String),
    /// Settings that do not go together.
    #[error("{0}")]
    Request(String),
    /// A ladder's description is refused.
    #[error("{}: {}", .0.display(), .1)]
    Config(PathBuf, String),
    /// A baseline's index is refused.
    #[error("{}: {}", .0.display(), .1)]
    Baseline(PathBuf, String),
    /// Something that a baseline stored has been lost or altered.
    #[error(
        "the baseline is damaged: {0}; restore it from version control, or let --accept store the rigs as they now are"
    )]
    Damaged(String),
    /// `--prune` would drop the frames of rigs that may only be out of sight.
    #[error("nothing was pruned: {0}")]
    Prune(String),
    /// A back end that is not exact was asked to make or judge a baseline.
    #[error(
        "the {0} back end is not exact, so it can neither make nor judge a baseline; use cpu or gpu"
    )]
    Inexact(&'static str),
    /// The shards given are not those of one run.
    #[error("{0}")]
    ForeignShard(String),
    /// No shard could be read at all.
    #[error("{0}")]
    MissingShard(String),
    /// Slurm refused a job, or lost it too often.
    #[error("{0}")]
    Slurm(String),
    /// rigfarm itself failed on one rig.
    #[error("rigfarm failed on this rig, which is a defect in rigfarm: {0}")]
    Defect(String),
}

impl FarmError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::Open(error) => error.code(),
            Self::Build(error) => error.code(),
            Self::Render(error) => error.code(),
            Self::Check(error) => error.code(),
            Self::NothingSelected(_) => "nothing-selected",
            Self::Request(_) => "usage",
            Self::Config(..) => "config-refused",
            Self::Baseline(..) => "baseline-refused",
            Self::Damaged(_) => "baseline-damaged",
            Self::Prune(_) => "prune-refused",
            Self::Inexact(_) => "inexact-backend",
            Self::ForeignShard(_) => "shard-foreign",
            Self::MissingShard(_) => "shard-missing",
            Self::Slurm(_) => "slurm-failed",
            Self::Defect(_) => "internal",
        }
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        match self {
            Self::File(error) if error.is_machine_fault() => Fault::Machine,
            Self::ForeignShard(_) | Self::MissingShard(_) | Self::Slurm(_) => Fault::Machine,
            Self::Render(error) => error.fault(),
            Self::Check(error) => error.fault(),
            Self::Open(error) if !error.is_usage() => Fault::Content,
            Self::Build(BuildError::File(_) | BuildError::Request(_)) => Fault::Usage,
            Self::Build(_) | Self::Defect(_) => Fault::Content,
            _ => Fault::Usage,
        }
    }
}

/// An error, as a row of results holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct ErrorRow {
    /// A name for the kind of trouble that never changes.
    pub code: String,
    /// What was found, and what is required.
    pub message: String,
}

/// Characters of a message that a row keeps. A spec can have thousands of faults.
const MESSAGE_CHARS: usize = 2000;

/// Runs the work for one rig. What is the rig's fault comes back as an [`ErrorRow`]; only the machine's stops the run.
pub(crate) fn contained<T>(
    work: impl FnOnce() -> Result<T, FarmError>,
) -> Result<Result<T, ErrorRow>, FarmError> {
    let outcome =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(FarmError::Defect(
                text.unwrap_or("no reason was given").to_owned(),
            ))
        });
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(error) if error.fault() == Fault::Machine => Err(error),
        Err(error) => {
            let mut message = error.to_string();
            if let Some((end, _)) = message.char_indices().nth(MESSAGE_CHARS) {
                message = format!("{}…", &message[..end]);
            }
            Ok(Err(ErrorRow {
                code: error.code().to_owned(),
                message,
            }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_row_and_a_lost_device_stops_the_run() {
        let panicked = contained::<()>(|| panic!("index out of range"))
            .unwrap()
            .unwrap_err();
        assert_eq!(panicked.code, "internal");
        assert!(panicked.message.ends_with("index out of range"));
        assert!(contained::<()>(|| Err(RenderError::Device("lost".into()).into())).is_err());
    }
}
