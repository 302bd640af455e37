//! Joints, as the points that two parts share over time, and the tree of the surest of them.

use glam::{DAffine2, DVec2};
use rigfarm_check::solving::{Normal, mean};

use super::flat::Sightings;
use super::slots::relative;

/// Parts whose best joint costs more than this share of the figure's size are not joined.
const LOOSEST: f64 = 0.06;
/// Before any frame is seen, a joint is expected to slip by this share of the figure's size.
const EXPECTED_SLIP: f64 = 0.03;
/// A true joint slips by under this share of the figure's size, in at least this share of the frames.
const USUAL_SLIP: f64 = 0.005;
const STEADY: f64 = 0.8;
/// A part that stands still is seen within this share of the figure's size.
const STILL: f64 = 0.001;
/// A small part that keeps its place is still seen turned by up to this many radians.
const USUAL_TURN: f64 = 0.1;
/// A part that slides on another without turning needs one track, as a hinge does, so its slip counts for this much.
const SLIDE_COST: f64 = 0.25;
/// It does not turn if its directions average to this length, which is within about 1°.
const ALIGNED: f64 = 0.9998;
/// Rounds of weighing the frames by their slip.
const ROUNDS: usize = 6;
/// Beside a unit of slip: a unit by which the joint lies outside the parts, and a unit between their middles.
const OUTSIDE_COST: f64 = 0.3;
const DISTANCE_COST: f64 = 0.02;
/// The pull of a joint toward where the parts meet, beside one frame's. It decides where they never turn.
const PULL: f64 = 0.0005;

/// A slot, as far as joints go. Lengths are in world units.
pub struct Limb<'a> {
    pub sightings: &'a Sightings,
    pub half_size: DVec2,
    pub centre: DVec2,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub parent: usize,
    /// In the parent's space, and in the child's.
    pub points: [DVec2; 2],
}

