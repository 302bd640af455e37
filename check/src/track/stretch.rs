//! Squash and stretch: two more unknowns, for a rigid part that no similarity fits.

use std::cmp::Ordering;

use glam::DVec2;
use rigfarm_render::Cells;
use rigfarm_shot::Space;

use super::Tracker;
use super::climb::Trial;
use crate::lockstep::together;
use crate::plane_map::PlaneMap;

/// A smaller part, in px, has too few pixels to tell a stretch from noise.
const LEAST_PX: f64 = 40.0;
/// The least skew that is kept: the two axes then differ by 3%.
const LEAST_SKEW: f64 = 0.015;
/// A stretch is kept if it leaves less than this share of the loss.
const BETTER: f64 = 0.5;
/// Skews that are started from where steps fail.
const SKEWS: [f64; 3] = [0.12, 0.22, 0.32];
/// Skews along the picture's axes and diagonals.
const DIRECTIONS: [DVec2; 4] = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];

impl Tracker<'_> {
    /// In a solid scene a turn in depth looks like a stretch, so none is looked for there.
    pub(super) async fn stretched(&self, own: usize) -> Option<Trial> {
        let piece = &self.pieces[own];
        let is_rigid =
            piece.subject.cells == Cells::One && self.skeleton.scene.space == Space::Flat;
        if !is_rigid || piece.census.visible < LEAST_PX || piece.is_exact() || piece.is_confirmed {
            return None;
        }
        if self.is_brief && piece.fit.is_lost() {
            return None;
        }
        let climber = self.climber(own);
        let start = climber.examine(piece.warp.clone()).await;
        let before = start.fit;
        let mut best = climber.stretch(start).await;
        if best.fit.is_lost() && piece.census.visible >= 10.0 * LEAST_PX {
            // Steps reach a stretch of about a fifth. A part is squashed about its joint, or its middle.
            let joint = self.skeleton.joints[piece.subject.bones[0]];
            let pivots = [joint, piece.subject.centres[0]];
            let skews = SKEWS
                .into_iter()
                .flat_map(|size| DIRECTIONS.map(|way| way * size));
            let warps =
                skews.flat_map(|skew| pivots.map(|pivot| vec![PlaneMap::skewing(pivot, skew)]));
            let mut starts = climber.judge(warps.collect()).await;
            starts.sort_by(by_gain);
            let climb =
                async |start: Trial| climber.stretch(climber.examine(start.warp).await).await;
            let peaks = together(starts.into_iter().rev().take(2).map(climb)).await;
            best = peaks.into_iter().chain([best]).max_by(by_gain)?;
        }
        let is_better = best.fit.own - best.fit.gain < BETTER * (before.own - before.gain);
        (is_better && best.fit.is_good() && best.warp[0].skew.length() >= LEAST_SKEW)
            .then_some(best)
    }
}

fn by_gain(a: &Trial, b: &Trial) -> Ordering {
    a.fit.gain.total_cmp(&b.fit.gain)
}
