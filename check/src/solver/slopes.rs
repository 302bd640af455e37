//! How vertices move with each unknown, found by posing the rig again: nothing else models what an edit does.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use rigfarm_shot::{Affine, Draw, Movement, Pose, Scene, Shape};

use super::moment::Moment;
use super::term::{Term, edits_in, unknowns};

/// The amount by which an unknown is tried. Poses are f64, so this leaves about ten good digits.
pub(super) const NUDGE: f64 = 1e-4;

/// For each mesh that moves, the unknowns that move it, each with every vertex's world movement for a unit of it.
#[derive(Default)]
pub(super) struct Slopes(pub BTreeMap<usize, Vec<(usize, Vec<DVec3>)>>);

/// The pose with each unknown of the `free` terms nudged in turn.
pub(super) fn nudged_poses<'a>(
    moment: &'a Moment<'_>,
    kept: &'a [Term],
    free: &'a [Term],
) -> impl Iterator<Item = Pose> + 'a {
    // A term that moves nothing is left out, since most of a list of suspects are such.
    let is_made = |term: &&Term| term.movement() != Some(Movement::NONE);
    unknowns(free).into_iter().map(move |(at, knob)| {
        let nudged = free[at].clone().with(knob, NUDGE);
        let terms = kept
            .iter()
            .chain(&free[..at])
            .chain([&nudged])
            .chain(&free[at + 1..]);
        moment.pose(&edits_in(terms.filter(is_made), moment.number))
    })
}

/// Tells the draws of a pose that another pose may have moved.
pub(super) struct Change<'a> {
    scene: &'a Scene,
    has_moved: Vec<bool>,
    is_reshaped: bool,
}

impl<'a> Change<'a> {
    pub fn new(scene: &'a Scene, from: &Pose, to: &Pose) -> Self {
        Self {
            scene,
            has_moved: from
                .bones
                .iter()
                .zip(&to.bones)
                .map(|(a, b)| a != b)
                .collect(),
            is_reshaped: from.shapes != to.shapes,
        }
    }

    /// `draw` is of the later pose.
    pub fn moves(&self, draw: &Draw) -> bool {
        let mut influences = self.scene.meshes[draw.mesh].influences.iter();
        self.is_reshaped && draw.shape != Shape::Rest
            || influences.any(|one| self.has_moved[one.bone as usize])
    }
}

impl Slopes {
    /// `pose` is the moment's with all the terms.
    pub fn new(moment: &Moment<'_>, pose: &Pose, kept: &[Term], free: &[Term]) -> Self {
        let scene = moment.renderer.shot.scene();
        let mut slopes = Self::default();
        let mut rests = BTreeMap::new();
        for (unknown, nudged) in nudged_poses(moment, kept, free).enumerate() {
            let change = Change::new(scene, pose, &nudged);
            for (draw, other) in pose
                .draws
                .iter()
                .zip(&nudged.draws)
                .filter(|(a, b)| a.mesh == b.mesh && change.moves(b))
            {
                let rest = rests
                    .entry(draw.mesh)
                    .or_insert_with(|| vertices(scene, pose, draw));
                let mut moves = vertices(scene, &nudged, other);
                moves
                    .iter_mut()
                    .zip(rest)
                    .for_each(|(point, rest)| *point = (*point - *rest) / NUDGE);
                if moves.iter().any(|one| one.length_squared() > 1e-14)
                    && moves.iter().all(|one| one.is_finite())
                {
                    slopes
                        .0
                        .entry(draw.mesh)
                        .or_default()
                        .push((unknown, moves));
                }
            }
        }
        slopes
    }
}

pub(super) fn vertices(scene: &Scene, pose: &Pose, draw: &Draw) -> Vec<DVec3> {
    pose.world_vertices(&scene.meshes[draw.mesh], draw.shape)
        .map(DVec3::from)
        .collect()
}

/// A camera's map from the world to pixels.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    axes: [DVec2; 3],
    origin: DVec2,
}

impl Projection {
    pub fn new(affine: &Affine) -> Self {
        let image = |point| DVec2::from_slice(&affine.point(point));
        let origin = image([0.0; 3]);
        Self {
            axes: DVec3::AXES.map(|axis| image(axis.to_array()) - origin),
            origin,
        }
    }

    pub fn vector(&self, world: DVec3) -> DVec2 {
        self.axes[0] * world.x + self.axes[1] * world.y + self.axes[2] * world.z
    }

    pub fn point(&self, world: DVec3) -> DVec2 {
        self.origin + self.vector(world)
    }
}
