//! A sweep on the CPU: each sample of the subject against 32 offsets at a time.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u16x32};

use super::backdrop::{Backdrop, LANES, levels, loss_indices, over, signed, widen};
use super::losses;
use super::plane::Plane;
use crate::Rect;
use crate::job::{LOSS_TABLE, Sweep};
use crate::rules::layer::Layer;
use crate::rules::probe::samples;

/// Reorders a plane so that values `spacing` apart become neighbours: index `i` goes to `i % spacing · run + i / spacing`.
fn deal(plane: &[u16], spacing: usize, run: usize) -> Vec<u16> {
    let mut dealt = vec![0; spacing * run + LANES];
    for (phase, hand) in dealt.chunks_exact_mut(run).take(spacing).enumerate() {
        let from = &plane[phase..];
        // With a fixed step the compiler moves many at a time.
        match spacing {
            1 => pick::<1>(from, hand),
            2 => pick::<2>(from, hand),
            _ => hand
                .iter_mut()
                .zip(from.iter().step_by(spacing))
                .for_each(|(to, &from)| *to = from),
        }
    }
    dealt
}

fn pick<const STEP: usize>(from: &[u16], to: &mut [u16]) {
    let (runs, last) = from.as_chunks::<STEP>();
    to.iter_mut().zip(runs).for_each(|(to, run)| *to = run[0]);
    if let (Some(to), Some(&from)) = (to.get_mut(runs.len()), last.first()) {
        *to = from;
    }
}

/// The gain at each offset, by rows.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    sweep: &Sweep,
    area: Rect,
    backdrop: &Backdrop,
    subject: &Layer,
) -> Vec<i64> {
    let side = sweep.side();
    let spacing = usize::from(sweep.spacing);
    let table = &LOSS_TABLE[..];
    let samples = samples(sweep, area, subject);
    let every = spacing.max(1);
    let run = backdrop.layout.length().div_ceil(every);
    let dealt = |planes: &[Plane]| [0, 1, 2].map(|c| deal(&planes[c], every, run));
    let beneath = dealt(&backdrop.beneath);
    let above = dealt(&backdrop.above);
    let through = dealt(&backdrop.through);
    let without = dealt(&backdrop.without);
    let error = dealt(&backdrop.error);
    let loss = deal(&backdrop.loss, every, run);
    let mut gains = vec![0; side * side];
    let mut indices = vec![[[0; 16]; 2]; samples.len()];
    for (row, gains) in gains.chunks_mut(side).enumerate() {
        let [dx, dy] = sweep.offset(row * side);
        for (chunk, gains) in gains.chunks_mut(LANES).enumerate() {
            // At most 1,024 samples of under 2^13 each.
            let mut before = [i32x16::splat(simd, 0); 2];
            for (&([x, y], color, clear), indices) in samples.iter().zip(&mut indices) {
                let index = backdrop.layout.index(x + dx, y + dy) as u32;
                let at = (index % every as u32) as usize * run
                    + (index / every as u32) as usize
                    + chunk * LANES * spacing / every;
                let is_opaque = clear[..3] == [0; 3];
                let mut residual = [[i32x16::splat(simd, 0); 3]; 2];
                for c in 0..3 {
                    let mut under = u16x32::splat(simd, color[c].into());
                    if !is_opaque {
                        let clear = u16x32::splat(simd, clear[c].into());
                        under = over(under, clear, levels(simd, &beneath[c], at));
                    }
                    let picture = over(
                        levels(simd, &above[c], at),
                        levels(simd, &through[c], at),
                        under,
                    );
                    let supplied: i16x32<S> = (picture - levels(simd, &without[c], at)).bitcast();
                    let wanted = (levels(simd, &error[c], at).bitcast::<i16x32<S>>() + 2) >> 2;
                    let (low, high) = (wanted - (supplied << 2)).max(-1020).min(1020).split();
                    residual[0][c] = widen(low);
                    residual[1][c] = widen(high);
                }
                before[0] += widen(signed(simd, &loss, at));
                indices[0] = loss_indices(table, &residual[0]).to_array();
                if gains.len() > 16 {
                    before[1] += widen(signed(simd, &loss, at + 16));
                    indices[1] = loss_indices(table, &residual[1]).to_array();
                }
            }
            let before = [before[0].to_array(), before[1].to_array()];
            for (offset, gain) in gains.iter_mut().enumerate() {
                // With no spacing, every offset is the first.
                let lane = offset * spacing / every % LANES;
                let after = losses::total(indices.iter().map(|own| &own.as_flattened()[lane]));
                *gain = i64::from(before.as_flattened()[lane]) - i64::from(after);
            }
        }
    }
    gains
}
