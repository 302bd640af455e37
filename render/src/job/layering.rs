//! The order in which a solid scene's glows and blended surfaces are drawn.

use std::sync::OnceLock;

use rigfarm_shot::{Opacity, Scene};

use super::{Paint, Sprite, Surface};
use crate::rules::skin::unlit;

/// How far a glow lies before its surface, in Q12 px: two steps of a vertex's depth, so that rounding leaves one.
const GLOW_LIFT: i32 = 32;

/// Brings a glow forward, since the surface under it would win a tie of depth.
pub(super) fn lift(glow: &mut Sprite) {
    for [_, _, depth] in &mut glow.matrices {
        depth[3] += GLOW_LIFT;
    }
}

/// Sorts what blends, far to near.
///
/// Exporters mark many a surface as blended that is opaque in most places, and no order of whole surfaces suits a head
/// inside a helmet. So each one's opaque texels are drawn first, and write depth. Then its back faces are sorted by its
/// farthest vertex and its front faces by its nearest, which puts a shell on both sides of what it holds.
pub(super) fn by_depth(mut sprites: Vec<Sprite>, scene: &Scene) -> Vec<Sprite> {
    let opacity = |sprite: &Sprite| scene.meshes[sprite.mesh].opacity;
    let Some(first) = sprites
        .iter()
        .position(|one| opacity(one) == Opacity::Blend)
    else {
        return sprites;
    };
    let mut sorted = Vec::new();
    for sprite in sprites.split_off(first) {
        let Some(surface) = sprite.paint.surface.filter(|one| one.cutoff.is_none()) else {
            sprites.push(sprite);
            continue;
        };
        let [farthest, nearest] = depths(&sprite);
        if opacity(&sprite) == Opacity::Glow {
            sorted.push((nearest, sprite));
            continue;
        }
        if sprite.paint.tint[3] == u8::MAX {
            let cutoff = Some(u8::MAX);
            sprites.push(sprite.with_surface(Surface { cutoff, ..surface }));
        }
        let front = Surface {
            cull_back: true,
            ..surface
        };
        if !surface.cull_back {
            sorted.push((farthest, sprite.inside_out(front)));
        }
        sorted.push((nearest, sprite.with_surface(front)));
    }
    sorted.sort_by_key(|(depth, _)| *depth);
    sprites.extend(sorted.into_iter().map(|(_, sprite)| sprite));
    sprites
}

/// The least and greatest, towards the eye.
fn depths(sprite: &Sprite) -> [i32; 2] {
    let each = (0..sprite.vertex_count()).map(|vertex| unlit(sprite, vertex).depth);
    each.fold([i32::MAX, i32::MIN], |[least, most], depth| {
        [least.min(depth), most.max(depth)]
    })
}

impl Sprite {
    fn with_surface(&self, surface: Surface) -> Self {
        Self {
            paint: Paint {
                surface: Some(surface),
                ..self.paint
            },
            twin: OnceLock::new(),
            stamp: self.blank_stamp(),
            ..self.clone()
        }
    }

    /// With its back as its front, and lit as that side is.
    fn inside_out(&self, surface: Surface) -> Self {
        let turned = |matrix: &[[i32; 3]; 3]| matrix.map(|row| row.map(|entry| -entry));
        Self {
            normal_matrices: self.normal_matrices.iter().map(turned).collect(),
            ..self.with_surface(Surface {
                mirrored: !surface.mirrored,
                ..surface
            })
        }
    }
}
