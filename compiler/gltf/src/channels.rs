//! Reading a file's animations.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::accessor::Decoder;
use crate::animation::{Animation, Channel, Property};
use crate::document::{AnimationSampler, Document, Interpolation};
use crate::error::{Problem, entry};
use crate::mesh::Mesh;
use crate::node::unique_names;
use crate::target::Target;
use crate::wording::listed;

struct Reader<'a, 'b> {
    document: &'a Document,
    meshes: &'a [Mesh],
    decoder: &'a mut Decoder<'b>,
    /// The pointers that are not followed.
    unplayed: BTreeSet<String>,
}

pub(crate) fn read_animations(
    document: &Document,
    meshes: &[Mesh],
    decoder: &mut Decoder<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Animation>, Problem> {
    let written = document.animations.iter();
    let names = unique_names(written.map(|one| one.name.as_deref()), "animation");
    let mut reader = Reader {
        document,
        meshes,
        decoder,
        unplayed: BTreeSet::new(),
    };
    let mut animations = Vec::new();
    for (index, name) in names.into_iter().enumerate() {
        animations.push(reader.animation(index, name)?);
    }
    warnings.extend(animations.iter().filter_map(early_keys));
    if !reader.unplayed.is_empty() {
        warnings.push(format!(
            "only nodes and weights are animated, so the keys of {} are not played",
            listed(&reader.unplayed)
        ));
    }
    Ok(animations)
}

fn early_keys(animation: &Animation) -> Option<String> {
    let starts = animation.channels.iter().map(|channel| channel.times[0]);
    let first = starts.reduce(f32::min).filter(|&first| first < 0.0)?;
    Some(format!(
        "the animation {:?} has keys from {first} s, and what lies before 0 s is not played",
        animation.name
    ))
}

impl Reader<'_, '_> {
    fn animation(&mut self, index: usize, name: String) -> Result<Animation, Problem> {
        let written = &self.document.animations[index];
        let mut animation = Animation::new(name, Vec::new());
        for (at, channel) in written.channels.iter().enumerate() {
            let object = format!("animations[{index}].channels[{at}]");
            let target = Target::read(&channel.target, self.document, &object)?;
            let pointer = channel.target.pointer();
            if target.is_none() && pointer.is_none() {
                continue;
            }
            let sampler = entry(&written.samplers, channel.sampler, "samplers", &object)?;
            let object = format!("animations[{index}].samplers[{}]", channel.sampler);
            let Some(target) = target else {
                let last = self.times(sampler, &object)?.last().copied();
                animation.unplayed_until = animation.unplayed_until.max(last.unwrap_or(0.0));
                self.unplayed.extend(pointer.map(str::to_owned));
                continue;
            };
            for &node in &target.nodes {
                let channel = self.channel(node, &target, sampler, &object)?;
                animation.channels.extend(channel);
            }
        }
        Ok(animation)
    }

    fn times(&mut self, sampler: &AnimationSampler, object: &str) -> Result<Arc<[f32]>, Problem> {
        let times = self.decoder.floats(sampler.input, 1, object)?;
        match times.windows(2).find(|pair| pair[0] > pair[1]) {
            Some(pair) => Err(Problem::invalid(
                object,
                format!("a key at {} s follows one at {} s", pair[1], pair[0]),
            )),
            None => Ok(times),
        }
    }

    /// `None` for weights that the node does not have.
    fn channel(
        &mut self,
        node: usize,
        target: &Target,
        sampler: &AnimationSampler,
        object: &str,
    ) -> Result<Option<Channel>, Problem> {
        let mesh = self.document.nodes[node].mesh;
        let morphs = mesh.map_or(0, |mesh| self.meshes[mesh].targets);
        // A file of clips alone has weights for the meshes of another.
        let is_for_others = self.meshes.is_empty();
        let element = match target.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights if is_for_others || morphs > target.morph.unwrap_or(0) => 1,
            Property::Weights => return Ok(None),
        };
        let times = self.times(sampler, object)?;
        let values = self.decoder.floats(sampler.output, element, object)?;
        let interpolation = sampler.interpolation;
        let rows = match interpolation {
            Interpolation::CubicSpline => 3 * times.len(),
            _ => times.len(),
        };
        let width = match (target.property, target.morph) {
            (Property::Weights, None) if is_for_others => (values.len() / rows.max(1)).max(1),
            (Property::Weights, None) => morphs,
            _ => element,
        };
        if times.is_empty() || values.len() != rows * width {
            let rule = format!(
                "it has {} keys and {} numbers; it needs a key, and {}",
                times.len(),
                values.len(),
                rows * width
            );
            return Err(Problem::invalid(object, rule));
        }
        Ok(Some(Channel {
            node,
            property: target.property,
            morph: target.morph,
            interpolation,
            times,
            values,
            width,
        }))
    }
}
