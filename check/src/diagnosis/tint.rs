//! Parts in the wrong colour: a factor is estimated from the census, and kept if drawing with it helps.

use std::sync::Arc;

use rigfarm_render::Sprite;

use super::repair::{Layers, savings};
use super::residue::Residue;
use crate::lockstep::Port;
use crate::measure::FrameJob;
use crate::track::Tracked;

/// A tint or alpha is reported from this factor away from 1, on a part that shows this many pixels.
const LEAST_TINT: f64 = 0.02;
pub(super) const LEAST_TINTED_PX: f64 = 16.0;
/// From this factor away from 1, no filtering could be its cause.
pub(super) const PLAIN_TINT: f64 = 0.15;
/// Parts tried in one frame, at most.
const MOST: usize = 12;

/// A part, the factors on its red, green, blue and alpha that would mend it, and the delta that they save.
pub(super) type Tint = (usize, [f64; 4], f64);

/// The farthest that a factor is from 1.
pub(super) fn strength(factors: [f64; 4]) -> f64 {
    factors
        .iter()
        .map(|factor| (factor - 1.0).abs())
        .fold(0.0, f64::max)
}

/// The layers with some parts tinted.
pub(super) fn tinted(layers: &Layers, tints: &[Tint]) -> Layers {
    let paint = |sprite: &Arc<Sprite>| match tints.iter().find(|tint| tint.0 == sprite.part()) {
        Some(&(_, factors, _)) => Arc::new(sprite.tinted(factors)),
        None => sprite.clone(),
    };
    layers
        .iter()
        .map(|layer| layer.iter().map(paint).collect())
        .collect()
}

/// `residue` is that of `layers`.
pub(super) async fn tints(
    job: &FrameJob,
    parts: &[Tracked],
    layers: &Layers,
    residue: &Residue,
    port: &Port,
) -> Vec<Tint> {
    let mut guesses: Vec<Tint> = parts
        .iter()
        .flat_map(|part| guesses(part, residue.error_on(part.part)))
        .collect();
    guesses.sort_by(|a, b| b.2.total_cmp(&a.2));
    guesses.truncate(MOST);
    let trials: Vec<Layers> = guesses
        .iter()
        .map(|&guess| tinted(layers, &[guess]))
        .collect();
    // Something that lies on a part shifts its mean colour too, but then a tint spoils as much as it mends.
    let proven = guesses
        .iter()
        .zip(savings(job, layers, trials.iter(), port).await);
    // Antialiasing fades a thin part a little, so a slight tint has to explain much more of its error.
    let least = |&(part, factors, _): &Tint| {
        residue.error_on(part)
            * if strength(factors) < PLAIN_TINT {
                0.35
            } else {
                0.08
            }
    };
    let mut tints: Vec<Tint> = proven
        .filter(|&(guess, saved)| saved >= 0.4 * guess.2 && saved >= least(guess))
        .map(|(&(part, factors, _), saved)| (part, factors, saved))
        .collect();
    tints.sort_by(|a, b| a.0.cmp(&b.0).then(b.2.total_cmp(&a.2)));
    tints.dedup_by_key(|tint| tint.0);
    tints
}

/// The factors on a part's colour, and that on its alpha, if they promise to explain much of its `error`.
fn guesses(part: &Tracked, error: f64) -> impl Iterator<Item = Tint> {
    let sums = part.color.map(|pair| pair.map(|sum| sum as f64));
    // A nearly black channel says little about its factor.
    let excess = sums.map(|[product, square]| product / (square + 16.0 * part.visible));
    let size = |channel: usize, samples: f64| {
        excess[channel].abs() * (sums[channel][1] * samples * part.fit.visible).sqrt()
    };
    let of_color = (
        [1.0 + excess[0], 1.0 + excess[1], 1.0 + excess[2], 1.0],
        size(0, 1.0) + size(1, 1.0) + size(2, 1.0),
    );
    let of_alpha = ([1.0, 1.0, 1.0, 1.0 + excess[3]], size(3, 3.0));
    [of_color, of_alpha]
        .into_iter()
        .filter_map(move |(factors, promised)| {
            let noticeable = part.visible >= LEAST_TINTED_PX && strength(factors) >= LEAST_TINT;
            // Less alpha than this is a part that should not be there, or should be behind another.
            (noticeable && factors[3] > 0.25 && error > 0.0 && promised >= 0.2 * error).then_some((
                part.part,
                factors,
                promised.min(error),
            ))
        })
}
