//! Skins and attachment records.

use std::sync::Arc;

use super::input::{Flags, Input, numbered};
use super::{Reader, named};
use crate::assemble::pending_link;
use crate::error::Result;
use crate::limits::{MAX_VERTICES, at_most};
use crate::model::*;
use crate::validate::exists;
use crate::{ErrorKind, SpineError};

/// A linked mesh, until every skin has been read.
struct Unlinked<'a> {
    id: AttachmentId,
    skin: SkinKey<'a>,
    /// `None` is the linked mesh's own.
    slot: Option<SlotId>,
    source: &'a str,
    timelines: bool,
}

enum SkinKey<'a> {
    Number(usize),
    Name(&'a str),
}

/// What a record holds besides its place: its own name, its colour and its geometry.
type Record<'a> = (&'a str, Color, AttachmentKind);

impl<'a> Reader<'a> {
    pub(super) fn read_skins(&mut self) -> Result<()> {
        let mut unlinked = Vec::new();
        let slots = self.input.count(2)?;
        if slots > 0 {
            let skin = Skin {
                name: "default".to_owned(),
                ..Skin::default()
            };
            self.read_skin(skin, slots, &mut unlinked)
                .map_err(|error| error.within("skin", "default"))?;
        }
        self.each_named("skin", usize::MAX, !self.layout.flagged, |reader, name| {
            let color = if reader.layout.flagged {
                reader.editor_color()?
            } else {
                None
            };
            let mut skin = Skin {
                name: name.to_owned(),
                color,
                bones: reader.bones()?,
                ..Skin::default()
            };
            let lists = if reader.layout.unified_constraints {
                1
            } else {
                usize::MAX
            };
            for &kind in reader.listed_types().iter().take(lists) {
                for _ in 0..reader.input.count(1)? {
                    skin.constraints.push(reader.constraint(kind)?);
                }
            }
            let slots = reader.input.count(2)?;
            reader.read_skin(skin, slots, &mut unlinked)
        })?;
        unlinked.iter().try_for_each(|link| {
            self.link(link).map_err(|error| {
                error.within("attachment", &self.data.attachments[link.id].placeholder)
            })
        })
    }

    fn link(&mut self, link: &Unlinked) -> Result<()> {
        let skin = match link.skin {
            SkinKey::Number(index) => {
                exists(index, self.data.skins.len(), "skin").map(|()| SkinId(index))?
            }
            SkinKey::Name(name) => {
                let missing =
                    || SpineError::new(ErrorKind::Unresolved, format!("there is no skin {name:?}"));
                self.data.find_skin(name).ok_or_else(missing)?
            }
        };
        let slot = link.slot.unwrap_or(self.data.attachments[link.id].slot);
        let source = self.attachments.find(&self.data, skin, slot, link.source)?;
        self.data.link_mesh(link.id, source, link.timelines)
    }

    fn read_skin(
        &mut self,
        skin: Skin,
        slots: usize,
        unlinked: &mut Vec<Unlinked<'a>>,
    ) -> Result<()> {
        self.data.skins.push(skin);
        let skin = SkinId(self.data.skins.len() - 1);
        for _ in 0..slots {
            let slot = self.slot()?;
            for _ in 0..self.input.count(3)? {
                let placeholder = self.input.shared().and_then(named)?;
                let record = match self.layout.flagged {
                    true => self.flagged_attachment(placeholder, unlinked),
                    false => self.plain_attachment(placeholder, unlinked),
                };
                let pushed = record.and_then(|(name, color, kind)| {
                    let attachment = Attachment {
                        skin,
                        slot,
                        placeholder: placeholder.to_owned(),
                        name: name.to_owned(),
                        color,
                        kind,
                    };
                    self.attachments.push(&mut self.data, attachment)
                });
                pushed.map_err(|error| {
                    error
                        .within("attachment", placeholder)
                        .within("slot", &self.data.slots[slot].name)
                })?;
            }
        }
        Ok(())
    }

