//! One moment's keys, for the subjects that the samples showed to need them.

use rigfarm_shot::Edit;

use super::board::pays;
use super::landmarks::{self, Survey};
use super::mend::Cause;
use super::pixels::{self, Trial};
use super::propose::scan::{best_of, turns};
use super::propose::{shown, tint};
use super::standing::{Sight, Standing};
use super::term::{Subject, Term};
use super::window::savings;
use crate::lockstep::Port;
use crate::report::worst;

/// Steps from the neighbours' keys are enough if they leave under this share of the heat. If not, the tracker is asked.
const ENOUGH: f64 = 0.1;

/// `standing` has the `constants` made. `neighbours` are the nearest samples of its animation, before and after.
pub(super) async fn fit_keys(
    standing: &Standing<'_>,
    constants: &[Term],
    causes: &[Cause],
    neighbours: [Option<usize>; 2],
    port: &Port,
) -> Vec<Term> {
    let number = standing.moment.number;
    let keyed = Vec::from_iter(causes.iter().filter(|cause| cause.is_keyed()));
    if neighbours[0] == Some(number) {
        return keyed
            .iter()
            .flat_map(|cause| &cause.terms)
            .filter(|key| key.holds_in(number))
            .cloned()
            .collect();
    }
    if standing.error() == 0.0 || keyed.is_empty() {
        return Vec::new();
    }
    let (looks, moves): (Vec<&Cause>, Vec<&Cause>) = keyed
        .into_iter()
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
            moved = standing.with_keys(&keys);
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
            let mut term = cause.terms[0].times(0.0).at(Some(number));
            cause.terms.iter().for_each(|key| term.widen(&key.knobs));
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
    let left = standing.with_keys(&best.terms);
    if left.heat() > ENOUGH * standing.heat() && left.sights.iter().any(Sight::is_stained) {
        let mut starts = Vec::from_iter(scans(&starts[0]));
        let survey = Survey::of_tracker(standing, port).await;
        starts.push(
            landmarks::fit(&[&survey], constants, mixed([0.0; 2]))
                .await
                .0,
        );
        let start = best_of(standing, &starts, port)
            .await
            .unwrap_or_default()
            .terms;
        let other = pixels::fit(&[standing], constants, start, port).await;
        best = std::cmp::max_by(best, other, |a, b| a.saving.total_cmp(&b.saving));
    }
    let Trial { terms, saving } = best;
    if pays(&terms, saving) {
        terms
    } else {
        Vec::new()
    }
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
