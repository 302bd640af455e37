//! Other bones and slots in which the same fault would give the same pictures.

use std::collections::BTreeSet;

use glam::DVec2;

use super::board::Board;
use super::landmarks::{self, Survey};
use super::term::{Knob, Subject, Term, causes_of, edits_in};

/// Moments that are looked at, at most.
const MOST_MOMENTS: usize = 4;
/// With more causes than this, none is certain enough for its twins to matter.
const MOST_CAUSES: usize = 8;
/// Relatives this many bones up or down are tried.
const KINSHIP: usize = 3;
/// A twin leaves under this share of what the misses cost.
const ALIKE: f64 = 0.02;

/// `terms` are one cause's.
pub(super) async fn of(board: &Board<'_>, terms: &[Term]) -> Vec<Subject> {
    let own = &terms[0];
    let causes = causes_of(&board.terms);
    if own.knobs.is_empty() || causes.len() > MOST_CAUSES || !board.standings[0].is_flat() {
        return Vec::new();
    }
    let others = Vec::from_iter(
        board
            .terms
            .iter()
            .filter(|term| term.cause() != own.cause())
            .cloned(),
    );
    let holding = board
        .standings_of(own.moment)
        .into_iter()
        .take(MOST_MOMENTS);
    let surveys = Vec::from_iter(holding.map(Survey::of_seen));
    let surveys = Vec::from_iter(&surveys);
    let mut cost = 0.0;
    let mut moved = BTreeSet::new();
    for survey in &surveys {
        let misses = survey.misses(&survey.moment.pose(&edits_in(&others, survey.moment.number)));
        cost += survey.cost(&misses);
        moved.extend(
            survey
                .marks
                .iter()
                .zip(misses)
                .filter(|(_, miss)| *miss != DVec2::ZERO)
                .map(|(mark, _)| mark.part),
        );
    }
    let scene = board.scene();
    let bone = own.subject().bone(scene);
    let is_above = |upper: usize, lower: usize| {
        scene
            .lineage(lower)
            .take(1 + KINSHIP)
            .any(|one| one == upper)
    };
    let relatives =
        (0..scene.bones.len()).filter(|&other| is_above(other, bone) || is_above(bone, other));
    let only_part = moved
        .first()
        .filter(|_| moved.len() == 1)
        .map(|&part| Subject::Placement(part, None));
    let mut twins = Vec::new();
    for subject in relatives
        .map(Subject::Bone)
        .chain(only_part)
        .filter(|&subject| subject != own.subject())
    {
        let still = Term::still(subject, &own.knobs).at(own.moment);
        // A limb that a constraint holds straight has no slope to start from.
        let with_amount = |term: Term, &knob: &Knob| term.with(knob, own.amount(knob));
        let alike = own.knobs.iter().fold(still.clone(), with_amount);
        let is_driven = scene.bones[subject.bone(scene)].driver.is_some();
        for start in [still].into_iter().chain(is_driven.then_some(alike)) {
            if landmarks::fit(&surveys, &others, vec![start]).await.1 < ALIKE * cost {
                twins.push(subject);
                break;
            }
        }
    }
    twins
}
