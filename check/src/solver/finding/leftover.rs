//! What no edit explains, said plainly and with its place.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_shot::Blend;

use super::{Case, FrameId};
use crate::CheckError;
use crate::report::{Finding, FindingCode, Place, worst};
use crate::solver::board::Board;
use crate::solver::clip::{Unclipped, unclipped};
use crate::solver::heat::Stain;
use crate::solver::mend::Cause;
use crate::solver::timetable::Timetable;
use crate::solver::{Solution, swings_after};
use crate::track::CORNERS;

/// A stain is laid on a part that matches nowhere if this share of it is on that part.
const ON_MISFIT: f64 = 0.7;
/// On a mesh that is out of shape, this share is enough: the rest is where the mesh should reach.
const ON_MESH: f64 = 0.4;
/// A stain where the reference is the lighter in this share is a missing glow, and not the fault of what lies beneath.
const ALL_LIGHT: f64 = 0.99;
/// A stain's rim is too thin to be in it, and holds about as much error again.
const WITH_RIM: f64 = 2.0;
/// A mesh is out of shape if the tracker would still move some of it this far, in px.
const OUT_OF_SHAPE_PX: f64 = 1.0;
/// The unexplained pixels of a frame that are told of by themselves: two patches of the least size.
const LEAST_SLIVER_PX: u64 = 16;

/// What the tracker makes of the samples once all edits are made.
#[derive(Default)]
pub(in crate::solver) struct Misfits {
    /// Parts that cover what is beneath them, and match nowhere.
    unplaced: BTreeSet<usize>,
    /// Meshes that match only if they are moved in a way that no edit could.
    misshapen: BTreeSet<usize>,
    unclipped: Option<Unclipped>,
}

/// Why a stain is there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blame {
    Unplaced(usize),
    Misshapen(usize),
    Unclipped(Unclipped),
    /// What lies beneath a missing part changes as it moves, so it is known by its rank in its frame.
    Missing(usize),
}

impl Misfits {
    pub fn of(
        timetable: &Timetable<'_>,
        solution: &Solution,
        samples: &BTreeSet<usize>,
    ) -> Result<Self, CheckError> {
        let stained = samples.iter().copied();
        let stained = Vec::from_iter(stained.filter(|&at| solution.moments[at].is_stained()));
        if stained.is_empty() {
            return Ok(Self::default());
        }
        let correction = &solution.correction;
        let keys = stained.iter().flat_map(|&at| correction.keys_of(at));
        let terms = correction.constants.iter().chain(keys).cloned().collect();
        let moments = timetable.moments(&stained, correction)?;
        let board = &Board::new(timetable.session.renderer.backend, &moments, terms)?;
        let mut misfits = Self {
            unclipped: unclipped(board),
            ..Self::default()
        };
        let mut stained = board.hottest_first();
        stained.retain(|standing| standing.sights[0].is_stained() && misfits.unclipped.is_none());
        for part in board
            .each(&stained, async |standing, port| {
                standing.tracked(port).await
            })?
            .into_iter()
            .flatten()
        {
            let is_mesh = part
                .sprites
                .iter()
                .any(|sprite| sprite.vertex_count() > CORNERS);
            if part.misfit
                && part
                    .sprites
                    .iter()
                    .all(|sprite| sprite.blend() == Blend::Normal)
            {
                misfits.unplaced.insert(part.part);
            }
            if is_mesh
                && part
                    .marks
                    .iter()
                    .any(|mark| mark.shift.length() > OUT_OF_SHAPE_PX)
            {
                misfits.misshapen.insert(part.part);
            }
        }
        Ok(misfits)
    }

    fn blame(&self, stain: &Stain) -> Option<Blame> {
        if let Some(run) = self.unclipped {
            return stain.owner.and(Some(Blame::Unclipped(run)));
        }
        let is_glow = stain.brightened >= ALL_LIGHT;
        match stain.owner? {
            (part, ON_MESH..) if self.misshapen.contains(&part) => Some(Blame::Misshapen(part)),
            (part, ON_MISFIT..) if self.unplaced.contains(&part) && !is_glow => {
                Some(Blame::Unplaced(part))
            }
            _ => None,
        }
    }
}

pub(super) fn findings(case: &Case<'_>) -> Vec<Finding> {
    let edited = Vec::from_iter(case.solution.causes.iter().map(Cause::subject));
    let swings = |part: usize| swings_after(case.scene, case.scene.parts[part].bone, &edited);
    let has_springs = (0..case.scene.parts.len()).any(swings);
    let is_on_spring =
        |stain: &Stain| has_springs && stain.owner.is_none_or(|owner| swings(owner.0));
    let mut blamed = BTreeMap::<Blame, Vec<(FrameId, &Stain, f64)>>::new();
    for (entry, mended) in case.timetable.entries.iter().zip(&case.solution.moments) {
        let mae = mended.mae_after(mended.effects.len()) / entry.frames.len() as f64;
        for (&frame, (stains, error)) in entry.frames.iter().zip(&mended.stains) {
            let mut rank = 0;
            let stained = WITH_RIM * stains.iter().map(|stain| stain.error).sum::<f64>();
            for stain in stains.iter().filter(|stain| !is_on_spring(stain)) {
                let blame = case
                    .solution
                    .misfits
                    .blame(stain)
                    .unwrap_or(Blame::Missing(rank));
                rank += usize::from(blame == Blame::Missing(rank));
                blamed.entry(blame).or_default().push((
                    frame,
                    stain,
                    mae * WITH_RIM * stain.error / error.max(stained),
                ));
            }
        }
    }
    blamed
        .into_iter()
        .filter_map(|(blame, stains)| describe(case, blame, &stains))
        .collect()
}

