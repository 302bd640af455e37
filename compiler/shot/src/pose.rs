//! One instant of a Shot.

use crate::{Affine, Mesh, Scene};

/// Bone matrices and an ordered draw list. Sources refill one `Pose`, so streaming allocates nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Bone space to world space, for every bone of the scene.
    pub bones: Vec<Affine>,
    /// Back to front. In a solid scene opaque draws come first, then their glows, and then blended draws in any order.
    pub draws: Vec<Draw>,
    /// The clips that draws refer to.
    pub clips: Vec<Clip>,
    /// The numbers that [`Shape`]s point into.
    pub shapes: Vec<f64>,
}

/// How a draw's colour meets what lies beneath.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// Covers it by its alpha.
    #[default]
    Normal,
    /// Adds to it.
    Additive,
    /// Darkens it.
    Multiply,
    /// Lightens it.
    Screen,
}

/// How a mesh differs from its rest shape, before skinning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Not at all.
    #[default]
    Rest,
    /// By an (x, y) offset for each influence, starting at this index of [`Pose::shapes`].
    Deformed(usize),
    /// By a weight for each morph target, starting at this index of [`Pose::shapes`].
    Morphed(usize),
}

/// One mesh to draw. Several draws may belong to one part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    /// Index of the part it shows.
    pub part: usize,
    /// Index of the mesh.
    pub mesh: usize,
    /// Its deform or morph.
    pub shape: Shape,
    /// Straight RGBA, 0 to 1, that white texels take.
    pub tint: [f64; 4],
    /// The RGB that black texels take.
    pub dark: [f64; 3],
    /// The blend mode.
    pub blend: Blend,
    /// Index into [`Pose::clips`].
    pub clip: Option<usize>,
    /// The mesh hangs from a mirrored node, so its front is the clockwise side.
    pub mirrored: bool,
}

impl Draw {
    /// A mesh at rest: untinted, unclipped and blended normally.
    pub fn new(part: usize, mesh: usize) -> Self {
        let shape = Shape::Rest;
        let blend = Blend::Normal;
        Self {
            part,
            mesh,
            shape,
            tint: [1.0; 4],
            dark: [0.0; 3],
            blend,
            clip: None,
            mirrored: false,
        }
    }

    /// Whether its texels show as they are, as most do.
    #[inline]
    pub fn is_untinted(&self) -> bool {
        (self.tint == [1.0; 4]) & (self.dark == [0.0; 3])
    }

    /// Whether it can be painted.
    #[inline]
    pub fn has_finite_colours(&self) -> bool {
        all_finite(&self.tint) & all_finite(&self.dark)
    }
}

/// Only a finite number times 0 is 0. With no early exit, the loop is vectorised.
#[inline]
pub(crate) fn all_finite(numbers: &[f64]) -> bool {
    numbers
        .iter()
        .fold(true, |all, one| all & (one * 0.0 == 0.0))
}

/// A polygon that limits where draws show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// Index of the part at which it starts.
    pub part: usize,
    /// Index of the mesh whose vertices, in order, are the outline.
    pub mesh: usize,
    /// The outline's deform.
    pub shape: Shape,
    /// The outline's convex hull is used in its place.
    pub convex: bool,
    /// What lies outside the convex hull shows.
    pub inverse: bool,
}

impl Pose {
    /// A bone's transform in its parent's space, after constraints. `None` under a parent of zero size.
    pub fn local(&self, scene: &Scene, bone: usize) -> Option<Affine> {
        let world = self.bones.get(bone)?;
        match scene.bones.get(bone)?.parent {
            Some(parent) => Some(self.bones.get(parent)?.inverse()?.after(world)),
            None => Some(*world),
        }
    }

