//! From the terms that the samples bore out to a solution for all moments.

use rigfarm_shot::Scene;

use super::board::Board;
use super::mend::{self, Cause};
use super::samples::Samples;
use super::term::Subject;
use super::timetable::Correction;
use super::{Solution, keys, lookalikes, select, swing};
use crate::CheckError;
use crate::ranking::ranked;

/// A cause that is worth less than this share of the greatest is left for the next check.
const MINOR: f64 = 0.002;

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
    let felt = Correction::of(&board.terms);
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
