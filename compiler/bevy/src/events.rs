//! What a rig tells its observers.

use bevy::prelude::*;
use rigfarm_spine::Payload;

use crate::{Posed, RigError};

/// An event key that an animation has passed. One that is fading out fires none.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct RigEvent {
    /// The rig.
    pub entity: Entity,
    /// The event's name.
    pub name: String,
    /// The animation that holds the key.
    pub animation: String,
    /// The key's time in that animation, in seconds.
    pub time: f64,
    /// The key's values.
    pub payload: Payload,
    /// The sound that the event names.
    pub audio: Option<String>,
}

/// An animation has reached its end, or a looping one has come round.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AnimationEnded {
    /// The rig.
    pub entity: Entity,
    /// The animation's name.
    pub animation: String,
    /// The track that plays it.
    pub track: u8,
}

/// A rig could not be loaded, or was given a name that it lacks. The error has been logged.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct RigFailed {
    /// The rig.
    pub entity: Entity,
    /// What is wrong.
    pub error: RigError,
}

pub(crate) fn announce(mut commands: Commands, rigs: Query<(Entity, &Posed)>) {
    for (entity, posed) in &rigs {
        let data = posed.rig().data();
        for &fired in posed.mixer.events() {
            let key = posed.rig().event(fired);
            let event = &data.events[key.value.event];
            commands.trigger(RigEvent {
                entity,
                name: event.name.clone(),
                animation: data.animations[fired.animation].name.clone(),
                time: key.time,
                payload: key.value.payload.clone(),
                audio: event.audio.clone(),
            });
        }
        for &(track, animation) in posed.mixer.ends() {
            commands.trigger(AnimationEnded {
                entity,
                animation: data.animations[animation].name.clone(),
                track: track as u8,
            });
        }
    }
}
