//! Secondary motion: `breathe`, `lookLock` and `spring`.

use std::f64::consts::TAU;

use glam::{DQuat, DVec4};

use crate::ease::Ease;
use crate::joints::{HEAD, NECK, SPINE_02, SPINE_03, Side};
use crate::offsets::Offset;
use crate::pose::{FPS, Pose, turn_toward};
use crate::spec::{Breathe, LookLock, Plan, Spring};

const BREATH_SECONDS: f64 = 1.25;

/// A full breath: the joint, its `fwd`, `up`, `left` and `out` in degrees, and by how many lags it trails the chest.
const BREATH: [(usize, [f64; 4], f64); 7] = [
    (SPINE_02, [-0.8, 0.0, 0.0, 0.0], 0.0),
    (SPINE_03, [-1.6, 0.0, 0.0, 0.0], 0.0),
    (HEAD, [1.6, 0.0, 0.0, 0.0], 1.0),
    (Side::Left.arm()[0], [0.0, 1.6, 0.0, 0.0], 1.0),
    (Side::Left.arm()[1], [-1.0, 0.0, 0.0, -0.8], 2.0),
    (Side::Right.arm()[0], [0.0, 1.4, 0.0, 0.0], 1.0),
    (Side::Right.arm()[1], [-1.2, 0.0, 0.0, -0.6], 2.0),
];

/// Frames over which secondary motion dies away at the ends of a one-shot, so that it comes home exactly.
const SETTLE_FRAMES: f64 = 5.0;
/// Integration steps a frame: stable for the stiffest spring that a spec may ask for.
const SPRING_STEPS: usize = 16;
/// The most frames that a loop's spring is run for before it is recorded.
const MAX_WARM_UP_FRAMES: f64 = 6000.0;

fn settling(frames_from_end: usize) -> f64 {
    Ease::InOut.at(frames_from_end as f64 / SETTLE_FRAMES)
}

pub fn breathe(frames: &mut [Pose], settings: &Breathe, plan: &Plan, rest: &Pose) {
    let last = frames.len() - 1;
    let looping = plan.spec.looping;
    let usual = (last as f64 / FPS / BREATH_SECONDS).round().max(1.0);
    let cycles = settings.cycles.map_or(usual, |cycles| {
        if looping {
            cycles.0.round().max(1.0)
        } else {
            cycles.0
        }
    });
    let amp = settings.amp.map_or(1.0, |amp| amp.0);
    let lag = settings.lag.map_or(2.0, |lag| lag.0) * plan.time_scale;
    for (frame, pose) in frames.iter_mut().enumerate() {
        let depth = amp
            * if looping {
                1.0
            } else {
                settling(frame.min(last - frame))
            };
        for (joint, swings, lags) in BREATH {
            let fill =
                0.5 - 0.5 * libm::cos(TAU * cycles * (frame as f64 - lags * lag) / last as f64);
            Offset {
                swings,
                ..Offset::default()
            }
            .scaled(depth * fill)
            .apply(joint, pose, rest);
        }
    }
}

/// Holds the head at its mean orientation in a loop, and at its first in a one-shot. The neck does half the work.
pub fn look_lock(frames: &mut [Pose], settings: &LookLock, looping: bool) {
    let first = frames[0].world_rotation(HEAD);
    let counted = &frames[..if looping { frames.len() - 1 } else { 1 }];
    let sum: DVec4 = counted
        .iter()
        .map(|pose| aligned(pose.world_rotation(HEAD), first.into()))
        .sum();
    let pitch = DQuat::from_rotation_x(settings.pitch.unwrap_or_default().0.to_radians());
    let held = DQuat::from_vec4(sum.normalize()) * pitch;
    for pose in frames {
        let free = pose.world_rotation(HEAD);
        let head = turn_toward(free, held, settings.weight.map_or(1.0, |weight| weight.0));
        let half = turn_toward(DQuat::IDENTITY, head * free.conjugate(), 0.5);
        pose.set_world_rotation(NECK, half * pose.world_rotation(NECK));
        pose.set_world_rotation(HEAD, head);
    }
}

/// Each joint follows its keyed rotation as a damped oscillator: x″ = ω²(key − x) − 2ζωx′.
pub fn spring(frames: &mut [Pose], settings: &Spring, looping: bool) {
    let omega = TAU * settings.freq.map_or(3.0, |freq| freq.0);
    let damping = settings.damping.map_or(0.45, |damping| damping.0);
    let last = frames.len() - 1;
    let dt = 1.0 / (FPS * SPRING_STEPS as f64);
    // Ten time constants of the slower mode leave nothing of how a loop's spring was started.
    let warm_up = (10.0 * FPS / (omega * damping.min(0.5 / damping))).min(MAX_WARM_UP_FRAMES);
    let laps = if looping {
        1 + (warm_up / last as f64).ceil() as usize
    } else {
        1
    };
    for joint in settings.bones.joints().iter() {
        let keyed: Vec<DQuat> = frames.iter().map(|pose| pose.rotations[joint]).collect();
        let mut place = DVec4::from(keyed[0]);
        let mut velocity = DVec4::ZERO;
        let mut from = DVec4::from(keyed[0]);
        for frame in (0..laps).flat_map(|_| 1..=last) {
            let to = aligned(keyed[frame], from);
            for step in 0..SPRING_STEPS {
                let target = from + (to - from) * (step as f64 / SPRING_STEPS as f64);
                velocity +=
                    ((target - place) * omega * omega - velocity * 2.0 * damping * omega) * dt;
                place += velocity * dt;
            }
            from = to;
            let sprung = place.try_normalize().map_or(keyed[frame], DQuat::from_vec4);
            let share = if looping { 1.0 } else { settling(last - frame) };
            frames[frame].rotations[joint] = turn_toward(keyed[frame], sprung, share);
        }
        if looping {
            frames[0].rotations[joint] = frames[last].rotations[joint];
        }
    }
}

/// The rotation's four numbers, with the sign that lies nearer `near`.
fn aligned(rotation: DQuat, near: DVec4) -> DVec4 {
    let numbers = DVec4::from(rotation);
    if numbers.dot(near) < 0.0 {
        -numbers
    } else {
        numbers
    }
}