/// In each frame that shows both limbs, the map of each.
fn sighted_together(limbs: [&Limb<'_>; 2]) -> Vec<[DAffine2; 2]> {
    let both = limbs[0].sightings.iter().zip(limbs[1].sightings);
    both.filter_map(|(first, second)| Some([(*first)?, (*second)?]))
        .collect()
}

/// How far apart a frame has two points, one of each limb.
fn slip([first, second]: &[DAffine2; 2], points: [DVec2; 2]) -> f64 {
    first
        .transform_point2(points[0])
        .distance(second.transform_point2(points[1]))
}

/// The point that two limbs come nearest to sharing, in the space of each, and what speaks against it.
fn shared_point(limbs: [&Limb<'_>; 2], size: f64) -> Option<([DVec2; 2], f64)> {
    let maps = sighted_together(limbs);
    let centres =
        |maps: &[DAffine2; 2]| [0, 1].map(|at| maps[at].transform_point2(limbs[at].centre));
    let mut points = [DVec2::ZERO; 2];
    for round in 0..ROUNDS {
        let mut normal = Normal::new(4);
        for pair @ [first, second] in &maps {
            // A frame in which a look-alike was taken for one of them counts for little.
            let slips = if round == 0 {
                0.0
            } else {
                slip(pair, points) / (USUAL_SLIP * size)
            };
            let weight = 1.0 / (1.0 + slips * slips);
            let slopes = [
                first.matrix2.x_axis,
                first.matrix2.y_axis,
                -second.matrix2.x_axis,
                -second.matrix2.y_axis,
            ];
            normal.add_penalty(
                weight,
                first.translation - second.translation,
                &Vec::from_iter(slopes.into_iter().enumerate()),
            );
            let [from, to] = centres(pair);
            let meeting = from.lerp(to, limbs[0].radius / (limbs[0].radius + limbs[1].radius));
            let guesses = pair.map(|map| map.inverse().transform_point2(meeting).to_array());
            guesses
                .as_flattened()
                .iter()
                .enumerate()
                .for_each(|(at, guess)| normal.add_spring(at, PULL * weight, -guess));
        }
        let found = normal.step(|_| 1e-12);
        points = [DVec2::from_slice(&found), DVec2::from_slice(&found[2..])];
    }
    let slips = maps
        .iter()
        .map(|pair| slip(pair, points).min(LOOSEST * size));
    let slip = (slips.sum::<f64>() + EXPECTED_SLIP * size) / (maps.len() as f64 - 1.0).max(1.0);
    let turn =
        |[first, second]: &[DAffine2; 2]| first.matrix2.x_axis.angle_to(second.matrix2.x_axis);
    let turns = maps
        .iter()
        .map(|pair| DVec2::from_angle(turn(pair)))
        .sum::<DVec2>();
    let is_slide = maps.len() > 2 && turns.length() > ALIGNED * maps.len() as f64;
    let slip = if is_slide { SLIDE_COST * slip } else { slip };
    let outside = [0, 1].map(|at| {
        (points[at].abs() - limbs[at].half_size)
            .max(DVec2::ZERO)
            .length()
    });
    let distance = mean(maps.iter().map(centres).map(|[from, to]| from.distance(to)));
    let cost = (slip + OUTSIDE_COST * (outside[0] + outside[1]) + DISTANCE_COST * distance) / size;
    (!maps.is_empty() && cost < LOOSEST).then_some((points, cost))
}

/// Whether a limb keeps one place on a larger one, as a mouth does on a head. Nothing is joined to such a one.
fn rides(limb: &Limb<'_>, carrier: &Limb<'_>, size: f64) -> bool {
    let maps = relative(carrier.sightings, limb.sightings);
    let Some(middle) = maps
        .get(maps.len() / 2)
        .filter(|_| maps.len() > 2 && limb.radius < carrier.radius)
    else {
        return false;
    };
    let is_there = |map: &&DAffine2| {
        let shift = map
            .transform_point2(limb.centre)
            .distance(middle.transform_point2(limb.centre));
        let turn = map.matrix2.x_axis.angle_to(middle.matrix2.x_axis);
        shift < 2.0 * USUAL_SLIP * size && turn.abs() < USUAL_TURN
    };
    let is_on = middle
        .transform_point2(limb.centre)
        .abs()
        .cmple(carrier.half_size)
        .all();
    is_on && maps.iter().filter(is_there).count() as f64 >= STEADY * maps.len() as f64
}

/// Whether a limb never moves. All that moves only a little would seem to ride on it.
fn is_scenery(limb: &Limb<'_>, size: f64) -> bool {
    let corner = |map: &DAffine2| map.transform_point2(limb.half_size);
    let corners = Vec::from_iter(limb.sightings.iter().flatten().map(corner));
    let is_there = |corner: &&DVec2| corner.distance(corners[corners.len() / 2]) < STILL * size;
    corners.iter().filter(is_there).count() as f64 >= STEADY * corners.len() as f64
}

/// Each limb with its joint, parents first. One without hangs from the root. `size` is the figure's.
pub fn tree(limbs: &[Limb<'_>], size: f64) -> Vec<(usize, Option<Joint>)> {
    let pairs = (0..limbs.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    let carrier = |limb: &Limb<'_>| {
        let moving = (0..limbs.len()).filter(|&other| !is_scenery(&limbs[other], size));
        let carriers = moving.filter(|&other| rides(limb, &limbs[other], size));
        carriers.max_by(|&a, &b| limbs[a].radius.total_cmp(&limbs[b].radius))
    };
    let carriers = Vec::from_iter(limbs.iter().map(carrier));
    let pairs = pairs.filter(
        |&[first, second]| match [carriers[first], carriers[second]] {
            [None, None] => true,
            [of_first, of_second] => of_first == Some(second) || of_second == Some(first),
        },
    );
    let mut edges = Vec::from_iter(
        pairs.filter_map(|pair| Some((pair, shared_point(pair.map(|at| &limbs[at]), size)?))),
    );
    edges.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    // Kruskal's spanning forest. For each limb: its neighbours, each with the joint that it would hang by.
    let mut groups = Vec::from_iter(0..limbs.len());
    let mut neighbours = vec![Vec::new(); limbs.len()];
    for ([first, second], ([in_first, in_second], _)) in edges {
        let [kept, merged] = [groups[first], groups[second]];
        if kept != merged {
            groups
                .iter_mut()
                .filter(|group| **group == merged)
                .for_each(|group| *group = kept);
            neighbours[first].push((
                second,
                Joint {
                    parent: first,
                    points: [in_first, in_second],
                },
            ));
            neighbours[second].push((
                first,
                Joint {
                    parent: second,
                    points: [in_second, in_first],
                },
            ));
        }
    }
    // A tree hangs from the limb that is the fewest joints from the others, the larger ones counting for more.
    let hung = |top: usize| {
        let mut order = vec![(top, None, 0.0)];
        let mut next = 0;
        while let Some(&(limb, joint, depth)) = order.get(next) {
            let children = neighbours[limb]
                .iter()
                .filter(|(other, _)| joint.is_none_or(|joint: Joint| joint.parent != *other));
            order.extend(children.map(|&(child, joint)| (child, Some(joint), depth + 1.0)));
            next += 1;
        }
        (
            order
                .iter()
                .map(|&(limb, _, depth)| depth * limbs[limb].radius)
                .sum::<f64>(),
            order,
        )
    };
    let best_of = |group: usize| {
        (0..limbs.len())
            .filter(|&limb| {
                groups[limb] == group
                    && carriers[limb].is_none_or(|carrier| groups[carrier] != group)
            })
            .map(hung)
            .min_by(|a, b| a.0.total_cmp(&b.0))
    };
    (0..limbs.len())
        .filter_map(best_of)
        .flat_map(|best| best.1)
        .map(|(limb, joint, _)| (limb, joint))
        .collect()
}
