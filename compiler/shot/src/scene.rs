//! The half of a Shot that does not change.

use std::sync::Arc;

use crate::{Choice, Page};

/// Pages, meshes, bones and parts. Poses refer to them by index.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Whether depth and light apply.
    pub space: Space,
    /// The textures.
    pub pages: Vec<Arc<Page>>,
    /// Everything a pose may draw or clip with.
    pub meshes: Vec<Mesh>,
    /// The bone tree. A parent may come after its child.
    pub bones: Vec<Bone>,
    /// What reports name: Spine's slots, or the surface that one joint dominates.
    pub parts: Vec<Part>,
}

/// How draws cover one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// Later draws cover earlier ones; z is ignored.
    #[default]
    Flat,
    /// Nearer surfaces cover farther ones, and meshes with normals are lit.
    Solid,
}

/// One node of the bone tree.
#[derive(Clone, Debug, Default)]
pub struct Bone {
    /// The author's name for it.
    pub name: String,
    /// Index of the parent, or `None` for a root.
    pub parent: Option<usize>,
    /// The name of a constraint that moves this bone, if any does.
    pub driver: Option<String>,
    /// The name of a constraint that follows this bone, if any does.
    pub steers: Option<String>,
    /// A spring moves it, so its place depends on earlier frames.
    pub is_sprung: bool,
}

/// A named piece of the picture.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// The author's name for it.
    pub name: String,
    /// Index of the bone it hangs from.
    pub bone: usize,
    /// What it could show in a flat scene, whether or not any pose does.
    pub choices: Vec<Choice>,
}

/// One bone's share of a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// Index of the bone.
    pub bone: u32,
    /// Used as written; a vertex's weights need not sum to 1.
    pub weight: f32,
    /// The vertex in that bone's space.
    pub position: [f64; 3],
}

/// A morph target, as changes to each influence in that influence's space.
#[derive(Clone, Debug, Default)]
pub struct Morph {
    /// One for each influence.
    pub positions: Vec<[f32; 3]>,
    /// One for each influence, or none.
    pub normals: Vec<[f32; 3]>,
}

/// Which side of a solid triangle is left out. The front is the counter-clockwise side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Both sides are drawn.
    #[default]
    None,
    /// Only the front is drawn.
    Back,
}

/// What a solid mesh's alpha means. Flat meshes always blend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Opacity {
    /// It blends over what lies behind it, and hides only what lies behind its opaque texels.
    #[default]
    Blend,
    /// Opaque where alpha is at least this (0 to 1), absent elsewhere. 0 makes the whole mesh opaque.
    Cutoff(f32),
    /// Light that another mesh of the same triangles gives off. It is screened over that mesh, and hides nothing.
    Glow,
}

/// How texels become a pixel's colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The four texels around the pixel's centre are mixed.
    #[default]
    Linear,
    /// The texel under the pixel's centre is taken as it is.
    Nearest,
}

/// A mesh's filters, chosen for each triangle by the size that it is drawn at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filters {
    /// Where a step of one pixel passes over more than one texel.
    pub minify: Filter,
    /// At the page's own size, or larger.
    pub magnify: Filter,
}

impl Filters {
    /// Linear at every size.
    pub const LINEAR: Self = Self {
        minify: Filter::Linear,
        magnify: Filter::Linear,
    };
}

/// Triangles bound to bones, or the outline of a clip.
///
/// A vertex lies at Σ weight · bone · position over its influences, so an unweighted one has a single influence of
/// weight 1. Each frame of a Spine sequence is a mesh of its own.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The attachment's or primitive's name.
    pub name: String,
    /// Index of the page; `None` draws as if on a white one.
    pub page: Option<usize>,
    /// Vertex `v` owns `influences[starts[v]..starts[v + 1]]`: one more entry than there are vertices.
    pub starts: Vec<u32>,
    /// All vertices' influences, in vertex order.
    pub influences: Vec<Influence>,
    /// Position on the page, 0 to 1 with v downwards, for each vertex; empty without a page.
    pub uvs: Vec<[f32; 2]>,
    /// Whether u and v outside 0 to 1 wrap round the page, rather than stop at its edge.
    pub repeat: [bool; 2],
    /// How its page is sampled.
    pub filters: Filters,
    /// Vertex indices; empty for a clip outline.
    pub triangles: Vec<[u32; 3]>,
    /// A unit normal for each influence, in its bone's space; empty for an unlit mesh.
    pub normals: Vec<[f32; 3]>,
    /// Straight RGBA, 0 to 1, multiplying each vertex of a solid mesh; may be empty.
    pub colors: Vec<[f32; 4]>,
    /// Morph targets, weighted by [`crate::Shape::Morphed`].
    pub morphs: Vec<Morph>,
    /// Which side is left out, in a solid scene.
    pub cull: Cull,
    /// What alpha means, in a solid scene.
    pub opacity: Opacity,
}

