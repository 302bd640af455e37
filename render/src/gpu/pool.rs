//! Device memory that outlasts a submission: pages and references are uploaded once.

use std::any::Any;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Weak;

/// The smallest pool, in words.
const LEAST_WORDS: usize = 1 << 20;

/// Something to keep on the device.
pub(super) struct Upload<'a, K> {
    pub key: K,
    /// Whole words, stored end to end.
    pub parts: [&'a [u8]; 2],
    /// Once this is gone, nothing will ask for the key again.
    pub owner: Weak<dyn Any + Send + Sync>,
}

impl<K> Upload<'_, K> {
    fn words(&self) -> usize {
        (self.parts[0].len() + self.parts[1].len()) / 4
    }
}

#[derive(Debug)]
struct Allocation {
    offset: usize,
    words: usize,
    owner: Weak<dyn Any + Send + Sync>,
}

/// An append-only store. When it is full a new one takes its place, and submissions in flight keep the old alive.
#[derive(Debug)]
pub(super) struct Pool<K> {
    bank_words: usize,
    most_banks: usize,
    /// One buffer, or several of `bank_words` each.
    pub banks: Vec<wgpu::Buffer>,
    capacity: usize,
    used: usize,
    entries: HashMap<K, Allocation>,
}

impl<K: Hash + Eq + Clone> Pool<K> {
    pub fn new(bank_words: usize, most_banks: usize) -> Self {
        Self {
            bank_words,
            most_banks,
            banks: Vec::new(),
            capacity: 0,
            used: 0,
            entries: HashMap::new(),
        }
    }

    /// Makes sure that all the uploads are present, and gives their offsets. `None` if they cannot be at once.
    pub fn place(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        uploads: &[Upload<'_, K>],
    ) -> Option<Vec<u32>> {
        let missing: usize = uploads
            .iter()
            .filter(|one| !self.entries.contains_key(&one.key))
            .map(Upload::words)
            .sum();
        if self.banks.is_empty() || self.used + missing > self.capacity {
            self.renew(device, uploads.iter().map(Upload::words).sum(), missing)?;
        }
        Some(
            uploads
                .iter()
                .map(|upload| self.store(queue, upload) as u32)
                .collect(),
        )
    }

    fn renew(&mut self, device: &wgpu::Device, needed: usize, missing: usize) -> Option<()> {
        let banks = needed
            .div_ceil(self.bank_words)
            .max(self.banks.len())
            .max(1);
        if banks > self.most_banks {
            return None;
        }
        // Room for twice what is still in use, so that a stream of short-lived entries does not make it grow.
        let live: usize = self
            .entries
            .values()
            .filter(|one| one.owner.strong_count() > 0)
            .map(|one| one.words)
            .sum();
        let wished = (2 * (live + missing)).max(needed).max(LEAST_WORDS);
        let words = if banks > 1 {
            self.bank_words
        } else {
            wished.next_power_of_two().min(self.bank_words)
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        self.banks = (0..banks)
            .map(|_| super::device::buffer(device, words, usage))
            .collect();
        self.capacity = banks * words;
        self.used = 0;
        self.entries.clear();
        Some(())
    }

    fn store(&mut self, queue: &wgpu::Queue, upload: &Upload<'_, K>) -> usize {
        if let Some(entry) = self.entries.get_mut(&upload.key) {
            entry.owner = upload.owner.clone();
            return entry.offset;
        }
        let offset = self.used;
        for mut bytes in upload.parts {
            while !bytes.is_empty() {
                let bank = self.used / self.bank_words;
                let within = self.used % self.bank_words;
                let (now, later) = bytes.split_at(bytes.len().min(4 * (self.bank_words - within)));
                queue.write_buffer(&self.banks[bank], 4 * within as u64, now);
                self.used += now.len() / 4;
                bytes = later;
            }
        }
        self.entries.insert(
            upload.key.clone(),
            Allocation {
                offset,
                words: upload.words(),
                owner: upload.owner.clone(),
            },
        );
        offset
    }
}
