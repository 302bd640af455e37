//! One edit that explains nearly everything. That is the commonest case, and it is found in a few wide steps with no tracker.

use std::collections::BTreeSet;

use rigfarm_shot::Scene;

use super::board::Board;
use super::conclude::conclude;
use super::propose::scan::{LEAST_HEAT, best_of};
use super::propose::{self, Wave};
use super::samples::Samples;
use super::term::{Subject, TURN, Term};
use super::timetable::Correction;
use super::{Solution, keys, pixels, select};
use crate::CheckError;
use crate::ranking::worst;

/// It must leave under this share of the heat. A neighbour's move that mimics it leaves more.
pub(super) const LONE_LEFT: f64 = 0.03;
/// Or this share, if springs would swing otherwise with it. Whether they account for that is seen later.
const LONE_LEFT_SWAYING: f64 = 0.6;
/// Where nothing speaks for another fault, keys on a spring may leave this share: what it felt between frames is unknown.
const SWUNG_KEYS_LEFT: f64 = 0.1;
/// Turns that are tried at rest, evenly round. A long, pale part fits worse two degrees off than out of sight.
const TURNS_AT_REST: u32 = 180;

pub(super) enum Lone<'a> {
    None,
    /// No spring feels it.
    Unfelt(Board<'a>),
    /// Once springs have felt it, it explains nearly everything...
    Enough(Solution),
    /// ...or it falls short; with the terms that were concluded from.
    Short(Vec<Term>, Solution),
}

pub(super) fn lone<'a>(
    samples: &Samples<'_>,
    unedited: &Board<'a>,
) -> Result<Lone<'a>, CheckError> {
    let hottest = unedited.hottest_first()[0];
    if !hottest.is_flat() || hottest.heat() < LEAST_HEAT {
        return Ok(Lone::None);
    }
    let is_good = |best: &Board<'_>| {
        let most_left = if best.sways() {
            LONE_LEFT_SWAYING
        } else {
            LONE_LEFT
        };
        !select::is_intricate(&best.terms) && best.heat() <= most_left * unedited.heat()
    };
    let best = match select::round(unedited, &propose::UNTRACKED)?.filter(is_good) {
        Some(best) if !best.sways() => return Ok(Lone::Unfelt(select::tidied(best)?)),
        best => best,
    };
    let enough = |board: Option<Board<'_>>| -> Result<_, CheckError> {
        let solution = board.map(|board| conclude(samples, &board)).transpose()?;
        Ok(solution.filter(|solution| is_enough(samples, solution)))
    };
    if let Some(solution) = enough(turned_at_rest(samples, unedited)?)? {
        return Ok(Lone::Enough(solution));
    }
    let Some(best) = best.map(select::tidied).transpose()? else {
        return Ok(Lone::None);
    };
    // Until springs have felt it, even an edit of the setup pose seems to need keys.
    if let Some(solution) = enough(select::held_steady(&best)?)? {
        return Ok(Lone::Enough(solution));
    }
    let solution = conclude(samples, &best)?;
    // No other edit could do more for the samples.
    let is_exact = best.heat() == 0.0;
    Ok(match is_exact || is_enough(samples, &solution) {
        true => Lone::Enough(solution),
        false => Lone::Short(best.terms, solution),
    })
}

/// The turn in the setup pose that puts first frames right, of a bone that the scan would turn or its parent. Springs
/// start at rest, so they cannot mislead there.
fn turned_at_rest<'a>(
    samples: &Samples<'_>,
    unedited: &Board<'a>,
) -> Result<Option<Board<'a>>, CheckError> {
    let scene = unedited.scene();
    let scanned = propose::proposed(unedited, Wave::Scan).unwrap_or_default();
    let scanned = scanned.iter().flat_map(|trial| &trial.terms);
    let turned = scanned.filter(|term| term.knobs.contains(&TURN[0]) && term.sways(scene));
    let with_parent = |term: &Term| scene.lineage(term.subject().bone(scene)).take(2);
    let bones = BTreeSet::from_iter(turned.flat_map(with_parent));
    if bones.is_empty() {
        return Ok(None);
    }
    let moments = samples.at_rest()?;
    if moments.is_empty() {
        return Ok(None);
    }
    let at_rest = Board::new(unedited.backend, &moments, Vec::new())?;
    let hottest = at_rest.hottest_first()[0];
    let trials = at_rest.each(&Vec::from_iter(bones), async |&bone, port| {
        let still = Term::still(Subject::Bone(bone), TURN);
        let degrees = (0..TURNS_AT_REST).map(|at| f64::from(360 * at / TURNS_AT_REST));
        let starts = degrees.map(|degrees| vec![still.clone().with(TURN[0], degrees)]);
        let start = best_of(hottest, &Vec::from_iter(starts), port).await?;
        Some(pixels::fit(&at_rest.standings_of(None), &[], start.terms, port).await)
    })?;
    let best = worst(trials.into_iter().flatten(), |trial| trial.saving).unwrap_or_default();
    let is_right = at_rest.with(&best.terms)?.heat() < LONE_LEFT * at_rest.heat();
    is_right.then(|| unedited.with(&best.terms)).transpose()
}

