//! Skins and attachments from JSON.

use std::sync::Arc;

use super::scalars::{Text, whole};
use super::{Reader, name_of, raw, required};
use crate::SpineError;
use crate::assemble::pending_link;
use crate::error::Result;
use crate::limits::{MAX_VERTICES, at_most};
use crate::model::*;

/// A linked mesh, until every skin has been read.
type Unlinked<'r, 'a> = (AttachmentId, &'r Text<'a>, &'r raw::Attachment<'a>);

impl<'a> Reader<'a> {
    pub(super) fn read_skins(&mut self, skins: &[raw::Skin<'a>]) -> Result<()> {
        let source = self.source;
        let mut unlinked = Vec::new();
        for (index, skin) in skins.iter().enumerate() {
            let name = name_of(&skin.name, "skins", index)?;
            source.within("skin", name, || self.read_skin(name, skin, &mut unlinked))?;
        }
        for (id, name, raw) in unlinked {
            self.link(id, name, raw).map_err(|error| {
                let Attachment {
                    skin,
                    slot,
                    placeholder,
                    ..
                } = &self.data.attachments[id];
                let error = source.locate(error, name).within("attachment", placeholder);
                error
                    .within("slot", &self.data.slots[*slot].name)
                    .within("skin", &self.data.skins[*skin].name)
            })?;
        }
        Ok(())
    }

    fn link(&mut self, id: AttachmentId, source: &str, raw: &raw::Attachment<'a>) -> Result<()> {
        let skin = self.skin(
            raw.skin
                .as_deref()
                .filter(|name| !name.is_empty())
                .unwrap_or("default"),
        )?;
        let slot = match &raw.slot {
            Some(name) if self.dialect.unified_constraints => self.slot(name)?,
            _ => self.data.attachments[id].slot,
        };
        let source = self.attachments.find(&self.data, skin, slot, source)?;
        let timelines = if self.dialect.sequences {
            raw.timelines
        } else {
            raw.deform
        };
        self.data.link_mesh(id, source, timelines.unwrap_or(true))?;
        self.data.check_attachment(&self.data.attachments[id])
    }

    fn read_skin<'r>(
        &mut self,
        name: &Text<'a>,
        raw: &'r raw::Skin<'a>,
        unlinked: &mut Vec<Unlinked<'r, 'a>>,
    ) -> Result<()> {
        let source = self.source;
        let skin = SkinId(self.data.skins.len());
        self.skins.add(name, skin.0)?;
        let lists = ConstraintType::ALL.iter().zip([
            &raw.ik,
            &raw.path,
            &raw.transform,
            &raw.physics,
            &raw.slider,
        ]);
        let constraints =
            lists.flat_map(|(&kind, names)| names.iter().map(move |name| (kind, name)));
        self.data.skins.push(Skin {
            name: name.to_string(),
            bones: raw
                .bones
                .iter()
                .map(|name| self.bone(name))
                .collect::<Result<_>>()?,
            constraints: constraints
                .map(|(kind, name)| self.constraint(kind, name))
                .collect::<Result<_>>()?,
            attachments: Vec::new(),
            color: raw.color.map(|hex| hex.0),
        });
        source.each("slot", &raw.attachments, |slot, placeholders| {
            let slot = self.slot(slot)?;
            source.each("attachment", placeholders, |placeholder, raw| {
                let id = AttachmentId(self.data.attachments.len());
                let name = raw.name.as_ref().unwrap_or(placeholder);
                let Some(kind) = self.attachment_kind(id, name, raw)? else {
                    return Ok(());
                };
                let placeholder = placeholder.to_string();
                let color = raw.color.map_or(WHITE, |hex| hex.0);
                let attachment = Attachment {
                    skin,
                    slot,
                    placeholder,
                    name: name.to_string(),
                    color,
                    kind,
                };
                match self.link_source(raw) {
                    Some(source) if attachment.type_of() == AttachmentType::LinkedMesh => {
                        unlinked.push((id, source, raw))
                    }
                    _ => self.data.check_attachment(&attachment)?,
                }
                self.attachments.push(&mut self.data, attachment)
            })
        })
    }

