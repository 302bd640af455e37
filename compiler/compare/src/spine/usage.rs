//! What in a skeleton can reach a picture, and under which skins.

use std::collections::HashSet;

use rigfarm_spine::{
    Attachment, AttachmentKind, BoneId, ConstraintKind, Mesh, SkeletonData, SlotId, Timeline,
    Vertices,
};

use crate::description::either_skins;

/// Each list of flags tells, by id, whether changing the object can change a picture of the rig's own animations.
pub struct Usage {
    pub bones: Vec<bool>,
    pub slots: Vec<bool>,
    pub constraints: Vec<bool>,
    pub attachments: Vec<bool>,
    /// By bone: whether a constraint moves it, and so may read its length.
    pub constrained: Vec<bool>,
    /// See [`crate::Change::skins`].
    pub bone_skins: Vec<Vec<String>>,
    pub slot_skins: Vec<Vec<String>>,
    pub constraint_skins: Vec<Vec<String>>,
    pub attachment_skins: Vec<Vec<String>>,
}

/// The skins under which a skin's own attachments show: all of them, for the default skin.
pub fn only_in(skin: &str) -> Vec<String> {
    if skin == "default" {
        Vec::new()
    } else {
        vec![skin.to_owned()]
    }
}

impl Usage {
    pub fn of(data: &SkeletonData) -> Self {
        let mut usage = Self {
            bones: vec![false; data.bones.len()],
            slots: vec![false; data.slots.len()],
            constraints: vec![false; data.constraints.len()],
            attachments: vec![false; data.attachments.len()],
            constrained: vec![false; data.bones.len()],
            bone_skins: vec![Vec::new(); data.bones.len()],
            slot_skins: Vec::new(),
            constraint_skins: vec![Vec::new(); data.constraints.len()],
            attachment_skins: Vec::new(),
        };
        usage.mark_worn(data);
        while usage.mark_constraints(data) {}
        usage.list_skins(data);
        for &bone in data.constraints.iter().flat_map(|one| one.kind.bones()) {
            usage.constrained[bone] = true;
        }
        usage
    }

    /// Marks the images and clips that the setup pose or some key shows.
    fn mark_worn(&mut self, data: &SkeletonData) {
        let in_setup = data.slots.iter().enumerate();
        let mut worn: HashSet<(SlotId, &str)> = in_setup
            .filter_map(|(at, slot)| Some((SlotId(at), slot.attachment.as_deref()?)))
            .collect();
        for timeline in data.animations.iter().flat_map(|one| &one.timelines) {
            if let Timeline::Attachment { slot, keys } = timeline {
                worn.extend(
                    keys.iter()
                        .filter_map(|key| Some((*slot, key.value.as_deref()?))),
                );
            }
        }
        for (at, attachment) in data.attachments.iter().enumerate() {
            let is_drawn = attachment.image().is_some()
                || matches!(attachment.kind, AttachmentKind::Clipping(_));
            if is_drawn && worn.contains(&(attachment.slot, &attachment.placeholder)) {
                self.slots[attachment.slot] = true;
                self.mark_attachment(data, at);
            }
        }
    }

    fn mark_attachment(&mut self, data: &SkeletonData, at: usize) {
        let attachment = &data.attachments[at];
        self.attachments[at] = true;
        if let Some(source) = source_of(attachment) {
            self.attachments[source] = true;
        }
        match attachment.vertices() {
            Some(Vertices::Weighted { influences, .. }) => {
                influences
                    .iter()
                    .for_each(|one| self.mark_bone(data, one.bone));
            }
            _ => self.mark_bone(data, data.slots[attachment.slot].bone),
        }
    }

    fn mark_bone(&mut self, data: &SkeletonData, bone: BoneId) {
        let mut next = Some(bone);
        while let Some(bone) = next.filter(|&bone| !self.bones[bone]) {
            self.bones[bone] = true;
            next = data.bones[bone].parent;
        }
    }

    /// Marks the constraints that move a marked bone, and what they follow. Tells whether it found any.
    fn mark_constraints(&mut self, data: &SkeletonData) -> bool {
        let mut found = false;
        for (at, constraint) in data.constraints.iter().enumerate().rev() {
            let is_slider = matches!(constraint.kind, ConstraintKind::Slider(_));
            if self.constraints[at]
                || !(is_slider || constraint.kind.bones().iter().any(|&bone| self.bones[bone]))
            {
                continue;
            }
            self.constraints[at] = true;
            found = true;
            match &constraint.kind {
                ConstraintKind::Ik(ik) => {
                    // The second bone's length and place bend the first.
                    ik.bones
                        .iter()
                        .chain([&ik.target])
                        .for_each(|&bone| self.mark_bone(data, bone));
                }
                ConstraintKind::Transform(transform) => self.mark_bone(data, transform.source),
                ConstraintKind::Slider(slider) => slider
                    .driver
                    .iter()
                    .for_each(|one| self.mark_bone(data, one.bone)),
                ConstraintKind::Physics(_) => {}
                ConstraintKind::Path(path) => {
                    for at in (0..data.attachments.len())
                        .filter(|&at| data.attachments[at].slot == path.slot)
                    {
                        self.mark_attachment(data, at);
                    }
                }
            }
        }
        found
    }

    fn list_skins(&mut self, data: &SkeletonData) {
        for skin in &data.skins {
            // A skin switches on the bones that it lists, and their ancestors.
            let mut reached = HashSet::new();
            for &listed in &skin.bones {
                let line = std::iter::successors(Some(listed), |&bone| data.bones[bone].parent);
                for bone in line.take_while(|&bone| reached.insert(bone)) {
                    self.bone_skins[bone]
                        .extend(data.bones[bone].skin_required.then(|| skin.name.clone()));
                }
            }
            for &id in skin
                .constraints
                .iter()
                .filter(|&&id| data.constraints[id].skin_required)
            {
                self.constraint_skins[id].push(skin.name.clone());
            }
        }
        let own = |attachment: &Attachment| only_in(&data.skins[attachment.skin].name);
        self.attachment_skins = data.attachments.iter().map(own).collect();
        let mut by_slot: Vec<Option<Vec<String>>> = vec![None; data.slots.len()];
        for attachment in &data.attachments {
            let skins = own(attachment);
            if let Some(source) = source_of(attachment) {
                self.attachment_skins[source] =
                    either_skins(&self.attachment_skins[source], &skins);
            }
            let slot = &mut by_slot[attachment.slot];
            *slot = Some(either_skins(slot.as_ref().unwrap_or(&skins), &skins));
        }
        self.slot_skins = by_slot.into_iter().map(Option::unwrap_or_default).collect();
    }
}

/// The index of the mesh that a linked mesh has its geometry from.
fn source_of(attachment: &Attachment) -> Option<usize> {
    match &attachment.kind {
        AttachmentKind::Mesh(Mesh {
            link: Some(link), ..
        }) => Some(link.source.0),
        _ => None,
    }
}
