//! Which files a candidate that nobody has vetted may read, and how much work it has caused.

use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::read::into_text;
use crate::shared::{Hashed, SharedFiles};
use crate::work::{self, Limit};
use crate::{FileError, Refusal, read_bytes};

/// What the candidates of one run may read. Paths are kept with their links followed.
#[derive(Clone, Debug, Default)]
pub struct Permissions {
    allowed: HashSet<PathBuf>,
    forbidden: HashSet<PathBuf>,
    /// The hashes of the reference's pictures, by their length, so that few other files need hashing.
    frames: HashMap<usize, HashSet<blake3::Hash>>,
}

impl Permissions {
    /// Allows a file, or all that lies under a folder, except what is forbidden.
    pub fn allow(&mut self, path: &Path) {
        self.allowed.insert(resolve(path));
    }

    /// Forbids a file, or all that lies under a folder, whatever is allowed.
    pub fn forbid(&mut self, path: &Path) {
        self.forbidden.insert(resolve(path));
    }

    /// As [`Self::forbid`], unless that would shut out something that has been allowed so far.
    pub fn forbid_if_apart(&mut self, folder: &Path) {
        let real = resolve(folder);
        if !self
            .allowed
            .iter()
            .any(|allowed| allowed.starts_with(&real))
        {
            self.forbidden.insert(real);
        }
    }

    /// Forbids one picture of the reference, and any copy of it.
    pub fn forbid_frame(&mut self, path: &Path) -> Result<(), FileError> {
        let bytes = read_bytes(path)?;
        self.forbid(path);
        self.frames
            .entry(bytes.len())
            .or_default()
            .insert(blake3::hash(&bytes));
        Ok(())
    }

    fn admit(&self, path: &Path) -> Result<(), Refusal> {
        let real = resolve(path);
        if real.ancestors().any(|above| self.forbidden.contains(above)) {
            return Err(Refusal::Reference(path.to_owned()));
        }
        if real.ancestors().any(|above| self.allowed.contains(above)) {
            return Ok(());
        }
        Err(Refusal::Outside {
            path: path.to_owned(),
            folder: folder_to_allow(path, &real),
        })
    }

    fn is_frame(&self, bytes: &[u8]) -> bool {
        self.frames
            .get(&bytes.len())
            .is_some_and(|hashes| hashes.contains(&blake3::hash(bytes)))
    }
}

/// An absolute path without links or `..`. One that does not exist is resolved as far as it does, so that a refusal
/// does not tell whether a file is there.
fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    for head in path.ancestors() {
        if let Ok(mut real) = head.canonicalize() {
            let rest = path
                .strip_prefix(head)
                .into_iter()
                .flat_map(Path::components);
            real.extend(rest.take_while(|part| matches!(part, Component::Normal(_))));
            return real;
        }
    }
    path
}

/// The folder that holds `real`, spelt without the machine's own paths wherever it can be, since it goes into results.
fn folder_to_allow(typed: &Path, real: &Path) -> PathBuf {
    let is_folder = real.is_dir();
    let folder = if is_folder {
        real
    } else {
        real.parent().unwrap_or(real)
    };
    if let Ok(below) = folder.strip_prefix(resolve(Path::new(""))) {
        return if below.as_os_str().is_empty() {
            ".".into()
        } else {
            below.to_owned()
        };
    }
    let typed_folder = if is_folder {
        Some(typed)
    } else {
        typed.parent()
    };
    typed_folder
        .filter(|typed| resolve(typed) == folder)
        .unwrap_or(folder)
        .to_owned()
}

/// Stands between one candidate and the machine: its files are read through this, and its work is counted here. The
/// default is for trusted rigs, and stops nothing. Clones share their counts.
#[derive(Clone, Debug, Default)]
pub struct Fence(Option<Arc<Enclosure>>);

#[derive(Debug)]
struct Enclosure {
    permissions: Arc<Permissions>,
    /// Only what those let through.
    shared: Arc<SharedFiles>,
    tally: Mutex<Tally>,
}

#[derive(Debug, Default)]
struct Tally {
    spent: Vec<(Limit, u64)>,
    refusal: Option<Refusal>,
}

impl Enclosure {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Admits a file and counts it, whether or not it will have to be read.
    fn charge(&self, path: &Path) -> Result<Option<Metadata>, FileError> {
        self.spend(work::FILES, 1)?;
        self.permissions
            .admit(path)
            .map_err(|refusal| self.refuse(refusal))?;
        let facts = path.metadata().ok();
        self.spend(work::BYTES, facts.as_ref().map_or(0, Metadata::len))?;
        Ok(facts)
    }

    fn read_charged(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let bytes = read_bytes(path)?;
        if self.permissions.is_frame(&bytes) {
            return Err(self.refuse(Refusal::CopyOfFrame(path.to_owned())));
        }
        Ok(bytes)
    }

    fn spend(&self, limit: Limit, amount: u64) -> Result<(), FileError> {
        let mut tally = self.tally();
        if tally.refusal.is_none() {
            let total = tally.add(limit, amount);
            tally.refusal = limit.check(total).err().map(Refusal::from);
        }
        tally
            .refusal
            .clone()
            .map_or(Ok(()), |refusal| Err(refusal.into()))
    }

    fn refuse(&self, refusal: Refusal) -> FileError {
        self.tally().refusal.get_or_insert(refusal).clone().into()
    }
}

