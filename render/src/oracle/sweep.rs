//! A coarse search: a few blurred samples of the subject, tried at every offset of a grid.

use super::contrast::{Color, minus, predict};
use super::probe::loss;
use crate::Rect;
use crate::job::Sweep;
use crate::rules::layer::Layer;
use crate::rules::probe::{Surroundings, samples};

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
