//! The moves that a scan tries: for each suspect and each way of moving it, amounts from slight to drastic.

use glam::DVec3;
use rigfarm_shot::Edit;

use super::suspects;
use crate::ranking::leaders;
use crate::solver::heat::Stain;
use crate::solver::pixels::Trial;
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
const FAR_SCALES: [f64; 4] = [SCALES[0], 2.5, 3.8, 5.0];
/// Rings of shifts: each a distance in px, and its directions.
const SHIFTS: [(f64, usize); 3] = [(3.0, 8), (7.0, 8), (12.0, 8)];
/// Farther ones, about 8 px apart, for bones that a search cannot find by a whole part: those in meshes, and targets.
const FAR_SHIFTS: [(f64, usize); 4] = [SHIFTS[0], (19.0, 16), (27.0, 20), (36.0, 28)];

/// Bones of one hidden mesh that are turned, at most.
const PEEPING_BONES: usize = 3;
/// Each is turned by up to these degrees.
const PEEPING_TURN: f64 = 90.0;
/// A fit finds a tip or a thin part from this far off, in px. So fine turns are that close, within these degrees.
const FINE_PX: f64 = 4.0;
const FINE_STEPS: [f64; 2] = [2.5, 15.0];

/// The starts for one way of moving one subject.
pub(super) struct Family {
    /// The slightest moves, and perhaps none.
    pub near: Vec<Term>,
    pub far: Vec<Term>,
    /// It moves the first suspect, which may be symmetric and so seem to be in place when it is far off.
    pub is_likeliest: bool,
}

impl Family {
    /// The `moves` by each of some rising amounts.
    fn of<T: Copy>(amounts: &[T], moves: impl Fn(T) -> Vec<Term>) -> Self {
        Self {
            near: moves(amounts[0]),
            far: amounts[1..].iter().copied().flat_map(moves).collect(),
            is_likeliest: false,
        }
    }

    /// Its start that moves nothing, if it has one.
    pub fn still(&self) -> Option<Trial> {
        let terms = vec![self.near[0].clone()];
        (terms[0].size() == 0.0).then_some(Trial { terms, saving: 0.0 })
    }

    /// A fit from no move at all may find one that is slighter than any start.
    fn with_still(mut self) -> Self {
        let still = Term::still(self.near[0].subject(), &self.near[0].knobs);
        self.near.insert(0, still);
        self
    }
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
    let pivots = suspects::pivots(standing).into_iter();
    let pivots = pivots.filter(|bone| !bones.contains(bone));
    let pivoted = pivots.map(|bone| turned(&Term::still(Subject::Bone(bone), TURN)));
    let mut families = Vec::from_iter(pivoted);
    for subject in bones.iter().copied().map(Subject::Bone).chain(placements) {
        families.extend(ways(standing, subject).into_iter().map(|family| Family {
            is_likeliest: likeliest.contains(&Some(subject)),
            ..family
        }));
    }
    families
}

/// Where a plain stain calls for them: wider shifts and scales of the likeliest bones, and finer turns of the one whose
/// turn did best among the `tried`.
pub(super) fn far_families(
    standing: &Standing<'_>,
    kept: &[Term],
    parts: &[usize],
    tried: &[Trial],
) -> Vec<Family> {
    let stain = standing.sights[0].stains().first();
    let Some(stain) = stain.filter(|stain| stain.is_plain() && standing.is_flat()) else {
        return Vec::new();
    };
    let bones = suspects::bones(standing, kept, parts);
    let turned_bone = |trial: &Trial| match &trial.terms[..] {
        [
            term @ Term {
                edit: Edit::Bone { bone, .. },
                ..
            },
        ] if term.knobs == TURN => Some((*bone, trial.saving)),
        _ => None,
    };
    let best_turned = leaders(tried.iter().filter_map(turned_bone), 0.0).next();
    let all_round = best_turned.map(|bone| Family {
        is_likeliest: true,
        ..finely_turned(standing, bone, stain, 180.0)
    });
    let ways = |bone| {
        [
            shifted(standing, bone, &FAR_SHIFTS),
            scaled(bone, SIZE, &FAR_SCALES),
        ]
    };
    let others = bones.into_iter().map(Subject::Bone).flat_map(ways);
    others.chain(all_round).collect()
}

