//! A last look at small and pale parts. A slight move hardly changes their pixels, so they seem to fit long before they do.

use rigfarm_shot::Space;

use super::climb::{Climber, Trial};
use super::seeds::seeds;
use super::subject::{Warp, bounds, is_still};
use super::{Hold, Tracker};
use crate::lockstep::together;
use crate::ranking::ranked;

/// A part that shows fewer pixels than this has no turn to find.
const LEAST_PX: f64 = 8.0;
/// One that shows more than this has its turn right by the time it fits, unless it is pale.
const SMALL_PX: f64 = 300.0;
/// A relative's place is tried if it puts no vertex farther away than this, in px.
const NEAR_PX: f64 = 1.5;
/// The pixels of a match this clean outweigh all assumptions.
const CLEAN_LOSS: f64 = 0.1;
/// A part is looked at again, this often at most, while it or one that it touches moves by this many px.
const PASSES: usize = 3;
const STIRRED_PX: f64 = 0.03;

impl Tracker<'_> {
    /// Larger parts go first, so that smaller ones can follow them.
    pub(super) async fn polish(&mut self) {
        // A solid part also turns in depth, so it never matches cleanly enough to repay this.
        if self.skeleton.scene.space == Space::Solid {
            return;
        }
        let needs_it = |&own: &usize| {
            let piece = &self.pieces[own];
            piece.census.visible >= LEAST_PX
                && (piece.census.visible < SMALL_PX || piece.fit.is_pale())
                && !is_still(&piece.warp)
                && !piece.is_confirmed
                && piece.hold == Hold::Free
                && piece.fit.loss < CLEAN_LOSS
        };
        let rough = (0..self.pieces.len()).filter(needs_it);
        let mut order = ranked(rough, |&own| self.pieces[own].fit.gain);
        for _ in 0..PASSES {
            let mut swept = Vec::new();
            for turn in &self.turns(order.iter().copied()) {
                let best = together(turn.iter().map(|&own| self.polished(own))).await;
                for (&own, best) in turn.iter().zip(&best) {
                    let piece = &self.pieces[own];
                    let is_stirred = piece.subject.distance(&piece.warp, &best.warp) > STIRRED_PX;
                    swept.extend(is_stirred.then(|| bounds(&piece.sprites)));
                }
                self.adopt(turn, best.into_iter().map(Some).collect());
            }
            order.retain(|&own| {
                swept
                    .iter()
                    .any(|area| area.touches(bounds(&self.pieces[own].sprites)))
            });
        }
    }

    async fn polished(&self, own: usize) -> Trial {
        let piece = &self.pieces[own];
        let climber = Climber {
            noise: 0.01,
            ..self.climber(own)
        };
        let best = climber.climb_from(piece.warp.clone(), &[]).await;
        let mut guesses: Vec<Warp> = seeds(self.skeleton, &self.pieces, own, |other| {
            other.fit.gain > 0.5 * piece.fit.gain
        });
        guesses.push(piece.subject.still());
        guesses.retain(|guess| piece.subject.distance(guess, &best.warp) < NEAR_PX);
        // Its own four unknowns can fit some of the noise, so a guess that does nearly as well is the likelier.
        let least = best.fit.gain - 0.2 * best.fit.total_loss() - 0.01;
        let likely = climber
            .judge(guesses)
            .await
            .into_iter()
            .filter(|guess| guess.fit.gain >= least);
        likely
            .max_by(|a, b| a.fit.gain.total_cmp(&b.fit.gain))
            .unwrap_or(best)
    }
}
