//! Choosing 255 colours for an animation, in integers, so that every machine chooses the same.
//!
//! Colours are counted in cells of 4 levels a side. The box of cells with the most squared error is halved at its mean,
//! across its widest channel, until there are enough boxes.

use std::collections::BTreeSet;

use rigfarm_render::{Image, Rgba};

/// The index that shows nothing.
pub(super) const CLEAR: u8 = 0;
const COLOURS: usize = 255;
const CELL_BITS: u32 = 6;

type Rgb = [u8; 3];

/// A premultiplied pixel's own colour, or `None` if it is more clear than opaque.
pub(super) fn colour_of([red, green, blue, alpha]: Rgba) -> Option<Rgb> {
    let straight = |channel: u8| {
        ((u32::from(channel) * 255 + u32::from(alpha) / 2) / u32::from(alpha)).min(255) as u8
    };
    match alpha {
        255 => Some([red, green, blue]),
        128.. => Some([red, green, blue].map(straight)),
        _ => None,
    }
}

/// Some pixels: how many, and the sum of each channel.
#[derive(Clone, Copy, Default)]
struct Cell {
    count: u64,
    sums: [u64; 3],
}

impl Cell {
    fn join(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sums: std::array::from_fn(|c| self.sums[c] + other.sums[c]),
        }
    }

    fn mean(&self) -> Rgb {
        self.sums
            .map(|sum| ((sum + self.count / 2) / self.count.max(1)) as u8)
    }
}

/// The colours of an animation's frames.
pub(super) struct Histogram {
    /// Always in the palette, exactly, so it is not counted.
    background: Option<Rgb>,
    /// Every colour, until there are too many to keep.
    distinct: BTreeSet<Rgb>,
    cells: Vec<Cell>,
}

impl Histogram {
    pub(super) fn new(background: Rgba) -> Self {
        let background = colour_of(background);
        Self {
            background,
            distinct: background.into_iter().collect(),
            cells: vec![Cell::default(); 1 << (3 * CELL_BITS)],
        }
    }

    pub(super) fn add(&mut self, image: &Image) {
        for run in image.pixels().chunk_by(|a, b| a == b) {
            let Some(colour) = colour_of(run[0]).filter(|&colour| Some(colour) != self.background)
            else {
                continue;
            };
            if self.distinct.len() <= COLOURS {
                self.distinct.insert(colour);
            }
            let place = colour.iter().fold(0, |place, &level| {
                place << CELL_BITS | usize::from(level >> (8 - CELL_BITS))
            });
            let count = run.len() as u64;
            self.cells[place] = self.cells[place].join(Cell {
                count,
                sums: colour.map(|level| u64::from(level) * count),
            });
        }
    }

    pub(super) fn palette(self) -> Palette {
        if self.distinct.len() <= COLOURS {
            return Palette(self.distinct.into_iter().collect());
        }
        let mut groups = vec![Group::new(
            self.cells
                .into_iter()
                .filter(|cell| cell.count > 0)
                .collect(),
        )];
        while groups.len() + usize::from(self.background.is_some()) < COLOURS {
            let divisible = (0..groups.len()).filter(|&index| groups[index].cells.len() > 1);
            let Some(worst) =
                divisible.max_by_key(|&index| groups[index].errors.iter().sum::<u64>())
            else {
                break;
            };
            let halves = groups.swap_remove(worst).halves();
            groups.extend(halves);
        }
        Palette(
            self.background
                .into_iter()
                .chain(groups.iter().map(|group| group.mean))
                .collect(),
        )
    }
}

/// Cells that share one colour of the palette.
struct Group {
    cells: Vec<Cell>,
    mean: Rgb,
    /// The sum of squared distances from the mean, by channel.
    errors: [u64; 3],
}

