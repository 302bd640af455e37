//! Posing one frame with any posture, and how the unknowns move its bones. Slopes are differences of real poses, so
//! they hold through inheritance and constraints.

use std::sync::{Arc, OnceLock};

use glam::{DMat3, DVec2, DVec3};
use rigfarm_render::{Camera, Viewport};
use rigfarm_shot::{Affine, Draw, Edit, EditablePose, Pose, Shape};

use super::figure::Figure;
use super::unknowns::{KNOBS, Knob, Posture};

/// The amount by which an unknown is tried. Poses are f64, so this leaves about ten good digits.
const NUDGE: f64 = 1e-5;

/// An affine map to pixels: for x and for y, the coefficients of u, v and 1.
pub type Rows = [DVec3; 2];

pub fn apply(rows: &Rows, point: DVec3) -> DVec2 {
    DVec2::new(rows[0].dot(point), rows[1].dot(point))
}

/// One frame of the rig as it stands.
pub struct Held {
    pub rig: Arc<dyn EditablePose>,
    dependents: OnceLock<Dependents>,
}

/// Which bones each bone moves.
struct Dependents {
    by_bone: Vec<Vec<usize>>,
    /// Bones that move nothing in common, so that one pose gives the slopes of all.
    groups: Vec<Vec<usize>>,
}

/// For each bone and for each region that shows, the unknowns that move it, with its change for a unit of each.
#[derive(Default)]
pub struct Slopes {
    pub bones: Vec<Vec<(usize, Rows)>>,
    /// By part, within its bone.
    pub regions: Vec<Vec<(usize, DMat3)>>,
}

#[derive(Clone, Copy)]
pub struct Poser<'a> {
    pub figure: &'a Figure,
    pub held: &'a Held,
    projection: Affine,
}

impl Held {
    pub fn new(rig: Arc<dyn EditablePose>) -> Self {
        Self {
            rig,
            dependents: OnceLock::new(),
        }
    }
}

impl<'a> Poser<'a> {
    pub fn new(figure: &'a Figure, held: &'a Held, viewport: Viewport) -> Self {
        Self {
            figure,
            held,
            projection: Camera::from(viewport).projection(),
        }
    }

    pub fn pose(&self, posture: &Posture) -> Pose {
        let unknowns = &self.figure.unknowns;
        let moves = (0..unknowns.count() / KNOBS)
            .filter_map(|subject| unknowns.edit(subject, &posture.amounts));
        self.pose_with(&Vec::from_iter(posture.looks.edits().chain(moves)))
    }

    pub fn pose_with(&self, edits: &[Edit]) -> Pose {
        let mut pose = Pose::default();
        self.held.rig.pose(edits, &mut pose);
        pose
    }

    /// From a bone's space to pixels.
    pub fn rows(&self, bone: &Affine) -> Rows {
        let [x, y, _] = self.projection.after(bone).0;
        [x, y].map(|row| DVec3::new(row[0], row[1], row[3]))
    }

    /// The pixel at which a bone starts.
    pub fn joint(&self, pose: &Pose, bone: usize) -> DVec2 {
        apply(&self.rows(&pose.bones[bone]), DVec3::Z)
    }

    /// The pixel of each of a draw's vertices.
    pub fn points(&self, pose: &Pose, draw: &Draw) -> Vec<DVec2> {
        let vertices = pose.world_vertices(&self.figure.scene().meshes[draw.mesh], draw.shape);
        vertices
            .map(|point| DVec2::from_slice(&self.projection.point(point)))
            .collect()
    }

    /// From where the rig has a region in its bone to where the pose has it.
    pub fn placement(&self, pose: &Pose, draw: &Draw) -> DMat3 {
        if draw.shape == Shape::Rest {
            return DMat3::IDENTITY;
        }
        let mesh = &self.figure.scene().meshes[draw.mesh];
        let corners = |shape| {
            let [a, b, c] =
                [0, 1, 2].map(|at| DVec3::from(pose.shaped_position(mesh, shape, at)).with_z(1.0));
            DMat3::from_cols(a, b, c)
        };
        Some(corners(draw.shape) * corners(Shape::Rest).inverse())
            .filter(DMat3::is_finite)
            .unwrap_or_default()
    }

    /// The slopes of the `free` unknowns. `pose` is the posture's.
    pub fn slopes(&self, posture: &Posture, pose: &Pose, free: &[usize]) -> Slopes {
        let mut is_free = vec![false; posture.amounts.len()];
        free.iter().for_each(|&unknown| is_free[unknown] = true);
        Slopes {
            bones: self.bone_slopes(&posture.amounts, pose, &is_free),
            regions: self.region_slopes(posture, pose, &is_free),
        }
    }

