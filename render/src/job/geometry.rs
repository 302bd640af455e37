//! Meshes in the integer formats of the raster rules.

use std::sync::{Arc, LazyLock, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use rigfarm_shot::{Mesh, Opacity, Page, Pose, Scene, Shape};

use super::loose_bounds::LocalBox;
use super::{round, to_premultiplied};
use crate::Rgba;

/// 1 in a unit normal or a normal matrix (Q14).
pub(super) const NORMAL_ONE: f64 = 16384.0;
/// Texture coordinates stay within ±this many texels, so that they fit 31 bits in Q16.
const MAX_TEXELS: f64 = 16383.0;
/// The most that a vertex's weights may add up to, in magnitude.
const MAX_WEIGHT: f64 = 127.0;
/// The most influences on one vertex, which bounds a shader's loop.
const MAX_LINKS: usize = 4096;

static WHITE: LazyLock<Arc<Page>> = LazyLock::new(|| Arc::new(Page::white()));

/// One influence: which of the sprite's matrices, and its weight in Q24.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub matrix: u32,
    pub weight: i32,
}

/// Influence positions, each scaled by a power of two that its bone's matrix undoes.
#[derive(Debug)]
pub(crate) struct Locals {
    /// `round(l·2^k)`, with `k` chosen for each bone to put its largest coordinate in [2^25, 2^26].
    pub positions: Vec<[i32; 3]>,
    /// Q14; empty for an unlit mesh.
    pub normals: Vec<[i32; 3]>,
    /// For each bone, its largest coordinate in bone units, and `2^(40 − k)`.
    pub(super) scales: Vec<(f64, f64)>,
    /// For each bone, the box about its positions, once that has been needed.
    pub(super) boxes: OnceLock<Vec<LocalBox>>,
}

/// What every frame of a mesh shares.
#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    /// The scene bone behind each of a sprite's matrices.
    pub bones: Vec<usize>,
    pub starts: Vec<u32>,
    pub links: Vec<Link>,
    pub rest: Arc<Locals>,
    /// Q16 texels, from the centre of texel 0, plus 2^7 to round to 1/256.
    pub uvs: Vec<[i32; 2]>,
    /// Premultiplied; empty if all are white.
    pub colors: Vec<Rgba>,
    /// For a clip outline, a fan.
    pub triangles: Vec<[u32; 3]>,
    pub page: Arc<Page>,
    pub repeat: [bool; 2],
    /// The largest sum of weight magnitudes on any vertex.
    pub(super) heaviest: f64,
    /// The smallest; `None` if any weight is negative.
    pub(super) lightest: Option<f64>,
    digest: OnceLock<[u8; 32]>,
}

impl Geometry {
    /// Fails with the bound that the mesh passes.
    pub(super) fn new(scene: &Scene, mesh: &Mesh) -> Result<Self, &'static str> {
        let weight_of = |vertex| {
            mesh.influences[mesh.influence_range(vertex)]
                .iter()
                .map(|one| one.weight.abs())
                .sum()
        };
        let widen = |[least, most]: [f32; 2], weight: f32| [least.min(weight), most.max(weight)];
        let [lightest, heaviest] = (0..mesh.vertex_count())
            .map(weight_of)
            .fold([f32::MAX, 0.0], widen)
            .map(f64::from);
        if heaviest > MAX_WEIGHT {
            return Err("a vertex's weights add up to more than 127");
        }
        if (0..mesh.vertex_count()).any(|vertex| mesh.influence_range(vertex).len() > MAX_LINKS) {
            return Err("a vertex has over 4,096 influences");
        }
        let mut bones: Vec<usize> = mesh
            .influences
            .iter()
            .map(|one| one.bone as usize)
            .collect();
        bones.sort_unstable();
        bones.dedup();
        let link = |one: &rigfarm_shot::Influence| Link {
            matrix: bones.partition_point(|&bone| bone < one.bone as usize) as u32,
            weight: round(f64::from(one.weight) * f64::from(1 << 24)),
        };
        let links: Vec<Link> = mesh.influences.iter().map(link).collect();
        let rest = Locals::new(mesh, &links, bones.len(), &Pose::default(), Shape::Rest);
        let page = mesh.page.map_or(&*WHITE, |page| &scene.pages[page]).clone();
        let color = |&[r, g, b, a]: &[f32; 4]| {
            let alpha = if mesh.opacity == Opacity::Cutoff(0.0) {
                1.0
            } else {
                a
            };
            to_premultiplied([r, g, b, alpha].map(f64::from))
        };
        Ok(Self {
            uvs: quantise_uvs(mesh, &page)?,
            rest: Arc::new(rest.ok_or("a vertex is not a finite number")?),
            colors: mesh.colors.iter().map(color).collect(),
            triangles: mesh.triangles.clone(),
            starts: mesh.starts.clone(),
            repeat: mesh.repeat,
            bones,
            links,
            page,
            heaviest,
            digest: OnceLock::new(),
            lightest: mesh
                .influences
                .iter()
                .all(|one| one.weight >= 0.0)
                .then_some(lightest),
        })
    }

    /// The same vertices as a fan over `outline`. Toggling each covered pixel leaves the even-odd interior.
    pub(super) fn fan(&self, outline: &[u32]) -> Self {
        let triangles = outline
            .windows(2)
            .skip(1)
            .map(|pair| [outline[0], pair[0], pair[1]])
            .collect();
        Self {
            triangles,
            digest: OnceLock::new(),
            ..self.clone()
        }
    }

    /// All that a GPU keeps of it, in whole words.
    pub fn lists(&self) -> [&[u8]; 7] {
        use bytemuck::cast_slice;
        [
            cast_slice(&self.starts),
            cast_slice(&self.links),
            cast_slice(&self.uvs),
            cast_slice(&self.colors),
            cast_slice(&self.triangles),
            cast_slice(&self.rest.positions),
            cast_slice(&self.rest.normals),
        ]
    }

    pub fn words(&self) -> usize {
        self.lists().iter().map(|list| list.len() / 4).sum()
    }

    /// A hash of those words. Where each list starts among them is told with every use.
    pub fn digest(&self) -> &[u8; 32] {
        self.digest
            .get_or_init(|| blake3::hash(&self.lists().concat()).into())
    }

    pub fn vertex_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    pub fn link_range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.starts[vertex] as usize..self.starts[vertex + 1] as usize
    }
}

