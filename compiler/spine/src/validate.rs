//! The rules that posing relies on, whichever reader or program filled the model.

use crate::error::Result;
use crate::limits::*;
use crate::model::*;
use crate::{ErrorKind, SpineError};

/// Returns an `Invalid` error with this message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(SpineError::invalid(format!($($message)*)));
        }
    };
}

pub(crate) fn exists(index: usize, count: usize, what: &str) -> Result<()> {
    if index < count {
        return Ok(());
    }
    Err(SpineError::new(
        ErrorKind::Unresolved,
        format!("it refers to {what} {index}, but there are only {count}"),
    ))
}

impl SkeletonData {
    /// Checks that every index is in range and all lengths agree. What a reader returns always passes.
    pub fn validate(&self) -> Result<(), SpineError> {
        at_most(self.bones.len(), MAX_BONES, "bones")?;
        at_most(self.slots.len(), MAX_SLOTS, "slots")?;
        at_most(self.constraints.len(), MAX_CONSTRAINTS, "constraints")?;
        for (index, bone) in self.bones.iter().enumerate() {
            let checked = bone
                .parent
                .map_or(Ok(()), |parent| exists(parent.0, index, "earlier bone"));
            checked.map_err(|error| error.within("bone", &bone.name))?;
        }
        for slot in &self.slots {
            self.has_bone(slot.bone)
                .map_err(|error| error.within("slot", &slot.name))?;
        }
        for constraint in &self.constraints {
            let mut checked = self.check_constraint(&constraint.kind);
            if let ConstraintKind::Slider(slider) = &constraint.kind {
                checked = checked.and(exists(
                    slider.animation.0,
                    self.animations.len(),
                    "animation",
                ));
            }
            checked.map_err(|error| error.within("constraint", &constraint.name))?;
        }
        for skin in &self.skins {
            self.check_skin(skin)
                .map_err(|error| error.within("skin", &skin.name))?;
        }
        for attachment in &self.attachments {
            let checked = exists(attachment.skin.0, self.skins.len(), "skin")
                .and(self.check_attachment(attachment));
            checked.map_err(|error| error.within("attachment", &attachment.placeholder))?;
        }
        for animation in &self.animations {
            for timeline in &animation.timelines {
                let place = |error: SpineError| error.within("timeline", timeline.name());
                self.check_timeline(timeline)
                    .map_err(|error| place(error).within("animation", &animation.name))?;
            }
        }
        Ok(())
    }

    fn has_bone(&self, bone: BoneId) -> Result<()> {
        exists(bone.0, self.bones.len(), "bone")
    }

    fn has_slot(&self, slot: SlotId) -> Result<()> {
        exists(slot.0, self.slots.len(), "slot")
    }

    fn has_constraint(&self, id: ConstraintId, wanted: ConstraintType) -> Result<()> {
        exists(id.0, self.constraints.len(), "constraint")?;
        let Constraint { name, kind, .. } = &self.constraints[id];
        let found = kind.type_of();
        require!(
            found == wanted,
            "constraint {name:?} has type {}; it must be {}",
            found.name(),
            wanted.name()
        );
        Ok(())
    }

    fn check_skin(&self, skin: &Skin) -> Result<()> {
        skin.bones
            .iter()
            .try_for_each(|&bone| self.has_bone(bone))?;
        skin.constraints
            .iter()
            .try_for_each(|id| exists(id.0, self.constraints.len(), "constraint"))?;
        skin.attachments
            .iter()
            .try_for_each(|id| exists(id.0, self.attachments.len(), "attachment"))
    }

    pub(crate) fn check_constraint(&self, kind: &ConstraintKind) -> Result<()> {
        at_most(kind.bones().len(), MAX_BONES, "bones")?;
        kind.bones()
            .iter()
            .try_for_each(|&bone| self.has_bone(bone))?;
        match kind {
            ConstraintKind::Ik(ik) => {
                let count = ik.bones.len();
                require!(
                    (1..=2).contains(&count),
                    "it has {count} bones; an IK constraint needs 1 or 2"
                );
                self.has_bone(ik.target)
            }
            ConstraintKind::Transform(transform) => self.has_bone(transform.source),
            ConstraintKind::Path(path) => self.has_slot(path.slot),
            ConstraintKind::Physics(Physics { fps, .. }) => {
                require!(
                    (1.0..=MAX_PHYSICS_FPS as f64).contains(fps),
                    "fps is {fps}; it must be 1 to {MAX_PHYSICS_FPS}"
                );
                Ok(())
            }
            ConstraintKind::Slider(slider) => slider
                .driver
                .map_or(Ok(()), |driver| self.has_bone(driver.bone)),
        }
    }