    fn bone_slopes(
        &self,
        amounts: &[f64],
        pose: &Pose,
        is_free: &[bool],
    ) -> Vec<Vec<(usize, Rows)>> {
        let unknowns = &self.figure.unknowns;
        let dependents = self.held.dependents.get_or_init(|| self.find_dependents());
        let before = Vec::from_iter(pose.bones.iter().map(|bone| self.rows(bone)));
        let still = Vec::from_iter((0..unknowns.bones).map(|bone| unknowns.edit(bone, amounts)));
        let mut slopes = vec![Vec::new(); unknowns.bones];
        let mut nudged_pose = Pose::default();
        for knob in Knob::ALL {
            let mut nudged = amounts.to_vec();
            (0..unknowns.bones).for_each(|bone| nudged[knob.at(bone)] += NUDGE);
            for group in &dependents.groups {
                let members =
                    Vec::from_iter(group.iter().copied().filter(|&bone| is_free[knob.at(bone)]));
                if members.is_empty() {
                    continue;
                }
                let mut edits = still.clone();
                members
                    .iter()
                    .for_each(|&bone| edits[bone] = unknowns.edit(bone, &nudged));
                self.held.rig.pose(
                    &Vec::from_iter(edits.into_iter().flatten()),
                    &mut nudged_pose,
                );
                for bone in members {
                    for &moved in &dependents.by_bone[bone] {
                        let after = self.rows(&nudged_pose.bones[moved]);
                        let slope = [0, 1].map(|row| (after[row] - before[moved][row]) / NUDGE);
                        let size = slope[0].length_squared() + slope[1].length_squared();
                        if size > 1e-14 && size.is_finite() {
                            slopes[moved].push((knob.at(bone), slope));
                        }
                    }
                }
            }
        }
        slopes
    }

    fn region_slopes(
        &self,
        posture: &Posture,
        pose: &Pose,
        is_free: &[bool],
    ) -> Vec<Vec<(usize, DMat3)>> {
        let unknowns = &self.figure.unknowns;
        let mut slopes = vec![Vec::new(); self.figure.scene().parts.len()];
        for knob in Knob::ALL {
            let shown = pose.draws.iter().enumerate();
            let shown =
                shown.filter_map(|(at, draw)| Some((at, knob.at(unknowns.subject_of(draw.mesh)?))));
            let members = Vec::from_iter(shown.filter(|&(_, unknown)| is_free[unknown]));
            if members.is_empty() {
                continue;
            }
            let mut nudged = posture.clone();
            members
                .iter()
                .for_each(|&(_, unknown)| nudged.amounts[unknown] += NUDGE);
            let nudged = self.pose(&nudged);
            for (at, unknown) in members {
                let change = self.placement(&nudged, &nudged.draws[at])
                    - self.placement(pose, &pose.draws[at]);
                slopes[pose.draws[at].part].push((unknown, change / NUDGE));
            }
        }
        slopes
    }

    fn find_dependents(&self) -> Dependents {
        let scene = self.figure.scene();
        let count = scene.bones.len();
        let still = self.pose_with(&[]);
        let jolts = [7.0, 3.0, 2.0, 0.1, 0.2, 5.0].repeat(count);
        let dependents_of = |bone: usize| {
            let jolted = self.pose_with(self.figure.unknowns.edit(bone, &jolts).as_slice());
            let is_moved = |&other: &usize| {
                jolted.bones[other] != still.bones[other] || scene.descends_from(other, bone)
            };
            Vec::from_iter((0..count).filter(is_moved))
        };
        let by_bone = Vec::from_iter((0..count).map(dependents_of));
        let mut groups: Vec<(Vec<usize>, Vec<bool>)> = Vec::new();
        for (bone, moved) in by_bone.iter().enumerate() {
            let has_room = |(_, is_taken): &(_, Vec<bool>)| moved.iter().all(|&one| !is_taken[one]);
            let at = groups.iter().position(has_room).unwrap_or_else(|| {
                groups.push((Vec::new(), vec![false; count]));
                groups.len() - 1
            });
            groups[at].0.push(bone);
            moved.iter().for_each(|&one| groups[at].1[one] = true);
        }
        Dependents {
            by_bone,
            groups: groups.into_iter().map(|group| group.0).collect(),
        }
    }
}
