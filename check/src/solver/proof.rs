//! Whether the pictures bear out an edit, or it only trades one wrong picture for another.

use std::collections::BTreeSet;

use rigfarm_render::Rect;
use rigfarm_shot::Edit;

use super::board::Board;
use super::heat::{Relief, Reliefs};
use super::pixels::Trial;
use super::samples::is_far_hotter;
use super::standing::Sight;
use super::term::{Knob, SIZE, Subject, Term};
use crate::ranking::worst;

/// An edit is borne out if it leaves under this share of the error where it changes the picture, or where a part that
/// it changes then shows. An edit that only trades one wrong picture for another leaves half or more.
const CLEAN: f64 = 0.35;
/// Such a part must have held this share of the error that the edit touches.
const LEAST_PART_SHARE: f64 = 0.1;
/// Another renderer rounds an edge otherwise at a pixel here and there, and some edit can always mend so few.
const LEAST_MENDED_PX: usize = 4;
/// A part was right where it stood if the edit leaves its pixels with this many times their error.
const SPOILT: f64 = 1.5;
/// An edit may spoil such parts by this share of what it mends. Beyond that they are standing in for something else.
const MOST_SPOILT: f64 = 0.05;
/// Or if they were right to the level in this share of their pixels that change. True edits spoil next to none so.
const MOST_SPOILT_PX: f64 = 0.4;
/// Among pale look-alikes little counts as error, so such pixels anywhere are also held against the count that are mended.
/// True edits stay under a third, and stand-ins are over three fifths.
const MOST_SPOILT_A_MENDED_PX: f64 = 0.5;
/// Another renderer's edges account for this many more.
const EDGE_PX: f64 = 16.0;

/// A drastic move can lay almost any part over a hole. So the part must have been wrong where it stood, by this share
/// of what the move mends.
const LEAST_BLAME: f64 = 0.05;
/// A move is drastic if it scales by this logarithm, which is 2.2 times, or both shifts and turns by these degrees.
const DRASTIC_SCALE: f64 = 0.8;
const DRASTIC_TURN: f64 = 60.0;
/// So is one with this many amounts.
const DRASTIC_KNOBS: usize = 4;
/// One that shrinks by this logarithm, which is to a twelfth, leaves too little of a part to judge.
const VANISHING_SCALE: f64 = 2.5;
/// A tint, or a move of a part that had no such blame, may only bring it nearer to what should be there. It does if it
/// leaves this share of the error, and a stain on the part.
const DISGUISE_LEFT: f64 = 0.12;
/// A part is taken out of sight if it then covers under this share of the error that it did.
const HIDDEN: f64 = 0.5;
/// That may only disguise other art. It does if it leaves as much, and this share of that lies where the part stood.
const CONFINED: f64 = 0.85;
/// A move or a key must mend this share of the heat that is then left on its parts, and in the stains that they touch...
const NIBBLE: f64 = 0.2;
/// ...or this share, if it has keys beside other edits, or with many amounts. Those can follow almost anything.
const PLIANT_NIBBLE: f64 = 2.0;

/// How the pictures bear out an edit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Proof {
    None,
    /// What it uncovers is right. The part that it takes away may still belong somewhere else.
    Uncovered,
    /// A part that it changes now matches.
    PutRight,
}

