//! How alike two rigs are, without comparing them.

use serde::{Deserialize, Serialize};

use crate::Rig;

/// The names in a rig, hashed: 4 bytes each. It needs no art, and is the same on every machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(Vec<u32>);

impl Fingerprint {
    /// The [`Self::similarity`] from which one rig is probably the other, edited: they share half of all their names.
    pub const SAME_RIG: f64 = 0.5;

    /// Takes a rig's fingerprint.
    pub fn of(rig: Rig<'_>) -> Self {
        let mut words = Vec::new();
        let mut add = |kind: &str, name: &str| words.push(format!("{kind} {name}"));
        match rig {
            Rig::Spine(data, _) => {
                data.bones.iter().for_each(|one| add("bone", &one.name));
                data.slots.iter().for_each(|one| add("slot", &one.name));
                data.attachments
                    .iter()
                    .for_each(|one| add("attachment", &one.name));
                data.animations
                    .iter()
                    .for_each(|one| add("animation", &one.name));
            }
            Rig::Gltf(model) => {
                model.nodes().iter().for_each(|one| add("node", &one.name));
                model
                    .animations()
                    .iter()
                    .for_each(|one| add("clip", &one.name));
            }
        }
        Self::of_words(words)
    }

    pub(crate) fn of_words(words: Vec<String>) -> Self {
        let hash = |word: &String| {
            let [a, b, c, d, ..] = *blake3::hash(word.as_bytes()).as_bytes();
            u32::from_le_bytes([a, b, c, d])
        };
        let mut hashes: Vec<u32> = words.iter().map(hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    /// The share of all their names that both have, 0 to 1.
    pub fn similarity(&self, other: &Self) -> f64 {
        let mut theirs = other.0.iter().peekable();
        let mut shared = 0;
        for hash in &self.0 {
            while theirs.next_if(|&their| their < hash).is_some() {}
            shared += usize::from(theirs.next_if_eq(&hash).is_some());
        }
        match self.0.len() + other.0.len() - shared {
            0 => 1.0,
            all => shared as f64 / all as f64,
        }
    }
}
