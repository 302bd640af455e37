//! Holding a clip's joints against the library's ranges.

use glam::DVec3;

use crate::joints::{BODY, NAMES};
use crate::library::Library;
use crate::pose::Pose;
use crate::report::Finding;

/// Degrees past the library's envelope that warn, and that fail.
pub const RANGE_WARN: f64 = 10.0;
const RANGE_FAIL: f64 = 25.0;

/// One angle of one joint, outside its envelope.
struct Excursion {
    fails: bool,
    excess: f64,
    frame: usize,
    joint: usize,
    axis: usize,
    degrees: f64,
}

fn beyond(degrees: f64, [low, high]: [f64; 2]) -> f64 {
    (low - degrees).max(degrees - high)
}

impl Library {
    /// A joint's angles. Near half a turn, the same rotation counted the other way round may be the one in range.
    fn angles(&self, pose: &Pose, joint: usize) -> DVec3 {
        let short = pose.deflection(&self.rest, joint);
        let long = short - short.normalize_or_zero() * 360.0;
        if self.excess_of(long, joint) < self.excess_of(short, joint) {
            long
        } else {
            short
        }
    }

    fn excess_of(&self, angles: DVec3, joint: usize) -> f64 {
        let each = (0..3).map(|axis| beyond(angles[axis], self.ranges[joint][axis].envelope));
        each.fold(0.0, f64::max)
    }

    /// Degrees by which a joint's worst angle lies outside its envelope.
    pub(crate) fn excess(&self, pose: &Pose, joint: usize) -> f64 {
        self.excess_of(self.angles(pose, joint), joint)
    }

    /// Whether an angle that is far outside its envelope is also one that the library gives no ground for.
    fn is_unnatural(&self, pose: &Pose, one: &Excursion, allowed: f64) -> bool {
        let Excursion { joint, axis, .. } = *one;
        match self.hinges.of(joint) {
            Some(hinge) => {
                hinge.excess(pose, &self.rest, joint) - allowed > RANGE_FAIL
                    && !hinge.is_seen(pose, &self.rest, joint)
            }
            None => beyond(one.degrees, self.ranges[joint][axis].extremes) - allowed > 1.0,
        }
    }
}

/// The one worst excursion. `allowed` is in degrees beyond the ranges.
pub fn worst_excursion(frames: &[Pose], library: &Library, allowed: f64) -> Option<Finding> {
    let mut worst: Option<Excursion> = None;
    for (frame, pose) in frames.iter().enumerate() {
        for joint in 0..BODY {
            for (axis, degrees) in library
                .angles(pose, joint)
                .to_array()
                .into_iter()
                .enumerate()
            {
                let mut one = Excursion {
                    fails: false,
                    excess: beyond(degrees, library.ranges[joint][axis].envelope) - allowed,
                    frame,
                    joint,
                    axis,
                    degrees,
                };
                one.fails = one.excess > RANGE_FAIL && library.is_unnatural(pose, &one, allowed);
                let is_worse =
                    |known: &Excursion| (one.fails, one.excess) > (known.fails, known.excess);
                if one.excess > RANGE_WARN && worst.as_ref().is_none_or(is_worse) {
                    worst = Some(one);
                }
            }
        }
    }
    worst.map(|worst| worst.finding(library))
}

impl Excursion {
    fn finding(&self, library: &Library) -> Finding {
        let Self { frame, degrees, .. } = self;
        let [low, high] = library.ranges[self.joint][self.axis].envelope;
        let bone = NAMES[self.joint];
        let axis = ["x", "y", "z"][self.axis];
        let what = format!("{bone} {axis} {degrees:.0}° vs UAL {low:.1}…{high:.1} (f{frame})");
        match self.fails {
            true => Finding::fail(
                "outside-range",
                format!("outside UAL range: {what} — reduce the offset, or declare expect.rom"),
            ),
            false => Finding::warn("near-range", format!("near edge of UAL range: {what}")),
        }
    }
}