/// `next` is the board with the trial's terms made.
pub(super) fn proof(board: &Board<'_>, next: &Board<'_>, trial: &Trial) -> Proof {
    let is_tint = trial
        .terms
        .iter()
        .all(|term| matches!(term.edit, Edit::Tint { .. }));
    let reliefs = reliefs(board, next, is_tint);
    let changed = next.changed_parts(board);
    let all = reliefs.all;
    let stood = changed.iter().map(|&part| reliefs.by_old_owner[part]);
    // Springs that have not felt a move yet leave stains of their own.
    let sways = trial.terms.iter().any(|term| term.sways(board.scene()));
    let moves = trial.terms.iter().any(|term| term.movement().is_some());
    let is_unprompted = is_tint || moves && !sways && is_blameless(stood, trial, all);
    let is_disguise =
        is_unprompted && all.after > DISGUISE_LEFT * all.before && is_stained(next, &changed);
    let is_rounding = reliefs.mended_px < LEAST_MENDED_PX;
    if is_rounding
        || is_disguise
        || is_stand_in(next, trial, &reliefs, &changed)
        || !sways && spoils_a_moment(board, next)
        || is_nibble(board, next, trial, &changed)
        || is_cover_up(board, next, trial, &reliefs)
    {
        return Proof::None;
    }
    // A move of many parts is held to account by those that it puts right, taken together.
    let shown = changed.iter().map(|&part| reliefs.by_new_owner[part]);
    let put_right: f64 = shown.filter(is_clean).map(|relief| relief.before).sum();
    match (is_clean(&all), put_right > LEAST_PART_SHARE * all.before) {
        (true, true) => Proof::PutRight,
        (false, true) if !is_tint => Proof::PutRight,
        // A part that is shrunk away is extra, and is to be told of as that.
        (true, false) if !trial.terms.iter().any(is_shrunk_away) => Proof::Uncovered,
        _ => Proof::None,
    }
}

/// An edit that leaves some moment far worse does not hold everywhere, however much it does for the rest.
fn spoils_a_moment(board: &Board<'_>, next: &Board<'_>) -> bool {
    let mut pairs = board.standings.iter().zip(&next.standings);
    pairs.any(|(old, new)| is_far_hotter(new.heat(), old.heat()))
}

/// Whether a move or some keys only nibble at another fault, in a rig that is mostly right.
fn is_nibble(
    board: &Board<'_>,
    next: &Board<'_>,
    trial: &Trial,
    changed: &BTreeSet<usize>,
) -> bool {
    let first = &trial.terms[0];
    let share = match (first.moment, first.knobs.len()) {
        (None, 0) => return false,
        (Some(_), amounts) if amounts > 2 || !board.terms.is_empty() => PLIANT_NIBBLE,
        _ => NIBBLE,
    };
    let left_nearby = |(old, new): (&Sight, &Sight)| {
        let parts = changed.iter().copied().chain(first.subject().part());
        let shown = |part| {
            if new.sprite_of(part).is_some() {
                new
            } else {
                old
            }
        };
        let places = parts.map(|part| shown(part).place_of(part));
        let place = places.fold(Rect::default(), Rect::join);
        let stains = new.stains().iter().map(|stain| stain.bounds);
        let touched = stains.filter(|stain| stain.touches(place));
        new.heat.within(touched.fold(place, Rect::join)).0
    };
    let left = board.sights().zip(next.sights()).map(left_nearby);
    board.other_art.get().is_some_and(|art| art.has_many_right)
        && board.heat() - next.heat() < share * left.sum::<f64>()
}

/// Whether an edit takes some art out of sight, and the reference has something else just there.
fn is_cover_up(board: &Board<'_>, next: &Board<'_>, trial: &Trial, reliefs: &Reliefs) -> bool {
    let owners = reliefs.by_old_owner.iter().enumerate();
    let Some((part, stood)) = worst(owners, |(_, relief)| relief.before - relief.after) else {
        return false;
    };
    let is_swap = |term: &Term| term.subject() == Subject::Show(part);
    let is_hidden = reliefs.by_new_owner[part].before < HIDDEN * stood.before;
    if !is_hidden && !trial.terms.iter().any(is_swap) {
        return false;
    }
    let mut left_there = 0.0;
    let mut is_small = true;
    for (old, new) in board.sights().zip(next.sights()) {
        let place = old.place_of(part);
        left_there += new.heat.within(place).0;
        is_small &= 2 * place.area() <= old.frame.bounds().area();
    }
    let left = next.heat();
    // Where the part is most of the picture, so is mere noise confined to it.
    let is_confined = left_there > CONFINED * left && (is_small || next.is_stained());
    is_confined && left > DISGUISE_LEFT * board.heat()
}