impl Mesh {
    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    /// Which entries of `influences` belong to a vertex.
    #[inline]
    pub fn influence_range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.starts[vertex] as usize..self.starts[vertex + 1] as usize
    }

    fn problem(&self, scene: &Scene) -> Option<&'static str> {
        let vertices = self.vertex_count();
        let influences = self.influences.len();
        let none_or = |length: usize, expected: usize| length == 0 || length == expected;
        let morph_fits = |morph: &Morph| {
            morph.positions.len() == influences && none_or(morph.normals.len(), influences)
        };
        let finite = |one: &Influence| {
            one.weight.is_finite() && one.position.iter().all(|value| value.is_finite())
        };
        let last = self.starts.last().map_or(0, |&end| end as usize);
        [
            (
                self.starts.is_sorted() && last == influences,
                "its influences are not split among its vertices",
            ),
            (
                self.influences
                    .iter()
                    .all(|one| (one.bone as usize) < scene.bones.len()),
                "it names a missing bone",
            ),
            (
                self.influences.iter().all(finite),
                "a vertex or weight is not a finite number",
            ),
            (
                self.page.is_none_or(|page| page < scene.pages.len()),
                "it names a missing page",
            ),
            (
                self.page.is_none() || self.uvs.len() == vertices,
                "it needs one UV a vertex",
            ),
            (
                self.uvs
                    .as_flattened()
                    .iter()
                    .all(|value| value.is_finite()),
                "a UV is not a finite number",
            ),
            (
                self.triangles
                    .as_flattened()
                    .iter()
                    .all(|&at| (at as usize) < vertices),
                "it names a missing vertex",
            ),
            (
                none_or(self.normals.len(), influences),
                "it needs one normal an influence, or none",
            ),
            (
                none_or(self.colors.len(), vertices),
                "it needs one colour a vertex, or none",
            ),
            (
                self.morphs.iter().all(morph_fits),
                "a morph needs one offset an influence",
            ),
        ]
        .into_iter()
        .find_map(|(holds, problem)| (!holds).then_some(problem))
    }
}

/// A scene that contradicts itself.
#[derive(Debug, thiserror::Error)]
#[error("{kind} {name:?} cannot be drawn: {problem}")]
pub struct SceneError {
    kind: &'static str,
    name: String,
    problem: &'static str,
}

impl Scene {
    /// A bone and its ancestors, nearest first.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(bone), |&child| self.bones.get(child)?.parent)
    }

    /// Whether `bone` is `top`, or hangs below it.
    pub fn descends_from(&self, bone: usize, top: usize) -> bool {
        self.lineage(bone).any(|above| above == top)
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        let refuse = |kind, name: &str, problem| {
            Err(SceneError {
                kind,
                name: name.to_owned(),
                problem,
            })
        };
        let count = self.bones.len();
        let mut rooted = vec![false; count];
        for (index, bone) in self.bones.iter().enumerate() {
            let unproven = |&at: &usize| rooted.get(at) != Some(&true);
            let path: Vec<usize> = self
                .lineage(index)
                .take_while(unproven)
                .take(count + 1)
                .collect();
            if path.len() > count || path.iter().any(|&at| at >= count) {
                return refuse("bone", &bone.name, "its parents do not lead to a root");
            }
            path.into_iter().for_each(|at| rooted[at] = true);
        }
        let dangles = |part: &&Part| {
            part.bone >= count
                || part
                    .choices
                    .iter()
                    .any(|choice| choice.mesh >= self.meshes.len())
        };
        if let Some(part) = self.parts.iter().find(dangles) {
            return refuse("part", &part.name, "it names a missing bone or mesh");
        }
        self.meshes.iter().try_for_each(|mesh| {
            mesh.problem(self)
                .map_or(Ok(()), |why| refuse("mesh", &mesh.name, why))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_of_bones_is_refused() {
        let bone = |parent| Bone {
            name: "hip".into(),
            parent: Some(parent),
            ..Bone::default()
        };
        let scene = Scene {
            bones: vec![bone(1), bone(0)],
            ..Scene::default()
        };
        assert!(
            scene
                .validate()
                .unwrap_err()
                .to_string()
                .contains("do not lead to a root")
        );
    }

    #[test]
    fn a_triangle_on_missing_vertices_is_refused_by_mesh_name() {
        let mesh = Mesh {
            name: "cape".into(),
            triangles: vec![[0, 1, 2]],
            ..Mesh::default()
        };
        let error = Scene {
            meshes: vec![mesh],
            ..Scene::default()
        }
        .validate()
        .unwrap_err();
        assert_eq!(
            error.to_string(),
            "mesh \"cape\" cannot be drawn: it names a missing vertex"
        );
    }
}
