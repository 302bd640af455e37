//! Starting from where a delay or the solver's edits put each part.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::{Probe, Sprite, Want};
use rigfarm_shot::{Pose, Space};

use super::subject::{Subject, Warp};
use super::{Census, Fit, Piece, Skeleton, Tracker, context};
use crate::plane_map::PlaneMap;

/// Maps whose entries differ by less than this are the same: 0.01 px at the edge of the largest frame.
const SAME_MAP: f64 = 1e-6;

/// The pose that a reference is thought to show.
#[derive(Clone)]
pub(crate) struct Guide {
    pub pose: Arc<Pose>,
    pub trust: Trust,
}

/// A first guess at where the bones of one frame are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    /// How each is displaced; empty if there is no guess.
    pub displacements: Vec<PlaneMap>,
    /// By part, for those that move otherwise than with their bones.
    pub reshaped: BTreeMap<usize, PlaneMap>,
    /// How far it can be believed.
    pub trust: Trust,
}

/// In rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    /// It is only a place to start from.
    #[default]
    Guess,
    /// It comes from edits that explain the frame, though some part may still be off.
    Solved,
    /// They are one edit, and nothing is left plainly wrong, so no part is far off.
    Near,
    /// They move nothing, and leave nothing that a move could mend. A part that does not fit has other looks.
    Still,
}

impl Hints {
    pub fn is_solved(&self) -> bool {
        self.trust >= Trust::Solved
    }
}

impl Skeleton<'_> {
    /// No plane map fits a part that turns in depth, so its pixels cannot improve on a solved hint.
    pub(super) fn trusts_hints(&self) -> bool {
        self.hints.is_solved() && self.scene.space == Space::Solid
    }

    /// Whether the solver's edits move all bones of a mesh alike. It then needs no sums for each triangle.
    pub(super) fn carries_whole(&self, mesh: &Sprite) -> bool {
        let entries = |&bone: &usize| self.hints.displacements[bone].rows().into_iter().flatten();
        let are_alike = |pair: &[usize]| {
            let mut both = entries(&pair[0]).zip(entries(&pair[1]));
            both.all(|(a, b)| (a - b).abs() < SAME_MAP)
        };
        self.hints.is_solved() && mesh.bones().windows(2).all(are_alike)
    }

    fn hinted(&self, subject: &Subject) -> Option<Warp> {
        if let Some(&map) = self.hints.reshaped.get(&subject.part) {
            return Some(subject.uniform(map));
        }
        let hint = |&bone: &usize| self.hints.displacements.get(bone).copied();
        subject.bones.iter().map(hint).collect()
    }
}

impl Tracker<'_> {
    pub(super) fn take_hints(&mut self) {
        for own in 0..self.pieces.len() {
            let piece = &self.pieces[own];
            let hinted = self.skeleton.hinted(&piece.subject);
            if let Some(warp) = hinted.filter(|_| self.skeleton.trusts_hints() || !piece.is_exact())
            {
                self.place(own, warp);
                self.pieces[own].disturbed = true;
            }
        }
    }

    /// Judges all pieces at once where the hints put them. Those that leave no error or are hidden need no look.
    pub(super) async fn confirm(&mut self) {
        let stirred =
            Vec::from_iter((0..self.pieces.len()).filter(|&own| self.pieces[own].disturbed));
        let probe = |&own: &usize| {
            self.climber(own)
                .probe(&self.pieces[own].warp, Want::Totals)
        };
        let sums = self.port.probe(stirred.iter().map(probe).collect()).await;
        for (own, sums) in stirred.into_iter().zip(sums) {
            self.pieces[own].fit = Fit::of(&sums);
        }
        let is_still = self.skeleton.hints.trust == Trust::Still;
        for piece in &mut self.pieces {
            piece.is_confirmed = is_still || piece.fit.is_clean() || piece.is_faint();
            piece.disturbed &= !piece.is_confirmed;
        }
    }

    /// A mesh that was carried whole, and does not fit there, gets unknowns for each bone after all.
    pub(super) async fn let_bend(&mut self) {
        let scene = self.skeleton.scene;
        let needs_it = |&own: &usize| {
            let Piece {
                subject,
                is_confirmed,
                ..
            } = &self.pieces[own];
            !is_confirmed
                && subject.bones.len() == 1
                && Subject::can_bend(scene, &subject.sprites[0])
        };
        let bent = |own: usize| {
            (
                own,
                Subject::new(scene, self.pieces[own].subject.sprites.clone(), true),
            )
        };
        let subjects = Vec::from_iter((0..self.pieces.len()).filter(needs_it).map(bent));
        let unmoved = self.pieces.iter().map(|piece| &piece.subject.sprites);
        let probe = |(own, subject): &(usize, Subject)| {
            let context = context(unmoved.clone(), *own, scene, self.reference);
            Probe::new(
                &context,
                subject.sprites.clone(),
                Want::Coverage(subject.cells),
            )
        };
        let sums = self.port.probe(subjects.iter().map(probe).collect()).await;
        for ((own, subject), sums) in subjects.into_iter().zip(sums) {
            let piece = &mut self.pieces[own];
            piece.census = Census::new(&subject, &sums);
            piece.warp = subject.uniform(piece.warp[0]);
            piece.subject = subject;
        }
    }
}
