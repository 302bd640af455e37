//! What is left of a triangle inside a rectangle of texels, and of a polygon under a clip.

use rigfarm_shot::convex_hull;

use super::extent::{Extent, Point};

/// A triangle lower than this share of its length is a line, but for rounding.
const FLATTEST: f64 = 1e-9;

/// Twice the signed area; positive if the corners run anticlockwise.
pub(super) fn doubled_area([a, b, c]: [Point; 3]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub(super) fn is_flat(triangle: [Point; 3]) -> bool {
    let length = Extent::around(triangle).longer_side();
    doubled_area(triangle).abs() <= FLATTEST * length * length
}

fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

fn edges<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    polygon
        .iter()
        .copied()
        .zip(polygon.iter().copied().cycle().skip(1))
}

/// The convex piece of a triangle whose UVs lie in `window`, by Sutherland and Hodgman's method.
pub(super) fn cropped(triangle: [Point; 3], uvs: [Point; 3], window: Extent) -> Vec<Point> {
    let mut corners: Vec<(Point, Point)> = triangle.into_iter().zip(uvs).collect();
    for axis in 0..2 {
        for (limit, inwards) in [(window.low[axis], 1.0), (window.high[axis], -1.0)] {
            let mut kept = Vec::with_capacity(corners.len() + 1);
            for ((from, from_uv), (to, to_uv)) in edges(&corners) {
                let [from_depth, to_depth] =
                    [from_uv, to_uv].map(|uv| (uv[axis] - limit) * inwards);
                if from_depth >= 0.0 {
                    kept.push((from, from_uv));
                }
                if from_depth * to_depth < 0.0 {
                    let share = from_depth / (from_depth - to_depth);
                    kept.push((between(from, to, share), between(from_uv, to_uv, share)));
                }
            }
            corners = kept;
        }
    }
    corners.into_iter().map(|(point, _)| point).collect()
}

/// Whether a point is inside a polygon, or on its edge.
fn covers(polygon: &[Point], point: Point) -> bool {
    let mut winding = 0;
    for (from, to) in edges(polygon) {
        let side = doubled_area([from, to, point]);
        if side == 0.0 && Extent::around([from, to]).holds(Extent::around([point])) {
            return true;
        }
        if from[1] <= point[1] && point[1] < to[1] && side > 0.0 {
            winding += 1;
        } else if to[1] <= point[1] && point[1] < from[1] && side < 0.0 {
            winding -= 1;
        }
    }
    winding != 0
}

/// Where two segments pass through each other.
fn crossing((a, b): (Point, Point), (c, d): (Point, Point)) -> Option<Point> {
    let [a_side, b_side] = [a, b].map(|point| doubled_area([c, d, point]));
    let [c_side, d_side] = [c, d].map(|point| doubled_area([a, b, point]));
    // Measured along the second, which is a clip's edge and so the shorter where it matters.
    (a_side * b_side < 0.0 && c_side * d_side < 0.0)
        .then(|| between(c, d, c_side / (c_side - d_side)))
}

/// A clip's outline.
pub(super) struct Outline {
    points: Vec<Point>,
    extent: Extent,
    inverse: bool,
}

impl Outline {
    /// An inverse clip is always convex.
    pub fn new(mut points: Vec<Point>, convex: bool, inverse: bool) -> Self {
        if convex || inverse {
            points = convex_hull(&points)
                .into_iter()
                .map(|at| points[at as usize])
                .collect();
        }
        if edges(&points).all(|(from, to)| is_flat([points[0], from, to])) {
            points.clear();
        }
        Self {
            extent: Extent::around(points.iter().copied()),
            points,
            inverse,
        }
    }

    /// The extent of what the clip lets through of a convex polygon.
    pub fn passes(&self, polygon: &[Point]) -> Extent {
        let whole = Extent::around(polygon.iter().copied());
        if !self.extent.overlaps(whole) {
            return if self.inverse { whole } else { Extent::EMPTY };
        }
        // Each extreme of the result is a corner of one shape or the other, or a place where their edges cross.
        let shown = Extent::around(
            polygon
                .iter()
                .copied()
                .filter(|&at| covers(&self.points, at) != self.inverse),
        );
        if shown == whole || (self.inverse && shown == Extent::EMPTY) {
            return shown;
        }
        let own = self
            .points
            .iter()
            .copied()
            .filter(|&at| covers(polygon, at));
        let crossings = edges(polygon)
            .flat_map(|edge| edges(&self.points).filter_map(move |own| crossing(edge, own)));
        shown.join(Extent::around(own.chain(crossings)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [Point; 4] = [[0.0, 0.0], [8.0, 0.0], [8.0, 8.0], [0.0, 8.0]];

    #[test]
    fn a_concave_clip_passes_nothing_in_its_notch() {
        let corner = vec![
            [0.0, 0.0],
            [8.0, 0.0],
            [8.0, 2.0],
            [2.0, 2.0],
            [2.0, 8.0],
            [0.0, 8.0],
        ];
        let clip = Outline::new(corner, false, false);
        assert_eq!(
            clip.passes(&[[4.0, 4.0], [6.0, 4.0], [4.0, 6.0]]),
            Extent::EMPTY
        );
        assert_eq!(
            clip.passes(&[[4.0, 1.0], [6.0, 1.0], [4.0, 5.0]]),
            Extent {
                low: [4.0, 1.0],
                high: [6.0, 2.0]
            }
        );
    }

    #[test]
    fn an_inverse_clip_passes_only_what_sticks_out() {
        let clip = Outline::new(SQUARE.into(), false, true);
        assert_eq!(clip.passes(&SQUARE), Extent::EMPTY);
        assert_eq!(
            clip.passes(&[[4.0, 2.0], [12.0, 2.0], [4.0, 6.0]]),
            Extent {
                low: [8.0, 2.0],
                high: [12.0, 4.0]
            }
        );
    }

    #[test]
    fn a_clip_without_area_passes_nothing() {
        assert_eq!(
            Outline::new(vec![[1.0, 1.0], [2.0, 2.0], [5.0, 5.0]], false, false).passes(&SQUARE),
            Extent::EMPTY
        );
    }

    #[test]
    fn a_triangle_is_cropped_to_a_window_of_its_uvs() {
        let window = Extent {
            low: [0.25, 0.25],
            high: [0.5, 1.0],
        };
        let piece = cropped(
            [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]],
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]],
            window,
        );
        assert!(
            Extent {
                low: [1.999, 1.999],
                high: [4.001, 6.001]
            }
            .holds(Extent::around(piece.clone()))
        );
        assert!(Extent::around(piece).holds(Extent {
            low: [2.001, 2.001],
            high: [3.999, 5.999]
        }));
    }
}