    /// 4.2 and newer.
    fn flagged_attachment(
        &mut self,
        placeholder: &'a str,
        unlinked: &mut Vec<Unlinked<'a>>,
    ) -> Result<Record<'a>> {
        let bits = self.input.flags()?;
        let is_newest = self.layout.unified_constraints;
        let name = if bits.has(3) {
            self.input.shared().and_then(named)?
        } else {
            placeholder
        };
        let kind = match numbered(bits.field(0, 3), "attachment type")? {
            AttachmentType::Region => {
                let (image, color) = self.flagged_image(bits, name)?;
                let rotation = self.input.float_if(bits.has(7), 0.0)?;
                return Ok((name, color, region(image, rotation, self.input.floats()?)));
            }
            AttachmentType::Mesh => {
                let (image, color) = self.flagged_image(bits, name)?;
                let hull = self.input.number()?;
                let vertices = self.counted_vertices(bits.has(7))?;
                let uvs = self.input.repeat(vertices.count(), 8, Input::floats)?;
                let count = (2 * uvs.len()).saturating_sub(hull.saturating_add(2));
                let triangles = self.input.repeat(count, 3, |input| {
                    Ok([input.varint()?, input.varint()?, input.varint()?])
                })?;
                if is_newest {
                    // The other slots that hold links to it, which the links themselves also say.
                    self.input.list(1, Input::varint)?;
                }
                let edges = if self.nonessential {
                    self.input.list(1, Input::varint)?
                } else {
                    Vec::new()
                };
                return Ok((
                    name,
                    color,
                    self.mesh(
                        image,
                        MeshGeometry {
                            vertices,
                            uvs,
                            triangles,
                            hull,
                            edges,
                        },
                        None,
                    )?,
                ));
            }
            AttachmentType::LinkedMesh => {
                let (image, color) = self.flagged_image(bits, name)?;
                let id = AttachmentId(self.data.attachments.len());
                let slot = is_newest.then(|| self.slot()).transpose()?;
                let skin = SkinKey::Number(self.input.number()?);
                let source = self.input.shared().and_then(named)?;
                unlinked.push(Unlinked {
                    id,
                    skin,
                    slot,
                    source,
                    timelines: bits.has(7),
                });
                return Ok((
                    name,
                    color,
                    self.mesh(image, MeshGeometry::default(), pending_link(id))?,
                ));
            }
            AttachmentType::BoundingBox => {
                AttachmentKind::BoundingBox(self.counted_vertices(bits.has(4))?)
            }
            AttachmentType::Path => {
                let vertices = self.counted_vertices(bits.has(6))?;
                self.path_attachment(vertices, [bits.has(4), bits.has(5)])?
            }
            AttachmentType::Point => self.point()?,
            AttachmentType::Clipping => {
                let end = Some(self.slot()?);
                let vertices = self.counted_vertices(bits.has(4))?;
                AttachmentKind::Clipping(Clipping {
                    vertices,
                    end,
                    convex: is_newest && bits.has(5),
                    inverse: is_newest && bits.has(6),
                })
            }
        };
        Ok((name, self.editor_color()?.unwrap_or(WHITE), kind))
    }

    /// 4.1 and older.
    fn plain_attachment(
        &mut self,
        placeholder: &'a str,
        unlinked: &mut Vec<Unlinked<'a>>,
    ) -> Result<Record<'a>> {
        let name = self.input.shared()?.unwrap_or(placeholder);
        let kind = match self.input.choice("attachment type")? {
            AttachmentType::Region => {
                let path = self.input.shared()?;
                let rotation = self.input.float()?;
                let geometry = self.input.floats()?;
                return Ok((
                    name,
                    self.input.color()?,
                    region(self.plain_image(path.unwrap_or(name))?, rotation, geometry),
                ));
            }
            AttachmentType::Mesh => {
                let path = self.input.shared()?;
                let color = self.input.color()?;
                let uvs = self.input.list(8, Input::floats)?;
                let corners = self.shorts()?;
                let vertices = self.plain_vertices(Some(uvs.len()))?;
                let hull = self.input.number()?;
                let image = self.plain_image(path.unwrap_or(name))?;
                let edges = if self.nonessential {
                    self.shorts()?
                } else {
                    Vec::new()
                };
                let geometry = MeshGeometry {
                    vertices,
                    uvs,
                    triangles: corners.as_chunks().0.to_vec(),
                    hull,
                    edges,
                };
                return Ok((name, color, self.mesh(image, geometry, None)?));
            }
            AttachmentType::LinkedMesh => {
                let id = AttachmentId(self.data.attachments.len());
                let path = self.input.shared()?;
                let color = self.input.color()?;
                let skin = SkinKey::Name(self.input.shared()?.unwrap_or("default"));
                let source = self.input.shared().and_then(named)?;
                unlinked.push(Unlinked {
                    id,
                    skin,
                    slot: None,
                    source,
                    timelines: self.input.bool()?,
                });
                let image = self.plain_image(path.unwrap_or(name))?;
                return Ok((
                    name,
                    color,
                    self.mesh(image, MeshGeometry::default(), pending_link(id))?,
                ));
            }
            AttachmentType::BoundingBox => AttachmentKind::BoundingBox(self.plain_vertices(None)?),
            AttachmentType::Path => {
                let modes = [self.input.bool()?, self.input.bool()?];
                let vertices = self.plain_vertices(None)?;
                self.path_attachment(vertices, modes)?
            }
            AttachmentType::Point => self.point()?,
            AttachmentType::Clipping => {
                let end = Some(self.slot()?);
                let vertices = self.plain_vertices(None)?;
                AttachmentKind::Clipping(Clipping {
                    vertices,
                    end,
                    convex: false,
                    inverse: false,
                })
            }
        };
        Ok((name, self.editor_color()?.unwrap_or(WHITE), kind))
    }

    fn flagged_image(&mut self, bits: Flags, name: &str) -> Result<(Image, Color)> {
        let path = if bits.has(4) {
            self.input.shared()?
        } else {
            None
        };
        let color = if bits.has(5) {
            self.input.color()?
        } else {
            WHITE
        };
        Ok((self.image(path.unwrap_or(name), bits.has(6))?, color))
    }

    fn plain_image(&mut self, path: &str) -> Result<Image> {
        let has_sequence = self.layout.sequences && self.input.bool()?;
        self.image(path, has_sequence)
    }

    fn image(&mut self, path: &str, has_sequence: bool) -> Result<Image> {
        let mut sequence = None;
        if has_sequence {
            let count = self.input.number()?;
            let start = i64::from(self.input.varint()? as i32);
            sequence = Some(Sequence {
                count,
                start,
                digits: self.input.number()?,
                setup: self.input.number()?,
            });
        }
        Ok(Image {
            path: path.to_owned(),
            sequence,
        })
    }

    /// Reads the size that ends a mesh's record.
    fn mesh(
        &mut self,
        image: Image,
        geometry: MeshGeometry,
        link: Option<Link>,
    ) -> Result<AttachmentKind> {
        let [width, height] = if self.nonessential {
            self.input.floats()?
        } else {
            [0.0; 2]
        };
        Ok(AttachmentKind::Mesh(Mesh {
            image,
            geometry: Arc::new(geometry),
            link,
            width,
            height,
        }))
    }

    fn path_attachment(
        &mut self,
        vertices: Vertices,
        [closed, constant_speed]: [bool; 2],
    ) -> Result<AttachmentKind> {
        let lengths = self.input.repeat(vertices.count() / 3, 4, Input::float)?;
        Ok(AttachmentKind::Path(PathAttachment {
            vertices,
            lengths,
            closed,
            constant_speed,
        }))
    }

    fn point(&mut self) -> Result<AttachmentKind> {
        self.input
            .floats()
            .map(|[rotation, x, y]| AttachmentKind::Point(Point { x, y, rotation }))
    }

    fn shorts(&mut self) -> Result<Vec<u32>> {
        self.input.list(2, |input| {
            input.array().map(|bytes| u16::from_be_bytes(bytes).into())
        })
    }

    fn counted_vertices(&mut self, is_weighted: bool) -> Result<Vertices> {
        let count = self.input.number()?;
        if is_weighted && self.layout.unified_constraints {
            // The vertices and influences together, for allocation.
            self.input.varint()?;
        }
        self.vertices(count, is_weighted)
    }

    fn plain_vertices(&mut self, known_count: Option<usize>) -> Result<Vertices> {
        let count = known_count.map_or_else(|| self.input.number(), Ok)?;
        let is_weighted = self.input.bool()?;
        self.vertices(count, is_weighted)
    }

    fn vertices(&mut self, count: usize, is_weighted: bool) -> Result<Vertices> {
        at_most(self.input.room_for(count, 1)?, MAX_VERTICES, "vertices")?;
        if !is_weighted {
            return self
                .input
                .repeat(count, 8, Input::floats)
                .map(Vertices::Rigid);
        }
        let mut starts = vec![0];
        let mut influences = Vec::new();
        for _ in 0..count {
            for _ in 0..self.input.count(13)? {
                influences.push(Influence {
                    bone: self.bone()?,
                    position: self.input.floats()?,
                    weight: self.input.float()?,
                });
            }
            starts.push(influences.len() as u32);
        }
        Ok(Vertices::Weighted { starts, influences })
    }
}

fn region(
    image: Image,
    rotation: f64,
    [x, y, scale_x, scale_y, width, height]: [f64; 6],
) -> AttachmentKind {
    AttachmentKind::Region(Region {
        image,
        x,
        y,
        rotation,
        scale_x,
        scale_y,
        width,
        height,
    })
}
