//! A choice of skins, and all that follows from it.

use std::sync::Arc;

use rigfarm_spine::{AttachmentId, ConstraintKind, SkinId, SlotId};

use crate::playlist::split_names;
use crate::rig::Placeholder;
use crate::schedule::{Step, schedule};
use crate::state::State;
use crate::{Rig, RuntimeError};

/// A rig in some skins: which attachments, bones and constraints are in play. Skeletons share it.
#[derive(Debug)]
pub struct SkinSet {
    pub(crate) rig: Arc<Rig>,
    skins: Vec<SkinId>,
    /// By placeholder.
    attachments: Vec<Option<AttachmentId>>,
    pub(crate) active_bones: Vec<bool>,
    pub(crate) active_constraints: Vec<bool>,
    pub(crate) steps: Vec<Step>,
    pub(crate) setup: State,
}

impl SkinSet {
    /// Dresses a rig in skins, composed in order: a later one's attachment replaces an earlier one's, the default skin
    /// fills the rest, and each switches on its own bones and constraints.
    pub fn new(rig: &Arc<Rig>, skins: &[SkinId]) -> Arc<Self> {
        let data = &*rig.data;
        let mut attachments = vec![None; data.attachments.len()];
        for &skin in data.default_skin().iter().chain(skins) {
            for &attachment in &data.skins[skin].attachments {
                attachments[rig.placeholder_of[attachment]] = Some(attachment);
            }
        }
        let mut active_bones: Vec<bool> =
            data.bones.iter().map(|bone| !bone.skin_required).collect();
        let mut listed = vec![false; data.bones.len()];
        skins
            .iter()
            .flat_map(|&skin| &data.skins[skin].bones)
            .for_each(|&bone| listed[bone] = true);
        for (index, bone) in data.bones.iter().enumerate().rev() {
            if listed[index] {
                active_bones[index] = true;
                bone.parent.inspect(|&parent| listed[parent] = true);
            }
        }
        let mut active_constraints: Vec<bool> = data
            .constraints
            .iter()
            .map(|one| !one.skin_required)
            .collect();
        skins
            .iter()
            .flat_map(|&skin| &data.skins[skin].constraints)
            .for_each(|&id| active_constraints[id] = true);
        for (active, constraint) in active_constraints.iter_mut().zip(&data.constraints) {
            let input = match &constraint.kind {
                ConstraintKind::Ik(ik) => Some(ik.target),
                ConstraintKind::Transform(transform) => Some(transform.source),
                ConstraintKind::Path(path) => Some(data.slots[path.slot].bone),
                ConstraintKind::Physics(physics) => Some(physics.bone),
                ConstraintKind::Slider(_) => None,
            };
            *active &= constraint.runs && input.is_none_or(|bone| active_bones[bone]);
        }
        let shown = |slot: SlotId| {
            attachments[rig.placeholder(slot, data.slots[slot].attachment.as_deref())?]
        };
        Arc::new(Self {
            rig: Arc::clone(rig),
            skins: skins.to_vec(),
            steps: schedule(rig, skins, &active_bones, &active_constraints),
            setup: State::setup(data, shown),
            attachments,
            active_bones,
            active_constraints,
        })
    }

    /// Dresses a rig in skins named as `a+b`, or in none. A skin's own name may hold a `+`.
    pub fn named(rig: &Arc<Rig>, names: Option<&str>) -> Result<Arc<Self>, RuntimeError> {
        let find = |name: &str| rig.skin(name);
        let skins = names.map_or(Ok(Vec::new()), |names| split_names(names, '+', find))?;
        Ok(Self::new(rig, &skins))
    }

    /// The rig it dresses.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.rig
    }

    /// The skins chosen.
    pub fn skins(&self) -> &[SkinId] {
        &self.skins
    }

    /// What a slot shows for a placeholder.
    pub fn attachment(&self, slot: SlotId, placeholder: &str) -> Option<AttachmentId> {
        self.resolve(self.rig.placeholder(slot, Some(placeholder)))
    }

    /// Every attachment that can be shown.
    pub fn attachments(&self) -> impl Iterator<Item = AttachmentId> + '_ {
        let slots = self
            .attachments
            .iter()
            .flatten()
            .map(|&id| (id, self.rig.data.attachments[id].slot));
        slots.filter_map(|(id, slot)| self.is_slot_active(slot).then_some(id))
    }

    pub(crate) fn resolve(&self, placeholder: Option<Placeholder>) -> Option<AttachmentId> {
        self.attachments[placeholder?]
    }

    pub(crate) fn is_slot_active(&self, slot: SlotId) -> bool {
        self.active_bones[self.rig.data.slots[slot].bone]
    }
}
