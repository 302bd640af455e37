//! Fine rasterising: sampling, tinting and blending, one pixel at a time.

use std::array::from_fn;

use rigfarm_shot::Blend;

use crate::job::{Geometry, Mask, Sprite};
use crate::rules::filter::Snap;
use crate::rules::layer::{Layer, Tags};
use crate::rules::setup::Triangle;
use crate::rules::skin::{Vertex, skin};
use crate::rules::texel::{opaque, taps};
use crate::{Rect, Rgba};

pub(crate) fn draw(
    sprites: &mut dyn Iterator<Item = &Sprite>,
    rect: Rect,
    background: Rgba,
    tags: Tags,
) -> Layer {
    let pixels = rect.area();
    let mut layer = Layer {
        rect,
        color: vec![background; pixels],
        through: vec![[255; 4]; pixels],
        tag: vec![0; pixels],
    };
    let mut nearest = vec![i32::MIN; pixels];
    let mut triangles_before = 0;
    for sprite in sprites {
        let shown = sprite.mask.as_deref().map(|mask| shown_pixels(mask, rect));
        let vertices = skin_all(sprite);
        for (index, &corners) in sprite.triangles().iter().enumerate() {
            let Some(triangle) = Triangle::new(sprite, corners, &vertices, rect) else {
                continue;
            };
            let planes = triangle.interpolator();
            let [u, v] = planes.texture(sprite);
            let snap = Snap::new(sprite.paint.filters, &[u, v]);
            let solid = sprite.paint.surface.map(|surface| {
                (
                    surface,
                    planes.depth(&vertices),
                    [0, 1, 2, 3].map(|channel| planes.shade(sprite, &vertices, channel)),
                )
            });
            for (x, y) in covered(&triangle) {
                let at = rect.index(x, y);
                if shown.as_ref().is_some_and(|shown| !shown[at]) {
                    continue;
                }
                let texel = sample(
                    &sprite.geometry,
                    snap.apply(u.at(x, y)),
                    snap.apply(v.at(x, y)),
                );
                let source = match &solid {
                    None => tint(texel, sprite.paint.tint, sprite.paint.dark),
                    Some((surface, depth, shade)) => {
                        let lit = from_fn(|c| {
                            multiply(
                                (shade[c].at(x, y) >> 16).clamp(0, 255) as u8,
                                sprite.paint.tint[c],
                            )
                        });
                        let source = tint(texel, lit, sprite.paint.dark);
                        if depth.at(x, y) <= nearest[at]
                            || surface.cutoff.is_some_and(|cutoff| source[3] < cutoff)
                        {
                            continue;
                        }
                        if surface.cutoff.is_some() {
                            nearest[at] = depth.at(x, y);
                        }
                        if surface.occludes_only {
                            continue;
                        }
                        if surface.cutoff.is_some() {
                            opaque(source)
                        } else {
                            source
                        }
                    }
                };
                layer.color[at] = blend(sprite.paint.blend, source, layer.color[at]);
                layer.through[at] = transmit(sprite.paint.blend, source, layer.through[at]);
                if source[3] > 0 {
                    layer.tag[at] = 1 + if tags == Tags::Parts {
                        sprite.part
                    } else {
                        triangles_before + index
                    } as u32;
                }
            }
        }
        triangles_before += sprite.tagged_triangles();
    }
    layer
}

fn skin_all(sprite: &Sprite) -> Vec<Vertex> {
    (0..sprite.vertex_count())
        .map(|vertex| skin(sprite, vertex))
        .collect()
}

fn covered(triangle: &Triangle) -> impl Iterator<Item = (i32, i32)> {
    let edges = triangle.edges();
    triangle
        .bounds
        .pixels()
        .filter(move |&(x, y)| edges.iter().all(|edge| edge.at(x, y) >= 0))
}

fn shown_pixels(mask: &Mask, rect: Rect) -> Vec<bool> {
    let mut shown = vec![mask.inverse; rect.area()];
    let vertices = skin_all(&mask.fan);
    for triangle in mask
        .fan
        .triangles()
        .iter()
        .filter_map(|&corners| Triangle::new(&mask.fan, corners, &vertices, rect))
    {
        covered(&triangle).for_each(|(x, y)| shown[rect.index(x, y)] ^= true);
    }
    shown
}

/// Bilinear filtering, rounded once.
fn sample(geometry: &Geometry, u: i32, v: i32) -> Rgba {
    let page = &*geometry.page;
    let ([left, right], across) = taps(u, page.width(), geometry.repeat[0]);
    let ([top, bottom], down) = taps(v, page.height(), geometry.repeat[1]);
    from_fn(|c| {
        let texel = |column: usize, row: usize| {
            u32::from(page.texels()[row * page.width() as usize + column][c])
        };
        let along = |row: usize| texel(left, row) * (256 - across) + texel(right, row) * across;
        ((along(top) * (256 - down) + along(bottom) * down + (1 << 15)) >> 16) as u8
    })
}

/// The nearest level to a product of two levels.
#[inline(always)]
fn rescale(product: u32) -> u8 {
    ((product + 127) / 255) as u8
}

#[inline(always)]
pub(crate) fn multiply(a: u8, b: u8) -> u8 {
    rescale(u32::from(a) * u32::from(b))
}

fn tint(texel: Rgba, light: Rgba, dark: Rgba) -> Rgba {
    from_fn(|c| {
        let darkness = texel[3].saturating_sub(texel[c]);
        rescale(
            u32::from(texel[c]) * u32::from(light[c]) + u32::from(darkness) * u32::from(dark[c]),
        )
    })
}

/// What is left of one channel of the colour beneath.
fn remainder(mode: Blend, source: Rgba, beneath: u8, c: usize) -> u8 {
    let uncovered = multiply(beneath, 255 - source[3]);
    match mode {
        Blend::Additive => beneath,
        Blend::Multiply if c < 3 => uncovered.saturating_add(multiply(source[c], beneath)),
        Blend::Screen if c < 3 => multiply(beneath, 255 - source[c]),
        _ => uncovered,
    }
}

fn blend(mode: Blend, source: Rgba, beneath: Rgba) -> Rgba {
    from_fn(|c| {
        let added = if mode == Blend::Multiply && c < 3 {
            0
        } else {
            source[c]
        };
        added.saturating_add(remainder(mode, source, beneath[c], c))
    })
}

fn transmit(mode: Blend, source: Rgba, through: Rgba) -> Rgba {
    from_fn(|c| {
        remainder(
            if c < 3 { mode } else { Blend::Normal },
            source,
            through[c],
            c,
        )
    })
}
