//! Skinning: from influences to vertices in Q8 pixels, and how squarely each faces the light.

use bytemuck::{Pod, Zeroable};
use rigfarm_shaders::{LIGHT, MAX_COORDINATE, MAX_NORMAL};

use crate::job::Sprite;

/// A skinned vertex.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    /// Q8 px, y down.
    pub position: [i32; 2],
    /// Q8 px towards the eye; 0 in a flat scene.
    pub depth: i32,
    /// The cosine between the normal and the light, Q8.
    pub facing: i32,
}

/// One coordinate of one influence, Q12 px.
#[inline(always)]
pub(crate) fn place(row: [i32; 4], local: [i32; 3]) -> i32 {
    let product = |axis: usize| i64::from(row[axis]) * i64::from(local[axis]);
    (((product(0) + product(1) + product(2) + (1 << 27)) >> 28) as i32).wrapping_add(row[3])
}

/// The first `N` coordinates of a vertex, Q8 px.
#[inline(always)]
fn coordinates<const N: usize>(sprite: &Sprite, vertex: usize) -> [i32; N] {
    let range = sprite.geometry.link_range(vertex);
    let mut sums = [0i64; N];
    for (link, &local) in sprite.geometry.links[range.clone()]
        .iter()
        .zip(&sprite.locals().positions[range])
    {
        for (sum, &row) in sums.iter_mut().zip(&sprite.matrices[link.matrix as usize]) {
            *sum = sum.wrapping_add(i64::from(link.weight) * i64::from(place(row, local)));
        }
    }
    sums.map(to_coordinate)
}

/// A weighted sum of influences as Q8 px.
#[inline(always)]
pub(crate) fn to_coordinate(sum: i64) -> i32 {
    (sum.wrapping_add(1 << 27) >> 28).clamp(-i64::from(MAX_COORDINATE), i64::from(MAX_COORDINATE))
        as i32
}

#[inline(always)]
pub(crate) fn position(sprite: &Sprite, vertex: usize) -> [i32; 2] {
    coordinates(sprite, vertex)
}

/// A vertex that is yet to be lit.
#[inline(always)]
pub(crate) fn unlit(sprite: &Sprite, vertex: usize) -> Vertex {
    if sprite.paint.surface.is_none() {
        return Vertex {
            position: position(sprite, vertex),
            ..Vertex::default()
        };
    }
    let [x, y, depth] = coordinates(sprite, vertex);
    Vertex {
        position: [x, y],
        depth,
        facing: 0,
    }
}

pub(crate) fn skin(sprite: &Sprite, vertex: usize) -> Vertex {
    Vertex {
        facing: facing(sprite, vertex),
        ..unlit(sprite, vertex)
    }
}

/// See [`Vertex::facing`]; 0 for an unlit mesh.
pub(crate) fn facing(sprite: &Sprite, vertex: usize) -> i32 {
    if sprite.normal_matrices.is_empty() {
        return 0;
    }
    let dot = |a: [i32; 3], b: [i32; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let mut normal = [0i32; 3];
    for at in sprite.geometry.link_range(vertex) {
        let link = sprite.geometry.links[at];
        for (sum, &row) in normal
            .iter_mut()
            .zip(&sprite.normal_matrices[link.matrix as usize])
        {
            let turned = dot(row, sprite.locals().normals[at]) >> 14;
            *sum = sum.wrapping_add(turned.wrapping_mul(link.weight >> 14) >> 10);
        }
    }
    let normal = normal.map(|value| value.clamp(-MAX_NORMAL, MAX_NORMAL));
    // A 31-bit square's root is exact in f64, and much quicker there.
    let length = f64::from(dot(normal, normal)).sqrt() as i32;
    dot(normal, LIGHT) / length.max(1)
}
