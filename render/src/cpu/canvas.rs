//! A frame buffer that stores only the blocks that were drawn on.

use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::prelude::*;

use super::cover::{Grid, Hit, MOST_HITS, Walk, pixels_in};
use super::flat::Deferred;
use super::skin::Skinner;
use crate::job::{BLOCK_SIDE, Block, Mask, Sprite};
use crate::rules::layer::Tags;
use crate::rules::setup::Triangle;
use crate::rules::skin::{Vertex, facing};
use crate::{Image, Rect, Rgba};

/// What a canvas records beside colour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Planes {
    pub tags: Option<Tags>,
    pub through: bool,
    /// The sprites will be drawn again, so solid ones keep their pixels.
    pub stamps: bool,
}

/// An array of a fixed size, on the heap.
pub(super) struct Slab<T, const N: usize>(pub Box<[T; N]>);

impl<T: Clone + Default, const N: usize> Default for Slab<T, N> {
    fn default() -> Self {
        Self(
            vec![T::default(); N]
                .try_into()
                .unwrap_or_else(|_| unreachable!("the vector has N elements")),
        )
    }
}

/// Each plane is a list of blocks, and `entries` says which of them shows at each position. Entry 0 is blank.
#[derive(Default)]
pub(super) struct Canvas {
    pub grid: Grid,
    pub planes: Planes,
    pub entries: Vec<u32>,
    /// One bit a position: whether its entry is not 0.
    touched: Vec<u64>,
    /// Entries in use. The planes never shrink.
    pub used: usize,
    pub color: Vec<Block>,
    /// One bit a pixel: whether anything with alpha was drawn on it.
    pub drawn: Vec<u16>,
    /// Unused but for entry 0, unless `planes.tags`.
    pub tag: Vec<Block>,
    /// Unused but for entry 0, unless `planes.through`.
    pub through: Vec<Block>,
    /// Grown on demand by solid sprites.
    pub depth: Vec<Block>,
    /// For each position, the pixels that nothing more can show in: beyond the edge, or behind something opaque.
    pub hidden: Vec<u16>,
    /// For each position, the pixels that `mask` leaves showing.
    pub inside: Vec<u16>,
    mask: Option<Arc<Mask>>,
    /// Room for one sprite's vertices, and one triangle's blocks.
    pub vertices: Vec<Vertex>,
    /// Its triangles that may cover a pixel, by number.
    pub survivors: Vec<u32>,
    is_lit: Vec<bool>,
    skinner: Skinner,
    pub hits: Slab<Hit, MOST_HITS>,
    pub deferred: Deferred,
}

thread_local! {
    static IDLE: RefCell<Vec<Canvas>> = const { RefCell::new(Vec::new()) };
}

