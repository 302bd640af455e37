//! Turns poses into frames. This is the last floating-point step: everything after it is integer.

use std::sync::{Arc, OnceLock};

use rigfarm_shot::{
    Affine, Blend, Clip, Cull, Draw, Filters, Mesh, Opacity, Pose, Scene, Shape, Shot, Space,
    convex_hull,
};

use super::geometry::NORMAL_ONE;
use super::sprite::{ENTRY_LIMITS, Matrices, TRANSLATION_ONE};
use super::{
    Geometry, Locals, Mask, Paint, Sprite, Surface, layering, round, to_byte, to_premultiplied,
};
use crate::{Camera, MAX_FRAME_SIDE, RASTER_RULES, Rect, RenderError, Rgba};

/// Vertices stay within ±this many pixels, so that they fit 24 bits in Q8.
const GUARD_BAND: f64 = 32767.0;
/// Part indices share a word with a pixel's error in an [`crate::ErrorMap`].
const MAX_PARTS: usize = (1 << (32 - crate::error_map::OWNER_SHIFT)) - 1;

/// How frames are drawn, apart from the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// Premultiplied.
    pub background: Rgba,
    /// Draw every blend mode as normal, as rigc does.
    pub normal_blend: bool,
    /// The version of the raster rules to draw by: [`RASTER_RULES`], or the one that stored frames record, to draw
    /// those again bit for bit. Version 1 filters every page linearly, and gives every blend mode its texels' alpha.
    /// Versions 1 and 2 draw no emission, and blended surfaces in the order of the pose.
    pub raster_rules: u32,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            background: [232, 232, 232, 255],
            normal_blend: false,
            raster_rules: RASTER_RULES,
        }
    }
}

/// One picture to draw.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) rect: Rect,
    pub(crate) background: Rgba,
    /// Back to front. Draws that cannot show are left out.
    pub sprites: Vec<Sprite>,
}

impl Frame {
    /// A frame that draws nothing.
    pub fn blank(rect: Rect, background: Rgba) -> Self {
        Self {
            rect,
            background,
            sprites: Vec::new(),
        }
    }

    /// Whether each sprite [draws as](Sprite::draws_as) another frame's.
    pub fn draws_as(&self, other: &Self) -> bool {
        self.sprites.len() == other.sprites.len()
            && self
                .sprites
                .iter()
                .zip(&other.sprites)
                .all(|(a, b)| a.draws_as(b))
    }

    /// The same picture, with what back ends have kept of each sprite that another frame has too.
    pub fn sharing(mut self, other: &Self) -> Self {
        for (own, other) in self.sprites.iter_mut().zip(&other.sprites) {
            let is_lit_alike = own.normal_matrices == other.normal_matrices;
            if own.part == other.part && own.draws_as(other) && is_lit_alike {
                own.clone_from(other);
            }
        }
        self
    }

    /// Its pixels.
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// A frame of the same size and background that draws other sprites.
    pub fn with_sprites(&self, sprites: Vec<Sprite>) -> Self {
        Self {
            rect: self.rect,
            background: self.background,
            sprites,
        }
    }

    /// An area of the picture, with `factor` times as many pixels a side. `None` if the area is empty, or the result
    /// does not fit the integer formats.
    pub fn zoomed(&self, area: Rect, factor: u32) -> Option<Self> {
        let [width, height] =
            [area.width(), area.height()].map(|side| (side as u32).saturating_mul(factor));
        if area.is_empty() || width.max(height) > MAX_FRAME_SIDE {
            return None;
        }
        let scale = f64::from(factor);
        let map = [
            [scale, 0.0, -scale * f64::from(area.left)],
            [0.0, scale, -scale * f64::from(area.top)],
        ];
        let near = self
            .sprites
            .iter()
            .filter(|sprite| sprite.bounds().grown(1).touches(area));
        let sprites = near
            .map(|sprite| sprite.mapped(map))
            .collect::<Option<_>>()?;
        Some(Self {
            rect: Rect::sized(width, height),
            background: self.background,
            sprites,
        })
    }

