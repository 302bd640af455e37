//! Telling a stored baseline from a plain folder of rigs, and reading either.

use std::fs::File;
use std::path::Path;

use rigfarm_open::{Finder, Project};

use super::index::{INDEX_FILE, Index, Reading};
use super::writer::{Writer, lock_for_reading};
use crate::error::FarmError;
use crate::regress::request::RegressRequest;

/// What a run holds the assets against.
pub(crate) enum Baseline {
    Stored(Stored),
    Plain(Project),
}

/// A stored baseline, locked for as long as this is kept.
pub(crate) struct Stored {
    /// `None` if there is none yet, or an accept is to replace a damaged one.
    pub index: Option<Index>,
    /// What was wrong with the index that is being replaced.
    pub damage: Option<String>,
    pub writer: Option<Writer>,
    _reading: Option<File>,
}

impl Baseline {
    /// `out` is not searched.
    pub fn open(request: &RegressRequest, out: &Path) -> Result<Self, FarmError> {
        let root = &request.baseline;
        let reading_lock = (!request.changes_baseline())
            .then(|| lock_for_reading(root))
            .flatten();
        let mut reading = Index::read(root)?;
        if !matches!(reading, Reading::Whole(_))
            && let Some(project) = plain_folder(request, out)?
        {
            return Ok(Self::Plain(project));
        }
        let mut writer = None;
        if request.changes_baseline() && !matches!(reading, Reading::Foreign(_)) {
            writer = Some(Writer::begin(root)?);
            // Another writer may have finished while this one waited.
            reading = Index::read(root)?;
        }
        let (index, damage) = match reading {
            Reading::Lost if !request.accept.is_empty() => (None, Some("it was missing".into())),
            Reading::Damaged(problem) if request.accepts_everything() => (None, Some(problem)),
            reading => (reading.into_index(root)?, None),
        };
        Ok(Self::Stored(Stored {
            index,
            damage,
            writer,
            _reading: reading_lock,
        }))
    }
}

impl Reading {
    /// `None` if there is no baseline yet.
    pub fn into_index(self, root: &Path) -> Result<Option<Index>, FarmError> {
        let path = root.join(INDEX_FILE);
        match self {
            Self::Absent => Ok(None),
            Self::Whole(index) => Ok(Some(index)),
            Self::Lost => Err(FarmError::Damaged(format!("{} is missing", path.display()))),
            Self::Damaged(problem) => {
                Err(FarmError::Damaged(format!("{}: {problem}", path.display())))
            }
            Self::Foreign(problem) => Err(FarmError::Baseline(path, problem)),
        }
    }
}

/// The rigs in the baseline's folder, if it has any. A stored baseline has none.
fn plain_folder(request: &RegressRequest, out: &Path) -> Result<Option<Project>, FarmError> {
    if !request.baseline.is_dir() {
        return Ok(None);
    }
    let finder = Finder {
        settings: request.config.clone(),
        avoided: vec![request.assets.clone(), out.to_owned()],
        ..Finder::default()
    };
    let project = finder.project(&request.baseline)?;
    if project.rigs.is_empty() {
        return Ok(None);
    }
    let problem = if request.changes_baseline() {
        "it is a plain folder of rigs, which is only ever read; for --accept or --prune, name a folder of its own"
    } else if request.redraw {
        "it is a plain folder of rigs, and so has no digests for --redraw to verify"
    } else {
        return Ok(Some(project));
    };
    Err(FarmError::Baseline(
        request.baseline.clone(),
        problem.into(),
    ))
}
