//! Colour arithmetic on a block of pixels, two 16-bit channels to each 32-bit lane.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u8x64, u16x32, u32x16};
use rigfarm_shot::Blend;

use super::native::high_product;
use crate::job::{Block, Sprite};

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, block: &Block) -> u32x16<S> {
    u32x16::load_array_ref(simd, &block.0)
}

#[inline(always)]
pub(super) fn store_where<S: Simd>(mask: mask32x16<S>, values: u32x16<S>, block: &mut Block) {
    mask.select(values, load(values.simd, block))
        .store_array(&mut block.0);
}

/// One bit a pixel.
#[inline(always)]
pub(super) fn bits<S: Simd>(mask: mask32x16<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// |Δr|, |Δg|, |Δb| and 0.
#[inline(always)]
fn apart<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u8x64<S> {
    let a = a.to_bytes();
    let b = b.to_bytes();
    ((a.max(b) - a.min(b)).bitcast::<u32x16<S>>() & RGB).to_bytes()
}

/// |Δr| + |Δg| + |Δb|.
#[inline(always)]
pub(super) fn delta<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    apart(a, b)
        .pairwise_widening_add()
        .cast_signed()
        .pairwise_widening_add()
        .bitcast()
}

/// The largest of |Δr|, |Δg| and |Δb|.
#[inline(always)]
pub(super) fn largest_step<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let steps: u32x16<S> = apart(a, b).bitcast();
    (steps & 255).max((steps >> 8) & 255).max(steps >> 16)
}

/// A sprite's two colours.
#[derive(Clone, Copy)]
pub(super) struct Tint {
    pub light: u32,
    pub dark: u32,
}

impl Tint {
    #[inline(always)]
    pub fn new(sprite: &Sprite) -> Self {
        Self {
            light: u32::from_le_bytes(sprite.paint.tint),
            dark: u32::from_le_bytes(sprite.paint.dark),
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(self, texels: Colors<S>) -> Colors<S> {
        let simd = texels.red_blue.simd;
        match self {
            Self {
                light: u32::MAX,
                dark: 0,
            } => texels,
            Self { light, dark: 0 } => texels.times(Colors::splat(simd, light)),
            Self { light, dark } => {
                texels.tinted(Colors::splat(simd, light), Colors::splat(simd, dark))
            }
        }
    }
}

/// 16 pixels.
#[derive(Clone, Copy)]
pub(super) struct Colors<S: Simd> {
    pub red_blue: u16x32<S>,
    pub green_alpha: u16x32<S>,
}

/// Both halves of each lane set to the lane's value.
#[inline(always)]
pub(super) fn doubled<S: Simd>(values: u32x16<S>) -> u16x32<S> {
    (values | (values << 16)).bitcast()
}

/// `(product + 127) / 255`, for products up to 255².
#[inline(always)]
pub(super) fn rescale<S: Simd>(product: u16x32<S>) -> u16x32<S> {
    high_product(product + 128, u16x32::splat(product.simd, 257))
}

impl<S: Simd> Colors<S> {
    #[inline(always)]
    pub fn splat(simd: S, pixel: u32) -> Self {
        Self::unpack(u32x16::splat(simd, pixel))
    }

    #[inline(always)]
    pub fn unpack(pixels: u32x16<S>) -> Self {
        let halves: u16x32<S> = pixels.bitcast();
        Self {
            red_blue: halves & 255,
            green_alpha: halves >> 8,
        }
    }

    /// Every channel must be at most 255.
    #[inline(always)]
    pub fn pack(self) -> u32x16<S> {
        (self.red_blue | (self.green_alpha << 8)).bitcast()
    }

    #[inline(always)]
    pub fn alpha(self) -> u32x16<S> {
        self.green_alpha.bitcast::<u32x16<S>>() >> 16
    }

    /// Channel by channel, with 255 as 1.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self {
            red_blue: rescale(self.red_blue * other.red_blue),
            green_alpha: rescale(self.green_alpha * other.green_alpha),
        }
    }

    /// The two-colour tint.
    #[inline(always)]
    pub fn tinted(self, light: Self, dark: Self) -> Self {
        let alpha = doubled(self.alpha());
        Self {
            red_blue: rescale(
                self.red_blue * light.red_blue
                    + alpha.saturating_sub(self.red_blue) * dark.red_blue,
            ),
            green_alpha: rescale(
                self.green_alpha * light.green_alpha
                    + alpha.saturating_sub(self.green_alpha) * dark.green_alpha,
            ),
        }
    }

    /// `beneath` times (1 − alpha).
    #[inline(always)]
    fn uncovered(self, beneath: u32x16<S>) -> u32x16<S> {
        let clear = doubled(self.alpha()) ^ 255;
        Self::unpack(beneath)
            .times(Self {
                red_blue: clear,
                green_alpha: clear,
            })
            .pack()
    }

    /// What is left of `beneath` under this source. Its alpha is as under a normal blend.
    #[inline(always)]
    pub fn transmit(self, mode: Blend, beneath: u32x16<S>) -> u32x16<S> {
        match mode {
            Blend::Normal => self.uncovered(beneath),
            Blend::Additive => (beneath & RGB) | (self.uncovered(beneath) & !RGB),
            Blend::Multiply => add(
                self.uncovered(beneath),
                self.times(Self::unpack(beneath)).pack() & RGB,
            ),
            Blend::Screen => Self::unpack(!self.pack())
                .times(Self::unpack(beneath))
                .pack(),
        }
    }

    #[inline(always)]
    pub fn blend(self, mode: Blend, beneath: u32x16<S>) -> u32x16<S> {
        if mode == Blend::Normal {
            return add(self.pack(), self.uncovered(beneath));
        }
        match mode {
            Blend::Additive => add(self.pack(), beneath),
            Blend::Multiply => add(self.pack() & !RGB, self.transmit(mode, beneath)),
            Blend::Normal | Blend::Screen => add(self.pack(), self.transmit(mode, beneath)),
        }
    }
}

/// The colour bytes of a pixel.
const RGB: u32 = 0x00FF_FFFF;

/// Saturating, byte by byte.
#[inline(always)]
fn add<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    a.to_bytes().saturating_add(b.to_bytes()).bitcast()
}
