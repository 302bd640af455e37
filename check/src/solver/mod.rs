//! The solver: the fewest edits to the rig that explain the pictures, each of which was drawn and worked.
//!
//! Edits are chosen on a few sampled moments. Then all moments are gone through, to fit each one's keys and to measure
//! what is left. Moments that are left much worse than the samples join those, and the choice is made again.

mod amounts;
mod board;
mod clip;
mod conclude;
mod finding;
mod heat;
mod keys;
mod landmarks;
mod lone;
mod lookalikes;
mod mend;
mod moment;
mod pixels;
mod proof;
mod propose;
mod samples;
mod select;
mod slopes;
mod standing;
mod swing;
mod term;
mod timetable;
mod unfitting;
mod window;

pub(crate) use finding::findings;

use crate::CheckError;
use crate::measure::sets::Compared;
use crate::session::Session;
use crate::track::OtherArt;
use board::Board;
use conclude::conclude;
use finding::blame::Outlines;
use lone::{Lone, lone, or_topmost_turn};
use mend::{Cause, Mended};
use samples::Samples;
use term::Term;
use timetable::{Correction, Timetable};

/// Tracking a frame of more slots than this takes seconds, so such a rig gets one run and few rounds.
const MANY_PARTS: usize = 400;
/// Choices of edits, at most.
const MOST_CHOICES: usize = 3;
/// With this many edits of the setup pose, what a new sample shows is one more fault, and no reason to doubt the rest.
const MANY_CONSTANTS: usize = 4;

/// The edits that were kept, and what they do in every moment.
#[derive(Default)]
pub(crate) struct Solution {
    /// Most valuable first.
    causes: Vec<Cause>,
    /// One for each moment; none if every frame is identical.
    moments: Vec<Mended>,
    correction: Correction,
    outlines: Outlines,
    /// In the samples, with the edits made.
    pub other_art: OtherArt,
}

impl Solution {
    fn heat(&self) -> f64 {
        self.moments.iter().map(|moment| moment.heat).sum()
    }

    /// Summed over all frames, with the first so many causes' edits made.
    fn mae_after(&self, made: usize) -> f64 {
        self.moments.iter().map(|one| one.mae_after(made)).sum()
    }

    fn is_keyed(&self) -> bool {
        self.causes.iter().any(Cause::is_keyed)
    }

    fn is_stained(&self) -> bool {
        self.moments.iter().any(Mended::is_stained)
    }

    /// An earlier one stays unless this leaves less heat.
    fn or_better(self, earlier: Option<Self>) -> Self {
        let earlier = earlier.filter(|earlier| earlier.heat() <= self.heat());
        earlier.unwrap_or(self)
    }

    /// Tells the sets what is known of each frame that a delay or the edits help with.
    pub fn inform(&self, session: &Session<'_>, sets: &mut [Compared<'_>]) {
        let entries = Timetable::new(session, sets).entries;
        for (entry, mended) in entries.iter().zip(&self.moments) {
            let Some(guide) = &mended.guide else {
                continue;
            };
            for (&(set, position), view) in entry.frames.iter().zip(&mended.views) {
                let known = (guide.clone(), view.wrong_looks.clone());
                sets[set].solved.insert(position, known);
            }
        }
    }
}

pub(crate) fn solve(session: &Session<'_>, sets: &[Compared<'_>]) -> Result<Solution, CheckError> {
    let timetable = Timetable::new(session, sets);
    let mut samples = Samples::new(&timetable)?;
    let is_on_time = sets.iter().all(|set| set.delay.seconds == 0.0);
    if is_on_time && samples.heats.iter().all(|&heat| heat == 0.0) {
        return Ok(Solution::default());
    }
    let mut best: Option<Solution> = None;
    for _ in 0..MOST_CHOICES {
        let earlier = best
            .as_ref()
            .map_or(&[][..], |best| &best.correction.constants);
        let solution = choose(&samples, earlier)?;
        let has_grown = samples.add_outliers(&solution.moments);
        best = Some(solution.or_better(best));
        if !has_grown {
            break;
        }
    }
    let best = best.unwrap_or_default();
    let outlines = Outlines::of(&samples, &best)?;
    Ok(Solution { outlines, ..best })
}

/// The share of the error that is left by one edit that explains nearly everything; 1 if there is none.
pub(crate) fn left_by_one_edit(
    session: &Session<'_>,
    sets: &[Compared<'_>],
) -> Result<f64, CheckError> {
    let timetable = Timetable::new(session, sets);
    let samples = Samples::new(&timetable)?;
    let moments = samples.moments(&Correction::default())?;
    let unedited = Board::new(session.renderer.backend, &moments, Vec::new())?;
    Ok(match lone(&samples, &unedited)? {
        Lone::Unfelt(board) => board.error() / unedited.error(),
        Lone::Enough(one) => one.mae_after(one.causes.len()) / one.mae_after(0),
        Lone::Short(..) | Lone::None => 1.0,
    })
}

/// `earlier` are the edits of the setup pose that fewer samples bore out.
fn choose(samples: &Samples<'_>, earlier: &[Term]) -> Result<Solution, CheckError> {
    let backend = samples.timetable.session.renderer.backend;
    let moments = samples.moments(&Correction::default())?;
    let unedited = Board::new(backend, &moments, Vec::new())?;
    if earlier.len() >= MANY_CONSTANTS {
        let start = select::settled(unedited.with(earlier)?)?;
        return conclude(samples, &select::select(&unedited, Some(start))?);
    }
    let (start, swung) = match lone(samples, &unedited)? {
        Lone::Unfelt(board) => (Some(board), Lone::None),
        // Keys leave springs a little off, but a constant's stains are another fault's.
        Lone::Enough(one) if one.is_keyed() || !one.is_stained() => return Ok(one),
        other => (None, other),
    };
    let mut board = select::select(&unedited, start)?;
    // Without its clip a rig gains by hiding or shrinking one slot after another, none of which is at fault.
    if board.is_stained() && !board.terms.is_empty() && clip::unclipped(&unedited).is_some() {
        board = unedited.clone();
    }
    let solution = match swung {
        Lone::Enough(swung) => conclude(samples, &board)?.or_better(Some(swung)),
        Lone::Short(terms, solution) if terms == board.terms => solution,
        _ => conclude(samples, &board)?,
    };
    or_topmost_turn(samples, &unedited, &board, solution)
}
