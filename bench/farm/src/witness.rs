//! A hash of every file that a run's rigs are drawn from, which shows whether two shards saw the same ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rigfarm_files::Fence;

use crate::digest::Digest;
use crate::error::contained;
use crate::subject::Subject;

/// Files whose hashes are remembered at a time. Those that rigs share come up again long before that many others do.
const REMEMBERED: usize = 4096;

/// Hashes the files of these rigs, each with the atlas that it is told to use, if any.
pub(crate) fn witness(rigs: &[(&Subject, Option<PathBuf>)], fence: &Fence) -> Digest {
    let hashes = Hashes::default();
    let of_rig = |(subject, atlas): &(&Subject, Option<PathBuf>)| -> Digest {
        // A defect that one rig brings out costs its row later, and not the shard now.
        let files = contained(|| Ok(subject.input_files(atlas.as_deref(), &fence.renewed())));
        let fence = fence.renewed();
        files
            .into_iter()
            .flatten()
            .flatten()
            .map(|path| hashes.of(&path, &fence))
            .collect()
    };
    rigs.par_iter()
        .map(of_rig)
        .collect::<Vec<Digest>>()
        .into_iter()
        .collect()
}

#[derive(Default)]
struct Hashes(Mutex<HashMap<PathBuf, (Digest, u64)>>);

impl Hashes {
    fn known(&self) -> MutexGuard<'_, HashMap<PathBuf, (Digest, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A file that cannot be read has the hash of the reason's code. `fence` counts the bytes of one rig's files.
    fn of(&self, path: &Path, fence: &Fence) -> Digest {
        if fence.verdict().is_err() {
            return Digest::default();
        }
        let known = self.known().get(path).copied();
        let (digest, length) = known.unwrap_or_else(|| self.read(path, fence));
        // The rig's later files are passed over if this one takes it past the limit, whoever read it first.
        _ = fence.spend(rigfarm_files::work::BYTES, length);
        digest
    }

    fn read(&self, path: &Path, fence: &Fence) -> (Digest, u64) {
        let hashed = match fence.renewed().read_bytes(path) {
            Ok(bytes) => (Digest::from_iter([&bytes]), bytes.len() as u64),
            Err(error) => (Digest::from_iter(["unread", error.code()]), 0),
        };
        let mut known = self.known();
        if known.len() >= REMEMBERED {
            known.clear();
        }
        known.insert(path.to_owned(), hashed);
        hashed
    }
}
