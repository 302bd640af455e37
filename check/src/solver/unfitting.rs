//! Whether the one wrong part of a rig is only posed wrongly, or has other art or another shape.
//!
//! An edit can bring either nearer to what should be there. So all its bones are set free in a few samples: a wrong pose
//! then leaves next to nothing, and an *unfitting* part does not.

use std::collections::BTreeSet;

use super::board::Board;
use super::pixels;
use super::propose::Wave;
use super::propose::scan::LEAST_HEAT;
use super::select::{best_proven, round, tidied};
use super::standing::Standing;
use super::term::{AFFINE, Subject, Term, causes_of};
use crate::CheckError;
use crate::ranking::leaders;

/// The question is not asked if one plain move leaves under this share of the heat on the part...
const PLAIN_LEFT: f64 = 0.3;
/// ...or a tint, several moves or one with over two amounts, which can follow any art more closely, under this share.
const PLIANT_LEFT: f64 = 0.1;
/// Free bones leave under this share of it in most samples. Few shapes can be mimicked so closely.
const FREE_LEFT: f64 = 0.04;
/// The samples that are left hottest are so fitted.
const SAMPLES_FREED: usize = 3;
/// Bones that are set free, at most: each poses every sample seven times.
const MOST_BONES: usize = 32;

pub(super) enum Verdict<'a> {
    /// With only the edits that leave that part alone.
    Unfitting(Board<'a>),
    /// The edits to go on from, if there are any.
    Open(Option<Board<'a>>),
}

/// `first` has the first round's edits.
pub(super) fn judge<'a>(
    unedited: &Board<'a>,
    first: Option<Board<'a>>,
) -> Result<Verdict<'a>, CheckError> {
    let edited = first.as_ref().unwrap_or(unedited);
    let Some(part) = suspect(unedited, edited).filter(|&part| falls_short(unedited, edited, part))
    else {
        return Ok(Verdict::Open(first));
    };
    let stills = freedoms(edited, part);
    if stills.len() > MOST_BONES {
        return Ok(Verdict::Open(first));
    }
    let pairs = unedited.standings.iter().zip(&edited.standings);
    let left = pairs.map(|(old, new)| ((old, new), heats(old, new, part)[1]));
    let pairs = Vec::from_iter(leaders(left, 0.0).take(SAMPLES_FREED));
    let freed = edited.each(&pairs, async |&(old, new), port| {
        let fitted = pixels::fit(&[new], &edited.terms, stills.clone(), port).await;
        let freed = new.with_terms(&fitted.terms);
        let [before, after] = heats(old, &freed, part);
        let is_posed = after < FREE_LEFT * before;
        // A rigid part that its pixels prove to be right only lacks something on top of it.
        is_posed || stills.len() == 1 && freed.has_in_place(part, port).await
    })?;
    if 2 * freed.iter().filter(|&&is_right| is_right).count() >= freed.len() {
        // The tracker cannot stretch the bones of a mesh, so it may have missed what they do together.
        let proposals = Vec::from_iter((stills.len() > 1).then_some(stills));
        let together = best_proven(edited, &edited.fit(proposals)?, None)?;
        let together = together.map(|one| tidied(one.board)).transpose()?;
        return Ok(Verdict::Open(together.or(first)));
    }
    // It may also have a wrong tint.
    let second = round(edited, &[Wave::Looks])?;
    match second.filter(|second| !falls_short(unedited, second, part)) {
        Some(second) => Ok(Verdict::Open(Some(tidied(second)?))),
        None => Ok(Verdict::Unfitting(given_up(unedited, edited, part)?)),
    }
}

/// Edits of other parts are other faults', and must not be lost with this one's.
fn given_up<'a>(
    unedited: &Board<'a>,
    edited: &Board<'a>,
    part: usize,
) -> Result<Board<'a>, CheckError> {
    let mut kept = Vec::new();
    for cause in causes_of(&edited.terms) {
        let own = edited.terms.iter().filter(|term| term.cause() == cause);
        let changed = unedited.with(own.clone())?.changed_parts(unedited);
        if !changed.contains(&part) {
            kept.extend(own);
        }
    }
    let mut board = unedited.with(kept)?;
    board.other_art.clone_from(&unedited.other_art);
    if let Some(art) = board.other_art.get_mut() {
        art.unfitting = Some(part);
    }
    Ok(board)
}

/// In a rig that is mostly right: the mesh that the tracker cannot make fit, or the one part that the edits change.
fn suspect(unedited: &Board<'_>, edited: &Board<'_>) -> Option<usize> {
    let art = unedited.other_art.get().filter(|art| art.has_many_right)?;
    let changed = edited.changed_parts(unedited);
    let only_changed = changed.first().copied().filter(|_| changed.len() == 1);
    let part = art.ill_fitting.or(only_changed)?;
    let bears_on = |term: &Term| term.movement().is_some() || term.subject() == Subject::Tint(part);
    edited.terms.iter().all(bears_on).then_some(part)
}

fn falls_short(unedited: &Board<'_>, edited: &Board<'_>, part: usize) -> bool {
    let is_plain = |term: &Term| (1..=2).contains(&term.knobs.len());
    let most_left = match causes_of(&edited.terms).len() == 1 && edited.terms.iter().all(is_plain) {
        true => PLAIN_LEFT,
        false => PLIANT_LEFT,
    };
    let pairs = unedited.standings.iter().zip(&edited.standings);
    let heats = Vec::from_iter(pairs.map(|(old, new)| heats(old, new, part)));
    let [before, after] = [0, 1].map(|side| heats.iter().map(|both| both[side]).sum::<f64>());
    after > (most_left * before).max(LEAST_HEAT)
}

/// Of two standings of one moment, wherever either has a part.
fn heats(old: &Standing<'_>, new: &Standing<'_>, part: usize) -> [f64; 2] {
    let sights = [&old.sights[0], &new.sights[0]];
    let place = sights[0].place_of(part).join(sights[1].place_of(part));
    sights.map(|sight| sight.heat.within(place).0)
}

/// Every amount of each of a part's bones, or of its placement if it has but one.
fn freedoms(board: &Board<'_>, part: usize) -> Vec<Term> {
    let sprites = board.sights().filter_map(|sight| sight.sprite_of(part));
    let bones = BTreeSet::from_iter(sprites.flat_map(|sprite| sprite.bones().iter().copied()));
    let subjects = match bones.len() {
        0 | 1 => vec![Subject::Placement(part, None)],
        _ => bones.into_iter().map(Subject::Bone).collect(),
    };
    let still = |subject| Term::still(subject, AFFINE);
    subjects.into_iter().map(still).collect()
}
