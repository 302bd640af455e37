//! The numbers that an option may have. A NaN would pass every later comparison, and so give a false verdict.

use std::ops::RangeInclusive;

use rigfarm_check::Thresholds;

use crate::error::Error;

/// Frames a second.
pub(crate) const FPS: RangeInclusive<f64> = 1.0..=1000.0;
/// Samples along a pixel's side.
pub(crate) const SUPERSAMPLE: RangeInclusive<f64> = 1.0..=8.0;
pub(crate) const THREADS: RangeInclusive<f64> = 1.0..=4096.0;

/// Refuses a value that is given and is outside its range.
pub(crate) fn require(
    name: &str,
    value: Option<f64>,
    range: RangeInclusive<f64>,
) -> Result<(), Error> {
    let Some(value) = value.filter(|value| !range.contains(value)) else {
        return Ok(());
    };
    let (least, most) = range.into_inner();
    Err(Error::usage(if most == f64::MAX {
        format!("{name} is {value}; it must be {least} or more")
    } else {
        format!("{name} is {value}; it must be from {least} to {most}")
    }))
}

pub(crate) fn require_limits(gate: &Thresholds) -> Result<(), Error> {
    let limits = [
        ("max_drift", Some(gate.max_drift)),
        ("max_overdraw", Some(gate.max_overdraw)),
        ("max_tile_ratio", Some(gate.max_tile_ratio)),
        ("max_unexplained", Some(gate.max_unexplained)),
        ("max_mae", gate.max_mae),
    ];
    let require = |(name, limit)| require(name, limit, 0.0..=f64::MAX);
    limits.into_iter().try_for_each(require)
}
