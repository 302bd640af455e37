//! Choosing edits: in each round the best proposal that the pictures bear out, then a tidying of all so far.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rigfarm_shot::Edit;

use super::board::{Board, pays};
use super::pixels::{self, Trial};
use super::proof::{Proof, is_drastic, proof};
use super::propose::{self, Wave};
use super::standing::Sight;
use super::term::{Knob, Subject, Term, causes_of};
use super::unfitting::{self, Verdict};
use crate::CheckError;
use crate::ranking::leaders;

/// Rounds of one search, at most. One proposal can hold any number of edits.
const MOST_ROUNDS: usize = 8;
const FEW_ROUNDS: usize = 2;
/// The search ends when this share of the error is left.
const SETTLED: f64 = 0.003;
/// Or this share of the heat, and no stain: more would only be fitting what the fits left.
const FAINT: f64 = 0.05;
/// Or when a round removes less than this share of it: what is left is then many slight things.
const LEAST_PROGRESS: f64 = 0.05;
/// Proposals of one wave whose pictures are looked at, at most.
const MOST_REDRAWN: usize = 3;
/// An edit that leaves under this share of all the heat has no rival worth looking for.
const CONCLUSIVE: f64 = 0.08;
/// A move does as well as hiding a part if it saves this share of that.
const AS_GOOD: f64 = 0.995;
/// Keys may stand for one constant if they are within these ratios of the middle one.
const STEADY_KEYS: RangeInclusive<f64> = 0.5..=1.5;
/// Springs that have not felt the constant scatter them, so then they need only have one sign.
const SWAYING_KEYS: RangeInclusive<f64> = 0.0..=f64::MAX;

/// All the edits that pay, given the board with none, and perhaps one with a first.
pub(super) fn select<'a>(
    unedited: &Board<'a>,
    start: Option<Board<'a>>,
) -> Result<Board<'a>, CheckError> {
    let first_error = unedited.error();
    let first_heat = unedited.heat();
    let is_huge = unedited.scene().parts.len() > super::MANY_PARTS;
    let mut edited = start;
    for _ in 0..if is_huge { FEW_ROUNDS } else { MOST_ROUNDS } {
        let board = edited.as_ref().unwrap_or(unedited);
        let is_faint = board.heat() < FAINT * first_heat && !board.is_stained();
        if board.error() <= SETTLED * first_error || is_faint {
            break;
        }
        let mut next = round(board, &propose::WAVES)?.map(tidied).transpose()?;
        if board.terms.is_empty() {
            next = match unfitting::judge(board, next)? {
                Verdict::Open(next) => next,
                Verdict::Unfitting(board) => return Ok(board),
            };
        }
        let Some(next) = next else { break };
        let is_stalled = board.heat() - next.heat() < LEAST_PROGRESS * first_heat;
        edited = Some(next);
        if is_stalled {
            break;
        }
    }
    Ok(edited.unwrap_or_else(|| unedited.clone()))
}

/// A trial that the pictures bear out.
pub(super) struct Proven<'a> {
    trial: Trial,
    /// With the trial's terms made.
    pub board: Board<'a>,
    is_conclusive: bool,
}

/// Whether they move one thing in several ways, as can mimic a change of looks or the turn of a parent.
pub(super) fn is_intricate(terms: &[Term]) -> bool {
    let [Term { knobs, .. }] = terms else {
        return false;
    };
    knobs.len() > 2 || matches!(knobs[..], [Knob::Turn(_), Knob::Shift(_)])
}

pub(super) fn round<'a>(
    board: &Board<'a>,
    waves: &[Wave],
) -> Result<Option<Board<'a>>, CheckError> {
    let mut best: Option<Proven<'a>> = None;
    let mut is_enough = false;
    for (at, &wave) in waves.iter().enumerate() {
        // What a wave has proposed already costs nothing to consider.
        if is_enough && propose::proposed(board, wave).is_none() {
            continue;
        }
        let to_beat = best.as_ref().map(|best| &best.trial);
        best = best_proven(board, propose::trials(board, wave)?, to_beat)?.or(best);
        if best
            .as_ref()
            .is_some_and(|best| best.is_conclusive && !(is_intricate(&best.trial.terms) && at == 0))
        {
            break;
        }
        // The later waves are for plain faults, and for a first one that the tracker cannot see.
        let left = best.as_ref().map_or(board, |best| &best.board);
        let is_moved =
            !left.terms.is_empty() && left.terms.iter().all(|term| !term.knobs.is_empty());
        is_enough |= is_moved && !left.is_stained() && !board.is_stained();
    }
    Ok(best.map(|best| best.board))
}

