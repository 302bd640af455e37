//! One rig's state from frame to frame.

use std::sync::Arc;

use bevy::math::{Affine2, Affine3A, DVec2};
use bevy::prelude::*;
use rigfarm_runtime::{Mixer, Physics, Rig, RuntimeError, Skeleton};

use crate::asset::SkinMeshes;

/// A rig's pose, as of the last [`PoseRigs`](crate::PoseRigs). The plugin adds it once the rig has loaded.
#[derive(Component)]
pub struct Posed {
    pub(crate) meshes: Arc<SkinMeshes>,
    pub(crate) skeleton: Skeleton,
    pub(crate) mixer: Mixer,
    /// The next update brings springs to rest.
    pub(crate) is_settling: bool,
    /// How far the entity has moved, along its own axes. The skeleton stands there, so that its springs feel the move.
    pub(crate) travel: DVec2,
    /// Where the entity last was in the world.
    place: Option<Vec3>,
}

impl Posed {
    pub(crate) fn new(meshes: Arc<SkinMeshes>) -> Self {
        Self {
            skeleton: Skeleton::new(meshes.drawable.skin_set()),
            meshes,
            mixer: Mixer::default(),
            is_settling: true,
            travel: DVec2::ZERO,
            place: None,
        }
    }

    /// The rig that is shown. After a reload that failed, it is the last good one.
    pub fn rig(&self) -> &Arc<Rig> {
        self.skeleton.skin_set().rig()
    }

    /// The name of the animation on a track, and the seconds into it.
    pub fn playing(&self, track: u8) -> Option<(&str, f64)> {
        let (cue, time) = self.mixer.now(self.rig(), track.into())?;
        Some((&self.rig().data().animations[cue.animation?].name, time))
    }

    /// A bone's transform in the entity's space. `None` if there is no such bone, or the skins leave it out.
    pub fn bone(&self, name: &str) -> Option<Affine2> {
        let bone = self.rig().data().find_bone(name)?;
        let [a, b, c, d, x, y] = self.skeleton.world(bone)?;
        let columns = [a, c, b, d, x - self.travel.x, y - self.travel.y];
        Some(Affine2::from_cols_array(&columns.map(|value| value as f32)))
    }

    /// The vertices of what a slot shows, such as a bounding box, in the entity's space.
    pub fn vertices(&self, slot: &str) -> Vec<Vec2> {
        let mut vertices = Vec::new();
        if let Some(slot) = self.rig().data().find_slot(slot) {
            self.skeleton.world_vertices(slot, &mut vertices);
        }
        vertices.into_iter().map(|at| self.local(at)).collect()
    }

    /// A point of the skeleton's world, in the entity's space.
    pub(crate) fn local(&self, point: [f64; 2]) -> Vec2 {
        (DVec2::from(point) - self.travel).as_vec2()
    }

    /// Changes into other skins, or into another rig, and goes on playing.
    pub(crate) fn wear(&mut self, meshes: Arc<SkinMeshes>) {
        let skin_set = meshes.drawable.skin_set();
        let rig = self.rig().clone();
        if Arc::ptr_eq(&rig, skin_set.rig()) {
            self.skeleton.wear(skin_set);
        } else {
            self.mixer.carry_over(&rig, skin_set.rig());
            self.skeleton = Skeleton::new(skin_set);
            self.is_settling = true;
        }
        self.meshes = meshes;
    }

    pub(crate) fn show(&mut self, slot: &str, name: Option<&str>) -> Result<(), RuntimeError> {
        let slot = self.rig().slot(slot)?;
        let attachments = self.rig().data().attachments.iter();
        let known = attachments.filter(|one| one.slot == slot);
        let known = known.map(|one| one.placeholder.as_str());
        if let Some(name) = name.filter(|&name| known.clone().all(|known| known != name)) {
            return Err(RuntimeError::unknown("attachment", name, known));
        }
        self.skeleton.show(slot, name);
        Ok(())
    }

    /// Follows the entity to where it now is.
    pub(crate) fn move_to(&mut self, place: Vec3, local_from_world: &Affine3A) {
        let step = place - self.place.replace(place).unwrap_or(place);
        let step = local_from_world.transform_vector3(step).truncate();
        // An entity of no size has no axes.
        if step.is_finite() {
            self.travel += step.as_dvec2();
        }
        self.skeleton.place(self.travel.into(), [1.0; 2]);
    }

    /// Runs the constraints.
    pub(crate) fn update(&mut self, elapsed: f64) {
        if std::mem::take(&mut self.is_settling) {
            self.skeleton.update(0.0, Physics::Reset);
        } else {
            self.skeleton.update(elapsed, Physics::Update);
        }
    }
}
