//! An output folder whose files appear together, and which may also hold the user's own.
//!
//! Files are staged in a hidden folder and moved into place under the ledger's lock. Only a file that the ledger lists,
//! and that nobody has edited since, is ever replaced or removed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use tempfile::TempDir;

use crate::digest::Digest;
use crate::error::unwritable;
use crate::ledger::{Entries, Ledger, lock, stays_inside};
use crate::occupant::{Inspector, Occupant};
use crate::{FileError, run};

const STAGING_PREFIX: &str = ".rigfarm-staging-";
/// A running writer holds a lock on this file in its staging folder.
const ALIVE: &str = ".alive";

/// Files on their way into a folder. Dropping it without [`Self::commit`] leaves the folder as it was.
#[derive(Debug)]
pub struct OutputFolder {
    root: PathBuf,
    ledger: PathBuf,
    /// The ledger as it was last read. Another run may have changed it since.
    listed: RwLock<Entries>,
    is_editable: fn(&str) -> bool,
    staged: Mutex<BTreeMap<String, Staged>>,
    // Dropped in this order: the lock, the staging folder, then the root if it is new and empty.
    _alive: File,
    staging: TempDir,
    _made: MadeFolder,
}

#[derive(Debug)]
struct Staged {
    digest: Digest,
    /// What was in its place when it was staged.
    occupant: Occupant,
}

/// What a commit does to the folder.
#[derive(Default)]
struct Changes {
    placed: Entries,
    removed: Vec<String>,
    /// Files of earlier runs that stay, and stay listed.
    kept: Entries,
}

#[derive(Debug)]
struct MadeFolder(Option<PathBuf>);

impl Drop for MadeFolder {
    fn drop(&mut self) {
        // Fails, as it should, once anything has been committed.
        let _ = self.0.as_ref().map(fs::remove_dir);
    }
}

impl OutputFolder {
    /// Starts an output in `root`. A later run of the same `kind` (such as `"frames"`) replaces it.
    pub fn begin(root: &Path, kind: &str) -> Result<Self, FileError> {
        if root.exists() && !root.is_dir() {
            return Err(FileError::InTheWay(root.to_owned()));
        }
        run::require_unclaimed(root, [STAGING_PREFIX])?;
        let made = MadeFolder((!root.exists()).then(|| root.to_owned()));
        let (staging, alive) = start_staging(root).map_err(unwritable(root))?;
        let ledger = Ledger::path(root, kind);
        let earlier = ledger
            .exists()
            .then(|| Ledger::create(&ledger))
            .transpose()
            .map_err(unwritable(&ledger))?;
        let listed = earlier.map(|earlier| earlier.entries).unwrap_or_default();
        Ok(Self {
            root: root.to_owned(),
            ledger,
            listed: RwLock::new(listed),
            is_editable: |_| false,
            staged: Mutex::default(),
            _alive: alive,
            staging,
            _made: made,
        })
    }

    /// Says which files are written for a person to edit. The first version's ledger has no digests; such a file that it
    /// lists is taken to have been edited, and any other is not.
    pub fn with_editable(self, is_editable: fn(&str) -> bool) -> Self {
        Self {
            is_editable,
            ..self
        }
    }

    /// The folder that the files will appear in.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Fails now if files of these names could not be written later. Call it before long work.
    pub fn reserve(&self, names: &[&str]) -> Result<(), FileError> {
        run::require_unclaimed(&self.root, names.iter().copied())?;
        names
            .iter()
            .try_for_each(|name| self.inspect_early(name, None).map(drop))
    }

    /// Stages one file. `name` is a relative path with `/` between its parts. Threads may call this at once.
    ///
    /// # Errors
    /// If a file that may not be replaced has that name, or the disk fails.
    pub fn write(&self, name: &str, mut bytes: &[u8]) -> Result<(), FileError> {
        self.copy(name, &mut bytes)
    }

    /// As [`Self::write`], for content that is not in memory.
    pub fn copy(&self, name: &str, content: &mut dyn BufRead) -> Result<(), FileError> {
        let digest = self
            .stage(name, content)
            .map_err(unwritable(&self.root.join(name)))?;
        // Here the old files are hashed on every thread, and a refusal does not wait for the last frame.
        let occupant = self.inspect_early(name, Some(&digest))?;
        let mut staged = self.staged.lock().unwrap_or_else(PoisonError::into_inner);
        staged.insert(name.to_owned(), Staged { digest, occupant });
        Ok(())
    }

    /// Moves the staged files into place, and removes what the last run wrote and this one did not.
    ///
    /// `seal` names the file that marks the output as whole. It goes first and returns last, so an interrupted commit
    /// never looks finished.
    pub fn commit(self, seal: &str) -> Result<(), FileError> {
        self.commit_keeping(seal, |_| false)
    }

