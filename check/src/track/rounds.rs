//! Which rounds are played, and which parts move together in each.
//!
//! Where many parts fit as they are, the rest may only have other art or lack a neighbour. So two brief rounds come first,
//! and the full ones only if those find a part far from where it was lost.

use glam::DVec2;
use rigfarm_render::Cells;

use super::patches::Patches;
use super::subject::bounds;
use super::{Piece, Tracker, Trust, are_many_right};
use crate::lockstep::together;

/// Turns that each part gets, at most.
pub(super) const ROUNDS: usize = 6;
/// Searching waits until steps and seeds have placed what they can.
pub(super) const FIRST_SEARCH_ROUND: usize = 2;
/// Small parts start again once the searches are over, and early enough to settle.
const REGROUP_ROUND: usize = 4;
/// Once when steps and a search have done what they can, and again when the neighbours have had their turn.
const STRETCH_ROUNDS: [usize; 2] = [2, 4];
/// Brief rounds find a part if they move it this far, in px, to where its mean loss is under this, which is about three levels.
const FAR_PX: f64 = 2.0;
const SURE_LOSS: f64 = 0.1;

impl Tracker<'_> {
    pub(super) async fn place_all(&mut self) {
        if self.skeleton.hints.trust >= Trust::Near {
            self.is_brief = true;
            return self.rounds([0]).await;
        }
        if self.has_many_right() {
            let lost = |piece: &Piece| piece.fit.is_lost().then(|| piece.drift());
            let lost = Vec::from_iter(self.pieces.iter().map(lost));
            self.be_brief();
            self.rounds([0, FIRST_SEARCH_ROUND]).await;
            let is_found = |(piece, lost_at): (&Piece, Option<DVec2>)| {
                let is_far = lost_at.is_some_and(|at| at.distance(piece.drift()) > FAR_PX);
                is_far && piece.is_witness() && piece.fit.loss < SURE_LOSS
            };
            if !self.pieces.iter().zip(lost).any(is_found) {
                return;
            }
            // Once the solver has tried such finds, what is left is most often a look-alike. One more round seeds its relatives.
            if self.skeleton.other_art.has_many_right {
                return self.rounds([FIRST_SEARCH_ROUND + 1]).await;
            }
        }
        self.is_brief = false;
        for piece in &mut self.pieces {
            piece.subject.patches = None;
        }
        self.rounds(0..ROUNDS).await;
    }

    fn be_brief(&mut self) {
        self.is_brief = true;
        for piece in &mut self.pieces {
            piece.tried.push(piece.warp.clone());
            let may_bend = piece.subject.cells == Cells::Triangles && !piece.is_confirmed;
            piece.subject.patches = may_bend.then(|| Patches::of(&piece.subject));
        }
    }

    fn has_many_right(&self) -> bool {
        let shown = self.pieces.iter().filter(|piece| !piece.is_faint());
        let right = shown.clone().filter(|piece| piece.is_right()).count();
        are_many_right(right, shown.count())
    }

    async fn rounds(&mut self, rounds: impl IntoIterator<Item = usize>) {
        for round in rounds {
            if round == REGROUP_ROUND {
                self.regroup().await;
            }
            let needs_look = |&own: &usize| self.is_open(own) && !self.pieces[own].is_exact();
            for turn in &self.turns((0..self.pieces.len()).rev().filter(needs_look)) {
                self.look(turn, round).await;
                if STRETCH_ROUNDS.contains(&round) {
                    let better = together(turn.iter().map(|&own| self.stretched(own))).await;
                    self.adopt(turn, better);
                }
            }
            self.glance().await;
        }
    }

    /// Some pieces in groups that move at once. None comes before or with an earlier one that it overlaps.
    pub(super) fn turns(&self, order: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        if self.is_brief {
            return vec![order.collect()];
        }
        let areas = Vec::from_iter(self.pieces.iter().map(|piece| bounds(&piece.sprites)));
        let mut turns: Vec<Vec<usize>> = Vec::new();
        for own in order {
            let is_in_the_way = |&other: &usize| areas[other].touches(areas[own]);
            let blocked = turns
                .iter()
                .rposition(|turn| turn.iter().any(is_in_the_way));
            match turns.get_mut(blocked.map_or(0, |last| last + 1)) {
                Some(turn) => turn.push(own),
                None => turns.push(vec![own]),
            }
        }
        turns
    }
}
