//! Where a part shows in the candidate, and what a warp does to those points.
//!
//! Drift is the mean displacement of the points under the candidate's pixel centres, each weighted by how much it
//! shows. Displacement is affine within a triangle, so the moments of each triangle's visibility give it exactly.

use glam::{DVec2, DVec3};
use rigfarm_render::{ProbeSums, Rect};

use super::subject::{Subject, Tie, UNKNOWNS, damping, shares};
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
    /// With scene bones.
    pub ties: Vec<Tie>,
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

    /// The affine map that best follows a warp where the part shows.
    pub fn affine(&self, subject: &Subject, warp: &[PlaneMap]) -> PlaneMap {
        if let [only] = warp {
            return *only;
        }
        let moved = subject.positions(warp);
        let pair = |&(triangle, corner_shares, share): &(usize, DVec3, f64)| {
            let corners = subject.triangles[triangle]
                .into_iter()
                .zip(corner_shares.to_array());
            let point = |vertices: &[DVec2]| {
                corners
                    .clone()
                    .map(|(at, share)| vertices[at as usize] * share)
                    .sum()
            };
            (point(&subject.rest), point(&moved), share)
        };
        PlaneMap::fit_affine(&Vec::from_iter(self.points.iter().map(pair)))
    }

    /// The farthest that any of the points that stand for what shows lies between two warps, in px.
    pub fn travel(&self, subject: &Subject, from: &[PlaneMap], to: &[PlaneMap]) -> f64 {
        if from == to {
            return 0.0;
        }
        let [from, to] = [from, to].map(|warp| subject.positions(warp));
        let distance = |&(triangle, corner_shares, _): &(usize, DVec3, f64)| {
            let shifts = subject.triangles[triangle].map(|at| to[at as usize] - from[at as usize]);
            shifts
                .into_iter()
                .zip(corner_shares.to_array())
                .map(|(shift, share)| shift * share)
                .sum::<DVec2>()
                .length()
        };
        self.points.iter().map(distance).fold(0.0, f64::max)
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

    pub fn marks(&self, subject: &Subject, warp: &[PlaneMap]) -> Vec<Mark> {
        let mark = |&(triangle, corner_shares, share): &(usize, DVec3, f64)| {
            let (mut ties, mut shift): (Vec<Tie>, _) = (Vec::new(), DVec2::ZERO);
            for (&corner, corner_share) in subject.triangles[triangle]
                .iter()
                .zip(corner_shares.to_array())
            {
                for tie in &subject.vertices[corner as usize] {
                    let (bone, weight) = (subject.bones[tie.bone], tie.weight * corner_share);
                    shift += (warp[tie.bone].apply(tie.point) - tie.point) * weight;
                    // Until all are in, a tie's point is a weighted sum.
                    match ties.iter_mut().find(|known| known.bone == bone) {
                        Some(known) => {
                            (known.weight, known.point) =
                                (known.weight + weight, known.point + tie.point * weight)
                        }
                        None => ties.push(Tie {
                            bone,
                            weight,
                            point: tie.point * weight,
                        }),
                    }
                }
            }
            ties.retain(|tie| tie.weight.abs() > 1e-3);
            ties.iter_mut().for_each(|tie| tie.point /= tie.weight);
            Mark { share, ties, shift }
        };
        self.points.iter().map(mark).collect()
    }
}
