//! Several faults of the setup pose at once.
//!
//! Taken one at a time, faults along one limb are laid on whichever bone best stands in for them all. So the constant
//! turns, shifts and scales of all bones and slots are also fitted together, and the few that matter are kept.

use std::collections::BTreeMap;

use glam::DVec2;
use rayon::prelude::*;
use rigfarm_shot::Scene;

use super::controls::{Amounts, as_move, slopes, unknowns};
use super::evidence::{Evidence, Sighting};
use super::motion::{Kind, Move};
use super::nudge::control_bones;
use super::stepwise::{Choice, Problem, Row};
use super::suspects::{Account, Fitted, Suspect, each_influence};
use crate::session::spread;

/// Frames that the faults are fitted to.
const SAMPLES: usize = 24;
/// Turns, shifts and scales that are kept, at most.
const MOST: usize = 20;
/// Each unknown must explain this share of the squared displacements that the last pass left, which is mostly noise...
const ABOVE_NOISE: f64 = 0.04;
/// ...within these shares of them all.
const PRICES: [f64; 2] = [0.0005, 0.004];
/// The fit is linear, so it is repeated on what the true moves leave.
const PASSES: usize = 3;
/// No tracking follows a turn of this many radians, or a scale with this logarithm, so a fit that has one is false.
const WILD: f64 = 0.7;
/// A fault moves a point if by this share of the most that it moves any.
const MOVES: f64 = 0.1;
/// It is named if it moves its points by this many px on average. All the frames vouch for it, so that can be little.
const LEAST_PX: f64 = 0.15;
const KINDS: [Kind; 3] = [Kind::Turn, Kind::Shift, Kind::Scale];

/// The faults, and the displacements that they leave in each frame.
pub(super) struct Ensemble {
    /// Their `shows` are not filled in.
    pub accounts: Vec<Account>,
    pub left: Vec<Vec<DVec2>>,
}

struct Member {
    suspect: Suspect,
    kind: Kind,
    amounts: Amounts,
    equivalents: Vec<Suspect>,
}

struct Cast<'a> {
    scene: &'a Scene,
    /// In order of precedence. Each has the four unknowns of [`Amounts`].
    suspects: Vec<Suspect>,
    controls: Vec<usize>,
}

/// `None` unless it takes two suspects or more.
pub(super) fn fit(scene: &Scene, frames: &[&Evidence]) -> Option<Ensemble> {
    let mut suspects: Vec<Suspect> = (0..scene.bones.len())
        .map(Suspect::Bone)
        .chain((0..scene.parts.len()).map(Suspect::Part))
        .collect();
    suspects.sort_by_cached_key(|suspect| suspect.precedence(scene));
    let cast = Cast {
        scene,
        suspects,
        controls: control_bones(scene),
    };
    let sighted: Vec<&Evidence> = frames
        .iter()
        .copied()
        .filter(|frame| !frame.sightings.is_empty())
        .collect();
    let members = cast.choose(&Vec::from_iter(
        spread(sighted.len(), SAMPLES)
            .into_iter()
            .map(|at| sighted[at]),
    ))?;

    let (left, shares): (Vec<_>, Vec<_>) = frames
        .par_iter()
        .map(|frame| cast.share_out(&members, frame))
        .unzip();
    let account = |(
        at,
        Member {
            suspect,
            kind,
            equivalents,
            ..
        },
    ): (usize, Member)| {
        let (frames, travels): (Vec<Fitted>, Vec<f64>) =
            shares.iter().map(|all| all[at].clone()).unzip();
        let total = |of: fn(&Fitted) -> f64| frames.iter().map(of).sum::<f64>();
        let (explains, mass) = (total(|fitted| fitted.explains), total(|fitted| fitted.mass));
        (travels.iter().sum::<f64>() > LEAST_PX * mass).then_some(Account {
            suspect,
            kind,
            constant: true,
            is_sparse: true,
            steadiness: 1.0,
            frames,
            explains,
            equivalents,
            shows: Vec::new(),
            seen: 0,
        })
    };
    Some(Ensemble {
        accounts: members
            .into_iter()
            .enumerate()
            .filter_map(account)
            .collect(),
        left,
    })
}

