//! Which bones or slots explain the parts' displacements: the fewest, and each in the simplest way.

use std::collections::BTreeMap;

use glam::{DMat2, DVec2};
use rigfarm_shot::{Scene, Space};

use super::controls::{Control, controls};
use super::ensemble::{self, Ensemble};
use super::evidence::{Evidence, Sighting};
use super::motion::{Axes, Form, Kind, Move, constant_moves};

/// Suspects named, at most.
const MOST: usize = 8;
/// So many of them are also looked for behind constraints, which costs many poses.
const MOST_THROUGH_CONSTRAINTS: usize = 3;
/// A simpler account is preferred if it explains this share of what the best does.
const GOOD_ENOUGH: f64 = 0.9;
/// A suspect is stretched if this share of what it moves is.
const STRETCHED: f64 = 0.2;
/// Accounts this near each other cannot be told apart by the pictures.
pub(super) const EQUIVALENT: f64 = 0.003;
/// A move shows in a frame from this root mean square, in px. One that varies from frame to frame needs twice that,
/// since it can also fit noise.
const NOTICEABLE_PX: f64 = 0.25;
/// A first account that leaves this share of the squared displacements is the only fault of note.
const SETTLED: f64 = 0.005;
/// Several faults together may leave this share, and this share of what the first account alone does.
const MOST_LEFT: f64 = 0.2;
const CLEARLY: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Suspect {
    /// With all that hangs from it.
    Bone(usize),
    Part(usize),
}

/// One suspect's account of the displacements.
#[derive(Clone, Debug)]
pub(super) struct Account {
    pub suspect: Suspect,
    pub kind: Kind,
    /// The move is the same in the suspect's own space, in every frame.
    pub constant: bool,
    /// Its turn, shift and scale are each either none or proven, however small.
    pub is_sparse: bool,
    /// The share of what it explains that a constant move would.
    pub steadiness: f64,
    pub frames: Vec<Fitted>,
    pub explains: f64,
    pub equivalents: Vec<Suspect>,
    /// For each frame in which it shows: its place in the list, the error it explains, and its root mean square in px.
    pub shows: Vec<(usize, f64, f64)>,
    /// Frames in which its parts were placed.
    pub seen: usize,
}

/// An account's part in one frame.
#[derive(Clone, Debug)]
pub(super) struct Fitted {
    pub found: Move,
    /// How much it lowers the weighted sum of squared displacements, and the weight of what it moves.
    pub explains: f64,
    pub mass: f64,
    /// What it does to each sighting, if that is more than carrying it.
    pub displacements: Option<Vec<DVec2>>,
}

impl Suspect {
    /// Lower for a bone than for a slot, and lowest for the bone that is nearest to what it moves.
    pub fn precedence(self, scene: &Scene) -> usize {
        match self {
            Self::Bone(bone) => usize::MAX - scene.lineage(bone).count(),
            Self::Part(_) => usize::MAX,
        }
    }

    pub fn axes(self, scene: &Scene, frame: &Evidence) -> Axes {
        let (outer, own) = match self {
            Self::Bone(bone) => (scene.bones[bone].parent.unwrap_or(bone), bone),
            Self::Part(part) => (scene.parts[part].bone, scene.parts[part].bone),
        };
        let of = |bone: usize| {
            let is_usable =
                |axes: &DMat2| scene.space == Space::Flat && axes.determinant().is_normal();
            Some(frame.bones[bone].matrix2)
                .filter(is_usable)
                .unwrap_or(DMat2::from_diagonal(DVec2::new(1.0, -1.0)))
        };
        Axes {
            outer: of(outer),
            own: of(own),
        }
    }
}

fn place(sighting: &Sighting) -> DVec2 {
    sighting
        .mark
        .ties
        .iter()
        .map(|tie| tie.point * tie.weight)
        .sum()
}

/// Calls `visit` with each sighting, each suspect that moves it, and its share and lever.
pub(super) fn each_influence(
    scene: &Scene,
    frame: &Evidence,
    mut visit: impl FnMut(usize, Suspect, f64, DVec2),
) {
    let mut pulls = Vec::<(usize, f64, DVec2)>::new();
    // By bone, its place in `pulls`. A stale entry gives itself away, so they are never cleared.
    let mut places = vec![0; scene.bones.len()];
    for (at, sighting) in frame.sightings.iter().enumerate() {
        visit(
            at,
            Suspect::Part(sighting.part),
            1.0,
            place(sighting) - sighting.pivot,
        );
        for tie in &sighting.mark.ties {
            for bone in scene.lineage(tie.bone) {
                let lever = (tie.point - frame.bones[bone].translation) * tie.weight;
                match pulls.get_mut(places[bone]).filter(|pull| pull.0 == bone) {
                    Some(pull) => *pull = (bone, pull.1 + tie.weight, pull.2 + lever),
                    None => {
                        places[bone] = pulls.len();
                        pulls.push((bone, tie.weight, lever));
                    }
                }
            }
        }
        pulls
            .drain(..)
            .for_each(|(bone, share, lever)| visit(at, Suspect::Bone(bone), share, lever));
    }
}

