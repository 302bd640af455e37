//! Drawing sprites from the back, a triangle at a time: for depth, and for pictures with too many layers to defer.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16, u32x16};

use super::canvas::Canvas;
use super::cover::{BlockPlane, Hit, Walk, clip};
use super::lanes::{Colors, Tint, load, store_where};
use super::texture::{Coordinates, Texture};
use crate::job::Sprite;
use crate::rules::layer::Tags;
use crate::rules::setup::Triangle;
use crate::rules::texel::opaque;

/// Draws a sprite over those drawn so far. Its clip, if it has one, must have been filled.
#[inline(always)]
pub(super) fn paint<S: Simd>(simd: S, canvas: &mut Canvas, sprite: &Sprite, first_tag: u32) {
    canvas.skin(simd, sprite);
    let grid = canvas.grid;
    let by_triangle = canvas.planes.tags == Some(Tags::Triangles);
    let brush = Brush {
        simd,
        sprite,
        texture: Texture::new(&sprite.geometry),
        tint: Tint::new(sprite),
    };
    let depth_only = sprite
        .paint
        .surface
        .is_some_and(|surface| surface.occludes_only && surface.cutoff == Some(0));
    for survivor in 0..canvas.cull(sprite) {
        let index = canvas.survivors[survivor] as usize;
        let corners = sprite.triangles()[index];
        let Some(triangle) = Triangle::new(sprite, corners, &canvas.vertices, grid.rect) else {
            continue;
        };
        let tag = if by_triangle {
            first_tag + index as u32
        } else {
            1 + sprite.part as u32
        };
        let mut walk = Walk::new(&triangle, grid);
        while !walk.is_done() {
            let hits = walk.advance(simd, &canvas.hidden, &mut canvas.hits.0);
            let count = if sprite.mask.is_some() {
                clip(hits, grid, &canvas.inside).len()
            } else {
                hits.len()
            };
            // Most small triangles cover no centre, and need no planes.
            if count > 0 && depth_only {
                brush.fill_depth(canvas, &triangle, count);
            } else if count > 0 {
                if sprite.paint.surface.is_some() {
                    canvas.light(sprite, corners);
                }
                brush.fill(canvas, &triangle, count, tag);
            }
        }
    }
}

/// What all the triangles of a sprite share.
struct Brush<'a, S: Simd> {
    simd: S,
    sprite: &'a Sprite,
    texture: Texture<'a>,
    tint: Tint,
}

/// A Q16 colour plane as levels.
#[inline(always)]
fn level<S: Simd>(plane: &BlockPlane<S>, hit: Hit) -> u32x16<S> {
    (plane.at(hit) >> 16).max(0).min(255).bitcast()
}

