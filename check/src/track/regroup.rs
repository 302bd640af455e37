//! Small parts that overlap can hold each other in the wrong places, where none gains by moving alone.

use rigfarm_render::{Context, Probe, Rect, Want};

use super::climb::Trial;
use super::seeds::seeds;
use super::subject::{Warp, bounds};
use super::{Hold, Piece, Tracker};
use crate::lockstep::together;

/// A part is in doubt if it shows fewer pixels than this, and leaves this share of its contrast unexplained.
const SMALL_PX: f64 = 120.0;
const UNEXPLAINED: f64 = 0.015;
/// A group is tried again if some part of it is this far, in px, from where the parts not in doubt would put it.
const ASTRAY_PX: f64 = 2.5;

impl Piece {
    pub(super) fn is_in_doubt(&self) -> bool {
        let falls_short = self.fit.gain < (1.0 - UNEXPLAINED) * self.fit.own;
        self.hold == Hold::Free && self.census.visible < SMALL_PX && falls_short
    }
}

impl Tracker<'_> {
    /// Starts each group of doubtful parts again from its surer relatives, and keeps the better picture.
    pub(super) async fn regroup(&mut self) {
        let mut groups: Vec<(Rect, Vec<(usize, Warp)>)> = Vec::new();
        for (own, piece) in self
            .pieces
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, piece)| piece.is_in_doubt() && !piece.is_confirmed)
        {
            let Some(seed) = seeds(self.skeleton, &self.pieces, own, |other| {
                !other.is_in_doubt()
            })
            .into_iter()
            .next() else {
                continue;
            };
            let area = bounds(&piece.sprites);
            match groups.iter_mut().find(|group| group.0.touches(area)) {
                Some(group) => {
                    *group = (group.0.join(area), [&group.1[..], &[(own, seed)]].concat())
                }
                None => groups.push((area, vec![(own, seed)])),
            }
        }
        for (_, members) in groups {
            let is_astray = |(own, seed): &(usize, Warp)| {
                let piece = &self.pieces[*own];
                let seeded = piece.census.motion(&piece.subject, seed).0;
                seeded.distance(piece.drift()) > ASTRAY_PX
            };
            if members.len() > 1 && members.iter().any(is_astray) {
                self.retry(&members).await;
            }
        }
    }

    async fn retry(&mut self, members: &[(usize, Warp)]) {
        let before = self.whole_picture();
        let kept = Vec::from_iter(
            members
                .iter()
                .map(|&(own, _)| (own, self.pieces[own].warp.clone(), self.pieces[own].fit)),
        );
        members
            .iter()
            .for_each(|(own, seed)| self.place(*own, seed.clone()));
        let twice = members.iter().chain(members).map(|member| member.0);
        for turn in &self.turns(twice) {
            let peaks = together(turn.iter().map(|&own| self.climbed(own))).await;
            self.adopt(turn, peaks.into_iter().map(Some).collect());
        }
        let sums = self.port.probe(vec![before, self.whole_picture()]).await;
        if sums[0].gain > sums[1].gain {
            for (own, warp, fit) in kept {
                self.pieces[own].fit = fit;
                self.place(own, warp);
            }
        }
    }

    async fn climbed(&self, own: usize) -> Trial {
        let warp = self.pieces[own].warp.clone();
        self.climber(own).climb_from(warp, &[]).await
    }

    fn whole_picture(&self) -> Probe {
        let sprites = self
            .pieces
            .iter()
            .flat_map(|piece| &piece.sprites)
            .cloned()
            .collect();
        Probe::new(
            &Context::new(Vec::new(), Vec::new(), self.reference.clone()),
            sprites,
            Want::Gain,
        )
    }
}
