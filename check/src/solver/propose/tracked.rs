//! Moves that would take parts to where the tracker finds them.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_shot::Scene;

use super::stepwise::Regression;
use super::suspects::movers;
use crate::CheckError;
use crate::ranking::ranked;
use crate::solver::board::Board;
use crate::solver::landmarks::{self, Survey};
use crate::solver::pixels::Trial;
use crate::solver::term::{
    SHEAR_X, SHEAR_Y, SHIFT, SIZE, STRETCH, Subject, TURN, Term, edits_in, merged,
};
use crate::track::OtherArt;

/// A landmark this far from its target, in px, makes suspects of all that moves it.
const DISPLACED_PX: f64 = 0.2;
/// With more parts displaced than this, the rarer faults are left to a later round.
const FEW_PARTS: usize = 12;
/// Bones above a part that are suspects, at most.
const MOST_ANCESTORS: usize = 24;
/// Bones that are suspects in one round, at most: each poses every sample four times or more.
const MOST_BONES: usize = 256;
/// Single moves that are fitted to the landmarks, and of those, to the pixels.
const SINGLES_FITTED: usize = 8;
const SINGLES_DRAWN: usize = 3;
/// A single move is drawn if it mends this share of what the best proposal does.
const RIVAL_SHARE: f64 = 0.6;
/// Where many parts are displaced, keys are not proposed if constants leave under this share of the misses.
const STEADY_LEFT: f64 = 0.1;

/// Terms that were fitted to landmarks, and what the misses then cost.
type Fitted = (Vec<Term>, f64);

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let found = board.each(&board.standings, async |standing, port| {
        let parts = standing.tracked(port).await;
        (Survey::of_tracked(standing, &parts), parts)
    })?;
    let (surveys, parts): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let parts = Vec::from_iter(parts.iter().flatten());
    board.other_art.get_or_init(|| OtherArt::of(&parts));
    let displaced = displaced(&surveys, &board.terms);
    let suspects = suspects(board.scene(), &displaced);
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let linearised = board.each(&surveys, async |survey, _| {
        survey.linearised(&board.terms, &suspects)
    })?;
    let cost: f64 = surveys
        .iter()
        .zip(&linearised)
        .map(|(survey, own)| survey.cost(&own.0))
        .sum();
    let mut proposals = Vec::new();
    for is_keyed in [false, true] {
        let (singles, compound) =
            Regression::new(&surveys, &linearised, &suspects, is_keyed).choose();
        let mut starts = Vec::from_iter(
            singles
                .into_iter()
                .take(SINGLES_FITTED)
                .map(|at| vec![suspects[at].clone()]),
        );
        let compound = merged(compound.iter().map(|&at| &suspects[at]));
        if !compound.is_empty() && !starts.contains(&compound) {
            starts.push(compound);
        }
        let mut fitted = fit_all(board, &surveys, &starts, is_keyed)?;
        let least = fitted.iter().map(|one| one.1).fold(cost, f64::min);
        fitted.retain(|one| !one.0.is_empty() && cost - one.1 > RIVAL_SHARE * (cost - least));
        let merit =
            |(terms, left): &Fitted| cost - left - board.price(terms, 1e6) / 1e6 * (cost - left);
        let fitted = ranked(fitted, merit);
        if let Some(([only], false)) = fitted.first().map(|best| (&best.0[..], is_keyed)) {
            // The tracker reads a slight stretch of a small part as a turn or a shift.
            let ways = [STRETCH, SHIFT]
                .into_iter()
                .filter(|&knobs| knobs != only.knobs);
            proposals.extend(ways.map(|knobs| vec![Term::still(only.subject(), knobs)]));
        }
        proposals.extend(fitted.into_iter().take(SINGLES_DRAWN).map(|one| one.0));
        if least < STEADY_LEFT * cost && displaced.len() > FEW_PARTS {
            break;
        }
    }
    board.fit(proposals)
}

fn fit_all(
    board: &Board<'_>,
    surveys: &[Survey<'_>],
    starts: &[Vec<Term>],
    is_keyed: bool,
) -> Result<Vec<Fitted>, CheckError> {
    let all = Vec::from_iter(surveys);
    let groups = Vec::from_iter(all.chunks(if is_keyed { 1 } else { all.len() }));
    let jobs = Vec::from_iter(
        starts
            .iter()
            .flat_map(|start| groups.iter().map(move |&group| (start, group))),
    );
    let fitted = board.each(&jobs, async |&(start, group), _| {
        let moment = is_keyed.then_some(group[0].moment.number);
        landmarks::fit(
            group,
            &board.terms,
            start.iter().map(|term| term.at(moment)).collect(),
        )
        .await
    })?;
    let joined = |own: &[Fitted]| {
        (
            own.iter().flat_map(|one| one.0.clone()).collect(),
            own.iter().map(|one| one.1).sum(),
        )
    };
    Ok(fitted.chunks(groups.len()).map(joined).collect())
}

/// The parts that have a landmark away from its target, each with the meshes that it shows in any survey.
fn displaced(surveys: &[Survey<'_>], terms: &[Term]) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut parts = BTreeMap::<usize, BTreeSet<usize>>::new();
    for survey in surveys {
        let misses = survey.misses(&survey.moment.pose(&edits_in(terms, survey.moment.number)));
        let off = survey
            .marks
            .iter()
            .zip(misses)
            .filter(|(_, miss)| miss.length() > DISPLACED_PX);
        parts.extend(off.map(|(mark, _)| (mark.part, BTreeSet::new())));
    }
    for mark in surveys.iter().flat_map(|survey| &survey.marks) {
        parts
            .entry(mark.part)
            .and_modify(|meshes| meshes.extend([mark.mesh]));
    }
    parts
}

/// Each way of moving each subject that could move some parts, as yet by nothing.
fn suspects(scene: &Scene, parts: &BTreeMap<usize, BTreeSet<usize>>) -> Vec<Term> {
    let are_few = parts.len() <= FEW_PARTS;
    let ways = [TURN, SHIFT, SIZE, STRETCH, SHEAR_X, SHEAR_Y];
    let mut suspects = Vec::new();
    let bones = movers(scene, parts.values().flatten().copied(), MOST_ANCESTORS);
    for bone in bones.into_iter().take(MOST_BONES) {
        let ways = &ways[..if are_few { 6 } else { 3 }];
        suspects.extend(
            ways.iter()
                .map(|knobs| Term::still(Subject::Bone(bone), knobs)),
        );
    }
    for (&part, meshes) in parts.iter().filter(|_| are_few) {
        let singly = meshes
            .iter()
            .copied()
            .map(Some)
            .filter(|_| meshes.len() > 1);
        for mesh in [None].into_iter().chain(singly) {
            suspects.extend(
                ways[..4]
                    .iter()
                    .map(|knobs| Term::still(Subject::Placement(part, mesh), knobs)),
            );
        }
    }
    suspects
}