impl Tally {
    /// Returns the new total.
    fn add(&mut self, limit: Limit, amount: u64) -> u64 {
        let Some((_, total)) = self.spent.iter_mut().find(|(counted, _)| *counted == limit) else {
            self.spent.push((limit, amount));
            return amount;
        };
        *total = total.saturating_add(amount);
        *total
    }
}

impl Fence {
    /// A fence for unvetted candidates.
    pub fn new(permissions: Permissions) -> Self {
        Self::enclosing(Arc::new(permissions), Arc::default())
    }

    fn enclosing(permissions: Arc<Permissions>, shared: Arc<SharedFiles>) -> Self {
        Self(Some(Arc::new(Enclosure {
            permissions,
            shared,
            tally: Mutex::default(),
        })))
    }

    /// The same fence with nothing counted yet: for another candidate, or for another pass over the same files.
    pub fn renewed(&self) -> Self {
        self.0.as_ref().map_or_else(Self::default, |enclosure| {
            Self::enclosing(enclosure.permissions.clone(), enclosure.shared.clone())
        })
    }

    /// Whether what is behind it is trusted.
    pub fn is_open(&self) -> bool {
        self.0.is_none()
    }

    /// Fails if a file or folder may not be read. Nothing is read, counted or remembered.
    pub fn admit(&self, path: &Path) -> Result<(), Refusal> {
        self.0
            .as_ref()
            .map_or(Ok(()), |enclosure| enclosure.permissions.admit(path))
    }

    /// As [`read_bytes`], for a file that the candidate may read.
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let Some(enclosure) = &self.0 else {
            return read_bytes(path);
        };
        enclosure.charge(path)?;
        enclosure.read_charged(path)
    }

    /// The same with its hash, for a file that other candidates are likely to read too.
    pub fn read_shared(&self, path: &Path) -> Result<Arc<Hashed>, FileError> {
        let Some(enclosure) = &self.0 else {
            return Ok(Arc::new(read_bytes(path)?.into()));
        };
        let facts = enclosure.charge(path)?;
        let read = || enclosure.read_charged(path);
        enclosure.shared.get(path, facts.as_ref(), read)
    }

    /// As [`crate::read_text`], likewise.
    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        into_text(&self.read_bytes(path)?, path)
    }

    /// Adds to a count, before the work is done. Fails if the total is past its limit, or after any earlier refusal.
    pub fn spend(&self, limit: Limit, amount: u64) -> Result<(), FileError> {
        self.0
            .as_ref()
            .map_or(Ok(()), |enclosure| enclosure.spend(limit, amount))
    }

    /// Fails with the first refusal, if there has been one. For callers of code that notes a fault and carries on.
    pub fn verdict(&self) -> Result<(), FileError> {
        let refusal = self
            .0
            .as_ref()
            .and_then(|enclosure| enclosure.tally().refusal.clone());
        refusal.map_or(Ok(()), |refusal| Err(refusal.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_file_is_read_once_until_it_changes_and_is_charged_each_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page.png");
        std::fs::write(&path, "old").unwrap();
        let mut permissions = Permissions::default();
        permissions.allow(folder.path());
        let fence = Fence::new(permissions);
        let first = fence.read_shared(&path).unwrap();
        let again = fence.renewed().read_shared(&path).unwrap();
        assert!(Arc::ptr_eq(&first, &again));

        std::fs::write(&path, "new").unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        let changed = fence.renewed().read_shared(&path).unwrap();
        assert_eq!(changed.hash, *blake3::hash(b"new").as_bytes());

        let other = fence.renewed();
        let reads = (0..=work::FILES.most).take_while(|_| other.read_shared(&path).is_ok());
        assert_eq!(reads.count() as u64, work::FILES.most);
    }

    #[test]
    fn a_missing_file_is_judged_by_where_it_would_be() {
        let root = tempfile::tempdir().unwrap();
        let inside = root.path().join("tries");
        std::fs::create_dir(&inside).unwrap();
        let mut permissions = Permissions::default();
        permissions.allow(&inside);
        let fence = Fence::new(permissions);
        let code = |name: &str| {
            fence
                .renewed()
                .read_bytes(&inside.join(name))
                .unwrap_err()
                .code()
        };
        assert_eq!(code("absent/page.png"), "file-unreadable");
        assert_eq!(code("../absent.png"), "file-not-allowed");
        assert_eq!(code("../tries-too/page.png"), "file-not-allowed");
        assert_eq!(code("../absent/../tries/page.png"), "file-not-allowed");
    }

    #[test]
    fn counts_add_up_and_the_first_refusal_stands() {
        let fence = Fence::new(Permissions::default());
        fence.spend(work::BONES, work::BONES.most - 1).unwrap();
        fence.spend(work::SLOTS, 2).unwrap();
        fence.spend(work::BONES, 1).unwrap();
        fence.verdict().unwrap();
        let message = fence.spend(work::BONES, 1).unwrap_err().to_string();
        assert!(
            message.contains("2049 or more bones; the limit is 2048"),
            "{message}"
        );
        assert_eq!(
            fence.spend(work::SLOTS, 1).unwrap_err().to_string(),
            message
        );
        assert_eq!(fence.verdict().unwrap_err().to_string(), message);
        fence.renewed().spend(work::BONES, 1).unwrap();
        Fence::default().spend(work::BONES, u64::MAX).unwrap();
    }
}
