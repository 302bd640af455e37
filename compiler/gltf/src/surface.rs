//! Cutting a primitive into the surfaces that single joints dominate.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3};
use rigfarm_shot::{Influence, Mesh, Morph, Opacity};

use crate::material::Look;
use crate::mesh::vector_at;
use crate::model::Placed;

/// The triangles of one primitive that one node moves most.
pub struct Surface {
    pub node: usize,
    /// The node's inverse bind matrix is a reflection.
    pub bound_mirrored: bool,
    pub mesh: Mesh,
}

/// The way from a mesh's space into one node's.
struct Bind {
    node: usize,
    points: DAffine3,
    /// The inverse transpose, up to a positive factor.
    normals: DMat3,
}

impl Bind {
    fn new(node: usize, points: DAffine3) -> Self {
        let DMat3 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = points.matrix3;
        let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * points.matrix3.determinant().signum();
        Self {
            node,
            points,
            normals,
        }
    }
}

/// A normal, and its change under each morph target.
struct Facing {
    rest: DVec3,
    changes: Vec<DVec3>,
}

struct Cutter<'a> {
    placed: Placed<'a>,
    look: &'a Look,
    binds: Vec<Bind>,
    /// (index into `binds`, weight) for the vertex last looked at.
    shares: Vec<(usize, f64)>,
}

/// A rigid primitive is one surface, on its own node.
pub fn surfaces(placed: Placed<'_>, look: &Look) -> Vec<Surface> {
    let binds = match placed.skin {
        Some(skin) => skin
            .joints
            .iter()
            .zip(&skin.inverse_binds)
            .map(|(&node, &bind)| Bind::new(node, bind))
            .collect(),
        None => vec![Bind::new(placed.node, DAffine3::IDENTITY)],
    };
    let mut cutter = Cutter {
        placed,
        look,
        binds,
        shares: vec![(0, 1.0)],
    };
    let mut groups = BTreeMap::<usize, Vec<[u32; 3]>>::new();
    for &triangle in &placed.primitive.triangles {
        groups
            .entry(cutter.dominant(triangle))
            .or_default()
            .push(triangle);
    }
    let cut = |(joint, triangles): (usize, Vec<[u32; 3]>)| {
        let Bind { node, points, .. } = cutter.binds[joint];
        Surface {
            node,
            bound_mirrored: points.matrix3.determinant() < 0.0,
            mesh: cutter.mesh(&triangles),
        }
    };
    groups.into_iter().map(cut).collect()
}

