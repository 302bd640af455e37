//! Which pixels of two pictures differ by more than a slight shift or another filter can account for.
//!
//! A pixel's *envelope* is the range of each channel around it. Shifting or antialiasing a picture keeps each pixel
//! within its envelope. Fine detail makes envelopes wide, so the pictures are also compared blurred, where detail
//! cancels and a wrong colour does not.

use rigfarm_render::{Rect, Rgba};

/// Levels by which a channel may leave its envelope.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    sharp: u8,
    blurred: u8,
}

impl Tolerance {
    /// Filtering changes single pixels more than their means. White differs from the usual background by 23.
    pub const LOSSLESS: Self = Self {
        sharp: 40,
        blurred: 16,
    };
    /// Over the ringing and the colour bleed of a JPEG of quality 75, and the dither of a GIF.
    pub const LOSSY: Self = Self {
        sharp: 72,
        blurred: 28,
    };
}

/// Pixels that the blur reaches on each side.
const BLUR_RADIUS: usize = 2;
/// Bytes a pixel. The fourth is carried along and never judged.
const CHANNELS: usize = 4;

/// A picture, with all that is needed to compare it with others of its size.
pub(super) struct Envelopes {
    sharp: Envelope,
    blurred: Envelope,
}

/// Each list has a byte for each channel of each pixel, by rows.
struct Envelope {
    levels: Vec<u8>,
    least: Vec<u8>,
    most: Vec<u8>,
}

impl Envelopes {
    /// Prepares a picture whose rows have `width` pixels, for shifts of up to `reach` px.
    pub fn new(pixels: &[Rgba], width: usize, reach: usize) -> Self {
        let levels = pixels.as_flattened();
        Self {
            sharp: Envelope::new(levels.to_vec(), width, reach),
            blurred: Envelope::new(blurred(levels, width), width, reach),
        }
    }

    /// Clears each flag whose pixel the two pictures agree on.
    pub fn clear_agreements(&self, other: &Self, tolerance: Tolerance, flags: &mut [bool]) {
        for (pixel, flag) in flags.iter_mut().enumerate().filter(|(_, flag)| **flag) {
            // The blur spreads a fault over pixels that are right.
            *flag = self.sharp.differs(&other.sharp, pixel, tolerance.blurred)
                && (self.sharp.excludes(&other.sharp, pixel, tolerance.sharp)
                    || self
                        .blurred
                        .excludes(&other.blurred, pixel, tolerance.blurred));
        }
    }
}

/// Whether red, green or blue does, by so many levels.
pub(super) fn differ_by_over(own: Rgba, other: Rgba, levels: u8) -> bool {
    let step = |channel: usize| own[channel].abs_diff(other[channel]);
    step(0).max(step(1)).max(step(2)) > levels
}

/// Holds each pixel of `area` that two pictures of it may disagree on, and all that its envelopes reach. It may be empty.
pub(super) fn disputed(
    pictures: [&[Rgba]; 2],
    area: Rect,
    reach: usize,
    tolerance: Tolerance,
) -> Rect {
    let differs = |(&own, &other)| differ_by_over(own, other, tolerance.blurred);
    let flags = Vec::from_iter(pictures[0].iter().zip(pictures[1]).map(differs));
    let span = |(y, flags): (i32, &[bool])| {
        let first = flags.iter().position(|&flag| flag)?;
        let last = flags.iter().rposition(|&flag| flag)?;
        let [first, last] = [first, last].map(|x| Rect::pixel(area.left + x as i32, y));
        Some(first.join(last))
    };
    let rows = area.rows().zip(flags.chunks(area.width().max(1)));
    with_envelopes(rows.filter_map(span), reach).meet(area)
}

/// Holds some rectangles, and the pixels that their envelopes reach.
pub(super) fn with_envelopes(rects: impl Iterator<Item = Rect>, reach: usize) -> Rect {
    let grown = |all: Rect| all.grown((reach + BLUR_RADIUS) as i32);
    rects.reduce(Rect::join).map(grown).unwrap_or_default()
}

impl Envelope {
    fn new(levels: Vec<u8>, width: usize, reach: usize) -> Self {
        let least = over_squares(&levels, width, reach, u8::min);
        let most = over_squares(&levels, width, reach, u8::max);
        Self {
            levels,
            least,
            most,
        }
    }

    fn differs(&self, other: &Self, pixel: usize, tolerance: u8) -> bool {
        colour_bytes(pixel).any(|at| self.levels[at].abs_diff(other.levels[at]) > tolerance)
    }

    /// Whether either picture's colour lies outside the other's envelope.
    fn excludes(&self, other: &Self, pixel: usize, tolerance: u8) -> bool {
        colour_bytes(pixel).any(|at| {
            self.excess(other.levels[at], at)
                .max(other.excess(self.levels[at], at))
                > tolerance
        })
    }

