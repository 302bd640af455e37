//! Why a candidate cannot be opened.

use std::path::PathBuf;

use rigfarm_files::FileError;
use rigfarm_gltf::GltfError;
use rigfarm_runtime::RuntimeError;
use rigfarm_shot::PageError;
use rigfarm_spine::{ErrorKind, SpineError};

/// Why a candidate cannot be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A skeleton or an atlas is refused.
    #[error(transparent)]
    Spine(#[from] SpineError),
    /// A glTF file is refused.
    #[error(transparent)]
    Gltf(#[from] GltfError),
    /// A skeleton cannot be posed or drawn as asked.
    #[error("{}: {}", .0.display(), .1)]
    Runtime(PathBuf, RuntimeError),
    /// The path is something else, such as an editor project or a folder with no rig.
    #[error("{}: {}", .0.display(), .1)]
    NotCandidate(PathBuf, &'static str),
    /// A folder holds several rigs.
    #[error("{} holds several rigs; name one of {}", .0.display(), quoted(.1))]
    SeveralRigs(PathBuf, Vec<String>),
    /// No atlas lies beside the skeleton.
    #[error("{}: there is no .atlas file beside it; export one with the skeleton, or name it with --atlas", .0.display())]
    NoAtlas(PathBuf),
    /// Several atlases lie beside the skeleton, and none is evidently its own.
    #[error("{}: several atlases lie beside it; give --atlas with one of {}", .0.display(), quoted(.1))]
    SeveralAtlases(PathBuf, Vec<String>),
    /// An atlas names an image that is not there.
    #[error("{}: its page {page:?} is missing{hint}", atlas.display())]
    MissingPage {
        /// The atlas.
        atlas: PathBuf,
        /// The page's name.
        page: String,
        /// The nearest file names.
        hint: String,
    },
    /// A page is not an image that can be used.
    #[error("{}: {}", .0.display(), .1)]
    Page(PathBuf, PageError),
    /// An option has no meaning for this kind of candidate.
    #[error("{}: {} is for Spine skeletons, and this is a glTF model", .0.display(), .1)]
    SpineOnly(PathBuf, &'static str),
    /// A pose holds an infinite or undefined number.
    #[error("{}: {object} is not at a finite position on frame {frame} of {take}; look for a scale or mass of 0, or a huge value", path.display())]
    NotFinite {
        /// The skeleton.
        path: PathBuf,
        /// The first bone or slot affected.
        object: String,
        /// From 0.
        frame: usize,
        /// What was being played.
        take: String,
    },
    /// A sample would have more than [`crate::MAX_SAMPLE_FRAMES`].
    #[error("{}: that is {} frames at this rate; the limit is {}", .0.display(), .1, crate::MAX_SAMPLE_FRAMES)]
    TooManyFrames(PathBuf, usize),
}

/// Names for a message; only the first of very many.
pub(crate) fn quoted(names: &[String]) -> String {
    const LISTED: usize = 40;
    let listed: Vec<String> = names
        .iter()
        .take(LISTED)
        .map(|name| format!("{name:?}"))
        .collect();
    match names.len().saturating_sub(LISTED) {
        0 => listed.join(", "),
        more => format!("{} and {more} more", listed.join(", ")),
    }
}

impl OpenError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::Spine(error) => error.code(),
            Self::Gltf(error) => error.code(),
            Self::Runtime(_, error) => error.code(),
            Self::NotCandidate(..) => "not-a-candidate",
            Self::SeveralRigs(..) => "several-rigs",
            Self::NoAtlas(_) => "no-atlas",
            Self::SeveralAtlases(..) => "several-atlases",
            Self::MissingPage { .. } => "missing-page",
            Self::Page(..) => "bad-page",
            Self::SpineOnly(..) => "usage",
            Self::NotFinite { .. } => "pose-not-finite",
            Self::TooManyFrames(..) => "too-many-frames",
        }
    }

    /// Whether the request was wrong or an input missing or unreadable, as opposed to content that was read and
    /// refused.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Spine(error) => {
                matches!(
                    error.kind,
                    ErrorKind::NotSkeleton | ErrorKind::Syntax | ErrorKind::Truncated
                )
            }
            Self::Gltf(error) => error.is_usage(),
            Self::Runtime(_, error) => matches!(
                error,
                RuntimeError::UnknownName { .. } | RuntimeError::Playlist(_)
            ),
            Self::Page(_, PageError::Size(..)) | Self::NotFinite { .. } => false,
            _ => true,
        }
    }
}
