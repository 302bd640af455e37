//! Why a build gave nothing.

use std::fmt;
use std::path::PathBuf;

use rigfarm_files::FileError;
use rigfarm_gate::{Report, Status};
use rigfarm_spine::SpineError;

/// One fault in a spec file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The spec, as it was named.
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The way to the value, such as `bones[2].parent`; empty for the whole document.
    pub object: String,
    /// The kind of fault, which never changes: `unknown-key`, `unknown-name`, `bad-value` and so on.
    pub code: &'static str,
    /// The value found and the value required.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            file,
            line,
            column,
            object,
            message,
            ..
        } = self;
        let separator = if object.is_empty() { "" } else { ": " };
        write!(
            f,
            "{}:{line}:{column}: {object}{separator}{message}",
            file.display()
        )
    }
}

/// What keeps specs from becoming Spine data, or an export from becoming specs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// An input that was named could not be read, or the output could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// An atlas or an export is malformed.
    #[error(transparent)]
    Spine(#[from] SpineError),
    /// Everything that is wrong with the specs, in file order. Never empty.
    #[error("{} error(s) in the specs:{}", .0.len(), lines(.0))]
    Spec(Vec<Problem>),
    /// The specs compiled, and the result broke a rule.
    #[error("{} assertion(s) failed:\n{}", .0.count(Status::Fail), failures(.0))]
    Gate(Box<Report>),
    /// The images could not be put on pages.
    #[error("{0}")]
    Pages(String),
    /// Options that do not go together, or that name something absent.
    #[error("{0}")]
    Request(String),
}

impl BuildError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::Spine(error) => error.code(),
            Self::Spec(_) => "spec-refused",
            Self::Gate(_) => "gate-failed",

            Self::Pages(_) => "pages-refused",
            Self::Request(_) => "usage",
        }
    }
}

fn lines(problems: &[Problem]) -> String {
    problems
        .iter()
        .flat_map(|problem| ["\n  ".to_owned(), problem.to_string()])
        .collect()
}

fn failures(report: &Report) -> String {
    report
        .failures()
        .map(ToString::to_string)
        .collect::<String>()
        .trim_end()
        .to_owned()
}
