//! Device memory that outlasts a submission, so that each thing is uploaded once.

use std::any::Any;
use std::hash::Hash;
use std::sync::Weak;

use foldhash::HashMap;
use wgpu::BufferUsages as Usage;

use super::{Connection, Recording, buffer};
use crate::RenderError;

/// The smallest pool, in words.
const LEAST_WORDS: usize = 1 << 20;

/// Something to keep on the device.
pub(super) struct Upload<'a, K> {
    pub key: K,
    /// Whole words, stored end to end.
    pub parts: Vec<&'a [u8]>,
    /// While this lives, the key is likely to be asked for again.
    pub owner: Weak<dyn Any + Send + Sync>,
}

impl<K> Upload<'_, K> {
    fn words(&self) -> usize {
        self.parts.iter().map(|part| part.len() / 4).sum()
    }
}

struct Allocation {
    offset: usize,
    words: usize,
    owner: Weak<dyn Any + Send + Sync>,
}

/// An append-only store. When it is full it grows, or if it is mostly stale or the adapter has no memory to spare, it
/// starts afresh. Submissions run in order, so those in flight have read what is then written over.
pub(super) struct Pool<K> {
    /// What it holds, for messages.
    name: &'static str,
    bank_words: usize,
    most_banks: usize,
    /// One buffer, or several of `bank_words` each.
    pub banks: Vec<wgpu::Buffer>,
    used: usize,
    entries: HashMap<K, Allocation>,
}

impl<K: Hash + Eq + Clone> Pool<K> {
    pub fn new(name: &'static str, bank_words: usize, most_banks: usize) -> Self {
        Self {
            name,
            bank_words,
            most_banks,
            banks: Vec::new(),
            used: 0,
            entries: HashMap::default(),
        }
    }

    /// Makes sure that all the uploads, whose keys differ, are present.
    pub fn place(
        &mut self,
        connection: &Connection,
        recording: &mut Recording<'_>,
        uploads: &[Upload<'_, K>],
    ) -> Result<(), RenderError> {
        let needed: usize = uploads.iter().map(Upload::words).sum();
        if needed > self.most_banks * self.bank_words {
            return Err(RenderError::OverAdapterLimit(self.name));
        }
        let mut missing = 0;
        for upload in uploads {
            match self.entries.get_mut(&upload.key) {
                Some(entry) => entry.owner = upload.owner.clone(),
                None => missing += upload.words(),
            }
        }
        let wished = self.used + missing;
        let has_room =
            self.holds(wished) || !self.is_stale() && self.grow(connection, recording, wished);
        if !has_room {
            self.used = 0;
            self.entries.clear();
            if !self.holds(needed) && !self.grow(connection, recording, needed) {
                return Err(connection.health.fail("it ran out of memory"));
            }
        }
        uploads
            .iter()
            .for_each(|upload| self.store(&connection.queue, upload));
        Ok(())
    }

    /// Where something that has just been placed lies.
    pub fn offset(&self, key: &K) -> u32 {
        self.entries[key].offset as u32
    }

    fn holds(&self, words: usize) -> bool {
        let capacity: u64 = self.banks.iter().map(|bank| bank.size() / 4).sum();
        !self.banks.is_empty() && words as u64 <= capacity
    }

    fn is_stale(&self) -> bool {
        let live = self
            .entries
            .values()
            .filter(|one| one.owner.strong_count() > 0);
        2 * live.map(|one| one.words).sum::<usize>() < self.used
    }

    /// Makes room for so many words, and keeps what it has where it is. False if the adapter cannot.
    fn grow(
        &mut self,
        connection: &Connection,
        recording: &mut Recording<'_>,
        words: usize,
    ) -> bool {
        let count = words.div_ceil(self.bank_words).max(1);
        if count > self.most_banks {
            return false;
        }
        let size = words
            .max(LEAST_WORDS)
            .next_power_of_two()
            .min(self.bank_words);
        let is_full_size = |bank: &&wgpu::Buffer| bank.size() == 4 * size as u64;
        let mut banks = Vec::from_iter(self.banks.iter().filter(is_full_size).cloned());
        let usage = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        let scope = connection
            .device
            .push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        banks.resize_with(count, || buffer(&connection.device, size, usage));
        if pollster::block_on(scope.pop()).is_some() {
            return false;
        }
        if let Some(old) = self.banks.first().filter(|old| !is_full_size(old)) {
            let bytes = 4 * self.used as u64;
            recording.copy(|encoder| encoder.copy_buffer_to_buffer(old, 0, &banks[0], 0, bytes));
        }
        self.banks = banks;
        true
    }

    fn store(&mut self, queue: &wgpu::Queue, upload: &Upload<'_, K>) {
        if self.entries.contains_key(&upload.key) {
            return;
        }
        let allocation = Allocation {
            offset: self.used,
            words: upload.words(),
            owner: upload.owner.clone(),
        };
        self.entries.insert(upload.key.clone(), allocation);
        for mut bytes in upload.parts.iter().copied() {
            while !bytes.is_empty() {
                let bank = self.used / self.bank_words;
                let within = self.used % self.bank_words;
                let (now, later) = bytes.split_at(bytes.len().min(4 * (self.bank_words - within)));
                queue.write_buffer(&self.banks[bank], 4 * within as u64, now);
                self.used += now.len() / 4;
                bytes = later;
            }
        }
    }
}
