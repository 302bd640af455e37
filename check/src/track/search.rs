//! Looking farther than steps can reach.

use glam::DVec2;
use rigfarm_render::{Sweep, Want};

use super::Skeleton;
use super::census::Census;
use super::climb::{Climber, Trial};
use super::subject::Warp;
use crate::lockstep::together;
use crate::plane_map::PlaneMap;
use crate::ranking::ranked;

/// Samples that a sweep judges each offset by.
const SAMPLES: f64 = 48.0;
/// The widest turn tried, in radians: 21°.
const MAX_TURN: f64 = 0.3665;
/// Peaks that are stepped from.
const PEAKS: usize = 4;

/// Grid steps that a first sweep reaches, and a last one.
pub(super) const NEAR: u8 = 12;
pub(super) const FAR: u8 = 31;

/// The best places for the whole subject within `reach` grid steps and 21° of `base`. A grid step is `spacing` px.
pub(super) async fn sweep(
    climber: &Climber<'_>,
    census: &Census,
    base: &Warp,
    reach: u8,
    spacing: u8,
) -> Vec<Warp> {
    let subject = climber.subject;
    let centre = census.centre + census.motion(subject, base).0;
    let radius = census
        .footprint
        .ink
        .width()
        .max(census.footprint.ink.height()) as f64
        / 2.0;
    let turns = (radius * MAX_TURN / 3.0).clamp(1.0, 4.0) as i32;
    let turned = |step: i32| {
        let turn = PlaneMap::about(
            centre,
            DVec2::Y * MAX_TURN * f64::from(step) / (f64::from(turns) + 0.5),
            DVec2::ZERO,
        );
        base.iter().map(|map| map.then(turn)).collect()
    };
    let warps: Vec<Warp> = (-turns..=turns).map(turned).collect();
    let grid = Sweep {
        reach,
        spacing,
        stride: ((census.footprint.pixels / SAMPLES).sqrt() + 0.5) as u16,
        peaks_only: true,
    };
    let sums = climber
        .port
        .probe(
            warps
                .iter()
                .map(|warp| climber.probe(warp, Want::Sweep(grid)))
                .collect(),
        )
        .await;
    let mut places: Vec<(i64, usize, DVec2)> = Vec::new();
    for (turn, sums) in sums.iter().enumerate() {
        let gains = sums.sweep.iter().enumerate().filter(|(_, gain)| **gain > 0);
        places.extend(
            gains.map(|(at, &gain)| (gain, turn, DVec2::from(grid.offset(at).map(f64::from)))),
        );
    }
    let mut peaks = Vec::new();
    while let Some(&(_, turn, offset)) = places
        .iter()
        .max_by_key(|place| place.0)
        .filter(|_| peaks.len() < PEAKS)
    {
        peaks.push(
            warps[turn]
                .iter()
                .map(|&map| PlaneMap {
                    shift: map.shift + offset,
                    ..map
                })
                .collect(),
        );
        places.retain(|place| {
            place.1.abs_diff(turn) > 2 || place.2.distance(offset) > 1.5 * f64::from(spacing)
        });
    }
    peaks
}

/// The best ways to bend a mesh: each sub-tree of its bones is turned about its joint, or moved.
pub(super) async fn bend(
    climber: &Climber<'_>,
    skeleton: &Skeleton<'_>,
    from: &Trial,
    spacing: u8,
) -> Vec<Warp> {
    let subject = climber.subject;
    let best_of = async |(root, &bone): (usize, &usize)| {
        let below: Vec<bool> = subject
            .bones
            .iter()
            .map(|&other| skeleton.scene.descends_from(other, bone))
            .collect();
        let joint = from.warp[root].apply(skeleton.joints[bone]);
        let turns = [-1.0, -0.6, -0.25, 0.25, 0.6, 1.0]
            .map(|share| PlaneMap::about(joint, DVec2::Y * MAX_TURN * share, DVec2::ZERO));
        let sides =
            [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|side| side * 2.5 * f64::from(spacing));
        let corners = sides.map(|side| (side + side.perp()) * 1.6);
        let shifts = sides.into_iter().chain(corners).map(|shift| PlaneMap {
            shift,
            ..PlaneMap::IDENTITY
        });
        let bent = |change: PlaneMap| {
            from.warp
                .iter()
                .zip(&below)
                .map(|(&map, &below)| if below { map.then(change) } else { map })
                .collect()
        };
        let warps = turns
            .into_iter()
            .chain(shifts)
            .map(bent)
            .filter(|warp: &Warp| subject.distance(warp, &from.warp) > 1.5);
        let trials = climber.judge(warps.collect()).await.into_iter();
        trials.max_by(|a, b| a.score.total_cmp(&b.score))
    };
    let best = together(subject.bones.iter().enumerate().map(best_of)).await;
    ranked(best.into_iter().flatten(), |trial| trial.score)
        .into_iter()
        .take(PEAKS - 1)
        .map(|trial| trial.warp)
        .collect()
}
