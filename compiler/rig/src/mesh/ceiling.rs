//! How far a mesh with depths can turn before a triangle folds over.

use glam::DVec2;

use super::geometry::area;
use crate::spec::Turn;

/// The first triangle to fold, and the angle at which it does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    /// Without its sign.
    pub degrees: f64,
    pub triangle: usize,
}

/// The folds for positive and for negative angles.
///
/// Turned by t, a triangle's signed area is A·cos t − B·sin t, where B is the area with depth in place of the
/// coordinate that moves. So it folds where tan t = A / B.
pub(crate) fn turn_ceiling(
    points: &[DVec2],
    depths: &[f64],
    triangles: &[[usize; 3]],
    turn: Turn,
) -> [Option<Fold>; 2] {
    let side_on = |vertex: usize| {
        let mut point = points[vertex];
        point[turn as usize] = depths[vertex];
        point
    };
    let mut folds = [None::<Fold>; 2];
    for (triangle, corners) in triangles.iter().enumerate() {
        let flat = area(corners.map(|vertex| points[vertex]));
        let deep = area(corners.map(side_on));
        // Rounding leaves a trace of depth on a triangle that has none.
        if flat != 0.0 && deep.abs() > 1e-9 * flat.abs() {
            let degrees = libm::atan(flat / deep).to_degrees();
            let first = &mut folds[usize::from(degrees < 0.0)];
            if first.is_none_or(|fold| degrees.abs() < fold.degrees - 1e-9) {
                *first = Some(Fold {
                    degrees: degrees.abs(),
                    triangle,
                });
            }
        }
    }
    folds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slope_of_one_is_edge_on_after_an_eighth_of_a_turn() {
        let points = [[0.0, 0.0], [2.0, 0.0], [0.0, 5.0]].map(DVec2::from);
        let depths = [0.0, 2.0, 0.0];
        let [positive, negative] = turn_ceiling(&points, &depths, &[[0, 1, 2]], Turn::Yaw);
        assert!((positive.unwrap().degrees - 45.0).abs() < 1e-12 && negative.is_none());
        assert!(
            turn_ceiling(&points, &depths, &[[0, 1, 2]], Turn::Pitch)
                .iter()
                .all(Option::is_none)
        );
    }
}
