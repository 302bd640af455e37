//! A frame as its hash.

use crate::{Image, Rgba};

/// What a frame looks like, in a few bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameDigest {
    pub(crate) hash: [u8; 16],
    /// Whether any pixel differs from the background.
    pub has_ink: bool,
}

impl FrameDigest {
    pub(crate) fn of(image: &Image, background: Rgba) -> Self {
        Self {
            hash: image.hash(),
            has_ink: image.pixels().iter().any(|&pixel| pixel != background),
        }
    }

    /// As [`Image::digest`] spells it.
    pub fn to_hex(self) -> String {
        hex::encode(self.hash)
    }
}
