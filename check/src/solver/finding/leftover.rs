//! What no edit explains, said plainly and with its place.

use std::collections::BTreeMap;

use super::blame::{Blame, Misfits};
use super::{Case, FrameId};
use crate::ranking::worst;
use crate::report::{Finding, FindingCode, Place};
use crate::solver::clip::Unclipped;
use crate::solver::conclude::swings_after;
use crate::solver::heat::Stain;
use crate::solver::mend::Cause;

/// A stain's rim is too thin to be in it, and holds about as much error again.
const WITH_RIM: f64 = 2.0;
/// The unexplained pixels of a frame that are told of by themselves: two patches of the least size.
const LEAST_SLIVER_PX: u64 = 16;

pub(super) fn findings(case: &Case<'_>) -> Vec<Finding> {
    let edited = Vec::from_iter(case.solution.causes.iter().map(Cause::subject));
    let swings = |part: usize| swings_after(case.scene, case.scene.parts[part].bone, &edited);
    let has_springs = (0..case.scene.parts.len()).any(swings);
    let is_on_spring =
        |stain: &Stain| has_springs && stain.owner.is_none_or(|owner| swings(owner.0));
    let misfits = Misfits::of(case);
    let mut blamed = BTreeMap::<Blame, Vec<(FrameId, &Stain, f64)>>::new();
    for (entry, mended) in case.timetable.entries.iter().zip(&case.solution.moments) {
        let mae = mended.mae_after(mended.effects.len()) / entry.frames.len() as f64;
        for (&frame, (stains, error)) in entry.frames.iter().zip(&mended.stains) {
            let mut rank = 0;
            let stained = WITH_RIM * stains.iter().map(|one| one.stain.error).sum::<f64>();
            for leftover in stains.iter().filter(|one| !is_on_spring(&one.stain)) {
                let stain = &leftover.stain;
                let blame = misfits.blame(leftover).unwrap_or(Blame::Missing(rank));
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
                "{slots} where the reference has only what lies behind, {when} ({spot}): a clip is missing or too wide, or something is far off"
            )
        }
        Blame::Missing(_) => {
            let beneath = largest.owner.map(|owner| owner.0);
            finding.other_slot = beneath.map(name);
            let beside = beneath
                .map(|part| format!(" on or beside {}", case.part(part)))
                .unwrap_or_default();
            let repainted = beneath.map_or("", |_| ", or the art differs there");
            format!(
                "the reference shows something{beside} that no edit explains, {when} ({spot}): a part is missing, clipped away or far off{repainted}"
            )
        }
    };
    Some(finding)
}
