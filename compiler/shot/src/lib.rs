//! The Shot: all that rigfarm's renderer and checker know of a rig.
//!
//! A [`Shot`] has two halves. The [`Scene`] never changes: pages, meshes, bones and named parts. The [`PoseSource`]
//! streams [`Pose`]s: bone matrices and an ordered draw list. World space is right-handed with y up, and flat rigs lie
//! in the plane z = 0.

mod affine;
mod edit;
mod hull;
mod marker;
mod page;
mod page_alpha;
mod pose;
mod scene;
mod source;

use std::sync::Arc;

pub use affine::Affine;
pub use edit::{BoneKeys, Choice, Edit, EditablePose, Freedom, Movement};
pub use hull::convex_hull;
pub use marker::{Marker, Outline};
pub use page::{Alpha, MAX_PAGE_SIDE, Page, PageError};
pub use pose::{Blend, Clip, Draw, Pose, Shape};
pub use scene::{
    Bone, Cull, Filter, Filters, Influence, Mesh, Morph, Opacity, Part, Scene, SceneError, Space,
};
pub use source::{Animation, Frames, Playback, PoseSource, by_name_or_index, frame_count};

/// Something to draw. Clones share all their data.
#[derive(Clone)]
pub struct Shot {
    scene: Arc<Scene>,
    source: Arc<dyn PoseSource>,
    is_unvetted: bool,
}

impl Shot {
    /// Joins a scene to its poses.
    ///
    /// # Errors
    /// If an index in the scene points at nothing, or a mesh's arrays disagree in length.
    pub fn new(scene: Scene, source: Arc<dyn PoseSource>) -> Result<Self, SceneError> {
        scene.validate()?;
        Ok(Self {
            scene: Arc::new(scene),
            source,
            is_unvetted: false,
        })
    }

    /// The same Shot, marked as one whose frames are refused if they would take too long to draw.
    pub fn unvetted(self) -> Self {
        Self {
            is_unvetted: true,
            ..self
        }
    }

    /// Whether it has been marked [`Self::unvetted`].
    pub fn is_unvetted(&self) -> bool {
        self.is_unvetted
    }

    /// What does not change. Every index in it is in range.
    pub fn scene(&self) -> &Arc<Scene> {
        &self.scene
    }

    /// The poses.
    pub fn source(&self) -> &dyn PoseSource {
        &*self.source
    }

    /// The index of the animation with this name.
    pub fn find_animation(&self, name: &str) -> Option<usize> {
        self.source
            .animations()
            .iter()
            .position(|animation| animation.name == name)
    }

    /// The index of the animation that a user means: see [`by_name_or_index`].
    pub fn choose_animation(&self, wanted: &str) -> Option<usize> {
        let animations = self.source.animations().iter();
        by_name_or_index(wanted, animations.map(|one| one.name.as_str()))
    }
}

impl std::fmt::Debug for Shot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shot")
            .field("parts", &self.scene.parts.len())
            .field("animations", &self.source.animations().len())
            .finish()
    }
}
