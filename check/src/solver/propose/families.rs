//! The moves that a scan tries: for each suspect and each way of moving it, amounts from slight to drastic.

use glam::DVec3;
use rigfarm_shot::Edit;

use super::suspects;
use crate::solver::slopes::Projection;
use crate::solver::standing::Standing;
use crate::solver::term::{
    Knob, SHEAR_X, SHEAR_Y, SHIFT, SHIFT_3D, SIZE, STRETCH, Subject, TURN, TURN_3D, Term,
};

/// Turns tried either way, in degrees. They are closer where most faults are, and a fit closes the gaps.
const TURNS: [f64; 17] = [
    5.0, 10.0, 16.0, 23.0, 31.0, 40.0, 50.0, 60.0, 72.0, 84.0, 96.0, 110.0, 124.0, 138.0, 152.0,
    166.0, 179.0,
];
const TURNS_3D: [f64; 4] = [12.0, 32.0, 65.0, 125.0];
const SHEARS: [f64; 2] = [10.0, 24.0];
/// Scales tried, and their inverses.
const SCALES: [f64; 5] = [1.15, 1.35, 1.6, 2.0, 3.0];
/// Shifts tried in so many directions, in px.
const DIRECTIONS: usize = 8;
const SHIFTS_PX: [f64; 3] = [3.0, 7.0, 12.0];

/// The starts for one way of moving one subject.
pub(super) struct Family {
    /// No move, and the slightest.
    pub near: Vec<Vec<Term>>,
    pub far: Vec<Vec<Term>>,
    /// It moves the first suspect, which may be symmetric and so seem to be in place when it is far off.
    pub is_likeliest: bool,
}

pub(super) fn families(standing: &Standing<'_>, kept: &[Term], parts: &[usize]) -> Vec<Family> {
    let bones = suspects::bones(standing, kept, parts);
    let placements = parts
        .iter()
        .filter(|_| standing.is_flat())
        .map(|&part| Subject::Placement(part, None));
    let likeliest = [
        bones.first().copied().map(Subject::Bone),
        placements.clone().next(),
    ];
    let family = |(slight, starts): (usize, Vec<Term>)| {
        let is_likeliest = likeliest.contains(&Some(starts[0].subject()));
        let mut near = Vec::from_iter(starts.into_iter().map(|term| vec![term]));
        let far = near.split_off(slight);
        Family {
            near,
            far,
            is_likeliest,
        }
    };
    let pivots = suspects::pivots(standing)
        .into_iter()
        .filter(|bone| !bones.contains(bone));
    let pivoted = pivots.map(|bone| (2, turns(&Term::still(Subject::Bone(bone), TURN))));
    let subjects = bones.iter().copied().map(Subject::Bone).chain(placements);
    let moved = subjects.flat_map(|subject| ways(standing, subject));
    pivoted.chain(moved).map(family).collect()
}

/// Each way of moving a subject: how many of its starts are slight, and all of them.
fn ways(standing: &Standing<'_>, subject: Subject) -> Vec<(usize, Vec<Term>)> {
    let from_still = |knobs, moves: Vec<Term>| [vec![Term::still(subject, knobs)], moves].concat();
    let turned = |knobs| from_still(knobs, turns(&Term::still(subject, knobs)));
    if !standing.is_flat() {
        return vec![(7, turned(TURN_3D)), (1, from_still(SHIFT_3D, Vec::new()))];
    }
    let scaled = |knobs| both_ways(&Term::still(subject, knobs), knobs, &SCALES.map(libm::log));
    let mirrors = [[-1.0, 1.0], [1.0, -1.0]].map(|scale| mirrored(subject, scale));
    let mut ways = vec![
        (3, turned(TURN)),
        (3, from_still(SIZE, scaled(SIZE))),
        (
            5,
            from_still(STRETCH, [scaled(STRETCH), mirrors.into()].concat()),
        ),
        (1 + DIRECTIONS, from_still(SHIFT, shifts(standing, subject))),
    ];
    if let Subject::Bone(_) = subject {
        let shear = |degrees| {
            [SHEAR_X, SHEAR_Y]
                .map(|knobs| both_ways(&Term::still(subject, knobs), knobs, &[degrees]))
                .concat()
        };
        ways.push((4, SHEARS.map(shear).concat()));
    }
    ways
}

/// A term with each amount on each knob, either way.
fn both_ways(still: &Term, knobs: &[Knob], amounts: &[f64]) -> Vec<Term> {
    let amounts = amounts.iter().flat_map(|&amount| [amount, -amount]);
    let on_each = |amount| {
        knobs
            .iter()
            .map(move |&knob| still.clone().with(knob, amount))
    };
    amounts.flat_map(on_each).collect()
}

/// A term turned all round, about each axis that it can be.
pub(in crate::solver) fn turns(still: &Term) -> Vec<Term> {
    let mut axes = still.knobs.clone();
    axes.retain(|knob| matches!(knob, Knob::Turn(_)));
    both_ways(
        still,
        &axes,
        if axes.len() > 1 { &TURNS_3D } else { &TURNS },
    )
}

fn mirrored(subject: Subject, scale: [f64; 2]) -> Term {
    let mut term = Term::still(subject, STRETCH);
    if let Edit::Bone { by, .. } | Edit::Placement { by, .. } = &mut term.edit {
        by.scale = scale;
    }
    term
}

fn shifts(standing: &Standing<'_>, subject: Subject) -> Vec<Term> {
    let space = subject.space(standing.scene(), &standing.pose);
    let projection = Projection::new(&standing.moment.views[0].camera.projection().after(&space));
    let px_a_unit = projection.vector(DVec3::X).length().max(1e-3);
    let shift = |px: f64, direction: usize| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * direction as f64 / DIRECTIONS as f64);
        let units = px / px_a_unit;
        Term::still(subject, SHIFT)
            .with(Knob::Shift(0), units * cos)
            .with(Knob::Shift(1), units * sin)
    };
    let ring = |px| (0..DIRECTIONS).map(move |direction| shift(px, direction));
    SHIFTS_PX.into_iter().flat_map(ring).collect()
}