    /// A rectangle of the frame that holds every pixel drawn.
    pub fn bounds(&self) -> Rect {
        self.sprites
            .iter()
            .map(|sprite| sprite.bounds().meet(self.rect))
            .fold(Rect::default(), Rect::join)
    }
}

/// A scene made ready for drawing. Each mesh is converted when it is first shown.
#[derive(Debug)]
pub struct FrameBuilder {
    scene: Arc<Scene>,
    geometry: Vec<OnceLock<Result<Arc<Geometry>, &'static str>>>,
    fans: Vec<OnceLock<Arc<Geometry>>>,
}

enum Refusal {
    NotFinite,
    OutOfRange(&'static str),
}

/// One pose seen through one camera.
struct PoseInView<'a> {
    builder: &'a FrameBuilder,
    pose: &'a Pose,
    rect: Rect,
    projection: Affine,
    bones: Vec<BoneInView>,
    /// In a solid scene, each bone's map for normals; `None` in a flat one.
    normal_matrices: Option<Vec<[[i32; 3]; 3]>>,
}

/// A bone's space to pixels, with the work done that all its meshes would repeat.
struct BoneInView {
    /// Rows for x, y and depth. What a flat scene lacks is 0.
    linear: [[f64; 3]; 3],
    /// Q12 px.
    shift: [i32; 3],
    /// No entry of `linear` is larger. Infinite if one is not finite, or the shift does not fit its format.
    largest: f64,
    /// Along any axis, in px: how far a local unit goes at most, and how far the origin lies.
    stretch: f64,
    distance: f64,
}

impl BoneInView {
    #[inline(always)]
    fn new<const AXES: usize>(to_pixels: Affine) -> Self {
        let mut bone = Self {
            linear: [[0.0; 3]; 3],
            shift: [0; 3],
            largest: 0.0,
            stretch: 0.0,
            distance: 0.0,
        };
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let mut fits = true;
        for (axis, row) in to_pixels.0[..AXES].iter().enumerate() {
            let shift = row[3] * TRANSLATION_ONE;
            let sizes = row[..AXES].iter().map(|entry| entry.abs());
            let stretch: f64 = sizes.clone().sum();
            fits &= shift.abs() <= ENTRY_LIMITS[3] && !stretch.is_nan();
            bone.linear[axis][..AXES].copy_from_slice(&row[..AXES]);
            bone.shift[axis] = round(shift);
            bone.largest = sizes.fold(bone.largest, larger);
            bone.stretch = larger(bone.stretch, stretch);
            bone.distance = larger(bone.distance, row[3].abs());
        }
        if !fits {
            bone.largest = f64::INFINITY;
        }
        bone
    }
}

/// What a quick bound says of a mesh's place.
struct Range {
    /// Its matrices fit their formats.
    is_representable: bool,
    /// Its vertices lie within the guard band.
    is_near: bool,
}

impl FrameBuilder {
    /// Prepares a Shot's scene.
    pub fn new(shot: &Shot) -> Self {
        Self::of_scene(shot.scene().clone())
    }

    /// Every index in the scene must be in range, as [`Shot::new`] makes sure.
    pub(crate) fn of_scene(scene: Arc<Scene>) -> Self {
        Self {
            geometry: vec![OnceLock::new(); scene.meshes.len()],
            fans: vec![OnceLock::new(); scene.meshes.len()],
            scene,
        }
    }

