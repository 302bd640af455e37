//! Edits that only bring a part with other art, or another shape, nearer to what should be there.
//!
//! Where the rest of the rig is right, a true edit leaves next to nothing on the part that it changes.

use super::board::Board;
use super::propose::scan::LEAST_HEAT;
use super::samples::Samples;
use super::select::settled;
use super::term::{Subject, Term, causes_of};
use super::timetable::Correction;
use crate::CheckError;

/// One plain move may leave this share of the heat on the part...
const PLAIN_LEFT: f64 = 0.3;
/// ...and a tint, several moves or one with over two amounts, which can follow any art more closely, this share.
const PLIANT_LEFT: f64 = 0.1;

/// The part that the edits of a board only disguise.
pub(super) fn disguised(
    samples: &Samples<'_>,
    unedited: &Board<'_>,
    edited: &Board<'_>,
) -> Result<Option<usize>, CheckError> {
    let suspect = suspect(unedited, edited);
    let Some(part) = suspect.filter(|&part| disguises(unedited, edited, part)) else {
        return Ok(None);
    };
    if !edited.sways() {
        return Ok(Some(part));
    }
    // Springs may yet account for the rest. After keys they never do so fully.
    if edited.terms.iter().any(|term| term.moment.is_some()) {
        return Ok(None);
    }
    let moments = samples.moments(&Correction::of(&edited.terms))?;
    let felt = settled(Board::new(edited.backend, &moments, edited.terms.clone())?)?;
    Ok(disguises(unedited, &felt, part).then_some(part))
}

/// A misfit, or the one part that the edits change, unless the tracker then finds it in place.
fn suspect(unedited: &Board<'_>, edited: &Board<'_>) -> Option<usize> {
    let art = unedited.other_art.get()?;
    if art.misfit.is_some() {
        return art.misfit;
    }
    let [part] = Vec::from_iter(edited.changed_parts(unedited))[..] else {
        return None;
    };
    let after = edited.other_art.get();
    let is_proven = after.is_some_and(|art| art.in_place.contains(&part));
    (art.has_many_right && !is_proven).then_some(part)
}

/// Whether the edits bear on a part, and leave too much of its heat.
pub(super) fn disguises(unedited: &Board<'_>, edited: &Board<'_>, part: usize) -> bool {
    let terms = &edited.terms;
    let bears_on = |term: &Term| term.movement().is_some() || term.subject() == Subject::Tint(part);
    let is_plain = |term: &Term| (1..=2).contains(&term.knobs.len());
    let most_left = match causes_of(terms).len() == 1 && terms.iter().all(is_plain) {
        true => PLAIN_LEFT,
        false => PLIANT_LEFT,
    };
    let mut before = 0.0;
    let mut after = 0.0;
    for (old, new) in unedited.sights().zip(edited.sights()) {
        let place = old.place_of(part).join(new.place_of(part));
        before += old.heat.within(place).0;
        after += new.heat.within(place).0;
    }
    terms.iter().all(bears_on) && after > (most_left * before).max(LEAST_HEAT)
}
