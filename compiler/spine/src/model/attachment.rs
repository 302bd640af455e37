//! What slots show.

use std::sync::Arc;

use super::*;

/// One entry of a skin.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// The skin that holds it.
    pub skin: SkinId,
    /// The slot that can show it.
    pub slot: SlotId,
    /// Its key in the skin: what slots, keys and links call it.
    pub placeholder: String,
    /// Its own name; the placeholder unless the file gives another.
    pub name: String,
    /// The tint of a region or mesh, and the editor's colour for the rest. White unless given.
    pub color: Color,
    /// Its geometry.
    pub kind: AttachmentKind,
}

/// An attachment's geometry.
#[derive(Clone, Debug, PartialEq)]
pub enum AttachmentKind {
    /// A textured rectangle.
    Region(Region),
    /// Textured triangles; linked meshes too.
    Mesh(Mesh),
    /// A polygon for hit tests.
    BoundingBox(Vertices),
    /// A spline for path constraints.
    Path(PathAttachment),
    /// A position and a direction.
    Point(Point),
    /// A polygon that limits where later slots show.
    Clipping(Clipping),
}

impl Attachment {
    /// Which kind it is.
    pub fn type_of(&self) -> AttachmentType {
        match &self.kind {
            AttachmentKind::Region(_) => AttachmentType::Region,
            AttachmentKind::Mesh(Mesh { link: None, .. }) => AttachmentType::Mesh,
            AttachmentKind::Mesh(_) => AttachmentType::LinkedMesh,
            AttachmentKind::BoundingBox(_) => AttachmentType::BoundingBox,
            AttachmentKind::Path(_) => AttachmentType::Path,
            AttachmentKind::Point(_) => AttachmentType::Point,
            AttachmentKind::Clipping(_) => AttachmentType::Clipping,
        }
    }

    /// The image of a region or mesh.
    pub fn image(&self) -> Option<&Image> {
        match &self.kind {
            AttachmentKind::Region(Region { image, .. })
            | AttachmentKind::Mesh(Mesh { image, .. }) => Some(image),
            _ => None,
        }
    }

    /// The vertices of anything that can be deformed.
    pub fn vertices(&self) -> Option<&Vertices> {
        match &self.kind {
            AttachmentKind::Mesh(mesh) => Some(&mesh.geometry.vertices),
            AttachmentKind::BoundingBox(vertices)
            | AttachmentKind::Path(PathAttachment { vertices, .. })
            | AttachmentKind::Clipping(Clipping { vertices, .. }) => Some(vertices),
            AttachmentKind::Region(_) | AttachmentKind::Point(_) => None,
        }
    }
}

/// Which atlas regions an attachment shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// The region's name, or a sequence's prefix; the attachment's name unless the file gives another.
    pub path: String,
    /// Numbered frames, in place of one region.
    pub sequence: Option<Sequence>,
}

/// Frames named by a prefix and a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sequence {
    /// How many frames; at least 1.
    pub count: usize,
    /// The first frame's number.
    pub start: i64,
    /// Numbers are padded with zeros to this width.
    pub digits: usize,
    /// The frame shown when no key sets one.
    pub setup: usize,
}

impl Image {
    /// How many regions it needs.
    pub fn frame_count(&self) -> usize {
        self.sequence.map_or(1, |sequence| sequence.count)
    }

    /// The name of one frame's region.
    pub fn region_name(&self, frame: usize) -> String {
        let Some(Sequence { start, digits, .. }) = self.sequence else {
            return self.path.clone();
        };
        format!(
            "{}{:0>digits$}",
            self.path,
            start.saturating_add(frame as i64)
        )
    }
}

/// A rectangle centred on (`x`, `y`) in the space of the slot's bone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// What it shows.
    pub image: Image,
    /// The centre's x.
    pub x: f64,
    /// The centre's y.
    pub y: f64,
    /// Degrees.
    pub rotation: f64,
    /// Multiplies `width`.
    pub scale_x: f64,
    /// Multiplies `height`.
    pub scale_y: f64,
    /// Of the untrimmed image.
    pub width: f64,
    /// Of the untrimmed image.
    pub height: f64,
}

/// A mesh, or a linked mesh with its source's geometry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What it shows.
    pub image: Image,
    /// Shared with every mesh linked to it.
    pub geometry: Arc<MeshGeometry>,
    /// Where a linked mesh has its geometry from.
    pub link: Option<Link>,
    /// The image's width as the editor knew it, or 0.
    pub width: f64,
    /// The image's height as the editor knew it, or 0.
    pub height: f64,
}

/// A linked mesh's tie to its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// A mesh that is not itself linked.
    pub source: AttachmentId,
    /// It follows the source's deform and sequence timelines.
    pub timelines: bool,
}

/// A mesh's shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshGeometry {
    /// Positions and weights.
    pub vertices: Vertices,
    /// For each vertex, a fraction of the untrimmed image, v downwards.
    pub uvs: Vec<[f64; 2]>,
    /// Vertex indices.
    pub triangles: Vec<[u32; 3]>,
    /// This many vertices, from the first, are the outline. It is not checked against their number.
    pub hull: usize,
    /// The editor's edges as written: pairs of doubled vertex indices. They are not checked.
    pub edges: Vec<u32>,
}

/// The positions of an attachment's vertices.
#[derive(Clone, Debug, PartialEq)]
pub enum Vertices {
    /// In the space of the slot's bone.
    Rigid(Vec<[f64; 2]>),
    /// Each a weighted sum over bones.
    Weighted {
        /// Vertex `v` owns `influences[starts[v]..starts[v + 1]]`: one more entry than there are vertices.
        starts: Vec<u32>,
        /// All vertices' influences, in vertex order.
        influences: Vec<Influence>,
    },
}

/// One bone's share of a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// The bone.
    pub bone: BoneId,
    /// The vertex in that bone's space.
    pub position: [f64; 2],
    /// Used as written; a vertex's weights need not sum to 1.
    pub weight: f64,
}

impl Default for Vertices {
    fn default() -> Self {
        Self::Rigid(Vec::new())
    }
}

impl Vertices {
    /// How many vertices there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Rigid(positions) => positions.len(),
            Self::Weighted { starts, .. } => starts.len().saturating_sub(1),
        }
    }

    /// How many numbers a whole deform has: two for each rigid vertex, or for each influence.
    pub fn deform_len(&self) -> usize {
        match self {
            Self::Rigid(positions) => 2 * positions.len(),
            Self::Weighted { influences, .. } => 2 * influences.len(),
        }
    }
}

/// A spline of cubic Beziers.
#[derive(Clone, Debug, PartialEq)]
pub struct PathAttachment {
    /// Three for each knot: in-handle, knot, out-handle.
    pub vertices: Vertices,
    /// The setup length up to the end of each curve.
    pub lengths: Vec<f64>,
    /// A last curve returns to the first knot.
    pub closed: bool,
    /// Distances are measured on the posed curve, not taken from `lengths`.
    pub constant_speed: bool,
}

/// A position and a direction in the space of the slot's bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Its x.
    pub x: f64,
    /// Its y.
    pub y: f64,
    /// Degrees.
    pub rotation: f64,
}

/// A clipping polygon.
#[derive(Clone, Debug, PartialEq)]
pub struct Clipping {
    /// The outline, in either winding.
    pub vertices: Vertices,
    /// The last slot clipped; `None` clips to the end of the skeleton.
    pub end: Option<SlotId>,
    /// The outline's convex hull is used in its place.
    pub convex: bool,
    /// What lies outside the convex hull shows.
    pub inverse: bool,
}