/// The suspects, taken one at a time; or several faults of the setup pose together, if they explain clearly more.
pub(super) fn accounts(scene: &Scene, frames: &[&Evidence]) -> Vec<Account> {
    let shifts: Vec<Vec<DVec2>> = frames.iter().map(|frame| frame.shifts()).collect();
    let energies: Vec<f64> = frames
        .iter()
        .zip(&shifts)
        .map(|(frame, shifts)| frame.energy(shifts))
        .collect();
    let docket = Docket {
        scene,
        frames,
        energies,
    };
    let (singly, total) = (
        docket.one_by_one(shifts, Vec::new()),
        docket.energies.iter().sum::<f64>(),
    );
    let left_by_first = total - singly.first().map_or(total, |first| first.explains);
    if scene.space != Space::Flat || left_by_first <= SETTLED * total {
        return singly;
    }
    let Some(Ensemble { mut accounts, left }) = ensemble::fit(scene, frames) else {
        return singly;
    };
    let left_together: f64 = frames
        .iter()
        .zip(&left)
        .map(|(frame, left)| frame.energy(left))
        .sum();
    if left_together > (MOST_LEFT * total).min(CLEARLY * left_by_first) {
        return singly;
    }
    accounts
        .iter_mut()
        .for_each(|account| docket.note_shows(account, 0.0));
    accounts.retain(|account| !account.shows.is_empty());
    accounts.sort_by(|a, b| b.explains.total_cmp(&a.explains));
    if accounts.is_empty() {
        singly
    } else {
        docket.one_by_one(left, accounts)
    }
}

/// The frames, and the weighted sum of each one's squared displacements.
struct Docket<'a> {
    scene: &'a Scene,
    frames: &'a [&'a Evidence],
    energies: Vec<f64>,
}

impl Docket<'_> {
    /// Adds the best account of `shifts`, removes what it explains, and goes on while something noticeable is left.
    fn one_by_one(&self, mut shifts: Vec<Vec<DVec2>>, mut accounts: Vec<Account>) -> Vec<Account> {
        let Self { scene, frames, .. } = *self;
        while accounts.len() < MOST && self.energies.iter().any(|&energy| energy > 0.0) {
            let mut models = rigid_models(scene, frames, &shifts);
            if accounts.len() < MOST_THROUGH_CONSTRAINTS {
                models.extend(
                    controls(scene, frames, &shifts)
                        .into_iter()
                        .map(Model::Rigged),
                );
            }
            models.retain(|model| {
                accounts
                    .iter()
                    .all(|account| account.suspect != model.suspect())
            });
            let Some(mut account) = simplest(scene, frames, models) else {
                break;
            };
            let least = NOTICEABLE_PX * if account.constant { 1.0 } else { 2.0 };
            self.note_shows(&mut account, least);
            let is_slight = accounts
                .first()
                .is_some_and(|first| account.explains < 0.01 * first.explains);
            if account.shows.is_empty() || is_slight {
                break;
            }
            for ((frame, shifts), fitted) in frames.iter().zip(&mut shifts).zip(&account.frames) {
                match &fitted.displacements {
                    Some(moved) => shifts
                        .iter_mut()
                        .zip(moved)
                        .for_each(|(shift, moved)| *shift -= moved),
                    None => each_influence(scene, frame, |at, suspect, share, lever| {
                        if suspect == account.suspect {
                            shifts[at] -= fitted.found.displacement(share, lever);
                        }
                    }),
                }
            }
            accounts.push(account);
        }
        accounts
    }

    /// Fills in the frames in which an account is seen, and those in which it moves its parts by `least` px rms.
    fn note_shows(&self, account: &mut Account, least: f64) {
        for (number, fitted) in account
            .frames
            .iter()
            .enumerate()
            .filter(|(_, fitted)| fitted.mass > 0.5)
        {
            account.seen += 1;
            if fitted.explains >= least * least * fitted.mass {
                let error = self.frames[number].moved
                    * (fitted.explains / self.energies[number].max(1e-300)).min(1.0);
                account
                    .shows
                    .push((number, error, (fitted.explains / fitted.mass).sqrt()));
            }
        }
    }
}

/// How a suspect would move the parts.
enum Model<'a> {
    /// By carrying them; with the sums of each frame.
    Rigid(Suspect, Vec<Form>),
    /// Through the rig's constraints.
    Rigged(Control<'a>),
}

fn rigid_models(scene: &Scene, frames: &[&Evidence], shifts: &[Vec<DVec2>]) -> Vec<Model<'static>> {
    let mut forms: BTreeMap<Suspect, Vec<Form>> = BTreeMap::new();
    for (number, (frame, shifts)) in frames.iter().zip(shifts).enumerate() {
        each_influence(scene, frame, |at, suspect, share, lever| {
            let form = &mut forms
                .entry(suspect)
                .or_insert_with(|| vec![Form::default(); frames.len()])[number];
            let Sighting {
                weight,
                is_stretched,
                ..
            } = frame.sightings[at];
            form.add(weight, share, lever, shifts[at]);
            form.stretched_mass += if is_stretched {
                weight * share * share
            } else {
                0.0
            };
        });
    }
    forms
        .into_iter()
        .map(|(suspect, forms)| Model::Rigid(suspect, forms))
        .collect()
}

