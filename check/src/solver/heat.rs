//! Where a frame is still wrong, from its error map.

use std::collections::BTreeMap;

use glam::DVec2;
use rigfarm_render::{ErrorMap, Rect};

use crate::measure::patches::{LEAST_PATCH_PX, Patch, patches};
use crate::ranking::worst;

/// A mean delta over 3×3 pixels that is this small is noise: 3 levels a channel.
const NOISE: u16 = 9;
/// A pixel is far off if its delta is this many times the upper quartile, which filtering and aliasing account for...
const ABOVE_NOISE: u32 = 2;
/// ...within these limits: 8 and 53 levels a channel.
const FAR_OFF: [u32; 2] = [24, 160];
/// It is in a stain if this many of the nine around it are, all lighter or all darker. Aliasing alternates.
const CROWD: usize = 7;
/// Compression and aliasing seldom make a stain of this many pixels.
const PLAIN_STAIN_PX: usize = 6;
/// An edit plainly mends a pixel if its delta falls by more than this: 40 levels a channel, as the gate asks of one.
const PLAIN_FALL: u32 = 120;
/// Stains this near to each other, in px, are one.
const STAIN_GAP: i32 = 3;

/// Each pixel's *level*: the mean of the signed deltas around it, in which aliasing cancels out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heat {
    area: Rect,
    map: Vec<u32>,
    levels: Vec<u16>,
    /// The sum of all deltas.
    pub error: f64,
    /// The sum of what the levels have above noise.
    pub total: f64,
}

/// A patch of pixels that are plainly wrong.
#[derive(Clone, Debug)]
pub(super) struct Stain {
    pub pixels: usize,
    pub bounds: Rect,
    /// The middle of the pixel of it that is nearest to its centre.
    pub centre: DVec2,
    pub error: f64,
    /// The part that is uppermost in the most of it, and that share.
    pub owner: Option<(usize, f64)>,
    /// The share of its pixels where the reference is the lighter.
    pub brightened: f64,
}

/// A pixel is right to the level up to this delta, and no longer from this one on.
const RIGHT_DELTA: u32 = 1;
const WRONG_DELTA: u32 = 6;

/// The levels of the pixels that an edit changes, summed before and after it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Relief {
    pub before: f64,
    pub after: f64,
    /// How many there are, and how many of them were right to the level and no longer are.
    pub pixels: usize,
    pub spoilt_px: usize,
}

/// The relief of all that an edit changes, and of the pixels where each part is uppermost before it and after.
pub(super) struct Reliefs {
    pub all: Relief,
    /// The pixels whose own error falls by more than noise.
    pub mended_px: usize,
    pub by_old_owner: Vec<Relief>,
    pub by_new_owner: Vec<Relief>,
    /// Where a part is uppermost before, and no longer after.
    pub vacated: Vec<Relief>,
}

impl Relief {
    fn add(&mut self, more: Self) {
        self.before += more.before;
        self.after += more.after;
        self.pixels += more.pixels;
        self.spoilt_px += more.spoilt_px;
    }
}

impl Reliefs {
    pub fn new(parts: usize) -> Self {
        Self {
            all: Relief::default(),
            mended_px: 0,
            by_old_owner: vec![Relief::default(); parts],
            by_new_owner: vec![Relief::default(); parts],
            vacated: vec![Relief::default(); parts],
        }
    }
}

impl Stain {
    /// Whether it is too large to be chance.
    pub fn is_plain(&self) -> bool {
        self.pixels >= PLAIN_STAIN_PX
    }
}

fn above_noise(level: u16) -> u16 {
    level.saturating_sub(NOISE)
}

