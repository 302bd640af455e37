//! One edit of the rig, and what it does to a frame.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};
use rigfarm_render::Sprite;
use rigfarm_shot::Scene;

use crate::diagnosis::heat::Heat;
use crate::diagnosis::motion::{Kind, Move};
use crate::diagnosis::nudge::{control_bones, in_plane};
use crate::diagnosis::repair::{Cure, Layers, stats_of};
use crate::diagnosis::suspects::Suspect;
use crate::lockstep::Port;
use crate::measure::FrameJob;
use crate::plane_map::PlaneMap;

/// For a move: shift in x and y in the rig's units, the logarithm of the scale, the turn in radians, and a skew. For a
/// tint: the logarithms of the factors on red, green, blue and alpha.
pub(super) type Amounts = [f64; 6];
pub(super) const NOTHING: Amounts = [0.0; 6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    Move(Suspect, Kind),
    Tint(usize),
    Fade(usize),
    Cure(Cure),
}

impl Edit {
    pub fn suspect(self) -> Option<Suspect> {
        if let Self::Move(suspect, _) = self {
            Some(suspect)
        } else {
            None
        }
    }

    /// Whether the two are the same, or move the same thing.
    pub fn is_akin_to(self, other: Self) -> bool {
        self == other
            || self
                .suspect()
                .is_some_and(|own| Some(own) == other.suspect())
    }

    /// A part that shrinks to nothing would pass for an extra one, so sizes are held within a factor of about 1.6.
    pub fn allows(self, &[_, _, growth, _, skew_x, skew_y]: &Amounts) -> bool {
        self.suspect().is_none() || growth.abs() + DVec2::new(skew_x, skew_y).length() < 0.5
    }

    /// The places in [`Amounts`] that it may set.
    pub fn unknowns(self) -> &'static [usize] {
        match self {
            Self::Move(_, Kind::Shift) => &[0, 1],
            Self::Move(_, Kind::Scale) => &[2],
            Self::Move(_, Kind::Turn) | Self::Fade(_) => &[3],
            Self::Move(_, Kind::Any) => &[0, 1, 2, 3],
            Self::Move(_, Kind::Stretch) => &[0, 1, 2, 3, 4, 5],
            Self::Tint(_) => &[0, 1, 2],
            Self::Cure(_) => &[],
        }
    }
}

pub(super) fn tint_factors(amounts: &Amounts) -> [f64; 4] {
    std::array::from_fn(|channel| libm::exp(amounts[channel]))
}

/// A frame that can be edited.
pub(super) struct Patient<'a> {
    pub scene: &'a Scene,
    pub job: &'a FrameJob,
    /// One sprite to a layer.
    pub layers: Layers,
    /// Each bone's space to pixels.
    bones: Vec<DAffine2>,
    /// The bones that act through constraints.
    controls: Vec<usize>,
    children: Vec<Vec<usize>>,
}

fn vertex_of(sprite: &Sprite, vertex: usize) -> DVec2 {
    sprite
        .anchors(vertex)
        .map(|anchor| DVec2::from_slice(&anchor.point) * anchor.weight)
        .sum()
}

impl<'a> Patient<'a> {
    pub fn new(scene: &'a Scene, job: &'a FrameJob) -> Self {
        let layers = job
            .frame
            .sprites
            .iter()
            .map(|sprite| vec![Arc::new(sprite.clone())])
            .collect();
        let mut children = vec![Vec::new(); scene.bones.len()];
        for (child, bone) in scene.bones.iter().enumerate() {
            bone.parent.inspect(|&parent| children[parent].push(child));
        }
        Self {
            scene,
            job,
            layers,
            children,
            bones: job.bones.iter().map(in_plane).collect(),
            controls: control_bones(scene),
        }
    }

    /// The axes that a suspect is placed in, and the point that it turns about, in pixels.
    pub fn hinge(&self, suspect: Suspect) -> (DMat2, DVec2) {
        match suspect {
            Suspect::Bone(bone) => (
                self.bones[self.scene.bones[bone].parent.unwrap_or(bone)].matrix2,
                self.bones[bone].translation,
            ),
            Suspect::Part(part) => {
                let sprite = self
                    .job
                    .frame
                    .sprites
                    .iter()
                    .find(|sprite| sprite.part() == part);
                let middle = sprite.map(|sprite| {
                    let count = sprite.vertex_count();
                    (0..count)
                        .map(|vertex| vertex_of(sprite, vertex))
                        .sum::<DVec2>()
                        / count.max(1) as f64
                });
                (
                    self.bones[self.scene.parts[part].bone].matrix2,
                    middle.unwrap_or_default(),
                )
            }
        }
    }

