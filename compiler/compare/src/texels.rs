//! Images that are compared by their texels, however they are encoded.

use std::cell::RefCell;
use std::collections::HashMap;

use image::{DynamicImage, ImageBuffer, Pixel, Rgba};
use serde_json::{Value, json};

use crate::difference::Difference;
use crate::list::Tally;

/// An image file. It is decoded only if the other side's bytes differ.
pub struct EncodedImage {
    bytes: Vec<u8>,
    digest: blake3::Hash,
    /// By the other image's digest, since many materials may share the pair.
    compared: RefCell<HashMap<blake3::Hash, Option<Difference>>>,
}

impl EncodedImage {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            digest: blake3::hash(&bytes),
            bytes,
            compared: RefCell::default(),
        }
    }

    pub fn shown(&self) -> Value {
        shown_bytes(&self.bytes)
    }

    pub fn difference(&self, new: &Self) -> Option<Difference> {
        if self.digest == new.digest {
            return None;
        }
        let mut compared = self.compared.borrow_mut();
        let known = compared
            .entry(new.digest)
            .or_insert_with(|| self.decoded_difference(new));
        known.clone()
    }

    fn decoded_difference(&self, new: &Self) -> Option<Difference> {
        let [Ok(old_image), Ok(new_image)] =
            [self, new].map(|side| image::load_from_memory(&side.bytes))
        else {
            return Some(Difference::abrupt(self.shown(), new.shown()));
        };
        let images = [old_image, new_image];
        let [old_size, new_size] = images
            .each_ref()
            .map(|image| [image.width(), image.height()]);
        if old_size != new_size {
            return Some(Difference::abrupt(
                json!({"size": old_size}),
                json!({"size": new_size}),
            ));
        }
        let is_deep =
            |image: &DynamicImage| image.color().bytes_per_pixel() > image.color().channel_count();
        if images.iter().any(is_deep) {
            of_texels(&images.map(DynamicImage::into_rgba16), u16::MAX)
        } else {
            of_texels(&images.map(DynamicImage::into_rgba8), u8::MAX)
        }
    }
}

/// Stands for bytes that cannot be looked into.
pub fn shown_bytes(bytes: &[u8]) -> Value {
    json!({"bytes": bytes.len(), "blake3": blake3::hash(bytes).to_hex()[..32]})
}

/// The greatest difference in any channel, 0 to 1.
pub fn texel_gap<T: Copy + Into<f64>>(old: [T; 4], new: [T; 4], full: T) -> f64 {
    let gaps = old
        .into_iter()
        .zip(new)
        .map(|(a, b)| (a.into() - b.into()).abs());
    gaps.fold(0.0, f64::max) / full.into()
}

fn of_texels<T>([old, new]: &[ImageBuffer<Rgba<T>, Vec<T>>; 2], full: T) -> Option<Difference>
where
    T: image::Primitive + Into<f64> + serde::Serialize,
    Rgba<T>: Pixel<Subpixel = T>,
{
    let mut tally = Tally::default();
    for ((x, y, before), after) in old.enumerate_pixels().zip(new.pixels()) {
        if before.0 != after.0 {
            tally.count([x, y], texel_gap(before.0, after.0, full));
        }
    }
    tally.difference(old.pixels().len(), "texels", |[x, y]| {
        [old, new].map(|side| json!(side[(x, y)].0))
    })
}
