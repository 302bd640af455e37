//! What no edit explains, said plainly and with its place.

use std::collections::BTreeMap;

use super::blame::{Blame, Misfits};
use super::{Case, FrameId};
use crate::measure::Measured;
use crate::ranking::worst;
use crate::report::{Finding, FindingCode, Place};
use crate::solver::clip::Unclipped;
use crate::solver::conclude::swings_after;
use crate::solver::heat::Stain;
use crate::solver::mend::{Cause, MendedView};

/// A stain's rim is too thin to be in it, and holds about as much error again.
const WITH_RIM: f64 = 2.0;
/// The unexplained pixels of a frame that are told of by themselves: two patches of the least size.
const LEAST_SLIVER_PX: u64 = 16;
/// The plainly wrong pixels of a part that is known not to fit, in its worst frame.
const LEAST_UNFITTING_PX: f64 = 4.0;

/// Where something is plainest: a set, a place in it, and the pixels that are wrong there.
type Spot = (usize, Place, usize);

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
        for (&frame, MendedView { stains, error, .. }) in entry.frames.iter().zip(&mended.views) {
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
    // The stains of a pale, unfitting part hold little of its error.
    let unfitting = unfitting(case).filter(|_| edited.is_empty());
    let or_unfitting = |found: Finding| {
        let says_more = |own: &&Finding| {
            own.slot == found.slot && own.code == found.code && own.share > found.share
        };
        unfitting
            .as_ref()
            .filter(says_more)
            .cloned()
            .unwrap_or(found)
    };
    let found = blamed
        .into_iter()
        .filter_map(|(blame, stains)| of_stains(case, blame, &stains));
    found.map(or_unfitting).collect()
}

/// A line or a faint patch makes no stain. So where nothing else is found, what the gate counts as unexplained is told of.
pub(super) fn sliver(case: &Case<'_>) -> Option<Finding> {
    let shows = measured(case).filter_map(|(id, frame)| Some((id, frame.report.unexplained?)));
    let shows = Vec::from_iter(shows.filter(|one| one.1.pixels >= LEAST_SLIVER_PX));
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
        (frame.0, place, unexplained.pixels as usize),
    );
    finding.message = format!(
        "something thin or faint differs that no edit explains, {} ({spot}): a part is missing, far off or has other art",
        case.when(&finding.spans)
    );
    Some(finding)
}

/// Nor does an unfitting part that is small or slightly bent. It is told of in the frames where it is moved or wrong.
pub(super) fn unfitting(case: &Case<'_>) -> Option<Finding> {
    let part = case.solution.other_art.unfitting?;
    let name = &case.scene.parts[part].name;
    let sighting = |frame: &Measured| {
        let slot = frame.report.slots.iter().find(|slot| slot.slot == *name)?;
        let own = frame.matches.iter().find(|one| one.0 == part)?.1;
        let in_all: f64 = frame.matches.iter().map(|one| one.1.wrong).sum();
        let [x, y] = slot.visible_centre?;
        let place = Place {
            frame: frame.report.index,
            x,
            y,
        };
        // It alone is at fault, so error that is nowhere plain is its own.
        let share = (own.wrong + 1.0) / (in_all + 1.0);
        (slot.drift != Some(0.0) || own.wrong > 0.0).then_some((
            place,
            own,
            frame.report.mae * share,
        ))
    };
    let shows = measured(case).filter_map(|(id, frame)| Some((id, sighting(frame)?)));
    let shows = Vec::from_iter(shows);
    let &(frame, (place, own, _)) =
        worst(&shows, |one| one.1.1.wrong).filter(|one| one.1.1.wrong >= LEAST_UNFITTING_PX)?;
    let frames = shows.iter().map(|one| (one.0, one.1.2)).collect();
    let spot = (frame.0, place, own.wrong as usize);
    Some(describe(
        case,
        Blame::of_unfitting(part, &own),
        frames,
        spot,
        None,
    ))
}

fn measured<'a>(case: &'a Case<'_>) -> impl Iterator<Item = (FrameId, &'a Measured)> {
    let sets = case.timetable.sets.iter().enumerate();
    sets.flat_map(|(set, compared)| (0..).map(move |at| (set, at)).zip(&compared.frames))
}

/// Gives a finding its place in one set, and returns that in words.
fn locate(case: &Case<'_>, finding: &mut Finding, (set, place, pixels): Spot) -> String {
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

fn of_stains(case: &Case<'_>, blame: Blame, stains: &[(FrameId, &Stain, f64)]) -> Option<Finding> {
    let &((set, position), largest, _) =
        worst(stains, |one| one.1.pixels as f64).filter(|one| one.1.is_plain())?;
    let files = case.timetable.sets[set].frame_set.files;
    let place = Place {
        frame: files.frames[position].0,
        x: largest.centre.x,
        y: largest.centre.y,
    };
    let frames = stains.iter().map(|one| (one.0, one.2)).collect();
    let beneath = largest.owner.map(|owner| owner.0);
    Some(describe(
        case,
        blame,
        frames,
        (set, place, largest.pixels),
        beneath,
    ))
}

/// `frames` have the MAE that it accounts for in each. `beneath` is what the candidate shows at the spot.
fn describe(
    case: &Case<'_>,
    blame: Blame,
    frames: Vec<(FrameId, f64)>,
    spot: Spot,
    beneath: Option<usize>,
) -> Finding {
    let code = match blame {
        Blame::Unplaced(_) => FindingCode::SlotUnplaced,
        Blame::Misshapen(_) => FindingCode::MeshShape,
        Blame::Unclipped(_) => FindingCode::ClipMissing,
        Blame::Missing(_) => FindingCode::PartMissing,
    };
    let mut finding = case.finding(code, frames);
    let when = case.when(&finding.spans);
    let spot = locate(case, &mut finding, spot);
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
    finding
}
