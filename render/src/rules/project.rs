//! From the sums of one cell to normal equations. All of it wraps, so what cancels in the end may overflow on the way.

use crate::job::{CELL_SUMS, Field, Flow};

/// Some sums times the coefficients of a plane.
#[inline(always)]
fn dot(sums: [i64; 3], plane: [i32; 3]) -> i64 {
    let product = |at: usize| sums[at].wrapping_mul(plane[at].into());
    product(0).wrapping_add(product(1)).wrapping_add(product(2))
}

/// From a quantity's six moments, its sums times a plane and then times 1, x and y.
#[inline(always)]
fn weighed(moments: &[i64], plane: [i32; 3]) -> [i64; 3] {
    let row = |[a, b, c]: [usize; 3]| dot([moments[a], moments[b], moments[c]], plane);
    [row([0, 1, 2]), row([1, 3, 4]), row([2, 4, 5])]
}

#[inline(always)]
fn plus(a: [i64; 3], b: [i64; 3]) -> [i64; 3] {
    [0, 1, 2].map(|at| a[at].wrapping_add(b[at]))
}

/// The fields are in ascending order of their unknowns.
pub(crate) fn project(cell: &[i64; CELL_SUMS], fields: &[Field], normal: &mut [i64]) {
    let (xx, xy, yy) = (&cell[..6], &cell[6..12], &cell[12..18]);
    let slopes = [18, 21].map(|at| [cell[at], cell[at + 1], cell[at + 2]]);
    for (at, field) in fields.iter().enumerate() {
        let [u, v] = field.planes;
        let row = &mut normal[Flow::row_start(field.unknown)..];
        let mut add = |column: usize, [on_u, on_v]: [[i64; 3]; 2], [u, v]: [[i32; 3]; 2]| {
            let sum = dot(on_u, u).wrapping_add(dot(on_v, v));
            row[column] = row[column].wrapping_add(sum);
        };
        add(0, slopes, field.planes);
        let curvatures = [
            plus(weighed(xx, u), weighed(xy, v)),
            plus(weighed(xy, u), weighed(yy, v)),
        ];
        for other in &fields[..=at] {
            add(1 + other.unknown, curvatures, other.planes);
        }
    }
}
