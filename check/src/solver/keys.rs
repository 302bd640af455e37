//! Every moment's keys, for the subjects that the samples showed to need them.

use std::collections::BTreeSet;

use rigfarm_shot::{Edit, Scene};

use super::board::pays;
use super::landmarks::{self, Survey};
use super::mend::Cause;
use super::moment::Moment;
use super::pixels::{self, Trial};
use super::propose::scan::{best_of, turns};
use super::propose::{shown, tint};
use super::standing::{Sight, Standing};
use super::term::{Subject, Term, edits_in, merged};
use super::timetable::{Correction, Timetable};
use super::window::savings;
use crate::CheckError;
use crate::lockstep::Port;
use crate::report::worst;

/// Steps from the neighbours' keys are enough if they leave under this share of the heat. If not, others are tried.
const ENOUGH: f64 = 0.1;
/// Keys that swing springs are fitted again to the swing that they give, this often at most.
const MOST_SWINGS: usize = 4;

/// The causes' edits in every moment. Their own terms hold the keys of the `samples`.
pub(super) fn correction(
    timetable: &Timetable<'_>,
    causes: &[Cause],
    samples: &BTreeSet<usize>,
) -> Result<Correction, CheckError> {
    let (keyed, constant): (Vec<&Cause>, _) = causes.iter().partition(|cause| cause.is_keyed());
    let mut correction = Correction {
        constants: Vec::from_iter(constant.iter().map(|cause| cause.terms[0].clone())),
        keys: Vec::new(),
    };
    if keyed.is_empty() {
        return Ok(correction);
    }
    correction.keys = timetable.each(&correction, async |moment, port| {
        let animation = timetable.set_of(moment.number).frame_set.animation;
        let is_akin = |sample: &usize| timetable.set_of(*sample).frame_set.animation == animation;
        let before = samples.range(..=moment.number).next_back();
        let after = samples.range(moment.number..).next();
        let neighbours = [before, after].map(|sample| sample.copied().filter(is_akin));
        fit_keys(moment, &correction.constants, &keyed, neighbours, port).await
    })?;
    if !sways(&keyed, timetable.scene()) {
        return Ok(correction);
    }
    for _ in 0..MOST_SWINGS {
        let keys = timetable.each(&correction, async |moment, port| {
            refit_keys(moment, &correction, &keyed, port).await
        })?;
        if keys == correction.keys {
            break;
        }
        correction.keys = keys;
    }
    Ok(correction)
}

fn sways(causes: &[&Cause], scene: &Scene) -> bool {
    causes.iter().any(|cause| cause.terms[0].sways(scene))
}

/// A key that moves nothing, with every amount that any of the cause's has.
fn still_key(cause: &Cause, moment: usize) -> Term {
    let mut term = cause.terms[0].times(0.0).at(Some(moment));
    cause.terms.iter().for_each(|key| term.widen(&key.knobs));
    term
}

async fn refit_keys(
    moment: &Moment<'_>,
    correction: &Correction,
    keyed: &[&Cause],
    port: &Port,
) -> Vec<Term> {
    let keys = correction.keys_of(moment.number).iter().cloned();
    let (looks, moves): (Vec<Term>, Vec<Term>) = keys.partition(|key| key.knobs.is_empty());
    let kept = [&correction.constants[..], &looks].concat();
    let standing = Standing::new(moment, edits_in(&kept, moment.number));
    if standing.heat() == 0.0 {
        return looks;
    }
    let moving = keyed
        .iter()
        .filter(|cause| !cause.terms[0].knobs.is_empty());
    let stills = Vec::from_iter(moving.map(|cause| still_key(cause, moment.number)));
    let start = merged(stills.iter().chain(&moves));
    [
        paying(pixels::fit(&[&standing], &kept, start, port).await),
        looks,
    ]
    .concat()
}

fn paying(Trial { terms, saving }: Trial) -> Vec<Term> {
    if pays(&terms, saving) {
        terms
    } else {
        Vec::new()
    }
}

