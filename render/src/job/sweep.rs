//! The offsets at which a probe tries its subject.

use crate::Rect;

const MOST_SAMPLES: usize = rigfarm_shaders::MOST_SAMPLES as usize;
const BLOCK: usize = rigfarm_shaders::SWEEP_BLOCK as usize;

/// A square grid of whole-pixel offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// Offsets run from `−reach` to `reach` grid steps on each axis.
    pub reach: u8,
    /// Pixels a grid step.
    pub spacing: u8,
    /// The samples are the subject's pixels whose coordinates are multiples of this. It is raised if that would make
    /// over 1,024 of them.
    pub stride: u16,
    /// Only the best gain in each block of 3×3 offsets is given, so a card returns a ninth as much. The others are `i64::MIN`.
    pub peaks_only: bool,
}

impl Sweep {
    /// Offsets along each axis.
    pub fn side(&self) -> usize {
        2 * usize::from(self.reach) + 1
    }

    /// The (x, y) offset behind an entry of [`super::ProbeSums::sweep`].
    pub fn offset(&self, index: usize) -> [i32; 2] {
        [index % self.side(), index / self.side()]
            .map(|step| (step as i32 - i32::from(self.reach)) * i32::from(self.spacing))
    }

    /// Within the bounds of a canvas.
    pub(super) fn bounded(self) -> Self {
        Self {
            stride: self.stride.max(1),
            spacing: self.spacing.min(8),
            reach: self.reach.min(32),
            ..self
        }
    }

    /// How many samples a subject within `area` has, at most.
    pub(crate) fn most_samples(&self, area: Rect) -> usize {
        points(area, self.stride.into()).min(MOST_SAMPLES)
    }

    /// Blocks along each axis.
    pub(crate) fn blocks_across(&self) -> usize {
        self.side().div_ceil(BLOCK)
    }

    /// The entry of the offset at some place of a block. Both count by rows.
    pub(crate) fn entry(&self, block: usize, place: usize) -> Option<usize> {
        let column = block % self.blocks_across() * BLOCK + place % BLOCK;
        let row = block / self.blocks_across() * BLOCK + place / BLOCK;
        (column.max(row) < self.side()).then(|| row * self.side() + column)
    }

    /// Leaves the best gain of each block, and the last of equals.
    pub(crate) fn keep_peaks(&self, gains: &mut [i64]) {
        for block in 0..self.blocks_across().pow(2) {
            let entries = (0..BLOCK * BLOCK).filter_map(|place| self.entry(block, place));
            let best = entries.clone().max_by_key(|&at| gains[at]);
            for at in entries.filter(|&at| Some(at) != best) {
                gains[at] = i64::MIN;
            }
        }
    }

    pub(crate) fn radius(&self) -> i32 {
        i32::from(self.reach) * i32::from(self.spacing)
    }

    /// The (x, y) of each sample of a subject that can affect `area`.
    pub(crate) fn lattice(&self, area: Rect) -> impl Iterator<Item = (i32, i32)> {
        let mut stride = usize::from(self.stride);
        while points(area, stride) > MOST_SAMPLES {
            stride += 1;
        }
        let multiples = move |start: i32, end: i32| {
            let first = (start as usize).next_multiple_of(stride) as i32;
            (first..end).step_by(stride)
        };
        let row = move |y| multiples(area.left, area.right).map(move |x| (x, y));
        multiples(area.top, area.bottom).flat_map(row)
    }
}

/// The most points of a lattice that a rectangle of this size can hold.
fn points(area: Rect, stride: usize) -> usize {
    area.width().div_ceil(stride) * area.height().div_ceil(stride)
}
