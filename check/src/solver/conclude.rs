//! From the terms that the samples bore out to a solution for all moments.

use rigfarm_shot::Scene;

use super::board::Board;
use super::mend::{self, Cause};
use super::samples::Samples;
use super::term::{Subject, TURN, Term};
use super::timetable::Correction;
use super::{Solution, keys, lookalikes, select, swing};
use crate::CheckError;
use crate::ranking::ranked;

/// A cause that is worth less than this share of the greatest is left for the next check.
const MINOR: f64 = 0.002;
/// Where nothing speaks for another fault, keys on a spring may leave this share of the heat: what it felt between frames is unknown.
const SWUNG_KEYS_LEFT: f64 = 0.1;

/// What became of one edit that swings springs, once they had felt it.
pub(super) enum Swung {
    /// It explains nearly everything.
    Enough(Solution),
    /// It falls short; with the terms that were concluded from.
    Short(Vec<Term>, Solution),
}

pub(super) fn swung_alone(samples: &Samples<'_>, board: Board<'_>) -> Result<Swung, CheckError> {
    // Until springs have felt it, even an edit of the setup pose seems to need keys.
    if let Some(steady) = select::held_steady(&board)? {
        let solution = conclude(samples, &steady)?;
        if is_enough(samples, &solution) {
            return Ok(Swung::Enough(solution));
        }
    }
    let solution = conclude(samples, &board)?;
    Ok(match is_enough(samples, &solution) {
        true => Swung::Enough(solution),
        false => Swung::Short(board.terms, solution),
    })
}

/// Where all edits lie at or below one bone that swings springs, the rest may only make up for a swing that was not
/// felt. So if their `solution` falls short, that bone's turn is tried alone, without the far keys that only hide it.
pub(super) fn or_topmost_turn(
    samples: &Samples<'_>,
    board: &Board<'_>,
    solution: Solution,
) -> Result<Solution, CheckError> {
    let scene = board.scene();
    let carries_all = |top: &&Term| {
        let mut lineages = board
            .terms
            .iter()
            .map(|term| scene.lineage(term.subject().bone(scene)));
        lineages.all(|mut bones| bones.any(|bone| top.subject() == Subject::Bone(bone)))
    };
    let turn = |term: &Term| {
        let still = Term::still(term.subject(), TURN).at(term.moment);
        still.with(TURN[0], term.amount(TURN[0]))
    };
    let swaying = board
        .terms
        .iter()
        .filter(|term| term.sways(scene) && term.knobs.contains(&TURN[0]));
    let turns = Vec::from_iter(
        swaying
            .filter(|term| carries_all(term) && !keys::is_far(term))
            .map(turn),
    );
    if turns.is_empty() || turns == board.terms || is_enough(samples, &solution) {
        return Ok(solution);
    }
    let mut turned = board.with(&turns)?;
    turned.other_art.clone_from(&board.other_art);
    Ok(conclude(samples, &turned)?.or_better(Some(solution)))
}

fn is_enough(samples: &Samples<'_>, solution: &Solution) -> bool {
    let most_left = match holds_all_error(samples, &solution.correction) {
        true => SWUNG_KEYS_LEFT,
        false => select::LONE_LEFT,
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

/// Takes the edits of the samples to all moments.
pub(super) fn conclude(samples: &Samples<'_>, board: &Board<'_>) -> Result<Solution, CheckError> {
    let Samples {
        timetable,
        heats,
        numbers,
    } = samples;
    let mut causes = swung_causes(samples, board, swing::MOST_SWINGS)?;
    loop {
        let correction = keys::correction(timetable, &causes, numbers)?;
        let moments = timetable.each(&correction, async |moment, port| {
            mend::mend(moment, &causes, &correction, heats[moment.number], port).await
        })?;
        let solution = Solution {
            causes,
            moments,
            correction,
            other_art: board.other_art.get().cloned().unwrap_or_default(),
            ..Solution::default()
        };
        // Edits that the samples bore out can still do more harm than good elsewhere.
        let cuts = (0..=solution.causes.len()).rev();
        let best = cuts.min_by(|&a, &b| solution.mae_after(a).total_cmp(&solution.mae_after(b)));
        let Some(best) = best.filter(|&best| best < solution.causes.len()) else {
            return Ok(solution);
        };
        causes = solution.causes;
        causes.truncate(best);
    }
}

/// The causes, once the edits of the setup pose have been fitted again to the swing that they give.
fn swung_causes(
    samples: &Samples<'_>,
    board: &Board<'_>,
    swings: usize,
) -> Result<Vec<Cause>, CheckError> {
    let constants = board.terms.iter().filter(|term| term.moment.is_none());
    let felt = Correction {
        constants: constants.cloned().collect(),
        ..Correction::default()
    };
    if swings == 0 || !felt.constants.iter().any(|term| term.sways(board.scene())) {
        return causes(board);
    }
    let moments = samples.moments(&felt)?;
    let swung = Board::new(board.backend, &moments, board.terms.clone())?;
    let heat = swung.heat();
    let settled = select::settled(swung)?;
    match settled.heat() < swing::QUICK_SWING * heat {
        true => swung_causes(samples, &settled, swings - 1),
        false => causes(&settled),
    }
}

/// The board's terms as causes, most valuable first.
fn causes(board: &Board<'_>) -> Result<Vec<Cause>, CheckError> {
    let mut worths = ranked(board.worths()?, |one| one.1);
    let least = worths
        .first()
        .map_or(0.0, |greatest| MINOR * greatest.1)
        .max(0.0);
    worths.retain(|one| one.1 > least);
    let scene = board.scene();
    let moved = Vec::from_iter(worths.iter().map(|one| one.0.0));
    let mut earlier = (0..).map(|at| &moved[..at]);
    worths.retain(|&((subject, is_keyed), _)| {
        !(swings_after(
            scene,
            subject.bone(scene),
            earlier.next().unwrap_or_default(),
        ) && is_keyed)
    });
    board.each(&worths, async |&(cause, worth), _| {
        let terms = Vec::from_iter(
            board
                .terms
                .iter()
                .filter(|term| term.cause() == cause)
                .cloned(),
        );
        let lookalikes = lookalikes::of(board, &terms).await;
        Cause {
            terms,
            worth,
            lookalikes,
        }
    })
}

/// Whether a bone hangs on a spring, below one of some bones that are edited. Keys are chosen with springs as they
/// stand, and those magnify what a fit leaves, so what is still off there says little.
pub(super) fn swings_after(scene: &Scene, bone: usize, edited: &[Subject]) -> bool {
    let mut lineage = scene.lineage(bone);
    let is_edited = |above: usize| edited.contains(&Subject::Bone(above));
    lineage.any(|above| scene.bones[above].is_sprung) && scene.lineage(bone).any(is_edited)
}
