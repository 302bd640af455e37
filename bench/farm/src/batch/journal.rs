//! What earlier runs into a folder have measured, so that a run resumes after a kill and redoes only what changed.
//!
//! Figures are filed under a hash of all that they depend on. Each line is appended as soon as it is known, behind its own
//! checksum, so a line that was cut short or written over by a second copy of a task is passed over.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, read_bytes, write_pieces, write_whole};

use super::ranking::{Detail, Figures};
use crate::digest::Digest;
use crate::shard::Shard;

const FOLDER: &str = ".rigfarm-resume";
const LINES: &str = "journal";

pub(super) struct Journal {
    folder: PathBuf,
    file: File,
    earlier: HashMap<Digest, Figures>,
}

impl Journal {
    pub fn open(out: &Path, shard: Shard) -> Result<Self, FileError> {
        let folder = out.join(FOLDER).join(shard.slug());
        let open = || {
            fs::create_dir_all(&folder)?;
            let mut file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(folder.join(LINES))?;
            let earlier = BufReader::new(&file)
                .split(b'\n')
                .map_while(Result::ok)
                .filter_map(|line| parse(&line))
                .collect();
            // Ends a line that a kill cut short.
            file.write_all(b"\n").map(|()| (file, earlier))
        };
        let (file, earlier) =
            open().map_err(|error| FileError::Unwritable(folder.clone(), error))?;
        Ok(Self {
            folder,
            file,
            earlier,
        })
    }

    pub fn recall(&self, key: Digest) -> Option<Figures> {
        self.earlier.get(&key).cloned()
    }

    pub fn record(&self, key: Digest, figures: &Figures) -> Result<(), FileError> {
        (&self.file)
            .write_all(&line(key, figures))
            .map_err(|error| FileError::Unwritable(self.folder.join(LINES), error))
    }

    pub fn recall_detail(&self, key: Digest) -> Option<Detail> {
        serde_json::from_slice(&read_bytes(&self.folder.join(key.to_string())).ok()?).ok()
    }

    pub fn record_detail(&self, key: Digest, detail: &Detail) -> Result<(), FileError> {
        write_whole(
            &self.folder.join(key.to_string()),
            &serde_json::to_vec(detail).unwrap_or_default(),
        )
    }

    /// Forgets everything else, so that the journal does not grow from run to run.
    pub fn keep_only<'a>(
        self,
        figures: impl Iterator<Item = (Digest, &'a Figures)>,
        details: &[Digest],
    ) -> Result<(), FileError> {
        let Self {
            folder,
            file,
            earlier,
        } = self;
        drop((file, earlier));
        let lines = figures.map(|(key, figures)| line(key, figures));
        write_pieces(&folder.join(LINES), lines)?;
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let key = entry
                .file_name()
                .into_string()
                .ok()
                .and_then(|name| Digest::try_from(name).ok());
            if key.is_some_and(|key| !details.contains(&key)) {
                // A file that stays costs only its space.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

fn checksum(json: &[u8]) -> String {
    Digest::from_iter([json]).to_string()[..8].to_owned()
}

fn line(key: Digest, figures: &Figures) -> Vec<u8> {
    let json = serde_json::to_vec(&(key, figures)).unwrap_or_default();
    [checksum(&json).as_bytes(), &json, b"\n"].concat()
}

fn parse(line: &[u8]) -> Option<(Digest, Figures)> {
    let (sum, json) = line.split_at_checked(8)?;
    (sum == checksum(json).as_bytes()).then(|| serde_json::from_slice(json).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_cut_or_changed_is_forgotten_and_the_others_keep_every_bit() {
        let figures = Figures {
            score: Some(0.7),
            length_error: Some(0),
            mean_mae: 0.1 + 0.2,
            worst_mae: 1.0 / 3.0,
            frames: 7,
            worst_set: "walk".into(),
            diagnosis: None,
        };
        let keys: Vec<Digest> = ["a", "b", "c"].map(|name| Digest::from_iter([name])).into();
        let whole = line(keys[1], &figures);
        for at in 0..whole.len() - 1 {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            assert!(parse(&whole[..at]).is_none() && parse(&changed[..whole.len() - 1]).is_none());
        }
        let out = tempfile::tempdir().unwrap();
        let open = || Journal::open(out.path(), Shard::WHOLE).unwrap();
        open().record(keys[0], &figures).unwrap();
        open().file.write_all(&whole[..30]).unwrap();
        open().record(keys[2], &figures).unwrap();
        let recalled: Vec<_> = keys.iter().map(|&key| open().recall(key)).collect();
        assert_eq!(recalled, [Some(figures.clone()), None, Some(figures)]);
    }
}
