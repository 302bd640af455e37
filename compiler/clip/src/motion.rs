//! What the compiler hands to the validator.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::pose::Pose;
use crate::report::Finding;

/// A compiled clip, not yet validated.
#[derive(Debug)]
pub struct Motion {
    pub frames: Vec<Pose>,
    /// Of the root, in metres a second.
    pub velocity: DVec3,
    /// The frames that hold a key in any layer.
    pub keys: BTreeSet<usize>,
    /// Metres from a hand or a foot to its target, at the worst key; `None` without targets.
    pub miss: Option<f64>,
    /// The pose that a one-shot is faded from and to, with its name.
    pub home: Option<(String, Pose)>,
    /// What only the compiler saw, having since put it right.
    pub notes: Vec<Finding>,
}
