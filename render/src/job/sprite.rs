//! One mesh, posed and painted, ready for any back end.

use std::sync::{Arc, OnceLock};

use rigfarm_shot::{Blend, Filters};
use smallvec::SmallVec;

use super::{Geometry, Locals, round};
use crate::cpu::{self, Stamp};
use crate::rules::skin;
use crate::{Rect, Rgba};

/// 1 px in a matrix's translation (Q12).
pub(super) const TRANSLATION_ONE: f64 = 4096.0;
/// The largest magnitude of a matrix entry, and of its translation.
pub(super) const ENTRY_LIMITS: [f64; 4] = [
    2_147_483_647.0,
    2_147_483_647.0,
    2_147_483_647.0,
    536_870_912.0,
];

/// For each bone, rows for x, y and depth: three entries scaled to suit the locals, then a translation in Q12 px.
pub(crate) type Matrices = SmallVec<[[[i32; 4]; 3]; 4]>;

/// How a sprite's texels become colour. Both colours are premultiplied by the tint's alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Paint {
    pub tint: Rgba,
    pub dark: Rgba,
    pub blend: Blend,
    pub filters: Filters,
    /// `None` in a flat scene.
    pub surface: Option<Surface>,
}

/// What a solid sprite adds to a flat one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface {
    pub cull_back: bool,
    pub mirrored: bool,
    /// A fragment with at least this alpha is opaque and writes depth, and others are dropped. `None` blends.
    pub cutoff: Option<u8>,
    /// With a cutoff: it writes depth and no colour.
    pub occludes_only: bool,
}

/// A clip: the even-odd interior of `fan`, or the rest.
#[derive(Debug)]
pub(crate) struct Mask {
    pub fan: Sprite,
    pub inverse: bool,
}

/// One draw of a pose, in pixel space and integer formats.
#[derive(Clone, Debug)]
pub struct Sprite {
    pub(crate) part: usize,
    pub(crate) mesh: usize,
    pub(crate) geometry: Arc<Geometry>,
    /// `None` at rest.
    pub(crate) shaped: Option<Arc<Locals>>,
    pub(crate) matrices: Matrices,
    /// Bone space to view space for normals, Q14; empty for an unlit mesh.
    pub(crate) normal_matrices: Vec<[[i32; 3]; 3]>,
    pub(crate) paint: Paint,
    pub(crate) mask: Option<Arc<Mask>>,
    pub(crate) bounds: OnceLock<Rect>,
    /// Looser bounds, if the check of its workload has found them.
    pub(super) reach: Option<Rect>,
    /// Its occluder, made once for all the contexts that it is in.
    pub(super) twin: OnceLock<Option<Arc<Sprite>>>,
    /// A solid sprite's pixels, once the `cpu` back end has kept them. Its clones and its occluder share them.
    pub(crate) stamp: Option<Arc<OnceLock<Option<Stamp>>>>,
}

/// Where one bone alone would put a vertex.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    /// Index into [`Sprite::bones`].
    pub bone: usize,
    /// The bone's share of the vertex.
    pub weight: f64,
    /// In pixels: x, y and, in a solid scene, nearness.
    pub point: [f64; 3],
}

impl Sprite {
    /// Index of the scene part that it shows.
    pub fn part(&self) -> usize {
        self.part
    }

    /// Index of the scene mesh that it shows.
    pub fn mesh(&self) -> usize {
        self.mesh
    }

    /// How it meets what lies beneath.
    pub fn blend(&self) -> Blend {
        self.paint.blend
    }

    /// The scene bones that move it, in ascending order.
    pub fn bones(&self) -> &[usize] {
        &self.geometry.bones
    }

