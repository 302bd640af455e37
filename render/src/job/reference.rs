//! A reference frame, stored so that its blank parts cost nothing.

use std::array::from_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};

use super::Score;
use crate::{Image, Rect, Rgba};

/// A pixel is ink if some channel differs from the background by more than this.
pub const BACKGROUND_TOLERANCE: u8 = rigfarm_shaders::BACKGROUND_TOLERANCE as u8;

/// Pixels along each side of a [`Block`].
pub(crate) const BLOCK_SIDE: usize = 4;

/// 4×4 pixels by rows: one cache line, and one 512-bit register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [u32; 16]);

/// A picture to measure against. Clones share its pixels, and a GPU keeps one copy of them between calls.
#[derive(Clone, Debug)]
pub struct Reference(pub(crate) Arc<Stored>);

#[derive(Debug)]
pub(crate) struct Stored {
    /// Tells references apart in a device's memory.
    pub id: u64,
    pub rect: Rect,
    pub background: Rgba,
    /// For each block position, by rows, an index into `blocks`. Indices other than 0 ascend.
    pub index: Vec<u32>,
    /// Block 0 is all background. A pixel's fourth byte is its largest channel difference from the background.
    pub blocks: Vec<Block>,
    /// Holds every pixel that differs from the background.
    pub bounds: Rect,
    /// The score of a frame that draws nothing.
    pub blank: Score,
}

impl Reference {
    /// Prepares a picture whose empty parts have the colour `background`. Alpha is not read: [`Image::flatten`] first.
    pub fn new(image: &Image, background: Rgba) -> Self {
        let rect = image.rect();
        let [r, g, b, _] = background;
        let empty = Block([u32::from_le_bytes([r, g, b, 0]); 16]);
        let across = rect.width().div_ceil(BLOCK_SIDE);
        let mut stored = Stored {
            id: Stored::new_id(),
            rect,
            background,
            index: vec![0; across * rect.height().div_ceil(BLOCK_SIDE)],
            blocks: vec![empty],
            bounds: Rect::default(),
            blank: Score::default(),
        };
        let mut inked = vec![false; across];
        for (block_row, rows) in image
            .pixels()
            .chunks(BLOCK_SIDE * rect.width().max(1))
            .enumerate()
        {
            inked.fill(false);
            for row in rows.chunks(rect.width()) {
                let (whole, rest) = row.as_chunks::<BLOCK_SIDE>();
                inked
                    .iter_mut()
                    .zip(whole)
                    .for_each(|(inked, run)| *inked |= *run != [background; BLOCK_SIDE]);
                inked[across - 1] |= rest.iter().any(|&pixel| pixel != background);
            }
            for column in (0..across).filter(|&column| inked[column]) {
                stored.index[block_row * across + column] = stored.blocks.len() as u32;
                stored.add_block(
                    image,
                    empty,
                    (column * BLOCK_SIDE) as i32,
                    (block_row * BLOCK_SIDE) as i32,
                );
            }
        }
        stored.blocks.shrink_to_fit();
        Self(Arc::new(stored))
    }

    /// Its pixels.
    pub fn rect(&self) -> Rect {
        self.0.rect
    }

    /// The colour of its empty parts.
    pub fn background(&self) -> Rgba {
        self.0.background
    }

