//! A mesh in a few patches, each of which moves almost as one triangle would. A step then needs sums only for those.
//!
//! Each step is still judged on the mesh itself. But its direction is a little rough, so a loose mesh takes more of them.

use std::collections::BTreeMap;

use glam::{DMat3, DVec2, DVec3};

use super::subject::Subject;
use super::tie::{Tie, mixed, position};

/// A triangle's second bone puts it in another patch if it has this share of the weight.
const SECOND_SHARE: f64 = 0.15;
/// Added to the spread of a patch along each axis, in px², so that a thin one has no steep slope across it.
const LEAST_SPREAD: f64 = 0.05;

#[derive(Debug)]
pub(super) struct Patches {
    /// For each triangle of the mesh, its patch.
    pub numbers: Vec<u8>,
    /// For each patch, the corners of a made-up triangle that moves as it does.
    pub stand_ins: Vec<[Vec<Tie>; 3]>,
}

impl Patches {
    pub fn of(subject: &Subject) -> Self {
        let mut by_bones = BTreeMap::new();
        let mut members = BTreeMap::<u8, Vec<_>>::new();
        let mut numbers = Vec::new();
        for corners in subject.corner_ties() {
            let unused = u8::try_from(by_bones.len()).unwrap_or(u8::MAX);
            let number = *by_bones.entry(main_bones(corners)).or_insert(unused);
            members.entry(number).or_default().push(corners);
            numbers.push(number);
        }
        Self {
            numbers,
            stand_ins: members.values().map(|all| stand_in(all)).collect(),
        }
    }

    pub fn corner_ties(&self) -> Vec<[&[Tie]; 3]> {
        let all = self.stand_ins.iter();
        all.map(|corners| corners.each_ref().map(Vec::as_slice))
            .collect()
    }
}

/// The heaviest bone of a triangle, and the next if that counts.
fn main_bones(corners: [&[Tie]; 3]) -> Vec<usize> {
    let mut ties = mixed(corners.map(|ties| (ties, 1.0 / 3.0)));
    ties.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let main = ties.iter().take(2).filter(|tie| tie.weight >= SECOND_SHARE);
    main.map(|tie| tie.bone).collect()
}

/// Three points about some triangles, with the ties that a least-squares plane through their corners gives there.
fn stand_in(triangles: &[[&[Tie]; 3]]) -> [Vec<Tie>; 3] {
    let mut corners: Vec<(&[Tie], DVec2, f64)> = Vec::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(position);
        let area = (b - a).perp_dot(c - a).abs() + 1e-9;
        corners.extend(triangle.map(|ties| (ties, position(ties), area)));
    }
    let total: f64 = corners.iter().map(|corner| corner.2).sum();
    let middle = corners
        .iter()
        .map(|corner| corner.1 * corner.2)
        .sum::<DVec2>()
        / total;
    let monomials = |point: DVec2| (point - middle).extend(1.0);
    let mut moments = DMat3::from_diagonal(DVec3::new(LEAST_SPREAD, LEAST_SPREAD, 0.0));
    for &(_, point, area) in &corners {
        let terms = monomials(point) * (area / total).sqrt();
        moments += DMat3::from_cols(terms * terms.x, terms * terms.y, terms * terms.z);
    }
    let reach = (moments.x_axis.x + moments.y_axis.y).sqrt().max(2.0);
    [DVec2::ZERO, DVec2::X, DVec2::Y].map(|way| {
        let plane = moments.inverse() * monomials(middle + way * reach) / total;
        let share = |&(ties, point, area)| (ties, area * plane.dot(monomials(point)));
        mixed(corners.iter().map(share))
    })
}
