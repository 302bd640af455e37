//! Bones that act through constraints, as suspects for the parts' displacements.

use glam::{DMat2, DVec2};
use rayon::prelude::*;
use rigfarm_shot::Scene;

use super::evidence::Evidence;
use super::motion::{Kind, Move};
use super::nudge::control_bones;
use super::suspects::{Fitted, Suspect};
use crate::normal::Normal;
use crate::track::Tie;

/// Frames on which every control is tried, and controls that are then tried on all.
const SCREENED_FRAMES: usize = 8;
const MOST: usize = 4;
/// A control is kept if, as a linear model, it explains this share of those frames' displacements.
const PROMISING: f64 = 0.15;
const STEPS: usize = 4;
/// Slopes are taken over this many px, and this much growth and turn. IK at full stretch has none over less.
const SPAN_PX: f64 = 2.0;
const SPAN: f64 = 0.05;

/// As [`Strings::maps`](super::Strings::maps) takes them.
pub(super) type Amounts = [f64; 4];

/// One bone, and how each sighting of each frame moves with each of its amounts.
pub(super) struct Control<'a> {
    bone: usize,
    scene: &'a Scene,
    frames: Vec<Response<'a>>,
}

struct Response<'a> {
    evidence: &'a Evidence,
    /// What is left to explain, for each sighting.
    shifts: &'a [DVec2],
    slopes: Vec<[DVec2; 4]>,
}

/// The few controls that may explain much of `shifts`.
pub(super) fn controls<'a>(
    scene: &'a Scene,
    frames: &[&'a Evidence],
    shifts: &'a [Vec<DVec2>],
) -> Vec<Control<'a>> {
    let control = |bone: usize, chosen: &[usize]| {
        let frames = chosen
            .par_iter()
            .map(|&at| Response::new(scene, bone, frames[at], &shifts[at]))
            .collect();
        Control {
            bone,
            scene,
            frames,
        }
    };
    let all: Vec<usize> = (0..frames.len()).collect();
    let energies: Vec<f64> = all
        .iter()
        .map(|&at| frames[at].energy(&shifts[at]))
        .collect();
    let mut worst: Vec<usize> = all
        .iter()
        .copied()
        .filter(|&at| frames[at].strings.is_some())
        .collect();
    worst.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));
    worst.truncate(SCREENED_FRAMES);
    let least = PROMISING * worst.iter().map(|&at| energies[at]).sum::<f64>();
    let promise = |bone: usize| {
        (
            bone,
            control(bone, &worst)
                .frames
                .iter()
                .map(Response::promise)
                .sum::<f64>(),
        )
    };
    let mut ranked: Vec<(usize, f64)> = control_bones(scene).into_par_iter().map(promise).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
        .into_iter()
        .take(MOST)
        .filter(|one| one.1 > least)
        .map(|(bone, _)| control(bone, &all))
        .collect()
}

/// How each sighting moves with each of a control's amounts.
pub(super) fn slopes(scene: &Scene, bone: usize, evidence: &Evidence) -> Vec<[DVec2; 4]> {
    let mut slopes = vec![[DVec2::ZERO; 4]; evidence.sightings.len()];
    let outer = Suspect::Bone(bone).axes(scene, evidence).outer;
    let reach = SPAN_PX / outer.x_axis.length().max(outer.y_axis.length());
    for (unknown, span) in [reach, reach, SPAN, SPAN].into_iter().enumerate() {
        let [ahead, behind] = [span, -span].map(|amount| {
            displacements(
                evidence,
                bone,
                std::array::from_fn(|at| if at == unknown { amount } else { 0.0 }),
            )
        });
        for ((slopes, ahead), behind) in slopes.iter_mut().zip(ahead).zip(behind) {
            slopes[unknown] = (ahead - behind) / (2.0 * span);
        }
    }
    slopes
}

/// How far each sighting moves, in px.
fn displacements(
    Evidence {
        strings,
        bones,
        sightings,
        ..
    }: &Evidence,
    bone: usize,
    amounts: Amounts,
) -> Vec<DVec2> {
    let Some(strings) = strings else {
        return vec![DVec2::ZERO; sightings.len()];
    };
    let maps = strings.maps(bones, bone, amounts);
    let moved = |tie: &Tie| (maps[tie.bone].transform_point2(tie.point) - tie.point) * tie.weight;
    sightings
        .iter()
        .map(|sighting| sighting.mark.ties.iter().map(moved).sum())
        .collect()
}

/// Amounts in pixels, for a suspect that is placed in the `outer` axes.
pub(super) fn as_move([x, y, growth, turn]: Amounts, outer: DMat2) -> Move {
    let factor = Move::turn(turn * outer.determinant().signum()).factor() * libm::exp(growth);
    Move {
        shift: outer * DVec2::new(x, y),
        growth: factor - DVec2::X,
        ..Move::default()
    }
}

impl<'a> Response<'a> {
    fn new(scene: &Scene, bone: usize, evidence: &'a Evidence, shifts: &'a [DVec2]) -> Self {
        Self {
            evidence,
            shifts,
            slopes: slopes(scene, bone, evidence),
        }
    }