impl Cutter<'_> {
    fn look_at(&mut self, vertex: u32) {
        if self.placed.skin.is_some() {
            self.placed
                .primitive
                .shares(vertex as usize, usize::MAX, &mut self.shares);
        }
    }

    /// The joint with the most weight over a triangle's corners; of equals, the first in the skin.
    fn dominant(&mut self, triangle: [u32; 3]) -> usize {
        let mut totals: Vec<(usize, f64)> = Vec::new();
        for vertex in triangle {
            self.look_at(vertex);
            for &(joint, weight) in &self.shares {
                match totals.iter_mut().find(|total| total.0 == joint) {
                    Some(total) => total.1 += weight,
                    None => totals.push((joint, weight)),
                }
            }
        }
        totals
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
            .map_or(0, |total| total.0)
    }

    fn mesh(&mut self, triangles: &[[u32; 3]]) -> Mesh {
        let Placed {
            mesh: whole,
            index,
            primitive,
            ..
        } = self.placed;
        let look = self.look;
        let mut mesh = Mesh {
            name: if whole.primitives.len() == 1 {
                whole.name.clone()
            } else {
                format!("{}#{index}", whole.name)
            },
            page: look.texture.as_ref().map(|texture| texture.page),
            repeat: look
                .texture
                .as_ref()
                .map_or([false; 2], |texture| texture.mapping.repeat),
            filters: look
                .texture
                .as_ref()
                .map(|texture| texture.filters)
                .unwrap_or_default(),
            starts: vec![0],
            morphs: vec![Morph::default(); primitive.targets.len()],
            cull: look.cull,
            opacity: look.opacity,
            ..Mesh::default()
        };
        let mut copies = BTreeMap::new();
        for &triangle in triangles {
            // Without normals glTF asks for flat shading, so no corner is shared.
            let corners = if look.lit && primitive.normals.is_empty() {
                let facing = self.flat_facing(triangle);
                triangle.map(|vertex| self.push_vertex(&mut mesh, vertex, Some(&facing)))
            } else {
                triangle.map(|vertex| {
                    *copies.entry(vertex).or_insert_with(|| {
                        let facing = look.lit.then(|| self.smooth_facing(vertex as usize));
                        self.push_vertex(&mut mesh, vertex, facing.as_ref())
                    })
                })
            };
            mesh.triangles.push(corners);
        }
        mesh
    }

    fn smooth_facing(&self, vertex: usize) -> Facing {
        let primitive = self.placed.primitive;
        let changes = primitive
            .targets
            .iter()
            .map(|target| vector_at(&target.normals, vertex))
            .collect();
        Facing {
            rest: vector_at(&primitive.normals, vertex),
            changes,
        }
    }

    fn flat_facing(&self, triangle: [u32; 3]) -> Facing {
        let primitive = self.placed.primitive;
        let normal = |moves: &[[f32; 3]]| {
            let [a, b, c] = triangle.map(|at| {
                vector_at(&primitive.positions, at as usize) + vector_at(moves, at as usize)
            });
            (b - a).cross(c - a).normalize_or_zero()
        };
        let rest = normal(&[]);
        Facing {
            rest,
            changes: primitive
                .targets
                .iter()
                .map(|target| normal(&target.positions) - rest)
                .collect(),
        }
    }

    fn push_vertex(&mut self, mesh: &mut Mesh, vertex: u32, facing: Option<&Facing>) -> u32 {
        self.look_at(vertex);
        let primitive = self.placed.primitive;
        let vertex = vertex as usize;
        let narrow = |vector: DVec3| vector.to_array().map(|x| x as f32);
        for &(joint, weight) in &self.shares {
            let bind = &self.binds[joint];
            let position = bind
                .points
                .transform_point3(vector_at(&primitive.positions, vertex))
                .to_array();
            mesh.influences.push(Influence {
                bone: bind.node as u32,
                weight: weight as f32,
                position,
            });
            for (morph, target) in mesh.morphs.iter_mut().zip(&primitive.targets) {
                morph.positions.push(narrow(
                    bind.points
                        .transform_vector3(vector_at(&target.positions, vertex)),
                ));
            }
            let Some(Facing { rest, changes }) = facing else {
                continue;
            };
            let (normal, length) = (bind.normals * *rest).normalize_and_length();
            mesh.normals.push(narrow(normal));
            for (morph, &change) in mesh.morphs.iter_mut().zip(changes) {
                morph.normals.push(narrow(if length > 0.0 {
                    bind.normals * change / length
                } else {
                    DVec3::ZERO
                }));
            }
        }
        mesh.starts.push(mesh.influences.len() as u32);
        if let Some(texture) = &self.look.texture {
            let uvs = primitive.uvs.get(&texture.mapping.uv_set);
            let uv = uvs.map_or([0.0; 2], |uvs| uvs[vertex]);
            mesh.uvs.push(texture.mapping.place(uv));
        }
        // Vertex colours belong to the surface, and not to its light.
        let is_tinted = self.look.opacity != Opacity::Glow;
        if let Some(color) = primitive.colors.get(vertex).filter(|_| is_tinted) {
            let encoded = self.look.encode(color.map(f64::from));
            mesh.colors.push(encoded.map(|x| x as f32));
        }
        mesh.vertex_count() as u32 - 1
    }
}
