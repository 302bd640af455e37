//! A hash of every file that a run's rigs are drawn from, which shows whether two shards saw the same ones.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rigfarm_files::Fence;
use rigfarm_open::{FoundRig, Options};

use crate::digest::{Digest, Fields};
use crate::error::contained;

/// Files whose hashes are remembered at a time. Those that rigs share come up again long before that many others do.
const REMEMBERED: usize = 4096;

/// Hashes the files of these rigs, and what the settings say of each.
pub(crate) fn witness(rigs: &[&FoundRig], options: &Options, fence: &Fence) -> Digest {
    let hashes = Hashes::default();
    let of_rig = |rig: &&FoundRig| -> Digest {
        // A defect that one rig brings out costs its row later, and not the shard now.
        let files = contained(|| Ok(rig.input_files(options)));
        let settings = rig
            .settings()
            .ok()
            .map(|settings| (settings.skins, settings.pma));
        let settings = Fields::default().add_json(&settings).finish();
        let fence = fence.renewed();
        files
            .into_iter()
            .flatten()
            .flatten()
            .map(|path| hashes.of(&path, &fence))
            .chain([settings])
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
