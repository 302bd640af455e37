//! Squash and stretch: two more unknowns, for a rigid part that no similarity fits.

use std::cmp::Ordering;

use glam::{DVec2, DVec3};
use rigfarm_render::Cells;
use rigfarm_shot::Space;

use super::Tracker;
use super::climb::{Climber, Trial};
use super::subject::damping;
use crate::normal::{Field, Normal};
use crate::plane_map::PlaneMap;

/// A smaller part, in px, has too few pixels to tell a stretch from noise.
const LEAST_PX: f64 = 40.0;
/// The least skew that is kept: the two axes then differ by 3%.
const LEAST_SKEW: f64 = 0.015;
/// A stretch is kept if it leaves less than this share of the loss.
const BETTER: f64 = 0.5;
const MAX_STEPS: usize = 20;
/// Skews along the picture's axes and diagonals.
const DIRECTIONS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

impl Tracker<'_> {
    /// In a solid scene a turn in depth looks like a stretch, so none is looked for there.
    pub(super) async fn stretch(&mut self, own: usize) {
        let piece = &self.pieces[own];
        let is_rigid =
            piece.subject.cells == Cells::One && self.skeleton.scene.space == Space::Flat;
        if !is_rigid || piece.census.visible < LEAST_PX || piece.is_exact() || piece.is_confirmed {
            return;
        }
        let climber = self.climber(own);
        let start = climber.examine(vec![piece.warp.clone()]).await.remove(0);
        let (before, mut best) = (start.fit, climb(&climber, start).await);
        if best.fit.gain < 0.6 * best.fit.own && piece.census.visible >= 10.0 * LEAST_PX {
            // Steps reach a stretch of about a fifth. A part is squashed about its joint, or its middle.
            let pivots = [
                self.skeleton.joints[piece.subject.bones[0]],
                piece.subject.centres[0],
            ];
            let skews = [0.12, 0.22, 0.32]
                .into_iter()
                .flat_map(|size| DIRECTIONS.map(|direction| direction * size));
            let warps =
                skews.flat_map(|skew| pivots.map(|pivot| vec![PlaneMap::skewing(pivot, skew)]));
            let mut starts = climber.judge(warps.collect()).await;
            starts.sort_by(by_gain);
            for start in climber
                .examine(
                    starts
                        .into_iter()
                        .rev()
                        .take(2)
                        .map(|trial| trial.warp)
                        .collect(),
                )
                .await
            {
                best = std::cmp::max_by(best, climb(&climber, start).await, by_gain);
            }
        }
        let is_better = best.fit.own - best.fit.gain < BETTER * (before.own - before.gain);
        if is_better && best.fit.is_good() && best.warp[0].skew.length() >= LEAST_SKEW {
            self.pieces[own].fit = best.fit;
            self.place(own, best.warp);
        }
    }
}

fn by_gain(a: &Trial, b: &Trial) -> Ordering {
    a.fit.gain.total_cmp(&b.fit.gain)
}

async fn climb(climber: &Climber<'_>, mut best: Trial) -> Trial {
    for number in 0..MAX_STEPS {
        let (map, centre) = (best.warp[0], best.warp[0].apply(climber.subject.centres[0]));
        let step = solve(&best, centre);
        let skew = DVec2::new(step[4], step[5]);
        // Blurred differences understate slopes, so even a real stretch starts with a short step.
        if number == 0 && skew.length() < 0.1 * LEAST_SKEW {
            break;
        }
        let stepped = |length: f64| {
            let [shift, growth] = [0, 2].map(|at| DVec2::new(step[at], step[at + 1]) * length);
            let stretched = map.then(PlaneMap::skewing(
                centre,
                (skew * length).clamp_length_max(0.2),
            ));
            vec![stretched.then(PlaneMap::about(centre, growth.clamp_length_max(0.2), shift))]
        };
        // Far from the peak the robust weights shorten every step.
        let lengths = if best.fit.is_good() {
            &[1.0, 3.0][..]
        } else {
            &[1.5, 4.0, 10.0]
        };
        let trials = climber
            .examine(lengths.iter().copied().map(stepped).collect())
            .await;
        let next = trials.into_iter().max_by(by_gain);
        let least = best.fit.gain + 0.004 * (best.fit.own - best.fit.gain).max(1.0);
        let Some(next) = next.filter(|next| next.fit.gain > least) else {
            break;
        };
        best = next;
    }
    best
}

/// Shift in x and y, growth, turn, and the two parts of a skew, all about `centre`.
fn solve(trial: &Trial, centre: DVec2) -> Vec<f64> {
    let lever = DVec2::from(trial.sums.origin.map(f64::from)) + 0.5 - centre;
    let (x, y, none) = (
        DVec3::new(lever.x, 1.0, 0.0),
        DVec3::new(lever.y, 0.0, 1.0),
        DVec3::ZERO,
    );
    let fields = [
        [DVec3::X, none],
        [none, DVec3::X],
        [x, y],
        [-y, x],
        [x, -y],
        [y, x],
    ];
    let mut normal = Normal::new(fields.len());
    normal.add_cell(
        &trial.sums.cells[0],
        &Vec::from_iter(fields.map(Field).into_iter().enumerate()),
    );
    normal.step(|unknown| damping(unknown.min(2)))
}
