//! Every whole-frame sum, over the blocks where some picture differs from the background.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::canvas::Canvas;
use super::cover::pixels_in;
use super::lanes::{delta, largest_step, load};
use crate::job::{BACKGROUND_TOLERANCE, Block, FrameStats, Pairing, StatsJob};

/// A [`Pairing`] for each lane. One row of blocks fits 32 bits.
#[derive(Clone, Copy)]
struct Pairings<S: Simd>([u32x16<S>; 3]);

impl<S: Simd> Pairings<S> {
    #[inline(always)]
    fn add(&mut self, delta: u32x16<S>, union: mask32x16<S>, ink: mask32x16<S>) {
        let zero = u32x16::splat(delta.simd, 0);
        self.0 = [
            self.0[0] + union.select(delta, zero),
            self.0[1] + ink.select(delta, zero),
            self.0[2] + delta,
        ];
    }

    #[inline(always)]
    fn add_to(&self, total: &mut Pairing) {
        total.union += u64::from(self.0[0].reduce_sum());
        total.ink += u64::from(self.0[1].reduce_sum());
        total.frame += u64::from(self.0[2].reduce_sum());
    }
}

#[inline(always)]
fn count<S: Simd>(pixels: mask32x16<S>) -> u64 {
    pixels.to_bitmask().count_ones().into()
}

/// Both canvases cover the whole frame.
#[inline(always)]
pub(super) fn stats<S: Simd>(
    simd: S,
    job: &StatsJob<'_>,
    canvas: &Canvas,
    other: Option<&Canvas>,
) -> FrameStats {
    let mut stats = job.empty_result();
    let stored = &*job.pair.reference.0;
    let grid = canvas.grid;
    if stats.area.is_empty() {
        return stats;
    }
    let area = stats.area;
    let zero = u32x16::splat(simd, 0);
    let background = load(simd, &canvas.color[0]);
    let (columns, rows) = grid.span(area);
    let tolerance = u32::from(BACKGROUND_TOLERANCE);
    let mut to_reference = Pairing::default();
    let mut largest_change = zero;
    let mut column_masses = vec![Block::default(); columns.len()];
    for row in rows {
        let [mut own_sums, mut to_other, mut from_other] = [Pairings([zero; 3]); 3];
        let mut row_mass = zero;
        for (column, column_mass) in columns.clone().zip(&mut column_masses) {
            let position = row * grid.across + column;
            let corner = grid.corner(column, row);
            let entry = canvas.entries[position] as usize;
            let block = stored.index[position] as usize;
            let other_entry = other.map_or(0, |other| other.entries[position] as usize);
            if entry | block | other_entry == 0 {
                continue;
            }
            let kept = if job.hole.is_empty() {
                u16::MAX
            } else {
                !pixels_in(job.hole.meet(grid.rect), corner)
            };
            let counted = mask32x16::from_bitmask(simd, kept.into());
            let color = counted.select(load(simd, &canvas.color[entry]), background);
            let wanted = counted.select(
                load(simd, &stored.blocks[block]),
                load(simd, &stored.blocks[0]),
            );
            let error = delta(color, wanted);
            let from_background = largest_step(color, background);
            let drawn = match job.drawn_is_ink {
                true => from_background.simd_gt(tolerance),
                false => mask32x16::from_bitmask(simd, (canvas.drawn[entry] & kept).into()),
            };
            let ink = (wanted >> 24).simd_gt(tolerance);
            own_sums.add(error, drawn | ink, ink);
            stats.score.union_pixels += count(drawn | ink);
            stats.score.candidate_pixels += count(drawn);
            stats.score.reference_pixels += count(ink);
            let mass = from_background
                .simd_gt(u32::from(job.edge_level))
                .select(from_background, zero);
            row_mass += mass;
            (load(simd, column_mass) + mass).store_array(&mut column_mass.0);
            let Some(other) = other else { continue };
            let other = counted.select(load(simd, &other.color[other_entry]), background);
            to_other.add(delta(color, other), drawn | ink, ink);
            from_other.add(delta(other, wanted), drawn | ink, ink);
            let change = largest_step(color, other);
            stats.changed_pixels += count(change.simd_gt(tolerance));
            largest_change = largest_change.max(change);
        }
        own_sums.add_to(&mut to_reference);
        to_other.add_to(&mut stats.to_other);
        from_other.add_to(&mut stats.other_to_reference);
        add_masses(
            &mut stats.rows,
            grid.corner(0, row).1 - area.top,
            &row_mass.to_array(),
            |lane| lane / 4,
        );
    }
    for (column, mass) in columns.zip(&column_masses) {
        add_masses(
            &mut stats.columns,
            grid.corner(column, 0).0 - area.left,
            &mass.0,
            |lane| lane % 4,
        );
    }
    Pairing {
        union: stats.score.union_delta,
        ink: stats.ink_delta,
        frame: stats.score.frame_delta,
    } = to_reference;
    stats.largest_change = largest_change.reduce_max() as u8;
    stats
}

/// Adds each lane to the total at `first + line(lane)`. Lanes outside the list hold 0.
fn add_masses(totals: &mut [u32], first: i32, masses: &[u32; 16], line: impl Fn(i32) -> i32) {
    for (lane, mass) in (0..).zip(masses) {
        if let Some(total) = totals.get_mut((first + line(lane)) as usize) {
            *total += mass;
        }
    }
}
