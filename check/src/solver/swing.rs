//! Keys that swing springs.
//!
//! A fit to the pixels carries the springs of its moment rigidly, so it tells where the parts are, but not which key takes
//! them there. That depends on all earlier keys. So the animation is played once more, and each key in turn is set to
//! bring the parts to those places. This needs no drawing.

use std::collections::BTreeMap;

use rigfarm_shot::Edit;

use super::landmarks::{self, Landmark, Survey};
use super::mend::Cause;
use super::moment::Moment;
use super::standing::Standing;
use super::term::{Subject, Term, merged};
use super::timetable::{Correction, Timetable};
use crate::CheckError;
use crate::lockstep;

/// Edits are fitted again to the swing that they give, this often at most...
pub(super) const MOST_SWINGS: usize = 8;
/// ...and only while that leaves under this share of the heat.
pub(super) const QUICK_SWING: f64 = 0.5;
/// Or this share, for the keys of a lone cause, which are quick to fit and can be exact.
const LONE_SWING: f64 = 0.9;
/// Moments after a key that get one too, if their springs then need it.
const GAP: usize = 2;

/// The best correction, from one or more `fits` of all keys with springs that had `felt` another. `refit` fits them anew.
/// Only the moments that are `swung` have keys.
pub(super) fn settled(
    timetable: &Timetable<'_>,
    swung: &[usize],
    keyed: &[&Cause],
    mut felt: Correction,
    mut fits: Vec<Vec<Vec<Term>>>,
    refit: impl Fn(&Correction) -> Result<Vec<Vec<Term>>, CheckError>,
) -> Result<Correction, CheckError> {
    let worth_repeating = if keyed.len() == 1 {
        LONE_SWING
    } else {
        QUICK_SWING
    };
    let mut least = f64::INFINITY;
    for swing in 1..=MOST_SWINGS {
        let replayed = replayed(timetable, keyed, &felt, &fits[0])?;
        let mut best = (f64::INFINITY, Vec::new());
        for keys in fits.into_iter().chain(replayed.map(|one| one.keys)) {
            let constants = felt.constants.clone();
            let correction = Correction { constants, keys };
            let heat = heat_left(timetable, swung, &correction)?;
            if heat < best.0 {
                best = (heat, correction.keys);
            }
        }
        let (heat, keys) = best;
        if heat >= least {
            break;
        }
        felt.keys = keys;
        if heat == 0.0 || heat > worth_repeating * least || swing == MOST_SWINGS {
            break;
        }
        least = heat;
        fits = vec![refit(&felt)?];
    }
    Ok(felt)
}

/// Terms that hide what hangs on springs below a bone. `None` if that is none of what it moves, or all.
pub(super) fn swinging_below(standing: &Standing<'_>, subject: Subject) -> Option<Vec<Term>> {
    let scene = standing.scene();
    let top = subject.bone(scene);
    let is_below = |&bone: &usize| scene.descends_from(bone, top);
    let swings = |bone: &usize| {
        let between = scene.lineage(*bone).take_while(|&up| up != top);
        is_below(bone) && between.chain([top]).any(|up| scene.bones[up].is_sprung)
    };
    let sprites = standing.sights[0].sprites.iter();
    let moved = sprites.filter(|sprite| sprite.bones().iter().any(is_below));
    let (swinging, rigid): (Vec<_>, Vec<_>) =
        moved.partition(|sprite| sprite.bones().iter().any(swings));
    let parts = swinging.iter().map(|sprite| sprite.part());
    let hidden = parts.map(|part| Term::plain(Edit::Show { part, mesh: None }));
    (!swinging.is_empty() && !rigid.is_empty()).then(|| hidden.collect())
}

/// In some moments.
fn heat_left(
    timetable: &Timetable<'_>,
    numbers: &[usize],
    correction: &Correction,
) -> Result<f64, CheckError> {
    let heats = timetable.each_of(numbers, correction, async |moment, _| {
        let keys = correction.keys_of(moment.number);
        Standing::new(moment, correction.constants.iter().chain(keys)).heat()
    })?;
    Ok(heats.iter().sum())
}

/// Keys whose own swing puts the parts where `keys` do with the swing that was `felt`. `None` if no cause needs that.
fn replayed(
    timetable: &Timetable<'_>,
    keyed: &[&Cause],
    felt: &Correction,
    keys: &[Vec<Term>],
) -> Result<Option<Correction>, CheckError> {
    let scene = timetable.scene();
    // Among several causes, one above a spring is better placed by its own parts than by those that swing.
    let is_free = |term: &Term| {
        term.sways(scene) && (keyed.len() == 1 || scene.bones[term.subject().bone(scene)].is_sprung)
    };
    let free = Vec::from_iter(keyed.iter().filter(|cause| is_free(&cause.terms[0])));
    if free.is_empty() {
        return Ok(None);
    }
    let constants = &felt.constants;
    // A key that is hidden from sight still kicks, so a gap between others is filled.
    let is_near_keys = |number: usize| {
        let mut near = number.saturating_sub(GAP)..=number;
        near.any(|other| timetable.are_akin(number, other) && keys[other].iter().any(is_free))
    };
    let numbers = Vec::from_iter((0..keys.len()).filter(|&number| is_near_keys(number)));
    let marks = timetable.each_of(&numbers, felt, async |moment, _| {
        let fitted = Standing::new(moment, constants.iter().chain(&keys[moment.number]));
        (moment.number, Survey::of_seen(&fitted).marks)
    })?;
    let marks = BTreeMap::from_iter(marks);
    let rekey = |moment: &Moment<'_>, correction: &Correction| {
        let number = moment.number;
        let (mut moves, others): (Vec<Term>, Vec<Term>) =
            keys[number].iter().cloned().partition(is_free);
        if moves.is_empty() {
            let earlier = correction
                .keys_of(number - 1)
                .iter()
                .filter(|key| is_free(key));
            moves.extend(earlier.map(|key| key.at(Some(number))));
        }
        let stills = Vec::from_iter(free.iter().map(|cause| cause.still_key(number)));
        let kept = [&constants[..], &others].concat();
        let start = merged(stills.iter().chain(&moves));
        let moves = fitted(moment, &marks[&number], &kept, start)?;
        Ok([moves, others].concat())
    };
    let start = Correction {
        constants: constants.clone(),
        keys: keys.to_vec(),
    };
    timetable.rekeyed(start, &numbers, rekey).map(Some)
}

fn fitted(
    moment: &Moment<'_>,
    marks: &[Landmark],
    kept: &[Term],
    free: Vec<Term>,
) -> Result<Vec<Term>, CheckError> {
    let survey = Survey {
        moment,
        marks: marks.to_vec(),
    };
    let fit =
        async |free: &Vec<Term>, _: &_| landmarks::fit(&[&survey], kept, free.clone()).await.0;
    Ok(lockstep::run(moment.renderer.backend, &[free], fit)?.concat())
}
