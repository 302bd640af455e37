//! Plays Spine rigs of versions 3.8 to 4.3 in Bevy, posed by the runtime that rigfarm checks them with.
//!
//! Add [`RigPlugin`], and spawn a [`SpineRig`]. Then:
//!
//! | To | Use |
//! |---|---|
//! | play, crossfade and layer animations | [`Animator`] and [`Play`] |
//! | compose skins | [`Skins`] |
//! | move bones from code | [`Steering`] |
//! | read the pose, or hang an entity on a bone | [`Posed`], [`FollowBone`] |
//! | hear of events, ends and errors | observers of [`RigEvent`], [`AnimationEnded`] and [`RigFailed`] |

mod animator;
mod asset;
mod draw_list;
mod error;
mod events;
mod follow;
mod loader;
mod posed;
mod posing;
mod render;
mod retry;
mod steering;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{VisibilityClass, add_visibility_class};
use bevy::prelude::*;

pub use rigfarm_runtime as runtime;
pub use rigfarm_spine as spine;

pub use crate::animator::{Animator, Play};
pub use crate::asset::RigAsset;
pub use crate::error::RigError;
pub use crate::events::{AnimationEnded, RigEvent, RigFailed};
pub use crate::follow::FollowBone;
pub use crate::loader::RigSettings;
pub use crate::posed::Posed;
pub use crate::steering::{Steer, Steering};

use crate::draw_list::DrawList;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct ManualPage;

/// Loads, poses and draws rigs. Add it after `DefaultPlugins`. Without Bevy's renderer, as on a server, it only poses.
#[derive(Default)]
pub struct RigPlugin;

/// Where rigs are posed: in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct PoseRigs;

/// Shows a rig to 2D cameras, at one world unit for each of its own. It is sorted by z as one sprite.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility, VisibilityClass, Aabb)]
#[require(Animator, Skins, Steering, Tint, DrawList, posing::Attempt)]
#[component(on_add = add_visibility_class::<SpineRig>)]
pub struct SpineRig(pub Handle<RigAsset>);

/// The skins that a rig wears, by name. A later one covers an earlier one, and the default skin fills the rest.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Skins(pub Vec<String>);

/// A colour that multiplies every slot's.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Tint(pub Color);

impl Skins {
    /// These skins, from the lowest.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

impl Plugin for RigPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            posing::dress,
            posing::pose,
            events::announce,
            follow::follow_bones,
            draw_list::fill,
        );
        app.init_asset::<RigAsset>()
            .register_asset_loader(loader::RigLoader)
            .add_plugins((retry::plugin, render::plugin))
            .add_systems(PostUpdate, systems.chain().in_set(PoseRigs))
            .configure_sets(PostUpdate, PoseRigs.before(TransformSystems::Propagate));
    }
}