/// Where all edits lie at or below one bone that swings springs, the rest may only make up for a swing that was not
/// felt. So if their `solution` falls short, that bone's turn is tried alone. If they shift it, the turn of its parent is.
pub(super) fn or_topmost_turn(
    samples: &Samples<'_>,
    unedited: &Board<'_>,
    board: &Board<'_>,
    solution: Solution,
) -> Result<Solution, CheckError> {
    let scene = board.scene();
    let bones = Vec::from_iter(board.terms.iter().map(|term| term.subject().bone(scene)));
    let carries_all = |top: &&usize| bones.iter().all(|&bone| scene.descends_from(bone, **top));
    let Some(&top) = bones.iter().find(carries_all) else {
        return Ok(solution);
    };
    let mut turns = swaying_turns(scene, &board.terms, top);
    let is_shifted = |term: &&Term| term.subject() == Subject::Bone(top) && term.is_shifted();
    if let (Some(parent), Some(shifted)) =
        (scene.bones[top].parent, board.terms.iter().find(is_shifted))
    {
        let proposed = propose::proposed(unedited, Wave::Tracked).unwrap_or_default();
        let mut parents = proposed
            .iter()
            .map(|trial| swaying_turns(scene, &trial.terms, parent));
        let is_alike = |turn: &Term| turn.moment.is_some() == shifted.moment.is_some();
        turns = parents
            .find(|turns| turns.iter().any(is_alike))
            .unwrap_or(turns);
    }
    if turns.is_empty() || turns == board.terms || is_enough(samples, &solution) {
        return Ok(solution);
    }
    let mut turned = board.with(&turns)?;
    turned.other_art.clone_from(&board.other_art);
    Ok(conclude(samples, &turned)?.or_better(Some(solution)))
}

/// The turns alone of a bone that swings springs, without the far keys that only hide it.
fn swaying_turns(scene: &Scene, terms: &[Term], bone: usize) -> Vec<Term> {
    let is_wanted = |term: &&Term| {
        let is_turn = term.subject() == Subject::Bone(bone) && term.knobs.contains(&TURN[0]);
        is_turn && term.sways(scene) && !keys::is_far(term)
    };
    let turn = |term: &Term| {
        let still = Term::still(term.subject(), TURN).at(term.moment);
        still.with(TURN[0], term.amount(TURN[0]))
    };
    terms.iter().filter(is_wanted).map(turn).collect()
}

fn is_enough(samples: &Samples<'_>, solution: &Solution) -> bool {
    let most_left = match holds_all_error(samples, &solution.correction) {
        true => SWUNG_KEYS_LEFT,
        false => LONE_LEFT,
    };
    solution.heat() <= most_left * samples.heats.iter().sum::<f64>()
}

/// Whether only animations with keys have any error, and some frame has none, as a wrong setup pose would not allow.
fn holds_all_error(samples: &Samples<'_>, correction: &Correction) -> bool {
    let Samples {
        timetable, heats, ..
    } = samples;
    let keyed = timetable.animations_with(|moment| !correction.keys_of(moment).is_empty());
    let mut wrong = (0..heats.len()).filter(|&moment| heats[moment] > 0.0);
    heats.contains(&0.0) && wrong.all(|moment| keyed.binary_search(&moment).is_ok())
}