impl Canvas {
    /// Lends out one of this thread's canvases. Call [`Self::clear`] before drawing.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut canvas = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
        let result = work(&mut canvas);
        canvas.mask = None;
        IDLE.with_borrow_mut(|idle| idle.push(canvas));
        result
    }

    pub fn clear(&mut self, rect: Rect, background: Rgba, planes: Planes) {
        for (&word, entries) in self
            .touched
            .iter()
            .zip(self.entries.as_chunks_mut::<64>().0)
        {
            if word != 0 {
                *entries = [0; 64];
            }
        }
        let grid = Grid::new(rect);
        self.grid = grid;
        self.planes = planes;
        self.mask = None;
        refill(&mut self.touched, grid.positions().div_ceil(64), 0);
        self.entries
            .resize(self.entries.len().max(64 * self.touched.len()), 0);
        self.used = 0;
        self.make_room(1);
        self.tag.resize(self.tag.len().max(1), Block([0; 16]));
        self.through
            .resize(self.through.len().max(1), Block([u32::MAX; 16]));
        self.color[0] = Block([u32::from_le_bytes(background); 16]);
        self.used = 1;
        self.depth.clear();
        refill(&mut self.hidden, grid.positions(), 0);
        if let Some(last_row) = self
            .hidden
            .len()
            .checked_sub(grid.across)
            .filter(|_| !rect.is_empty())
        {
            let beyond_right = !pixels_in(
                Rect {
                    bottom: i32::MAX / 2,
                    ..rect
                },
                grid.corner(grid.across - 1, 0),
            );
            self.hidden[last_row..].fill(!pixels_in(
                Rect {
                    right: i32::MAX / 2,
                    ..rect
                },
                grid.corner(0, last_row / grid.across),
            ));
            self.hidden[grid.across - 1..]
                .iter_mut()
                .step_by(grid.across)
                .for_each(|hidden| *hidden |= beyond_right);
        }
    }

    /// Grows the planes, if need be, to hold this many more entries.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize) {
        let needed = self.used + more;
        if self.color.len() < needed {
            self.color.resize(needed, Block::default());
            self.drawn.resize(needed, 0);
        }
        if self.planes.tags.is_some() && self.tag.len() < needed {
            self.tag.resize(needed, Block([0; 16]));
        }
        if self.planes.through && self.through.len() < needed {
            self.through.resize(needed, Block([u32::MAX; 16]));
        }
    }

    /// Makes an entry the one that shows at a position, and returns the one that did.
    #[inline(always)]
    pub fn show(&mut self, position: usize, entry: usize) -> usize {
        self.touched[position / 64] |= 1 << (position % 64);
        std::mem::replace(&mut self.entries[position], entry as u32) as usize
    }

    /// The entry at a position, which is made on first use.
    #[inline(always)]
    pub fn own_entry(&mut self, position: usize) -> usize {
        if self.entries[position] == 0 {
            let entry = self.used;
            self.make_room(1);
            self.show(position, entry);
            self.color[entry] = self.color[0];
            self.drawn[entry] = 0;
            self.used = entry + 1;
            if self.planes.tags.is_some() {
                self.tag[entry] = self.tag[0];
            }
            if self.planes.through {
                self.through[entry] = self.through[0];
            }
        }
        self.entries[position] as usize
    }

    /// The depths of an entry, which are made on first use.
    #[inline(always)]
    pub fn depth_at(&mut self, entry: usize) -> &mut Block {
        if self.depth.len() <= entry {
            self.depth.resize(entry + 1, Block([i32::MIN as u32; 16]));
        }
        &mut self.depth[entry]
    }

    /// Each position that was drawn on, in ascending order, with its entry.
    #[inline(always)]
    pub fn touched(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut words = self.touched.iter();
        let mut bits = 0u64;
        let mut start = 0usize.wrapping_sub(64);
        std::iter::from_fn(move || {
            while bits == 0 {
                bits = *words.next()?;
                start = start.wrapping_add(64);
            }
            let position = start + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some((position, self.entries[position] as usize))
        })
    }

    /// Fills `vertices`.
    #[inline(always)]
    pub fn skin<S: Simd>(&mut self, simd: S, sprite: &Sprite) {
        self.skinner.skin(simd, sprite, &mut self.vertices);
        if sprite.paint.surface.is_some() {
            refill(&mut self.is_lit, sprite.vertex_count(), false);
        }
    }

    /// Fills the start of `survivors`, and says how far. Three in four triangles of a model face away or miss every
    /// pixel's centre, in no order that a branch could guess.
    #[inline(always)]
    pub fn cull(&mut self, sprite: &Sprite) -> usize {
        let triangles = sprite.triangles();
        let room = self.survivors.len().max(triangles.len());
        self.survivors.resize(room, 0);
        let mut count = 0;
        for (index, &corners) in triangles.iter().enumerate() {
            self.survivors[count] = index as u32;
            let survives = Triangle::survives(sprite, corners, &self.vertices, self.grid.rect);
            count += usize::from(survives);
        }
        count
    }

    /// Lights a solid triangle's corners. Most triangles cover no pixel, so this waits until one does.
    #[inline(never)]
    pub fn light(&mut self, sprite: &Sprite, corners: [u32; 3]) {
        for corner in corners.map(|corner| corner as usize) {
            if !std::mem::replace(&mut self.is_lit[corner], true) {
                self.vertices[corner].facing = facing(sprite, corner);
            }
        }
    }

    /// Fills `inside`, except on pixels that are hidden.
    #[inline(always)]
    pub fn fill_mask<S: Simd>(&mut self, simd: S, mask: &Arc<Mask>) {
        if self
            .mask
            .as_ref()
            .is_some_and(|filled| Arc::ptr_eq(filled, mask))
        {
            return;
        }
        self.mask = Some(mask.clone());
        refill(
            &mut self.inside,
            self.grid.positions(),
            if mask.inverse { u16::MAX } else { 0 },
        );
        self.skin(simd, &mask.fan);
        for &corners in mask.fan.triangles() {
            let Some(triangle) = Triangle::new(&mask.fan, corners, &self.vertices, self.grid.rect)
            else {
                continue;
            };
            let mut walk = Walk::new(&triangle, self.grid);
            while !walk.is_done() {
                for &mut hit in walk.advance(simd, &self.hidden, &mut self.hits.0) {
                    self.inside[self.grid.position(hit)] ^= hit.covered;
                }
            }
        }
    }

    /// A plane by rows.
    pub fn rows(&self, plane: &[Block]) -> Vec<Rgba> {
        let Grid { rect, across } = self.grid;
        let width = rect.width();
        let mut pixels = Vec::with_capacity(rect.area());
        for (row, entries) in (0..rect.height())
            .step_by(BLOCK_SIDE)
            .zip(self.entries.chunks(across.max(1)))
        {
            // Each band is blanked just before it is filled, while it is in the cache.
            let start = pixels.len();
            let height = BLOCK_SIDE.min(rect.height() - row);
            pixels.resize(start + width * height, plane[0].0[0].to_ne_bytes());
            let band = &mut pixels[start..];
            for (column, &entry) in entries.iter().enumerate().filter(|one| *one.1 != 0) {
                let left = BLOCK_SIDE * column;
                let runs: &[[Rgba; BLOCK_SIDE]; BLOCK_SIDE] =
                    bytemuck::cast_ref(&plane[entry as usize].0);
                if height == BLOCK_SIDE && left + BLOCK_SIDE <= width {
                    for (line, run) in runs.iter().enumerate() {
                        band[line * width + left..][..BLOCK_SIDE].copy_from_slice(run);
                    }
                } else {
                    for (line, run) in band.chunks_mut(width).zip(runs) {
                        line[left..]
                            .iter_mut()
                            .zip(run)
                            .for_each(|(to, from)| *to = *from);
                    }
                }
            }
        }
        pixels
    }

    pub fn to_image(&self) -> Image {
        Image::from_pixels(self.grid.rect, self.rows(&self.color))
    }
}

fn refill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}
