//! Telling a rig that was deleted from one that is only out of sight, so that `--prune` drops no frames by accident.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use super::RegressRequest;
use super::baseline::AcceptedCase;
use super::outcome::{Row, Status};
use crate::FarmError;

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
    /// Whether a result would be pruned without a pattern that singles it out.
    fn prunes_unnamed(&self, name: &str) -> bool {
        self.prunes(name)
            && !self
                .accept
                .iter()
                .any(|pattern| !pattern.is_everything() && pattern.matches(name))
    }

    /// Refuses to prune a rig whose folder looks unmounted. `entries` are its part of the baseline.
    pub(super) fn require_mounted(
        &self,
        rig: &str,
        entries: &[AcceptedCase],
    ) -> Result<(), FarmError> {
        if !entries
            .iter()
            .any(|entry| self.prunes_unnamed(&entry.case.to_string()))
        {
            return Ok(());
        }
        let mut folders = Path::new(rig)
            .ancestors()
            .skip(1)
            .map(|folder| self.assets.join(folder));
        let Some(nearest) = folders.find(|folder| folder.symlink_metadata().is_ok()) else {
            return Ok(());
        };
        let Some(state) = unmounted_state(&nearest) else {
            return Ok(());
        };
        Err(FarmError::Prune(format!(
            "{} held {rig} and now {state}, as when a drive or submodule is absent; restore it, or if its rigs were \
             deleted, remove it too",
            nearest.display()
        )))
    }

    /// Refuses a prune that the flags of this one run, or a wrong asset folder, would explain.
    pub(super) fn require_intended(
        &self,
        rows: &[Row],
        accepted: &BTreeMap<String, Vec<AcceptedCase>>,
    ) -> Result<(), FarmError> {
        let stays = |row: &&Row| match row.status {
            Status::Missing => !row.accepted,
            Status::New => row.accepted,
            Status::Error => accepted.contains_key(&row.rig),
            Status::Changed | Status::Unchanged => true,
        };
        let remaining: BTreeSet<&str> = rows
            .iter()
            .filter(stays)
            .map(|row| row.rig.as_str())
            .collect();
        for row in rows
            .iter()
            .filter(|row| row.status == Status::Missing && self.prunes_unnamed(&row.name))
        {
            let is_hidden = row.message == NOT_ASKED_FOR;
            let problem = if remaining.is_empty() {
                format!(
                    "it would empty {}; check the asset folder and the settings, or add --accept to take the new \
                     results in place of the old",
                    self.baseline.display()
                )
            } else if is_hidden && !remaining.contains(row.rig.as_str()) {
                format!(
                    "{} is still there, and would lose all its frames; use the settings that it was accepted with, or \
                     add --accept to take the new results in place of the old",
                    row.rig
                )
            } else if is_hidden
                && self.max_skins.is_some()
                && row.skin.is_some()
                && !has_skin(rows, row)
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
        Ok(())
    }
}

/// Whether the run drew the rig in this result's skin.
fn has_skin(rows: &[Row], of: &Row) -> bool {
    rows.iter()
        .any(|row| row.status != Status::Missing && row.rig == of.rig && row.skin == of.skin)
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
