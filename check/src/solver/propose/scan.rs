//! Moves that the tracker cannot see: too far, in depth, or of a part that shows through another.
//!
//! In the hottest moment, whatever can move the hottest parts is tried all round. The best are then fitted.

use glam::DVec3;
use rigfarm_shot::{Edit, Movement};

use super::{search, suspects};
use crate::CheckError;
use crate::lockstep::Port;
use crate::report::worst;
use crate::solver::board::Board;
use crate::solver::pixels::{self, Trial};
use crate::solver::select::LONE_LEFT;
use crate::solver::slopes::Projection;
use crate::solver::standing::Standing;
use crate::solver::term::{
    Knob, SHEAR_X, SHEAR_Y, SHIFT, SHIFT_3D, SIZE, STRETCH, Subject, TURN, TURN_3D, Term,
};
use crate::solver::window::savings;

/// Heat that makes a scan worth its time: some ten pixels that are plainly wrong.
pub(in crate::solver) const LEAST_HEAT: f64 = 150.0;
/// Turns tried either way, in degrees. They are closer where most faults are, and a fit closes the gaps.
const TURNS: [f64; 17] = [
    5.0, 10.0, 16.0, 23.0, 31.0, 40.0, 50.0, 60.0, 72.0, 84.0, 96.0, 110.0, 124.0, 138.0, 152.0,
    166.0, 179.0,
];
const TURNS_3D: [f64; 4] = [12.0, 32.0, 65.0, 125.0];
const SHEARS: [f64; 2] = [10.0, 24.0];
/// Scales tried, and their inverses.
const SCALES: [f64; 5] = [1.15, 1.35, 1.6, 2.0, 3.0];
/// Shifts tried in eight directions, in px.
const SHIFTS_PX: [f64; 3] = [3.0, 7.0, 12.0];
/// Starts that are fitted in the hottest moment, and of those, in all.
const STARTS_FITTED: usize = 6;
const FINDS_FITTED: usize = 3;
const SOLID_STARTS_FITTED: usize = 4;
const MOVES_SPREAD: usize = 2;
/// A move is fitted in all moments if it saves this share of what the best does.
const RIVAL_SHARE: f64 = 0.85;

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    if hottest.urgency() < LEAST_HEAT {
        return Ok(Vec::new());
    }
    let parts = suspects::parts(board, hottest)?;
    let most = if hottest.is_flat() {
        STARTS_FITTED
    } else {
        SOLID_STARTS_FITTED
    };
    let scanned = families(hottest, &board.terms, &parts);
    let mut moves = fitted(board, hottest, &scanned, most)?;
    let puts_right =
        |one: &Trial| hottest.with_terms(&one.terms).heat() <= LONE_LEFT * hottest.heat();
    if !worst(&moves, |one| one.saving).is_some_and(puts_right) {
        // A find is only roughly placed, so as yet it may save less than shrinking the part away does.
        let finds = search::families(board, hottest, &parts)?;
        moves.extend(fitted(board, hottest, &finds, FINDS_FITTED)?);
    }
    spread(board, best_moves(board, moves))
}

/// The few that do best.
fn best_moves(board: &Board<'_>, mut moves: Vec<Trial>) -> Vec<Trial> {
    moves.retain(|one| board.merit(one) > 0.0);
    moves.sort_by(|a, b| board.merit(b).total_cmp(&board.merit(a)));
    // Several starts may end at one move.
    moves.dedup_by_key(|one| {
        Vec::from_iter(
            one.terms
                .iter()
                .map(|term| (term.subject(), term.knobs.len().min(2))),
        )
    });
    let least = moves.first().map_or(0.0, |best| RIVAL_SHARE * best.saving);
    moves.retain(|one| one.saving >= least);
    moves.truncate(MOVES_SPREAD);
    moves
}

/// Fits moves of one moment to all, as constants and as keys.
fn spread(board: &Board<'_>, moves: Vec<Trial>) -> Result<Vec<Trial>, CheckError> {
    let mut proposals = Vec::new();
    for Trial { terms, .. } in moves {
        if board.standings.len() > 1 && terms.iter().all(Term::can_be_keyed) {
            let keys = board.each(&board.standings, async |standing, port| {
                keyed_start(standing, &terms, port).await
            })?;
            let keys = keys.concat();
            let is_steady = keys.len() == terms.len() * board.standings.len()
                && keys.iter().all(|key| terms.contains(&key.at(None)));
            proposals.extend((!is_steady).then_some(keys));
        }
        proposals.push(terms);
    }
    board.fit(proposals)
}

/// Fits in one moment the best start of each family, for the `most` families that have the best.
fn fitted(
    board: &Board<'_>,
    standing: &Standing<'_>,
    families: &[Vec<Vec<Term>>],
    most: usize,
) -> Result<Vec<Trial>, CheckError> {
    let starts = board.each(families, async |family, port| {
        best_of(standing, family, port).await
    })?;
    let mut starts = Vec::from_iter(starts.into_iter().flatten());
    starts.sort_by(|a, b| board.merit(b).total_cmp(&board.merit(a)));
    starts.truncate(most);
    board.each(&starts, async |start, port| {
        pixels::fit(&[standing], &board.terms, start.terms.clone(), port).await
    })
}