impl Group {
    fn new(cells: Vec<Cell>) -> Self {
        let mean = cells
            .iter()
            .copied()
            .fold(Cell::default(), Cell::join)
            .mean();
        let error = |c: usize| {
            cells
                .iter()
                .map(|cell| cell.count * u64::from(cell.mean()[c].abs_diff(mean[c])).pow(2))
                .sum()
        };
        Self {
            errors: std::array::from_fn(error),
            mean,
            cells,
        }
    }

    /// For two cells or more.
    fn halves(mut self) -> [Self; 2] {
        let widest = (0..3).max_by_key(|&c| self.errors[c]).unwrap_or(0);
        self.cells.sort_by_cached_key(|cell| cell.mean()[widest]);
        let below = self
            .cells
            .partition_point(|cell| cell.mean()[widest] <= self.mean[widest]);
        let upper = self.cells.split_off(below.clamp(1, self.cells.len() - 1));
        [Self::new(self.cells), Self::new(upper)]
    }
}

/// The colours of indices 1 and up.
pub(super) struct Palette(Vec<Rgb>);

impl Palette {
    /// Red, green and blue of every index.
    pub(super) fn table(&self) -> Vec<u8> {
        [&[0; 3], self.0.as_flattened()].concat()
    }

    /// The index of the colour nearest each pixel.
    pub(super) fn indices(&self, image: &Image) -> Vec<u8> {
        const MEMO_BITS: u32 = 14;
        // A clear pixel has the index `CLEAR`, so each slot starts out true.
        let mut memo = vec![([0; 4], CLEAR); 1 << MEMO_BITS];
        let index = |&pixel: &Rgba| {
            let slot = &mut memo[(u32::from_le_bytes(pixel).wrapping_mul(0x9E37_79B1)
                >> (32 - MEMO_BITS)) as usize];
            if slot.0 != pixel {
                *slot = (
                    pixel,
                    colour_of(pixel).map_or(CLEAR, |colour| self.nearest(colour)),
                );
            }
            slot.1
        };
        image.pixels().iter().map(index).collect()
    }

    fn nearest(&self, [red, green, blue]: Rgb) -> u8 {
        let square = |a: u8, b: u8| u32::from(a.abs_diff(b)).pow(2);
        let ranked = self.0.iter().zip(1..=255).map(|(own, index)| {
            (square(own[0], red) + square(own[1], green) + square(own[2], blue)) << 8 | index
        });
        ranked.min().map_or(CLEAR, |best| best as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GROUND: Rgba = [232, 232, 232, 255];

    /// The worst error of a channel in each pixel, after a round trip.
    fn errors(width: u32, height: u32, colour: impl Fn(u8, u8) -> Rgba) -> Vec<u8> {
        let mut image = Image::filled(width, height, GROUND);
        image
            .rect()
            .pixels()
            .skip(1)
            .for_each(|(x, y)| image.set(x, y, colour(x as u8, y as u8)));
        let mut histogram = Histogram::new(GROUND);
        histogram.add(&image);
        let palette = histogram.palette();
        let table = palette.table();
        let indices = palette.indices(&image);
        let error = |(pixel, &index): (&Rgba, &u8)| {
            (0..3)
                .map(|c| pixel[c].abs_diff(table[3 * usize::from(index) + c]))
                .max()
        };
        image
            .pixels()
            .iter()
            .zip(&indices)
            .filter_map(error)
            .collect()
    }

    #[test]
    fn up_to_255_colours_are_kept_exactly() {
        assert_eq!(errors(255, 1, |x, _| [x, 7, 0, 255]), [0; 255]);
    }

    #[test]
    fn a_plane_of_colours_is_cut_evenly_and_the_background_is_exact() {
        // 256 equal squares would leave an error of 8. There are 254, so two are of double size.
        let errors = errors(256, 256, |x, y| [x, y, 0, 255]);
        assert_eq!(errors[0], 0);
        assert!(errors.iter().all(|&error| error <= 16));
        assert!(errors.iter().filter(|&&error| error > 8).count() <= 4 * 256);
    }
}
