//! Blending a rotation the short way round, and then keeping to that direction.

use crate::apply::{Base, Mix};
use crate::math::{reduce, sign};

/// What the last frame's blend of one rotate timeline came to, in degrees.
#[derive(Clone, Copy, Debug)]
pub struct Turning {
    /// The whole way from the base to the key, with any full turns.
    total: f64,
    /// The short way.
    gap: f64,
}

/// The blended rotation. `key` is `None` before the first key.
pub fn blend(
    memory: &mut Option<Turning>,
    mix: Mix,
    setup: f64,
    current: f64,
    key: Option<f64>,
) -> f64 {
    let start = mix.start(setup, current);
    if key.is_none() && mix.base != Base::First {
        return start;
    }
    let gap = reduce(setup + key.unwrap_or(0.0) - start, 360.0);
    let turning = match *memory {
        None => Turning { total: gap, gap },
        Some(last) if gap == 0.0 => Turning { gap, ..last },
        Some(last) => Turning {
            total: continued(last, gap),
            gap,
        },
    };
    start + memory.insert(turning).total * mix.alpha
}

fn continued(last: Turning, gap: f64) -> f64 {
    let loops = 360.0 * (last.total / 360.0).trunc();
    let reversed = f64::from((gap >= 0.0) != (last.total >= 0.0));
    let crossed_zero = last.gap.abs() <= 90.0 && sign(last.gap) != sign(gap);
    let extra = match crossed_zero {
        false => reversed,
        true if (last.total - loops).abs() > 180.0 => 1.0,
        true if loops != 0.0 => reversed - 1.0,
        true => 0.0,
    };
    gap + loops + 360.0 * extra * sign(last.total)
}