    /// Converts a pose.
    ///
    /// # Errors
    /// If a drawn part is not finite, or shows in the frame and also reaches over 32,767 px from it.
    pub fn frame(&self, pose: &Pose, camera: &Camera, style: Style) -> Result<Frame, RenderError> {
        let rect = camera.viewport.validated()?.rect();
        if !fits_scene(&self.scene, pose) {
            return Err(RenderError::PoseMismatch);
        }
        let projection = self.projection(pose, camera);
        let normal_matrices = || {
            let view = camera.view.rotation();
            let in_view = pose.bones.iter().map(|bone| view.after(bone));
            in_view.map(|bone| normal_matrix(&bone)).collect()
        };
        let to_pixels = pose.bones.iter().map(|bone| projection.after(bone));
        let in_view = PoseInView {
            builder: self,
            pose,
            rect,
            projection,
            bones: match self.scene.space {
                Space::Flat => to_pixels.map(BoneInView::new::<2>).collect(),
                Space::Solid => to_pixels.map(BoneInView::new::<3>).collect(),
            },
            normal_matrices: (self.scene.space == Space::Solid).then(normal_matrices),
        };
        let mut masks = vec![None; pose.clips.len()];
        let mut sprites = Vec::with_capacity(pose.draws.len());
        for draw in &pose.draws {
            let part = || self.scene.parts[draw.part].name.clone();
            let added = in_view.add_sprite(draw, style, &mut masks, &mut sprites);
            added.map_err(|refusal| match refusal {
                Refusal::NotFinite => RenderError::NotFinite { part: part() },
                Refusal::OutOfRange(reason) => RenderError::OutOfRange {
                    part: part(),
                    reason,
                },
            })?;
        }
        if self.scene.space == Space::Solid && style.raster_rules >= 3 {
            sprites = layering::by_depth(sprites, &self.scene);
        }
        Ok(Frame {
            rect,
            background: style.background,
            sprites,
        })
    }

    /// Depth is counted from the first vertex drawn, so that a scene far from the origin still fits.
    fn projection(&self, pose: &Pose, camera: &Camera) -> Affine {
        let mut projection = camera.projection();
        let first_vertex = |draw: &Draw| {
            pose.world_vertices(&self.scene.meshes[draw.mesh], draw.shape)
                .next()
        };
        match self.scene.space {
            Space::Flat => projection.0[2] = [0.0; 4],
            Space::Solid => {
                let depth = pose
                    .draws
                    .iter()
                    .find_map(first_vertex)
                    .map(|vertex| projection.point(vertex)[2]);
                projection.0[2][3] -= depth.filter(|depth| depth.is_finite()).unwrap_or(0.0);
            }
        }
        projection
    }

    fn geometry(&self, mesh: usize) -> Result<Arc<Geometry>, Refusal> {
        let convert = || Geometry::new(&self.scene, &self.scene.meshes[mesh]).map(Arc::new);
        self.geometry[mesh]
            .get_or_init(convert)
            .clone()
            .map_err(Refusal::OutOfRange)
    }
}

/// Whether every index in the pose is in range.
pub(crate) fn fits_scene(scene: &Scene, pose: &Pose) -> bool {
    let holds = |mesh: usize, shape| {
        scene
            .meshes
            .get(mesh)
            .is_some_and(|mesh| pose.holds(mesh, shape))
    };
    let draw_fits = |draw: &Draw| {
        draw.part < scene.parts.len().min(MAX_PARTS)
            && draw.clip.is_none_or(|clip| clip < pose.clips.len())
            && holds(draw.mesh, draw.shape)
    };
    pose.bones.len() >= scene.bones.len()
        && pose.draws.iter().all(draw_fits)
        && pose.clips.iter().all(|clip| holds(clip.mesh, clip.shape))
}