/// Whole rows and no branches, so that the compiler takes several pixels at a time. Nine deltas fit 15 bits.
fn levels(entries: &[u32], width: usize) -> Vec<u16> {
    let signed = |&entry: &u32| {
        let delta = ErrorMap::delta(entry) as i16;
        if ErrorMap::is_lighter(entry) {
            delta
        } else {
            -delta
        }
    };
    let thirds = |values: &[i16], stride: usize| {
        let (before, own, after) = (values, &values[stride..], &values[2 * stride..]);
        let sums = before.iter().zip(own).zip(after);
        Vec::from_iter(sums.map(|((a, b), c)| a + b + c))
    };
    // A blank pixel on each side, and a blank row above and below.
    let stride = width + 2;
    let mut padded = vec![0; (entries.len() / width + 2) * stride + 2];
    for (row, entries) in padded[stride + 1..]
        .chunks_mut(stride)
        .zip(entries.chunks(width))
    {
        row.iter_mut()
            .zip(entries)
            .for_each(|(own, entry)| *own = signed(entry));
    }
    let mut levels = Vec::with_capacity(entries.len());
    for sums in thirds(&thirds(&padded, 1), stride).chunks(stride) {
        levels.extend(sums[..width].iter().map(|sum| sum.unsigned_abs() / 9));
    }
    levels
}

impl Heat {
    pub fn of(
        ErrorMap {
            area,
            entries,
            score,
        }: ErrorMap,
    ) -> Self {
        let levels = match score.frame_delta {
            0 => vec![0; entries.len()],
            _ => levels(&entries, area.width()),
        };
        let excess = |&level: &u16| u64::from(above_noise(level));
        Self {
            area,
            error: score.frame_delta as f64,
            total: levels.iter().map(excess).sum::<u64>() as f64,
            map: entries,
            levels,
        }
    }

    /// A pixel's entry in the map, and its level.
    fn at(&self, x: i32, y: i32) -> (u32, u16) {
        if !self.area.contains(x, y) {
            return (0, 0);
        }
        let at = self.area.index(x, y);
        (self.map[at], self.levels[at])
    }

    /// The heat and the sum of the deltas within a rectangle.
    pub(super) fn within(&self, rect: Rect) -> (f64, f64) {
        let pixels = rect.meet(self.area).pixels().map(|(x, y)| self.at(x, y));
        pixels.fold((0.0, 0.0), |(heat, error), (entry, level)| {
            (
                heat + f64::from(above_noise(level)),
                error + f64::from(ErrorMap::delta(entry)),
            )
        })
    }

    /// Holds all the heat.
    pub(super) fn bounds(&self) -> Rect {
        let pixels = self.area.pixels().zip(&self.levels);
        let hot = pixels.filter(|&(_, &level)| above_noise(level) > 0);
        hot.fold(Rect::default(), |all, ((x, y), _)| {
            all.join(Rect::pixel(x, y))
        })
    }

    /// Adds to each part the heat where it is uppermost.
    pub(super) fn add_by_owner(&self, heats: &mut [f64]) {
        for (&entry, &level) in self.map.iter().zip(&self.levels) {
            if let Some(owner) = ErrorMap::owner(entry) {
                heats[owner] += f64::from(above_noise(level));
            }
        }
    }

    /// For each of so many parts, the middles of the pixels where it is uppermost.
    pub(super) fn pixels_by_owner(&self, parts: usize) -> Vec<Vec<DVec2>> {
        let mut pixels = vec![Vec::new(); parts];
        for ((x, y), &entry) in self.area.pixels().zip(&self.map) {
            if let Some(owner) = ErrorMap::owner(entry) {
                pixels[owner].push(DVec2::new(x.into(), y.into()) + 0.5);
            }
        }
        pixels
    }

    /// Adds what became of the pixels that differ in `after`. Noise is left out, unless the change may be as slight as
    /// that.
    pub(super) fn add_relief(&self, after: &Self, is_slight: bool, reliefs: &mut Reliefs) {
        let counted = |level| f64::from(if is_slight { level } else { above_noise(level) });
        for (x, y) in self.area.join(after.area).pixels() {
            let (old, old_level) = self.at(x, y);
            let (new, new_level) = after.at(x, y);
            if ErrorMap::delta(old) == ErrorMap::delta(new) {
                continue;
            }
            let was_right = ErrorMap::delta(old) <= RIGHT_DELTA;
            let relief = Relief {
                before: counted(old_level),
                after: counted(new_level),
                pixels: 1,
                spoilt_px: usize::from(was_right && ErrorMap::delta(new) >= WRONG_DELTA),
            };
            reliefs.all.add(relief);
            let fall = ErrorMap::delta(old).saturating_sub(ErrorMap::delta(new));
            reliefs.mended_px += usize::from(counted(fall as u16) > 0.0);
            if let Some(part) = ErrorMap::owner(old) {
                reliefs.by_old_owner[part].add(relief);
                if ErrorMap::owner(new) != Some(part) {
                    reliefs.vacated[part].add(relief);
                }
            }
            if let Some(part) = ErrorMap::owner(new) {
                reliefs.by_new_owner[part].add(relief);
            }
        }
    }

