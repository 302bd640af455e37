//! Which part is behind a stain that no edit removes.

use std::collections::{BTreeMap, BTreeSet};

use super::Case;
use crate::CheckError;
use crate::measure::Match;
use crate::ranking::worst;
use crate::solver::Solution;
use crate::solver::board::Board;
use crate::solver::clip::{Unclipped, overreaching, unclipped};
use crate::solver::heat::Stain;
use crate::solver::mend::Leftover;
use crate::solver::samples::Samples;

/// A part matches nothing if, over all stained frames, its best places bear out under this share of what it draws.
const UNPLACED: f64 = 0.5;
/// Something may only be missing on top of it, unless its outline is wrong, or this share of the stain is on it...
const ON_MISFIT: f64 = 0.7;
/// ...and this share of its own pixels is plainly wrong.
const REPAINTED: f64 = 0.6;
/// A wrong outline counts from this share on. Under it, what is missing may only look like what lies behind.
const RESHAPED: f64 = 0.25;
/// A clip leaves some of a slot as it is, so it does not explain one that is wrong in this share.
const ALL_WRONG: f64 = 0.9;
/// A mesh has another shape if it bears out under this share, and its outline is wrong but not most of its art.
const IN_DOUBT: f64 = 0.8;
/// Or if the tracker bends it in this share of those frames.
const BENT: f64 = 0.25;
/// Either way, this share of the stain is on it. The rest is where it should reach.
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

/// The parts that are at fault.
pub(super) struct Misfits {
    unclipped: Option<Unclipped>,
    /// By part: how, and by how much its fit falls short, in loss units.
    blames: BTreeMap<usize, (Blame, f64)>,
}

impl Blame {
    /// For a part that is known not to fit. A region can have no other shape.
    pub fn of_unfitting(part: usize, own: &Match) -> Self {
        match own.is_mesh {
            true => Self::Misshapen(part),
            false => Self::Unplaced(part),
        }
    }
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

impl Misfits {
    pub fn of(case: &Case<'_>) -> Self {
        let outlines = &case.solution.outlines;
        let moments = case.timetable.entries.iter().zip(&case.solution.moments);
        let mut matches = BTreeMap::<usize, Match>::new();
        let mut largest = BTreeMap::<usize, &Stain>::new();
        for (entry, mended) in moments.filter(|(_, mended)| mended.is_stained()) {
            for &(set, position) in &entry.frames {
                for (part, own) in &case.timetable.sets[set].frames[position].matches {
                    matches.entry(*part).or_default().add(own);
                }
            }
            for Leftover { stain, holders } in mended.views.iter().flat_map(|view| &view.stains) {
                for &part in holders {
                    let known = largest.entry(part).or_insert(stain);
                    *known = std::cmp::max_by_key(*known, stain, |stain| stain.pixels);
                }
            }
        }
        let blamed = |(part, stain): (usize, &Stain)| {
            let own = matches.get(&part)?;
            let is_unfitting = case.solution.other_art.unfitting == Some(part);
            let blame = fault(part, own, stain, outlines);
            let blame = blame.or(is_unfitting.then(|| Blame::of_unfitting(part, own)))?;
            Some((part, (blame, (own.contrast - own.gain).max(f64::EPSILON))))
        };
        let is_all_wrong = |part: usize| {
            matches
                .get(&part)
                .is_some_and(|own| own.wrong > ALL_WRONG * own.visible)
        };
        let leaves_some = |run: &Unclipped| run.first != run.last || !is_all_wrong(run.first);
        Self {
            unclipped: outlines.unclipped.filter(leaves_some),
            blames: largest.into_iter().filter_map(blamed).collect(),
        }
    }

    /// Of the parts at fault that hold a stain, the one whose fit falls shortest is blamed for it.
    pub fn blame(&self, Leftover { stain, holders }: &Leftover) -> Option<Blame> {
        if let Some(run) = self.unclipped {
            return stain.owner.and(Some(Blame::Unclipped(run)));
        }
        let blames = holders.iter().filter_map(|part| self.blames.get(part));
        worst(blames, |one| one.1).map(|one| one.0)
    }
}

/// `own` is summed over the stained frames, and `stain` is the largest that the part holds.
fn fault(part: usize, own: &Match, stain: &Stain, outlines: &Outlines) -> Option<Blame> {
    let share = own.gain / own.contrast;
    let wrong = own.wrong / own.visible;
    let overreaches = outlines.overreaching.contains(&part);
    let on_it = stain.owner.filter(|owner| owner.0 == part);
    let on_it = on_it.map_or(0.0, |owner| owner.1);
    let is_repainted = on_it >= ON_MISFIT && wrong > REPAINTED && stain.brightened < ALL_LIGHT;
    let is_bent = on_it >= ON_MESH && own.bent > BENT * own.contrast;
    let is_partly_right = share < IN_DOUBT && wrong < REPAINTED;
    let has_other_outline = own.is_mesh && overreaches && on_it >= ON_MESH && is_partly_right;
    let has_other_art = overreaches && wrong > RESHAPED || is_repainted;
    match () {
        () if has_other_outline => Some(Blame::Misshapen(part)),
        () if share < UNPLACED && has_other_art => Some(Blame::Unplaced(part)),
        () if is_bent => Some(Blame::Misshapen(part)),
        () => None,
    }
}
