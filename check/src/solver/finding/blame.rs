//! Which part is behind a stain that no edit removes.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use crate::CheckError;
use crate::measure::Match;
use crate::report::worst;
use crate::solver::Solution;
use crate::solver::board::Board;
use crate::solver::clip::{Unclipped, overreaching, unclipped};
use crate::solver::mend::Leftover;
use crate::solver::samples::Samples;

/// A part matches nothing if, over all stained frames, its best places bear out under this share of what it draws.
const UNPLACED: f64 = 0.5;
/// Something may only be missing on top of it, unless its outline is wrong, or this share of the stain is on it...
const ON_MISFIT: f64 = 0.7;
/// ...and this share of its own pixels is plainly wrong.
const REPAINTED: f64 = 0.6;
/// A wrong outline counts from this share on. Under it, what is missing may only look like what lies behind.
const RESHAPED: f64 = 0.3;
/// A mesh has another shape if it bears out under this share, and its outline is wrong.
const IN_DOUBT: f64 = 0.75;
/// Or if the tracker bends it in this share of those frames...
const BENT: f64 = 0.25;
/// ...and this share of the stain is on it. The rest is where it should reach.
const ON_MESH: f64 = 0.4;
/// A stain where the reference is the lighter in this share is a missing glow, and not the fault of what lies beneath.
const ALL_LIGHT: f64 = 0.99;

/// Why a stain is there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blame {
    Unplaced(usize),
    Misshapen(usize),
    Unclipped(Unclipped),
    /// What lies beneath a missing part changes as it moves, so it is known by its rank in its frame.
    Missing(usize),
}

/// What shows too much in the samples, once all edits are made.
#[derive(Default)]
pub(in crate::solver) struct Outlines {
    unclipped: Option<Unclipped>,
    overreaching: BTreeSet<usize>,
}

/// The parts that fit badly wherever they are put.
pub(super) struct Misfits<'a> {
    outlines: &'a Outlines,
    /// By part, summed over the stained frames.
    matches: BTreeMap<usize, Match>,
}

impl Outlines {
    pub fn of(samples: &Samples<'_>, solution: &Solution) -> Result<Self, CheckError> {
        let timetable = samples.timetable;
        let stained = samples.numbers.iter().copied();
        let stained = Vec::from_iter(stained.filter(|&at| solution.moments[at].is_stained()));
        if stained.is_empty() {
            return Ok(Self::default());
        }
        let correction = &solution.correction;
        let keys = stained.iter().flat_map(|&at| correction.keys_of(at));
        let terms = correction.constants.iter().chain(keys).cloned().collect();
        let moments = timetable.moments(&stained, correction)?;
        let board = &Board::new(timetable.session.renderer.backend, &moments, terms)?;
        Ok(Self {
            unclipped: unclipped(board),
            overreaching: overreaching(board),
        })
    }
}

impl<'a> Misfits<'a> {
    pub fn of(case: &Case<'a>) -> Self {
        let moments = case.timetable.entries.iter().zip(&case.solution.moments);
        let stained = moments.filter(|(_, mended)| mended.is_stained());
        let mut matches = BTreeMap::<usize, Match>::new();
        for &(set, position) in stained.flat_map(|(entry, _)| &entry.frames) {
            for (part, own) in &case.timetable.sets[set].frames[position].matches {
                matches.entry(*part).or_default().add(own);
            }
        }
        Self {
            outlines: &case.solution.outlines,
            matches,
        }
    }

    /// Of the parts that could be at fault, the one whose fit falls shortest.
    pub fn blame(&self, Leftover { stain, holders }: &Leftover) -> Option<Blame> {
        if let Some(run) = self.outlines.unclipped {
            return stain.owner.and(Some(Blame::Unclipped(run)));
        }
        let of_holder = |&part: &usize| {
            let own = self.matches.get(&part)?;
            let share = own.gain / own.contrast;
            let overreaches =
                self.outlines.overreaching.contains(&part) && own.wrong > RESHAPED * own.visible;
            let on_it = stain
                .owner
                .filter(|owner| owner.0 == part)
                .map_or(0.0, |owner| owner.1);
            let is_repainted = on_it >= ON_MISFIT
                && own.wrong > REPAINTED * own.visible
                && stain.brightened < ALL_LIGHT;
            let is_bent = on_it >= ON_MESH && own.bent > BENT * own.contrast;
            let has_other_outline = own.is_mesh && overreaches && share < IN_DOUBT;
            let blame = match () {
                () if share < UNPLACED && (overreaches || is_repainted) => Blame::Unplaced(part),
                () if is_bent || has_other_outline => Blame::Misshapen(part),
                () => return None,
            };
            Some((blame, (own.contrast - own.gain).max(f64::EPSILON)))
        };
        worst(holders.iter().filter_map(of_holder), |one| one.1).map(|one| one.0)
    }
}
