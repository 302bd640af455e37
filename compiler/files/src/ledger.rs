//! The hidden file `.rigfarm-<kind>`, which lists what earlier runs wrote in a folder.
//!
//! A line is a path, a tab and a digest. The first version of rigfarm wrote the path alone. While a file is being
//! replaced it has two lines, so that either content is known after a kill.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use crate::decode_text;
use crate::digest::{Digest, read_output};

const PREFIX: &str = ".rigfarm-";

/// What is known of one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileRecord {
    /// The contents that rigfarm may have left it with.
    pub digests: Vec<Digest>,
    /// Whether it is listed without a digest, so that an edit cannot be seen.
    pub lacks_digest: bool,
}

impl From<Digest> for FileRecord {
    fn from(digest: Digest) -> Self {
        Self {
            digests: vec![digest],
            lacks_digest: false,
        }
    }
}

/// By path from the ledger's folder.
pub(crate) type Entries = BTreeMap<String, FileRecord>;

/// A ledger that is locked until this is dropped.
pub(crate) struct Ledger {
    file: File,
    pub entries: Entries,
}

impl Ledger {
    pub fn path(folder: &Path, kind: &str) -> PathBuf {
        folder.join(format!("{PREFIX}{kind}"))
    }

    /// Waits for any other writer. The file is made if need be.
    pub fn create(path: &Path) -> io::Result<Self> {
        Self::open(path, true)
    }

    /// As [`Self::create`], but `None` if there is no ledger that this user may write.
    pub fn existing(path: &Path) -> Option<Self> {
        Self::open(path, false).ok()
    }

    fn open(path: &Path, create: bool) -> io::Result<Self> {
        // Through a link, some other file would be written over.
        if path.symlink_metadata().is_ok_and(|facts| !facts.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(create)
            .truncate(false)
            .open(path)?;
        lock(&file)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Self {
            file,
            entries: parse(&bytes),
        })
    }

    /// Adds lines for files that are about to be placed.
    pub fn announce(&mut self, entries: &Entries) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        // The first newline ends a line that a kill cut short.
        self.file
            .write_all(format!("\n{}", lines(entries)).as_bytes())
    }

    /// Forgets all but these.
    pub fn rewrite(mut self, entries: &Entries) -> io::Result<()> {
        let text = lines(entries);
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }
}

/// Whether a ledger of any kind in a folder lists a name.
pub(crate) fn is_listed(folder: &Path, name: &str) -> bool {
    let siblings = fs::read_dir(folder).into_iter().flatten().flatten();
    let ledgers = siblings.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    ledgers
        .filter_map(|entry| read_output(&entry.path()))
        .any(|bytes| parse(&bytes).contains_key(name))
}

/// Some network file systems have no locks; there, runs into one folder must not overlap.
pub(crate) fn lock(file: &File) -> io::Result<()> {
    file.lock().or_else(|error| {
        if error.kind() == io::ErrorKind::Unsupported {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// Whether a name is that of a file in the folder, and fits on a line.
pub(crate) fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && !name.contains(['\n', '\r'])
        && Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
}

fn parse(bytes: &[u8]) -> Entries {
    let text = decode_text(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes));
    let mut entries = Entries::new();
    for line in text.lines() {
        let (name, digest) = line.rsplit_once('\t').unwrap_or((line, ""));
        if !stays_inside(name) {
            continue;
        }
        let entry = entries.entry(name.to_owned()).or_default();
        if line.contains('\t') {
            entry.digests.push(Digest(digest.trim().to_owned()));
        } else {
            entry.lacks_digest = true;
        }
    }
    entries
}

fn lines(entries: &Entries) -> String {
    let mut text = String::new();
    for (name, entry) in entries {
        if entry.lacks_digest {
            text.extend([name, "\n"]);
        }
        for Digest(digits) in &entry.digests {
            text.extend([name, "\t", digits, "\n"]);
        }
    }
    text
}
