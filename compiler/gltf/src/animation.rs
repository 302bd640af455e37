//! Animations, and the value of a channel at a time.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::accessor::Decoder;
use crate::document::{Document, Interpolation};
use crate::error::{Problem, entry};
use crate::mesh::Mesh;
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
}

impl Animation {
    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.channels
            .iter()
            .filter_map(|channel| channel.times.last())
            .fold(0.0, |last, &time| last.max(time.into()))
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

    pub(crate) fn weights(&self, seconds: f64, weights: &mut [f64]) {
        let place = self.locate(seconds);
        for (target, weight) in weights.iter_mut().enumerate().take(self.width) {
            *weight = self.number(place, target);
        }
    }
}

pub(crate) fn read_channels(
    document: &Document,
    index: usize,
    meshes: &[Mesh],
    decoder: &mut Decoder<'_>,
) -> Result<Vec<Channel>, Problem> {
    let animation = &document.animations[index];
    let mut channels = Vec::new();
    for (at, channel) in animation.channels.iter().enumerate() {
        // A channel without a node belongs to an extension.
        let Some(node) = channel.target.node else {
            continue;
        };
        let object = format!("animations[{index}].channels[{at}]");
        let mesh = entry(&document.nodes, node, "nodes", &object)?.mesh;
        let (property, element, width) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, 3, 3),
            "rotation" => (Property::Rotation, 4, 4),
            "scale" => (Property::Scale, 3, 3),
            "weights" => (
                Property::Weights,
                1,
                mesh.map_or(0, |mesh| meshes[mesh].targets),
            ),
            path => {
                let rule =
                    format!("its path is {path:?}, not translation, rotation, scale or weights");
                return Err(Problem::invalid(object, rule));
            }
        };
        if width == 0 {
            continue;
        }
        let sampler = entry(&animation.samplers, channel.sampler, "samplers", &object)?;
        let object = format!("animations[{index}].samplers[{}]", channel.sampler);
        let times = decoder.floats(sampler.input, 1, &object)?;
        let values = decoder.floats(sampler.output, element, &object)?;
        if let Some(pair) = times.windows(2).find(|pair| pair[0] > pair[1]) {
            return Err(Problem::invalid(
                object,
                format!("a key at {} s follows one at {} s", pair[1], pair[0]),
            ));
        }
        let interpolation = sampler.interpolation;
        let needed = times.len()
            * width
            * if interpolation == Interpolation::CubicSpline {
                3
            } else {
                1
            };
        if times.is_empty() || values.len() != needed {
            let rule = format!(
                "it has {} keys and {} numbers; it needs a key, and {needed}",
                times.len(),
                values.len()
            );
            return Err(Problem::invalid(object, rule));
        }
        channels.push(Channel {
            node,
            property,
            interpolation,
            times,
            values,
            width,
        });
    }
    Ok(channels)
}
