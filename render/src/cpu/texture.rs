//! Sampling for a block of pixels.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16, u16x32, u32x16};
use rigfarm_shot::Filters;

use super::cover::{BlockPlane, Grid, Hit};
use super::lanes::{Colors, doubled, load};
use super::native::{high_product, read_pairs};
use crate::Rgba;
use crate::job::{Block, Geometry};
use crate::rules::filter::Snap;
use crate::rules::setup::Plane;
use crate::rules::texel::taps;

/// A triangle's texture coordinates, moved to where its filter samples.
pub(super) struct Coordinates<S: Simd> {
    u: BlockPlane<S>,
    v: BlockPlane<S>,
    mask: i32,
}

impl<S: Simd> Coordinates<S> {
    #[inline(always)]
    pub fn new(simd: S, filters: Filters, [mut u, mut v]: [Plane; 2], grid: Grid) -> Self {
        let snap = Snap::new(filters, &[u, v]);
        let bias = i64::from(snap.bias) << 16;
        u.origin = u.origin.wrapping_add(bias);
        v.origin = v.origin.wrapping_add(bias);
        Self {
            u: BlockPlane::new(simd, u, grid),
            v: BlockPlane::new(simd, v, grid),
            mask: snap.mask,
        }
    }

    /// Q16 u and v.
    #[inline(always)]
    pub fn at(&self, hit: Hit) -> [i32x16<S>; 2] {
        [self.u.at(hit) & self.mask, self.v.at(hit) & self.mask]
    }
}

pub(super) struct Texture<'a> {
    texels: &'a [Rgba],
    width: u32,
    height: u32,
    repeat: [bool; 2],
}

/// Where a block's texels are: the index of each pixel's top-left one, then the Q16 fractions of u and v, in the low and
/// high half. For a page that repeats it is just u and v.
type Located = [Block; 2];

/// The four texels around each pixel, and its Q16 fractions.
#[derive(Clone, Copy)]
pub(super) struct Quads<S: Simd> {
    texels: [u32x16<S>; 4],
    fractions: u32x16<S>,
}

impl<'a> Texture<'a> {
    #[inline(always)]
    pub fn new(geometry: &'a Geometry) -> Self {
        let page = &*geometry.page;
        Self {
            texels: page.texels(),
            width: page.width(),
            height: page.height(),
            repeat: geometry.repeat,
        }
    }

    /// The colour of a page that has only one.
    #[inline(always)]
    pub fn plain(&self) -> Option<u32> {
        if let [only] = self.texels {
            Some(u32::from_le_bytes(*only))
        } else {
            None
        }
    }

    /// Finds the texels around Q16 coordinates. Pixels that are not shown all read the first.
    #[inline(always)]
    pub fn locate<S: Simd>(&self, u: i32x16<S>, v: i32x16<S>, shown: mask32x16<S>) -> Located {
        let mut first: u32x16<S> = u.bitcast();
        let mut second: u32x16<S> = v.bitcast();
        if self.repeat == [false; 2] {
            let u: u32x16<S> = u.max(0).min((self.width as i32 - 1) << 16).bitcast();
            let v: u32x16<S> = v.max(0).min((self.height as i32 - 1) << 16).bitcast();
            first = shown.select((v >> 16) * self.width + (u >> 16), u32x16::splat(u.simd, 0));
            second = (u & 0xFFFF) | (v << 16);
        }
        [Block(first.to_array()), Block(second.to_array())]
    }

    /// At the page's right and bottom edges the texels beyond have no share, so any will do.
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, simd: S, located: &Located) -> Quads<S> {
        if self.repeat == [false; 2]
            && let Some(texels) = read_pairs(simd, self.texels, self.width as usize, &located[0].0)
        {
            return Quads {
                texels,
                fractions: load(simd, &located[1]),
            };
        }
        let [a, b, c, d, fractions] = self.fetch_apart(located);
        let texels = [
            a.simd_into(simd),
            b.simd_into(simd),
            c.simd_into(simd),
            d.simd_into(simd),
        ];
        Quads {
            texels,
            fractions: fractions.simd_into(simd),
        }
    }

    /// For a page that repeats, and for the last row of any: the four texels, then the fractions.
    #[cold]
    fn fetch_apart(&self, [Block(first), Block(second)]: &Located) -> [[u32; 16]; 5] {
        let mut lanes = [[0; 16]; 5];
        let width = self.width as usize;
        for lane in 0..16 {
            let start = first[lane] as usize;
            let mut indices = [0, 1, width, width + 1].map(|step| start + step);
            let mut fractions = second[lane];
            if self.repeat != [false; 2] {
                let ([left, right], across) = taps(first[lane] as i32, self.width, self.repeat[0]);
                let ([top, bottom], down) = taps(second[lane] as i32, self.height, self.repeat[1]);
                indices = [
                    top * width + left,
                    top * width + right,
                    bottom * width + left,
                    bottom * width + right,
                ];
                fractions = across << 8 | down << 24;
            }
            let [a, b, c, d] = indices.map(|index| {
                self.texels
                    .get(index)
                    .map_or(0, |&texel| u32::from_le_bytes(texel))
            });
            lanes
                .iter_mut()
                .zip([a, b, c, d, fractions])
                .for_each(|(lanes, value)| lanes[lane] = value);
        }
        lanes
    }
}

impl<S: Simd> Quads<S> {
    #[inline(always)]
    pub fn blank(simd: S) -> Self {
        Self {
            texels: [u32x16::splat(simd, 0); 4],
            fractions: u32x16::splat(simd, 0),
        }
    }

    /// Zero in the lanes whose four texels are all transparent black.
    #[inline(always)]
    pub fn any_bits(&self) -> u32x16<S> {
        self.texels[0] | self.texels[1] | self.texels[2] | self.texels[3]
    }

    #[inline(always)]
    pub fn filter(&self) -> Colors<S> {
        let right = doubled((self.fractions >> 8) & 255);
        let left = u16x32::splat(right.simd, 256) - right;
        let down = doubled((self.fractions >> 16) & 0xFF00);
        let a = Colors::unpack(self.texels[0]);
        let b = Colors::unpack(self.texels[1]);
        let c = Colors::unpack(self.texels[2]);
        let d = Colors::unpack(self.texels[3]);
        Colors {
            red_blue: mix_rows(
                a.red_blue * left + b.red_blue * right,
                c.red_blue * left + d.red_blue * right,
                down,
            ),
            green_alpha: mix_rows(
                a.green_alpha * left + b.green_alpha * right,
                c.green_alpha * left + d.green_alpha * right,
                down,
            ),
        }
    }
}

/// Mixes 16-bit rows by a Q16 share, and rounds once to a byte. A negative difference wraps by 2^16, which adds `share`.
#[inline(always)]
fn mix_rows<S: Simd>(top: u16x32<S>, bottom: u16x32<S>, share: u16x32<S>) -> u16x32<S> {
    let wrapped = top
        .simd_le(bottom)
        .select(u16x32::splat(top.simd, 0), share);
    (top + high_product(bottom - top, share) - wrapped + 128) >> 8
}
