//! Drawing flat sprites from the front, so that what lies behind an opaque texel is never sampled.
//!
//! 1. [`gather`] walks a sprite's triangles and notes each pixel's place in the page. Triangles that share a block but
//!    no pixel share one *spot*, so small triangles do not leave lanes idle.
//! 2. [`shade`] samples each spot into a *layer*: one block of source colour. Its opaque pixels become hidden.
//! 3. [`blend`] lays the layers down from the back, in the order and with the rounding that the rules give.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use rigfarm_shot::Blend;

use super::canvas::{Canvas, Slab};
use super::cover::{MOST_HITS, Walk, clip};
use super::lanes::{Colors, Tint, bits, load, store_where};
use super::texture::{Coordinates, Quads, Texture};
use crate::job::{Block, Sprite};
use crate::rules::layer::Tags;
use crate::rules::setup::Triangle;

/// Spots are shaded once there are this many, while they are still in the cache.
const ENOUGH_SPOTS: usize = 1024;
const MOST_SPOTS: usize = 2 * MOST_HITS;
/// Spots whose texels are read together.
const FETCHED: usize = 8;
/// Layers beyond one a position that may be kept: 16 MiB of colour.
const SPARE_LAYERS: usize = 1 << 18;

#[derive(Clone, Copy, Default)]
struct Spot {
    position: u32,
    covered: u16,
}

#[derive(Clone, Copy, Default)]
struct Layer {
    position: u32,
    mode: Blend,
}

/// The work that a canvas has put off.
#[derive(Default)]
pub(super) struct Deferred {
    spots: Slab<Spot, MOST_SPOTS>,
    /// For each spot, u and v.
    places: Slab<[Block; 2], MOST_SPOTS>,
    /// For each spot, if triangles are tagged.
    tags: Vec<Block>,
    count: usize,
    /// For each position, its latest spot. A stale entry gives itself away, so they are never cleared.
    latest: Vec<u16>,
    /// One for each entry of the canvas, and so front to back.
    layers: Vec<Layer>,
}

pub(super) fn begin(canvas: &mut Canvas) {
    let deferred = &mut canvas.deferred;
    deferred.count = 0;
    deferred
        .latest
        .resize(deferred.latest.len().max(canvas.grid.positions()), 0);
    if canvas.planes.tags == Some(Tags::Triangles) {
        deferred.tags.resize(MOST_SPOTS, Block::default());
    }
}

/// Draws a sprite behind those drawn so far. Its clip, if it has one, must have been filled. `first_tag` is the tag of
/// its first triangle. False if the layers have outgrown their room.
#[inline(always)]
pub(super) fn gather<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    sprite: &Sprite,
    first_tag: u32,
) -> bool {
    canvas.skin(simd, sprite);
    let grid = canvas.grid;
    let by_triangle = canvas.planes.tags == Some(Tags::Triangles);
    for (index, &corners) in sprite.triangles().iter().enumerate().rev() {
        let Some(triangle) = Triangle::new(sprite, corners, &canvas.vertices, grid.rect) else {
            continue;
        };
        let mut walk = Walk::new(&triangle, grid);
        while !walk.is_done() {
            let mut hits = walk.advance(simd, &canvas.hidden, &mut canvas.hits.0);
            if sprite.mask.is_some() {
                hits = clip(hits, grid, &canvas.inside);
            }
            if hits.is_empty() {
                continue;
            }
            let planes = triangle.interpolator().texture(sprite);
            let coordinates = Coordinates::new(simd, sprite.paint.filters, planes, grid);
            let Deferred {
                spots: Slab(spots),
                places: Slab(places),
                tags,
                count: total,
                latest,
                ..
            } = &mut canvas.deferred;
            let mut count = *total;
            let latest = &mut latest[..];
            for &mut hit in hits {
                let position = grid.position(hit);
                let known = usize::from(latest[position]) % MOST_SPOTS;
                let spot = spots[known];
                let joins = (known < count)
                    & (spot.position == position as u32)
                    & (spot.covered & hit.covered == 0);
                let at = select_unpredictable(joins, known, count) % MOST_SPOTS;
                let covered = hit.covered | select_unpredictable(joins, spot.covered, 0);
                spots[at] = Spot {
                    position: position as u32,
                    covered,
                };
                latest[position] = at as u16;
                count += usize::from(!joins);
                let own = mask32x16::from_bitmask(simd, hit.covered.into());
                let [u, v] = coordinates.at(hit);
                store_where(own, u.bitcast(), &mut places[at][0]);
                store_where(own, v.bitcast(), &mut places[at][1]);
                if by_triangle {
                    store_where(
                        own,
                        u32x16::splat(simd, first_tag + index as u32),
                        &mut tags[at],
                    );
                }
            }
            *total = count;
            if count >= ENOUGH_SPOTS && !shade(simd, canvas, sprite) {
                return false;
            }
        }
    }
    shade(simd, canvas, sprite)
}

