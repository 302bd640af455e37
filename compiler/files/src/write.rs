//! Writing one file so that no reader sees half of it, and nothing of the user's is replaced.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::digest::{Digest, has_digest, read_output};
use crate::error::unwritable;
use crate::ledger::{Entries, Ledger, is_listed};
use crate::{FileError, OutputKind, run};

/// The ledger of a folder's single files.
const LEDGER_KIND: &str = "files";
/// Names for what the process has open. One may lead to a regular file, such as a log that the shell appends to.
/// They are Unix's; elsewhere they match nothing.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// Fails now if [`write_output`] would refuse, and keeps the run's other outputs off the path. Call it before long work.
pub fn claim_output(path: &Path, kind: OutputKind) -> Result<(), FileError> {
    if is_stream(path) {
        return Ok(());
    }
    run::note_output(path, kind)?;
    let target = Target::new(path, kind);
    target.require_replaceable(Ledger::existing(&target.ledger_path()).as_ref())
}

/// Writes a file that the user named, by rename, making its folder if need be. A pipe or device is written directly.
///
/// # Errors
/// If the path is an input or another output of the run, or holds anything but an empty file or an unedited earlier
/// output of this kind.
pub fn write_output(path: &Path, kind: OutputKind, bytes: &[u8]) -> Result<(), FileError> {
    if is_stream(path) {
        let stream = File::options().append(true).open(path);
        return stream
            .and_then(|mut stream| stream.write_all(bytes))
            .map_err(unwritable(path));
    }
    run::note_output(path, kind)?;
    let digest = Digest::of(bytes);
    let target = Target {
        new: Some(digest.clone()),
        ..Target::new(path, kind)
    };
    target.require_replaceable(Ledger::existing(&target.ledger_path()).as_ref())?;
    let staged = stage(&target.real, [bytes]).map_err(unwritable(path))?;
    // In a shared folder such as /tmp, the ledger may be another user's. The file is then known by its mark.
    let ledger = kind
        .is_recorded()
        .then(|| Ledger::create(&target.ledger_path()).ok())
        .flatten();
    target.require_replaceable(ledger.as_ref())?;
    match ledger {
        Some(ledger) => target.place_and_record(staged, digest, ledger),
        None => place(staged, &target.real),
    }
    .map_err(unwritable(path))
}

/// Writes a file in one of rigfarm's own stores, such as a journal, by rename and over whatever is there.
/// For a path that the user chose, there is [`write_output`].
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    write_pieces(path, [bytes])
}

/// As [`write_whole`], for a file that need never be all in memory.
pub fn write_pieces(
    path: &Path,
    pieces: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<(), FileError> {
    stage(path, pieces)
        .and_then(|staged| place(staged, path))
        .map_err(unwritable(path))
}

fn is_stream(path: &Path) -> bool {
    DESCRIPTORS.iter().any(|start| path.starts_with(start))
        || path
            .metadata()
            .is_ok_and(|facts| !facts.is_file() && !facts.is_dir())
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn stage(
    path: &Path,
    pieces: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    // `create_new` gives the permissions of an ordinary file; a temporary one would be private.
    let staged = tempfile::Builder::new()
        .prefix(".rigfarm-")
        .make_in(folder, |at| File::create_new(at))?;
    let mut file = io::BufWriter::new(staged.as_file());
    for piece in pieces {
        file.write_all(piece.as_ref())?;
    }
    file.into_inner()?;
    Ok(staged)
}

fn place(staged: NamedTempFile, path: &Path) -> io::Result<()> {
    staged
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// Where a single output goes.
struct Target<'a> {
    /// As the user spelt it.
    path: &'a Path,
    real: PathBuf,
    /// As its ledger spells it.
    name: String,
    kind: OutputKind,
    /// What is to be written, once that is known.
    new: Option<Digest>,
}

impl<'a> Target<'a> {
    fn new(path: &'a Path, kind: OutputKind) -> Self {
        let real = run::resolve(path);
        let name = real
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(['\n', '\r'], " ");
        Self {
            path,
            real,
            name,
            kind,
            new: None,
        }
    }

    fn ledger_path(&self) -> PathBuf {
        Ledger::path(folder_of(&self.real), LEDGER_KIND)
    }

    fn require_replaceable(&self, ledger: Option<&Ledger>) -> Result<(), FileError> {
        let Ok(facts) = self.real.metadata() else {
            return Ok(());
        };
        let path = self.path.to_owned();
        if !facts.is_file() {
            return Err(FileError::InTheWay(path));
        }
        if run::is_input(&self.real, &facts) {
            return Err(FileError::IsInput(path));
        }
        if facts.len() == 0 || has_digest(&self.real, self.new.as_slice()) {
            return Ok(());
        }
        match ledger.and_then(|ledger| ledger.entries.get(&self.name)) {
            Some(entry) if !has_digest(&self.real, &entry.digests) => Err(FileError::Edited(path)),
            Some(_) if self.has_signature() => Ok(()),
            None if self.is_unlisted_output() => Ok(()),
            _ => Err(FileError::InTheWay(path)),
        }
    }

    fn has_signature(&self) -> bool {
        let mut start = vec![0; self.kind.signature().len()];
        let read = File::open(&self.real).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == self.kind.signature()
    }

    /// A file that is part of an output folder, such as its `index.html`, has the mark but is not this run's to replace.
    fn is_unlisted_output(&self) -> bool {
        read_output(&self.real).is_some_and(|bytes| self.kind.is_marked(&bytes))
            && !(self.kind.is_recorded() && is_listed(folder_of(&self.real), &self.name))
    }

    fn place_and_record(
        &self,
        staged: NamedTempFile,
        digest: Digest,
        mut ledger: Ledger,
    ) -> io::Result<()> {
        let mut entries = Entries::from([(self.name.clone(), digest.into())]);
        // A file that is known only by its mark must not seem edited if the run is killed before the rename.
        if ledger.entries.contains_key(&self.name) {
            ledger.announce(&entries)?;
        }
        place(staged, &self.real)?;
        for (name, entry) in std::mem::take(&mut ledger.entries) {
            if self.real.with_file_name(&name).exists() {
                entries.entry(name).or_insert(entry);
            }
        }
        ledger.rewrite(&entries)
    }
}