impl Cast<'_> {
    /// The members, each before those that it hangs from.
    fn choose(&self, frames: &[&Evidence]) -> Option<Vec<Member>> {
        let places: BTreeMap<Suspect, usize> = self.suspects.iter().copied().zip(0..).collect();
        let group = |place: usize, kind| {
            let first = 4 * place + unknowns(kind)[0];
            first..first + unknowns(kind).len()
        };
        let mut problem = Problem::new(
            frames
                .par_iter()
                .flat_map_iter(|frame| self.rows(frame, &places))
                .collect(),
            (0..self.suspects.len())
                .flat_map(|place| KINDS.map(|kind| group(place, kind)))
                .collect(),
        );
        let seen: Vec<DVec2> = frames.iter().flat_map(|frame| frame.shifts()).collect();
        let total = problem.energy(seen.iter().copied());
        let (mut targets, mut left, mut members) = (seen.clone(), total, Vec::new());
        for _ in 0..PASSES {
            let price = (ABOVE_NOISE * left)
                .min(PRICES[1] * total)
                .max(PRICES[0] * total);
            let (chosen, amounts) = problem.solve(&targets, price, MOST);
            members = self.members(chosen, &amounts);
            let moved = frames
                .iter()
                .flat_map(|frame| self.displacements(&members, frame).0);
            let rest: Vec<DVec2> = seen
                .iter()
                .zip(moved)
                .map(|(seen, moved)| seen - moved)
                .collect();
            targets = rest
                .iter()
                .zip(problem.predict(&amounts))
                .map(|(rest, straight)| rest + straight)
                .collect();
            left = problem.energy(rest.into_iter());
        }
        let is_sound = |Member {
                            amounts: [.., growth, turn],
                            ..
                        }: &Member| growth.abs().max(turn.abs()) < WILD;
        (members.len() > 1 && members.iter().all(is_sound)).then_some(members)
    }

    fn members(&self, mut chosen: Vec<Choice>, amounts: &[f64]) -> Vec<Member> {
        chosen.sort_by_key(|choice| choice.group);
        let member = |own: &[Choice]| {
            let place = own[0].group / KINDS.len();
            let alike = |choice: &Choice| {
                Vec::from_iter(choice.equivalents.iter().map(|group| group / KINDS.len()))
            };
            let mut equivalents = alike(&own[0]);
            equivalents.retain(|other| {
                *other != place && own.iter().all(|choice| alike(choice).contains(other))
            });
            equivalents.dedup();
            Member {
                suspect: self.suspects[place],
                kind: if let [only] = own {
                    KINDS[only.group % KINDS.len()]
                } else {
                    Kind::Any
                },
                amounts: amounts.as_chunks().0[place],
                equivalents: equivalents
                    .into_iter()
                    .map(|other| self.suspects[other])
                    .collect(),
            }
        };
        let mut members: Vec<Member> = chosen
            .chunk_by(|a, b| a.group / KINDS.len() == b.group / KINDS.len())
            .map(member)
            .collect();
        members.sort_by_key(|member| matches!(member.suspect, Suspect::Bone(_)));
        members
    }

    /// The bone, if it acts through the constraints of this frame.
    fn control(&self, suspect: Suspect, frame: &Evidence) -> Option<usize> {
        let Suspect::Bone(bone) = suspect else {
            return None;
        };
        (frame.strings.is_some() && self.controls.binary_search(&bone).is_ok()).then_some(bone)
    }

    /// A row for each sighting.
    fn rows(&self, frame: &Evidence, places: &BTreeMap<Suspect, usize>) -> Vec<Row> {
        let mut rows = Vec::from_iter(frame.sightings.iter().map(|one| Row {
            weight: one.weight,
            slopes: Vec::new(),
        }));
        let mut add = |at: usize, suspect, slopes: [DVec2; 4]| {
            rows[at].slopes.extend((4 * places[&suspect]..).zip(slopes))
        };
        each_influence(self.scene, frame, |at, suspect, share, lever| {
            if self.control(suspect, frame).is_none() {
                let units = suspect.axes(self.scene, frame).units();
                add(
                    at,
                    suspect,
                    std::array::from_fn(|unknown| units[unknown].displacement(share, lever)),
                );
            }
        });
        for bone in self
            .controls
            .iter()
            .filter_map(|&bone| self.control(Suspect::Bone(bone), frame))
        {
            let moves = |(_, slopes): &(usize, [DVec2; 4])| {
                slopes.iter().any(|slope| slope.length_squared() > 1e-12)
            };
            let moved = slopes(self.scene, bone, frame)
                .into_iter()
                .enumerate()
                .filter(moves);
            moved.for_each(|(at, slopes)| add(at, Suspect::Bone(bone), slopes));
        }
        rows.iter_mut()
            .for_each(|row| row.slopes.sort_unstable_by_key(|slope| slope.0));
        rows
    }

    fn found(&self, member: &Member, frame: &Evidence) -> Move {
        as_move(member.amounts, member.suspect.axes(self.scene, frame).outer)
    }

    /// Where a member puts a point of a sighting that is tied to a bone.
    fn mover(
        &self,
        member: &Member,
        frame: &Evidence,
    ) -> impl Fn(&Sighting, usize, DVec2) -> DVec2 {
        let (suspect, found) = (member.suspect, self.found(member, frame));
        let posed = self.control(suspect, frame).zip(frame.strings.as_ref());
        let maps = posed.map(|(bone, strings)| strings.maps(&frame.bones, bone, member.amounts));
        move |sighting, tied, point| match (suspect, &maps) {
            (_, Some(maps)) => maps[tied].transform_point2(point),
            (Suspect::Bone(bone), None) if self.scene.lineage(tied).any(|above| above == bone) => {
                point + found.displacement(1.0, point - frame.bones[bone].translation)
            }
            (Suspect::Part(part), None) if part == sighting.part => {
                point + found.displacement(1.0, point - sighting.pivot)
            }
            _ => point,
        }
    }

    /// How far the members together move each sighting, and how far each does on the way.
    fn displacements(&self, members: &[Member], frame: &Evidence) -> (Vec<DVec2>, Vec<Vec<DVec2>>) {
        let movers = Vec::from_iter(members.iter().map(|member| self.mover(member, frame)));
        let mut each = vec![vec![DVec2::ZERO; frame.sightings.len()]; members.len()];
        for (at, sighting) in frame.sightings.iter().enumerate() {
            for tie in &sighting.mark.ties {
                movers
                    .iter()
                    .zip(&mut each)
                    .fold(tie.point, |point, (mover, own)| {
                        let moved = mover(sighting, tie.bone, point);
                        own[at] += (moved - point) * tie.weight;
                        moved
                    });
            }
        }
        (
            (0..frame.sightings.len())
                .map(|at| each.iter().map(|own| own[at]).sum())
                .collect(),
            each,
        )
    }

    /// What the members leave of a frame's displacements. Then each one's part in the rest, and its *travel*: the
    /// weighted sum of how far it moves the sightings. The error grows with distance, so parts go by travel.
    fn share_out(&self, members: &[Member], frame: &Evidence) -> (Vec<DVec2>, Vec<(Fitted, f64)>) {
        let ((together, each), seen) = (self.displacements(members, frame), frame.shifts());
        let left: Vec<DVec2> = seen
            .iter()
            .zip(together)
            .map(|(seen, moved)| seen - moved)
            .collect();
        let explained = (frame.energy(&seen) - frame.energy(&left)).max(0.0);
        let travel = |own: &Vec<DVec2>| {
            frame
                .sightings
                .iter()
                .zip(own)
                .map(|(sighting, moved)| sighting.weight * moved.length())
                .sum::<f64>()
        };
        let total = each.iter().map(travel).sum::<f64>().max(1e-300);
        let fitted = |(member, own): (&Member, Vec<DVec2>)| {
            let least = MOVES * own.iter().map(|moved| moved.length()).fold(1e-3, f64::max);
            let moved = frame
                .sightings
                .iter()
                .zip(&own)
                .filter(|(_, moved)| moved.length() > least);
            let (found, mass) = (
                self.found(member, frame),
                moved.map(|(sighting, _)| sighting.weight).sum(),
            );
            (
                Fitted {
                    found,
                    explains: explained * travel(&own) / total,
                    mass,
                    displacements: None,
                },
                travel(&own),
            )
        };
        (left, members.iter().zip(each).map(fitted).collect())
    }
}
