//! From local poses to world transforms: bones and constraints, in the skin set's order.

mod bones;
mod ik;
mod path;
mod physics;
mod transform;

use glam::{DAffine2, DMat2, DVec2};
use rigfarm_spine::{BoneId, ConstraintId, ConstraintKind, SkeletonData, Slider, SlotId, Vertices};

use self::bones::LastAxes;
pub use self::physics::{Physics, Springs};
use crate::SkinSet;
use crate::apply::{Base, Mix, Target};
use crate::math::single;
use crate::rules::{LocalSync, Rules};
use crate::schedule::Step;
use crate::state::State;

/// Which half of a bone can be trusted during an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Validity {
    /// The local pose only. The world transform keeps its old value, and a reader gets that.
    Stale,
    Fresh,
    /// The world transform only.
    Edited,
}

/// The result of the last update, and what the next one carries over from it.
#[derive(Clone, Debug)]
pub struct World {
    /// The animated pose as constraints have left it.
    pub pose: State,
    pub bones: Vec<DAffine2>,
    /// The skeleton's own scale and position.
    pub scale: DVec2,
    pub origin: DVec2,
    /// Seconds, for physics.
    pub clock: f64,
    /// By constraint.
    pub springs: Vec<Springs>,
    pub places: Vec<usize>,
    standings: Vec<Validity>,
    axes: Vec<LastAxes>,
    pending: Vec<BoneId>,
    path: path::Scratch,
}

impl World {
    pub fn new(setup: &State) -> Self {
        Self {
            pose: setup.clone(),
            bones: vec![DAffine2::ZERO; setup.bones.len()],
            scale: DVec2::ONE,
            origin: DVec2::ZERO,
            clock: 0.0,
            springs: vec![Springs::at_rest(0.0); setup.constraints.len()],
            places: Vec::new(),
            standings: vec![Validity::Stale; setup.bones.len()],
            axes: vec![LastAxes::NONE; setup.bones.len()],
            pending: Vec::new(),
            path: path::Scratch::default(),
        }
    }

    pub fn update(&mut self, skin_set: &SkinSet, animated: &mut State, physics: Physics) {
        self.pose.copy_from(animated);
        self.standings.fill(Validity::Stale);
        let mut solver = Solver {
            skin_set,
            data: &skin_set.rig.data,
            rules: skin_set.rig.rules,
            animated,
            world: self,
        };
        for &step in &skin_set.steps {
            match step {
                Step::Bone(bone) => solver.visit(BoneId(bone.into())),
                Step::Constraint(constraint) => {
                    solver.constrain(ConstraintId(constraint.into()), physics)
                }
            }
        }
    }

    /// The world position of each vertex of what a slot shows, with the slot's deform.
    pub fn each_vertex(
        &self,
        data: &SkeletonData,
        slot: SlotId,
        vertices: &Vertices,
        mut visit: impl FnMut(DVec2),
    ) {
        let deform = self.pose.deforms[slot].as_chunks().0;
        let place = |bone: BoneId, index: usize, position: [f64; 2]| {
            let offset = deform
                .get(index)
                .map_or(DVec2::ZERO, |&offset| DVec2::from(offset));
            self.bones[bone].transform_point2(DVec2::from(position.map(single)) + offset)
        };
        match vertices {
            Vertices::Rigid(positions) => {
                let bone = data.slots[slot].bone;
                positions
                    .iter()
                    .enumerate()
                    .for_each(|(index, &position)| visit(place(bone, index, position)));
            }
            Vertices::Weighted { starts, influences } => {
                let share = |index: u32| {
                    let influence = &influences[index as usize];
                    place(influence.bone, index as usize, influence.position)
                        * single(influence.weight)
                };
                starts
                    .windows(2)
                    .for_each(|range| visit((range[0]..range[1]).map(share).sum()));
            }
        }
    }
}

struct Solver<'a> {
    skin_set: &'a SkinSet,
    data: &'a SkeletonData,
    rules: &'a Rules,
    animated: &'a mut State,
    world: &'a mut World,
}

