//! How a point of a mesh hangs on its bones.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};

use crate::plane_map::PlaneMap;

/// A bone with less weight than this is left out of a mix.
const LEAST_WEIGHT: f64 = 1e-6;

/// Where one bone alone puts a vertex in the candidate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub bone: usize,
    pub weight: f64,
    pub point: DVec2,
}

/// Where its ties put a vertex.
pub(super) fn position(ties: &[Tie]) -> DVec2 {
    ties.iter().map(|tie| tie.point * tie.weight).sum()
}

/// The same with a map after each bone.
pub(super) fn moved(ties: &[Tie], maps: &[PlaneMap]) -> DVec2 {
    let weighted = |tie: &Tie| maps[tie.bone].apply(tie.point) * tie.weight;
    ties.iter().map(weighted).sum()
}

/// The ties of a weighted sum of vertices, one for each bone.
pub(super) fn mixed<'a>(vertices: impl IntoIterator<Item = (&'a [Tie], f64)>) -> Vec<Tie> {
    let mut sums = BTreeMap::<usize, DVec3>::new();
    for (ties, share) in vertices {
        for tie in ties {
            *sums.entry(tie.bone).or_default() += tie.point.extend(1.0) * tie.weight * share;
        }
    }
    sums.retain(|_, sum| sum.z.abs() > LEAST_WEIGHT);
    let tie = |(bone, sum): (usize, DVec3)| Tie {
        bone,
        weight: sum.z,
        point: sum.truncate() / sum.z,
    };
    sums.into_iter().map(tie).collect()
}
