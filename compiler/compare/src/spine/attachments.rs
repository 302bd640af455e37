//! Describes attachments.

use std::rc::Rc;

use rigfarm_spine::{
    Attachment, AttachmentKind, Clipping, Image, Influence, Link, Mesh, MeshGeometry, Named,
    PathAttachment, Point, Region, Sequence, Vertices,
};
use serde_json::json;

use super::{Describer, Rounding};
use crate::Nature;
use crate::description::{Datum, Item};
use crate::list::{Binding, Bindings, List};
use crate::number::Gauge;

impl Describer<'_> {
    pub(super) fn attachment_item(&self, at: usize) -> Item {
        Item {
            skins: self.usage.attachment_skins[at].clone(),
            ..Item::new(Rc::clone(&self.attachments[at]))
        }
    }

    pub(super) fn attachment(&self, at: usize, attachment: &Attachment) -> Item {
        // The first three are in the item's object.
        let Attachment {
            skin: _,
            slot: _,
            placeholder: _,
            name,
            color,
            kind,
        } = attachment;
        let is_drawn = self.usage.attachments[at];
        let nature = Nature::Movement.if_drawn(is_drawn);
        let length = self.rounding.length;
        let mut item = self.attachment_item(at);
        item.switch("type", attachment.type_of().name());
        item.exact("name", Nature::Unseen, name.as_str());
        // Any other attachment has a colour only in the editor.
        if attachment.image().is_some() {
            item.numbers(
                "color",
                Nature::Colour.if_drawn(is_drawn),
                self.rounding.color.of(color),
            );
        }
        match kind {
            AttachmentKind::Region(region) => self.region(&mut item, nature, region),
            AttachmentKind::Mesh(mesh) => self.mesh(&mut item, nature, mesh),
            AttachmentKind::BoundingBox(vertices) => {
                item.add("vertices", Nature::Unseen, self.vertices(vertices))
            }
            AttachmentKind::Point(Point { x, y, rotation }) => {
                for (name, value) in [("x", x), ("y", y), ("rotation", rotation)] {
                    item.numbers(name, Nature::Unseen, length.of(&[*value]));
                }
            }
            AttachmentKind::Path(PathAttachment {
                vertices,
                lengths,
                closed,
                constant_speed,
            }) => {
                item.add("vertices", nature, self.vertices(vertices));
                item.add(
                    "lengths",
                    nature,
                    Datum::List(List::of("curves", lengths.as_chunks::<1>().0, length)),
                );
                item.switch("closed", *closed);
                item.switch("constantSpeed", *constant_speed);
            }
            AttachmentKind::Clipping(Clipping {
                vertices,
                end,
                convex,
                inverse,
            }) => {
                item.add("vertices", nature, self.vertices(vertices));
                item.link("end", end.map(|slot| &self.slots[slot]));
                item.switch("convex", *convex);
                item.switch("inverse", *inverse);
            }
        }
        item
    }

    fn region(&self, item: &mut Item, nature: Nature, region: &Region) {
        let Region {
            image,
            x,
            y,
            rotation,
            scale_x,
            scale_y,
            width,
            height,
        } = region;
        let Rounding { length, scale, .. } = self.rounding;
        let size = length.meaning(scale.meaning);
        add_image(item, image);
        item.numbers("x", nature, length.of(&[*x]));
        item.numbers("y", nature, length.of(&[*y]));
        item.numbers("rotation", nature, length.of(&[*rotation]));
        item.numbers("scaleX", nature, scale.of(&[*scale_x]));
        item.numbers("scaleY", nature, scale.of(&[*scale_y]));
        item.numbers("width", nature, size.of(&[*width]));
        item.numbers("height", nature, size.of(&[*height]));
    }

    fn mesh(&self, item: &mut Item, nature: Nature, mesh: &Mesh) {
        // Only the editor reads the size and the edges.
        let Mesh {
            image,
            geometry,
            link,
            width: _,
            height: _,
        } = mesh;
        let MeshGeometry {
            vertices,
            uvs,
            triangles,
            hull,
            edges: _,
        } = &**geometry;
        add_image(item, image);
        if let Some(Link { source, timelines }) = *link {
            item.link("source", Some(&self.attachments[source]));
            item.switch("timelines", timelines);
            return;
        }
        let corners: Vec<[f64; 3]> = triangles
            .iter()
            .map(|corners| corners.map(f64::from))
            .collect();
        item.add("vertices", nature, self.vertices(vertices));
        item.add(
            "uvs",
            nature.abrupt(),
            Datum::List(List::of("vertices", uvs, self.rounding.fraction)),
        );
        item.add(
            "triangles",
            nature.abrupt(),
            Datum::List(List::of("triangles", &corners, Gauge::EXACT)),
        );
        item.exact("hull", Nature::Unseen, *hull);
    }

    fn vertices(&self, vertices: &Vertices) -> Datum {
        let Rounding {
            length, fraction, ..
        } = self.rounding;
        let binding = |&Influence {
                           bone,
                           position: [x, y],
                           weight,
                       }| Binding {
            bone: bone.0,
            numbers: [weight as f32, x as f32, y as f32],
        };
        match vertices {
            Vertices::Rigid(positions) => Datum::List(List::of("vertices", positions, length)),
            Vertices::Weighted { starts, influences } => Datum::Bindings(Bindings {
                bones: Rc::clone(&self.bones),
                starts: starts.clone(),
                bindings: influences.iter().map(binding).collect(),
                has_positions: true,
                slack: [fraction.slack, length.slack, length.slack],
            }),
        }
    }
}

fn add_image(item: &mut Item, Image { path, sequence }: &Image) {
    item.switch("path", path.as_str());
    if let Some(Sequence {
        count,
        start,
        digits,
        setup,
    }) = sequence
    {
        item.switch(
            "sequence",
            json!({"count": count, "start": start, "digits": digits, "setup": setup}),
        );
    }
}
