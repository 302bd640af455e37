//! Summing losses where only the sum is wanted. Table lookups then need not go back into a vector.

use std::sync::LazyLock;

use crate::job::LOSS_TABLE;

/// A power of two that holds the table, so that masking an index takes the place of a bounds check.
const ENTRIES: usize = 1 << 13;

static LOSSES: LazyLock<Box<[u16; ENTRIES]>> = LazyLock::new(|| {
    let mut losses = Box::new([0; ENTRIES]);
    for (at, &entry) in LOSS_TABLE.iter().enumerate() {
        losses[at] = entry as u16;
    }
    losses
});

/// The losses at some places of the table, added up. There must be under 2^19.
#[inline(always)]
pub(super) fn total<'a>(indices: impl Iterator<Item = &'a u32>) -> u32 {
    let losses = &**LOSSES;
    indices
        .map(|&index| u32::from(losses[index as usize % ENTRIES]))
        .sum()
}
