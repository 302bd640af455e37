//! The planes that drawing fills.

use crate::{Image, Rect, Rgba};

/// What [`Layer::tag`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tags {
    Parts,
    /// Through all the sprites, in order.
    Triangles,
}

/// Drawn sprites, by rows. Over a colour `c` they would give `color + through·c`, had they been drawn on nothing.
#[derive(Debug)]
pub(crate) struct Layer {
    pub rect: Rect,
    pub color: Vec<Rgba>,
    /// How much of each channel gets through; the fourth is the product of (1 − alpha), whatever the blend modes.
    pub through: Vec<Rgba>,
    /// 1 more than the last part or triangle that drew with any alpha; 0 for none.
    pub tag: Vec<u32>,
}

impl Layer {
    pub fn into_image(self) -> Image {
        let mut image = Image::filled(self.rect.width() as u32, self.rect.height() as u32, [0; 4]);
        image.pixels_mut().copy_from_slice(&self.color);
        image
    }
}
