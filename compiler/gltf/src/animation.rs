//! Animations, and the value of a channel at a time.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::document::Interpolation;
use crate::model::NodePoses;
use crate::node::{Transform, unit};

/// What a channel drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    pub(crate) node: usize,
    pub(crate) property: Property,
    /// The morph target, if it drives one weight and not all.
    pub(crate) morph: Option<usize>,
    pub(crate) interpolation: Interpolation,
    /// Seconds, ascending; never empty.
    pub(crate) times: Arc<[f32]>,
    pub(crate) values: Arc<[f32]>,
    /// Numbers in one value.
    pub(crate) width: usize,
}

/// Channels that play together.
#[derive(Clone, Debug)]
pub struct Animation {
    /// Unique in the file: an unnamed animation is `animation_N`, and a repeated name gains `~2`, `~3` and so on.
    pub name: String,
    /// Where two drive the same property, the later wins.
    pub channels: Vec<Channel>,
    /// The time of the last key that is not played, in seconds.
    pub(crate) unplayed_until: f32,
}

impl Animation {
    /// One that lasts until its last key.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        Self {
            name: name.into(),
            channels,
            unplayed_until: 0.0,
        }
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.channels
            .iter()
            .filter_map(|channel| channel.times.last())
            .fold(self.unplayed_until, |last, &time| last.max(time))
            .into()
    }

    /// The nodes that it has keys for, ascending.
    pub fn keyed_nodes(&self) -> Vec<usize> {
        let nodes: std::collections::BTreeSet<usize> =
            self.channels.iter().map(|channel| channel.node).collect();
        nodes.into_iter().collect()
    }

    /// Sets the keyed properties of `locals`, which holds a transform for each node, to their values at a time.
    pub fn apply(&self, seconds: f64, locals: &mut [Transform]) {
        for channel in &self.channels {
            let Some(local) = locals.get_mut(channel.node) else {
                continue;
            };
            match channel.property {
                Property::Translation => local.translation = channel.vector(seconds),
                Property::Rotation => local.rotation = channel.rotation(seconds),
                Property::Scale => local.scale = channel.vector(seconds),
                Property::Weights => {}
            }
        }
    }

    /// As [`Self::apply`], with morph weights too.
    pub(crate) fn pose(&self, seconds: f64, posture: &mut NodePoses) {
        self.apply(seconds, &mut posture.locals);
        for channel in &self.channels {
            if channel.property == Property::Weights {
                channel.weights(seconds, &mut posture.weights[channel.node]);
            }
        }
    }
}

impl Channel {
    /// Rotations of a node, joined by shortest arcs. `None` unless there are keys, at ascending times.
    pub fn rotations(node: usize, keys: impl IntoIterator<Item = (f64, DQuat)>) -> Option<Self> {
        let mut previous = DQuat::IDENTITY;
        // Players that blend components need neighbouring keys on the same side of the sphere.
        let aligned = keys.into_iter().map(|(time, key)| {
            previous = if key.dot(previous) < 0.0 {
                -unit(key)
            } else {
                unit(key)
            };
            (time, previous.to_array())
        });
        Self::linear(node, Property::Rotation, aligned)
    }

    /// Translations of a node, joined by straight lines. `None` unless there are finite keys, at ascending times.
    pub fn translations(node: usize, keys: impl IntoIterator<Item = (f64, DVec3)>) -> Option<Self> {
        Self::linear(
            node,
            Property::Translation,
            keys.into_iter().map(|(time, key)| (time, key.to_array())),
        )
    }

    fn linear<const N: usize>(
        node: usize,
        property: Property,
        keys: impl Iterator<Item = (f64, [f64; N])>,
    ) -> Option<Self> {
        let (times, values): (Vec<f32>, Vec<[f32; N]>) = keys
            .map(|(at, key)| (at as f32, key.map(|x| x as f32)))
            .unzip();
        let values = values.as_flattened();
        let sound = *times.first()? >= 0.0
            && times.is_sorted_by(|earlier, later| earlier < later)
            && times.iter().chain(values).all(|x| x.is_finite());
        let interpolation = Interpolation::Linear;
        sound.then(|| Self {
            node,
            property,
            morph: None,
            interpolation,
            times: times.into(),
            values: values.into(),
            width: N,
        })
    }

    /// The key at or before a time, and how far it is from there to the next, 0 to 1. The ends hold.
    fn locate(&self, seconds: f64) -> (usize, f64) {
        let key = self
            .times
            .partition_point(|&time| f64::from(time) <= seconds);
        match (key.checked_sub(1), self.times.get(key)) {
            (Some(key), Some(&next)) if self.interpolation != Interpolation::Step => {
                let start = f64::from(self.times[key]);
                (key, (seconds - start) / (f64::from(next) - start))
            }
            (key, _) => (key.unwrap_or(0), 0.0),
        }
    }

    fn number(&self, (key, t): (usize, f64), component: usize) -> f64 {
        let at = |row: usize| f64::from(self.values[row * self.width + component]);
        match self.interpolation {
            Interpolation::CubicSpline if t == 0.0 => at(3 * key + 1),
            Interpolation::CubicSpline => {
                let span = f64::from(self.times[key + 1]) - f64::from(self.times[key]);
                let from = at(3 * key + 1);
                let leaving = at(3 * key + 2);
                let arriving = at(3 * key + 3);
                let to = at(3 * key + 4);
                let s = 1.0 - t;
                from + (to - from) * t * t * (3.0 - 2.0 * t)
                    + span * t * s * (leaving * s - arriving * t)
            }
            _ if t == 0.0 => at(key),
            _ => at(key) + (at(key + 1) - at(key)) * t,
        }
    }

    fn vector(&self, seconds: f64) -> DVec3 {
        let place = self.locate(seconds);
        DVec3::from([0, 1, 2].map(|axis| self.number(place, axis)))
    }

    fn rotation(&self, seconds: f64) -> DQuat {
        let at = |place| {
            unit(DQuat::from_array(
                [0, 1, 2, 3].map(|axis| self.number(place, axis)),
            ))
        };
        match self.locate(seconds) {
            (key, t) if t > 0.0 && self.interpolation == Interpolation::Linear => {
                at((key, 0.0)).slerp(at((key + 1, 0.0)), t)
            }
            place => at(place),
        }
    }

    fn weights(&self, seconds: f64, weights: &mut [f64]) {
        let place = self.locate(seconds);
        let driven = weights.iter_mut().skip(self.morph.unwrap_or(0));
        for (target, weight) in driven.enumerate().take(self.width) {
            *weight = self.number(place, target);
        }
    }
}