/// What would bring a hidden part into sight at the largest stain: a turn of one of its bones, or a shift of its own.
pub(super) fn peeping_families(standing: &Standing<'_>) -> Vec<Family> {
    let sight = &standing.sights[0];
    let Some(stain) = sight.stains().first().filter(|_| standing.is_flat()) else {
        return Vec::new();
    };
    let turned = |&bone: &usize| finely_turned(standing, bone, stain, PEEPING_TURN);
    let mut families = Vec::new();
    for sprite in suspects::hidden(standing, stain) {
        families.extend(sprite.bones().iter().take(PEEPING_BONES).map(turned));
        let own = Subject::Placement(sprite.part(), None);
        families.push(shifted(standing, own, &SHIFTS));
    }
    families
}

/// Turns of a bone by up to some degrees either way, which move what lies at a stain by a few pixels each.
fn finely_turned(standing: &Standing<'_>, bone: usize, stain: &Stain, most: f64) -> Family {
    let lever = standing.joint(bone).distance(stain.centre);
    let [finest, coarsest] = FINE_STEPS;
    let step = (FINE_PX / lever).to_degrees().min(coarsest).max(finest);
    let angles = (1..=(most / step) as u32).map(|at| f64::from(at) * step);
    let still = Term::still(Subject::Bone(bone), TURN);
    Family::of(&Vec::from_iter(angles), |degrees| {
        both_ways(&still, TURN, degrees)
    })
}

fn scaled(subject: Subject, knobs: &[Knob], scales: &[f64]) -> Family {
    let still = Term::still(subject, knobs);
    Family::of(scales, |scale| both_ways(&still, knobs, libm::log(scale)))
}

/// Each way of moving a subject.
fn ways(standing: &Standing<'_>, subject: Subject) -> Vec<Family> {
    let still = |knobs| Term::still(subject, knobs);
    if !standing.is_flat() {
        let unshifted = Family {
            near: vec![still(SHIFT_3D)],
            far: Vec::new(),
            is_likeliest: false,
        };
        return vec![turned(&still(TURN_3D)).with_still(), unshifted];
    }
    let mut stretched = scaled(subject, STRETCH, &SCALES);
    let mirrors = [[-1.0, 1.0], [1.0, -1.0]].map(|scale| mirrored(subject, scale));
    stretched.far.extend(mirrors);
    let ways = [
        turned(&still(TURN)),
        scaled(subject, SIZE, &SCALES),
        stretched,
        shifted(standing, subject, &SHIFTS),
    ];
    let mut ways = Vec::from(ways.map(Family::with_still));
    if let Subject::Bone(_) = subject {
        ways.push(Family::of(&SHEARS, |degrees| {
            let sheared = |knobs| both_ways(&still(knobs), knobs, degrees);
            [SHEAR_X, SHEAR_Y].map(sheared).concat()
        }));
    }
    ways
}

/// A term with an amount on each knob in turn, either way.
fn both_ways(still: &Term, knobs: &[Knob], amount: f64) -> Vec<Term> {
    let on_each = |amount| {
        let knobs = knobs.iter();
        knobs.map(move |&knob| still.clone().with(knob, amount))
    };
    [amount, -amount].into_iter().flat_map(on_each).collect()
}

/// A term turned all round, about each axis that it can be.
pub(in crate::solver) fn turns(still: &Term) -> Vec<Term> {
    let Family { near, far, .. } = turned(still);
    [near, far].concat()
}

fn turned(still: &Term) -> Family {
    let mut axes = still.knobs.clone();
    axes.retain(|knob| matches!(knob, Knob::Turn(_)));
    let angles: &[f64] = if axes.len() > 1 { &TURNS_3D } else { &TURNS };
    Family::of(angles, |degrees| both_ways(still, &axes, degrees))
}

fn mirrored(subject: Subject, scale: [f64; 2]) -> Term {
    let mut term = Term::still(subject, STRETCH);
    if let Edit::Bone { by, .. } | Edit::Placement { by, .. } = &mut term.edit {
        by.scale = scale;
    }
    term
}

fn shifted(standing: &Standing<'_>, subject: Subject, rings: &[(f64, usize)]) -> Family {
    let space = subject.space(standing.scene(), &standing.pose);
    let projection = Projection::new(&standing.moment.views[0].camera.projection().after(&space));
    let px_a_unit = projection.vector(DVec3::X).length().max(1e-3);
    let shift = |px: f64, revolutions: f64| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * revolutions);
        let units = px / px_a_unit;
        Term::still(subject, SHIFT)
            .with(Knob::Shift(0), units * cos)
            .with(Knob::Shift(1), units * sin)
    };
    let ring = |(px, directions): (f64, usize)| {
        Vec::from_iter((0..directions).map(|at| shift(px, at as f64 / directions as f64)))
    };
    Family::of(rings, ring)
}