    /// Takes out each draw that an infinite or undefined number reaches, as a GPU drops such triangles, and returns
    /// their parts. Bones that are not finite are shrunk to the origin, so that no such number goes further.
    pub fn leave_out_non_finite(&mut self, scene: &Scene) -> Vec<usize> {
        let is_sound = self.bones.iter().all(Affine::is_finite)
            && all_finite(&self.shapes)
            && self.draws.iter().all(Draw::has_finite_colours);
        if is_sound || self.bones.len() < scene.bones.len() {
            return Vec::new();
        }
        let draws = std::mem::take(&mut self.draws);
        let (kept, left_out): (Vec<Draw>, Vec<Draw>) = draws
            .into_iter()
            .partition(|draw| self.is_finite_draw(scene, draw));
        self.draws = kept;
        for bone in self.bones.iter_mut().filter(|bone| !bone.is_finite()) {
            *bone = Affine([[0.0; 4]; 3]);
        }
        left_out.iter().map(|draw| draw.part).collect()
    }

    fn is_finite_draw(&self, scene: &Scene, draw: &Draw) -> bool {
        let clip = draw.clip.and_then(|clip| self.clips.get(clip));
        draw.has_finite_colours()
            && self.is_finite_mesh(scene, draw.mesh, draw.shape)
            && clip.is_none_or(|clip| self.is_finite_mesh(scene, clip.mesh, clip.shape))
    }

    /// A mesh that does not fit the pose counts as finite, and is refused by whoever draws it.
    fn is_finite_mesh(&self, scene: &Scene, mesh: usize, shape: Shape) -> bool {
        let mesh = scene
            .meshes
            .get(mesh)
            .filter(|mesh| self.holds(mesh, shape));
        mesh.is_none_or(|mesh| {
            self.world_vertices(mesh, shape)
                .all(|point| all_finite(&point))
        })
    }

    /// Whether this pose holds all the numbers that `shape` needs for `mesh`.
    pub fn holds(&self, mesh: &Mesh, shape: Shape) -> bool {
        let room = |start: usize| self.shapes.len().checked_sub(start);
        match shape {
            Shape::Rest => true,
            Shape::Deformed(start) => room(start) >= Some(2 * mesh.influences.len()),
            Shape::Morphed(start) => room(start) >= Some(mesh.morphs.len()),
        }
    }

    /// One influence's position in its bone's space, with the shape applied. The pose must [hold](Self::holds) it.
    #[inline]
    pub fn shaped_position(&self, mesh: &Mesh, shape: Shape, influence: usize) -> [f64; 3] {
        let [x, y, z] = mesh.influences[influence].position;
        match shape {
            Shape::Rest => [x, y, z],
            Shape::Deformed(start) => [
                x + self.shapes[start + 2 * influence],
                y + self.shapes[start + 2 * influence + 1],
                z,
            ],
            Shape::Morphed(start) => {
                mesh.morphs
                    .iter()
                    .zip(&self.shapes[start..])
                    .fold([x, y, z], |sum, (morph, w)| {
                        std::array::from_fn(|axis| {
                            sum[axis] + w * f64::from(morph.positions[influence][axis])
                        })
                    })
            }
        }
    }

    /// The world position of each vertex. The pose must [hold](Self::holds) the shape, and a matrix for every bone.
    pub fn world_vertices<'a>(
        &'a self,
        mesh: &'a Mesh,
        shape: Shape,
    ) -> impl Iterator<Item = [f64; 3]> + 'a {
        (0..mesh.vertex_count()).map(move |vertex| self.world_vertex(mesh, shape, vertex))
    }

    /// One of [`Self::world_vertices`].
    #[inline]
    pub fn world_vertex(&self, mesh: &Mesh, shape: Shape, vertex: usize) -> [f64; 3] {
        mesh.influence_range(vertex).fold([0.0; 3], |sum, at| {
            let influence = &mesh.influences[at];
            let [x, y, z] =
                self.bones[influence.bone as usize].point(self.shaped_position(mesh, shape, at));
            let weight = f64::from(influence.weight);
            [
                sum[0] + weight * x,
                sum[1] + weight * y,
                sum[2] + weight * z,
            ]
        })
    }
}
