//! The largest skeleton that is read. Every limit is far above real use.

use crate::error::Result;
use crate::{ErrorKind, SpineError};

/// Bones in a skeleton.
pub const MAX_BONES: usize = 8192;
/// Slots in a skeleton.
pub const MAX_SLOTS: usize = 8192;
/// Constraints in a skeleton.
pub const MAX_CONSTRAINTS: usize = 2048;
/// Vertices in one attachment.
pub const MAX_VERTICES: usize = 65_536;
/// Keys in one timeline.
pub const MAX_KEYS: usize = 1 << 20;
/// Frames in one sequence.
pub const MAX_SEQUENCE_FRAMES: usize = 10_000;
/// Width that a sequence pads its numbers to.
pub const MAX_SEQUENCE_DIGITS: usize = 32;
/// Steps a second of a physics constraint.
pub const MAX_PHYSICS_FPS: usize = 1000;
/// Bytes in a string that a binary file shares between objects.
pub const MAX_SHARED_STRING: usize = 1024;
/// Bytes of those strings over all their uses, each of which is a copy.
pub const MAX_SHARED_BYTES: usize = 1 << 27;
/// Objects in a JSON file, counted as its opening braces before anything is parsed.
pub const MAX_JSON_OBJECTS: usize = 2_000_000;
/// Warnings kept for one file.
pub const MAX_WARNINGS: usize = 100;

pub(crate) fn at_most(count: usize, limit: usize, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(SpineError::new(
        ErrorKind::Limit,
        format!("it has {count} {what}; the limit is {limit}"),
    ))
}
