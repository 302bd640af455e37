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
    /// Sets are named for different skins, and a candidate wears one at a time.
    #[error(
        "{first}, but {other}; give each skin's frames a folder of their own, and check one at a time"
    )]
    SeveralSkins {
        /// One set and its skin, in words.
        first: String,
        /// Another.
        other: String,
    },
    /// Nothing settles the rate of the frames.
    #[error(
        "the frames do not record their rate: {evidence}; {}",
        rate_advice(likely)
    )]
    RateUnknown {
        /// What was there to go by.
        evidence: String,
        /// Rates that the frames may well have, the likeliest first.
        likely: Vec<f64>,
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

fn rate_advice(likely: &[f64]) -> String {
    let flags: Vec<String> = likely.iter().map(|fps| format!("--fps {fps}")).collect();
    let example = likely.first().copied().unwrap_or(30.0);
    format!(
        "give the rate that they were exported at, likely {}, or add it to their name, as @{example}fps",
        flags.join(" or ")
    )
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
            Self::SeveralSkins { .. } => "several-skins",
            Self::RateUnknown { .. } => "rate-unknown",
            Self::AnimationMissing { .. } => "animation-missing",
            Self::CandidateBlank => "nothing-to-draw",
            Self::TooLarge { .. } => OverLimit::CODE,
            Self::Render(error) => error.code(),
        }
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        match self {
            Self::Render(error) => error.fault(),
            Self::RateUnknown { .. } => Fault::Usage,
            _ => Fault::Content,
        }
    }
}
