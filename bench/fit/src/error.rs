//! Why a fit cannot be made.

use rigfarm_check::CheckError;
use rigfarm_open::OpenError;
use rigfarm_render::RenderError;

/// Why a fit cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum FitError {
    /// The frames cannot be read or framed.
    #[error(transparent)]
    Check(#[from] CheckError),
    /// The rig or its art cannot be opened.
    #[error(transparent)]
    Open(#[from] OpenError),
    /// The back end failed.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The options ask for something that is not there.
    #[error("{0}")]
    Request(String),
    /// No image lies in any frame.
    #[error(
        "none of the {0} images was found in the frames; they must be the parts that the frames were drawn with"
    )]
    NothingFound(usize),
}
