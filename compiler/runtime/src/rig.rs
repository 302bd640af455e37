//! Skeleton data made ready to pose.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use rigfarm_spine::{
    AnimationId, AttachmentId, AttachmentKind, BoneId, Format, Mesh, SkeletonData, SkinId, SlotId,
    Timeline,
};

use crate::RuntimeError;
use crate::keys::Keys;
use crate::rules::Rules;

/// A number for each pair of slot and placeholder that some skin fills.
pub(crate) type Placeholder = usize;

/// Immutable data that any number of skeletons, on any threads, share.
#[derive(Debug)]
pub struct Rig {
    pub(crate) data: Arc<SkeletonData>,
    pub(crate) rules: &'static Rules,
    pub(crate) children: Vec<Vec<BoneId>>,
    /// By slot.
    placeholders: Vec<HashMap<String, Placeholder>>,
    /// By attachment.
    pub(crate) placeholder_of: Vec<Placeholder>,
    /// By attachment: the one whose deform and sequence timelines it follows.
    pub(crate) owners: Vec<AttachmentId>,
    /// By attachment: the other slots that hold a mesh following it.
    pub(crate) follower_slots: Vec<Vec<SlotId>>,
    pub(crate) durations: Vec<f64>,
    /// Prepared when first played: a run often plays one animation of dozens.
    prepared: Vec<Arc<OnceLock<PreparedAnimation>>>,
}

/// What playing an animation needs besides its data.
#[derive(Debug)]
pub(crate) struct PreparedAnimation {
    /// By timeline.
    pub keys: Vec<Keys>,
    /// By timeline: for an attachment timeline, what each key names.
    pub placeholders: Vec<Vec<Option<Placeholder>>>,
    /// The event and physics reset timelines.
    pub triggers: Vec<usize>,
    pub bones: Vec<BoneId>,
}

impl Rig {
    /// Prepares data for posing.
    ///
    /// # Errors
    /// If it was built by hand and fails [`SkeletonData::validate`].
    pub fn new(data: impl Into<Arc<SkeletonData>>) -> Result<Arc<Self>, RuntimeError> {
        Self::like(data.into(), None)
    }

    /// The same, sharing the work of preparing each animation that another rig's data shares.
    pub fn like(data: Arc<SkeletonData>, other: Option<&Self>) -> Result<Arc<Self>, RuntimeError> {
        data.validate()?;
        let mut children = vec![Vec::new(); data.bones.len()];
        for (index, bone) in data.bones.iter().enumerate() {
            bone.parent
                .inspect(|&parent| children[parent].push(BoneId(index)));
        }
        let mut placeholders = vec![HashMap::new(); data.slots.len()];
        let mut follower_slots = vec![Vec::new(); data.attachments.len()];
        let mut placeholder_of = Vec::new();
        let mut owners = Vec::new();
        for (index, attachment) in data.attachments.iter().enumerate() {
            placeholder_of.push(
                *placeholders[attachment.slot]
                    .entry(attachment.placeholder.clone())
                    .or_insert(index),
            );
            let owner = match attachment.kind {
                AttachmentKind::Mesh(Mesh {
                    link: Some(link), ..
                }) if link.timelines => link.source,
                _ => AttachmentId(index),
            };
            if data.attachments[owner].slot != attachment.slot
                && !follower_slots[owner].contains(&attachment.slot)
            {
                follower_slots[owner].push(attachment.slot);
            }
            owners.push(owner);
        }
        let other = other.filter(|other| {
            (other.data.version, other.data.format) == (data.version, data.format)
                && other.placeholders == placeholders
        });
        let prepared = data.animations.iter().enumerate().map(|(at, animation)| {
            let is_shared = |other: &&Self| {
                let theirs = other.data.animations.get(at);
                theirs.is_some_and(|theirs| Arc::ptr_eq(theirs, animation))
            };
            let lender = other.filter(is_shared);
            lender.map_or_else(Arc::default, |other| Arc::clone(&other.prepared[at]))
        });
        Ok(Arc::new(Self {
            rules: Rules::of(data.version),
            children,
            placeholders,
            placeholder_of,
            owners,
            follower_slots,
            durations: data
                .animations
                .iter()
                .map(|animation| animation.duration())
                .collect(),
            prepared: prepared.collect(),
            data,
        }))
    }

