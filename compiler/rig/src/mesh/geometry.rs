//! Triangles and line segments.

use glam::DVec2;

/// Twice the signed area: positive if the corners run from the x axis toward the y axis.
pub(crate) fn area([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a)
}

pub(super) fn distance_to_segment(point: DVec2, a: DVec2, b: DVec2) -> f64 {
    let along = b - a;
    if along == DVec2::ZERO {
        return point.distance(a);
    }
    let t = (point - a).dot(along) / along.length_squared();
    point.distance(a + along * t.clamp(0.0, 1.0))
}