    pub(crate) fn check_attachment(&self, attachment: &Attachment) -> Result<()> {
        self.has_slot(attachment.slot)?;
        if let Some(sequence) = attachment.image().and_then(|image| image.sequence) {
            require!(
                sequence.count > 0,
                "its sequence has no frames; count must be at least 1"
            );
            at_most(sequence.count, MAX_SEQUENCE_FRAMES, "sequence frames")?;
            at_most(sequence.digits, MAX_SEQUENCE_DIGITS, "sequence digits")?;
        }
        if let AttachmentKind::Mesh(Mesh {
            link: Some(link),
            geometry,
            ..
        }) = &attachment.kind
        {
            exists(link.source.0, self.attachments.len(), "attachment")?;
            let shared = matches!(&self.attachments[link.source].kind,
                AttachmentKind::Mesh(Mesh { link: None, geometry: theirs, .. })
                    if std::sync::Arc::ptr_eq(theirs, geometry) || theirs == geometry);
            require!(
                shared,
                "its source must be a mesh that is not itself linked, with the same geometry"
            );
            return Ok(());
        }
        attachment
            .vertices()
            .map_or(Ok(()), |vertices| self.check_vertices(vertices))?;
        match &attachment.kind {
            AttachmentKind::Mesh(Mesh { geometry, .. }) => {
                let count = geometry.vertices.count();
                let uvs = geometry.uvs.len();
                require!(uvs == count, "it has {uvs} UV pairs for {count} vertices");
                geometry
                    .triangles
                    .as_flattened()
                    .iter()
                    .try_for_each(|&at| exists(at as usize, count, "vertex"))
            }
            AttachmentKind::Path(path) => {
                let count = path.vertices.count();
                let lengths = path.lengths.len();
                require!(
                    count % 3 == 0,
                    "it has {count} vertices; a path needs three for each knot"
                );
                let curves = (count / 3).saturating_sub(usize::from(!path.closed));
                require!(
                    path.constant_speed || lengths >= curves,
                    "it has {lengths} lengths for {curves} curves"
                );
                Ok(())
            }
            AttachmentKind::Clipping(clipping) => {
                clipping.end.map_or(Ok(()), |end| self.has_slot(end))
            }
            _ => Ok(()),
        }
    }

    fn check_vertices(&self, vertices: &Vertices) -> Result<()> {
        at_most(vertices.count(), MAX_VERTICES, "vertices")?;
        let Vertices::Weighted { starts, influences } = vertices else {
            return Ok(());
        };
        let covers = starts.first() == Some(&0)
            && starts.last().map(|&end| end as usize) == Some(influences.len());
        require!(
            covers && starts.is_sorted(),
            "its influences are not split among its vertices"
        );
        influences
            .iter()
            .try_for_each(|influence| self.has_bone(influence.bone))
    }

