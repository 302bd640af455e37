//! A second opinion, for when the parts' own estimates explain little: is there one edit of the rig that mends it?
//!
//! Tracking gives every part its own unknowns, so it can go astray on faint, hidden or look-alike parts. An edit has a
//! handful, shared by all frames. Many are tried on the worst frame, the best of those on several, and the winner
//! stands only if it clears most of the error, and does better than the first finding's cure.

mod descent;
mod edit;
mod finals;
mod leads;
mod verdict;

use rigfarm_render::{Backend, RenderError};
use rigfarm_shot::{Scene, Space};

pub(super) use verdict::{Amendment, account};
pub(crate) use verdict::{Revision, Verdict};

use super::heat::Heat;
use super::suspects::Suspect;
use super::{Case, Exhibit};
use crate::lockstep;
use crate::measure::FrameJob;
use crate::report::{Finding, FindingCode};
use crate::session::spread;
use descent::{Bench, best_of, descend};
use edit::{Edit, NOTHING, Patient};
use finals::{EQUIVALENT, Finalist};

/// Findings that name their parts and explain this share of the error need no second opinion...
const CONVINCING: f64 = 0.9;
/// ...and a first one that explains this share stands as it is, if the second opinion agrees with it.
const CREDIBLE: f64 = 0.5;
/// None is sought if the worst frame has less heat than this.
const LEAST_HEAT: f64 = 60.0;
/// Frames that the finalists are tried on: the worst, and others spread through their sets.
const WORST_FRAMES: usize = 2;
const OTHER_FRAMES: usize = 3;
/// The winner may leave this share of the heat, or a third of that if it has over three unknowns.
const MOST_LEFT: f64 = 0.45;
/// There are no finals if the best first guess leaves this share.
const HOPELESS: f64 = 0.75;
/// To overturn the first finding it must leave under this share of what that one's cure does...
const BETTER: f64 = 0.6;
/// ...or about as much, if both leave under this share of the heat.
const CLEAN: f64 = 0.05;

/// The exhibits that a second opinion would be based on, worst first; none if it is not called for.
pub(crate) fn samples<'a>(case: &'a Case<'a>, findings: &[Finding]) -> Vec<&'a Exhibit<'a>> {
    // Leaving a part out mends much of any fault in it, so that is always looked into.
    let is_named = |one: &&Finding| {
        let is_vague = matches!(one.code, FindingCode::SlotUnplaced | FindingCode::PartExtra)
            || one.place.is_some();
        !one.spans.is_empty() && !is_vague
    };
    let is_settled = findings
        .iter()
        .filter(is_named)
        .map(|one| one.share)
        .sum::<f64>()
        >= CONVINCING;
    let mut whole: Vec<&Exhibit<'_>> = case
        .exhibits
        .iter()
        .filter(|one| !one.late && !one.is_tile)
        .collect();
    let mut worst = whole.clone();
    worst.sort_by(|a, b| b.evidence.heat.total_cmp(&a.evidence.heat));
    worst.truncate(WORST_FRAMES);
    if is_settled
        || case.scene.space != Space::Flat
        || worst
            .first()
            .is_none_or(|one| one.evidence.heat < LEAST_HEAT)
    {
        return Vec::new();
    }
    whole.retain(|one| {
        worst.iter().any(|other| other.set == one.set)
            && !worst.iter().any(|other| std::ptr::eq(*other, *one))
    });
    worst.extend(
        spread(whole.len(), OTHER_FRAMES)
            .into_iter()
            .map(|at| whole[at]),
    );
    worst
}