impl PoseInView<'_> {
    /// Adds nothing for a draw that cannot show. A sprite is large, so it is finished where it lies.
    fn add_sprite(
        &self,
        draw: &Draw,
        style: Style,
        masks: &mut [Option<Arc<Mask>>],
        sprites: &mut Vec<Sprite>,
    ) -> Result<(), Refusal> {
        if !draw.has_finite_colours() {
            return Err(Refusal::NotFinite);
        }
        let mesh = &self.builder.scene.meshes[draw.mesh];
        let paint = self.paint(draw, mesh, style);
        let is_glow = mesh.opacity == Opacity::Glow;
        if paint.tint[3] == 0 || mesh.triangles.is_empty() || (is_glow && style.raster_rules < 3) {
            return Ok(());
        }
        let geometry = self.builder.geometry(draw.mesh)?;
        let Some(sprite) = self.place(geometry, mesh, draw.shape, paint, sprites)? else {
            return Ok(());
        };
        sprite.part = draw.part;
        sprite.mesh = draw.mesh;
        if is_glow {
            layering::lift(sprite);
        }
        if let Some(clip) = draw.clip {
            if masks[clip].is_none() {
                masks[clip] = Some(Arc::new(self.mask(&self.pose.clips[clip], sprite)?));
            }
            sprite.mask.clone_from(&masks[clip]);
        }
        Ok(())
    }

    fn paint(&self, draw: &Draw, mesh: &Mesh, style: Style) -> Paint {
        let cutoff = match mesh.opacity {
            Opacity::Blend | Opacity::Glow => None,
            Opacity::Cutoff(alpha) => Some(to_byte(alpha.into())),
        };
        let surface = self.normal_matrices.as_ref().map(|_| Surface {
            cull_back: mesh.cull == Cull::Back,
            mirrored: draw.mirrored,
            cutoff,
            occludes_only: false,
        });
        let [r, g, b, a] = draw.tint;
        let [dark_r, dark_g, dark_b] = draw.dark;
        let alpha = if surface.is_some() && cutoff == Some(0) {
            1.0
        } else {
            a
        };
        let (tint, [dark_r, dark_g, dark_b, _]) = match draw.is_untinted() {
            true => ([u8::MAX; 4], [0; 4]),
            false => (
                to_premultiplied([r, g, b, alpha]),
                to_premultiplied([dark_r, dark_g, dark_b, alpha]),
            ),
        };
        Paint {
            tint,
            dark: [dark_r, dark_g, dark_b, 0],
            blend: match mesh.opacity {
                Opacity::Glow => Blend::Screen,
                _ if style.normal_blend => Blend::Normal,
                _ => draw.blend,
            },
            filters: if style.raster_rules >= 2 {
                mesh.filters
            } else {
                Filters::LINEAR
            },
            surface,
        }
    }

    fn mask(&self, clip: &Clip, clipped: &Sprite) -> Result<Mask, Refusal> {
        let mesh = &self.builder.scene.meshes[clip.mesh];
        let geometry = self.builder.geometry(clip.mesh)?;
        let fan = if clip.convex || clip.inverse {
            let points: Vec<[f64; 2]> = self
                .pose
                .world_vertices(mesh, clip.shape)
                .map(|[x, y, _]| [x, y])
                .collect();
            Arc::new(geometry.fan(&convex_hull(&points)))
        } else {
            let whole = || Arc::new(geometry.fan(&Vec::from_iter(0..mesh.vertex_count() as u32)));
            self.builder.fans[clip.mesh].get_or_init(whole).clone()
        };
        let paint = Paint {
            surface: None,
            ..clipped.paint
        };
        let nothing = || Sprite {
            geometry: Arc::new(clipped.geometry.fan(&[])),
            paint,
            ..clipped.clone()
        };
        let mut placed = Vec::new();
        self.place(fan, mesh, clip.shape, paint, &mut placed)?;
        Ok(Mask {
            fan: placed.pop().unwrap_or_else(nothing),
            inverse: clip.inverse,
        })
    }

    /// Adds a sprite, unless its mesh is far outside the frame.
    #[inline(always)]
    fn place<'s>(
        &self,
        geometry: Arc<Geometry>,
        mesh: &Mesh,
        shape: Shape,
        paint: Paint,
        sprites: &'s mut Vec<Sprite>,
    ) -> Result<Option<&'s mut Sprite>, Refusal> {
        let shaped = match shape {
            Shape::Rest => None,
            _ => {
                let bones = geometry.bones.len();
                let locals = Locals::new(mesh, &geometry.links, bones, self.pose, shape);
                Some(Arc::new(locals.ok_or(Refusal::NotFinite)?))
            }
        };
        let blank = || Sprite {
            part: 0,
            mesh: 0,
            geometry,
            shaped,
            matrices: Matrices::new(),
            normal_matrices: Vec::new(),
            stamp: paint.surface.map(|_| Arc::default()),
            paint,
            mask: None,
            bounds: OnceLock::new(),
            reach: None,
            twin: OnceLock::new(),
        };
        sprites.extend(std::iter::once_with(blank));
        let last = sprites.len() - 1;
        let sprite = &mut sprites[last];
        let Range {
            is_representable,
            is_near,
        } = match self.normal_matrices {
            Some(_) => self.quantise::<3>(sprite),
            None => self.quantise::<2>(sprite),
        };
        if let Some(all) = &self.normal_matrices
            && !sprite.locals().normals.is_empty()
        {
            sprite.normal_matrices = sprite.bones().iter().map(|&bone| all[bone]).collect();
        }
        let is_cleared = is_representable && is_near;
        if !is_cleared && !self.judge_far_mesh(mesh, shape, is_representable)? {
            sprites.pop();
            return Ok(None);
        }
        Ok(sprites.last_mut())
    }

    /// Adds each bone's matrix, with its first `AXES` rows filled.
    #[inline(always)]
    fn quantise<const AXES: usize>(&self, sprite: &mut Sprite) -> Range {
        let geometry = &*sprite.geometry;
        let locals = sprite.shaped.as_ref().unwrap_or(&geometry.rest);
        sprite.matrices.reserve_exact(geometry.bones.len());
        let mut range = Range {
            is_representable: true,
            is_near: true,
        };
        for (&bone, &(largest, unit)) in geometry.bones.iter().zip(&locals.scales) {
            let bone = &self.bones[bone];
            let farthest = bone.stretch * largest + bone.distance;
            range.is_representable &= bone.largest * unit <= ENTRY_LIMITS[0];
            range.is_near &= farthest * geometry.heaviest < GUARD_BAND;
            let mut matrix = [[0; 4]; 3];
            for (axis, row) in matrix[..AXES].iter_mut().enumerate() {
                for (entry, value) in row.iter_mut().zip(&bone.linear[axis][..AXES]) {
                    *entry = round(value * unit);
                }
                row[3] = bone.shift[axis];
            }
            sprite.matrices.push(matrix);
        }
        range
    }

    /// Looks at each vertex of a mesh that the quick bound could not clear: true to draw it, false to leave it out.
    fn judge_far_mesh(
        &self,
        mesh: &Mesh,
        shape: Shape,
        representable: bool,
    ) -> Result<bool, Refusal> {
        let points: Vec<[f64; 3]> = self
            .pose
            .world_vertices(mesh, shape)
            .map(|at| self.projection.point(at))
            .collect();
        if !points.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Refusal::NotFinite);
        }
        if representable
            && points
                .as_flattened()
                .iter()
                .all(|value| value.abs() < GUARD_BAND)
        {
            return Ok(true);
        }
        let beyond = |axis: usize, side: i32| {
            points.iter().all(|point| point[axis] < 0.0)
                || points.iter().all(|point| point[axis] > f64::from(side))
        };
        if beyond(0, self.rect.right) || beyond(1, self.rect.bottom) {
            return Ok(false);
        }
        Err(Refusal::OutOfRange(
            "it crosses the frame and reaches over 32,767 px beyond it; use a wider viewport",
        ))
    }
}

/// The map for normals, scaled so that a rotation has unit rows.
fn normal_matrix(bone: &Affine) -> [[i32; 3]; 3] {
    let cofactors = bone.cofactors();
    let size = (cofactors
        .as_flattened()
        .iter()
        .map(|value| value * value)
        .sum::<f64>()
        / 3.0)
        .sqrt();
    let unit = NORMAL_ONE.copysign(bone.determinant()) / size;
    if unit.is_normal() {
        cofactors.map(|row| row.map(|value| round(value * unit)))
    } else {
        [[0; 3]; 3]
    }
}