#[inline(never)]
fn shade<S: Simd>(simd: S, canvas: &mut Canvas, sprite: &Sprite) -> bool {
    simd.vectorize(
        #[inline(always)]
        || shade_spots(simd, canvas, sprite),
    );
    canvas.used <= canvas.grid.positions() + SPARE_LAYERS
}

#[inline(always)]
fn shade_spots<S: Simd>(simd: S, canvas: &mut Canvas, sprite: &Sprite) {
    let first = canvas.used;
    let count = std::mem::take(&mut canvas.deferred.count);
    canvas.make_room(count);
    let Canvas {
        deferred,
        color,
        drawn,
        tag,
        hidden,
        planes,
        ..
    } = canvas;
    deferred
        .layers
        .resize(deferred.layers.len().max(color.len()), Layer::default());
    let texture = Texture::new(&sprite.geometry);
    let tint = Tint::new(sprite);
    let mode = sprite.paint.blend;
    let hides = if mode == Blend::Normal { u16::MAX } else { 0 };
    let spots = &deferred.spots.0[..count];
    let places = &mut deferred.places.0[..count];
    let color = &mut color[first..][..count];
    let drawn = &mut drawn[first..][..count];
    let layers = &mut deferred.layers[first..][..count];
    let hidden = &mut hidden[..];
    for at in 0..count {
        let [u, v] = &places[at];
        let shown = mask32x16::from_bitmask(simd, spots[at].covered.into());
        places[at] = texture.locate(load(simd, u).bitcast(), load(simd, v).bitcast(), shown);
    }
    // Reading the page has a short loop to itself, so that many cache misses overlap.
    let mut fetched = [Quads::blank(simd); FETCHED];
    let mut kept = [0; FETCHED];
    let mut made = 0;
    for group in 0..count.div_ceil(FETCHED) {
        let start = group * FETCHED;
        let mut inked = 0;
        for at in start..count.min(start + FETCHED) {
            let quads = texture.fetch(simd, &places[at]);
            fetched[at % FETCHED] = quads;
            kept[inked % FETCHED] = at;
            inked += usize::from(!bits(quads.any_bits().simd_eq(0)) & spots[at].covered != 0);
        }
        for &at in &kept[..inked] {
            let spot = spots[at];
            let source = tint.apply(fetched[at % FETCHED].filter()).pack();
            let source = mask32x16::from_bitmask(simd, spot.covered.into())
                .select(source, u32x16::splat(simd, 0));
            hidden[spot.position as usize] |= bits((source >> 24).simd_eq(255)) & hides;
            color[made] = Block(source.to_array());
            drawn[made] = !bits((source >> 24).simd_eq(0));
            layers[made] = Layer {
                position: spot.position,
                mode,
            };
            match planes.tags {
                None => {}
                Some(Tags::Parts) => tag[first + made] = Block([1 + sprite.part as u32; 16]),
                Some(Tags::Triangles) => tag[first + made] = deferred.tags[at],
            }
            made += 1;
        }
    }
    canvas.used += made;
}

/// Turns each layer into the picture up to and including it, so that the front one at each position is the result.
#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, canvas: &mut Canvas) {
    let layers = std::mem::take(&mut canvas.deferred.layers);
    let planes = canvas.planes;
    for entry in (1..canvas.used).rev() {
        let layer = layers[entry];
        let behind = canvas.show(layer.position as usize, entry);
        let source = Colors::unpack(load(simd, &canvas.color[entry]));
        source
            .blend(layer.mode, load(simd, &canvas.color[behind]))
            .store_array(&mut canvas.color[entry].0);
        canvas.drawn[entry] |= canvas.drawn[behind];
        if planes.tags.is_some() {
            store_where(
                source.alpha().simd_eq(0),
                load(simd, &canvas.tag[behind]),
                &mut canvas.tag[entry],
            );
        }
        if planes.through {
            source
                .transmit(layer.mode, load(simd, &canvas.through[behind]))
                .store_array(&mut canvas.through[entry].0);
        }
    }
    canvas.deferred.layers = layers;
}
