//! Differences between two colours. Alpha is never read.

use crate::Rgba;

/// |Δr| + |Δg| + |Δb|.
#[inline]
pub(crate) fn delta(a: Rgba, b: Rgba) -> u32 {
    u32::from(a[0].abs_diff(b[0])) + u32::from(a[1].abs_diff(b[1])) + u32::from(a[2].abs_diff(b[2]))
}

/// The largest of |Δr|, |Δg| and |Δb|.
#[inline]
pub(crate) fn largest_step(a: Rgba, b: Rgba) -> u8 {
    a[0].abs_diff(b[0])
        .max(a[1].abs_diff(b[1]))
        .max(a[2].abs_diff(b[2]))
}
