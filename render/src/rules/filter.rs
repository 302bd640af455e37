//! The choice between linear and nearest filtering.
//!
//! Nearest filtering moves a coordinate to the centre of its texel, where bilinear sampling gives that texel alone.

use rigfarm_shaders::{HALF_TEXEL, WHOLE_TEXELS};
use rigfarm_shot::{Filter, Filters};

use super::setup::Plane;

/// What a triangle's filter does to its Q16 texture coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Snap {
    /// Added first.
    pub bias: i32,
    /// The bits that are then kept.
    pub mask: i32,
}

impl Snap {
    /// For a triangle with these planes of u and v.
    #[inline(always)]
    pub fn new(filters: Filters, planes: &[Plane; 2]) -> Self {
        let filter = if filters.minify == filters.magnify || is_magnified(planes) {
            filters.magnify
        } else {
            filters.minify
        };
        match filter {
            Filter::Linear => Self { bias: 0, mask: !0 },
            Filter::Nearest => Self {
                bias: HALF_TEXEL,
                mask: WHOLE_TEXELS,
            },
        }
    }

    /// The coordinate to sample at.
    #[inline(always)]
    pub fn apply(self, coordinate: i32) -> i32 {
        coordinate.wrapping_add(self.bias) & self.mask
    }
}

/// Whether a step of one pixel, across or down, passes over at most one texel. This is OpenGL's test for level of
/// detail 0.
fn is_magnified([u, v]: &[Plane; 2]) -> bool {
    let across = texel_step(u.dx).pow(2) + texel_step(v.dx).pow(2);
    let down = texel_step(u.dy).pow(2) + texel_step(v.dy).pow(2);
    across.max(down) <= 256 * 256
}

/// A gradient in Q8 texels a pixel, up to 2. It is rounded down, so that art at its own size counts as magnified
/// however its vertices were rounded.
fn texel_step(gradient: i64) -> u32 {
    (((gradient >> 16) as i32).unsigned_abs() >> 8).min(512)
}
