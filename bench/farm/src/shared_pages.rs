//! Pages that all the rigs of a run share.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use rigfarm_open::{Candidate, Opened, Options, PageCache, Role};

use crate::error::FarmError;

/// Rigs that may each bring new pages before the cache starts afresh.
const NEWCOMERS: usize = 64;
/// Pages count as shared with over this many other rigs for each of those.
const REGULARS: usize = 8;

/// Pages by hash. Shared ones are decoded once, and those that every rig has its own of do not pile up.
#[derive(Default)]
pub(crate) struct SharedPages(Mutex<Generation>);

#[derive(Default)]
struct Generation {
    cache: PageCache,
    seen: HashSet<[u8; 32]>,
    newcomers: usize,
    /// Rigs that brought none.
    regulars: usize,
}

impl SharedPages {
    /// Whether nearly all rigs so far have shared their pages, so that many can be open at little cost.
    pub fn are_shared(&self) -> bool {
        let generation = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        generation.regulars > REGULARS * generation.newcomers
    }

    pub fn open(&self, candidate: &Candidate, options: &Options) -> Result<Opened, FarmError> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = lock().cache.clone();
        let opened = candidate.open(options, &cache)?;
        let mut generation = lock();
        let known = generation.seen.len();
        generation
            .seen
            .extend(opened.files_as(Role::Art).map(|file| file.hash));
        let is_new = generation.seen.len() > known;
        generation.newcomers += usize::from(is_new);
        generation.regulars += usize::from(!is_new);
        if generation.newcomers > NEWCOMERS {
            *generation = Generation::default();
        }
        Ok(opened)
    }
}
