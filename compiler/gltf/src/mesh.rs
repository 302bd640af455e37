//! Meshes and skins, decoded and checked.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat4, DVec3};

use crate::accessor::Decoder;
use crate::document::{self, Attributes, Document, Material, TRIANGLES};
use crate::error::{Problem, entry, within};
use crate::limits;

/// How far a vertex's weights may sum from 1 without a warning: well above the rounding of 8-bit weights.
const WEIGHT_SLACK: f32 = 0.01;

#[derive(Debug)]
pub struct Mesh {
    pub name: String,
    pub primitives: Vec<Primitive>,
    /// Morph targets in the primitive that has most.
    pub targets: usize,
}

#[derive(Debug, Default)]
pub struct Primitive {
    /// False for points and lines.
    pub is_surface: bool,
    pub positions: Vec<[f32; 3]>,
    /// One a vertex, or none; likewise `colors`.
    pub normals: Vec<[f32; 3]>,
    /// One a vertex, for each `TEXCOORD_n` that it has and that a drawn texture reads.
    pub uvs: BTreeMap<usize, Vec<[f32; 2]>>,
    pub colors: Vec<[f32; 4]>,
    pub triangles: Vec<[u32; 3]>,
    /// `JOINTS_n` with `WEIGHTS_n`.
    pub bindings: Vec<Binding>,
    pub targets: Vec<Target>,
    pub material: Option<usize>,
}

#[derive(Debug)]
pub struct Binding {
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

/// Changes to each vertex; either list may be empty.
#[derive(Debug)]
pub struct Target {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
}

#[derive(Debug)]
pub struct Skin {
    pub joints: Vec<usize>,
    pub inverse_binds: Vec<DAffine3>,
}

/// One vector of an optional list, as f64.
pub fn vector_at(list: &[[f32; 3]], vertex: usize) -> DVec3 {
    list.get(vertex)
        .map_or(DVec3::ZERO, |vector| DVec3::from(vector.map(f64::from)))
}

impl Primitive {
    /// Replaces `shares` with a vertex's (joint, weight) pairs from its first `sets` bindings, scaled to sum to 1. A
    /// vertex with no weight follows its first joint.
    pub fn shares(&self, vertex: usize, sets: usize, shares: &mut Vec<(usize, f64)>) {
        shares.clear();
        for binding in self.bindings.iter().take(sets) {
            let pairs = binding.joints[vertex]
                .into_iter()
                .zip(binding.weights[vertex]);
            shares.extend(
                pairs
                    .filter(|pair| pair.1 > 0.0)
                    .map(|(joint, weight)| (joint as usize, f64::from(weight))),
            );
        }
        let sum: f64 = shares.iter().map(|share| share.1).sum();
        shares.iter_mut().for_each(|share| share.1 /= sum);
        if shares.is_empty() {
            shares.extend(
                self.bindings
                    .first()
                    .map(|binding| (binding.joints[vertex][0] as usize, 1.0)),
            );
        }
    }

    /// The highest joint that any vertex follows.
    pub fn last_joint(&self) -> Option<usize> {
        let mut last = None;
        let mut shares = Vec::new();
        for vertex in 0..self.positions.len() {
            for sets in [1, usize::MAX] {
                self.shares(vertex, sets, &mut shares);
                last = last.max(shares.iter().map(|share| share.0).max());
            }
        }
        last
    }

    fn unbalanced_vertices(&self) -> usize {
        let sum = |vertex: usize| {
            self.bindings
                .iter()
                .flat_map(|binding| binding.weights[vertex])
                .sum::<f32>()
        };
        let bound = if self.bindings.is_empty() {
            0
        } else {
            self.positions.len()
        };
        (0..bound)
            .filter(|&vertex| (sum(vertex) - 1.0).abs() > WEIGHT_SLACK)
            .count()
    }
}

pub fn read_mesh(
    document: &Document,
    index: usize,
    decoder: &mut Decoder<'_>,
    warnings: &mut Vec<String>,
) -> Result<Mesh, Problem> {
    let mesh = &document.meshes[index];
    let name = mesh
        .name
        .clone()
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| format!("mesh_{index}"));
    let mut primitives = Vec::new();
    for (at, primitive) in mesh.primitives.iter().enumerate() {
        primitives.push(read_primitive(
            document,
            primitive,
            decoder,
            &format!("meshes[{index}].primitives[{at}]"),
        )?);
    }
    let unbalanced: usize = primitives.iter().map(Primitive::unbalanced_vertices).sum();
    if unbalanced > 0 {
        warnings.push(format!(
            "mesh {name:?}: the weights of {unbalanced} vertices do not sum to 1; they are rescaled"
        ));
    }
    if primitives.iter().any(|primitive| !primitive.is_surface) {
        warnings.push(format!(
            "mesh {name:?} has points or lines, which are not drawn"
        ));
    }
    let targets = primitives
        .iter()
        .map(|primitive| primitive.targets.len())
        .max()
        .unwrap_or(0);
    Ok(Mesh {
        name,
        primitives,
        targets,
    })
}

/// Reads the attributes of one primitive, each of which must have one element a vertex.
struct Columns<'a, 'b> {
    decoder: &'a mut Decoder<'b>,
    vertices: usize,
    object: &'a str,
}

impl Columns<'_, '_> {
    fn counted<T>(&self, column: Vec<T>, name: &str) -> Result<Vec<T>, Problem> {
        if column.len() == self.vertices {
            return Ok(column);
        }
        let rule = format!(
            "{name} has {} elements, but POSITION has {}",
            column.len(),
            self.vertices
        );
        Err(Problem::invalid(self.object, rule))
    }

