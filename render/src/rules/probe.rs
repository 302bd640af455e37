//! What a probe starts from: the sprites near its subject, and the points at which a sweep samples it.

use std::array::from_fn;
use std::sync::Arc;

use rigfarm_shaders::MOST_THROUGH;

use super::layer::Layer;
use crate::job::{Probe, Sprite, Sweep};
use crate::{Rect, Rgba};

/// A context, drawn. Outside the frame nothing shows and nothing is wanted.
#[derive(Debug)]
pub(crate) struct Surroundings {
    pub rect: Rect,
    /// The layers beneath, on the background.
    pub beneath: Vec<Rgba>,
    /// The layers above, on nothing.
    pub above: Vec<Rgba>,
    /// What the layers above let through.
    pub through: Vec<Rgba>,
    /// The reference.
    pub wanted: Vec<Rgba>,
}

/// The sprites that can cover a pixel of `rect`.
pub(crate) fn within(sprites: &[Arc<Sprite>], rect: Rect) -> impl Iterator<Item = &Sprite> {
    sprites
        .iter()
        .map(|sprite| &**sprite)
        .filter(move |sprite| sprite.bounds().touches(rect))
}

/// The subject, after what may hide it within `area`.
pub(crate) fn occluded_subject(probe: &Probe, area: Rect) -> impl Iterator<Item = &Sprite> {
    let subject = probe.subject.iter().map(|sprite| &**sprite);
    within(&probe.context.occluders, area).chain(subject)
}

/// The lattice points of `area` where the subject shows, with its blurred colour and transmission there.
pub(crate) fn samples(sweep: &Sweep, area: Rect, subject: &Layer) -> Vec<([i32; 2], Rgba, Rgba)> {
    let sample = |(x, y): (i32, i32)| {
        let mean = |plane: &[Rgba]| {
            blur(|dx, dy| plane[subject.rect.index(x + dx, y + dy)].map(i32::from))
                .map(|sum| ((sum + 8) >> 4) as u8)
        };
        ([x, y], mean(&subject.color), mean(&subject.through))
    };
    sweep
        .lattice(area)
        .map(sample)
        .filter(|one| u32::from(one.2[3]) <= MOST_THROUGH)
        .collect()
}

/// 16 times the 3×3 binomial mean of `value(dx, dy)`.
#[inline(always)]
pub(crate) fn blur<const N: usize>(value: impl Fn(i32, i32) -> [i32; N]) -> [i32; N] {
    let mut sum = [0; N];
    for dy in -1..=1i32 {
        for dx in -1..=1i32 {
            let tap = value(dx, dy);
            sum = from_fn(|c| sum[c] + tap[c] * (2 - dx.abs()) * (2 - dy.abs()));
        }
    }
    sum
}
