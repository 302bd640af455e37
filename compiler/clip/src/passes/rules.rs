//! What every clip keeps to: limbs that neither twist at the root nor bend backwards, and exact joins.

use glam::DQuat;

use crate::ease::Ease;
use crate::joints::{JOINTS, NAMES, SWING_ONLY};
use crate::pose::{Pose, turn_toward};
use crate::report::Finding;

/// Degrees of hyperextension at which elbows and knees stop.
const HINGE_STOP: f64 = 3.0;
/// Degrees of hyperextension asked for, beyond which the stop is worth a warning, and a fail.
const BACKWARDS_WARN: f64 = 10.0;
const BACKWARDS_FAIL: f64 = 25.0;
/// Degrees backwards beyond which a hinge was folded past half a turn. The ranges fail that.
const FOLDED: f64 = 135.0;
const TWIST_WARN: f64 = 10.0;

/// The largest correction of one kind: degrees, joint and frame.
type Worst = (f64, usize, usize);

/// Moves twist from upper arms and thighs down the limb, and stops elbows and knees.
pub fn enforce(frames: &mut [Pose], rest: &Pose, notes: &mut Vec<Finding>) {
    let mut twist = Worst::default();
    let mut backwards = Worst::default();
    let keep_worse =
        |worst: &mut Worst, next: Worst| *worst = if next.0 > worst.0 { next } else { *worst };
    for (frame, pose) in frames.iter_mut().enumerate() {
        for (upper, hinge) in SWING_ONLY.map(|upper| (upper, upper + 1)) {
            keep_worse(
                &mut twist,
                (pose.pass_twist_down(rest, upper), upper, frame),
            );
            let deflection = pose.deflection(rest, hinge);
            if (-FOLDED..-HINGE_STOP).contains(&deflection.x) {
                keep_worse(&mut backwards, (-deflection.x, hinge, frame));
                let stopped = deflection.with_x(-HINGE_STOP) * 1_f64.to_radians();
                pose.rotations[hinge] = rest.rotations[hinge] * DQuat::from_scaled_axis(stopped);
            }
        }
    }
    if let (degrees @ TWIST_WARN.., joint, frame) = twist {
        let bone = NAMES[joint];
        let next = NAMES[joint + 1];
        notes.push(Finding::warn(
            "twist",
            format!("twist {degrees:.0}° on {bone} (f{frame}) — it is moved to {next}"),
        ));
    }
    if let (degrees @ BACKWARDS_WARN.., joint, frame) = backwards {
        let message = format!(
            "{} bends backwards {degrees:.0}° (f{frame}) — it stops at {HINGE_STOP}°; use a larger bend",
            NAMES[joint]
        );
        notes.push(Finding {
            fails: degrees > BACKWARDS_FAIL,
            ..Finding::warn("bends-backwards", message)
        });
    }
}

/// Makes frame 0 exactly `previous`, and lets the difference die away over `fade` frames; in a loop, on both sides.
pub fn join(frames: &mut [Pose], previous: &Pose, fade: f64, looping: bool) {
    let first = frames[0].clone();
    let last = frames.len() - 1;
    for (frame, pose) in frames.iter_mut().enumerate().skip(1) {
        let share = Ease::InOut.at(1.0
            - if looping {
                frame.min(last - frame)
            } else {
                frame
            } as f64
                / fade);
        for joint in (0..JOINTS)
            .filter(|&joint| share > 0.0 && first.rotations[joint] != previous.rotations[joint])
        {
            let gap = first.rotations[joint].conjugate() * previous.rotations[joint];
            pose.rotations[joint] *= turn_toward(DQuat::IDENTITY, gap, share);
        }
        pose.pelvis += (previous.pelvis - first.pelvis) * share;
    }
    frames[0] = previous.clone();
}