    fn optional<const N: usize>(
        &mut self,
        attributes: &Attributes,
        name: &str,
    ) -> Result<Vec<[f32; N]>, Problem> {
        let Some(&accessor) = attributes.get(name) else {
            return Ok(Vec::new());
        };
        let column = self
            .decoder
            .vectors(accessor, &format!("{} {name}", self.object))?;
        self.counted(column, name)
    }

    fn uvs(
        &mut self,
        attributes: &Attributes,
        material: Option<&Material>,
    ) -> Result<BTreeMap<usize, Vec<[f32; 2]>>, Problem> {
        let mut sets = BTreeMap::new();
        for texture in material.into_iter().flat_map(Material::textures) {
            let set = texture.uv_set();
            sets.insert(set, self.optional(attributes, &format!("TEXCOORD_{set}"))?);
        }
        sets.retain(|_, uvs| !uvs.is_empty());
        Ok(sets)
    }

    fn colors(&mut self, attributes: &Attributes) -> Result<Vec<[f32; 4]>, Problem> {
        match attributes.get("COLOR_0") {
            Some(&accessor) if self.decoder.width(accessor, self.object)? == 3 => Ok(self
                .optional(attributes, "COLOR_0")?
                .into_iter()
                .map(|[r, g, b]| [r, g, b, 1.0])
                .collect()),
            _ => self.optional(attributes, "COLOR_0"),
        }
    }

    fn bindings(&mut self, attributes: &Attributes) -> Result<Vec<Binding>, Problem> {
        let mut bindings = Vec::new();
        while let Some(&accessor) = attributes.get(&format!("JOINTS_{}", bindings.len())) {
            let [joints_name, weights_name] =
                ["JOINTS", "WEIGHTS"].map(|kind| format!("{kind}_{}", bindings.len()));
            if !attributes.contains_key(&weights_name) {
                return Err(Problem::invalid(
                    self.object,
                    format!("it has {joints_name} without {weights_name}"),
                ));
            }
            let joints =
                self.decoder
                    .indices(accessor, 4, &format!("{} {joints_name}", self.object))?;
            let joints = self.counted(joints.as_chunks().0.to_vec(), &joints_name)?;
            bindings.push(Binding {
                joints,
                weights: self.optional(attributes, &weights_name)?,
            });
        }
        Ok(bindings)
    }
}

fn read_primitive(
    document: &Document,
    primitive: &document::Primitive,
    decoder: &mut Decoder<'_>,
    object: &str,
) -> Result<Primitive, Problem> {
    let document::Primitive {
        attributes,
        material,
        ..
    } = primitive;
    // The specification asks that a primitive without positions be skipped.
    let Some(&accessor) = attributes.get("POSITION") else {
        return Ok(Primitive {
            is_surface: true,
            ..Primitive::default()
        });
    };
    within(
        "morph targets in one primitive",
        primitive.targets.len(),
        limits::MORPH_TARGETS,
    )?;
    let positions = decoder.vectors(accessor, &format!("{object} POSITION"))?;
    let vertices = positions.len();
    let corners = match primitive.indices {
        Some(accessor) => decoder.indices(accessor, 1, &format!("{object}.indices"))?,
        None => (0..vertices as u32).collect(),
    };
    if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= vertices) {
        return Err(Problem::invalid(
            object,
            format!("an index names vertex {corner}, but there are {vertices}"),
        ));
    }
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let triangles = assemble(mode, &corners)
        .ok_or_else(|| Problem::invalid(object, format!("mode is {mode}, not 0-6")))?;
    let material_object = material
        .map(|at| entry(&document.materials, at, "materials", object))
        .transpose()?;
    let mut columns = Columns {
        decoder,
        vertices,
        object,
    };
    let mut targets = Vec::new();
    for target in &primitive.targets {
        let positions = columns.optional(target, "POSITION")?;
        targets.push(Target {
            positions,
            normals: columns.optional(target, "NORMAL")?,
        });
    }
    Ok(Primitive {
        is_surface: mode >= TRIANGLES,
        positions,
        normals: columns.optional(attributes, "NORMAL")?,
        uvs: columns.uvs(attributes, material_object)?,
        colors: columns.colors(attributes)?,
        triangles,
        bindings: columns.bindings(attributes)?,
        targets,
        material: *material,
    })
}

/// The triangles of a list (mode 4), a strip (5) or a fan (6). Points and lines have none.
fn assemble(mode: u32, corners: &[u32]) -> Option<Vec<[u32; 3]>> {
    let windows = corners.windows(3);
    match mode {
        0..=3 => Some(Vec::new()),
        4 => Some(corners.as_chunks().0.to_vec()),
        5 => Some(
            windows
                .enumerate()
                .map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]])
                .collect(),
        ),
        6 => Some(windows.map(|run| [run[1], run[2], corners[0]]).collect()),
        _ => None,
    }
}

pub fn read_skin(
    document: &Document,
    index: usize,
    decoder: &mut Decoder<'_>,
) -> Result<Skin, Problem> {
    let skin = &document.skins[index];
    let object = format!("skins[{index}]");
    for &joint in &skin.joints {
        entry(&document.nodes, joint, "nodes", &object)?;
    }
    let matrix =
        |columns: [f32; 16]| DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)));
    let inverse_binds: Vec<DAffine3> = match skin.inverse_bind_matrices {
        Some(accessor) => decoder
            .vectors(accessor, &object)?
            .into_iter()
            .map(matrix)
            .collect(),
        None => vec![DAffine3::IDENTITY; skin.joints.len()],
    };
    if inverse_binds.len() < skin.joints.len() {
        let rule = format!(
            "it has {} joints, but {} inverse bind matrices",
            skin.joints.len(),
            inverse_binds.len()
        );
        return Err(Problem::invalid(object, rule));
    }
    Ok(Skin {
        joints: skin.joints.clone(),
        inverse_binds,
    })
}
