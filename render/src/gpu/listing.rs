//! What follows the totals in a probe's results.

use rigfarm_shaders::{
    self as shaders, ALPHA_WORDS, CELL_WORDS, COVERAGE_WORDS, FIELD_WORDS, PEAK_BIAS,
    PEAK_PLACE_BITS,
};

use crate::Rect;
use crate::job::{CELL_SUMS, Field, Flow, Probe, ProbeSums, Sweep, Want};

/// Words of the eight sums of a colour probe.
const COLOR_WORDS: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Listing<'a> {
    Nothing,
    Cells,
    Patches,
    Coverage,
    Color,
    Sweep,
    /// A word for each block of offsets: its best gain plus a bias, and in the lowest bits that one's place.
    Peaks(Sweep),
    /// The cells stay on the device, which projects them on this many fields at most.
    Normal(&'a Flow, usize),
}

pub(super) fn wide_sums(words: &[u32]) -> impl Iterator<Item = u64> {
    let pairs = words.as_chunks().0.iter();
    pairs.map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
}

/// Adds the wide sums in some words to some totals.
pub(super) fn add_sums<'a>(totals: impl IntoIterator<Item = &'a mut i64>, words: &[u32]) {
    for (total, sum) in totals.into_iter().zip(wide_sums(words)) {
        *total = total.wrapping_add(sum as i64);
    }
}

impl<'a> Listing<'a> {
    /// Where many unknowns move each triangle, its cell is less to carry than its fields, and the host projects it.
    /// The host also finds the peaks of a sweep that is cut into bands, since their gains must first be added.
    pub fn of(probe: &'a Probe, band: Rect) -> Self {
        if let Some(sweep) = probe.sweep_for_peaks().filter(|_| band == probe.loose_area) {
            return Self::Peaks(sweep);
        }
        if let Some(flow) = &probe.flow {
            let fields = probe.field_count(flow);
            let carried = FIELD_WORDS as usize * fields + 2 * probe.normal_length();
            if carried < Self::Cells.words(probe) {
                return Self::Normal(flow, fields);
            }
        }
        match probe.want {
            Want::Gain | Want::Totals => Self::Nothing,
            Want::Step(_) if probe.patches.is_some() => Self::Patches,
            Want::Step(_) => Self::Cells,
            Want::Coverage(_) => Self::Coverage,
            Want::Color => Self::Color,
            Want::Sweep(_) => Self::Sweep,
        }
    }

    pub fn words(self, probe: &Probe) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Cells => probe.cell_count() * CELL_WORDS as usize,
            Self::Patches => probe.patch_count() * CELL_WORDS as usize,
            Self::Coverage => ALPHA_WORDS as usize + probe.cell_count() * COVERAGE_WORDS as usize,
            Self::Color => COLOR_WORDS,
            Self::Sweep => probe.offset_count(),
            Self::Peaks(sweep) => sweep.blocks_across().pow(2),
            Self::Normal(..) => 2 * probe.normal_length(),
        }
    }

    /// Adds the list of one band.
    pub fn merge(self, probe: &Probe, sums: &mut ProbeSums, words: &[u32]) {
        match (self, &probe.flow) {
            (Self::Nothing, _) => {}
            (Self::Cells, None) | (Self::Patches, _) => {
                add_sums(sums.cells.as_flattened_mut(), words)
            }
            (Self::Cells, Some(flow)) => {
                let mut cells = vec![[0; CELL_SUMS]; probe.cell_count()];
                add_sums(cells.as_flattened_mut(), words);
                probe.project(flow, &cells, &mut sums.normal);
            }
            (Self::Coverage, _) => {
                let (alpha, cells) = words.split_at(ALPHA_WORDS as usize);
                add_sums(&mut sums.alpha, alpha);
                let packed = cells.chunks(COVERAGE_WORDS as usize);
                for (cell, words) in sums.cells.iter_mut().zip(packed) {
                    add_sums(cell, words);
                }
            }
            (Self::Color, _) => add_sums(sums.color.as_flattened_mut(), words),
            (Self::Sweep, _) => {
                for (total, &gain) in sums.sweep.iter_mut().zip(words) {
                    *total += i64::from(gain as i32);
                }
            }
            (Self::Peaks(sweep), _) => {
                sums.sweep.fill(i64::MIN);
                for (block, &word) in words.iter().enumerate() {
                    let place = word % (1 << PEAK_PLACE_BITS);
                    if let Some(at) = sweep.entry(block, place as usize) {
                        sums.sweep[at] = i64::from(word >> PEAK_PLACE_BITS) - i64::from(PEAK_BIAS);
                    }
                }
            }
            (Self::Normal(..), _) => add_sums(&mut sums.normal, words),
        }
    }
}

/// Every field of every cell that moves.
pub(super) fn field_records(probe: &Probe, flow: &Flow) -> Vec<shaders::Field> {
    let mut records = Vec::new();
    let add = |cell: usize, fields: &[Field]| {
        for (earlier, field) in (0..).zip(fields) {
            let [[u, u_by_x, u_by_y], [v, v_by_x, v_by_y]] = field.planes;
            records.push(shaders::Field {
                cell: cell as u32,
                unknown: field.unknown as u32,
                earlier,
                u,
                u_by_x,
                u_by_y,
                v,
                v_by_x,
                v_by_y,
            });
        }
    };
    probe.each_flowing_cell(flow, |_| true, add);
    records
}
