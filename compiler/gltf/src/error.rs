//! Why a glTF file is refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rigfarm_files::FileError;

/// A glTF file that cannot be used as asked.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct GltfError {
    /// The `.glb` or `.gltf` file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a glTF file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It, or a buffer or image that it names, cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It is neither a whole GLB nor glTF JSON.
    #[error("{0}")]
    Malformed(String),
    /// It is not glTF 2.0.
    #[error("this is glTF {0}, and rigfarm reads glTF 2.0; export it again as glTF 2.0")]
    Version(String),
    /// It requires extensions that rigfarm lacks.
    #[error("it requires {}, which rigfarm does not read; export it again without", .0.join(" and "))]
    Extension(Vec<String>),
    /// One of its objects breaks the specification.
    #[error("{object}: {rule}")]
    Invalid {
        /// Where in the JSON, such as `meshes[0].primitives[1]`.
        object: String,
        /// What was found, and what is required.
        rule: String,
    },
    /// It is past one of the [`crate::limits`].
    #[error("it has {found} {what}; the limit is {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: usize,
        /// The most allowed.
        limit: usize,
    },
}

impl GltfError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match &self.problem {
            Problem::File(error) => error.code(),
            Problem::Malformed(_) => "gltf-malformed",
            Problem::Version(_) => "gltf-version",
            Problem::Extension(_) => "gltf-extension",
            Problem::Invalid { .. } => "gltf-invalid",
            Problem::Limit { .. } => "gltf-limit",
        }
    }

    /// Whether the request was wrong or an input unreadable, as opposed to content that was read and refused.
    pub fn is_usage(&self) -> bool {
        matches!(self.problem, Problem::File(_) | Problem::Malformed(_))
    }
}

impl Problem {
    pub(crate) fn invalid(object: impl Display, rule: impl Display) -> Self {
        Self::Invalid {
            object: object.to_string(),
            rule: rule.to_string(),
        }
    }

    pub(crate) fn at(self, path: &Path) -> GltfError {
        GltfError {
            path: path.to_owned(),
            problem: self,
        }
    }
}

/// The entry of the list `kind` that `object` refers to.
pub(crate) fn entry<'a, T>(
    list: &'a [T],
    index: usize,
    kind: &str,
    object: impl Display,
) -> Result<&'a T, Problem> {
    list.get(index).ok_or_else(|| {
        Problem::invalid(
            object,
            format!("it names {kind}[{index}], but there are {}", list.len()),
        )
    })
}

pub(crate) fn within(what: &'static str, found: usize, limit: usize) -> Result<(), Problem> {
    if found > limit {
        Err(Problem::Limit { what, found, limit })
    } else {
        Ok(())
    }
}
