//! A coarse search: a few blurred samples of the subject, tried at every offset of a grid.

use rigfarm_shaders::MOST_THROUGH;

use super::contrast::{Color, blur, minus, predict};
use super::fine::Layer;
use super::probe::{Surroundings, loss};
use crate::job::Sweep;
use crate::{Rect, Rgba};

/// The lattice points of `area` where the subject shows, with its blurred colour and transmission there.
pub(crate) fn samples(sweep: &Sweep, area: Rect, subject: &Layer) -> Vec<([i32; 2], Rgba, Rgba)> {
    let ([left, top], [columns, rows]) = sweep.lattice(area);
    let stride = i32::from(sweep.stride);
    let sample = |(column, row): (i32, i32)| {
        let x = left + column * stride;
        let y = top + row * stride;
        let mean = |plane: &[Rgba]| {
            blur(|dx, dy| plane[subject.rect.index(x + dx, y + dy)].map(i32::from))
                .map(|sum| ((sum + 8) >> 4) as u8)
        };
        ([x, y], mean(&subject.color), mean(&subject.through))
    };
    Rect::sized(columns as u32, rows as u32)
        .pixels()
        .map(sample)
        .filter(|one| u32::from(one.2[3]) <= MOST_THROUGH)
        .collect()
}

/// The gain at each offset. `error` gives the blurred error at a pixel, in quarter levels.
#[inline(always)]
pub(crate) fn sweep(
    sweep: &Sweep,
    area: Rect,
    around: &Surroundings,
    subject: &Layer,
    error: impl Fn(i32, i32) -> Color,
) -> Vec<i64> {
    let samples = samples(sweep, area, subject);
    let gain = |offset: usize| {
        let [dx, dy] = sweep.offset(offset);
        let mut total = 0;
        for &([x, y], color, through) in &samples {
            let at = around.rect.index(x + dx, y + dy);
            let error = error(x + dx, y + dy);
            let supplied = minus(
                predict(around, at, color, through),
                predict(around, at, [0; 4], [255; 4]),
            );
            let residual =
                minus(error, supplied.map(|level| 4 * level)).map(|value| value.clamp(-1020, 1020));
            total += i64::from(loss(error).0 - loss(residual).0);
        }
        total
    };
    (0..sweep.side().pow(2)).map(gain).collect()
}
