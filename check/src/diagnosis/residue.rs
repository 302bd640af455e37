//! What is still wrong in a frame, part by part, from a stats pass's map.

use std::collections::BTreeMap;

use glam::DVec2;
use rigfarm_render::{FrameStats, Rect};

/// A pixel is far off if its delta is this many times the upper quartile, which filtering and aliasing account for...
const ABOVE_NOISE: u32 = 2;
/// ...within these limits: 8 and 53 levels a channel.
const FAR_OFF: [u32; 2] = [24, 160];
/// It is in a patch if this many of the nine around it are, all lighter or all darker. Aliasing alternates.
const CROWD: usize = 7;

/// The error where one part is uppermost, or where nothing is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stain {
    /// Total delta.
    pub error: f64,
    /// The same within patches, their pixels, the sum of those pixels' centres, and their box.
    pub patch_error: f64,
    pub patch_pixels: f64,
    pub patch_sum: DVec2,
    pub patch_box: Rect,
}

impl Stain {
    /// The error of its patches and their rims, which are too thin to be in them.
    pub fn fault_error(&self) -> f64 {
        self.error.min(2.0 * self.patch_error)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Residue {
    pub error: f64,
    pub stains: BTreeMap<Option<usize>, Stain>,
}

/// Of the deltas of the pixels that the candidate draws.
fn upper_quartile(stats: &FrameStats) -> u32 {
    let drawn = stats
        .map
        .iter()
        .filter(|&&entry| FrameStats::owner(entry).is_some());
    let mut deltas: Vec<u32> = drawn.map(|&entry| FrameStats::delta(entry)).collect();
    let rank = 3 * deltas.len() / 4;
    if deltas.is_empty() {
        0
    } else {
        *deltas.select_nth_unstable(rank).1
    }
}

impl Residue {
    pub fn of(stats: &FrameStats) -> Self {
        let (area, mut stains) = (stats.area, BTreeMap::<Option<usize>, Stain>::new());
        let far_off = (ABOVE_NOISE * upper_quartile(stats)).clamp(FAR_OFF[0], FAR_OFF[1]);
        let side = |entry: u32| {
            (FrameStats::delta(entry) >= far_off).then(|| FrameStats::is_lighter(entry))
        };
        for ((x, y), &entry) in area
            .pixels()
            .zip(&stats.map)
            .filter(|(_, entry)| FrameStats::delta(**entry) > 0)
        {
            let (stain, delta) = (
                stains.entry(FrameStats::owner(entry)).or_default(),
                f64::from(FrameStats::delta(entry)),
            );
            stain.error += delta;
            let agrees = |&(x, y): &(i32, i32)| side(stats.map[area.index(x, y)]) == side(entry);
            if side(entry).is_some()
                && Rect::pixel(x, y)
                    .grown(1)
                    .meet(area)
                    .pixels()
                    .filter(agrees)
                    .count()
                    >= CROWD
            {
                stain.patch_error += delta;
                stain.patch_pixels += 1.0;
                stain.patch_sum += DVec2::new(x.into(), y.into()) + 0.5;
                stain.patch_box = stain.patch_box.join(Rect::pixel(x, y));
            }
        }
        Self {
            error: stats.score.frame_delta as f64,
            stains,
        }
    }

    pub fn error_on(&self, part: usize) -> f64 {
        self.stains
            .get(&Some(part))
            .map_or(0.0, |stain| stain.error)
    }

    pub fn patch_error(&self) -> f64 {
        self.stains.values().map(|stain| stain.patch_error).sum()
    }

    /// The stains that have a patch, worst first.
    pub fn patches(&self) -> Vec<(Option<usize>, Stain)> {
        let mut patches: Vec<_> = self
            .stains
            .iter()
            .map(|(&part, &stain)| (part, stain))
            .filter(|(_, stain)| stain.patch_pixels >= 2.0)
            .collect();
        patches.sort_by(|a, b| b.1.patch_error.total_cmp(&a.1.patch_error));
        patches
    }
}