    /// A rectangle that holds every pixel that differs from the background.
    pub fn bounds(&self) -> Rect {
        self.0.bounds
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0.index[..]) + size_of_val(&self.0.blocks[..])
    }

    /// Red, green, blue, and the largest of their differences from the background. Outside the frame is background.
    #[inline]
    pub fn pixel(&self, x: i32, y: i32) -> [u8; 4] {
        let stored = &*self.0;
        if !stored.rect.contains(x, y) {
            return stored.blocks[0].0[0].to_le_bytes();
        }
        let x = x as usize;
        let y = y as usize;
        let block = stored.index[y / BLOCK_SIDE * stored.blocks_across() + x / BLOCK_SIDE];
        stored.blocks[block as usize].0[y % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE].to_le_bytes()
    }

    /// [`Self::pixel`] for all of a rectangle, by rows.
    pub fn pixels(&self, rect: Rect) -> Vec<[u8; 4]> {
        let stored = &*self.0;
        let inked = rect.meet(self.bounds());
        let mut pixels = vec![stored.blocks[0].0[0]; rect.area()];
        if inked.is_empty() {
            return pixels.into_iter().map(u32::to_le_bytes).collect();
        }
        let blocks =
            |from: i32, to: i32| from as usize / BLOCK_SIDE..(to as usize).div_ceil(BLOCK_SIDE);
        let columns = blocks(inked.left, inked.right);
        let mut band: [Vec<[u32; BLOCK_SIDE]>; BLOCK_SIDE] =
            from_fn(|_| vec![[0; BLOCK_SIDE]; columns.len()]);
        for row in blocks(inked.top, inked.bottom) {
            for (at, &block) in stored.index[row * stored.blocks_across()..][columns.clone()]
                .iter()
                .enumerate()
            {
                let runs = stored.blocks[block as usize].0.as_chunks().0;
                band.iter_mut()
                    .zip(runs)
                    .for_each(|(line, &run)| line[at] = run);
            }
            for (y, line) in ((row * BLOCK_SIDE) as i32..)
                .zip(&band)
                .filter(|(y, _)| inked.rows().contains(y))
            {
                let run = &line.as_flattened()[inked.left as usize % BLOCK_SIDE..][..inked.width()];
                pixels[rect.index(inked.left, y)..][..run.len()].copy_from_slice(run);
            }
        }
        pixels.into_iter().map(u32::to_le_bytes).collect()
    }

    /// The picture again, opaque.
    pub fn to_image(&self) -> Image {
        let mut pixels = self.pixels(self.rect());
        pixels
            .iter_mut()
            .for_each(|pixel| *pixel = (u32::from_le_bytes(*pixel) | 255 << 24).to_le_bytes());
        Image::from_pixels(self.rect(), pixels)
    }
}

impl Stored {
    pub(super) fn new_id() -> u64 {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        NEXT_ID.fetch_add(1, Ordering::Relaxed)
    }

    #[inline]
    pub fn blocks_across(&self) -> usize {
        self.rect.width().div_ceil(BLOCK_SIDE)
    }

    fn add_block(&mut self, image: &Image, mut block: Block, left: i32, top: i32) {
        let square = Rect {
            left,
            top,
            right: left + BLOCK_SIDE as i32,
            bottom: top + BLOCK_SIDE as i32,
        };
        let inside = square.meet(self.rect);
        let mut pixels = [self.background; 16];
        let background = self.background;
        for (y, run) in inside.rows().zip(pixels.as_chunks_mut::<BLOCK_SIDE>().0) {
            let source = &image.pixels()[self.rect.index(left, y)..];
            match source
                .first_chunk()
                .filter(|_| inside.width() == BLOCK_SIDE)
            {
                Some(whole) => *run = *whole,
                None => run[..inside.width()].copy_from_slice(&source[..inside.width()]),
            }
        }
        // Whole words and no branches, so that the compiler takes several pixels at a time.
        let words: [u32; 16] = bytemuck::cast(pixels);
        let background = u32::from_ne_bytes(background);
        let mut frame_delta = 0u32;
        let mut ink_delta = 0u32;
        let mut ink_pixels = 0u32;
        for (stored, word) in block.0.iter_mut().zip(words) {
            let word = u32::from_le(word);
            let background = u32::from_le(background);
            let apart = |shift: u32| {
                ((word >> shift & 255) as i32).abs_diff((background >> shift & 255) as i32)
            };
            let step = apart(0).max(apart(8)).max(apart(16));
            let delta = apart(0) + apart(8) + apart(16);
            let ink = u32::from(step > u32::from(BACKGROUND_TOLERANCE));
            *stored = word & 0xFF_FFFF | step << 24;
            frame_delta += delta;
            ink_delta += delta & ink.wrapping_neg();
            ink_pixels += ink;
        }
        self.blank = self
            .blank
            .changed_by([ink_delta, frame_delta, ink_pixels, 0].map(i64::from));
        self.blank.reference_pixels += u64::from(ink_pixels);
        self.bounds = self.bounds.join(inside);
        self.blocks.push(block);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rectangle_reads_as_its_pixels_do_one_by_one() {
        let mut image = Image::filled(23, 14, [9, 9, 9, 255]);
        let inked = Rect {
            left: 5,
            top: 6,
            right: 23,
            bottom: 11,
        };
        inked
            .pixels()
            .for_each(|(x, y)| image.set(x, y, [10 * x as u8, 20 * y as u8, 0, 255]));
        let reference = Reference::new(&image, [9, 9, 9, 255]);
        for rect in [
            inked,
            inked.grown(-1),
            inked.grown(9),
            Rect::pixel(1, 1),
            Rect::pixel(-4, 7),
            Rect::default(),
        ] {
            assert_eq!(
                reference.pixels(rect),
                Vec::from_iter(rect.pixels().map(|(x, y)| reference.pixel(x, y)))
            );
        }
        assert_eq!(reference.to_image(), image);
    }
}
