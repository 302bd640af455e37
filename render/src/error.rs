//! Why a frame could not be drawn, measured or stored.

use std::path::PathBuf;

use rigfarm_files::FileError;
use rigfarm_files::work::OverLimit;

/// Why a frame could not be drawn, measured or stored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// A pose holds an infinite or NaN number.
    #[error(
        "part {part:?} has a position or colour that is not a finite number; look for a scale or length of 0"
    )]
    NotFinite {
        /// The part's name.
        part: String,
    },
    /// A visible part reaches beyond what the integer formats hold.
    #[error("part {part:?} cannot be drawn: {reason}")]
    OutOfRange {
        /// The part's name.
        part: String,
        /// The bound that it passes.
        reason: &'static str,
    },
    /// An unvetted candidate's frame would take too long to draw.
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
    /// A source of poses gave an index that its scene does not have.
    #[error("the pose names a bone, mesh, part, clip or shape that its scene does not have")]
    PoseMismatch,
    /// No pose has a vertex to frame.
    #[error("nothing is drawn in any frame")]
    NothingToDraw,
    /// A size, rate or other setting is out of bounds.
    #[error("{0}")]
    BadRequest(String),
    /// An animation was asked for that the rig does not have.
    #[error("{0}")]
    UnknownAnimation(String),
    /// A file is not what a frame set holds.
    #[error("{}: {problem}", path.display())]
    BadFrames {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The error, and the frame in which it arose.
    #[error("{set:?}, frame {index}: {source}")]
    InFrame {
        /// The animation's name.
        set: String,
        /// The frame's index.
        index: usize,
        /// What went wrong.
        source: Box<RenderError>,
    },
    /// No adapter can be used.
    #[error("no GPU adapter can be used: {0}; `rigfarm doctor` says more")]
    NoAdapter(String),
    /// The device was lost, hung, skipped work, ran out of memory or failed the self-test.
    #[error("the GPU failed: {0}; `--backend cpu` does not need it")]
    Device(String),
    /// One frame needs more than the adapter can bind at once.
    #[error("one frame's {0} exceed what this adapter can bind; use `--backend cpu`")]
    OverAdapterLimit(&'static str),
    /// The caller asked for the job to stop.
    #[error("the job was stopped")]
    Stopped,
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Who has to act on an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The author: the rig or the frames were refused.
    Content,
    /// The caller: a setting is wrong, or an input is missing.
    Usage,
    /// Whoever runs the machine.
    Machine,
}

impl RenderError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotFinite { .. } => "pose-not-finite",
            Self::OutOfRange { .. } => "pose-out-of-range",
            Self::OverLimit(_) => OverLimit::CODE,
            Self::PoseMismatch => "pose-mismatch",
            Self::NothingToDraw => "nothing-to-draw",
            Self::BadRequest(_) => "usage",
            Self::UnknownAnimation(_) => "unknown-animation",
            Self::BadFrames { .. } => "frames-refused",
            Self::InFrame { source, .. } => source.code(),
            Self::NoAdapter(_) => "no-adapter",
            Self::Device(_) => "device-failed",
            Self::OverAdapterLimit(_) => "adapter-limit",
            Self::Stopped => "stopped",
            Self::File(error) => error.code(),
        }
    }

    /// Who has to act on it.
    pub fn fault(&self) -> Fault {
        match self {
            Self::InFrame { source, .. } => source.fault(),
            Self::NoAdapter(_) | Self::Device(_) | Self::OverAdapterLimit(_) | Self::Stopped => {
                Fault::Machine
            }
            Self::File(error) if error.is_machine_fault() => Fault::Machine,
            Self::File(_) | Self::BadRequest(_) | Self::UnknownAnimation(_) => Fault::Usage,
            _ => Fault::Content,
        }
    }

    /// Says in which frame of which animation this arose.
    pub fn in_frame(self, set: &str, index: usize) -> Self {
        Self::InFrame {
            set: set.to_owned(),
            index,
            source: Box::new(self),
        }
    }
}
