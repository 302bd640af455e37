//! Where a part shows in the candidate, and what a warp does to those points.
//!
//! Drift is the mean displacement of the points under the candidate's pixel centres, each weighted by how much it
//! shows. Displacement is affine within a triangle, so the moments of each triangle's visibility give it exactly.

use glam::{DVec2, DVec3};
use rigfarm_render::{ProbeSums, Rect};

use super::subject::{Subject, UNKNOWNS, damping, shares};
use crate::normal::moment_matrix;
use crate::plane_map::{PlaneMap, conjugate};

/// Points kept for the solver from one mesh, at most.
const MESH_MARKS: usize = 24;

/// All the pixels that a part draws, whatever covers them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// Total alpha.
    pub pixels: f64,
    pub centre: DVec2,
    pub ink: Rect,
}

/// A visible point of a part, and how far it is from its place in the reference.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    /// Its share of the part's visible pixels.
    pub share: f64,
    pub point: DVec2,
    pub shift: DVec2,
}

#[derive(Debug)]
pub(super) struct Census {
    pub footprint: Footprint,
    /// Visible pixels.
    pub visible: f64,
    /// Their middle.
    pub centre: DVec2,
    /// For each vertex, its weight in the mean point, and in the complex factor of the best similarity.
    weights: Vec<(f64, DVec2)>,
    /// Triangle, corner shares and visible share of a few points that stand for the rest.
    points: Vec<(usize, DVec3, f64)>,
}

impl Census {
    pub fn new(subject: &Subject, sums: &ProbeSums) -> Self {
        let origin = DVec2::from(sums.origin.map(f64::from)) + 0.5;
        let total = |at: usize| sums.cells.iter().map(|cell| cell[at]).sum::<i64>() as f64;
        let mass = total(0).max(1.0);
        let centre = DVec2::new(total(1), total(2)) / mass;
        let [alpha, alpha_by_x, alpha_by_y] = sums.alpha.map(|sum| sum as f64);
        // A pixel's own extent keeps a part of one pixel from having no spread.
        let spread = (total(3) + total(5)) / mass - centre.length_squared() + 1e-6;
        let (mut weights, mut points) =
            (vec![(0.0, DVec2::ZERO); subject.vertices.len()], Vec::new());
        for (triangle, (corners, cell)) in subject
            .triangles
            .iter()
            .zip(&sums.cells)
            .enumerate()
            .filter(|(_, (_, cell))| cell[0] > 0)
        {
            let (moments, shares) = (
                moment_matrix(cell) / mass,
                shares(corners.map(|at| subject.rest[at as usize]), sums.origin),
            );
            for (&corner, share) in corners.iter().zip(shares) {
                let DVec3 {
                    x: weight,
                    y: by_x,
                    z: by_y,
                } = moments * share;
                let (mean, lever) = &mut weights[corner as usize];
                (*mean, *lever) = (
                    *mean + weight,
                    *lever + conjugate(DVec2::new(by_x, by_y) - centre * weight) / spread,
                );
            }
            let (share, mean) = (moments.x_axis.x, moments.x_axis / moments.x_axis.x);
            let reach = (spread.max(0.0)).sqrt();
            let around = [DVec3::Y, DVec3::Z, -DVec3::Y, -DVec3::Z].map(|side| mean + side * reach);
            let spots = if subject.triangles.len() == 1 {
                &around[..]
            } else {
                &[mean]
            };
            points.extend(spots.iter().map(|&spot| {
                (
                    triangle,
                    DVec3::from(shares.map(|one| one.dot(spot))),
                    share / spots.len() as f64,
                )
            }));
        }
        // No pixel of it counts as visible, so its vertices stand for it.
        if points.is_empty() {
            let count = subject.rest.len() as f64;
            let middle = subject.rest.iter().sum::<DVec2>() / count;
            let spread: f64 = subject
                .rest
                .iter()
                .map(|at| at.distance_squared(middle))
                .sum();
            let weight = |&at: &DVec2| (1.0 / count, conjugate(at - middle) / (spread + 1e-6));
            weights = subject.rest.iter().map(weight).collect();
            let share = 1.0 / (3 * subject.triangles.len()) as f64;
            let corners = |triangle| DVec3::AXES.map(|corner| (triangle, corner, share));
            points.extend((0..subject.triangles.len()).flat_map(corners));
        }
        let thinned = points
            .chunks(points.len().div_ceil(MESH_MARKS).max(1))
            .filter_map(|run| {
                let &(triangle, corners, _) = run.iter().max_by(|a, b| a.2.total_cmp(&b.2))?;
                Some((triangle, corners, run.iter().map(|point| point.2).sum()))
            });
        Self {
            footprint: Footprint {
                pixels: alpha / 255.0,
                centre: origin + DVec2::new(alpha_by_x, alpha_by_y) / alpha.max(1.0),
                ink: sums.ink,
            },
            visible: total(0) / 255.0,
            centre: origin + centre,
            weights,
            points: thinned.collect(),
        }
    }