    /// Vertex indices, in drawing order.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.geometry.triangles
    }

    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.geometry.vertex_count()
    }

    /// The anchors whose weighted sum is this vertex; none for a vertex that it does not have.
    pub fn anchors(&self, vertex: usize) -> impl Iterator<Item = Anchor> + '_ {
        let links = if vertex < self.vertex_count() {
            self.geometry.link_range(vertex)
        } else {
            0..0
        };
        links.map(|at| {
            let link = self.geometry.links[at];
            let placed = self.matrices[link.matrix as usize]
                .map(|row| skin::place(row, self.locals().positions[at]));
            Anchor {
                bone: link.matrix as usize,
                weight: f64::from(link.weight) / f64::from(1 << 24),
                point: placed.map(|value| f64::from(value) / TRANSLATION_ONE),
            }
        })
    }

    /// A rectangle that holds every pixel it covers.
    pub fn bounds(&self) -> Rect {
        *self.bounds.get_or_init(|| cpu::bounds(self))
    }

    /// Whether it has a vertex outside a rectangle. Most sprites are cleared without being skinned.
    pub fn reaches_beyond(&self, rect: Rect) -> bool {
        let is_beyond = |bounds: Rect| bounds.join(rect) != rect;
        self.reach().is_none_or(is_beyond) && is_beyond(self.bounds())
    }

    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.shaped.is_none()
    }

    #[inline]
    pub(crate) fn locals(&self) -> &Locals {
        self.shaped.as_deref().unwrap_or(&self.geometry.rest)
    }

    /// What hides all that this hides, and shows nothing. `None` unless it is solid and opaque.
    pub(crate) fn to_occluder(&self) -> Option<Self> {
        let surface = Surface {
            occludes_only: true,
            ..self
                .paint
                .surface
                .filter(|surface| surface.cutoff.is_some())?
        };
        // Light changes no alpha, so it can go unlit.
        Some(Self {
            paint: Paint {
                surface: Some(surface),
                ..self.paint
            },
            normal_matrices: Vec::new(),
            ..self.clone()
        })
    }

    #[inline]
    pub(crate) fn is_occluder(&self) -> bool {
        self.paint
            .surface
            .is_some_and(|surface| surface.occludes_only)
    }

    /// The triangles that take a number where each is tagged. An occluder's never show.
    #[inline]
    pub(crate) fn tagged_triangles(&self) -> usize {
        if self.is_occluder() {
            0
        } else {
            self.triangles().len()
        }
    }

    /// Whether it is the same mesh in the same place and paint, and so gives the same pixels.
    pub fn draws_as(&self, other: &Self) -> bool {
        let is_shaped_alike = std::ptr::eq(self.locals(), other.locals())
            || self.locals().positions == other.locals().positions
                && self.locals().normals == other.locals().normals;
        let is_clipped_alike = || match (&self.mask, &other.mask) {
            (Some(a), Some(b)) => a.inverse == b.inverse && a.fan.draws_as(&b.fan),
            (a, b) => a.is_none() && b.is_none(),
        };
        self.mesh == other.mesh
            && self.matrices == other.matrices
            && self.paint == other.paint
            && is_shaped_alike
            && is_clipped_alike()
    }

    /// The sprite in black, with its alpha as it is.
    pub(crate) fn silhouette(&self) -> Self {
        let paint = Paint {
            tint: [0, 0, 0, self.paint.tint[3]],
            dark: [0; 4],
            ..self.paint
        };
        Self {
            paint,
            twin: OnceLock::new(),
            stamp: self.blank_stamp(),
            ..self.clone()
        }
    }

    /// For a copy that draws otherwise.
    pub(super) fn blank_stamp(&self) -> Option<Arc<OnceLock<Option<Stamp>>>> {
        self.paint.surface.map(|_| Arc::default())
    }

    /// As [`Self::moved`] with one map for all bones, but its clip goes with it.
    pub(super) fn mapped(&self, map: [[f64; 3]; 2]) -> Option<Self> {
        let mut sprite = self.moved(|_| map)?;
        if let Some(mask) = &self.mask {
            sprite.mask = Some(Arc::new(Mask {
                fan: mask.fan.mapped(map)?,
                inverse: mask.inverse,
            }));
        }
        Some(sprite)
    }

    /// The sprite with a map of the pixel plane after each bone: `map(i)` gives the rows `[a, b, x]` and `[c, d, y]`
    /// for entry `i` of [`Self::bones`]. Its clip stays. `None` if the result does not fit the integer formats.
    pub fn moved(&self, map: impl Fn(usize) -> [[f64; 3]; 2]) -> Option<Self> {
        let mut matrices = self.matrices.clone();
        for (bone, matrix) in matrices.iter_mut().enumerate() {
            let [xs, ys, _] = *matrix;
            for (row, [a, b, shift]) in matrix.iter_mut().zip(map(bone)) {
                for column in 0..4 {
                    let offset = if column == 3 {
                        shift * TRANSLATION_ONE
                    } else {
                        0.0
                    };
                    let value = a * f64::from(xs[column]) + b * f64::from(ys[column]) + offset;
                    row[column] = (value.abs() <= ENTRY_LIMITS[column]).then(|| round(value))?;
                }
            }
        }
        Some(Self {
            part: self.part,
            mesh: self.mesh,
            geometry: self.geometry.clone(),
            shaped: self.shaped.clone(),
            matrices,
            normal_matrices: self.normal_matrices.clone(),
            paint: self.paint,
            mask: self.mask.clone(),
            bounds: OnceLock::new(),
            reach: None,
            stamp: self.blank_stamp(),
            twin: OnceLock::new(),
        })
    }
}