/// A line or a faint patch makes no stain. So where nothing else is found, what the gate counts as unexplained is told of.
pub(super) fn sliver(case: &Case<'_>) -> Option<Finding> {
    let mut shows = Vec::new();
    for (set, compared) in case.timetable.sets.iter().enumerate() {
        for (position, frame) in compared.frames.iter().enumerate() {
            let unexplained = frame
                .report
                .unexplained
                .filter(|one| one.pixels >= LEAST_SLIVER_PX);
            shows.extend(unexplained.map(|one| ((set, position), one)));
        }
    }
    let &(frame, unexplained) = worst(&shows, |one| one.1.pixels as f64)?;
    let [left, top, width, height] = unexplained.largest_patch.map(f64::from);
    let place = Place {
        frame: unexplained.frame,
        x: left + width / 2.0,
        y: top + height / 2.0,
    };
    let frames = shows.iter().map(|one| (one.0, 0.0)).collect();
    let mut finding = case.finding(FindingCode::PartMissing, frames);
    let spot = locate(
        case,
        &mut finding,
        frame.0,
        place,
        unexplained.pixels as usize,
    );
    finding.message = format!(
        "something thin or faint differs that no edit explains, {} ({spot}): a part is missing, far off or has other art",
        case.when(&finding.spans)
    );
    Some(finding)
}

/// Gives a finding its place in one set, and returns that in words.
fn locate(
    case: &Case<'_>,
    finding: &mut Finding,
    set: usize,
    place: Place,
    pixels: usize,
) -> String {
    let dir = &case.timetable.sets[set].frame_set.files.dir;
    let of_set = if finding.set.as_ref() == Some(dir) {
        String::new()
    } else {
        format!(" of {dir:?}")
    };
    finding.set = Some(dir.clone());
    finding.place = Some(place);
    let Place { frame, x, y } = place;
    format!("about {pixels} px at ({x:.0}, {y:.0}) in frame {frame}{of_set}")
}

fn describe(case: &Case<'_>, blame: Blame, stains: &[(FrameId, &Stain, f64)]) -> Option<Finding> {
    let &((set, position), largest, _) =
        worst(stains, |one| one.1.pixels as f64).filter(|one| one.1.is_plain())?;
    let files = case.timetable.sets[set].frame_set.files;
    let place = Place {
        frame: files.frames[position].0,
        x: largest.centre.x,
        y: largest.centre.y,
    };
    let code = match blame {
        Blame::Unplaced(_) => FindingCode::SlotUnplaced,
        Blame::Misshapen(_) => FindingCode::MeshShape,
        Blame::Unclipped(_) => FindingCode::ClipMissing,
        Blame::Missing(_) => FindingCode::PartMissing,
    };
    let mut finding = case.finding(code, stains.iter().map(|one| (one.0, one.2)).collect());
    let when = case.when(&finding.spans);
    let spot = locate(case, &mut finding, set, place, largest.pixels);
    let name = |part: usize| case.scene.parts[part].name.clone();
    finding.message = match blame {
        Blame::Unplaced(part) => {
            finding.slot = Some(name(part));
            format!(
                "{} matches nothing in the reference {when} ({spot}): it has other art, or is too far off to tell",
                case.part(part)
            )
        }
        Blame::Misshapen(part) => {
            finding.slot = Some(name(part));
            format!(
                "the mesh in {} has another shape {when} ({spot}): look at its vertices, weights and deform keys",
                case.part(part)
            )
        }
        Blame::Unclipped(Unclipped { first, last }) => {
            finding.slot = Some(name(first));
            finding.other_slot = Some(name(last));
            let slots = if first == last {
                format!("{} shows", case.part(first))
            } else {
                format!("the slots from {:?} to {:?} show", name(first), name(last))
            };
            format!(
                "{slots} where the reference has only what lies behind, {when} ({spot}): a clip is missing, or too wide"
            )
        }
        Blame::Missing(_) => {
            let beneath = largest.owner.map(|owner| owner.0);
            finding.other_slot = beneath.map(name);
            let beside = beneath
                .map(|part| format!(" on or beside {}", case.part(part)))
                .unwrap_or_default();
            format!(
                "the reference shows something{beside} that no edit explains, {when} ({spot}): a part is missing, clipped away or far off"
            )
        }
    };
    Some(finding)
}
