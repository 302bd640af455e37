//! Frames as vertex streams and draw calls. As in an engine, neighbouring sprites that share their state share a call.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rigfarm_shot::Filters;

use super::pipeline::{State, Stencil};
use crate::job::{Frame, Geometry, Mask, Sprite};
use crate::oracle::fine::multiply;
use crate::{Rect, Rgba};

/// All of a vertex that skinning does not give; `raster.wgsl` describes the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Corner {
    place: [f32; 4],
    light: Rgba,
    dark: Rgba,
    surface: [u8; 4],
}

pub(super) struct Call<'a> {
    pub state: State,
    /// Any of those drawn: they have one page.
    pub geometry: &'a Geometry,
    pub filters: Filters,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub(super) struct Script<'a> {
    /// To be skinned, in the order of `corners`.
    pub sprites: Vec<&'a Sprite>,
    pub corners: Vec<Corner>,
    pub indices: Vec<u32>,
    /// For each frame.
    pub calls: Vec<Vec<Call<'a>>>,
}

impl<'a> Script<'a> {
    pub fn new(frames: &[&'a Frame]) -> Self {
        let mut script = Self::default();
        for frame in frames {
            let mut calls = Vec::new();
            let mut filled: Option<&Arc<Mask>> = None;
            for sprite in &frame.sprites {
                if let Some(mask) = sprite
                    .mask
                    .as_ref()
                    .filter(|mask| !filled.is_some_and(|last| Arc::ptr_eq(last, mask)))
                {
                    // Toggling the last clip's fan again leaves the stencil clear.
                    for mask in filled.replace(mask).into_iter().chain([mask]) {
                        script.add(&mask.fan, Stencil::Toggle, frame.rect, &mut calls);
                    }
                }
                let stencil = match &sprite.mask {
                    None => Stencil::Ignore,
                    Some(mask) if mask.inverse => Stencil::Outside,
                    Some(_) => Stencil::Inside,
                };
                script.add(sprite, stencil, frame.rect, &mut calls);
            }
            script.calls.push(calls);
        }
        script
    }

    fn add(&mut self, sprite: &'a Sprite, stencil: Stencil, rect: Rect, calls: &mut Vec<Call<'a>>) {
        let geometry = &*sprite.geometry;
        let paint = sprite.paint;
        let first = self.corners.len() as u32;
        let cutoff = paint.surface.and_then(|surface| surface.cutoff);
        let flag = |set: bool| 255 * u8::from(set);
        let surface = [
            flag(!sprite.normal_matrices.is_empty()),
            cutoff.unwrap_or(0),
            flag(cutoff.is_some()),
            0,
        ];
        let share = |fixed: i32, side: u32| {
            ((f64::from(fixed) + 32640.0) / 65536.0 / f64::from(side)) as f32
        };
        let [across, down] = [rect.width(), rect.height()].map(|side| 1.0 / (128 * side) as f32);
        self.corners
            .extend(geometry.uvs.iter().enumerate().map(|(vertex, &[u, v])| {
                let color = geometry
                    .colors
                    .get(vertex)
                    .filter(|_| paint.surface.is_some());
                Corner {
                    place: [
                        share(u, geometry.page.width()),
                        share(v, geometry.page.height()),
                        across,
                        down,
                    ],
                    light: color.map_or(paint.tint, |color| {
                        std::array::from_fn(|c| multiply(color[c], paint.tint[c]))
                    }),
                    dark: paint.dark,
                    surface,
                }
            }));
        self.sprites.push(sprite);
        let start = self.indices.len() as u32;
        self.indices.extend(
            sprite
                .triangles()
                .as_flattened()
                .iter()
                .map(|corner| first + corner),
        );
        let state = State::new(paint, stencil);
        let end = self.indices.len() as u32;
        let same_page = |other: &Geometry| {
            Arc::ptr_eq(&other.page, &geometry.page) && other.repeat == geometry.repeat
        };
        match calls.last_mut() {
            Some(last)
                if last.state == state
                    && last.filters == paint.filters
                    && same_page(last.geometry) =>
            {
                last.indices.end = end
            }
            _ => calls.push(Call {
                state,
                geometry,
                filters: paint.filters,
                indices: start..end,
            }),
        }
    }
}