impl Model<'_> {
    fn suspect(&self) -> Suspect {
        match self {
            Self::Rigid(suspect, _) => *suspect,
            Self::Rigged(control) => control.suspect(),
        }
    }

    /// The fullest kind. Only parts that were seen to be stretched can show that, and then nothing less will do.
    fn fullest(&self) -> Kind {
        let Self::Rigid(_, forms) = self else {
            return Kind::Any;
        };
        let stretched: f64 = forms.iter().map(|form| form.stretched_mass).sum();
        let has_moved = |form: &&Form| {
            form.explains(form.best(Kind::Stretch)) > NOTICEABLE_PX * NOTICEABLE_PX * form.mass
        };
        let moved = || {
            forms
                .iter()
                .filter(has_moved)
                .map(|form| form.mass)
                .sum::<f64>()
        };
        if stretched > 0.0 && stretched > STRETCHED * moved() {
            Kind::Stretch
        } else {
            Kind::Any
        }
    }

    fn account(&self, scene: &Scene, frames: &[&Evidence], kind: Kind, constant: bool) -> Account {
        let frames: Vec<Fitted> = match self {
            Self::Rigged(control) => control.fit(kind, constant),
            Self::Rigid(suspect, forms) => {
                let moves = if constant {
                    constant_moves(
                        kind,
                        forms,
                        &Vec::from_iter(frames.iter().map(|frame| suspect.axes(scene, frame))),
                    )
                } else {
                    forms.iter().map(|form| form.best(kind)).collect()
                };
                let fitted = |(form, found): (&Form, Move)| Fitted {
                    found,
                    explains: form.explains(found),
                    mass: form.mass,
                    displacements: None,
                };
                forms.iter().zip(moves).map(fitted).collect()
            }
        };
        Account {
            suspect: self.suspect(),
            kind,
            constant,
            is_sparse: false,
            steadiness: 1.0,
            explains: frames.iter().map(|fitted| fitted.explains).sum(),
            frames,
            equivalents: Vec::new(),
            shows: Vec::new(),
            seen: 0,
        }
    }
}

fn simplest(scene: &Scene, frames: &[&Evidence], models: Vec<Model<'_>>) -> Option<Account> {
    let most: Vec<f64> = models
        .iter()
        .map(|model| {
            model
                .account(scene, frames, model.fullest(), false)
                .explains
        })
        .collect();
    let bar = GOOD_ENOUGH * most.iter().copied().fold(0.0, f64::max);
    let contenders: Vec<_> = models
        .iter()
        .zip(most)
        .filter(|&(_, most)| bar > 0.0 && most >= bar)
        .collect();
    let by_simplicity: [&[(Kind, bool)]; 5] = [
        &[(Kind::Turn, true), (Kind::Shift, true), (Kind::Scale, true)],
        &[(Kind::Any, true), (Kind::Stretch, true)],
        &[(Kind::Turn, false), (Kind::Scale, false)],
        &[(Kind::Shift, false)],
        &[(Kind::Any, false), (Kind::Stretch, false)],
    ];
    by_simplicity.into_iter().find_map(|ways| {
        let all = contenders.iter().flat_map(|&(model, _)| {
            let is_stretched = model.fullest() == Kind::Stretch;
            let suited = ways
                .iter()
                .filter(move |way| (way.0 == Kind::Stretch) == is_stretched);
            suited
                .map(move |&(kind, constant)| (model.account(scene, frames, kind, constant), model))
        });
        let mut good: Vec<(Account, &Model<'_>)> =
            all.filter(|(account, _)| account.explains >= bar).collect();
        let best = good
            .iter()
            .map(|(account, _)| account.explains)
            .reduce(f64::max)?;
        good.retain(|(account, _)| account.explains >= (1.0 - EQUIVALENT) * best);
        // Of equals, name one whose pivot stays put.
        good.sort_by_key(|(account, _)| {
            let slides = account
                .frames
                .iter()
                .any(|fitted| fitted.found.shift.length() > 2.0 * NOTICEABLE_PX);
            (slides, account.suspect.precedence(scene))
        });
        let mut equivalents: Vec<Suspect> = Vec::new();
        for suspect in good.iter().map(|(account, _)| account.suspect) {
            if suspect != good[0].0.suspect && !equivalents.contains(&suspect) {
                equivalents.push(suspect);
            }
        }
        let (chosen, model) = good.swap_remove(0);
        let steady = model.account(scene, frames, model.fullest(), true);
        Some(Account {
            equivalents,
            steadiness: steady.explains / chosen.explains,
            ..chosen
        })
    })
}
