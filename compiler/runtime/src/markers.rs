//! A posed skeleton's bounding boxes and points, for a report to draw.

use glam::DVec2;
use rigfarm_shot::{Marker, Outline};
use rigfarm_spine::{Attachment, AttachmentId, AttachmentKind};

use crate::Skeleton;
use crate::math::{RADIANS, unit};

impl Skeleton {
    /// Those that are attached, and any others with these slots and names.
    pub(crate) fn markers(&self, also: &[(&str, &str)]) -> Vec<Marker> {
        let data = &*self.skin_set.rig.data;
        let marker = |id| {
            let attachment: &Attachment = &data.attachments[id];
            let slot = &*data.slots[attachment.slot].name;
            let names = [&*attachment.name, &attachment.placeholder];
            let is_wanted = self.slot(attachment.slot).attachment == Some(id)
                || names.iter().any(|&name| also.contains(&(slot, name)));
            Some(Marker {
                outline: is_wanted.then(|| self.outline(id))??,
                name: attachment.name.clone(),
            })
        };
        self.skin_set.attachments().filter_map(marker).collect()
    }

    fn outline(&self, id: AttachmentId) -> Option<Outline> {
        let data = &*self.skin_set.rig.data;
        let Attachment { slot, kind, .. } = &data.attachments[id];
        match kind {
            AttachmentKind::Point(point) => {
                let bone = self.world.bones[data.slots[*slot].bone];
                let place = bone.transform_point2(DVec2::new(point.x, point.y));
                let ahead = bone.transform_vector2(unit(point.rotation * RADIANS));
                let ends = [place, place + ahead.normalize_or_zero()];
                Some(Outline::Point(ends.map(Into::into)))
            }
            AttachmentKind::BoundingBox(vertices) => {
                // The slot's deform is of whatever it shows.
                let mut shown = std::borrow::Cow::Borrowed(&self.world);
                if self.slot(*slot).attachment != Some(id) {
                    shown.to_mut().pose.deforms[*slot].clear();
                }
                let mut corners = Vec::new();
                shown.each_vertex(data, *slot, vertices, |corner| corners.push(corner.into()));
                Some(Outline::Box(corners))
            }
            _ => None,
        }
    }
}
