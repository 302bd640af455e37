//! Whether the file that has a name in an output folder may be replaced.

use std::path::Path;

use crate::FileError;
use crate::digest::{Digest, has_digest};
use crate::ledger::Entries;
use crate::run::{self, Stamp};

/// What is in an output's place, when that is no reason to refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occupant {
    Nothing,
    /// A file whose replacement loses nothing.
    Replaceable(Stamp),
    /// An input of the run that holds the very bytes to be written. It is left alone, and stays whose it was.
    SameInput,
}

/// An output folder, and what its ledger lists.
pub(crate) struct Inspector<'a> {
    pub root: &'a Path,
    pub listed: &'a Entries,
    pub is_editable: fn(&str) -> bool,
}

impl Inspector<'_> {
    /// `new` is the content that is to take the name, if that is known. `earlier` is what this run found there before,
    /// which saves hashing a file twice.
    pub fn inspect(
        &self,
        name: &str,
        new: Option<&Digest>,
        earlier: Occupant,
    ) -> Result<Occupant, FileError> {
        let path = self.root.join(name);
        let facts = match path.metadata() {
            Ok(facts) if facts.is_file() => facts,
            Ok(_) => return Err(FileError::InTheWay(path)),
            Err(_) => return self.require_room(name).map(|()| Occupant::Nothing),
        };
        let mut harmless = Vec::from_iter(new.cloned());
        if run::is_input(&path, &facts) {
            return if has_digest(&path, &harmless) {
                Ok(Occupant::SameInput)
            } else {
                Err(FileError::IsInput(path))
            };
        }
        let replaceable = Occupant::Replaceable(Stamp::of(&facts));
        let entry = self.listed.get(name);
        let is_trusted = entry.is_some_and(|entry| entry.lacks_digest) && !(self.is_editable)(name);
        if earlier == replaceable || facts.len() == 0 || is_trusted {
            return Ok(replaceable);
        }
        harmless.extend(
            entry
                .into_iter()
                .flat_map(|entry| entry.digests.iter().cloned()),
        );
        match entry {
            _ if has_digest(&path, &harmless) => Ok(replaceable),
            Some(entry) if entry.lacks_digest => Err(FileError::PerhapsEdited(path)),
            Some(_) => Err(FileError::Edited(path)),
            None => Err(FileError::InTheWay(path)),
        }
    }

    /// Fails if a file stands where a name needs a folder.
    fn require_room(&self, name: &str) -> Result<(), FileError> {
        let Some((folder, _)) = name.rsplit_once('/') else {
            return Ok(());
        };
        let path = self.root.join(folder);
        match path.metadata() {
            Ok(facts) if facts.is_dir() => Ok(()),
            Ok(_) => Err(FileError::InTheWay(path)),
            Err(_) => self.require_room(folder),
        }
    }
}