    /// What a move does to the pixels that the suspect carries.
    fn carrying(
        &self,
        suspect: Suspect,
        &[x, y, growth, turn, skew_x, skew_y]: &Amounts,
    ) -> DAffine2 {
        let (axes, pivot) = self.hinge(suspect);
        let own = PlaneMap {
            skew: DVec2::new(skew_x, skew_y),
            ..PlaneMap::about(DVec2::ZERO, DVec2::new(growth, turn), DVec2::ZERO)
        };
        let linear =
            axes * DMat2::from_cols(own.turn(DVec2::X), own.turn(DVec2::Y)) * axes.inverse();
        DAffine2::from_mat2_translation(linear, pivot + axes * DVec2::new(x, y) - linear * pivot)
    }

    /// A move in the diagnosis's terms.
    pub fn described(&self, suspect: Suspect, amounts: &Amounts) -> Move {
        let ([a, c, b, d], axes) = (
            self.carrying(suspect, amounts).matrix2.to_cols_array(),
            self.hinge(suspect).0,
        );
        Move {
            shift: axes * DVec2::new(amounts[0], amounts[1]),
            growth: DVec2::new(a + d - 2.0, c - b) / 2.0,
            skew: DVec2::new(a - d, c + b) / 2.0,
        }
    }

    /// What a change to one bone does to the pixels of each; `None` for those that stay.
    fn bone_maps(&self, bone: usize, amounts: &Amounts) -> Vec<Option<DAffine2>> {
        let is_change =
            |map: &DAffine2| map.is_finite() && !map.abs_diff_eq(DAffine2::IDENTITY, 1e-4);
        if let Some(strings) = self
            .job
            .strings
            .as_ref()
            .filter(|_| self.controls.binary_search(&bone).is_ok())
        {
            let maps = strings.maps(&self.bones, bone, std::array::from_fn(|at| amounts[at]));
            return maps
                .into_iter()
                .map(|map| Some(map).filter(is_change))
                .collect();
        }
        let map = Some(self.carrying(Suspect::Bone(bone), amounts)).filter(is_change);
        let (mut maps, mut pending) = (vec![None; self.bones.len()], vec![bone]);
        while let Some(next) = pending.pop() {
            maps[next] = map;
            pending.extend(&self.children[next]);
        }
        maps
    }

    /// The frame after an edit. Sprites that it leaves alone are shared.
    pub fn edited(&self, edit: Edit, amounts: &Amounts) -> Vec<Arc<Sprite>> {
        let rows = |map: Option<DAffine2>| {
            let [a, c, b, d, x, y] = map.unwrap_or(DAffine2::IDENTITY).to_cols_array();
            [[a, b, x], [c, d, y]]
        };
        let each = |change: &dyn Fn(&Sprite) -> Option<Sprite>| {
            self.layers
                .iter()
                .flatten()
                .map(|sprite| change(sprite).map_or_else(|| sprite.clone(), Arc::new))
                .collect()
        };
        match edit {
            Edit::Move(Suspect::Bone(bone), _) => {
                let maps = self.bone_maps(bone, amounts);
                each(&|sprite| {
                    let is_moved = sprite.bones().iter().any(|&bone| maps[bone].is_some());
                    is_moved.then(|| sprite.moved(|at| rows(maps[sprite.bones()[at]])))?
                })
            }
            Edit::Move(suspect @ Suspect::Part(part), _) => {
                let map = rows(Some(self.carrying(suspect, amounts)));
                each(&|sprite| (sprite.part() == part).then(|| sprite.moved(|_| map))?)
            }
            Edit::Tint(part) | Edit::Fade(part) => each(&|sprite| {
                (sprite.part() == part).then(|| sprite.tinted(tint_factors(amounts)))
            }),
            Edit::Cure(cure) => cure
                .applied(&self.layers, &self.job.spares)
                .as_ref()
                .unwrap_or(&self.layers)
                .concat(),
        }
    }

    /// What is wrong after an edit, or without one.
    pub async fn heat(&self, made: Option<(Edit, Amounts)>, port: &Port) -> Heat {
        let edited = made.map(|(edit, amounts)| vec![self.edited(edit, &amounts)]);
        Heat::of(&stats_of(self.job, edited.as_ref().unwrap_or(&self.layers), port).await)
    }

    /// The corners of each triangle that an edit changes, each with how far it moves, in px.
    pub fn disturbance(&self, edit: Edit, amounts: &Amounts) -> Vec<(DVec2, f64)> {
        let mut corners = Vec::new();
        for (before, after) in self.layers.iter().flatten().zip(self.edited(edit, amounts)) {
            if Arc::ptr_eq(before, &after) {
                continue;
            }
            let moved = |vertex| {
                (
                    vertex_of(before, vertex),
                    vertex_of(before, vertex).distance(vertex_of(&after, vertex)),
                )
            };
            let vertices: Vec<(DVec2, f64)> = (0..before.vertex_count()).map(moved).collect();
            for triangle in before
                .triangles()
                .iter()
                .map(|triangle| triangle.map(|at| vertices[at as usize]))
            {
                let farthest = triangle.iter().map(|corner| corner.1).fold(0.0, f64::max);
                corners.extend(triangle.map(|corner| (corner.0, farthest)));
            }
        }
        corners
    }
}
