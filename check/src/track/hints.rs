//! Starting from where a delay or the solver's edits put each part.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rigfarm_render::{Probe, Sprite, Want};
use rigfarm_shot::{Pose, Space};

use super::subject::{Subject, Warp};
use super::{Census, Fit, Hold, Piece, Skeleton, Tracker, context};
use crate::plane_map::PlaneMap;

/// Maps whose entries differ by less than this are the same: 0.01 px at the edge of the largest frame.
const SAME_MAP: f64 = 1e-6;
/// A region has this many vertices, and cannot be deformed.
pub(crate) const CORNERS: usize = 4;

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
    /// The parts that it places for certain: it is whole, they keep their looks, and their maps are exact.
    pub certain: BTreeSet<usize>,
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
    /// They leave nothing that a move could mend. A part that does not fit has other looks, or its neighbour has.
    Whole,
}

impl Hints {
    pub fn is_solved(&self) -> bool {
        self.trust >= Trust::Solved
    }

    /// One map follows a deformed mesh only roughly.
    pub(super) fn is_rough(&self, part: usize, vertices: usize) -> bool {
        vertices > CORNERS && self.reshaped.contains_key(&part)
    }
}

impl Skeleton<'_> {
    /// No plane map fits a part that turns in depth, so its pixels cannot improve on a solved hint.
    pub(super) fn trusts_hints(&self) -> bool {
        self.hints.is_solved() && self.scene.space == Space::Solid
    }

    pub(super) fn is_certain_of(&self, piece: &Piece) -> bool {
        self.trusts_hints() || self.hints.certain.contains(&piece.subject.part)
    }

    /// Whether the hints move all bones of a mesh alike. If it fits so, it needs no sums for each triangle.
    pub(super) fn carries_whole(&self, mesh: &Sprite) -> bool {
        let entries = |&bone: &usize| self.hints.displacements[bone].rows().into_iter().flatten();
        let are_alike = |pair: &[usize]| {
            let mut both = entries(&pair[0]).zip(entries(&pair[1]));
            both.all(|(a, b)| (a - b).abs() < SAME_MAP)
        };
        !self.hints.displacements.is_empty() && mesh.bones().windows(2).all(are_alike)
    }

    pub(super) fn hinted(&self, subject: &Subject) -> Option<Warp> {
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
            if let Some(warp) =
                hinted.filter(|_| self.skeleton.is_certain_of(piece) || !piece.is_exact())
            {
                self.place(own, warp);
                self.pieces[own].disturbed = true;
            }
        }
    }

    /// Judges all pieces at once where the hints put them. Those that leave no error or are hidden need no look.
    pub(super) async fn confirm(&mut self) {
        let hints = self.skeleton.hints;
        let is_stirred = |piece: &Piece| piece.disturbed && !self.skeleton.is_certain_of(piece);
        let stirred =
            Vec::from_iter((0..self.pieces.len()).filter(|&own| is_stirred(&self.pieces[own])));
        let probe = |&own: &usize| {
            self.climber(own)
                .probe(&self.pieces[own].warp, Want::Totals)
        };
        let sums = self.port.probe(stirred.iter().map(probe).collect()).await;
        for (own, sums) in stirred.into_iter().zip(sums) {
            self.pieces[own].fit = Fit::of(&sums);
        }
        for piece in self.pieces.iter_mut().filter(|_| hints.is_solved()) {
            let is_rough =
                hints.is_rough(piece.subject.part, piece.subject.sprites[0].vertex_count());
            let is_known = hints.trust == Trust::Whole && !is_rough;
            // A pale part fits cleanly a pixel off, so no edit pays for it, and among several its own may be missing.
            let may_stray = hints.trust == Trust::Solved && piece.fit.is_pale();
            let is_borne_out = piece.fit.is_clean() && !may_stray;
            piece.is_confirmed = is_known || is_borne_out || piece.is_faint();
            piece.disturbed &= !piece.is_confirmed;
        }
    }

    /// A mesh that was carried whole, and does not fit there, gets unknowns for each bone after all.
    pub(super) async fn let_bend(&mut self) {
        let scene = self.skeleton.scene;
        let needs_it = |&own: &usize| {
            let piece = &self.pieces[own];
            let fits = piece.is_confirmed || piece.is_exact();
            let is_rigid = piece.subject.bones.len() == 1;
            let is_in_question = !fits && piece.hold == Hold::Free;
            is_in_question && is_rigid && Subject::can_bend(scene, &piece.subject.sprites[0])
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