    fn left_by(&self, displacements: &[DVec2]) -> Vec<DVec2> {
        self.shifts
            .iter()
            .zip(displacements)
            .map(|(shift, moved)| shift - moved)
            .collect()
    }

    fn explained_by(&self, displacements: &[DVec2]) -> f64 {
        self.evidence.energy(self.shifts) - self.evidence.energy(&self.left_by(displacements))
    }

    /// Adds the equations for a step in some of the amounts, which is to explain what is `left`.
    fn add_to(&self, normal: &mut Normal, unknowns: &[usize], left: &[DVec2]) {
        let mut row = Vec::new();
        for ((sighting, slopes), &left) in
            self.evidence.sightings.iter().zip(&self.slopes).zip(left)
        {
            row.clear();
            row.extend(unknowns.iter().map(|&unknown| (unknown, slopes[unknown])));
            normal.add_penalty(sighting.weight, -left, &row);
        }
    }

    /// What the best of all amounts would explain, if the slopes held.
    fn promise(&self) -> f64 {
        let mut normal = Normal::new(4);
        self.add_to(&mut normal, unknowns(Kind::Any), self.shifts);
        let step = normal.step(damping);
        let linear = |slopes: &[DVec2; 4]| {
            slopes
                .iter()
                .zip(&step)
                .map(|(slope, &amount)| slope * amount)
                .sum()
        };
        self.explained_by(&self.slopes.iter().map(linear).collect::<Vec<_>>())
    }

    /// The weight of the sightings that the bone moves, each by how much it does beside the one that it moves most.
    fn mass(&self) -> f64 {
        let reach = |slopes: &[DVec2; 4]| slopes[0].length_squared() + slopes[1].length_squared();
        let most = self.slopes.iter().map(reach).fold(1e-12, f64::max);
        let turns = |slopes: &[DVec2; 4]| if slopes[3].length() > 1.0 { 1.0 } else { 0.0 };
        let share = |slopes: &[DVec2; 4]| {
            if most > 1e-9 {
                reach(slopes) / most
            } else {
                turns(slopes)
            }
        };
        self.evidence
            .sightings
            .iter()
            .zip(&self.slopes)
            .map(|(sighting, slopes)| sighting.weight * share(slopes))
            .sum()
    }
}

/// The places in [`Amounts`] that a kind sets.
pub(super) fn unknowns(kind: Kind) -> &'static [usize] {
    match kind {
        Kind::Shift => &[0, 1],
        Kind::Scale => &[2],
        Kind::Turn => &[3],
        Kind::Any | Kind::Stretch => &[0, 1, 2, 3],
    }
}

/// Keeps still an amount that moves next to nothing.
fn damping(unknown: usize) -> f64 {
    if unknown < 2 { 1e-5 } else { 1.0 }
}

impl Control<'_> {
    pub fn suspect(&self) -> Suspect {
        Suspect::Bone(self.bone)
    }

    /// The best change of a kind: one for all frames if it is `constant`, or else one for each.
    pub fn fit(&self, kind: Kind, constant: bool) -> Vec<Fitted> {
        let together = if constant {
            self.frames.len().max(1)
        } else {
            1
        };
        self.frames
            .par_chunks(together)
            .flat_map_iter(|frames| self.fit_together(frames, unknowns(kind)))
            .collect()
    }

    /// Steps by the first slopes from where the rig's true response leaves off, for as long as that helps.
    fn fit_together(&self, frames: &[Response<'_>], unknowns: &[usize]) -> Vec<Fitted> {
        let still = |frame: &Response<'_>| vec![DVec2::ZERO; frame.shifts.len()];
        let (mut amounts, mut moved, mut explained) =
            ([0.0; 4], Vec::from_iter(frames.iter().map(still)), 0.0);
        for _ in 0..STEPS {
            let mut normal = Normal::new(4);
            frames.iter().zip(&moved).for_each(|(frame, moved)| {
                frame.add_to(&mut normal, unknowns, &frame.left_by(moved))
            });
            let step = normal.step(damping);
            let next: Amounts = std::array::from_fn(|at| amounts[at] + step[at]);
            if next == amounts {
                break;
            }
            let trial: Vec<_> = frames
                .par_iter()
                .map(|frame| displacements(frame.evidence, self.bone, next))
                .collect();
            let gain = frames
                .iter()
                .zip(&trial)
                .map(|(frame, moved)| frame.explained_by(moved))
                .sum::<f64>()
                - explained;
            if gain > 0.0 {
                (amounts, moved, explained) = (next, trial, explained + gain);
            }
            if gain <= 1e-4 * explained {
                break;
            }
        }
        let fitted = |(frame, displacements): (&Response<'_>, Vec<DVec2>)| Fitted {
            found: as_move(
                amounts,
                self.suspect().axes(self.scene, frame.evidence).outer,
            ),
            explains: frame.explained_by(&displacements),
            mass: frame.mass(),
            displacements: Some(displacements),
        };
        frames.iter().zip(moved).map(fitted).collect()
    }
}
