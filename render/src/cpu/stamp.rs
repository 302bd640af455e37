//! An opaque solid sprite, drawn once and kept as pixels.
//!
//! A check draws each part again for every part that it touches, and at the usual sizes a part has more triangles than
//! pixels. Of equal depths the first wins, so laying down what a sprite gives alone is the same as painting it.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16, u32x16};
use rigfarm_shot::Blend;

use super::Cpu;
use super::canvas::{Canvas, Planes};
use super::lanes::{bits, load, store_where};
use crate::Rect;
use crate::job::{BLOCK_SIDE, Sprite};
use crate::rules::layer::Tags;

/// A sprite is kept if its box has at most this many pixels for each triangle. A pixel takes 12 bytes.
const MOST_PIXELS_A_TRIANGLE: usize = 16;
/// The depth where nothing is drawn.
const FARTHEST: u32 = i32::MIN as u32;

/// Each plane has a value for each pixel of `rect`, by rows.
#[derive(Debug)]
pub(crate) struct Stamp {
    /// Holds every block, on any grid, that the sprite touches.
    rect: Rect,
    color: Vec<u32>,
    depth: Vec<u32>,
    /// The triangle that shows, counted from 0.
    triangle: Vec<u32>,
}

impl Cpu {
    /// A sprite's stamp, if it has one, or `is_kept` and would repay one. An occluder shares that of its sprite.
    pub(super) fn stamp<'s>(&self, sprite: &'s Sprite, is_kept: bool) -> Option<&'s Stamp> {
        let kept = sprite.stamp.as_ref()?;
        if is_kept && !sprite.is_occluder() {
            kept.get_or_init(|| self.make_stamp(sprite));
        }
        kept.get()?.as_ref()
    }

    fn make_stamp(&self, sprite: &Sprite) -> Option<Stamp> {
        let is_opaque =
            sprite.paint.surface?.cutoff.is_some() && sprite.paint.blend == Blend::Normal;
        if !is_opaque || sprite.mask.is_some() {
            return None;
        }
        if sprite.bounds().area() > MOST_PIXELS_A_TRIANGLE * sprite.triangles().len() {
            return None;
        }
        let rect = sprite.bounds().grown(BLOCK_SIDE as i32 - 1);
        if rect.width().max(rect.height()) > crate::MAX_FRAME_SIDE as usize {
            return None;
        }
        let planes = Planes {
            tags: Some(Tags::Triangles),
            ..Planes::default()
        };
        Canvas::with(|canvas| {
            canvas.clear(rect, [0; 4], planes);
            self.paint(canvas, sprite, 0);
            // Every entry has a depth then, the blank one included.
            canvas.depth_at(canvas.used - 1);
            let rows =
                |plane| Vec::from_iter(canvas.rows(plane).into_iter().map(u32::from_le_bytes));
            Some(Stamp {
                rect,
                color: rows(&canvas.color),
                depth: rows(&canvas.depth),
                triangle: rows(&canvas.tag),
            })
        })
    }
}

/// The block of a plane whose top-left pixel is at an index.
#[inline(always)]
fn block<S: Simd>(simd: S, plane: &[u32], at: usize, width: usize) -> u32x16<S> {
    let mut lines = [[0; BLOCK_SIDE]; BLOCK_SIDE];
    for row in 0..BLOCK_SIDE {
        lines[row].copy_from_slice(&plane[at + row * width..][..BLOCK_SIDE]);
    }
    u32x16::load_array(simd, bytemuck::cast(lines))
}

/// All that painting the sprite would do.
#[inline(always)]
pub(super) fn lay<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    stamp: &Stamp,
    sprite: &Sprite,
    first_tag: u32,
) {
    let grid = canvas.grid;
    let width = stamp.rect.width();
    let within = sprite.bounds().meet(grid.rect);
    if within.is_empty() {
        return;
    }
    let (columns, rows) = grid.span(within);
    for row in rows {
        for column in columns.clone() {
            let (x, y) = grid.corner(column, row);
            let at = stamp.rect.index(x, y);
            let position = row * grid.across + column;
            let depths = block(simd, &stamp.depth, at, width);
            let covered = !(bits(depths.simd_eq(FARTHEST)) | canvas.hidden[position]);
            if covered == 0 {
                continue;
            }
            let entry = canvas.own_entry(position);
            let nearest = canvas.depth_at(entry);
            let is_nearer = depths
                .bitcast::<i32x16<S>>()
                .simd_gt(load(simd, nearest).bitcast::<i32x16<S>>());
            let shown = is_nearer & mask32x16::from_bitmask(simd, covered.into());
            store_where(shown, depths, nearest);
            if sprite.is_occluder() {
                continue;
            }
            let colors = block(simd, &stamp.color, at, width);
            store_where(shown, colors, &mut canvas.color[entry]);
            canvas.drawn[entry] |= bits(shown);
            if let Some(tags) = canvas.planes.tags {
                let tag = match tags {
                    Tags::Parts => u32x16::splat(simd, 1 + sprite.part as u32),
                    Tags::Triangles => block(simd, &stamp.triangle, at, width) + first_tag,
                };
                store_where(shown, tag, &mut canvas.tag[entry]);
            }
            if canvas.planes.through {
                store_where(shown, u32x16::splat(simd, 0), &mut canvas.through[entry]);
            }
        }
    }
}
