//! Guesses for where a part is, from relatives that have been found.

use super::subject::{Subject, Warp};
use super::{Piece, Skeleton};
use crate::plane_map::PlaneMap;

/// How many bones apart a relative may be, and how many relatives are asked.
const KINSHIP: usize = 4;
const RELATIVES: usize = 4;

impl Skeleton<'_> {
    /// Bones between two bones, counting those that lead up from `from` as nearer than those that lead down to `to`:
    /// a bone shares its ancestors' errors, but not its descendants'.
    fn distance(&self, from: usize, to: usize) -> Option<usize> {
        self.scene
            .lineage(from)
            .take(KINSHIP + 3)
            .enumerate()
            .find_map(|(up, ancestor)| {
                let down = self
                    .scene
                    .lineage(to)
                    .take(KINSHIP + 1)
                    .position(|other| other == ancestor)?;
                Some(2 * up + 3 * down).filter(|&cost| cost <= 3 * KINSHIP)
            })
    }
}

/// A part that has been found, as it stands to a subject.
struct Relative {
    /// Between their nearest bones.
    distance: usize,
    gain: f64,
    /// For each bone of the subject; see [`nearest`].
    nearest: Vec<Option<(usize, PlaneMap)>>,
}

/// Warps for one piece, likeliest first, from the relatives that it `trusts`. "No movement" is not among them.
pub(super) fn seeds(
    skeleton: &Skeleton<'_>,
    pieces: &[Piece],
    own: usize,
    trusts: impl Fn(&Piece) -> bool,
) -> Vec<Warp> {
    let subject = &pieces[own].subject;
    let witnesses = pieces
        .iter()
        .enumerate()
        .filter(|(at, piece)| *at != own && piece.is_witness() && trusts(piece));
    let relative = |(_, piece): (usize, &Piece)| {
        let of_bone = |&bone: &usize| nearest(skeleton, piece, bone);
        let nearest = Vec::from_iter(subject.bones.iter().map(of_bone));
        Some(Relative {
            distance: nearest.iter().flatten().map(|found| found.0).min()?,
            gain: piece.fit.gain,
            nearest,
        })
    };
    let mut ranked = Vec::from_iter(witnesses.filter_map(relative));
    ranked.sort_by(|a, b| a.distance.cmp(&b.distance).then(b.gain.total_cmp(&a.gain)));
    let pooled = blend(subject, &ranked);
    let singly = ranked
        .chunks(1)
        .take(RELATIVES)
        .filter_map(|one| blend(subject, one));
    let mut seeds: Vec<Warp> = Vec::new();
    for seed in pooled.into_iter().chain(singly) {
        if seeds
            .iter()
            .all(|known| subject.distance(known, &seed) > 0.5)
        {
            seeds.push(seed);
        }
    }
    seeds
}

/// The similarity of the relative's bone that is nearest to `bone`, and how near.
fn nearest(skeleton: &Skeleton<'_>, relative: &Piece, bone: usize) -> Option<(usize, PlaneMap)> {
    let maps = relative.subject.bones.iter().zip(&relative.warp);
    maps.filter_map(|(&other, &map)| Some((skeleton.distance(bone, other)?, map)))
        .min_by_key(|found| found.0)
}

/// Each bone follows the nearest bone of any relative; one with none follows the best matched of the others.
fn blend(subject: &Subject, relatives: &[Relative]) -> Option<Warp> {
    let of_bone = |bone: usize| {
        let nearest = relatives
            .iter()
            .filter_map(|relative| relative.nearest[bone]);
        nearest.min_by_key(|found| found.0)
    };
    let found = Vec::from_iter((0..subject.bones.len()).map(of_bone));
    let fallback = *found.iter().flatten().min_by_key(|found| found.0)?;
    // A relative's scale is its own, and mostly noise.
    let unscaled = |(found, &centre): (&Option<(usize, PlaneMap)>, &glam::DVec2)| {
        let map = found.unwrap_or(fallback).1;
        let factor = map.factor.normalize_or(glam::DVec2::X);
        if (map.factor.length() - 1.0).abs() > 0.06
            || map == PlaneMap::IDENTITY
            || map.skew != glam::DVec2::ZERO
        {
            return map;
        }
        PlaneMap {
            factor,
            shift: map.apply(centre) - factor.rotate(centre),
            ..map
        }
    };
    Some(found.iter().zip(&subject.centres).map(unscaled).collect())
}
