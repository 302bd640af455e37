//! One edit that explains nearly everything. That is the commonest case, and a few wide steps find it without the tracker.

use super::scan::{LEAST_HEAT, best_moves, best_starts, shifts, spread};
use super::{Wave, looks, suspects};
use crate::CheckError;
use crate::solver::board::Board;
use crate::solver::pixels::Trial;
use crate::solver::term::{Knob, SIZE, STRETCH, Subject, TURN, Term};

/// Turns tried, in degrees. A fit closes the gaps.
const TURNS: [f64; 9] = [0.0, 4.0, -4.0, 9.0, -9.0, 16.0, -16.0, 26.0, -26.0];
/// Of the suspected bones, so many are also shifted and scaled.
const LIKELIEST: usize = 3;
/// Shifts tried in eight directions, in px.
const SHIFTS_PX: [f64; 2] = [2.5, 6.0];
/// Logarithms of the scales tried along each axis.
const SCALES: [f64; 2] = [0.2, -0.2];
/// Starts that are fitted.
const STARTS_FITTED: usize = 4;
/// The share of the hottest moment's heat that the move may leave. A neighbour's move that mimics it leaves more.
const MOST_LEFT: f64 = 0.03;

/// A change of looks is tried only if so many parts show this share of the heat.
const FEW_PARTS: usize = 3;
const LOCAL: f64 = 0.8;

/// None if the tracker has been over the frames already, since its proposals then come free.
pub(in crate::solver) fn waves(board: &Board<'_>) -> &'static [Wave] {
    let hottest = board.hottest_first()[0];
    if !hottest.is_flat() || hottest.moment.spots.is_some() || hottest.heat() < LEAST_HEAT {
        return &[];
    }
    let mut heats = vec![0.0; board.scene().parts.len()];
    hottest.sights[0].heat.add_by_owner(&mut heats);
    heats.sort_by(|a, b| b.total_cmp(a));
    match heats.iter().take(FEW_PARTS).sum::<f64>() >= LOCAL * hottest.heat() {
        true => &[moves, looks],
        false => &[moves],
    }
}

/// A turn, a shift or a scale.
fn moves(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    let parts = suspects::hot_or_stained(hottest);
    let bones = suspects::bones(hottest, &[], &parts);
    let bones = bones.into_iter().map(Subject::Bone);
    let placement = parts.first().map(|&part| Subject::Placement(part, None));
    let turned = bones.clone().chain(placement).map(|subject| {
        Vec::from(TURNS.map(|angle| Term::still(subject, TURN).with(Knob::Turn(2), angle)))
    });
    let likeliest = bones.take(LIKELIEST).chain(placement);
    let shifted = likeliest
        .clone()
        .map(|subject| shifts(hottest, subject, &SHIFTS_PX));
    let families = turned
        .chain(shifted)
        .chain(likeliest.flat_map(scalings))
        .map(|family| family.into_iter().map(|term| vec![term]).collect());
    let starts = best_starts(board, hottest, &Vec::from_iter(families), STARTS_FITTED)?;
    let mut moves = best_moves(board, hottest, &starts)?;
    moves.retain(|one| hottest.with_keys(&one.terms).heat() <= MOST_LEFT * hottest.heat());
    spread(board, moves)
}

/// Two families: even scales, and stretches.
fn scalings(subject: Subject) -> [Vec<Term>; 2] {
    let scaled = |knobs: &[Knob]| {
        let still = Term::still(subject, knobs);
        let of_knob = |&knob: &Knob| SCALES.map(|amount| still.clone().with(knob, amount));
        knobs.iter().flat_map(of_knob).collect()
    };
    [scaled(SIZE), scaled(STRETCH)]
}