/// Whether a trial does as well by moving a part a little as another does by hiding it. Then the part lies behind others,
/// and no one should be told to remove it.
fn spares(board: &Board<'_>, trial: &Trial, hiding: &Trial) -> bool {
    let ([moved], [hidden]) = (&trial.terms[..], &hiding.terms[..]) else {
        return false;
    };
    let (Subject::Placement(part, _), false) = moved.cause() else {
        return false;
    };
    let is_as_good = trial.saving >= AS_GOOD * hiding.saving;
    let is_hidden = *hidden == Term::plain(Edit::Show { part, mesh: None });
    let may_be_covered = || board.sights().any(|sight| has_part_in_front(sight, part));
    is_hidden && is_as_good && !is_drastic(moved) && may_be_covered()
}

/// A part that has none can vanish only by lying just on its twin, and is then extra all the same.
fn has_part_in_front(sight: &Sight, part: usize) -> bool {
    let mut from_it = sight.sprites.iter().skip_while(|one| one.part() != part);
    let own = from_it.next();
    own.is_some_and(|own| from_it.any(|other| other.bounds().touches(own.bounds())))
}

/// The trial of most merit that beats another, and that the pictures bear out.
pub(super) fn best_proven<'a>(
    board: &Board<'a>,
    trials: &[Trial],
    to_beat: Option<&Trial>,
) -> Result<Option<Proven<'a>>, CheckError> {
    let wins = |trial: &&Trial| {
        to_beat.is_none_or(|other| {
            let has_more_merit = board.merit(trial) > board.merit(other);
            spares(board, trial, other) || has_more_merit && !spares(board, other, trial)
        })
    };
    let merits = trials
        .iter()
        .filter(wins)
        .map(|trial| (trial, board.merit(trial)));
    for trial in leaders(merits, 0.0).take(MOST_REDRAWN) {
        let next = board.with(board.terms.iter().chain(&trial.terms))?;
        let proof = proof(board, &next, trial);
        if proof != Proof::None {
            return Ok(Some(Proven {
                trial: trial.clone(),
                is_conclusive: proof == Proof::PutRight && next.heat() <= CONCLUSIVE * board.heat(),
                board: next,
            }));
        }
    }
    Ok(None)
}

