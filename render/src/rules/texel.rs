//! Which texels a coordinate reads, and what becomes of one that passes an alpha test.

use crate::Rgba;
use crate::image::unpremultiply;

/// The two texels that a Q16 coordinate lies between, and the second one's share of 256.
#[inline(always)]
pub(crate) fn taps(coordinate: i32, side: u32, repeat: bool) -> ([usize; 2], u32) {
    let last = side as i32 - 1;
    let coordinate = if repeat {
        coordinate.rem_euclid((last + 1) << 16)
    } else {
        coordinate.clamp(0, last << 16)
    };
    let first = coordinate >> 16;
    let second = if first < last { first + 1 } else { 0 };
    (
        [first as usize, second as usize],
        (coordinate >> 8) as u32 & 255,
    )
}

/// The colour that a fragment has when its alpha is taken as full.
#[inline(always)]
pub(crate) fn opaque(source: Rgba) -> Rgba {
    let [r, g, b, _] = unpremultiply(source);
    [r, g, b, 255]
}
