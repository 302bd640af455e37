//! What can go wrong with a file.

use std::io;
use std::path::{Path, PathBuf};

use crate::MAX_FILE_BYTES;
use crate::work::OverLimit;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It is missing, or may not be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// It is a folder, a pipe or a device.
    #[error("cannot read {}: it is not a regular file", .0.display())]
    NotRegular(PathBuf),
    /// It is over [`MAX_FILE_BYTES`].
    #[error("{} holds {} bytes; the limit is {MAX_FILE_BYTES}", .0.display(), .1)]
    TooLarge(PathBuf, u64),
    /// It is the stub of a file that Git LFS has not fetched.
    #[error("{} is a Git LFS pointer, not the file itself; run `git lfs pull`", .0.display())]
    LfsPointer(PathBuf),
    /// An unvetted candidate may not read it, or is past a limit on its work.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It is neither UTF-8 nor UTF-16 with a byte-order mark.
    #[error("{} is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8", .0.display())]
    NotText(PathBuf),
    /// Writing would replace something that is not an earlier output of this kind.
    #[error(
        "{} is in the way: it is not an earlier output of this kind, and would be overwritten; write to another path, or move it",
        .0.display()
    )]
    InTheWay(PathBuf),
    /// Writing would replace an earlier output that someone has changed.
    #[error(
        "{} was edited since rigfarm wrote it, and would be overwritten; write to another path, or move or delete it",
        .0.display()
    )]
    Edited(PathBuf),
    /// As [`Self::Edited`], where the ledger has no digest to tell by.
    #[error(
        "{} may have been edited since an older rigfarm wrote it, and would be overwritten; write to another path, or move or delete it",
        .0.display()
    )]
    PerhapsEdited(PathBuf),
    /// Writing would replace a file that the run has read.
    #[error("{} is an input of this run, and would be overwritten; write to another path", .0.display())]
    IsInput(PathBuf),
    /// Two outputs of one run need the same path.
    #[error("{} is needed by two outputs, and one would be overwritten; give each its own path", .0.display())]
    NamedTwice(PathBuf),
    /// The disk is full, the folder is read-only, or the like.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

impl From<OverLimit> for FileError {
    fn from(over: OverLimit) -> Self {
        Self::Refused(over.into())
    }
}

impl FileError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Unreadable(..) | Self::NotRegular(_) => "file-unreadable",
            Self::TooLarge(..) => "file-too-large",
            Self::LfsPointer(_) => "file-lfs-pointer",
            Self::Refused(refusal) => refusal.code(),
            Self::NotText(_) => "file-not-text",
            Self::InTheWay(_) => "output-in-the-way",
            Self::Edited(_) | Self::PerhapsEdited(_) => "output-edited",
            Self::IsInput(_) => "output-is-input",
            Self::NamedTwice(_) => "output-named-twice",
            Self::Unwritable(..) => "output-unwritable",
        }
    }

    /// Whether the machine is at fault, rather than the paths given.
    pub fn is_machine_fault(&self) -> bool {
        matches!(self, Self::Unwritable(..))
    }
}

/// Why a [`Fence`](crate::Fence) stopped a candidate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// It names a file under no allowed folder.
    #[error(
        "{} leads outside the folders that the command names; if candidates may read it, add --allow {:?}",
        path.display(),
        folder.display().to_string()
    )]
    Outside {
        /// As the candidate spells it.
        path: PathBuf,
        /// The folder to allow.
        folder: PathBuf,
    },
    /// It names a part of the reference.
    #[error("{} lies among the reference's frames or answer, which no candidate may read", .0.display())]
    Reference(PathBuf),
    /// It brings a reference frame as a file of its own.
    #[error("{} is a copy of a reference frame, which no candidate may draw", .0.display())]
    CopyOfFrame(PathBuf),
    /// It needs too much work.
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
}

impl Refusal {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Outside { .. } => "file-not-allowed",
            Self::Reference(_) | Self::CopyOfFrame(_) => "file-of-reference",
            Self::OverLimit(_) => OverLimit::CODE,
        }
    }
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> FileError + '_ {
    move |error| FileError::Unwritable(path.to_owned(), error)
}
