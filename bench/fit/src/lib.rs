//! Fits a Spine rig, or loose images, to reference frames.
//!
//! Each frame is searched for the posture that draws it (`search`, `passes`). The postures are then split into a setup
//! pose and as few moving tracks as explain them (`learn`), and the tracks are keyed (`keys`). Loose images are first
//! found one by one and joined into a rig (`assemble`).
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod assemble;
mod error;
mod footage;
mod keys;
mod learn;
mod mend;
mod model;
mod options;
mod passes;
mod places;
mod report;
mod search;
mod takes;
mod wardrobe;

pub use assemble::assemble;
pub use error::FitError;
pub use mend::{Fitted, mend};
pub use options::{Edits, Job, Options};
pub use places::{Hinge, PartPlace, Placement, Refusal, place_images, place_rig};
pub use report::{AnimationFit, FrameFit};
pub use wardrobe::Wardrobe;

/// The upper one of an even number.
fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// The nearest number with this many decimals.
fn rounded(value: f64, decimals: i32) -> f64 {
    let factor = libm::exp10(decimals.into());
    (value * factor).round() / factor + 0.0
}
