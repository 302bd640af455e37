//! Playing one file's animations on another file's body. Nodes are bound by name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::animation::Animation;
use crate::container::document_of;
use crate::error::GltfError;
use crate::model::Model;
use crate::node::unique_names;
use crate::wording::listed;

/// The names of a body's nodes: enough to tell whether it suits some clips, without reading its buffers.
#[derive(Clone, Debug)]
pub struct Outline(BTreeSet<String>);

impl Outline {
    /// `None` if the file has no mesh.
    pub fn of_body(bytes: &[u8], path: &Path) -> Result<Option<Self>, GltfError> {
        let document = document_of(bytes).map_err(|problem| problem.at(path))?;
        let names = document
            .nodes
            .iter()
            .filter_map(|node| node.name.as_deref());
        let names = names.map(|name| without_namespace(name).to_owned());
        let has_mesh = document.nodes.iter().any(|node| node.mesh.is_some());
        Ok(has_mesh.then(|| Self(names.collect())))
    }

    /// The share, 0 to 1, of the nodes that `clips` has keys for that the body has too.
    pub fn share_of(&self, clips: &Model) -> f64 {
        let keyed = clips.keyed_nodes();
        let names = keyed.iter().filter_map(|&node| clips.written_name(node));
        let found = names.filter(|name| self.0.contains(without_namespace(name)));
        found.count() as f64 / keyed.len().max(1) as f64
    }
}

/// `mixamorig1:Hips` and `Armature|Hips` are both `Hips`.
fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

impl Model {
    /// Whether it has animations and nothing to draw them with.
    pub fn is_clips_only(&self) -> bool {
        self.body.is_bare && !self.animations().is_empty()
    }

    /// Whether any node that `clips` has keys for is one of its own.
    pub fn can_play(&self, clips: &Self) -> bool {
        self.bind(clips).values().any(Option::is_some)
    }

    /// It, with the animations of other files after its own. Warnings name the nodes that it lacks.
    ///
    /// An animation keeps its name. One that has none, or shares it with another, goes by its file's.
    pub fn with_clips(&self, files: &[Self]) -> Self {
        let mut bearers = BTreeMap::<&str, usize>::new();
        for animation in files.iter().chain([self]).flat_map(Self::animations) {
            *bearers.entry(&animation.name).or_default() += 1;
        }
        let mut animations = self.animations().to_vec();
        let mut warnings = self.warnings().to_vec();
        for clips in files {
            let nodes = self.bind(clips);
            warnings.extend(self.lending_warnings(clips, &nodes));
            for (index, animation) in clips.animations().iter().enumerate() {
                let mut lent = rebound(animation, &nodes);
                if !clips.is_animation_named(index) || bearers[&*animation.name] > 1 {
                    lent.name = clips.name_by_file(animation);
                }
                animations.push(lent);
            }
        }
        let names = unique_names(animations.iter().map(|one| Some(&*one.name)), "animation");
        for (animation, name) in animations.iter_mut().zip(names) {
            animation.name = name;
        }
        Self {
            animations: animations.into(),
            warnings: warnings.into(),
            ..self.clone()
        }
    }

    fn lending_warnings(
        &self,
        clips: &Self,
        nodes: &BTreeMap<usize, Option<usize>>,
    ) -> Vec<String> {
        let file_of = |model: &Self| {
            let name = model.path().file_name().unwrap_or_default();
            name.to_string_lossy().into_owned()
        };
        let unmatched = nodes.iter().filter(|(_, own)| own.is_none());
        let unmatched = Vec::from_iter(unmatched.map(|(&node, _)| &clips.nodes()[node].name));
        let lack = (!unmatched.is_empty()).then(|| {
            format!(
                "{} has no joint {}, so those keys are not played",
                file_of(self),
                listed(&unmatched)
            )
        });
        let all = clips.warnings().iter().cloned().chain(lack);
        all.map(|warning| format!("{}: {warning}", file_of(clips)))
            .collect()
    }

    fn is_animation_named(&self, index: usize) -> bool {
        let written = self.body.container.document.animations.get(index);
        written.is_none_or(|one| one.name.as_ref().is_some_and(|name| !name.is_empty()))
    }

    fn name_by_file(&self, animation: &Animation) -> String {
        let stem = self
            .path()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        match self.animations() {
            [_] => stem.into_owned(),
            _ => format!("{stem}.{}", animation.name),
        }
    }

    fn keyed_nodes(&self) -> BTreeSet<usize> {
        let animations = self.animations().iter();
        animations.flat_map(Animation::keyed_nodes).collect()
    }

    pub(crate) fn written_name(&self, node: usize) -> Option<&str> {
        let name = self.body.container.document.nodes[node].name.as_deref();
        name.filter(|name| !name.is_empty())
    }

    /// For each node that `clips` has keys for, its own node of that name.
    ///
    /// Among namesakes, such as a bone and a mesh that are both `Head`, the whole name counts first, then the parent's
    /// name, and then being a joint.
    fn bind(&self, clips: &Self) -> BTreeMap<usize, Option<usize>> {
        let mut namesakes = BTreeMap::<&str, Vec<usize>>::new();
        for node in 0..self.nodes().len() {
            if let Some(name) = self.written_name(node) {
                namesakes
                    .entry(without_namespace(name))
                    .or_default()
                    .push(node);
            }
        }
        let joints = BTreeSet::from_iter(self.body.skins.iter().flat_map(|skin| &skin.joints));
        let own = |node: usize| {
            let name = clips.written_name(node)?;
            let unlikeness = |own: &usize| {
                (
                    self.written_name(*own) != Some(name),
                    self.parent_name(*own) != clips.parent_name(node),
                    !joints.contains(own),
                )
            };
            let choices = namesakes.get(without_namespace(name))?;
            choices.iter().copied().min_by_key(unlikeness)
        };
        let keyed = clips.keyed_nodes().into_iter();
        keyed.map(|node| (node, own(node))).collect()
    }

    fn parent_name(&self, node: usize) -> Option<&str> {
        self.written_name(self.nodes()[node].parent?)
            .map(without_namespace)
    }
}

/// It lasts as long as it did, whichever channels are lost.
fn rebound(animation: &Animation, nodes: &BTreeMap<usize, Option<usize>>) -> Animation {
    let mut lent = animation.clone();
    lent.unplayed_until = animation.duration() as f32;
    lent.channels.retain_mut(|channel| {
        let own = nodes.get(&channel.node).copied().flatten();
        own.map(|own| channel.node = own).is_some()
    });
    lent
}