/// The best of some starts, each of which is a list of terms.
pub(in crate::solver) async fn best_of(
    standing: &Standing<'_>,
    family: &[Vec<Term>],
    port: &Port,
) -> Option<Trial> {
    let trials = Vec::from_iter(
        family
            .iter()
            .map(|terms| standing.edits_and(terms.iter().map(|term| term.edit))),
    );
    let saved = savings(standing, &trials, port).await;
    let best = family
        .iter()
        .zip(saved)
        .reduce(|best, one| if one.1 > best.1 { one } else { best })?;
    Some(Trial {
        terms: best.0.clone(),
        saving: best.1,
    })
}

/// Keys for another moment, from the best multiple of moves that were found in the hottest.
async fn keyed_start(standing: &Standing<'_>, terms: &[Term], port: &Port) -> Vec<Term> {
    if standing.heat() == 0.0 {
        return Vec::new();
    }
    let family = [0.0, 1.0, 0.25, 0.5, 0.75, -0.5, -1.0].map(|share| {
        Vec::from_iter(
            terms
                .iter()
                .map(|term| term.times(share).at(Some(standing.moment.number))),
        )
    });
    best_of(standing, &family, port)
        .await
        .unwrap_or_default()
        .terms
}

/// For each subject and each way of moving it, the amounts to try.
fn families(standing: &Standing<'_>, kept: &[Term], parts: &[usize]) -> Vec<Vec<Vec<Term>>> {
    let mut families: Vec<Vec<Term>> = Vec::new();
    let bones = suspects::bones(standing, kept, parts);
    let pivots = suspects::pivots(standing)
        .into_iter()
        .filter(|bone| !bones.contains(bone));
    families.extend(pivots.map(|bone| turns(&Term::still(Subject::Bone(bone), TURN))));
    let bones = bones.into_iter().map(Subject::Bone);
    let placements = parts
        .iter()
        .map(|&part| Subject::Placement(part, None))
        .filter(|_| standing.is_flat());
    for subject in bones.chain(placements) {
        let both_ways = |knobs, knob, amounts: &[f64]| {
            let amounts = amounts.iter().flat_map(|&amount| [amount, -amount]);
            Vec::from_iter(
                [0.0]
                    .into_iter()
                    .chain(amounts)
                    .map(|amount| Term::still(subject, knobs).with(knob, amount)),
            )
        };
        let logarithms = SCALES.map(libm::log);
        if !standing.is_flat() {
            families.push(
                [
                    vec![Term::still(subject, TURN_3D)],
                    turns(&Term::still(subject, TURN_3D)),
                ]
                .concat(),
            );
            families.push(vec![Term::still(subject, SHIFT_3D)]);
            continue;
        }
        families.push(
            [
                vec![Term::still(subject, TURN)],
                turns(&Term::still(subject, TURN)),
            ]
            .concat(),
        );
        families.push(both_ways(SIZE, Knob::Size, &logarithms));
        let stretches = (0..2).flat_map(|axis| both_ways(STRETCH, Knob::Scale(axis), &logarithms));
        families.push(
            stretches
                .chain([[-1.0, 1.0], [1.0, -1.0]].map(|scale| mirrored(subject, scale)))
                .collect(),
        );
        families.push(shifts(standing, subject));
        if let Subject::Bone(_) = subject {
            families.push(
                [SHEAR_X, SHEAR_Y]
                    .into_iter()
                    .flat_map(|knobs| both_ways(knobs, knobs[0], &SHEARS).split_off(1))
                    .collect(),
            );
        }
    }
    families
        .into_iter()
        .map(|family| family.into_iter().map(|term| vec![term]).collect())
        .collect()
}

/// A term turned all round, about each axis that it can be.
pub(in crate::solver) fn turns(still: &Term) -> Vec<Term> {
    let axes = Vec::from_iter(
        still
            .knobs
            .iter()
            .copied()
            .filter(|knob| matches!(knob, Knob::Turn(_))),
    );
    let angles = if axes.len() > 1 {
        &TURNS_3D[..]
    } else {
        &TURNS
    };
    let both_ways = angles.iter().flat_map(|&angle| [angle, -angle]);
    both_ways
        .flat_map(|angle| {
            axes.iter()
                .map(move |&axis| still.clone().with(axis, angle))
        })
        .collect()
}

fn mirrored(subject: Subject, scale: [f64; 2]) -> Term {
    let mut term = Term::still(subject, STRETCH);
    if let Edit::Bone { by, .. } | Edit::Placement { by, .. } = &mut term.edit {
        *by = Movement {
            scale,
            ..Movement::NONE
        };
    }
    term
}

fn shifts(standing: &Standing<'_>, subject: Subject) -> Vec<Term> {
    let space = subject.space(standing.scene(), &standing.pose);
    let projection = Projection::new(&standing.moment.views[0].camera.projection().after(&space));
    let px_a_unit = projection.vector(DVec3::X).length().max(1e-3);
    let mut terms = vec![Term::still(subject, SHIFT)];
    for (px, eighth) in SHIFTS_PX
        .iter()
        .flat_map(|&px| (0..8).map(move |eighth| (px, eighth)))
    {
        let (sin, cos) = libm::sincos(f64::from(eighth) * std::f64::consts::FRAC_PI_4);
        let units = px / px_a_unit;
        terms.push(
            Term::still(subject, SHIFT)
                .with(Knob::Shift(0), units * cos)
                .with(Knob::Shift(1), units * sin),
        );
    }
    terms
}
