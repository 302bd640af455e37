//! Everything that timelines can key.

use rigfarm_spine::{AttachmentId, Color, ConstraintKind, IkFlags, Local, SkeletonData, SlotId};

/// What a slot shows, and in which colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotPose {
    /// Its tint.
    pub color: Color,
    /// The RGB that black texels take; black without a two-colour tint.
    pub dark: [f64; 3],
    /// What it shows.
    pub attachment: Option<AttachmentId>,
    /// The frame of a sequence, if a key has set one.
    pub frame: Option<usize>,
}

/// A constraint's keyable values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// IK: mix, softness. Transform: the six mixes. Path: position, spacing, three mixes. Physics: by `PhysicsValue`.
    /// Slider: time, mix.
    pub values: [f64; 7],
    pub flags: IkFlags,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub bones: Vec<Local>,
    pub slots: Vec<SlotPose>,
    /// By slot: offsets from the attachment's setup geometry, or none.
    pub deforms: Vec<Vec<f64>>,
    pub constraints: Vec<Settings>,
    /// Back to front.
    pub order: Vec<SlotId>,
}

impl State {
    pub fn setup(data: &SkeletonData, shown: impl Fn(SlotId) -> Option<AttachmentId>) -> Self {
        let order: Vec<SlotId> = (0..data.slots.len()).map(SlotId).collect();
        let slot = |&id: &SlotId| {
            let slot = &data.slots[id];
            SlotPose {
                color: slot.color,
                dark: slot.dark.unwrap_or_default(),
                attachment: shown(id),
                frame: None,
            }
        };
        Self {
            bones: data.bones.iter().map(|bone| bone.setup).collect(),
            slots: order.iter().map(slot).collect(),
            deforms: vec![Vec::new(); order.len()],
            constraints: data
                .constraints
                .iter()
                .map(|constraint| Settings::setup(&constraint.kind))
                .collect(),
            order,
        }
    }

    /// Copies another state of the same rig. A deform allocates only the first time it is this long.
    pub fn copy_from(&mut self, other: &Self) {
        self.bones.copy_from_slice(&other.bones);
        self.slots.copy_from_slice(&other.slots);
        self.constraints.copy_from_slice(&other.constraints);
        self.order.copy_from_slice(&other.order);
        for (deform, theirs) in self.deforms.iter_mut().zip(&other.deforms) {
            deform.clear();
            if !theirs.is_empty() {
                deform.extend_from_slice(theirs);
            }
        }
    }

    /// Changes a slot's attachment. Its deform survives only between attachments with one timeline owner.
    pub fn show(
        &mut self,
        owners: &[AttachmentId],
        slot: SlotId,
        attachment: Option<AttachmentId>,
    ) {
        let pose = &mut self.slots[slot];
        if pose.attachment != attachment {
            if pose.attachment.map(|id| owners[id]) != attachment.map(|id| owners[id]) {
                self.deforms[slot].clear();
            }
            pose.attachment = attachment;
            pose.frame = None;
        }
    }
}

impl Settings {
    fn setup(kind: &ConstraintKind) -> Self {
        let mut settings = Self::default();
        let values: &[f64] = match kind {
            ConstraintKind::Ik(ik) => {
                settings.flags = ik.flags;
                &[ik.mix, ik.softness]
            }
            ConstraintKind::Transform(transform) => &transform.mixes,
            ConstraintKind::Path(path) => &[
                path.position,
                path.spacing,
                path.mixes[0],
                path.mixes[1],
                path.mixes[2],
            ],
            ConstraintKind::Physics(physics) => &physics.values,
            ConstraintKind::Slider(slider) => &[slider.time, slider.mix],
        };
        settings.values[..values.len()].copy_from_slice(values);
        settings
    }
}