/// The edits that a finding proposes.
fn proposed(scene: &Scene, finding: &Finding, exhibits: &[&Exhibit<'_>]) -> Vec<Edit> {
    let part = scene
        .parts
        .iter()
        .position(|part| Some(&part.name) == finding.slot.as_ref());
    let bone = scene
        .bones
        .iter()
        .position(|bone| Some(&bone.name) == finding.bone.as_ref());
    let cures = exhibits
        .iter()
        .flat_map(|exhibit| &exhibit.evidence.cures)
        .map(|&(cure, _)| cure);
    match (finding.code, bone, part) {
        (_, Some(bone), _) => leads::moves(Suspect::Bone(bone)),
        (FindingCode::SlotPlacement, _, Some(part)) => leads::moves(Suspect::Part(part)),
        (FindingCode::Tint, _, Some(part)) => vec![Edit::Tint(part), Edit::Fade(part)],
        (code, _, Some(part)) => cures
            .filter(|cure| cure.finding() == (code, part))
            .map(Edit::Cure)
            .collect(),
        _ => Vec::new(),
    }
}

/// The edit that mends the `jobs`, which are those of the `exhibits`, if one does and the `first` finding falls short.
pub(crate) fn hold(
    backend: &dyn Backend,
    scene: &Scene,
    jobs: &[FrameJob],
    exhibits: &[&Exhibit<'_>],
    first: Option<&Finding>,
) -> Result<Option<Verdict>, RenderError> {
    let patients: Vec<Patient<'_>> = jobs.iter().map(|job| Patient::new(scene, job)).collect();
    let heats = lockstep::run(backend, &patients, async |patient, port| {
        patient.heat(None, port).await
    })?;
    let (Some(worst), Some(heat)) = (patients.first(), heats.first()) else {
        return Ok(None);
    };
    let incumbents = first
        .map(|first| proposed(scene, first, exhibits))
        .unwrap_or_default();
    let is_incumbent = |edit: Edit| incumbents.iter().any(|own| own.is_akin_to(edit));
    let stands = |best: Edit, is_steady: bool| {
        let agrees = |first: &Finding| {
            first.code
                != if is_steady {
                    FindingCode::BoneKey
                } else {
                    FindingCode::BoneSetup
                }
        };
        is_incumbent(best) && first.is_some_and(|first| first.share >= CREDIBLE && agrees(first))
    };

    let mut edits = leads::leads(worst, heat);
    for &edit in &incumbents {
        edits.extend(Some(edit).filter(|edit| !edits.contains(edit)));
    }
    let near = leads::near_their_places(scene, exhibits[0].evidence);
    let peaks = lockstep::run(backend, &edits, async |&edit, port| {
        let bench = [Bench::new(worst, edit, port).await];
        let is_near = edit.suspect().is_some_and(|one| near.contains(&one));
        let guesses = if is_near {
            vec![NOTHING]
        } else {
            bench[0].scan()
        };
        descend(
            &bench,
            best_of(&bench, &guesses, port).await,
            [2.0, 0.5],
            port,
        )
        .await
    })?;
    let entrants = finals::shortlist(edits.into_iter().zip(peaks).collect(), is_incumbent);
    let Some(leader) = entrants.first_chunk::<1>() else {
        return Ok(None);
    };
    let left = lockstep::run(backend, leader, async |&made, port| {
        worst.heat(Some(made), port).await.total()
    })?;
    if left[0] > HOPELESS * heat.total() || entrants.iter().all(|entrant| stands(entrant.0, true)) {
        return Ok(None);
    }

    let mut finalists = lockstep::run(backend, &entrants, async |&start, port| {
        Finalist::fit(&patients, start, port).await
    })?;
    finalists.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    let (best, rival) = (
        &finalists[0],
        finalists.iter().find(|one| is_incumbent(one.edit)),
    );
    let (judged, total) = (
        Vec::from_iter([best].into_iter().chain(rival)),
        heats.iter().map(Heat::total).sum::<f64>(),
    );
    let left = lockstep::run(backend, &judged, async |one, port| {
        one.heat_left(&patients, port).await / total
    })?;
    let beats = |rival: &Finalist| {
        let is_cleaner = left[0] < BETTER * left[1] || left[0] < CLEAN.min(left[1] + EQUIVALENT);
        is_incumbent(best.edit) || is_cleaner && (1.0 - EQUIVALENT) * best.merit > rival.merit
    };
    let most_left = if best.edit.unknowns().len() > 3 {
        MOST_LEFT / 3.0
    } else {
        MOST_LEFT
    };
    let prevails =
        left[0] <= most_left && !stands(best.edit, best.is_steady) && rival.is_none_or(beats);
    Ok(prevails.then(|| finals::choose(scene, &finalists)))
}
