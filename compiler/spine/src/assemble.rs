//! The steps of building a model that the JSON and binary readers share.

use std::collections::HashMap;
use std::sync::Arc;

use rigfarm_files::did_you_mean;

use crate::error::Result;
use crate::limits::MAX_WARNINGS;
use crate::model::*;
use crate::{ErrorKind, SpineError, Warning};

impl SkeletonData {
    pub(crate) fn warn(&mut self, code: &'static str, message: impl FnOnce() -> String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Warning {
                code,
                message: message(),
            });
        }
    }

    /// Puts constraints that carry an `order`, as they do before 4.3, into evaluation order. Returns each one's id.
    pub(crate) fn set_ordered_constraints(
        &mut self,
        listed: Vec<(i64, Constraint)>,
    ) -> Vec<ConstraintId> {
        let count = listed.len();
        let mut taken = vec![false; count];
        let mut ranked = Vec::with_capacity(count);
        for (position, (order, mut constraint)) in listed.into_iter().enumerate() {
            let free = usize::try_from(order)
                .ok()
                .filter(|&order| taken.get(order) == Some(&false));
            constraint.runs = free.is_some();
            match free {
                Some(order) => taken[order] = true,
                None => self.warn("constraint-never-runs", || {
                    let name = &constraint.name;
                    format!(
                        "constraint {name:?} never runs: its order is {order}, and must be unique and below {count}"
                    )
                }),
            }
            ranked.push((free.unwrap_or(count), position, constraint));
        }
        ranked.sort_by_key(|&(order, position, _)| (order, position));
        let mut ids = vec![ConstraintId(0); count];
        for (_, position, constraint) in ranked {
            ids[position] = ConstraintId(self.constraints.len());
            self.constraints.push(constraint);
        }
        ids
    }

    /// Gives a linked mesh its source's geometry. A link to a link leads on to that one's source.
    pub(crate) fn link_mesh(
        &mut self,
        id: AttachmentId,
        mut source: AttachmentId,
        timelines: bool,
    ) -> Result<()> {
        if let AttachmentKind::Mesh(Mesh {
            link: Some(link), ..
        }) = &self.attachments[source].kind
        {
            source = link.source;
        }
        let geometry = match &self.attachments[source].kind {
            AttachmentKind::Mesh(mesh) if mesh.link.is_none() => Arc::clone(&mesh.geometry),
            _ => {
                let found = &self.attachments[source];
                let name = &found.placeholder;
                let kind = found.type_of().name();
                return Err(SpineError::invalid(format!(
                    "its source {name:?} is a {kind}; it must be a mesh"
                )));
            }
        };
        if let AttachmentKind::Mesh(mesh) = &mut self.attachments[id].kind {
            mesh.geometry = geometry;
            mesh.link = Some(Link { source, timelines });
        }
        Ok(())
    }

    pub(crate) fn push_animation(&mut self, animation: Animation) {
        for timeline in animation
            .timelines
            .iter()
            .filter(|timeline| !timeline.times().is_sorted())
        {
            self.warn("keys-out-of-order", || {
                format!(
                    "animation {:?} has a {} timeline whose key times fall",
                    animation.name,
                    timeline.name()
                )
            });
        }
        self.animations.push(Arc::new(animation));
    }
}

/// A linked mesh whose source is not yet known: it points at itself, so that nothing can take it as a source.
pub(crate) fn pending_link(id: AttachmentId) -> Option<Link> {
    Some(Link {
        source: id,
        timelines: false,
    })
}

/// Attachments by skin, slot and placeholder.
#[derive(Default)]
pub(crate) struct SkinIndex(HashMap<(SkinId, SlotId), HashMap<String, AttachmentId>>);

impl SkinIndex {
    pub fn of(data: &SkeletonData) -> Self {
        let mut index = Self::default();
        for (id, one) in data.attachments.iter().enumerate() {
            let placeholders = index.0.entry((one.skin, one.slot)).or_default();
            placeholders.insert(one.placeholder.clone(), AttachmentId(id));
        }
        index
    }

