//! Decoded pages, shared between candidates.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_shot::{Alpha, Page, PageError};

use crate::error::OpenError;

/// Bytes of texels that are usually kept for pages no candidate is using.
const IDLE_BYTES: usize = 256 << 20;
/// Entries from which idle ones are dropped whatever their size.
const ENTRIES: usize = 4096;

/// A page, and whether its texels contradict the alpha that it was decoded as.
#[derive(Clone, Debug)]
pub(crate) struct Decoded {
    pub page: Arc<Page>,
    pub looks_otherwise: bool,
}

type CacheSlot = Arc<Mutex<Option<Decoded>>>;
type Entries = HashMap<([u8; 32], Alpha), CacheSlot>;

/// Pages by the hash of their file, so that each is decoded once however many candidates or threads ask. Clones share
/// it.
#[derive(Clone, Debug)]
pub struct PageCache {
    entries: Arc<Mutex<Entries>>,
    idle_bytes: usize,
}

impl Default for PageCache {
    fn default() -> Self {
        Self::keeping(IDLE_BYTES)
    }
}

impl PageCache {
    /// One that drops the pages which nothing uses, when a new one comes and they are over this many bytes.
    pub fn keeping(idle_bytes: usize) -> Self {
        Self {
            entries: Arc::default(),
            idle_bytes,
        }
    }

    pub(crate) fn decode(
        &self,
        bytes: &[u8],
        hash: [u8; 32],
        alpha: Alpha,
    ) -> Result<Decoded, PageError> {
        let entry = {
            let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
            if !entries.contains_key(&(hash, alpha)) {
                drop_idle(&mut entries, self.idle_bytes);
            }
            Arc::clone(entries.entry((hash, alpha)).or_default())
        };
        // Other threads that want this page wait here; those that want another do not.
        let mut slot = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(decoded) = &*slot {
            return Ok(decoded.clone());
        }
        let page = Page::decode(bytes, alpha)?;
        let looks_otherwise = page.contradicts(alpha);
        Ok(slot
            .insert(Decoded {
                page: Arc::new(page),
                looks_otherwise,
            })
            .clone())
    }
}

/// An image's width and height, from its header alone.
pub(crate) fn image_size(bytes: &[u8], path: &Path) -> Result<[u32; 2], OpenError> {
    let reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format();
    match reader.ok().and_then(|reader| reader.into_dimensions().ok()) {
        Some(size) => Ok(size.into()),
        // The decoder says what is wrong with it.
        None => Page::decode(bytes, Alpha::Straight)
            .map(|page| [page.width(), page.height()])
            .map_err(|error| OpenError::Page(path.to_owned(), error)),
    }
}

/// Keeps memory flat over any number of candidates.
fn drop_idle(entries: &mut Entries, most_bytes: usize) {
    let idle_bytes = |entry: &CacheSlot| match &*entry
        .try_lock()
        .ok()
        .filter(|_| Arc::strong_count(entry) == 1)?
    {
        Some(Decoded { page, .. }) => {
            (Arc::strong_count(page) == 1).then(|| size_of_val(page.texels()))
        }
        None => Some(0),
    };
    if entries.len() > ENTRIES
        || entries.values().filter_map(idle_bytes).sum::<usize>() > most_bytes
    {
        entries.retain(|_, entry| idle_bytes(entry).is_none());
    }
}
