//! The unblurred sums of a probe on the CPU: where the subject has ink, and how its colours bear on the error.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u16x32};

use super::backdrop::{Backdrop, LANES, Layout, levels, over, split, widen};
use super::lanes::rescale;
use super::plane::Plane;
use crate::Rect;
use crate::job::ProbeSums;
use crate::rules::probe::Surroundings;

/// A pixel adds under 2^18 to a sum, so 32 columns of this many rows fit 32 bits.
const ROWS_A_SUM: usize = 128;

/// A subject as drawn, by channel. Its layout has the backdrop's columns.
pub(super) struct Subject {
    pub layout: Layout,
    pub color: [Plane; 4],
    pub through: [Plane; 4],
}

/// The products of signed levels, added in pairs.
#[inline(always)]
fn products<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> i32x16<S> {
    let (a_low, a_high) = a.bitcast::<i16x32<S>>().split();
    let (b_low, b_high) = b.bitcast::<i16x32<S>>().split();
    widen(a_low) * widen(b_low) + widen(a_high) * widen(b_high)
}

/// The box of the pixels where the subject has alpha.
#[inline(always)]
pub(super) fn ink<S: Simd>(simd: S, area: Rect, subject: &Subject) -> Rect {
    let lane_x = u16x32::load_array(simd, from_fn(|lane| lane as u16));
    let mut ink = Rect::default();
    for left in area.columns().step_by(LANES) {
        let inside = lane_x.simd_lt((area.right - left).min(LANES as i32) as u16);
        for y in area.rows() {
            let clear = levels(simd, &subject.through[3], subject.layout.index(left, y));
            let inked = (clear.simd_ne(255) & inside).to_bitmask() as u32;
            if inked != 0 {
                let [from, to] = [inked.trailing_zeros(), inked.ilog2()]
                    .map(|lane| Rect::pixel(left + lane as i32, y));
                ink = ink.join(from).join(to);
            }
        }
    }
    ink
}

/// Fills in `color`.
#[inline(always)]
pub(super) fn color<S: Simd>(
    simd: S,
    area: Rect,
    (around, backdrop): (&Surroundings, &Backdrop),
    Subject {
        layout,
        color,
        through,
    }: &Subject,
    sums: &mut ProbeSums,
) {
    let first = around.rect.index(layout.rect.left, layout.rect.top);
    let wanted = split(simd, layout, &around.wanted[first..], around.rect.width());
    let lane_x = u16x32::load_array(simd, from_fn(|lane| lane as u16));
    let zero = u16x32::splat(simd, 0);
    for left in area.columns().step_by(LANES) {
        let inside = lane_x.simd_lt((area.right - left).min(LANES as i32) as u16);
        for top in area.rows().step_by(ROWS_A_SUM) {
            let mut totals = [[i32x16::splat(simd, 0); 2]; 4];
            for y in top..area.bottom.min(top + ROWS_A_SUM as i32) {
                let at = layout.index(left, y);
                let behind = backdrop.layout.index(left, y);
                let alpha = inside.select(levels(simd, &through[3], at) ^ 255, zero);
                if alpha.simd_eq(0).all_true() {
                    continue;
                }
                let shows =
                    rescale(alpha * levels(simd, &backdrop.through[3], behind)).simd_ge(128);
                for c in 0..3 {
                    let own = levels(simd, &color[c], at);
                    let let_through = levels(simd, &backdrop.through[c], behind);
                    let under = over(
                        own,
                        levels(simd, &through[c], at),
                        levels(simd, &backdrop.beneath[c], behind),
                    );
                    let picture =
                        over(levels(simd, &backdrop.above[c], behind), let_through, under);
                    let left_over = levels(simd, &wanted[c], at) - picture;
                    let shown = shows.select(rescale(own * let_through), zero);
                    let supplied =
                        shows.select(picture - levels(simd, &backdrop.without[c], behind), zero);
                    totals[c][0] += products(shown, left_over);
                    totals[c][1] += products(shown, shown);
                    totals[3][0] += products(supplied, left_over);
                    totals[3][1] += products(supplied, supplied);
                }
            }
            for (sum, lanes) in sums
                .color
                .as_flattened_mut()
                .iter_mut()
                .zip(totals.as_flattened())
            {
                *sum += i64::from(lanes.reduce_sum());
            }
        }
    }
}