impl Solver<'_> {
    fn constrain(&mut self, id: ConstraintId, mode: Physics) {
        let settings = self.world.pose.constraints[id];
        match &self.data.constraints[id].kind {
            ConstraintKind::Ik(ik) => self.ik(ik, &settings),
            ConstraintKind::Transform(transform) => self.transform(transform, &settings),
            ConstraintKind::Path(path) => self.path(path, &settings),
            ConstraintKind::Physics(physics) => self.physics(id, physics, &settings, mode),
            ConstraintKind::Slider(slider) => {
                self.slider(slider, settings.values[0], settings.values[1])
            }
        }
    }

    fn slider(&mut self, slider: &Slider, mut time: f64, alpha: f64) {
        if alpha == 0.0
            || slider
                .driver
                .is_some_and(|driver| !self.skin_set.active_bones[driver.bone])
        {
            return;
        }
        let duration = self.skin_set.rig.duration(slider.animation);
        let wraps = slider.looping && duration != 0.0;
        if let Some(driver) = slider.driver {
            if driver.local {
                self.settle_local(driver.bone);
            }
            let read = self.read(driver.bone, driver.property, driver.local, &[0.0; 6]);
            time = driver.to + (read - driver.from) * driver.scale;
            time = if wraps {
                duration + time % duration
            } else {
                time.max(0.0)
            };
        }
        for &bone in &self.skin_set.rig.prepared(slider.animation).bones {
            self.begin_local_edit(bone);
        }
        let mix = Mix {
            alpha,
            base: Base::Current,
            add: slider.additive,
            out: false,
        };
        let mut target = Target {
            skin_set: self.skin_set,
            state: &mut self.world.pose,
            places: &mut self.world.places,
        };
        target.apply_animation(
            slider.animation,
            if wraps { time % duration } else { time },
            mix,
        );
    }

    /// The parent's world transform, or the skeleton's own for a root.
    fn parent_transform(&self, bone: BoneId) -> DAffine2 {
        match self.data.bones[bone].parent {
            Some(parent) => self.world.bones[parent],
            None => DAffine2 {
                matrix2: DMat2::from_diagonal(self.world.scale),
                translation: self.world.origin,
            },
        }
    }

    fn visit(&mut self, bone: BoneId) {
        match self.rules.local_sync {
            LocalSync::Lazy if self.world.standings[bone] != Validity::Stale => return,
            LocalSync::Forgetful => self.world.pose.bones[bone] = self.animated.bones[bone],
            _ => {}
        }
        self.compute(bone);
    }

    fn compute(&mut self, bone: BoneId) {
        self.world.bones[bone] = self.local_to_world(bone);
        self.world.standings[bone] = Validity::Fresh;
    }

    /// Makes the local pose fit to read.
    fn settle_local(&mut self, bone: BoneId) {
        if self.world.standings[bone] == Validity::Edited {
            self.recover(bone);
            self.world.standings[bone] = Validity::Fresh;
        }
    }

    fn begin_local_edit(&mut self, bone: BoneId) {
        self.settle_local(bone);
        if self.rules.local_sync == LocalSync::Lazy {
            self.world.standings[bone] = Validity::Stale;
            self.invalidate_descendants(bone);
        }
    }

    fn end_local_edit(&mut self, bone: BoneId) {
        if self.rules.local_sync != LocalSync::Lazy {
            self.compute(bone);
        }
    }

    fn begin_world_edit(&mut self, bone: BoneId) {
        self.world.standings[bone] = Validity::Edited;
        if self.rules.local_sync == LocalSync::Lazy {
            self.invalidate_descendants(bone);
        }
    }

    fn end_world_edit(&mut self, bone: BoneId) {
        if self.rules.local_sync == LocalSync::Eager {
            self.settle_local(bone);
        }
    }

    /// Comes before an edit, so that a descendant's earlier edit is kept relative to its parent's old transform.
    fn invalidate_descendants(&mut self, bone: BoneId) {
        let mut next = Some(bone);
        while let Some(parent) = next {
            for &child in &self.skin_set.rig.children[parent] {
                if self.world.standings[child] != Validity::Stale {
                    self.settle_local(child);
                    self.world.standings[child] = Validity::Stale;
                    self.world.pending.push(child);
                }
            }
            next = self.world.pending.pop();
        }
    }
}
