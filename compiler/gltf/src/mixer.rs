//! Crossfades and layers.

use glam::{DQuat, DVec3};

use crate::animation::Animation;
use crate::model::{Model, NodePoses};
use crate::node::{Transform, unit};

/// Tracks that play together, in place of one animation.
#[derive(Clone, Debug)]
pub struct Take {
    /// What it is called among the Shot's animations.
    pub name: String,
    /// In seconds.
    pub duration: f64,
    /// Lowest first; each has its steps in order of time.
    pub tracks: Vec<Vec<Step>>,
}

/// One animation of a track.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// `None` plays nothing, so that the tracks below show.
    pub animation: Option<usize>,
    /// Seconds into the take.
    pub start: f64,
    /// Seconds over which it replaces the steps before it.
    pub fade: f64,
    /// It repeats, rather than hold its last keys.
    pub looping: bool,
    /// How much of it shows, 0 to 1.
    pub weight: f64,
    /// Its change from its own first frame is added to the tracks below.
    pub additive: bool,
}

impl Step {
    /// How far it has faded in, 0 to 1.
    fn share(&self, seconds: f64) -> f64 {
        match seconds - self.start {
            elapsed if elapsed >= self.fade => 1.0,
            elapsed => elapsed / self.fade,
        }
    }
}

impl Take {
    /// The nodes that any step has keys for, ascending.
    pub(crate) fn keyed_nodes(&self, animations: &[Animation]) -> Vec<usize> {
        let steps = self.tracks.iter().flatten();
        let played = steps.filter_map(|step| animations.get(step.animation?));
        let mut nodes = Vec::from_iter(played.flat_map(Animation::keyed_nodes));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

impl Model {
    /// Lays each track of a take over `posture`. Past the take's end, its last instant holds.
    pub(crate) fn mix(&self, take: &Take, seconds: f64, posture: &mut NodePoses) {
        let seconds = seconds.min(take.duration);
        for track in &take.tracks {
            let begun = &track[..track.partition_point(|step| step.start <= seconds)];
            let whole = begun.iter().rposition(|step| step.share(seconds) == 1.0);
            let below = posture.clone();
            for step in &begun[whole.unwrap_or(0)..] {
                posture.approach(&self.layer(step, seconds, &below), step.share(seconds));
            }
        }
    }

    /// One step alone, over the tracks below.
    fn layer(&self, step: &Step, seconds: f64, below: &NodePoses) -> NodePoses {
        let mut result = below.clone();
        let Some(animation) = step.animation.and_then(|at| self.animations().get(at)) else {
            return result;
        };
        let at = |time: f64| {
            let mut posture = below.clone();
            animation.pose(time, &mut posture);
            posture
        };
        let elapsed = seconds - step.start;
        let duration = animation.duration();
        let mut full = match step.looping && duration > 0.0 {
            true => at(elapsed % duration),
            false => at(elapsed),
        };
        if step.additive {
            full.move_change(&at(0.0), below);
        }
        result.approach(&full, step.weight);
        result
    }
}

impl NodePoses {
    /// Goes `share` of the way to `other`; exactly there at 1.
    fn approach(&mut self, other: &Self, share: f64) {
        if share >= 1.0 {
            return self.clone_from(other);
        }
        for (own, to) in self.locals.iter_mut().zip(&other.locals) {
            if own != to {
                *own = Transform {
                    translation: own.translation.lerp(to.translation, share),
                    rotation: unit(own.rotation.slerp(to.rotation, share)),
                    scale: own.scale.lerp(to.scale, share),
                };
            }
        }
        let goals = other.weights.iter().flatten();
        for (own, to) in self.weights.iter_mut().flatten().zip(goals) {
            *own += (to - *own) * share;
        }
    }

    /// Becomes `base`, changed as it has itself changed from `first`.
    fn move_change(&mut self, first: &Self, base: &Self) {
        let others = first.locals.iter().zip(&base.locals);
        for (own, (first, base)) in self.locals.iter_mut().zip(others) {
            let shift: DVec3 = own.translation - first.translation;
            let turn: DQuat = first.rotation.conjugate() * own.rotation;
            *own = Transform {
                translation: base.translation + shift,
                rotation: unit(base.rotation * turn),
                scale: base.scale + (own.scale - first.scale),
            };
        }
        let others = (first.weights.iter().flatten()).zip(base.weights.iter().flatten());
        for (own, (first, base)) in self.weights.iter_mut().flatten().zip(others) {
            *own += base - first;
        }
    }
}
