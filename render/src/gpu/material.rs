//! A sprite's paint as the shaders read it, and what it asks of them.

use rigfarm_shaders as shaders;
use rigfarm_shot::{Blend, Filter, Filters};

use super::piece::DrawItem;
use super::resident::mesh_record;
use crate::job::{Geometry, Sprite};
use crate::rules::layer::Tags;

/// What leaner shaders leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Features {
    pub solid: bool,
    pub repeats: bool,
    pub nearest: bool,
}

impl Features {
    /// With those that some sprites need.
    pub fn and<'a>(self, sprites: impl Iterator<Item = &'a Sprite>) -> Self {
        sprites.fold(self, |all, sprite| Self {
            solid: all.solid || sprite.paint.surface.is_some(),
            repeats: all.repeats || sprite.geometry.repeat != [false; 2],
            nearest: all.nearest || sprite.paint.filters != Filters::LINEAR,
        })
    }
}

/// Whether its matrices read z. A clip's fan has no surface, even in a solid scene.
pub(super) fn is_deep(sprite: &Sprite) -> bool {
    let reads_z = |[xs, ys, _]: &[[i32; 4]; 3]| xs[2] | ys[2] != 0;
    sprite.paint.surface.is_some() || sprite.matrices.iter().any(reads_z)
}

/// All of a material but its mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Coat {
    tint: u32,
    dark: u32,
    flags: u32,
    cutoff: u32,
    clip: u32,
    tag: u32,
}

impl Coat {
    #[inline(always)]
    pub fn new(item: DrawItem<'_>, is_deep: bool, tag: u32, tags: Tags) -> Self {
        let paint = &item.sprite.paint;
        let cutoff = paint.surface.and_then(|surface| surface.cutoff);
        Self {
            tint: u32::from_le_bytes(paint.tint),
            dark: u32::from_le_bytes(paint.dark),
            flags: flags(item, is_deep, tags),
            cutoff: cutoff.map_or(0, u32::from),
            clip: item.clip,
            tag,
        }
    }

    pub fn on(self, geometry: &Geometry) -> shaders::Material {
        shaders::Material {
            tint: self.tint,
            dark: self.dark,
            flags: self.flags,
            cutoff: self.cutoff,
            clip: self.clip,
            tag: self.tag,
            ..mesh_record(geometry)
        }
    }
}

#[inline(always)]
fn flags(DrawItem { sprite, is_fan, .. }: DrawItem<'_>, is_deep: bool, tags: Tags) -> u32 {
    let surface = sprite.paint.surface;
    let mode = match sprite.paint.blend {
        Blend::Normal => shaders::BLEND_NORMAL,
        Blend::Additive => shaders::BLEND_ADDITIVE,
        Blend::Multiply => shaders::BLEND_MULTIPLY,
        Blend::Screen => shaders::BLEND_SCREEN,
    };
    [
        (
            sprite.mask.as_ref().is_some_and(|mask| mask.inverse),
            shaders::DRAW_INVERSE,
        ),
        (is_fan, shaders::DRAW_FAN),
        (is_deep, shaders::DRAW_DEEP),
        (tags == Tags::Triangles, shaders::DRAW_TAG_TRIANGLES),
        (!sprite.normal_matrices.is_empty(), shaders::DRAW_LIT),
        (surface.is_some(), shaders::DRAW_SOLID),
        (
            surface.is_some_and(|surface| surface.cull_back),
            shaders::DRAW_CULL,
        ),
        (
            surface.is_some_and(|surface| surface.mirrored),
            shaders::DRAW_MIRRORED,
        ),
        (
            surface.is_some_and(|surface| surface.cutoff.is_some()),
            shaders::DRAW_CUTOFF,
        ),
        (sprite.is_occluder(), shaders::DRAW_OCCLUDER),
        (sprite.geometry.repeat[0], shaders::DRAW_REPEAT_U),
        (sprite.geometry.repeat[1], shaders::DRAW_REPEAT_V),
        (
            sprite.paint.filters.minify == Filter::Nearest,
            shaders::DRAW_NEAREST_MINIFIED,
        ),
        (
            sprite.paint.filters.magnify == Filter::Nearest,
            shaders::DRAW_NEAREST_MAGNIFIED,
        ),
    ]
    .into_iter()
    .fold(
        mode,
        |flags, (set, bit)| if set { flags | bit } else { flags },
    )
}
