//! Telling a rig what to play. Orders name their animations, so they may be given before the rig has loaded.

use bevy::prelude::*;
use rigfarm_runtime::{Cue, Rig, RuntimeError};

use crate::Posed;

/// An animation, and how to play it.
#[derive(Clone, Debug, PartialEq)]
pub struct Play {
    animation: Option<String>,
    track: u8,
    /// It has no animation.
    cue: Cue,
}

/// A rig's tracks. A higher track goes over a lower one, for what its animation has keys for.
#[derive(Component, Clone, Debug)]
pub struct Animator {
    /// Seconds of the rig that pass in one of the game's: 1 by default, and 0 to pause. It cannot run backwards.
    pub speed: f64,
    orders: Vec<Order>,
}

#[derive(Clone, Debug)]
pub(crate) enum Order {
    Play(Play),
    Queue(Play),
    Weigh(u8, f64),
    Seek(u8, f64),
    Show(String, Option<String>),
    Settle,
}

impl Play {
    /// On track 0, once, at full weight, with no crossfade.
    pub fn new(animation: impl Into<String>) -> Self {
        Self {
            animation: Some(animation.into()),
            ..Self::nothing()
        }
    }

    /// No animation, to stop a track or fade it out.
    pub fn nothing() -> Self {
        Self {
            animation: None,
            track: 0,
            cue: Cue::new(None),
        }
    }

    /// It repeats, rather than hold its last keys.
    pub fn looping(mut self) -> Self {
        self.cue.looping = true;
        self
    }

    /// It crossfades from whatever the track was playing, over these seconds.
    pub fn fade(mut self, seconds: f64) -> Self {
        self.cue.fade = seconds.max(0.0);
        self
    }

    /// It plays on this track.
    pub fn track(mut self, track: u8) -> Self {
        self.track = track;
        self
    }

    /// This much of it shows, 0 to 1.
    pub fn weight(mut self, weight: f64) -> Self {
        self.cue.weight = weight;
        self
    }

    /// It is added to the tracks below, rather than replace them.
    pub fn additive(mut self) -> Self {
        self.cue.additive = true;
        self
    }

    /// Its track and cue. On an idle track, nothing is started first, for it to fade in from.
    fn prepare(&self, rig: &Rig, posed: &mut Posed) -> Result<(usize, Cue), RuntimeError> {
        let track = self.track.into();
        let animation = self.animation.as_deref().map(|name| rig.animation(name));
        let animation = animation.transpose()?;
        if self.cue.fade > 0.0 && posed.mixer.now(rig, track).is_none() {
            posed.mixer.play(track, Cue::new(None));
        }
        Ok((
            track,
            Cue {
                animation,
                ..self.cue
            },
        ))
    }
}

impl From<&str> for Play {
    fn from(animation: &str) -> Self {
        Self::new(animation)
    }
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            speed: 1.0,
            orders: Vec::new(),
        }
    }
}

impl Animator {
    /// One that starts with this animation.
    pub fn playing(play: impl Into<Play>) -> Self {
        let mut animator = Self::default();
        animator.play(play);
        animator
    }

    /// Starts an animation now, in place of what its track plays and has queued.
    pub fn play(&mut self, play: impl Into<Play>) -> &mut Self {
        self.order(Order::Play(play.into()))
    }

    /// Starts an animation so that its crossfade ends as the one before it on its track first does.
    pub fn queue(&mut self, play: impl Into<Play>) -> &mut Self {
        self.order(Order::Queue(play.into()))
    }

    /// Changes the weight of what a track is playing.
    pub fn set_weight(&mut self, track: u8, weight: f64) -> &mut Self {
        self.order(Order::Weigh(track, weight))
    }

    /// Jumps to a time in what a track is playing. The events on the way do not fire.
    pub fn seek(&mut self, track: u8, seconds: f64) -> &mut Self {
        self.order(Order::Seek(track, seconds.max(0.0)))
    }

    /// Shows an attachment in a slot, or nothing, until an animation keys that slot.
    pub fn show(&mut self, slot: &str, attachment: Option<&str>) -> &mut Self {
        self.order(Order::Show(slot.to_owned(), attachment.map(str::to_owned)))
    }

    /// Brings springs to rest, as after a teleport or a seek.
    pub fn settle(&mut self) -> &mut Self {
        self.order(Order::Settle)
    }

    fn order(&mut self, order: Order) -> &mut Self {
        self.orders.push(order);
        self
    }

    pub(crate) fn take_orders(&mut self) -> impl Iterator<Item = Order> {
        self.orders.drain(..)
    }
}

impl Order {
    pub(crate) fn carry_out(self, posed: &mut Posed) -> Result<(), RuntimeError> {
        let rig = posed.rig().clone();
        match self {
            Self::Play(play) => {
                let (track, cue) = play.prepare(&rig, posed)?;
                posed.mixer.play(track, cue);
            }
            Self::Queue(play) => {
                let (track, cue) = play.prepare(&rig, posed)?;
                posed.mixer.queue(track, cue, None);
            }
            Self::Weigh(track, weight) => posed.mixer.set_weight(track.into(), weight),
            Self::Seek(track, time) => posed.mixer.seek(&rig, track.into(), time),
            Self::Show(slot, attachment) => posed.show(&slot, attachment.as_deref())?,
            Self::Settle => posed.is_settling = true,
        }
        Ok(())
    }
}
