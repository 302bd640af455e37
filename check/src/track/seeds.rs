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

/// Warps for one piece, likeliest first, from the relatives that it `trusts`. "No movement" is not among them.
pub(super) fn seeds(
    skeleton: &Skeleton<'_>,
    pieces: &[Piece],
    own: usize,
    trusts: impl Fn(&Piece) -> bool,
) -> Vec<Warp> {
    let subject = &pieces[own].subject;
    let relatives: Vec<&Piece> = pieces
        .iter()
        .enumerate()
        .filter(|(at, piece)| *at != own && piece.is_witness() && trusts(piece))
        .map(|(_, piece)| piece)
        .collect();
    let mut ranked: Vec<(usize, &Piece)> = relatives
        .iter()
        .filter_map(|&relative| {
            Some((
                subject
                    .bones
                    .iter()
                    .filter_map(|&bone| nearest(skeleton, relative, bone))
                    .map(|found| found.0)
                    .min()?,
                relative,
            ))
        })
        .collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.fit.gain.total_cmp(&a.1.fit.gain)));
    let from = |relatives: &mut dyn Iterator<Item = &Piece>| {
        blend(skeleton, subject, &relatives.collect::<Vec<_>>())
    };
    let pooled = from(&mut ranked.iter().map(|&(_, relative)| relative));
    let singly = ranked
        .iter()
        .take(RELATIVES)
        .filter_map(|&(_, relative)| from(&mut [relative].into_iter()));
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
fn blend(skeleton: &Skeleton<'_>, subject: &Subject, relatives: &[&Piece]) -> Option<Warp> {
    let of_bone = |&bone: &usize| {
        relatives
            .iter()
            .filter_map(|relative| nearest(skeleton, relative, bone))
            .min_by_key(|found| found.0)
    };
    let found: Vec<_> = subject.bones.iter().map(of_bone).collect();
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
