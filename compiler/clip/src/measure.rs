//! The figures of a clip.

use glam::{DVec2, DVec3};

use crate::joints::{HEAD, NECK, PELVIS, Side};
use crate::motion::Motion;
use crate::pose::{FPS, Pose, degrees_between, first_greatest, reflect};
use crate::report::Metrics;
use crate::skeleton::{Skeleton, World};

/// Metres above the floor within which a point of a sole touches it.
const TOUCHING: f64 = 0.02;
/// Metres above the floor within which a foot counts as support: it is about to land, or has just left.
const SUPPORTING: f64 = 0.15;
/// Degrees a frame, summed over the body, below which nothing moves.
const FROZEN: f64 = 0.01;
/// The slowest gait, in metres a second.
const SLOWEST_GAIT: f64 = 0.1;
/// The least share of a gait's pushing that either foot does.
const LEAST_TURN: f64 = 0.15;
/// Metres by which two feet may part and still move as one.
const SAME_STANCE: f64 = 0.001;
/// The greatest contrast: a clip that is frozen half the time has a median speed of 0.
const MAX_CONTRAST: f64 = 200.0;
/// The most frames that are compared in pairs.
const PAIRED_FRAMES: usize = 200;

type Soles = [[DVec3; 3]; 2];

/// `worlds` has one entry for each frame of `motion`.
pub fn measure(motion: &Motion, worlds: &[World], skeleton: &Skeleton) -> Metrics {
    let frames = &motion.frames;
    let soles: Vec<Soles> = worlds
        .iter()
        .map(|world| Side::BOTH.map(|side| skeleton.sole(world, side)))
        .collect();
    let lowest: Vec<f64> = soles
        .iter()
        .map(|both| lowest(both.as_flattened()).y)
        .collect();
    let speeds: Vec<f64> = frames
        .windows(2)
        .map(|pair| pair[0].angles_to(&pair[1]).sum())
        .collect();
    let (peak_step, peak) = first_greatest(speeds.iter().copied());
    let frozen = speeds
        .split(|&speed| speed > FROZEN)
        .map(<[f64]>::len)
        .max()
        .unwrap_or(0);
    let from_home = |pose: Option<&Pose>| Some(pose?.farthest_from(&motion.home.as_ref()?.1).1);
    let balance = worlds
        .iter()
        .zip(&soles)
        .map(|(world, soles)| off_balance(centre_of_mass(world, skeleton), soles));
    Metrics {
        contrast: if peak > FROZEN {
            (peak / median(speeds.clone())).min(MAX_CONTRAST)
        } else {
            1.0
        },
        peak_at: (peak_step + 1) as f64 / speeds.len() as f64,
        max_deg_per_frame: frames
            .windows(2)
            .map(|pair| pair[0].farthest_from(&pair[1]).1)
            .fold(0.0, f64::max),
        asymmetry_deg: frames.iter().map(asymmetry).sum::<f64>() / frames.len() as f64,
        head_world_range_deg: head_range(worlds),
        planted_slide: Side::BOTH
            .map(|side| slide(&soles, side, motion.velocity))
            .into_iter()
            .fold(0.0, f64::max),
        com_outside_cm: 100.0 * balance.fold(0.0, f64::max),
        foot_sink_cm: 100.0
            * lowest
                .iter()
                .fold(0.0, |deepest, height| f64::max(deepest, -height)),
        airborne_share: lowest
            .iter()
            .filter(|&&height| height > 2.0 * TOUCHING)
            .count() as f64
            / frames.len() as f64,
        frozen_seconds: frozen as f64 / FPS,
        entry_deg: from_home(frames.first()),
        exit_deg: from_home(frames.last()),
        implied_speed: implied_speed(frames, skeleton, DVec3::Z),
        target_miss_cm: motion.miss.map(|metres| 100.0 * metres),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn lowest(points: &[DVec3]) -> DVec3 {
    points[first_greatest(points.iter().map(|point| -point.y)).0]
}

/// The mean angle between each limb bone and the reflection of its opposite.
fn asymmetry(pose: &Pose) -> f64 {
    let limbs = |side: Side| {
        side.arm()
            .into_iter()
            .skip(1)
            .chain(side.leg().into_iter().take(3))
    };
    let pairs = limbs(Side::Left).zip(limbs(Side::Right));
    pairs
        .map(|(left, right)| degrees_between(pose.rotations[left], reflect(pose.rotations[right])))
        .sum::<f64>()
        / 6.0
}

/// The largest angle between the head's orientations in any two frames.
fn head_range(worlds: &[World]) -> f64 {
    let heads: Vec<_> = worlds
        .iter()
        .step_by(worlds.len().div_ceil(PAIRED_FRAMES))
        .map(|world| world.rotations[HEAD])
        .collect();
    let pairs = heads
        .iter()
        .enumerate()
        .flat_map(|(at, a)| heads[..at].iter().map(move |b| (*a, *b)));
    pairs
        .min_by(|a, b| a.0.dot(a.1).abs().total_cmp(&b.0.dot(b.1).abs()))
        .map_or(0.0, |(a, b)| degrees_between(a, b))
}

/// How each point of a sole that stays on the floor moves along it, from one frame to the next.
fn floor_steps(before: [DVec3; 3], after: [DVec3; 3]) -> impl Iterator<Item = DVec3> {
    let touching = before
        .into_iter()
        .zip(after)
        .filter(|(from, to)| from.y.max(to.y) < TOUCHING);
    touching.map(|(from, to)| (to - from).with_y(0.0))
}

/// Metres that a foot travels while on the floor. One that pivots on its heel or toe does not slide.
fn slide(soles: &[Soles], side: Side, velocity: DVec3) -> f64 {
    let step = |pair: &[Soles]| {
        let steps = floor_steps(pair[0][side as usize], pair[1][side as usize]);
        steps
            .map(|step| (step + velocity.with_y(0.0) / FPS).length())
            .reduce(f64::min)
    };
    soles
        .windows(2)
        .filter_map(step)
        .fold(0.0, |sum, step| sum + step)
}

/// The speed along `direction` at which the standing foot would stay still: the median, over frames, of the lower one's.
pub fn implied_speed(frames: &[Pose], skeleton: &Skeleton, direction: DVec3) -> Option<f64> {
    let soles = |pose| {
        let world = skeleton.world(pose);
        Side::BOTH.map(|side| skeleton.sole(&world, side))
    };
    let soles: Vec<Soles> = frames.iter().map(soles).collect();
    let push = |pair: &[Soles]| {
        let before = pair[0].as_flattened();
        let after = pair[1].as_flattened();
        let (point, depth) =
            first_greatest(before.iter().zip(after).map(|(from, to)| -from.y.max(to.y)));
        let speed = (before[point] - after[point]).with_y(0.0).dot(direction) * FPS;
        (-depth < TOUCHING).then_some((point / pair[0][0].len(), speed))
    };
    let (feet, pushes): (Vec<usize>, Vec<f64>) = soles.windows(2).filter_map(push).unzip();
    let speed = (!pushes.is_empty()).then(|| median(pushes.clone()))?;
    let keeps_pace = |push: f64| push / speed > 0.5;
    // In a lunge the feet part, or step out and come back. In a gait each in turn pushes the same way.
    let takes_a_turn = |foot: usize| {
        let own = feet
            .iter()
            .zip(&pushes)
            .filter(|(own, push)| **own == foot && keeps_pace(**push));
        own.count() as f64 >= LEAST_TURN * pushes.len() as f64
    };
    let mean = pushes.iter().sum::<f64>() / pushes.len() as f64;
    // Feet that glide side by side carry the body too, though only one is ever the lower.
    let stance = |[left, right]: &Soles| left[0] - right[0];
    let glides = soles
        .iter()
        .all(|now| stance(now).distance(stance(&soles[0])) < SAME_STANCE);
    let both_push = glides || takes_a_turn(0) && takes_a_turn(1);
    let is_gait = speed.abs() > SLOWEST_GAIT && keeps_pace(mean) && both_push;
    is_gait.then_some(speed)
}

/// With Dempster's shares of body mass, each at the middle of its segment.
fn centre_of_mass(world: &World, skeleton: &Skeleton) -> DVec3 {
    let at = &world.positions;
    let limbs = Side::BOTH.map(|side| {
        let [_, shoulder, elbow, wrist] = side.arm();
        let [hip, knee, ankle, ball] = side.leg();
        let segments = [
            (shoulder, elbow, 0.028),
            (elbow, wrist, 0.016),
            (wrist, wrist, 0.006),
            (hip, knee, 0.1),
            (knee, ankle, 0.0465),
            (ankle, ball, 0.0145),
        ];
        segments
            .into_iter()
            .map(|(from, to, mass)| at[from].midpoint(at[to]) * mass)
            .sum::<DVec3>()
    });
    at[PELVIS].midpoint(at[NECK]) * 0.497
        + at[NECK].midpoint(skeleton.crown(world)) * 0.081
        + limbs[0]
        + limbs[1]
}

/// Metres from under the centre of mass to the convex hull of the supporting soles; 0 in the air.
fn off_balance(centre: DVec3, soles: &Soles) -> f64 {
    let supporting = soles
        .iter()
        .filter(|sole| lowest(&sole[..]).y < SUPPORTING)
        .flatten();
    let points: Vec<DVec2> = supporting
        .map(|point| DVec2::new(point.x - centre.x, point.z - centre.z))
        .collect();
    let edges = points
        .iter()
        .enumerate()
        .flat_map(|(at, a)| points[..at].iter().map(move |b| (*a, *b)));
    let nearest_on = |(a, b): (DVec2, DVec2)| {
        a + (b - a) * (a.dot(a - b) / a.distance_squared(b).max(1e-12)).clamp(0.0, 1.0)
    };
    let nearest = edges
        .map(nearest_on)
        .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        .unwrap_or_default();
    // From outside the hull, every point lies beyond its nearest one.
    let outside = points
        .iter()
        .all(|point| point.dot(nearest) >= nearest.length_squared() - 1e-9);
    if outside { nearest.length() } else { 0.0 }
}
