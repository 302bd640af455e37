//! A loaded rig, and its meshes in each choice of skins.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use bevy::prelude::*;
use rigfarm_runtime::{Drawable, Rig, SkinSet};
use rigfarm_shot::{Page, Scene};
use rigfarm_spine::{Atlas, AtlasPage, SkinId};

use crate::RigError;

/// A Spine skeleton with its atlas and pages. Load the skeleton's file, JSON or binary.
#[derive(Asset, TypePath)]
pub struct RigAsset {
    rig: Arc<Rig>,
    /// Every page that a skin uses has its size.
    atlas: Atlas,
    /// By the page's name.
    images: HashMap<String, Handle<Image>>,
    worn: Mutex<HashMap<Vec<SkinId>, Weak<SkinMeshes>>>,
}

/// The meshes of a rig in some skins, which all who wear those share.
pub(crate) struct SkinMeshes {
    pub drawable: Drawable,
    pub scene: Scene,
    /// By the scene's page.
    pub images: Vec<Handle<Image>>,
}

impl RigAsset {
    pub(crate) fn new(rig: Arc<Rig>, atlas: Atlas, images: HashMap<String, Handle<Image>>) -> Self {
        Self {
            rig,
            atlas,
            images,
            worn: Mutex::default(),
        }
    }

    /// The skeleton, whose `data()` lists its animations, skins, bones and events.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    pub(crate) fn meshes(&self, skins: &[String]) -> Result<Arc<SkinMeshes>, RigError> {
        let skins = skins.iter().map(|name| self.rig.skin(name));
        let skins = skins.collect::<Result<Vec<_>, _>>()?;
        let mut worn = self.worn.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(meshes) = worn.get(&skins).and_then(Weak::upgrade) {
            return Ok(meshes);
        }
        let meshes = Arc::new(self.build_meshes(&skins)?);
        worn.retain(|_, meshes| meshes.strong_count() > 0);
        worn.insert(skins, Arc::downgrade(&meshes));
        Ok(meshes)
    }

    fn build_meshes(&self, skins: &[SkinId]) -> Result<SkinMeshes, RigError> {
        let mut images = Vec::new();
        // The texels are on the device, and the atlas has the sizes, so the scene needs no real page.
        let note_page = |page: &AtlasPage| {
            images.push(self.images.get(&page.name).cloned().unwrap_or_default());
            Ok::<_, RigError>(Arc::new(Page::white()))
        };
        let skin_set = SkinSet::new(&self.rig, skins);
        let (drawable, scene) = Drawable::new(&skin_set, &self.atlas, note_page)?;
        Ok(SkinMeshes {
            drawable,
            scene,
            images,
        })
    }
}