/// Makes keys constant where that does as well, and then settles all terms.
pub(super) fn tidied(board: Board<'_>) -> Result<Board<'_>, CheckError> {
    let board = keyed_throughout(board)?;
    let board = steadied(board)?;
    // A lone term has just been fitted, but an antialiased reference is clearer now that it has been made.
    let mut views = board.standings.iter().flat_map(|one| &one.moment.views);
    if board.terms.len() == 1 && views.all(|view| view.fine.is_none()) {
        return Ok(board);
    }
    settled(board)
}

/// Fits all amounts together, and drops what no longer pays.
pub(super) fn settled(board: Board<'_>) -> Result<Board<'_>, CheckError> {
    pruned(refitted(board)?)
}

/// The `terms` that are picked, and the rest.
fn split(terms: &[Term], pick: impl Fn(&Term) -> bool) -> (Vec<Term>, Vec<Term>) {
    terms.iter().cloned().partition(pick)
}

/// A subject that needs keys takes its constant into them, so that one fault is one finding.
fn keyed_throughout(board: Board<'_>) -> Result<Board<'_>, CheckError> {
    let has_keys = |term: &Term| {
        board
            .terms
            .iter()
            .any(|other| other.cause() == (term.subject(), true))
    };
    let (constants, rest) = split(&board.terms, |term| term.moment.is_none() && has_keys(term));
    if constants.is_empty() {
        return Ok(board);
    }
    let moments = board
        .standings
        .iter()
        .map(|standing| Some(standing.moment.number));
    let keys = Vec::from_iter(
        moments.flat_map(|moment| constants.iter().map(move |term| term.at(moment))),
    );
    board.with(keys.iter().chain(&rest))
}

fn steadied(board: Board<'_>) -> Result<Board<'_>, CheckError> {
    let keyed = causes_of(&board.terms).into_iter().filter(|cause| cause.1);
    let mut splits =
        Vec::from_iter(keyed.map(|cause| split(&board.terms, |term| term.cause() == cause)));
    splits.retain(|(keys, _)| is_steady(&board, keys, STEADY_KEYS));
    if splits.is_empty() {
        return Ok(board);
    }
    let worths = board.worths()?;
    let trials = board.each(&splits, async |(keys, rest), port| {
        pixels::fit(
            &board.standings_of(None),
            rest,
            vec![keys[keys.len() / 2].at(None)],
            port,
        )
        .await
    })?;
    let mut terms = board.terms.clone();
    for ((keys, _), trial) in splits.iter().zip(trials) {
        let worth = worths[&keys[0].cause()];
        if trial.saving + board.price(keys, worth) > board.price(&trial.terms, worth) {
            terms.retain(|term| term.cause() != keys[0].cause());
            terms.extend(trial.terms);
        }
    }
    if terms == board.terms {
        Ok(board)
    } else {
        board.with(&terms)
    }
}

/// One constant in place of a lone cause's keys, if most moments have one and all lean the same way.
pub(super) fn held_steady<'a>(board: &Board<'a>) -> Result<Option<Board<'a>>, CheckError> {
    let keys = &board.terms;
    let is_key = |term: &Term| term.cause() == (keys[0].subject(), true);
    let constant = || board.with(&[keys[keys.len() / 2].at(None)]);
    (keys.iter().all(is_key) && is_steady(board, keys, SWAYING_KEYS))
        .then(constant)
        .transpose()
}

/// Whether one constant is worth trying: most moments have a key, and on some amount all are within a `ratio` of one.
fn is_steady(board: &Board<'_>, keys: &[Term], ratio: RangeInclusive<f64>) -> bool {
    if 2 * keys.len() <= board.standings.len() {
        return false;
    }
    let middle = &keys[keys.len() / 2];
    let agrees = |&knob: &_| {
        let mut ratios = keys
            .iter()
            .map(|key| key.amount(knob) / middle.amount(knob));
        ratios.all(|own| ratio.contains(&own))
    };
    match middle.edit {
        // That constant was proposed beside its keys, and lost: it shows the wrong thing in some moment.
        Edit::Show { .. } => false,
        _ => middle.knobs.is_empty() || middle.knobs.iter().any(agrees),
    }
}

/// Constants are fitted together, and then each moment's keys.
fn refitted(mut board: Board<'_>) -> Result<Board<'_>, CheckError> {
    for is_keyed in [false, true] {
        let is_free = |term: &Term| !term.knobs.is_empty() && term.moment.is_some() == is_keyed;
        let moments = BTreeSet::from_iter(
            board
                .terms
                .iter()
                .filter(|term| is_free(term))
                .map(|term| term.moment),
        );
        if moments.is_empty() {
            continue;
        }
        let trials = board.each(&Vec::from_iter(moments), async |&moment, port| {
            let (free, kept) = split(&board.terms, |term| is_free(term) && term.moment == moment);
            pixels::fit(&board.standings_of(moment), &kept, free, port).await
        })?;
        let kept = board.terms.iter().filter(|term| !is_free(term));
        let terms = Vec::from_iter(
            trials
                .iter()
                .flat_map(|trial| &trial.terms)
                .chain(kept)
                .cloned(),
        );
        if terms != board.terms {
            board = board.with(&terms)?;
        }
    }
    Ok(board)
}

fn pruned(board: Board<'_>) -> Result<Board<'_>, CheckError> {
    if board.terms.len() < 2 {
        return Ok(board);
    }
    let without = |at: usize| [&board.terms[..at], &board.terms[at + 1..]].concat();
    let savings = board.judge(&Vec::from_iter((0..board.terms.len()).map(without)))?;
    let is_needed = |&at: &usize| pays(&board.terms[at..=at], -savings[at].iter().sum::<f64>());
    let needed = (0..board.terms.len()).filter(is_needed);
    let kept = Vec::from_iter(needed.map(|at| &board.terms[at]));
    if kept.len() == board.terms.len() {
        Ok(board)
    } else {
        board.with(kept)
    }
}
