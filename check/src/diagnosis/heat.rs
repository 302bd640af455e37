//! The error that rounding and aliasing cannot account for, and where it lies.

use rigfarm_render::{FrameStats, Rect};

/// A mean delta over 3×3 pixels that is this small is noise: 3 levels a channel.
const NOISE: i32 = 9;

/// Pixels whose surroundings are too light or too dark, each with the mean delta there, less the noise.
#[derive(Clone, Debug, Default)]
pub(super) struct Heat(Vec<(i32, i32, f64)>);

impl Heat {
    pub fn of(stats: &FrameStats) -> Self {
        let (area, width) = (stats.area, stats.area.width().max(1));
        let signed = |&entry: &u32| {
            FrameStats::delta(entry) as i32 * if FrameStats::is_lighter(entry) { 1 } else { -1 }
        };
        let (rows, mut hot): (Vec<&[u32]>, _) = (stats.map.chunks(width).collect(), Vec::new());
        for (y, row) in rows.iter().enumerate() {
            let near = &rows[y.saturating_sub(1)..rows.len().min(y + 2)];
            for x in (0..width).filter(|&x| FrameStats::delta(row[x]) as i32 > NOISE) {
                let across = |row: &&[u32]| {
                    row[x.saturating_sub(1)..width.min(x + 2)]
                        .iter()
                        .map(signed)
                        .sum::<i32>()
                };
                let excess = near.iter().map(across).sum::<i32>().abs() - 9 * NOISE;
                hot.extend((excess > 0).then(|| {
                    (
                        area.left + x as i32,
                        area.top + y as i32,
                        f64::from(excess) / 9.0,
                    )
                }));
            }
        }
        Self(hot)
    }

    pub fn total(&self) -> f64 {
        self.0.iter().map(|spot| spot.2).sum()
    }

    pub fn within(&self, rect: Rect) -> f64 {
        self.0
            .iter()
            .filter(|&&(x, y, _)| rect.contains(x, y))
            .map(|spot| spot.2)
            .sum()
    }
}
