//! The edits that are worth trying: those that would change where the error is, and little else.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_render::Rect;
use rigfarm_shot::Scene;

use super::edit::{Edit, Patient};
use crate::diagnosis::evidence::{Evidence, Sighting};
use crate::diagnosis::heat::Heat;
use crate::diagnosis::motion::Kind;
use crate::diagnosis::repair::Cure;
use crate::diagnosis::suspects::{Suspect, each_influence};

/// Parts, bones and unshown attachments that are followed up, at most; and parts whose order is.
const PARTS: usize = 8;
const BONES: usize = 6;
const SPARES: usize = 6;
const REORDERED: usize = 5;
/// A part can be this far from its place, in px, and still be found.
const REACH_PX: i32 = 14;
/// Steps alone reach what is this near, in px, so it needs no scan.
const NEAR_PX: f64 = 2.0;
/// Sightings of this weight, as of one part of 1,600 px, do not go astray together.
const SURE_WEIGHT: f64 = 40.0;

/// The best of some things that each have a box, by how much of the heat is in and about it for its size.
fn nearest<T>(heat: &Heat, things: impl Iterator<Item = (T, Rect)>, most: usize) -> Vec<(T, Rect)> {
    let total = heat.total();
    let merit = |bounds: Rect| {
        let (inside, about) = (
            heat.within(bounds.grown(1)) / total,
            heat.within(bounds.grown(REACH_PX)) / total,
        );
        if about < 0.4 {
            0.0
        } else {
            about * about * inside / (bounds.area() as f64 + 16.0).sqrt().sqrt()
        }
    };
    let mut ranked: Vec<(f64, (T, Rect))> = things
        .map(|thing| (merit(thing.1), thing))
        .filter(|one| one.0 > 0.0)
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(most).map(|one| one.1).collect()
}

/// The box of what a bone moves noticeably.
fn sway(patient: &Patient<'_>, bone: usize) -> Rect {
    let axes = patient.hinge(Suspect::Bone(bone)).0;
    let shift = 2.0 / axes.x_axis.length().max(axes.y_axis.length()).max(1e-6);
    let corners = patient.disturbance(
        Edit::Move(Suspect::Bone(bone), Kind::Any),
        &[shift, shift, 0.0, 0.03, 0.0, 0.0],
    );
    let farthest = corners.iter().map(|corner| corner.1).fold(0.0, f64::max);
    let moved = corners.iter().filter(|corner| corner.1 > 0.1 * farthest);
    moved
        .map(|(point, _)| Rect::pixel(point.x as i32, point.y as i32))
        .fold(Rect::default(), Rect::join)
}

/// The suspects for which tracking has found much of what they carry, and nearly all of that close to where it is.
pub(super) fn near_their_places(scene: &Scene, evidence: &Evidence) -> BTreeSet<Suspect> {
    let mut weights = BTreeMap::<Suspect, (f64, f64)>::new();
    each_influence(scene, evidence, |at, mover, share, _| {
        let Sighting { weight, mark, .. } = &evidence.sightings[at];
        let (near, all) = weights.entry(mover).or_default();
        *all += weight * share;
        *near += if mark.shift.length() < NEAR_PX {
            weight * share
        } else {
            0.0
        };
    });
    weights
        .into_iter()
        .filter(|&(_, (near, all))| near >= SURE_WEIGHT.max(0.75 * all))
        .map(|one| one.0)
        .collect()
}

/// The simple edits of a suspect.
pub(super) fn moves(suspect: Suspect) -> Vec<Edit> {
    let stretch = matches!(suspect, Suspect::Part(_)).then_some(Kind::Stretch);
    [Kind::Turn, Kind::Shift, Kind::Scale]
        .into_iter()
        .chain(stretch)
        .map(|kind| Edit::Move(suspect, kind))
        .collect()
}

pub(super) fn leads(patient: &Patient<'_>, heat: &Heat) -> Vec<Edit> {
    let (sprites, frame) = (&patient.job.frame.sprites, patient.job.frame.rect());
    let parts = nearest(
        heat,
        sprites
            .iter()
            .map(|sprite| (sprite.part(), sprite.bounds().meet(frame))),
        PARTS,
    );
    let bones = nearest(
        heat,
        (0..patient.scene.bones.len()).map(|bone| (bone, sway(patient, bone).meet(frame))),
        BONES,
    );
    let spares = nearest(
        heat,
        patient
            .job
            .spares
            .iter()
            .map(|spare| (spare, spare.sprite.bounds().meet(frame))),
        SPARES,
    );
    let depth = |part: usize| sprites.iter().position(|sprite| sprite.part() == part);
    let mut edits: Vec<Edit> = bones
        .iter()
        .flat_map(|&(bone, _)| moves(Suspect::Bone(bone)))
        .collect();
    for &(part, _) in &parts {
        edits.extend(moves(Suspect::Part(part)));
        edits.extend([
            Edit::Tint(part),
            Edit::Fade(part),
            Edit::Cure(Cure::Remove { part }),
        ]);
    }
    edits.extend(
        spares
            .iter()
            .map(|(spare, _)| Edit::Cure(Cure::wearing(spare, &patient.layers))),
    );
    for &(moves, bounds) in parts.iter().take(REORDERED) {
        for &(other, _) in parts
            .iter()
            .filter(|other| other.0 != moves && other.1.touches(bounds))
        {
            let (front, back) = if depth(moves) < depth(other) {
                (moves, other)
            } else {
                (other, moves)
            };
            edits.push(Edit::Cure(Cure::Reorder { front, back, moves }));
        }
    }
    edits
}
