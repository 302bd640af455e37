//! The systems that dress each rig and pose its next frame.

use std::sync::{Arc, Weak};

use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use rigfarm_runtime::{Rig, RuntimeError};

use crate::retry::failure_of;
use crate::{Animator, Posed, RigAsset, RigError, RigFailed, Skins, SpineRig, Steering};

/// What an entity last tried to wear, so that each try is made, and each error told, once.
#[derive(Component, Default)]
pub(crate) struct Attempt {
    asset: AssetId<RigAsset>,
    rig: Weak<Rig>,
    skins: Skins,
    load_error: Option<RigError>,
    /// It has nothing of this asset to show.
    pub is_marked: bool,
}

type Dressing<'a> = (
    Entity,
    &'a SpineRig,
    &'a Skins,
    &'a mut Attempt,
    Option<&'a mut Posed>,
);

fn load_error(server: &AssetServer, asset: AssetId<RigAsset>) -> Option<RigError> {
    let LoadState::Failed(error) = server.load_state(asset) else {
        return None;
    };
    Some(match failure_of(&error) {
        Some(failure) => failure.error.clone(),
        None => RigError::new("file-unreadable", error),
    })
}

fn report(commands: &mut Commands, entity: Entity, rig: &SpineRig, error: RigError) {
    match rig.0.path() {
        Some(path) => error!("{path}: {error}"),
        None => error!("{error}"),
    }
    commands.trigger(RigFailed { entity, error });
}

pub(crate) fn dress(
    mut commands: Commands,
    mut rigs: Query<Dressing>,
    assets: Res<Assets<RigAsset>>,
    server: Res<AssetServer>,
) {
    for (entity, rig, skins, mut attempt, posed) in &mut rigs {
        let id = rig.0.id();
        let has_own_pose = posed.is_some() && attempt.asset == id;
        let load_error = load_error(&server, id);
        if load_error != attempt.load_error {
            attempt.load_error.clone_from(&load_error);
            // Bevy has logged it.
            if let Some(error) = load_error {
                commands.trigger(RigFailed { entity, error });
            }
        }
        let Some(asset) = assets.get(id) else {
            attempt.is_marked |= attempt.load_error.is_some();
            continue;
        };
        if attempt.rig.as_ptr() == Arc::as_ptr(asset.rig()) && attempt.skins == *skins {
            attempt.is_marked = !has_own_pose;
            continue;
        }
        attempt.rig = Arc::downgrade(asset.rig());
        attempt.skins.clone_from(skins);
        match asset.meshes(&skins.0) {
            Ok(meshes) => {
                match posed {
                    Some(mut posed) => posed.wear(meshes),
                    None => _ = commands.entity(entity).try_insert(Posed::new(meshes)),
                }
                attempt.asset = id;
                attempt.is_marked = false;
            }
            Err(error) => {
                attempt.is_marked = !has_own_pose;
                report(&mut commands, entity, rig, error);
            }
        }
    }
}

type Posing<'a> = (
    Entity,
    &'a SpineRig,
    &'a Attempt,
    &'a mut Posed,
    &'a mut Animator,
    &'a mut Steering,
);

pub(crate) fn pose(
    commands: ParallelCommands,
    mut rigs: Query<Posing>,
    transforms: TransformHelper,
    time: Res<Time>,
) {
    rigs.par_iter_mut().for_each(|parts| {
        let (entity, rig, attempt, mut posed, mut animator, mut steering) = parts;
        let posed = &mut *posed;
        let mut fail = |error: RuntimeError| {
            commands.command_scope(|mut commands| report(&mut commands, entity, rig, error.into()));
        };
        let transform = transforms.compute_global_transform(entity);
        let transform = transform.unwrap_or_default();
        let local_from_world = transform.affine().inverse();
        posed.move_to(transform.translation(), &local_from_world);

        // Time passes first, so that an animation's first frame is at its time 0.
        let elapsed = (time.delta_secs_f64() * animator.speed).max(0.0);
        if elapsed > 0.0 {
            posed
                .mixer
                .advance(posed.skeleton.skin_set().rig(), elapsed);
        }
        // While another rig loads, the orders are for that one.
        if attempt.asset == rig.0.id() {
            for order in animator.bypass_change_detection().take_orders() {
                order.carry_out(posed).unwrap_or_else(&mut fail);
            }
        }
        posed.mixer.apply(&mut posed.skeleton);

        let steering = steering.bypass_change_detection();
        let unsteered = steering.apply(posed, &local_from_world, fail);
        posed.update(elapsed);
        // What no animation keys keeps its value, so a steer would otherwise add up.
        for (bone, local) in unsteered.into_iter().rev() {
            *posed.skeleton.local_mut(bone) = local;
        }
    });
}