/// Whether the `changed` parts were right where they stood, and now only stand in for something that the rig lacks.
fn is_stand_in(
    next: &Board<'_>,
    trial: &Trial,
    reliefs: &Reliefs,
    changed: &BTreeSet<usize>,
) -> bool {
    let mended = reliefs.all.before - reliefs.all.after;
    let of_changed = |by_part: &[Relief]| Vec::from_iter(changed.iter().map(|&part| by_part[part]));
    let stood = of_changed(&reliefs.by_old_owner);
    let vacated = of_changed(&reliefs.vacated);
    let pixels: usize = stood.iter().map(|relief| relief.pixels).sum();
    let spoilt_px: usize = stood.iter().map(|relief| relief.spoilt_px).sum();
    let most_in_all = MOST_SPOILT_A_MENDED_PX * reliefs.mended_px as f64 + EDGE_PX;
    if spoilt_px as f64 > MOST_SPOILT_PX * pixels as f64
        || reliefs.all.spoilt_px as f64 > most_in_all
    {
        return true;
    }
    if spoilt(&stood).max(spoilt(&vacated)) > MOST_SPOILT * mended {
        return true;
    }
    let is_tried = |term: &&Term| trial.terms.iter().any(|own| own.cause() == term.cause());
    let terms = Vec::from_iter(next.terms.iter().filter(is_tried));
    // What is missing may lie over the part, so only the pixels that it leaves speak against its place.
    let witnesses = if terms.iter().all(|term| term.is_shifted()) {
        vacated
    } else {
        stood
    };
    let is_drastic = terms.iter().all(|term| is_drastic(term));
    is_drastic && is_blameless(witnesses.into_iter(), trial, reliefs.all)
}

/// Whether some pixels of the parts that a trial moves held little of the error that it mends in `all`.
fn is_blameless(pixels: impl Iterator<Item = Relief>, trial: &Trial, all: Relief) -> bool {
    // A part that is far too small has few pixels to be wrong in.
    let is_growth = |term: &&Term| term.knobs == SIZE;
    let sizes = trial.terms.iter().filter(is_growth);
    let size = sizes
        .map(|term| term.amount(Knob::Size))
        .fold(0.0, f64::max);
    let blame: f64 = pixels.map(|relief| relief.before).sum();
    blame * libm::exp(2.0 * size) < LEAST_BLAME * (all.before - all.after)
}

/// The error that is added to those of some parts that had little.
fn spoilt(reliefs: &[Relief]) -> f64 {
    let spoilt = reliefs
        .iter()
        .filter(|relief| relief.after > SPOILT * relief.before);
    spoilt.map(|relief| relief.after - relief.before).sum()
}

/// Whether a plain stain lies on any of some parts.
fn is_stained(board: &Board<'_>, parts: &BTreeSet<usize>) -> bool {
    let stains = board
        .sights()
        .flat_map(Sight::stains)
        .filter(|stain| stain.is_plain());
    stains
        .filter_map(|stain| stain.owner)
        .any(|owner| parts.contains(&owner.0))
}

pub(super) fn is_drastic(term: &Term) -> bool {
    term.knobs.len() >= DRASTIC_KNOBS
        || term.knobs.iter().any(|&knob| match knob {
            Knob::Size | Knob::Scale(_) => term.amount(knob).abs() > DRASTIC_SCALE,
            Knob::Turn(_) => term.is_shifted() && term.amount(knob).abs() > DRASTIC_TURN,
            Knob::Shear(_) | Knob::Shift(_) => false,
        })
}

fn is_shrunk_away(term: &Term) -> bool {
    let scales = term
        .knobs
        .iter()
        .filter(|knob| matches!(knob, Knob::Size | Knob::Scale(_)));
    scales
        .copied()
        .any(|knob| term.amount(knob) < -VANISHING_SCALE)
}

fn is_clean(relief: &Relief) -> bool {
    relief.after < CLEAN * relief.before
}

/// What became of the pixels that differ between two boards.
fn reliefs(board: &Board<'_>, next: &Board<'_>, is_slight: bool) -> Reliefs {
    let mut reliefs = Reliefs::new(board.scene().parts.len());
    let standings = board.standings.iter().zip(&next.standings);
    for (old, new) in standings.filter(|(old, new)| old.edits != new.edits) {
        for (old, new) in old.sights.iter().zip(&new.sights) {
            old.heat.add_relief(&new.heat, is_slight, &mut reliefs);
        }
    }
    reliefs
}
