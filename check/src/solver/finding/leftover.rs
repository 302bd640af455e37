//! What no edit explains, said plainly and with its place.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_shot::Blend;

use super::{Case, FrameId};
use crate::CheckError;
use crate::report::{Finding, FindingCode, Place, worst};
use crate::solver::board::Board;
use crate::solver::heat::Stain;
use crate::solver::mend::Cause;
use crate::solver::swings_after;

/// A stain is laid on a part that matches nowhere if this share of it is on that part.
const ON_MISFIT: f64 = 0.7;
/// On a mesh that is out of shape, this share is enough: the rest is where the mesh should reach.
const ON_MESH: f64 = 0.4;
/// A stain's rim is too thin to be in it, and holds about as much error again.
const WITH_RIM: f64 = 2.0;
/// A mesh is out of shape if the tracker would still move some of it this far, in px.
const OUT_OF_SHAPE_PX: f64 = 1.0;
/// A region has this many vertices, and cannot be deformed.
const CORNERS: usize = 4;

/// What the tracker makes of the samples once all edits are made.
#[derive(Default)]
pub(in crate::solver) struct Misfits {
    /// Parts that cover what is beneath them, and match nowhere.
    unplaced: BTreeSet<usize>,
    /// Meshes that match only if they are moved in a way that no edit could.
    misshapen: BTreeSet<usize>,
}

/// Why a stain is there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blame {
    Unplaced(usize),
    Misshapen(usize),
    /// What lies beneath a missing part changes as it moves, so it is known by its rank in its frame.
    Missing(usize),
}

impl Misfits {
    pub fn of(board: &Board<'_>) -> Result<Self, CheckError> {
        let mut stained = board.hottest_first();
        stained.retain(|standing| standing.sights[0].is_stained());
        let mut misfits = Self::default();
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
        match stain.owner? {
            (part, ON_MESH..) if self.misshapen.contains(&part) => Some(Blame::Misshapen(part)),
            (part, ON_MISFIT..) if self.unplaced.contains(&part) => Some(Blame::Unplaced(part)),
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
        Blame::Missing(_) => FindingCode::PartMissing,
    };
    let mut finding = case.finding(code, stains.iter().map(|one| (one.0, one.2)).collect());
    let when = case.when(&finding.spans);
    let of_set = if finding.set.as_ref() == Some(&files.dir) {
        String::new()
    } else {
        format!(" of {:?}", files.dir)
    };
    let spot = format!(
        "about {} px at ({:.0}, {:.0}) in frame {}{of_set}",
        largest.pixels, place.x, place.y, place.frame
    );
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
        Blame::Missing(_) => {
            let beneath = largest.owner.map(|owner| owner.0);
            finding.other_slot = beneath.map(name);
            let beside = beneath
                .map(|part| format!(" on or beside {}", case.part(part)))
                .unwrap_or_default();
            format!(
                "the reference shows something{beside} that no edit explains, {when} ({spot}): a part or a clip is missing, or far off"
            )
        }
    };
    finding.set = Some(files.dir.clone());
    finding.place = Some(place);
    Some(finding)
}