    /// The patches of pixels that are plainly nearer to the reference in `after`.
    pub(super) fn mended_in(&self, after: &Self) -> Vec<Patch> {
        let is_mended = |((x, y), &entry): ((i32, i32), &u32)| {
            ErrorMap::delta(entry) > ErrorMap::delta(after.at(x, y).0) + PLAIN_FALL
        };
        let flags = Vec::from_iter(self.area.pixels().zip(&self.map).map(is_mended));
        patches(&flags, self.area, LEAST_PATCH_PX)
    }

    /// Largest first.
    pub(super) fn stains(&self) -> Vec<Stain> {
        if self.total == 0.0 {
            return Vec::new();
        }
        let flags = self.crowded();
        let mut boxes: Vec<Rect> = Vec::new();
        let mut found = patches(&flags, self.area, 2);
        found.sort_by_key(|patch| std::cmp::Reverse(patch.pixels));
        for patch in found {
            match boxes
                .iter_mut()
                .find(|known| known.grown(STAIN_GAP).touches(patch.bounds))
            {
                Some(known) => *known = known.join(patch.bounds),
                None => boxes.push(patch.bounds),
            }
        }
        let mut stains = Vec::from_iter(
            boxes
                .into_iter()
                .filter_map(|bounds| self.stain(bounds, &flags)),
        );
        stains.sort_by_key(|stain| std::cmp::Reverse(stain.pixels));
        stains
    }

    fn stain(&self, bounds: Rect, flags: &[bool]) -> Option<Stain> {
        let pixels = Vec::from_iter(
            bounds
                .pixels()
                .filter(|&(x, y)| flags[self.area.index(x, y)]),
        );
        let points = pixels
            .iter()
            .map(|&(x, y)| DVec2::new(x.into(), y.into()) + 0.5);
        let mean = points.clone().sum::<DVec2>() / pixels.len() as f64;
        let mut owners = BTreeMap::<usize, f64>::new();
        let mut error = 0.0;
        let mut brightened = 0.0;
        for &(x, y) in &pixels {
            let entry = self.at(x, y).0;
            error += f64::from(ErrorMap::delta(entry));
            brightened += f64::from(!ErrorMap::is_lighter(entry));
            if let Some(owner) = ErrorMap::owner(entry) {
                *owners.entry(owner).or_default() += 1.0 / pixels.len() as f64;
            }
        }
        Some(Stain {
            pixels: pixels.len(),
            bounds,
            centre: points.min_by(|a, b| {
                a.distance_squared(mean)
                    .total_cmp(&b.distance_squared(mean))
            })?,
            error,
            brightened: brightened / pixels.len() as f64,
            owner: worst(owners, |owner| owner.1),
        })
    }

    /// For each pixel, whether it is far off among others that are.
    fn crowded(&self) -> Vec<bool> {
        let far_off = (ABOVE_NOISE * self.upper_quartile()).clamp(FAR_OFF[0], FAR_OFF[1]);
        let side =
            |entry: u32| (ErrorMap::delta(entry) >= far_off).then(|| ErrorMap::is_lighter(entry));
        let is_crowded = |((x, y), &entry): ((i32, i32), &u32)| {
            let agrees = |&(x, y): &(i32, i32)| side(self.at(x, y).0) == side(entry);
            side(entry).is_some()
                && Rect::pixel(x, y).grown(1).pixels().filter(agrees).count() >= CROWD
        };
        self.area.pixels().zip(&self.map).map(is_crowded).collect()
    }

    /// Of the deltas of the pixels that the candidate draws.
    fn upper_quartile(&self) -> u32 {
        let drawn = self
            .map
            .iter()
            .filter(|&&entry| ErrorMap::owner(entry).is_some());
        let mut deltas: Vec<u32> = drawn.map(|&entry| ErrorMap::delta(entry)).collect();
        let rank = 3 * deltas.len() / 4;
        if deltas.is_empty() {
            0
        } else {
            *deltas.select_nth_unstable(rank).1
        }
    }
}
