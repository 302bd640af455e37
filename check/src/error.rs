//! Why a comparison could not be made.

use rigfarm_files::FileError;
use rigfarm_files::work::{Limit, OverLimit};
use rigfarm_render::{Fault, RenderError};

/// Why a comparison could not be made. Bad figures are not errors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The frames were drawn with another skin than the one set.
    #[error("the frames were drawn with the skin {recorded:?}; pass --skin {recorded:?}")]
    SkinMismatch {
        /// The skin in `frames.json`.
        recorded: String,
    },
    /// The candidate lacks an animation that is needed.
    #[error("the frames show {wanted:?}, but the candidate's animations are {offered:?}{hint}")]
    AnimationMissing {
        /// The animation that a set shows.
        wanted: String,
        /// The candidate's.
        offered: Vec<String>,
        /// A near spelling, or how to play another.
        hint: String,
    },
    /// No compared frame of the candidate has anything in it.
    #[error("the candidate draws nothing in any compared frame")]
    CandidateBlank,
    /// A frame is past what the full check can do in reasonable time.
    #[error(
        "a frame of the candidate has {found} or more {}; the full check's limit is {}. Simplify the rig; \
         `rigfarm regress` tells whether one of any size has changed",
        limit.what,
        limit.most
    )]
    TooLarge {
        /// The limit that was passed.
        limit: Limit,
        /// The count.
        found: u64,
    },
    /// Drawing or reading failed.
    #[error(transparent)]
    Render(#[from] RenderError),
}

impl From<FileError> for CheckError {
    fn from(error: FileError) -> Self {
        Self::Render(error.into())
    }
}

impl CheckError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::SkinMismatch { .. } => "skin-mismatch",
            Self::AnimationMissing { .. } => "animation-missing",
            Self::CandidateBlank => "nothing-to-draw",
            Self::TooLarge { .. } => OverLimit::CODE,
            Self::Render(error) => error.code(),
        }
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        if let Self::Render(error) = self { error.fault() } else { Fault::Content }
    }
}
