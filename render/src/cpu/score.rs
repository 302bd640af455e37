//! Scoring a canvas: the reference's blank totals, corrected on the blocks that were drawn.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::canvas::Canvas;
use super::lanes::{delta, load};
use crate::job::{BACKGROUND_TOLERANCE, Reference, Score};

/// A lane changes by at most 765 a block, so this many blocks and the sum of 16 lanes fit 32 bits.
const BLOCKS_A_SUM: usize = 1 << 16;

#[inline(always)]
pub(super) fn score<S: Simd>(simd: S, canvas: &Canvas, reference: &Reference) -> Score {
    let stored = &*reference.0;
    let background = load(simd, &canvas.color[0]);
    let zero = u32x16::splat(simd, 0);
    let mut score = stored.blank;
    let mut touched = canvas.touched();
    loop {
        let mut union_delta = zero;
        let mut frame_delta = zero;
        let mut new_pixels = 0;
        let mut drawn_pixels = 0;
        let mut blocks = 0;
        for (position, entry) in touched.by_ref().take(BLOCKS_A_SUM) {
            let wanted = load(simd, &stored.blocks[stored.index[position] as usize]);
            let ink = (wanted >> 24).simd_gt(u32::from(BACKGROUND_TOLERANCE));
            let drawn = canvas.drawn[entry];
            let error = delta(load(simd, &canvas.color[entry]), wanted);
            let blank = delta(background, wanted);
            let union = ink | mask32x16::from_bitmask(simd, drawn.into());
            frame_delta += error - blank;
            union_delta += union.select(error, zero) - ink.select(blank, zero);
            new_pixels += (drawn & !(ink.to_bitmask() as u16)).count_ones();
            drawn_pixels += drawn.count_ones();
            blocks += 1;
        }
        let sums = [
            union_delta.reduce_sum(),
            frame_delta.reduce_sum(),
            new_pixels,
            drawn_pixels,
        ];
        score = score.changed_by(sums.map(|sum| i64::from(sum as i32)));
        if blocks < BLOCKS_A_SUM {
            return score;
        }
    }
}