/// `neighbours` are the nearest samples of its animation, before and after.
async fn fit_keys(
    moment: &Moment<'_>,
    constants: &[Term],
    keyed: &[&Cause],
    neighbours: [Option<usize>; 2],
    port: &Port,
) -> Vec<Term> {
    let number = moment.number;
    if neighbours[0] == Some(number) {
        let keys = keyed.iter().flat_map(|cause| &cause.terms);
        return keys.filter(|key| key.holds_in(number)).cloned().collect();
    }
    let standing = &Standing::new(moment, edits_in(constants, number));
    if standing.error() == 0.0 {
        return Vec::new();
    }
    let (looks, moves): (Vec<&Cause>, Vec<&Cause>) = keyed
        .iter()
        .partition(|cause| cause.terms[0].knobs.is_empty());
    let mut keys = Vec::new();
    if !moves.is_empty() && standing.heat() > 0.0 {
        keys = fit_moves(standing, constants, &moves, neighbours, port).await;
    }
    for cause in looks {
        let moved;
        let now = if keys.is_empty() {
            standing
        } else {
            moved = standing.with_terms(&keys);
            &moved
        };
        keys.extend(
            best_look(now, cause, port)
                .await
                .map(|edit| Term::plain(edit).at(Some(number))),
        );
    }
    keys
}

async fn fit_moves(
    standing: &Standing<'_>,
    constants: &[Term],
    causes: &[&Cause],
    neighbours: [Option<usize>; 2],
    port: &Port,
) -> Vec<Term> {
    let number = standing.moment.number;
    // The keys of the two neighbours, mixed in these shares.
    let mixed = |shares: [f64; 2]| {
        let key = |cause: &&Cause| {
            let mut term = still_key(cause, number);
            for (neighbour, share) in neighbours.into_iter().zip(shares) {
                let key = cause.terms.iter().find(|key| key.moment == neighbour);
                key.into_iter()
                    .for_each(|key| term.absorb(&key.times(share)));
            }
            term
        };
        Vec::from_iter(causes.iter().map(key))
    };
    let along = match neighbours {
        [Some(before), Some(after)] => (number - before) as f64 / (after - before) as f64,
        _ => 0.5,
    };
    let starts = [
        [0.0, 0.0],
        [1.0 - along, along],
        [1.0, 0.0],
        [0.0, 1.0],
        [0.5, 0.0],
        [0.0, 0.5],
    ]
    .map(mixed);
    let start = best_of(standing, &starts, port)
        .await
        .unwrap_or_default()
        .terms;
    let mut best = pixels::fit(&[standing], constants, start, port).await;
    for is_tracked in [false, true] {
        let left = standing.with_terms(&best.terms);
        let is_enough =
            left.heat() <= ENOUGH * standing.heat() || !left.sights.iter().any(Sight::is_stained);
        // Until the springs have felt the keys, what is left is no sign that the tracker is needed.
        if is_enough || is_tracked && sways(causes, standing.scene()) {
            break;
        }
        let others = match is_tracked {
            false => Vec::from_iter(scans(&starts[0])),
            true => {
                let survey = Survey::of_tracker(standing, port).await;
                vec![
                    landmarks::fit(&[&survey], constants, starts[0].clone())
                        .await
                        .0,
                ]
            }
        };
        if let Some(start) = best_of(standing, &others, port).await {
            let other = pixels::fit(&[standing], constants, start.terms, port).await;
            best = std::cmp::max_by(best, other, |a, b| a.saving.total_cmp(&b.saving));
        }
    }
    paying(best)
}

/// For a lone cause, its turns all round.
fn scans(stills: &[Term]) -> impl Iterator<Item = Vec<Term>> {
    stills
        .iter()
        .filter(|_| stills.len() == 1)
        .flat_map(turns)
        .map(|term| vec![term])
}

async fn best_look(standing: &Standing<'_>, cause: &Cause, port: &Port) -> Option<Edit> {
    let edits: Vec<Edit> = match cause.subject() {
        Subject::Show(part) => return Some(shown::best(standing, part, port).await?.0),
        Subject::Tint(part) => [false, true]
            .into_iter()
            .filter_map(|is_alpha| Some(tint::estimate(&[standing], part, is_alpha)?.0))
            .collect(),
        _ => cause.terms.iter().map(|key| key.edit).collect(),
    };
    let trials = Vec::from_iter(edits.iter().map(|&edit| standing.edits_and([edit])));
    let saved = savings(standing, &trials, port).await;
    let (edit, saving) = worst(edits.into_iter().zip(saved), |one| one.1)?;
    pays(&cause.terms[..1], saving).then_some(edit)
}
