//! All that a file holds, whether or not it is drawn: what comparing two files needs.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::accessor::Decoder;
use crate::animation::{Channel, Property};
use crate::document::Interpolation;
use crate::error::GltfError;
use crate::model::Model;

/// Reads any part of a model's file, within the limits that opening it has.
pub struct Contents<'a> {
    model: &'a Model,
    decoder: Decoder<'a>,
}

impl Model {
    /// A reader of the whole file.
    pub fn contents(&self) -> Contents<'_> {
        Contents {
            model: self,
            decoder: Decoder::new(&self.body.container),
        }
    }

    /// By node: whether moving it moves something that is drawn.
    pub fn nodes_that_show(&self) -> Vec<bool> {
        let nodes = self.nodes();
        let mut shows = vec![self.body.is_bare; nodes.len()];
        let mut shares = Vec::new();
        for placed in self.drawn() {
            shows[placed.node] = true;
            let Some(skin) = placed.skin else { continue };
            for vertex in 0..placed.primitive.positions.len() {
                placed.primitive.shares(vertex, usize::MAX, &mut shares);
                shares
                    .iter()
                    .for_each(|&(joint, _)| shows[skin.joints[joint]] = true);
            }
        }
        for &node in self.body.order.iter().rev() {
            if let Some(parent) = nodes[node].parent {
                shows[parent] |= shows[node];
            }
        }
        shows
    }

    /// The nodes' indices, each parent before its children.
    pub fn node_order(&self) -> &[usize] {
        &self.body.order
    }
}

impl<'a> Contents<'a> {
    /// The JSON as written, with compressed data laid out plainly. Only the indices that drawing follows have been checked.
    pub fn json(&self) -> &'a Value {
        &self.model.body.container.json
    }

    /// An animation's JSON; `None` for one that is not from this file.
    pub fn animation_json(&self, index: usize) -> Option<&'a Value> {
        (index < self.model.own_animations).then(|| &self.json()["animations"][index])
    }

    /// The numbers in one element of an accessor, and all its numbers.
    pub fn accessor(&mut self, index: usize) -> Result<(usize, Arc<[f32]>), GltfError> {
        let width = self.decoder.width(index, USER);
        let numbers = width.and_then(|width| Ok((width, self.decoder.floats(index, width, USER)?)));
        numbers.map_err(|problem| problem.at(self.model.path()))
    }

    /// An image's encoded bytes, which may be in a file of their own.
    pub fn image(&self, index: usize) -> Result<Cow<'a, [u8]>, GltfError> {
        let image = self.model.body.container.image(index, USER);
        image.map_err(|problem| problem.at(self.model.path()))
    }

    /// A buffer view's bytes.
    pub fn view(&self, index: usize) -> Result<&'a [u8], GltfError> {
        let view = self.model.body.container.view(index, USER);
        view.map(|(bytes, _)| bytes)
            .map_err(|problem| problem.at(self.model.path()))
    }
}

/// What an error says has the bad index.
const USER: &str = "the file";

/// A channel's keys as the file stores them.
#[derive(Clone, Debug)]
pub struct Keys {
    /// Index of the node that they drive.
    pub node: usize,
    /// `translation`, `rotation`, `scale` or `weights`.
    pub path: &'static str,
    /// The morph target, if they drive one weight and not all.
    pub morph: Option<usize>,
    /// What lies between them.
    pub interpolation: Interpolation,
    /// Seconds, ascending; never empty.
    pub times: Arc<[f32]>,
    /// `width` numbers for each key, or three times that for a spline.
    pub values: Arc<[f32]>,
    /// Numbers in one value.
    pub width: usize,
}

impl Channel {
    /// Its keys.
    pub fn keys(&self) -> Keys {
        let Self {
            node,
            property,
            morph,
            interpolation,
            times,
            values,
            width,
        } = self.clone();
        let path = match property {
            Property::Translation => "translation",
            Property::Rotation => "rotation",
            Property::Scale => "scale",
            Property::Weights => "weights",
        };
        Keys {
            node,
            path,
            morph,
            interpolation,
            times,
            values,
            width,
        }
    }
}
