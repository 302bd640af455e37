//! How a probe's subject moves with some unknowns, and the normal equations in those that its cells add up to.

use std::collections::BTreeMap;

use super::{CELL_SUMS, Probe, Sprite, round};
use crate::rules::skin::position;

/// A triangle thinner than this, in px, moves as its middle does: its slopes would run away just outside it.
const SLIVER_PX: f64 = 0.25;
/// Bits after the point in a field, at most.
const MOST_PLACES: u32 = 14;
/// A field's square times the area has this many bits at most. That leaves 19 for a step's quantities, whose mean stays
/// under 2^18 even on stripes of black and white.
const PRODUCT_BITS: u32 = 44;

/// How a unit of one unknown moves each vertex of a mesh, in px. No move may be longer than 1.
#[derive(Clone, Debug)]
pub struct Moves {
    /// Its number.
    pub unknown: usize,
    /// For each vertex, x and y.
    pub vertices: Vec<[f64; 2]>,
}

/// How meshes move in the picture with some unknowns.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// How many there are.
    pub unknowns: usize,
    /// By scene mesh, those that move it, in ascending order.
    pub meshes: BTreeMap<usize, Vec<Moves>>,
}

/// How one unknown moves the pixels of one triangle: for x and for y, the coefficients of 1, x and y.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub unknown: usize,
    pub planes: [[i32; 3]; 2],
}

impl Flow {
    /// Where an unknown's row starts in [`super::ProbeSums::normal`]. One past the last gives the length.
    pub fn row_start(unknown: usize) -> usize {
        unknown * (unknown + 3) / 2
    }

    fn moves_of(&self, sprite: &Sprite) -> &[Moves] {
        let fits = |moves: &Moves| {
            moves.unknown < self.unknowns && moves.vertices.len() == sprite.vertex_count()
        };
        let own = self.meshes.get(&sprite.mesh());
        own.filter(|own| own.iter().all(fits) && own.is_sorted_by(|a, b| a.unknown < b.unknown))
            .map_or(&[], |own| own)
    }
}

impl Probe {
    /// 1 px in a field.
    pub(crate) fn flow_unit(&self) -> i32 {
        let area_bits = self.loose_area.area().next_power_of_two().ilog2();
        1 << MOST_PLACES.min(PRODUCT_BITS.saturating_sub(area_bits) / 2)
    }

    /// How many fields its cells have, at most.
    pub(crate) fn field_count(&self, flow: &Flow) -> usize {
        let fields = |sprite: &Sprite| sprite.triangles().len() * flow.moves_of(sprite).len();
        self.subject.iter().map(|sprite| fields(sprite)).sum()
    }

    /// Visits each cell that moves and `is_wanted`, with its fields.
    pub(crate) fn each_flowing_cell(
        &self,
        flow: &Flow,
        is_wanted: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, &[Field]),
    ) {
        let unit = f64::from(self.flow_unit());
        let origin = self.origin().map(|at| f64::from(at) + 0.5);
        let mut fields = Vec::new();
        let mut first_cell = 0;
        for sprite in &self.subject {
            let moves = flow.moves_of(sprite);
            let cells = first_cell..first_cell + sprite.triangles().len();
            first_cell = cells.end;
            for (cell, corners) in cells.zip(sprite.triangles()) {
                if moves.is_empty() || !is_wanted(cell) {
                    continue;
                }
                let corners = corners.map(|corner| corner as usize);
                let triangle = Triangle::new(corners.map(|corner| {
                    let place = position(sprite, corner);
                    [0, 1].map(|axis| f64::from(place[axis]) / 256.0 - origin[axis])
                }));
                fields.clear();
                for Moves { unknown, vertices } in moves {
                    let along = |axis: usize| corners.map(|corner| vertices[corner][axis] * unit);
                    let planes = [triangle.plane(along(0)), triangle.plane(along(1))];
                    fields.extend((planes != [[0; 3]; 2]).then_some(Field {
                        unknown: *unknown,
                        planes,
                    }));
                }
                visit(cell, &fields);
            }
        }
    }

    /// Adds what the cells of a step give to the normal equations in a flow's unknowns.
    pub(crate) fn project(&self, flow: &Flow, cells: &[[i64; CELL_SUMS]], normal: &mut [i64]) {
        self.each_flowing_cell(
            flow,
            |cell| cells[cell].iter().any(|&sum| sum != 0),
            |cell, fields| crate::rules::project::project(&cells[cell], fields, normal),
        );
    }
}

/// A triangle, in px from a probe's origin.
struct Triangle {
    middle: [f64; 2],
    /// For x and for y, how each corner's share changes across a pixel.
    slopes: [[f64; 3]; 2],
}

impl Triangle {
    fn new([a, b, c]: [[f64; 2]; 3]) -> Self {
        let sides = [(b, c), (c, a), (a, b)].map(|(p, q)| [q[0] - p[0], q[1] - p[1]]);
        let area = sides[1][0] * sides[2][1] - sides[1][1] * sides[2][0];
        let longest = sides
            .map(|[x, y]| x * x + y * y)
            .into_iter()
            .fold(1e-18, f64::max);
        let is_sliver = area * area < SLIVER_PX * SLIVER_PX * longest;
        let inverse = if is_sliver { 0.0 } else { 1.0 / area };
        Self {
            middle: [0, 1].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0),
            slopes: [
                sides.map(|[_, y]| -y * inverse),
                sides.map(|[x, _]| x * inverse),
            ],
        }
    }

    /// The plane through some values at its corners. Rounding leaves it right in the middle.
    #[inline]
    fn plane(&self, [a, b, c]: [f64; 3]) -> [i32; 3] {
        let [by_x, by_y] = self.slopes.map(|[p, q, r]| round(a * p + b * q + c * r));
        let at_middle = f64::from(by_x) * self.middle[0] + f64::from(by_y) * self.middle[1];
        [round((a + b + c) / 3.0 - at_middle), by_x, by_y]
    }
}