    fn excess(&self, level: u8, at: usize) -> u8 {
        level
            .saturating_sub(self.most[at])
            .max(self.least[at].saturating_sub(level))
    }
}

fn colour_bytes(pixel: usize) -> std::ops::Range<usize> {
    pixel * CHANNELS..pixel * CHANNELS + 3
}

/// The mean of the square around each pixel.
fn blurred(levels: &[u8], width: usize) -> Vec<u8> {
    const AREA: u16 = (2 * BLUR_RADIUS as u16 + 1).pow(2);
    let wide: Vec<u16> = levels.iter().map(|&level| level.into()).collect();
    let sums = over_squares(&wide, width, BLUR_RADIUS, |sum, level| sum + level);
    sums.into_iter()
        .map(|sum| ((sum + AREA / 2) / AREA) as u8)
        .collect()
}

/// Folds each channel over the square that reaches `radius` px from its pixel.
fn over_squares<T: Copy>(
    values: &[T],
    width: usize,
    radius: usize,
    fold: impl Fn(T, T) -> T + Copy,
) -> Vec<T> {
    let row = width.max(1) * CHANNELS;
    let mut across = values.to_vec();
    for (folded, values) in across.chunks_mut(row).zip(values.chunks(row)) {
        fold_line(folded, values, CHANNELS, radius, fold);
    }
    let mut squares = across.clone();
    fold_line(&mut squares, &across, row, radius, fold);
    squares
}

/// Folds in the values that lie 1 to `radius` strides away on each side. Past an end, a value stands in for its own.
fn fold_line<T: Copy>(
    folded: &mut [T],
    values: &[T],
    stride: usize,
    radius: usize,
    fold: impl Fn(T, T) -> T + Copy,
) {
    for step in 1..=radius {
        let offset = (step * stride).min(values.len());
        let rest = values.len() - offset;
        fold_into(&mut folded[..rest], &values[offset..], fold);
        fold_into(&mut folded[rest..], &values[rest..], fold);
        fold_into(&mut folded[offset..], &values[..rest], fold);
        fold_into(&mut folded[..offset], &values[..offset], fold);
    }
}

fn fold_into<T: Copy>(folded: &mut [T], values: &[T], fold: impl Fn(T, T) -> T) {
    for (folded, &value) in folded.iter_mut().zip(values) {
        *folded = fold(*folded, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 24;

    fn picture(colour: impl Fn(usize, usize) -> [u8; 3]) -> Envelopes {
        let pixel = |at| colour(at % SIDE, at / SIDE);
        let pixels: Vec<Rgba> = (0..SIDE * SIDE)
            .map(pixel)
            .map(|[r, g, b]| [r, g, b, 255])
            .collect();
        Envelopes::new(&pixels, SIDE, 1)
    }

    fn disagreements(a: &Envelopes, b: &Envelopes) -> usize {
        let mut flags = vec![true; SIDE * SIDE];
        a.clear_agreements(b, Tolerance::LOSSLESS, &mut flags);
        flags.into_iter().filter(|&flag| flag).count()
    }

    fn edge_at(column: usize) -> Envelopes {
        picture(|x, _| [if x < column { 0 } else { 255 }; 3])
    }

    #[test]
    fn an_edge_may_move_by_a_pixel_and_be_antialiased() {
        let smooth = picture(|x, _| [[0, 128, 255][x.clamp(9, 11) - 9]; 3]);
        assert_eq!(disagreements(&edge_at(10), &edge_at(11)), 0);
        assert_eq!(disagreements(&edge_at(10), &smooth), 0);
        assert_eq!(disagreements(&edge_at(10), &edge_at(13)), 3 * SIDE);
    }

    #[test]
    fn a_line_one_pixel_wide_counts_whichever_side_has_it() {
        let line = picture(|x, _| [if x == 10 { 0 } else { 255 }; 3]);
        assert_eq!(disagreements(&line, &edge_at(0)), SIDE);
        assert_eq!(disagreements(&edge_at(0), &line), SIDE);
    }

    #[test]
    fn a_tint_counts_on_art_whose_detail_hides_it_from_the_sharp_envelope() {
        let checks =
            |light: u8| picture(move |x, y| [0, if (x + y) % 2 == 0 { light } else { 0 }, 0]);
        let dotted =
            |level: u8| picture(move |x, y| [0, [[0, level], [level, 255]][x % 2][y % 2], 0]);
        assert_eq!(disagreements(&checks(200), &checks(210)), 0);
        assert!(disagreements(&dotted(200), &dotted(60)) >= (SIDE - 6).pow(2) / 2);
    }
}
