//! Refusals and warnings.

use std::fmt;

/// The kinds of refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file is not a skeleton export at all.
    NotSkeleton,
    /// It declares no version, or one that is not read.
    Version,
    /// It is not well-formed, or a value has the wrong type.
    Syntax,
    /// It ends too soon.
    Truncated,
    /// A name or an index refers to nothing.
    Unresolved,
    /// Two things have one name.
    Duplicate,
    /// A value is missing, out of range, or contradicts another.
    Invalid,
    /// It is over one of the [`limits`](crate::limits).
    Limit,
    /// An atlas is malformed.
    Atlas,
}

/// Why a skeleton or an atlas was refused: `file:line: object: problem`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SpineError {
    /// What kind of trouble it is.
    pub kind: ErrorKind,
    /// The name that the reader was given for the file; may be empty.
    pub file: String,
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// The object at fault, outermost first; may be empty.
    pub object: String,
    /// What was found, and what is required.
    pub problem: String,
}

impl SpineError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self.kind {
            ErrorKind::NotSkeleton => "spine-not-skeleton",
            ErrorKind::Version => "spine-version",
            ErrorKind::Syntax => "spine-syntax",
            ErrorKind::Truncated => "spine-truncated",
            ErrorKind::Unresolved => "spine-unresolved",
            ErrorKind::Duplicate => "spine-duplicate",
            ErrorKind::Invalid => "spine-invalid",
            ErrorKind::Limit => "spine-limit",
            ErrorKind::Atlas => "atlas-invalid",
        }
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, problem: impl Into<String>) -> Self {
        Self {
            kind,
            file: String::new(),
            line: None,
            object: String::new(),
            problem: problem.into(),
        }
    }

    pub(crate) fn invalid(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, problem)
    }

    /// Names the object that encloses those named so far.
    #[cold]
    pub(crate) fn within(mut self, kind: &str, name: &str) -> Self {
        let separator = if self.object.is_empty() { "" } else { ", " };
        self.object = format!("{kind} {name:?}{separator}{}", self.object);
        self
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..self
        }
    }
}

impl fmt::Display for SpineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: ", self.file)?,
            None if !self.file.is_empty() => write!(f, "{}: ", self.file)?,
            None => {}
        }
        if !self.object.is_empty() {
            write!(f, "{}: ", self.object)?;
        }
        f.write_str(&self.problem)
    }
}

pub(crate) type Result<T, E = SpineError> = std::result::Result<T, E>;

/// Something that is probably a mistake, but stops nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// A name for the kind of trouble that never changes.
    pub code: &'static str,
    /// The object, and what was made of it.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
