//! Why a candidate cannot be opened.

use std::path::PathBuf;

use rigfarm_files::FileError;
use rigfarm_gltf::GltfError;
use rigfarm_rig::BuildError;
use rigfarm_runtime::RuntimeError;
use rigfarm_shot::PageError;
use rigfarm_spine::{ErrorKind, SpineError};

/// What a folder must hold to have a rig, for messages.
pub const RIG_KINDS: &str = "Spine export (.json, .skel, .spine-json, .spinejson), glTF model (.glb, .gltf, .vrm) \
                             or rig spec (rig.json)";
/// A remedy that works in every command.
const ATLAS_ADVICE: &str = "name its atlas in the project's rigfarm.toml, as atlas = \"PATH FROM THE SKELETON\", \
                            or for one rig with --atlas";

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
    /// Specs do not compile, or fail the gate.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// `rigfarm.toml` is refused.
    #[error("{}: {}", .0.display(), .1)]
    Settings(PathBuf, String),
    /// A skeleton cannot be posed or drawn as asked.
    #[error("{}: {}", .0.display(), .1)]
    Runtime(PathBuf, RuntimeError),
    /// The path is something else, such as an editor project.
    #[error("{}: {}", .0.display(), .1)]
    NotCandidate(PathBuf, &'static str),
    /// A folder holds several rigs.
    #[error("{} holds several rigs; name one of {}", .0.display(), quoted(.1))]
    SeveralRigs(PathBuf, Vec<String>),
    /// A folder holds no rig.
    #[error("{}: the folder holds no {}", .0.display(), RIG_KINDS)]
    NoRig(PathBuf),
    /// Nothing in the project has the skeleton's regions.
    #[error(
        "{}: no atlas and no folder of images in its project has its regions, such as {region:?}; {ATLAS_ADVICE}",
        skeleton.display()
    )]
    NoAtlas {
        /// The skeleton.
        skeleton: PathBuf,
        /// One of its regions.
        region: String,
    },
    /// The gate was asked about a skeleton that has only loose images, in the folder that comes second.
    #[error(
        "{}: it has no atlas, which a runtime needs; name one with --atlas, or to judge it with its loose images, \
         name their folder, {}",
        .0.display(), .1.display()
    )]
    OnlyLooseImages(PathBuf, PathBuf),
    /// Several atlases have the skeleton's regions, and none is nearer or better named.
    #[error("{}: its regions are in each of {}, which are equally near; {ATLAS_ADVICE}", .0.display(), quoted(.1))]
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
    /// Likewise.
    #[error("{}: {} is for glTF models, and this is a Spine skeleton", .0.display(), .1)]
    GltfOnly(PathBuf, &'static str),
    /// A file or folder has no animation for a body.
    #[error(
        "{}: it has no animation with keys for any joint of {}; joints are matched by name",
        clips.display(), body.display()
    )]
    NoClips {
        /// Where they were looked for.
        clips: PathBuf,
        /// The model that should play them.
        body: PathBuf,
    },
    /// A sample would have more frames than the limit, which comes last.
    #[error("{}: that is {} frames at this rate; the limit is {}", .0.display(), .1, .2)]
    TooManyFrames(PathBuf, usize, usize),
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
            Self::Build(error) => error.code(),
            Self::Settings(..) => "config-refused",
            Self::NotCandidate(..) | Self::NoRig(_) => "not-a-candidate",
            Self::SeveralRigs(..) => "several-rigs",
            Self::NoAtlas { .. } | Self::OnlyLooseImages(..) => "no-atlas",
            Self::SeveralAtlases(..) => "several-atlases",
            Self::MissingPage { .. } => "missing-page",
            Self::Page(..) => "bad-page",
            Self::SpineOnly(..) | Self::GltfOnly(..) => "usage",
            Self::NoClips { .. } => "no-clips",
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
            Self::Build(error) => matches!(error, BuildError::File(_) | BuildError::Request(_)),
            Self::Runtime(_, error) => matches!(
                error,
                RuntimeError::UnknownName { .. } | RuntimeError::Playlist(_)
            ),
            Self::Page(_, PageError::Size(..)) => false,
            _ => true,
        }
    }
}