    /// Adds an attachment to its skin, which must be in `data`.
    pub fn push(&mut self, data: &mut SkeletonData, attachment: Attachment) -> Result<()> {
        let id = AttachmentId(data.attachments.len());
        let placeholders = self
            .0
            .entry((attachment.skin, attachment.slot))
            .or_default();
        if placeholders
            .insert(attachment.placeholder.clone(), id)
            .is_some()
        {
            return Err(SpineError::new(
                ErrorKind::Duplicate,
                "the slot has two attachments with this name",
            ));
        }
        data.skins[attachment.skin].attachments.push(id);
        data.attachments.push(attachment);
        Ok(())
    }

    pub fn find(
        &self,
        data: &SkeletonData,
        skin: SkinId,
        slot: SlotId,
        name: &str,
    ) -> Result<AttachmentId> {
        let placeholders = self.0.get(&(skin, slot));
        placeholders
            .and_then(|known| known.get(name))
            .copied()
            .ok_or_else(|| {
                let hint = did_you_mean(
                    name,
                    placeholders
                        .into_iter()
                        .flat_map(HashMap::keys)
                        .map(String::as_str),
                );
                let skin = &data.skins[skin].name;
                let slot = &data.slots[slot].name;
                let problem =
                    format!("skin {skin:?} has no attachment {name:?} in slot {slot:?}{hint}");
                SpineError::new(ErrorKind::Unresolved, problem)
            })
    }
}

impl Curve {
    pub(crate) fn with_capacity(channels: usize, keys: usize) -> Self {
        let times = Vec::with_capacity(keys);
        let values = Vec::with_capacity(keys * channels);
        Self {
            channels,
            times,
            values,
            spans: Vec::with_capacity(keys),
            handles: Vec::new(),
        }
    }

    pub(crate) fn push_key(&mut self, time: f64, values: &[f64]) {
        self.times.push(time);
        self.values.extend_from_slice(&values[..self.channels]);
        self.spans.push(Span::Linear);
    }

    /// Makes the span that starts at `key` a Bezier, with one set of handles for each channel.
    pub(crate) fn set_bezier(&mut self, key: usize, handles: impl IntoIterator<Item = [f64; 4]>) {
        if self.handles.is_empty() {
            // Most curves that have one Bezier span have no other kind.
            let spans = self.spans.capacity().saturating_sub(key + 1);
            self.handles.reserve(spans * self.channels);
        }
        self.spans[key] = Span::Bezier(self.handles.len());
        self.handles.extend(handles);
    }
}

impl Timeline {
    /// Converts a 3.8 timeline, whose handles are fractions of their span and whose rotations take the short way.
    pub(crate) fn convert_unit_curves(&mut self) {
        let is_deform = matches!(self, Self::Deform { .. });
        let is_rotation = matches!(
            self,
            Self::Bone {
                channels: BoneChannels::Rotate,
                ..
            }
        );
        let (Self::Color { curve, .. }
        | Self::Bone { curve, .. }
        | Self::Ik { curve, .. }
        | Self::Transform { curve, .. }
        | Self::Path { curve, .. }
        | Self::Deform { curve, .. }) = self
        else {
            return;
        };
        for key in 1..curve.times.len() {
            if is_rotation {
                let turns = ((curve.values[key] - curve.values[key - 1]) / 360.0 - 0.5).ceil();
                curve.values[key] -= 360.0 * turns;
            }
            let Span::Bezier(first) = curve.spans[key - 1] else {
                continue;
            };
            let start = curve.times[key - 1];
            let end = curve.times[key];
            for channel in 0..curve.channels {
                let (from, to) = if is_deform {
                    (0.0, 1.0)
                } else {
                    (curve.key(key - 1)[channel], curve.key(key)[channel])
                };
                let time = |c: f64| start + c * (end - start);
                let value = |c: f64| from + c * (to - from);
                let [t1, v1, t2, v2] = curve.handles[first + channel];
                curve.handles[first + channel] = [time(t1), value(v1), time(t2), value(v2)];
            }
        }
    }
}

/// The series of a declared version, or a refusal that says what to do.
pub(crate) fn supported(declared: &str) -> Result<Version> {
    Version::parse(declared).ok_or_else(|| {
        let problem = format!(
            "it was exported by Spine {declared:?}; versions 3.8, 4.0, 4.1, 4.2 and 4.3 are read. Open the project in \
             one of those and export it again"
        );
        SpineError::new(ErrorKind::Version, problem)
    })
}
