//! Skinning a whole mesh, with a vertex's coordinates side by side in one vector.

use std::cell::RefCell;
use std::sync::LazyLock;

use fearless_simd::Simd;

use super::Cpu;
use crate::Rect;
use crate::job::Sprite;
use crate::rules::skin::{Vertex, place, to_coordinate};

/// x, y, depth, and one that stays 0.
const LANES: usize = 4;

/// Room for the work on one sprite.
#[derive(Default)]
pub(super) struct Skinner {
    /// Its matrices by columns.
    columns: Vec<[[i32; LANES]; 4]>,
    /// The sum of the influences before each.
    running_sums: Vec<[i64; LANES]>,
}

impl Skinner {
    /// Fills `vertices`, which are left unlit.
    #[inline(never)]
    pub fn skin<S: Simd>(&mut self, simd: S, sprite: &Sprite, vertices: &mut Vec<Vertex>) {
        self.columns.clear();
        self.columns.extend(sprite.matrices.iter().map(transposed));
        let room = self.running_sums.len().max(sprite.geometry.links.len() + 1);
        self.running_sums.resize(room, [0; LANES]);
        vertices.resize(sprite.vertex_count(), Vertex::default());
        simd.vectorize(
            #[inline(always)]
            || {
                add_up(sprite, &self.columns, &mut self.running_sums[1..]);
                take_differences(&sprite.geometry.starts, &self.running_sums, vertices);
            },
        );
    }
}

fn transposed([x, y, depth]: &[[i32; 4]; 3]) -> [[i32; LANES]; 4] {
    std::array::from_fn(|column| [x[column], y[column], depth[column], 0])
}

#[inline(always)]
fn add_up(sprite: &Sprite, columns: &[[[i32; LANES]; 4]], sums: &mut [[i64; LANES]]) {
    let links = sprite.geometry.links.iter().zip(&sprite.locals().positions);
    let mut sum = [0i64; LANES];
    for ((link, &local), kept) in links.zip(sums) {
        let [a, b, c, shift] = columns[link.matrix as usize];
        for lane in 0..LANES {
            let placed = place([a[lane], b[lane], c[lane], shift[lane]], local);
            sum[lane] = sum[lane].wrapping_add(i64::from(link.weight) * i64::from(placed));
        }
        *kept = sum;
    }
}

/// A vertex is the difference of two running sums, so no loop's length depends on the vertex.
#[inline(always)]
fn take_differences(starts: &[u32], sums: &[[i64; LANES]], vertices: &mut [Vertex]) {
    for (vertex, ends) in vertices.iter_mut().zip(starts.windows(2)) {
        let from = sums[ends[0] as usize];
        let to = sums[ends[1] as usize];
        let mut lanes = [0; LANES];
        for lane in 0..LANES {
            lanes[lane] = to_coordinate(to[lane].wrapping_sub(from[lane]));
        }
        *vertex = bytemuck::cast(lanes);
    }
}

/// The pixels that a sprite's vertices lie in, and all between.
pub(crate) fn bounds(sprite: &Sprite) -> Rect {
    static CPU: LazyLock<Cpu> = LazyLock::new(Cpu::default);
    thread_local! {
        static ROOM: RefCell<(Skinner, Vec<Vertex>)> = RefCell::default();
    }
    ROOM.with_borrow_mut(|(skinner, vertices)| {
        dispatch!(CPU.level, simd => {
            skinner.skin(simd, sprite, vertices);
            box_about(vertices)
        })
    })
}

#[inline(always)]
fn box_about(vertices: &[Vertex]) -> Rect {
    if vertices.is_empty() {
        return Rect::default();
    }
    let mut low = [i32::MAX; 2];
    let mut high = [i32::MIN; 2];
    for vertex in vertices {
        for axis in 0..2 {
            low[axis] = low[axis].min(vertex.position[axis]);
            high[axis] = high[axis].max(vertex.position[axis]);
        }
    }
    let [first, last] = [low, high].map(|[x, y]| Rect::pixel(x >> 8, y >> 8));
    first.join(last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::skin::position;
    use crate::self_test::SceneSpec;

    #[test]
    fn bounds_are_the_box_about_the_vertices_that_the_rules_give() {
        for seed in 0..8 {
            let spec = SceneSpec {
                seed,
                solid: seed % 2 == 0,
                ..SceneSpec::default()
            };
            for sprite in &spec.frames().unwrap()[0].sprites {
                let places = (0..sprite.vertex_count()).map(|vertex| position(sprite, vertex));
                let pixels = places.map(|[x, y]| Rect::pixel(x >> 8, y >> 8));
                assert_eq!(Some(bounds(sprite)), pixels.reduce(Rect::join));
            }
        }
    }
}