    /// As [`Self::commit`], but the last run's files stay where `is_needed` says so.
    pub fn commit_keeping(
        self,
        seal: &str,
        is_needed: impl Fn(&str) -> bool,
    ) -> Result<(), FileError> {
        let staged =
            std::mem::take(&mut *self.staged.lock().unwrap_or_else(PoisonError::into_inner));
        run::require_unclaimed(&self.root, staged.keys().map(String::as_str))?;
        let ledger = Ledger::create(&self.ledger).map_err(unwritable(&self.ledger))?;
        let changes = self.plan(staged, &ledger.entries, &is_needed);
        if changes.is_err() && ledger.entries.is_empty() {
            let _ = fs::remove_file(&self.ledger);
        }
        self.apply(changes?, seal, ledger)
            .map_err(unwritable(&self.root))
    }

    fn stage(&self, name: &str, content: &mut dyn BufRead) -> io::Result<Digest> {
        if !stays_inside(name) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the name leaves the output folder",
            ));
        }
        let path = self.staging.path().join(name);
        let mut file = File::create(&path)
            .or_else(|_| make_parent(&path).and_then(|()| File::create(&path)))?;
        let mut hasher = blake3::Hasher::new();
        // In the reader's own pieces, so that bytes in memory take one call.
        while let piece @ [_, ..] = content.fill_buf()? {
            let length = piece.len();
            file.write_all(piece)?;
            hasher.update(piece);
            content.consume(length);
        }
        Ok(Digest::finish(&hasher))
    }

    fn inspector<'a>(&'a self, listed: &'a Entries) -> Inspector<'a> {
        Inspector {
            root: &self.root,
            listed,
            is_editable: self.is_editable,
        }
    }

    /// Looks at a name's place without the lock. A refusal is confirmed under it, since another run may be publishing.
    fn inspect_early(&self, name: &str, new: Option<&Digest>) -> Result<Occupant, FileError> {
        let listed = self.listed.read().unwrap_or_else(PoisonError::into_inner);
        let first_look = self
            .inspector(&listed)
            .inspect(name, new, Occupant::Nothing);
        drop(listed);
        let Err(refusal) = first_look else {
            return first_look;
        };
        let ledger = Ledger::existing(&self.ledger).ok_or(refusal)?;
        let occupant = self
            .inspector(&ledger.entries)
            .inspect(name, new, Occupant::Nothing)?;
        *self.listed.write().unwrap_or_else(PoisonError::into_inner) = ledger.entries;
        Ok(occupant)
    }

    fn plan(
        &self,
        staged: BTreeMap<String, Staged>,
        listed: &Entries,
        is_needed: &dyn Fn(&str) -> bool,
    ) -> Result<Changes, FileError> {
        let inspector = self.inspector(listed);
        let mut changes = Changes::default();
        for (name, entry) in listed
            .iter()
            .filter(|(name, _)| !staged.contains_key(*name))
        {
            // One that was edited stays too, and is listed so that no later run takes it for its own.
            if is_needed(name) || inspector.inspect(name, None, Occupant::Nothing).is_err() {
                changes.kept.insert(name.clone(), entry.clone());
            } else {
                changes.removed.push(name.clone());
            }
        }
        for (name, Staged { digest, occupant }) in staged {
            if inspector.inspect(&name, Some(&digest), occupant)? != Occupant::SameInput {
                changes.placed.insert(name, digest.into());
            } else if let Some(entry) = listed.get(&name) {
                changes.kept.insert(name, entry.clone());
            }
        }
        Ok(changes)
    }

    fn apply(&self, changes: Changes, seal: &str, mut ledger: Ledger) -> io::Result<()> {
        let Changes {
            mut placed,
            removed,
            mut kept,
        } = changes;
        ledger.announce(&placed)?;
        let has_seal = placed.contains_key(seal);
        if has_seal {
            self.remove(seal)?;
        }
        removed.iter().try_for_each(|name| self.remove(name))?;
        placed
            .keys()
            .filter(|name| *name != seal)
            .try_for_each(|name| self.place(name))?;
        if has_seal {
            self.place(seal)?;
        }
        placed.append(&mut kept);
        ledger.rewrite(&placed)
    }

    fn place(&self, name: &str) -> io::Result<()> {
        let from = self.staging.path().join(name);
        let to = self.root.join(name);
        fs::rename(&from, &to).or_else(|_| make_parent(&to).and_then(|()| fs::rename(&from, &to)))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        match fs::remove_file(self.root.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        for folder in Path::new(name)
            .ancestors()
            .skip(1)
            .filter(|folder| !folder.as_os_str().is_empty())
        {
            // Only an empty folder goes.
            let _ = fs::remove_dir(self.root.join(folder));
        }
        Ok(())
    }
}