fn quantise_uvs(mesh: &Mesh, page: &Page) -> Result<Vec<[i32; 2]>, &'static str> {
    if mesh.page.is_none() {
        return Ok(vec![[0; 2]; mesh.vertex_count()]);
    }
    let sides = [page.width(), page.height()].map(f64::from);
    // A repeating page looks the same a whole number of pages along, so centre the mesh on the first.
    let laps = [0, 1].map(|axis| {
        let (low, high) = mesh
            .uvs
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), uv| {
                (low.min(uv[axis]), high.max(uv[axis]))
            });
        if mesh.repeat[axis] {
            f64::midpoint(low.into(), high.into()).floor()
        } else {
            0.0
        }
    });
    let quantise = |uv: &[f32; 2]| {
        let texels = [0, 1].map(|axis| (f64::from(uv[axis]) - laps[axis]) * sides[axis]);
        let fits = texels.iter().all(|texel| texel.abs() <= MAX_TEXELS);
        fits.then(|| texels.map(|texel| round(texel * 65536.0) - (1 << 15) + (1 << 7)))
    };
    mesh.uvs
        .iter()
        .map(quantise)
        .collect::<Option<_>>()
        .ok_or("its UVs reach over 16,383 texels from the page's corner")
}

impl Locals {
    /// `None` if the shape is not finite.
    pub(super) fn new(
        mesh: &Mesh,
        links: &[Link],
        bones: usize,
        pose: &Pose,
        shape: Shape,
    ) -> Option<Self> {
        let shaped = |at: usize| DVec3::from(pose.shaped_position(mesh, shape, at));
        let mut scales = vec![(0.0_f64, 0.0); bones];
        for (at, link) in links.iter().enumerate() {
            let sizes = shaped(at).abs();
            if !sizes.cmplt(DVec3::splat(1e100)).all() {
                return None;
            }
            let largest = &mut scales[link.matrix as usize].0;
            *largest = sizes.max(DVec3::splat(*largest)).max_element();
        }
        for (largest, matrix_unit) in &mut scales {
            // The largest power of two not above the coordinate is 2^(25 − k).
            let power = f64::from_bits(largest.max(1e-100).to_bits() & 0x7FF0_0000_0000_0000);
            *matrix_unit = power * f64::from(1 << 15);
        }
        let quantise = |(at, link): (usize, &Link)| {
            let unit = (1u64 << 40) as f64 / scales[link.matrix as usize].1;
            (shaped(at) * unit).to_array().map(round)
        };
        let positions = links.iter().enumerate().map(quantise).collect();
        let normals = (0..mesh.normals.len())
            .map(|at| shaped_normal(mesh, pose, shape, at))
            .collect();
        Some(Self {
            positions,
            normals,
            scales,
            boxes: OnceLock::new(),
        })
    }
}

fn shaped_normal(mesh: &Mesh, pose: &Pose, shape: Shape, influence: usize) -> [i32; 3] {
    let mut normal = mesh.normals[influence].map(f64::from);
    if let Shape::Morphed(start) = shape {
        for (morph, weight) in mesh.morphs.iter().zip(&pose.shapes[start..]) {
            let change = morph.normals.get(influence).unwrap_or(&[0.0; 3]);
            normal = std::array::from_fn(|axis| normal[axis] + weight * f64::from(change[axis]));
        }
    }
    let length = normal.iter().map(|value| value * value).sum::<f64>().sqrt();
    if length.is_normal() {
        normal.map(|value| round(value / length * NORMAL_ONE))
    } else {
        [0; 3]
    }
}