    fn link_source<'r>(&self, raw: &'r raw::Attachment<'a>) -> Option<&'r Text<'a>> {
        if self.dialect.unified_constraints {
            &raw.source
        } else {
            &raw.parent
        }
        .as_ref()
        .filter(|name| !name.is_empty())
    }

    /// `None` for an unknown type.
    fn attachment_kind(
        &mut self,
        id: AttachmentId,
        name: &str,
        raw: &raw::Attachment<'a>,
    ) -> Result<Option<AttachmentKind>> {
        let written = raw.kind.as_deref().unwrap_or("region");
        let Some(kind) = AttachmentType::from_name(written) else {
            self.data.warn("unknown-type", || {
                format!("attachment {name:?} is skipped: its type is {written:?}")
            });
            return Ok(None);
        };
        let has_sequences = self.dialect.sequences;
        let is_newest = self.dialect.unified_constraints;
        self.foreign_key(raw.sequence.is_some() && !has_sequences, "sequence", name);
        let image = || Image {
            path: raw.path.as_deref().unwrap_or(name).to_owned(),
            sequence: raw
                .sequence
                .as_ref()
                .filter(|_| has_sequences)
                .map(|raw| Sequence {
                    count: raw.count.0,
                    start: raw.start.map_or(1, |start| start.0),
                    digits: raw.digits.0,
                    setup: raw.setup.0,
                }),
        };
        let outline = || vertices(raw, required(&raw.vertex_count, "vertexCount")?.0);
        Ok(Some(match kind {
            AttachmentType::Region => AttachmentKind::Region(Region {
                image: image(),
                x: raw.x,
                y: raw.y,
                rotation: raw.rotation,
                scale_x: raw.scale_x.unwrap_or(1.0),
                scale_y: raw.scale_y.unwrap_or(1.0),
                width: *required(&raw.width, "width")?,
                height: *required(&raw.height, "height")?,
            }),
            AttachmentType::Mesh | AttachmentType::LinkedMesh => {
                let link = self.link_source(raw).and(pending_link(id));
                if link.is_none() && kind == AttachmentType::LinkedMesh && raw.uvs.is_none() {
                    required::<()>(&None, if is_newest { "source" } else { "parent" })?;
                }
                let geometry = Arc::new(if link.is_some() {
                    MeshGeometry::default()
                } else {
                    geometry(raw)?
                });
                let width = raw.width.unwrap_or(0.0);
                let height = raw.height.unwrap_or(0.0);
                AttachmentKind::Mesh(Mesh {
                    image: image(),
                    geometry,
                    link,
                    width,
                    height,
                })
            }
            AttachmentType::BoundingBox => AttachmentKind::BoundingBox(outline()?),
            AttachmentType::Path => AttachmentKind::Path(PathAttachment {
                vertices: outline()?,
                lengths: raw.lengths.clone(),
                closed: raw.closed,
                constant_speed: raw.constant_speed.unwrap_or(true),
            }),
            AttachmentType::Point => AttachmentKind::Point(Point {
                x: raw.x,
                y: raw.y,
                rotation: raw.rotation,
            }),
            AttachmentType::Clipping => {
                let end = raw
                    .end
                    .as_deref()
                    .and_then(|end| self.slots.indices.get(end))
                    .copied()
                    .map(SlotId);
                if let (Some(written), None) = (raw.end.as_deref(), end) {
                    self.data.warn("unknown-clip-end", || {
                        format!("clip {name:?} never ends: there is no slot {written:?}")
                    });
                }
                let convex = raw.convex && is_newest;
                let inverse = raw.inverse && is_newest;
                AttachmentKind::Clipping(Clipping {
                    vertices: outline()?,
                    end,
                    convex,
                    inverse,
                })
            }
        }))
    }
}

fn geometry(raw: &raw::Attachment) -> Result<MeshGeometry> {
    let (uvs, []) = required(&raw.uvs, "uvs")?.as_chunks() else {
        return Err(SpineError::invalid(
            "\"uvs\" has an odd count of numbers; it must hold pairs",
        ));
    };
    let (triangles, []) = required(&raw.triangles, "triangles")?.as_chunks() else {
        return Err(SpineError::invalid(
            "the count of \"triangles\" must be a multiple of three",
        ));
    };
    Ok(MeshGeometry {
        vertices: vertices(raw, uvs.len())?,
        uvs: uvs.to_vec(),
        triangles: triangles
            .iter()
            .map(|corners: &[_; 3]| corners.map(|corner| corner.0))
            .collect(),
        hull: raw.hull.0,
        edges: raw.edges.iter().map(|end| end.0).collect(),
    })
}

/// Two numbers a vertex are rigid positions. Any other length is, for each vertex, a count and that many influences.
fn vertices(raw: &raw::Attachment, count: usize) -> Result<Vertices> {
    at_most(count, MAX_VERTICES, "vertices")?;
    let numbers = required(&raw.vertices, "vertices")?;
    if numbers.len() == 2 * count {
        return Ok(Vertices::Rigid(numbers.as_chunks().0.to_vec()));
    }
    weighted(numbers).filter(|vertices| vertices.count() == count).ok_or_else(|| {
        SpineError::invalid(format!(
            "\"vertices\" has {} numbers; {count} vertices need {}, or each a count and then bone, x, y and weight that \
             many times",
            numbers.len(),
            2 * count
        ))
    })
}

fn weighted(mut numbers: &[f64]) -> Option<Vertices> {
    let mut starts = vec![0];
    let mut influences = Vec::with_capacity(numbers.len() / 4);
    while let [count, rest @ ..] = numbers {
        let (own, rest) = rest.split_at_checked(whole::<usize>(*count)?.checked_mul(4)?)?;
        for &[bone, x, y, weight] in own.as_chunks().0 {
            influences.push(Influence {
                bone: BoneId(whole(bone)?),
                position: [x, y],
                weight,
            });
        }
        starts.push(influences.len() as u32);
        numbers = rest;
    }
    Some(Vertices::Weighted { starts, influences })
}
