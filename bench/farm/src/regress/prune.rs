//! Telling a rig that was deleted from one that is only out of sight, so that `--prune` drops nothing by accident.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::outcome::{Row, Status};
use super::prepare::RigPair;
use super::request::RegressRequest;
use super::visit::Visited;
use crate::error::FarmError;

/// Why a result is missing, when the rig still has it.
pub(super) const NOT_ASKED_FOR: &str = "the settings no longer ask for it";

/// Whether a path is known to lead nowhere. A broken link or a folder that may not be read could hide a rig.
pub(super) fn is_deleted(path: &Path) -> bool {
    match path.symlink_metadata() {
        Ok(facts) => facts.is_dir(),
        Err(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    }
}

impl RegressRequest {
    /// Refuses to prune when the assets have no rig at all.
    pub(super) fn require_some_rig(&self, rigs: &[RigPair]) -> Result<(), FarmError> {
        if !self.prune || rigs.iter().any(|rig| rig.found.is_some()) {
            return Ok(());
        }
        Err(FarmError::Prune(format!(
            "there is no rig under {}, as when a drive is not mounted; name the folder of rigs, or to start \
             afresh, delete {}",
            self.assets.display(),
            self.baseline.display()
        )))
    }

    /// What is left of the folder of a rig that is gone, and what is wrong with that, if it looks unmounted.
    pub(super) fn unmounted_folder(&self, rig: &str) -> Option<(PathBuf, &'static str)> {
        let mut folders = Path::new(rig)
            .ancestors()
            .skip(1)
            .map(|folder| self.assets.join(folder));
        let nearest = folders.find(|folder| folder.symlink_metadata().is_ok())?;
        unmounted_state(&nearest).map(|state| (nearest, state))
    }

    /// Refuses a prune that an absent drive, a wrong asset folder or the flags of this one run would explain.
    pub(super) fn require_intended(
        &self,
        rigs: &[RigPair],
        visited: &[Visited],
    ) -> Result<(), FarmError> {
        let is_emptied = visited.iter().all(|rig| rig.record.is_none());
        for (rig, visited) in rigs.iter().zip(visited) {
            let Visited {
                rows,
                singled_out,
                record,
                ..
            } = visited;
            let pruned = rows
                .iter()
                .filter(|row| row.status == Status::Missing && row.accepted);
            for row in pruned.filter(|row| !singled_out.contains(&row.name)) {
                let unmounted = rig
                    .found
                    .is_none()
                    .then(|| self.unmounted_folder(&rig.name));
                let is_hidden = row.message == NOT_ASKED_FOR;
                let problem = if let Some((folder, state)) = unmounted.flatten() {
                    format!(
                        "{} held {} and now {state}, as when a drive or submodule is absent; restore it, or if its \
                         rigs were deleted, remove it too",
                        folder.display(),
                        rig.name
                    )
                } else if is_emptied {
                    format!(
                        "it would empty {}; check the asset folder and the settings, or add --accept to take the new \
                         results in place of the old",
                        self.baseline.display()
                    )
                } else if is_hidden && record.is_none() {
                    format!(
                        "{} is still there, and would lose all that was accepted of it; use the settings that \
                         it was accepted with, or add --accept to take the new results in place of the old",
                        row.rig
                    )
                } else if is_hidden
                    && self.max_skins.is_some()
                    && row.skin.is_some()
                    && !has_skin(visited, row)
                {
                    format!(
                        "{} is still there, and --max-skins hides it; leave that out, or to drop such skins for good, set \
                         max-skins in rigfarm.toml instead",
                        row.name
                    )
                } else {
                    continue;
                };
                return Err(FarmError::Prune(problem));
            }
        }
        Ok(())
    }
}

/// Whether the run drew the rig in this result's skin.
fn has_skin(visited: &Visited, of: &Row) -> bool {
    let drawn = visited
        .rows
        .iter()
        .filter(|row| row.status != Status::Missing);
    let folded = visited.folds.iter().flat_map(|fold| &fold.skins);
    drawn
        .map(|row| &row.skin)
        .chain(folded)
        .any(|skin| *skin == of.skin)
}

/// What is wrong with a folder, if it is what a mount point looks like with nothing mounted.
fn unmounted_state(folder: &Path) -> Option<&'static str> {
    if folder.is_file() {
        return None;
    }
    let Ok(entries) = folder.read_dir() else {
        return Some("cannot be opened");
    };
    let mut names = entries.flatten().map(|entry| entry.file_name());
    names
        .all(|name| name.as_encoded_bytes().starts_with(b".") || name == "lost+found")
        .then_some("is empty")
}