    pub(crate) fn check_timeline(&self, timeline: &Timeline) -> Result<()> {
        let count = timeline.key_count();
        require!(count > 0, "it has no keys");
        at_most(count, MAX_KEYS, "keys")?;
        if let Some(time) = timeline.times().find(|&time| !(time as f32).is_finite()) {
            return Err(SpineError::invalid(format!(
                "a key's time is {time:e}, which is out of range"
            )));
        }
        let physics = |id: &Option<_>| {
            id.map_or(Ok(()), |id| {
                self.has_constraint(id, ConstraintType::Physics)
            })
        };
        let attachment = |id: &AttachmentId| exists(id.0, self.attachments.len(), "attachment");
        match timeline {
            Timeline::Attachment { slot, .. } => self.has_slot(*slot),
            Timeline::Color {
                slot,
                channels,
                curve,
            } => self
                .has_slot(*slot)
                .and(check_curve(curve, channels.count())),
            Timeline::Bone {
                bone,
                channels,
                curve,
            } => self
                .has_bone(*bone)
                .and(check_curve(curve, channels.count())),
            Timeline::Inherit { bone, .. } => self.has_bone(*bone),
            Timeline::Ik {
                constraint,
                curve,
                flags,
            } => {
                require!(
                    flags.len() == count,
                    "it has {} sets of flags for {count} keys",
                    flags.len()
                );
                self.has_constraint(*constraint, ConstraintType::Ik)
                    .and(check_curve(curve, 2))
            }
            Timeline::Transform { constraint, curve } => self
                .has_constraint(*constraint, ConstraintType::Transform)
                .and(check_curve(curve, 6)),
            Timeline::Path {
                constraint,
                channels,
                curve,
            } => self
                .has_constraint(*constraint, ConstraintType::Path)
                .and(check_curve(curve, channels.count())),
            Timeline::Physics {
                constraint, curve, ..
            } => physics(constraint).and(check_curve(curve, 1)),
            Timeline::PhysicsReset { constraint, .. } => physics(constraint),
            Timeline::Slider {
                constraint, curve, ..
            } => self
                .has_constraint(*constraint, ConstraintType::Slider)
                .and(check_curve(curve, 1)),
            Timeline::Deform {
                attachment: id,
                curve,
                deforms,
            } => {
                attachment(id)?;
                require!(
                    deforms.len() == count,
                    "it has {} deforms for {count} keys",
                    deforms.len()
                );
                check_deforms(&self.attachments[*id], deforms).and(check_curve(curve, 1))
            }
            Timeline::Sequence { attachment: id, .. } => attachment(id),
            Timeline::DrawOrder { folder, keys } => {
                let listed = folder.as_deref().unwrap_or_default();
                listed.iter().try_for_each(|&slot| self.has_slot(slot))?;
                require!(
                    all_distinct(listed.to_vec()),
                    "its folder lists a slot twice"
                );
                let places = folder.as_ref().map_or(self.slots.len(), Vec::len);
                keys.iter().try_for_each(|key| check_moves(key, places))
            }
            Timeline::Events { keys } => keys
                .iter()
                .try_for_each(|key| exists(key.value.event.0, self.events.len(), "event")),
        }
    }
}

fn check_curve(curve: &Curve, channels: usize) -> Result<()> {
    let keys = curve.times.len();
    let shaped = curve.channels == channels
        && curve.values.len() == keys * channels
        && curve.spans.len() == keys;
    require!(
        shaped,
        "its curve must have a span and {channels} values for each of its {keys} keys"
    );
    let has_handles =
        |key| !matches!(curve.spans[key], Span::Bezier(_)) || curve.bezier(key).is_some();
    require!(
        (0..keys).all(has_handles),
        "a Bezier span has no control points"
    );
    Ok(())
}

fn check_deforms(attachment: &Attachment, deforms: &[Deform]) -> Result<()> {
    let Some(room) = attachment.vertices().map(Vertices::deform_len) else {
        return Err(SpineError::invalid(format!(
            "a {} has no vertices to deform",
            attachment.type_of().name()
        )));
    };
    for Deform { offset, values } in deforms.iter().filter(|deform| !deform.values.is_empty()) {
        let count = values.len();
        require!(
            offset.saturating_add(count) <= room,
            "a key has {count} numbers from offset {offset}; {room} fit"
        );
    }
    Ok(())
}

fn check_moves(Key { time, value: moves }: &Key<Vec<Move>>, places: usize) -> Result<()> {
    require!(
        moves.is_sorted_by(|a, b| a.from < b.from),
        "the key at {time} s must list slots in their setup order"
    );
    let mut taken = Vec::with_capacity(moves.len());
    for &Move { from, offset } in moves {
        let to = from
            .checked_add_signed(offset)
            .filter(|&to| from < places && to < places);
        require!(
            to.is_some(),
            "the key at {time} s moves place {from} by {offset}, but there are {places} places"
        );
        taken.push(to);
    }
    require!(
        all_distinct(taken),
        "the key at {time} s moves two slots to one place"
    );
    Ok(())
}

fn all_distinct<T: Ord>(mut items: Vec<T>) -> bool {
    items.sort_unstable();
    items.is_sorted_by(|a, b| a < b)
}
