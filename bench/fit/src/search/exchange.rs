//! Loose images that have taken each other's place, as a near and a far limb do. Each then fits too well to be lifted.

use rigfarm_shot::Pose;

use super::looks::{order_of, reorders_for};
use super::piece::Piece;
use super::refine::to_pins;
use super::study::{Match, Study};
use crate::model::prior::Prior;
use crate::model::unknowns::{KNOBS, Knob, Posture};

/// An image that leaves this much loss at each pixel, which is about 2 levels, may be standing in for another.
const LOOSE_FIT: f64 = 0.05;
/// It is if the other leaves under this share of that loss in its place.
const CLOSER_FIT: f64 = 0.5;
/// With this much doubt an image is plainly wrong or hidden, which other repairs see to.
const MOST_DOUBT: f64 = 0.4;
/// Look-alikes differ in area by at most this factor.
const ALIKE_AREA: f64 = 1.5;
/// Gauss-Newton steps at each level.
const STEPS: usize = 7;
/// The cost of moving an image 1 px from where it was found.
const PIN_WEIGHT: f64 = 40.0;

/// The loose images that are drawn and might be standing in, loosest first.
pub fn suspects(study: &Study<'_>, matches: &[Option<Match>]) -> Vec<usize> {
    let looseness = |part: usize| matches[part].map_or(0.0, |matched| matched.mean_loss());
    let is_suspect = |&part: &usize| {
        study.figure().is_loose[part] && matches[part].as_ref().is_some_and(is_nearly_right)
    };
    let mut parts = Vec::from_iter((0..matches.len()).filter(is_suspect));
    parts.sort_by(|&a, &b| looseness(b).total_cmp(&looseness(a)));
    parts
}

/// The posture with a suspect exchanged for the image that fits its place best, if one fits it much better.
pub async fn exchanged(
    study: &Study<'_>,
    prior: &Prior,
    (posture, matches): (&Posture, &[Option<Match>]),
    suspect: usize,
) -> Option<Posture> {
    let pose = study.poser.pose(posture);
    let own = matches[suspect].filter(is_nearly_right)?;
    let place = piece_of(study, &pose, suspect)?;
    // One that is right where it is cannot be here too.
    let is_free = |&other: &usize| {
        other != suspect && matches[other].is_none_or(|matched| !is_right(&matched))
    };
    let mut best: Option<(Match, Piece, Posture)> = None;
    for other in (0..matches.len()).filter(is_free) {
        let trial = swapped(study, posture, [suspect, other]);
        let Some((piece, matched)) = fitted(study, &trial, other, &place).await else {
            continue;
        };
        let to_beat = best.as_ref().map_or(own.gain, |best| best.0.gain);
        if matched.gain > to_beat && matched.mean_loss() < CLOSER_FIT * own.mean_loss() {
            best = Some((matched, piece, trial));
        }
    }
    let (_, piece, trial) = best?;
    let vacated = piece_of(study, &pose, piece.part());
    let mut trial = moved(study, prior, trial, &piece).await;
    let returned = match &vacated {
        Some(place) => fitted(study, &trial, suspect, place).await,
        None => None,
    };
    if let Some((piece, _)) = returned.filter(|(_, matched)| matched.gain > 0.0) {
        return Some(moved(study, prior, trial, &piece).await);
    }
    trial.looks.shown.insert(suspect, None);
    Some(trial)
}

fn is_right(matched: &Match) -> bool {
    matched.mean_loss() < LOOSE_FIT && matched.doubt() < MOST_DOUBT
}

fn is_nearly_right(matched: &Match) -> bool {
    matched.mean_loss() >= LOOSE_FIT && matched.doubt() < MOST_DOUBT
}

fn piece_of(study: &Study<'_>, pose: &Pose, part: usize) -> Option<Piece> {
    let draw = pose.draws.iter().find(|draw| draw.part == part)?;
    Piece::new(study, pose, draw)
}

/// Each takes the other's turn, shift and depth, in its own shape. The first is shown only if the second was.
fn swapped(study: &Study<'_>, posture: &Posture, [first, second]: [usize; 2]) -> Posture {
    let parts = &study.figure().scene().parts;
    let mut trial = posture.clone();
    for (part, from) in [(first, second), (second, first)] {
        for knob in Knob::ALL {
            let amount = posture.amounts[knob.at(parts[from].bone)];
            trial.amounts[knob.at(parts[part].bone)] = if knob.is_rigid() { amount } else { 0.0 };
        }
        let is_shown = posture.looks.shown.get(&from).is_some_and(Option::is_some);
        let image = parts[part].choices.first().filter(|_| is_shown);
        trial.looks.shown.insert(part, image.map(|one| one.mesh));
        trial.looks.tints.remove(&part);
    }
    let mut order = order_of(&study.poser, &posture.looks.reorders);
    let depths = [first, second].map(|part| order.iter().position(|&other| other == part));
    if let [Some(first), Some(second)] = depths {
        order.swap(first, second);
    }
    trial.looks.reorders = reorders_for(&study.poser, &order);
    trial
}

/// A part of a posture at its best near the `place` of another piece; `None` unless they are of like size.
async fn fitted(
    study: &Study<'_>,
    posture: &Posture,
    part: usize,
    place: &Piece,
) -> Option<(Piece, Match)> {
    let pose = study.poser.pose(posture);
    let piece = piece_of(study, &pose, part)?;
    let ratio = piece.template.outline.area / place.template.outline.area;
    if ratio.max(1.0 / ratio) > ALIKE_AREA {
        return None;
    }
    let mut best = (piece.at(place.centre(), 0.0), Match::default());
    for level in piece.search_level().down_to(study.finest) {
        let sprites = study.sprites(&pose, level);
        let at = sprites.iter().position(|sprite| sprite.part() == part)?;
        let context = study.context(&sprites[..at], &sprites[at + 1..], level);
        best = best.0.refined(study, &context, level, STEPS).await;
    }
    Some(best)
}

/// The posture with one image's bone taken to where its piece is.
async fn moved(study: &Study<'_>, prior: &Prior, posture: Posture, piece: &Piece) -> Posture {
    let bone = study.figure().scene().parts[piece.part()].bone;
    let free = prior.free(|unknown| unknown / KNOBS == bone);
    let pins = [piece.pin(PIN_WEIGHT)];
    to_pins(&study.poser, prior, posture, &pins, &free).await.0
}
