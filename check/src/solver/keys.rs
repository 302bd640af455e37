//! Every moment's keys, for the subjects that the samples showed to need them.

use std::cmp::max_by;
use std::collections::BTreeSet;

use rigfarm_shot::{Edit, Scene};

use super::board::pays;
use super::landmarks::{self, Survey};
use super::mend::Cause;
use super::moment::Moment;
use super::pixels::{self, Trial};
use super::propose::families::turns;
use super::propose::scan::best_of;
use super::propose::{shown, tint};
use super::standing::{Sight, Standing};
use super::swing;
use super::term::{Subject, TURN, Term, merged};
use super::timetable::{Correction, Timetable};
use super::window::best_edit;
use crate::CheckError;
use crate::lockstep::Port;

/// Steps from the neighbours' keys are enough if they leave under this share of the heat. If not, others are tried.
const ENOUGH: f64 = 0.1;
/// A key that turns a bone by more degrees than this, where most do not, may only hide a part whose spring is off.
const FAR_TURN: f64 = 90.0;
/// A fit from within so many degrees of a key would only find that again.
const NEAR_TURN: f64 = 5.0;

/// The causes' edits in every moment. Their own terms hold the keys of the `samples`.
pub(super) fn correction(
    timetable: &Timetable<'_>,
    causes: &[Cause],
    samples: &BTreeSet<usize>,
) -> Result<Correction, CheckError> {
    let (keyed, constant): (Vec<&Cause>, _) = causes.iter().partition(|cause| cause.is_keyed());
    let constants = Vec::from_iter(constant.iter().map(|cause| cause.terms[0].clone()));
    let unkeyed = Correction {
        constants,
        keys: Vec::new(),
    };
    if keyed.is_empty() {
        return Ok(unkeyed);
    }
    let sways = sways(&keyed, timetable.scene());
    let mut samples = samples.clone();
    samples.retain(|&sample| !(sways && keyed.iter().any(|cause| is_astray(cause, sample))));
    let nearest_samples = |number: usize| {
        let before = samples.range(..=number).next_back().copied();
        let after = samples.range(number..).next().copied();
        akin(timetable, number, [before, after])
    };
    let constants = &unkeyed.constants;
    let keys = timetable.each(&unkeyed, async |moment, port| {
        fit_keys(
            moment,
            constants,
            &keyed,
            nearest_samples(moment.number),
            port,
        )
        .await
    })?;
    if !sways {
        return Ok(Correction { keys, ..unkeyed });
    }
    // Springs start afresh in each animation, so those without a key are done.
    let swung = timetable.animations_with(|number| !keys[number].is_empty());
    let in_all = |of_swung: Vec<Vec<Term>>| {
        let mut all = vec![Vec::new(); timetable.entries.len()];
        for (&number, own) in swung.iter().zip(of_swung) {
            all[number] = own;
        }
        all
    };
    let mut fits = vec![keys];
    if let [cause] = keyed[..] {
        let rigid = timetable.each_of(&swung, &unkeyed, async |moment, port| {
            rigid_key(
                moment,
                constants,
                cause,
                nearest_samples(moment.number),
                port,
            )
            .await
        })?;
        fits.extend(
            rigid
                .iter()
                .any(|own| !own.is_empty())
                .then(|| in_all(rigid)),
        );
    }
    swing::settled(timetable, &swung, &keyed, unkeyed, fits, |felt| {
        let refitted = timetable.each_of(&swung, felt, async |moment, port| {
            let number = moment.number;
            let neighbours = akin(timetable, number, [number.checked_sub(1), Some(number + 1)]);
            refit_keys(moment, felt, &keyed, neighbours, port).await
        })?;
        Ok(in_all(refitted))
    })
}

/// Those of some moments that are of a moment's animation.
fn akin(
    timetable: &Timetable<'_>,
    moment: usize,
    others: [Option<usize>; 2],
) -> [Option<usize>; 2] {
    others.map(|other| other.filter(|&other| timetable.are_akin(moment, other)))
}

fn sways(causes: &[&Cause], scene: &Scene) -> bool {
    causes.iter().any(|cause| cause.terms[0].sways(scene))
}

pub(super) fn is_far(key: &Term) -> bool {
    let mut turns = key.movement().into_iter().flat_map(|by| by.turn);
    turns.any(|degrees| degrees.abs() > FAR_TURN)
}

fn is_astray(cause: &Cause, moment: usize) -> bool {
    let far = Vec::from_iter(cause.terms.iter().filter(|key| is_far(key)));
    2 * far.len() <= cause.terms.len() && far.iter().any(|key| key.holds_in(moment))
}

/// Where a fit of a moment's keys may start: from none, and from mixes of two neighbours' `known` keys.
fn starts(
    causes: &[&Cause],
    moment: usize,
    neighbours: [Option<usize>; 2],
    known: &[&Term],
) -> Vec<Vec<Term>> {
    let along = match neighbours {
        [Some(before), Some(after)] => (moment - before) as f64 / (after - before) as f64,
        _ => 0.5,
    };
    let mix = |cause: &Cause, shares: [f64; 2]| {
        let mut term = cause.still_key(moment);
        for (neighbour, share) in neighbours.into_iter().zip(shares) {
            let is_wanted = |key: &&&Term| key.moment == neighbour && key.cause() == term.cause();
            if let Some(key) = known.iter().find(is_wanted) {
                term.absorb(&key.times(share));
            }
        }
        term
    };
    let mixes = [
        [0.0, 0.0],
        [1.0 - along, along],
        [1.0, 0.0],
        [0.0, 1.0],
        [0.5, 0.0],
        [0.0, 0.5],
    ];
    let start = |shares| Vec::from_iter(causes.iter().map(|cause| mix(cause, shares)));
    mixes.into_iter().map(start).collect()
}