    /// The mean displacement of the visible points, and the complex factor by which they turn and grow.
    pub fn motion(&self, subject: &Subject, warp: &[PlaneMap]) -> (DVec2, DVec2) {
        let shifts = subject
            .positions(warp)
            .into_iter()
            .zip(&subject.rest)
            .map(|(moved, &rest)| moved - rest);
        shifts.zip(&self.weights).fold(
            (DVec2::ZERO, DVec2::X),
            |(drift, factor), (shift, &(mean, lever))| {
                (drift + shift * mean, factor + lever.rotate(shift))
            },
        )
    }

    /// The points that stand for what shows, and how far a warp takes each.
    pub fn marks(&self, subject: &Subject, warp: &[PlaneMap]) -> Vec<Mark> {
        let moved = subject.positions(warp);
        let mark = |&(triangle, corner_shares, share): &(usize, DVec3, f64)| {
            let corners = subject.triangles[triangle].map(|at| at as usize);
            let among = |vertices: &[DVec2]| -> DVec2 {
                let shares = corners.into_iter().zip(corner_shares.to_array());
                shares.map(|(at, share)| vertices[at] * share).sum()
            };
            let point = among(&subject.rest);
            Mark {
                share,
                point,
                shift: among(&moved) - point,
            }
        };
        self.points.iter().map(mark).collect()
    }

    /// The affine map that best follows a warp where the part shows.
    pub fn affine(&self, subject: &Subject, warp: &[PlaneMap]) -> PlaneMap {
        if let [only] = warp {
            return *only;
        }
        let pair = |mark: Mark| (mark.point, mark.point + mark.shift, mark.share);
        let marks = self.marks(subject, warp).into_iter();
        PlaneMap::fit_affine(&Vec::from_iter(marks.map(pair)))
    }

    /// The farthest that any of those points lies between two warps, in px.
    pub fn travel(&self, subject: &Subject, from: &[PlaneMap], to: &[PlaneMap]) -> f64 {
        if from == to {
            return 0.0;
        }
        let [from, to] = [from, to].map(|warp| self.marks(subject, warp));
        let distances = from.iter().zip(to).map(|(a, b)| a.shift.distance(b.shift));
        distances.fold(0.0, f64::max)
    }

    /// The standard error of the drift along its least certain direction, in px, for residuals of unit loss.
    pub fn standard_error(&self, subject: &Subject, warp: &[PlaneMap], step: &ProbeSums) -> f64 {
        let mut slopes = vec![DVec2::ZERO; UNKNOWNS * warp.len()];
        for (ties, &(mean, _)) in subject.vertices.iter().zip(&self.weights) {
            let all = ties
                .iter()
                .flat_map(|tie| subject.slopes(warp, tie.bone, tie.point, tie.weight * mean));
            all.for_each(|(unknown, slope)| slopes[unknown] += slope);
        }
        let factor = subject
            .normal(warp, step, 1.0)
            .factor(|unknown| damping(unknown) / 25.0);
        let [for_x, for_y] = [0, 1].map(|axis| {
            let solved = factor.solve(slopes.iter().map(|slope| slope[axis]).collect());
            slopes
                .iter()
                .zip(solved)
                .map(|(&slope, value)| slope * value)
                .sum::<DVec2>()
        });
        let half_gap = DVec2::new((for_x.x - for_y.y) / 2.0, for_x.y).length();
        (f64::midpoint(for_x.x, for_y.y) + half_gap).max(0.0).sqrt()
    }
}
