//! Refusing a frame that would take too long to draw, before any back end sees it.
//!
//! The count is exact, but a mesh is skinned for it only if two cheaper bounds cannot clear the frame.

use std::cmp::Reverse;
use std::sync::Arc;

use rigfarm_files::work::{self, OverLimit};

use super::{Frame, Mask, Sprite};
use crate::Rect;
use crate::rules::skin;

/// A layer has at least this many pixels, or a fine mesh in a tiny frame would count as many layers.
const LEAST_LAYER_PIXELS: u64 = 256 * 256;
/// Setting up a triangle takes about as long as drawing this many pixels, and so does passing over a mesh.
const PIXELS_A_STEP: u64 = 32;

impl Frame {
    /// Fails if the frame has more meshes, triangles or overdraw than an unvetted candidate may.
    pub(crate) fn check_workload(&mut self) -> Result<(), OverLimit> {
        work::DRAWS.check(self.sprites.len() as u64)?;
        let triangles = self.rasterised().map(triangle_count).sum();
        work::TRIANGLES.check(triangles)?;
        let layer = self.layer_pixels();
        let allowed = layer * work::OVERDRAW.most;
        if triangles * self.rect.area() as u64 <= allowed {
            return Ok(());
        }
        // A region is two triangles, so even the whole frame is a close enough bound for it.
        for sprite in self
            .sprites
            .iter_mut()
            .filter(|one| triangle_count(one) > 2)
        {
            sprite.reach = sprite.reach();
        }
        let reach = |sprite: &Sprite| match triangle_count(sprite) {
            ..=2 => self.rect,
            _ => sprite.loose_bounds(self.rect),
        };
        let at_most = |sprite: &Sprite| triangle_count(sprite) * reach(sprite).area() as u64;
        let mut total: u64 = self.rasterised().map(at_most).sum();
        if total <= allowed {
            return Ok(());
        }
        let mut bounded = Vec::from_iter(self.rasterised().map(|one| (at_most(one), one)));
        bounded.sort_unstable_by_key(|&(pixels, _)| Reverse(pixels));
        for (pixels, sprite) in bounded {
            total = total - pixels + boxed_pixels(sprite, self.rect);
            if total <= allowed {
                return Ok(());
            }
        }
        work::OVERDRAW.check(total.div_ceil(layer))
    }

    /// Fails if trying each sprite among those that it touches would redraw more than an unvetted candidate may.
    pub fn check_overlap(&self) -> Result<(), OverLimit> {
        let drawn: Vec<Footprint> = self
            .sprites
            .iter()
            .map(|sprite| Footprint::of(sprite, self.rect))
            .collect();
        let among_drawn = |window: Rect| {
            drawn
                .iter()
                .map(|other| other.cost_within(window))
                .sum::<u64>()
        };
        let total: u64 = drawn.iter().map(|own| among_drawn(own.bounds)).sum();
        work::OVERLAP.check(total.div_ceil(self.layer_pixels()))
    }

    fn layer_pixels(&self) -> u64 {
        LEAST_LAYER_PIXELS.max(self.rect.area() as u64)
    }

    /// Each sprite, and the fan of each clip once for each run of sprites that it clips.
    fn rasterised(&self) -> impl Iterator<Item = &Sprite> {
        let mut filled: Option<&Arc<Mask>> = None;
        self.sprites.iter().flat_map(move |sprite| {
            let new_mask = sprite
                .mask
                .as_ref()
                .filter(|mask| !filled.is_some_and(|filled| Arc::ptr_eq(filled, mask)));
            filled = new_mask.or(filled);
            new_mask.map(|mask| &mask.fan).into_iter().chain([sprite])
        })
    }
}

/// Where a sprite lies in its frame, and what drawing it takes.
struct Footprint {
    bounds: Rect,
    pixels: u64,
    /// Triangles and vertex weights, those of its clip included.
    steps: u64,
}

impl Footprint {
    fn of(sprite: &Sprite, frame: Rect) -> Self {
        let bounds = sprite.bounds().meet(frame);
        let meshes = || sprite.mask.iter().map(|mask| &mask.fan).chain([sprite]);
        Self {
            bounds,
            pixels: meshes().map(|mesh| boxed_pixels(mesh, bounds)).sum(),
            steps: meshes()
                .map(|mesh| triangle_count(mesh).max(mesh.geometry.links.len() as u64))
                .sum(),
        }
    }

    /// In pixels, as if its own were spread evenly over its bounds.
    fn cost_within(&self, window: Rect) -> u64 {
        let shared = self.bounds.meet(window).area() as u64;
        if shared == 0 {
            return PIXELS_A_STEP;
        }
        self.pixels.saturating_mul(shared) / self.bounds.area() as u64 + PIXELS_A_STEP * self.steps
    }
}

fn triangle_count(sprite: &Sprite) -> u64 {
    sprite.triangles().len() as u64
}

/// The pixels of the frame in the box about each triangle, added up.
fn boxed_pixels(sprite: &Sprite, frame: Rect) -> u64 {
    let pixel = |vertex| {
        let [x, y] = skin::position(sprite, vertex);
        Rect::pixel(x >> 8, y >> 8)
    };
    let pixels: Vec<Rect> = (0..sprite.vertex_count()).map(pixel).collect();
    let boxed = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| pixels[corner as usize]);
        a.join(b).join(c).meet(frame).area() as u64
    };
    sprite.triangles().iter().map(boxed).sum()
}