/// A spring that swung wrongly may have misled a key, so the next moments' keys are tried beside its own.
async fn refit_keys(
    moment: &Moment<'_>,
    correction: &Correction,
    keyed: &[&Cause],
    neighbours: [Option<usize>; 2],
    port: &Port,
) -> Vec<Term> {
    let keys = correction.keys_of(moment.number).iter().cloned();
    let (looks, moves): (Vec<Term>, Vec<Term>) = keys.partition(|key| key.knobs.is_empty());
    let kept = [&correction.constants[..], &looks].concat();
    let standing = Standing::new(moment, &kept);
    if standing.heat() == 0.0 {
        return looks;
    }
    let mut moving = keyed.to_vec();
    moving.retain(|cause| cause.is_move());
    let known = neighbours.into_iter().flatten();
    let known = Vec::from_iter(known.flat_map(|other| correction.keys_of(other)));
    let mut starts = starts(&moving, moment.number, neighbours, &known);
    starts.push(merged(starts[0].iter().chain(&moves)));
    let moves = fit_moves(&standing, &kept, &moving, &starts, port).await;
    [moves, looks].concat()
}

/// A key that is fitted to the parts that its bone carries rigidly. Those that swing are hidden, and so cannot mislead.
async fn rigid_key(
    moment: &Moment<'_>,
    constants: &[Term],
    cause: &Cause,
    neighbours: [Option<usize>; 2],
    port: &Port,
) -> Vec<Term> {
    let number = moment.number;
    let standing = Standing::new(moment, constants);
    let Some(hidden) =
        swing::swinging_below(&standing, cause.subject()).filter(|_| standing.heat() > 0.0)
    else {
        return Vec::new();
    };
    let standing = standing.with_terms(&hidden);
    let mut starts = starts(&[cause], number, neighbours, &Vec::from_iter(&cause.terms));
    starts.extend(Vec::from_iter(scans(&starts[0])));
    let start = best_of(&standing, &starts, port).await.unwrap_or_default();
    let kept = [constants, &hidden].concat();
    pixels::fit(&[&standing], &kept, start.terms, port)
        .await
        .terms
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
    let standing = &Standing::new(moment, constants);
    if standing.error() == 0.0 {
        return Vec::new();
    }
    let (moves, looks): (Vec<&Cause>, Vec<&Cause>) =
        keyed.iter().partition(|cause| cause.is_move());
    let mut keys = Vec::new();
    if !moves.is_empty() && standing.heat() > 0.0 {
        let known = Vec::from_iter(moves.iter().flat_map(|cause| &cause.terms));
        let starts = starts(&moves, number, neighbours, &known);
        keys = fit_moves(standing, constants, &moves, &starts, port).await;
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

/// The first of the `starts` moves nothing.
async fn fit_moves(
    standing: &Standing<'_>,
    constants: &[Term],
    causes: &[&Cause],
    starts: &[Vec<Term>],
    port: &Port,
) -> Vec<Term> {
    let fit = async |start: Vec<Term>| pixels::fit(&[standing], constants, start, port).await;
    // A far key can take a small part out of sight, and so leave no stain.
    let is_enough = |terms: &[Term]| {
        let left = standing.with_terms(terms);
        let is_clean = !left.sights.iter().any(Sight::is_stained) && !terms.iter().any(is_far);
        is_clean || left.heat() <= ENOUGH * standing.heat()
    };
    // Until the springs have felt the keys, what is left says little: it calls for no tracker, nor for a far leap.
    let sways = sways(causes, standing.scene());
    let nearest = best_of(standing, starts, port).await.unwrap_or_default();
    let mut best = fit(nearest.terms).await;
    let mut is_done = is_enough(&best.terms);
    if !is_done {
        let turned = best_of(standing, &Vec::from_iter(scans(&starts[0])), port).await;
        let is_new =
            |start: &Trial| !standing.is_flat() || (turn(start) - turn(&best)).abs() > NEAR_TURN;
        if let Some(start) = turned.filter(is_new) {
            let other = fit(start.terms).await;
            let is_mended = is_enough(&other.terms);
            if other.saving >= best.saving && (is_mended || !sways) {
                best = other;
                is_done = is_mended;
            }
        }
    }
    if !is_done && !sways {
        let survey = Survey::of_tracked(standing, &standing.tracked(port).await);
        let (keys, _) = landmarks::fit(&[&survey], constants, starts[0].clone()).await;
        best = max_by(best, fit(keys).await, |a, b| a.saving.total_cmp(&b.saving));
    }
    if pays(&best.terms, best.saving) {
        best.terms
    } else {
        Vec::new()
    }
}

/// Of a lone key in the plane, in degrees.
fn turn(trial: &Trial) -> f64 {
    trial.terms.first().map_or(0.0, |key| key.amount(TURN[0]))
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
    let (edit, saving) = best_edit(standing, edits, port).await?;
    pays(&cause.terms[..1], saving).then_some(edit)
}