    /// The data it was made from. Its ids are the ones that every method of this crate takes; an id from other data
    /// may panic, as an index out of range does.
    pub fn data(&self) -> &Arc<SkeletonData> {
        &self.data
    }

    /// The time of an animation's last key.
    pub fn duration(&self, animation: AnimationId) -> f64 {
        self.durations[animation]
    }

    /// The animation with this name, or an error that suggests others.
    pub fn animation(&self, name: &str) -> Result<AnimationId, RuntimeError> {
        let names = self
            .data
            .animations
            .iter()
            .map(|animation| animation.name.as_str());
        self.data
            .find_animation(name)
            .ok_or_else(|| RuntimeError::unknown("animation", name, names))
    }

    /// The slot with this name, or an error that suggests others.
    pub fn slot(&self, name: &str) -> Result<SlotId, RuntimeError> {
        let names = self.data.slots.iter().map(|slot| slot.name.as_str());
        self.data
            .find_slot(name)
            .ok_or_else(|| RuntimeError::unknown("slot", name, names))
    }

    /// The bone with this name, or an error that suggests others.
    pub fn bone(&self, name: &str) -> Result<BoneId, RuntimeError> {
        let names = self.data.bones.iter().map(|bone| bone.name.as_str());
        self.data
            .find_bone(name)
            .ok_or_else(|| RuntimeError::unknown("bone", name, names))
    }

    /// The skin with this name, or an error that suggests others.
    pub fn skin(&self, name: &str) -> Result<SkinId, RuntimeError> {
        let names = self.data.skins.iter().map(|skin| skin.name.as_str());
        self.data
            .find_skin(name)
            .ok_or_else(|| RuntimeError::unknown("skin", name, names))
    }

    /// The bones that an animation has keys for, in index order.
    pub fn keyed_bones(&self, animation: AnimationId) -> Vec<BoneId> {
        let keyed = |timeline: &Timeline| match timeline {
            Timeline::Bone { bone, .. } | Timeline::Inherit { bone, .. } => Some(*bone),
            _ => None,
        };
        let mut bones: Vec<BoneId> = self.data.animations[animation]
            .timelines
            .iter()
            .filter_map(keyed)
            .collect();
        bones.sort_unstable();
        bones.dedup();
        bones
    }

    pub(crate) fn placeholder(&self, slot: SlotId, name: Option<&str>) -> Option<Placeholder> {
        self.placeholders[slot].get(name?).copied()
    }

    pub(crate) fn prepared(&self, animation: AnimationId) -> &PreparedAnimation {
        self.prepared[animation].get_or_init(|| {
            let timelines = &self.data.animations[animation].timelines;
            let repeats_shear =
                self.rules.repeats_first_shear_mix && self.data.format == Format::Json;
            let keys = |timeline| {
                Keys::new(
                    timeline,
                    repeats_shear && matches!(timeline, Timeline::Transform { .. }),
                )
            };
            let placeholders = |timeline: &Timeline| match timeline {
                Timeline::Attachment { slot, keys } => keys
                    .iter()
                    .map(|key| self.placeholder(*slot, key.value.as_deref()))
                    .collect(),
                _ => Vec::new(),
            };
            let fires = |&at: &usize| {
                matches!(
                    timelines[at],
                    Timeline::Events { .. } | Timeline::PhysicsReset { .. }
                )
            };
            PreparedAnimation {
                keys: timelines.iter().map(keys).collect(),
                placeholders: timelines.iter().map(placeholders).collect(),
                triggers: (0..timelines.len()).filter(fires).collect(),
                bones: self.keyed_bones(animation),
            }
        })
    }
}