/// Makes a staging folder, and the locked file that shows it to be in use.
fn start_staging(root: &Path) -> io::Result<(TempDir, File)> {
    fs::create_dir_all(root)?;
    sweep_abandoned(root);
    let staging = tempfile::Builder::new()
        .prefix(STAGING_PREFIX)
        .tempdir_in(root)?;
    // Locked before it gets its name, so that no sweep finds it free.
    let unnamed = staging.path().join(".starting");
    let alive = File::create(&unnamed)?;
    lock(&alive)?;
    fs::rename(unnamed, staging.path().join(ALIVE))?;
    Ok((staging, alive))
}

/// Removes the staging folders of runs that were killed.
fn sweep_abandoned(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let is_staging = entry
            .file_name()
            .to_string_lossy()
            .starts_with(STAGING_PREFIX);
        if is_staging
            && File::open(entry.path().join(ALIVE)).is_ok_and(|alive| alive.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(root: &Path, files: &[&str]) -> Result<(), FileError> {
        let output = OutputFolder::begin(root, "test")?;
        files
            .iter()
            .try_for_each(|name| output.write(name, b"ours"))?;
        output.commit("index")
    }

    #[test]
    fn a_later_run_removes_only_what_an_earlier_one_wrote() {
        let root = tempfile::tempdir().unwrap();
        run(root.path(), &["index", "a/1", "b/1"]).unwrap();
        fs::write(root.path().join("a/notes"), "theirs").unwrap();
        run(root.path(), &["index", "c/1"]).unwrap();
        let exists = |name| root.path().join(name).exists();
        assert_eq!(
            ["index", "c/1", "a/notes", "a/1", "b"].map(exists),
            [true, true, true, false, false]
        );
    }

    #[test]
    fn a_users_file_of_the_same_name_stops_the_whole_commit() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("index"), "theirs").unwrap();
        assert!(matches!(
            run(root.path(), &["a", "index"]),
            Err(FileError::InTheWay(_))
        ));
        assert_eq!(
            fs::read_to_string(root.path().join("index")).unwrap(),
            "theirs"
        );
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_edit_made_while_a_run_works_stops_its_commit() {
        let root = tempfile::tempdir().unwrap();
        run(root.path(), &["index"]).unwrap();
        let output = OutputFolder::begin(root.path(), "test").unwrap();
        output.write("index", b"new").unwrap();
        fs::write(root.path().join("index"), "edited").unwrap();
        assert!(matches!(output.commit("index"), Err(FileError::Edited(_))));
    }

    #[test]
    fn a_commit_that_stopped_half_way_is_finished_by_the_next_run() {
        let root = tempfile::tempdir().unwrap();
        run(root.path(), &["a", "b", "index"]).unwrap();
        let output = OutputFolder::begin(root.path(), "test").unwrap();
        ["a", "b", "index"]
            .iter()
            .for_each(|name| output.write(name, b"second").unwrap());
        fs::remove_file(output.staging.path().join("b")).unwrap();
        assert!(output.commit("index").is_err());
        assert_eq!(
            ["a", "b"].map(|name| fs::read_to_string(root.path().join(name)).unwrap()),
            ["second", "ours"]
        );
        run(root.path(), &["index"]).unwrap();
        assert!(!root.path().join("a").exists() && !root.path().join("b").exists());
    }

    #[test]
    fn a_users_file_where_a_folder_must_go_stops_the_run_before_the_seal_is_removed() {
        let root = tempfile::tempdir().unwrap();
        run(root.path(), &["index"]).unwrap();
        fs::write(root.path().join("a"), "theirs").unwrap();
        assert!(matches!(
            run(root.path(), &["a/1", "index"]),
            Err(FileError::InTheWay(_))
        ));
        assert!(root.path().join("index").exists());
    }

    #[test]
    fn an_abandoned_output_leaves_nothing() {
        let parent = tempfile::tempdir().unwrap();
        assert!(run(&parent.path().join("out"), &["a", "../escape"]).is_err());
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_killed_runs_staging_is_swept_and_a_live_runs_is_kept() {
        let root = tempfile::tempdir().unwrap();
        let dead = root.path().join(format!("{STAGING_PREFIX}dead"));
        fs::create_dir(&dead).unwrap();
        File::create(dead.join(ALIVE)).unwrap();
        let live = OutputFolder::begin(root.path(), "test").unwrap();
        live.write("index", b"late").unwrap();
        run(root.path(), &["index"]).unwrap();
        live.commit("index").unwrap();
        assert!(!dead.exists());
        assert_eq!(fs::read(root.path().join("index")).unwrap(), b"late");
    }
}
