//! The work that back ends are given, all in integers: frames to draw, references, and what to measure.

mod digest;
mod flow;
mod frame;
mod geometry;
mod layering;
mod loose_bounds;
mod overdraw;
mod probe;
mod reference;
mod shelf;
mod sprite;
mod stats;
mod sweep;

pub use digest::FrameDigest;
pub(crate) use flow::Field;
pub use flow::{Flow, Moves};
pub(crate) use frame::fits_scene;
pub use frame::{Frame, FrameBuilder, Style};
pub(crate) use geometry::{Geometry, Locals};
pub use probe::{CELL_SUMS, Cells, Context, LOSS_UNIT, Probe, ProbeSums, Want};
pub(crate) use probe::{LOSS_TABLE, loss_index};
pub use reference::{BACKGROUND_TOLERANCE, Reference};
pub(crate) use reference::{BLOCK_SIDE, Block};
pub use shelf::{Shelved, SpillFile};
pub use sprite::{Anchor, Sprite};
pub(crate) use sprite::{Mask, Paint, Surface};
pub use stats::{FrameStats, Pairing, Score, ScoreJob, StatsJob};
pub use sweep::Sweep;

/// One of the things that a back end does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(
    missing_docs,
    reason = "each is the method of `Backend` that has its name"
)]
pub enum Kernel {
    Draw,
    Digest,
    Score,
    Stats,
    Probe,
}

impl Kernel {
    pub(crate) const COUNT: usize = Self::ALL.len();
    pub(crate) const ALL: [Self; 5] = [
        Self::Draw,
        Self::Digest,
        Self::Score,
        Self::Stats,
        Self::Probe,
    ];
}

/// The nearest integer, ties to even; `value` must be within ±2^31.
#[inline]
fn round(value: f64) -> i32 {
    // Adding 1.5·2^52 leaves the integer in the low bits, with no call into a maths library.
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}

/// 0 to 1 as a byte.
#[inline]
fn to_byte(value: f64) -> u8 {
    (value.clamp(0.0, 1.0) * 255.0 + 0.5) as u8
}

/// Straight RGBA, 0 to 1, as premultiplied bytes.
#[inline]
fn to_premultiplied([r, g, b, a]: [f64; 4]) -> crate::Rgba {
    let alpha = a.clamp(0.0, 1.0);
    let [r, g, b] = [r, g, b].map(|channel| to_byte(channel.clamp(0.0, 1.0) * alpha));
    [r, g, b, to_byte(alpha)]
}
