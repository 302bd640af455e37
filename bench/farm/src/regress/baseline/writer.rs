//! The one process that may change a baseline.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use rigfarm_files::FileError;

use super::index::{INDEX_FILE, Index};
use super::store::{FILES_FOLDER, FileName};
use crate::regress::legacy::frame_sets::{STAGED_PREFIX, is_set_folder, remove_frame_set};

/// Locked by the writer. It lists the frame sets of version 1 that are being given up, so that if the writer is
/// killed, the next can clear them.
const LOCK_FILE: &str = ".accepting";

pub(crate) struct Writer {
    root: PathBuf,
    lock: File,
}

impl Writer {
    /// Waits for any other writer to finish.
    pub fn begin(root: &Path) -> Result<Self, FileError> {
        let lock = lock(root).map_err(|error| FileError::Unwritable(root.to_owned(), error))?;
        Ok(Self {
            root: root.to_owned(),
            lock,
        })
    }

    /// Puts one index in the place of another, all at once, and clears away what it does not need. `old` is `None`
    /// where there was no whole index.
    pub fn commit(&self, old: Option<&Index>, new: &Index) -> Result<(), FileError> {
        let unwritable = |name, error| FileError::Unwritable(self.root.join(name), error);
        let kept = BTreeSet::from_iter(new.folders());
        let given_up = old.into_iter().flat_map(Index::folders);
        for folder in given_up.filter(|folder| !kept.contains(folder)) {
            write!(&self.lock, "\n{folder}\n").map_err(|error| unwritable(LOCK_FILE, error))?;
        }
        if old.map_or(!new.rigs.is_empty(), |old| old != new) {
            self.swap_index(new)
                .map_err(|error| unwritable(INDEX_FILE, error))?;
        }
        self.sweep_files(new);
        self.sweep_frame_sets(new)
            .map_err(|error| unwritable(LOCK_FILE, error))
    }

    fn swap_index(&self, index: &Index) -> io::Result<()> {
        let staged = self.root.join(format!(".{INDEX_FILE}.new"));
        let mut file = io::BufWriter::new(File::create(&staged)?);
        index.write(&mut file)?;
        // Else a power cut could keep the rename and lose the text.
        file.into_inner()?.sync_all()?;
        fs::rename(staged, self.root.join(INDEX_FILE))
    }

    /// Removes only files with names that rigfarm gives. One that stays costs only its space.
    fn sweep_files(&self, index: &Index) {
        let needed = BTreeSet::from_iter(index.files());
        let listing = self.root.join(FILES_FOLDER).read_dir();
        for file in listing.into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with(STAGED_PREFIX)
                || FileName::try_from(name).is_ok_and(|name| !needed.contains(&name))
            {
                drop(fs::remove_file(file.path()));
            }
        }
    }

    fn sweep_frame_sets(&self, index: &Index) -> io::Result<()> {
        let mut lock = &self.lock;
        let mut listed = Vec::new();
        lock.rewind()?;
        lock.read_to_end(&mut listed)?;
        // Letter case is ignored, as some file systems ignore it.
        let needed = BTreeSet::from_iter(index.folders().map(str::to_lowercase));
        for folder in String::from_utf8_lossy(&listed).lines() {
            if is_set_folder(folder) && !needed.contains(&folder.to_lowercase()) {
                remove_frame_set(&self.root, folder);
            }
        }
        lock.set_len(0)
    }
}

/// Waits for a writer to finish, and holds off the next for as long as the file is kept. It creates nothing.
pub(crate) fn lock_for_reading(root: &Path) -> Option<File> {
    let file = File::open(root.join(LOCK_FILE)).ok()?;
    file.lock_shared().ok().map(|()| file)
}

fn lock(root: &Path) -> io::Result<File> {
    fs::create_dir_all(root)?;
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(root.join(LOCK_FILE))?;
    match file.lock() {
        // Some network file systems have no locks.
        Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}