impl<S: Simd> Brush<'_, S> {
    /// Paints the first `count` of the canvas's hits.
    #[inline(always)]
    fn fill(&self, canvas: &mut Canvas, triangle: &Triangle, count: usize, tag: u32) {
        let simd = self.simd;
        let grid = canvas.grid;
        let sprite = self.sprite;
        let planes = triangle.interpolator();
        let texture_planes = if self.texture.plain().is_some() {
            Default::default()
        } else {
            planes.texture(sprite)
        };
        let coordinates = Coordinates::new(simd, sprite.paint.filters, texture_planes, grid);
        let depth = BlockPlane::new(simd, planes.depth(&canvas.vertices), grid);
        // Without vertex colours the light is grey, and alpha is full.
        let is_white = sprite.geometry.colors.is_empty();
        let first = BlockPlane::new(simd, planes.shade(sprite, &canvas.vertices, 0), grid);
        let mut others = [first; 3];
        if !is_white {
            for channel in 1..4 {
                let plane = planes.shade(sprite, &canvas.vertices, channel);
                others[channel - 1] = BlockPlane::new(simd, plane, grid);
            }
        }
        for index in 0..count {
            let hit = canvas.hits.0[index];
            let entry = canvas.own_entry(grid.position(hit));
            let mut shown = mask32x16::from_bitmask(simd, hit.covered.into());
            let depths = depth.at(hit);
            let mut light = Colors::splat(simd, self.tint.light);
            if sprite.paint.surface.is_some() {
                shown &= self.nearer(canvas, entry, depths);
                if shown.all_false() {
                    continue;
                }
                let red = level(&first, hit);
                let shade = if is_white {
                    red | (red << 8) | (red << 16) | 0xFF00_0000
                } else {
                    let [green, blue, alpha] = &others;
                    red | (level(green, hit) << 8)
                        | (level(blue, hit) << 16)
                        | (level(alpha, hit) << 24)
                };
                light = Colors::unpack(shade).times(light);
            }
            let texels = match self.texture.plain() {
                Some(texel) => Colors::splat(simd, texel),
                None => {
                    let [u, v] = coordinates.at(hit);
                    self.texture
                        .fetch(simd, &self.texture.locate(u, v, shown))
                        .filter()
                }
            };
            let mut source = texels.tinted(light, Colors::splat(simd, self.tint.dark));
            if let Some(cutoff) = sprite.paint.surface.and_then(|surface| surface.cutoff) {
                shown &= source.alpha().simd_ge(u32::from(cutoff));
                if (shown & source.alpha().simd_ne(255)).any_true() {
                    source = Colors::unpack(u32x16::load_array(
                        simd,
                        opaque_lanes(source.pack().to_array()),
                    ));
                }
                store_where(shown, depths.bitcast(), &mut canvas.depth[entry]);
            }
            if !sprite.is_occluder() {
                self.lay(canvas, entry, shown, source, tag);
            }
        }
    }

    /// All that [`Self::fill`] does for an occluder that has no holes.
    #[inline(always)]
    fn fill_depth(&self, canvas: &mut Canvas, triangle: &Triangle, count: usize) {
        let depth = BlockPlane::new(
            self.simd,
            triangle.interpolator().depth(&canvas.vertices),
            canvas.grid,
        );
        for index in 0..count {
            let hit = canvas.hits.0[index];
            let entry = canvas.own_entry(canvas.grid.position(hit));
            let depths = depth.at(hit);
            let nearer = self.nearer(canvas, entry, depths)
                & mask32x16::from_bitmask(self.simd, hit.covered.into());
            store_where(nearer, depths.bitcast(), &mut canvas.depth[entry]);
        }
    }

    /// The pixels of a block that pass the depth test.
    #[inline(always)]
    fn nearer(&self, canvas: &mut Canvas, entry: usize, depths: i32x16<S>) -> mask32x16<S> {
        depths.simd_gt(load(self.simd, canvas.depth_at(entry)).bitcast::<i32x16<S>>())
    }

    /// Blends the shown lanes of `source` onto one block.
    #[inline(always)]
    fn lay(
        &self,
        canvas: &mut Canvas,
        entry: usize,
        shown: mask32x16<S>,
        source: Colors<S>,
        tag: u32,
    ) {
        let simd = self.simd;
        let mode = self.sprite.paint.blend;
        let drawn = shown & source.alpha().simd_ne(0);
        store_where(
            shown,
            source.blend(mode, load(simd, &canvas.color[entry])),
            &mut canvas.color[entry],
        );
        canvas.drawn[entry] |= drawn.to_bitmask() as u16;
        if canvas.planes.tags.is_some() {
            store_where(drawn, u32x16::splat(simd, tag), &mut canvas.tag[entry]);
        }
        if canvas.planes.through {
            store_where(
                shown,
                source.transmit(mode, load(simd, &canvas.through[entry])),
                &mut canvas.through[entry],
            );
        }
    }
}

fn opaque_lanes(pixels: [u32; 16]) -> [u32; 16] {
    pixels.map(|pixel| u32::from_le_bytes(opaque(pixel.to_le_bytes())))
}
