//! The few edits that did best on the worst frame, fitted to several frames and ranked.

use std::slice::from_ref;

use rigfarm_shot::Scene;

use super::descent::{Bench, Peak, best_of, descend};
use super::edit::{Amounts, Edit, Patient};
use super::verdict::{STEADY, Verdict, fit_frame};
use crate::diagnosis::motion::Kind;
use crate::diagnosis::repair::Cure;
use crate::diagnosis::suspects::Suspect;
use crate::lockstep::Port;

/// Edits that go on to the finals, at most, and how many of the moves among them also enter with every freedom.
const FINALISTS: usize = 6;
const FREED: usize = 2;
/// Edits whose gains are this near cannot be told apart by the pictures.
pub(super) const EQUIVALENT: f64 = 0.01;

/// A factor on an edit's gain, so that of two that do as well the simpler wins.
fn simplicity(edit: Edit) -> f64 {
    match edit {
        // A part that is moved wholly behind another is as good as removed, and removal comes first.
        Edit::Cure(Cure::Reorder { .. }) => 0.985,
        Edit::Cure(_) => 1.0,
        Edit::Tint(_) => 0.98,
        _ => 0.98 - 0.008 * edit.unknowns().len() as f64,
    }
}

/// The best few edits, best first, and then the best of the first finding's; each with its amounts.
pub(super) fn shortlist(
    mut tried: Vec<(Edit, Peak)>,
    is_incumbent: impl Fn(Edit) -> bool,
) -> Vec<(Edit, Amounts)> {
    tried.sort_by(|a, b| (b.1.gain * simplicity(b.0)).total_cmp(&(a.1.gain * simplicity(a.0))));
    let least = tried.first().map_or(0.0, |best| 0.6 * best.1.gain).max(0.0);
    let best = tried
        .iter()
        .take(FINALISTS)
        .filter(|one| one.1.gain > least)
        .enumerate();
    let incumbent = tried
        .iter()
        .find(|one| is_incumbent(one.0))
        .map(|one| (0, one));
    let mut entrants: Vec<(Edit, Amounts)> = Vec::new();
    for (rank, &(edit, Peak { amounts, .. })) in best.chain(incumbent) {
        let suspect = edit
            .suspect()
            .filter(|_| rank < FREED && edit.unknowns().len() < 4);
        for edit in [edit]
            .into_iter()
            .chain(suspect.map(|suspect| Edit::Move(suspect, Kind::Any)))
        {
            if entrants.iter().all(|known| known.0 != edit) {
                entrants.push((edit, amounts));
            }
        }
    }
    entrants
}

/// An edit, fitted to all the samples.
#[derive(Clone, Debug)]
pub(super) struct Finalist {
    pub edit: Edit,
    /// The amounts that suit all the frames, and those that suit each; `None` where it is better left undone.
    common: Amounts,
    each: Vec<Option<Amounts>>,
    /// The common amounts do nearly as well as each frame's own.
    pub is_steady: bool,
    /// The gain, less a little for each thing that it is free to choose.
    pub merit: f64,
}

impl Finalist {
    pub async fn fit(
        patients: &[Patient<'_>],
        (edit, start): (Edit, Amounts),
        port: &Port,
    ) -> Self {
        // An edit may hold only in some frames, so it is fitted to those that it helps.
        let (mut benches, mut helped) = (Vec::new(), Vec::new());
        for patient in patients {
            let bench = Bench::new(patient, edit, port).await;
            if best_of(from_ref(&bench), &[start], port).await.gain > 0.0 {
                helped.push(bench.clone());
            }
            benches.push(bench);
        }
        let common = descend(
            &helped,
            best_of(&helped, &[start], port).await,
            [0.5, 0.125],
            port,
        )
        .await
        .amounts;
        let (mut each, mut steady, mut free) = (Vec::new(), 0.0, 0.0);
        for bench in &benches {
            let (same, own) = fit_frame(bench, edit, &common, port).await;
            each.push((own.gain > 0.0).then_some(own.amounts));
            (steady, free) = (steady + same, free + own.gain.max(0.0));
        }
        Self {
            edit,
            common,
            each,
            is_steady: steady >= STEADY * free,
            merit: simplicity(edit) * steady.max(STEADY * free),
        }
    }

    pub async fn heat_left(&self, patients: &[Patient<'_>], port: &Port) -> f64 {
        let mut left = 0.0;
        for (patient, amounts) in patients.iter().zip(&self.each) {
            left += patient
                .heat(amounts.map(|amounts| (self.edit, amounts)), port)
                .await
                .total();
        }
        left
    }
}

/// Of the first of some ranked finalists and its equals, a bone rather than a slot, and the one nearest to what moved.
pub(super) fn choose(scene: &Scene, ranked: &[Finalist]) -> Verdict {
    let equals = ranked
        .iter()
        .take_while(|one| one.merit >= (1.0 - EQUIVALENT) * ranked[0].merit);
    let mut moves: Vec<(Suspect, &Finalist)> = equals
        .map_while(|one| Some((one.edit.suspect()?, one)))
        .collect();
    moves.sort_by_key(|one| (one.0.precedence(scene), one.0));
    moves.dedup_by_key(|one| one.0);
    let chosen = moves.first().map_or(&ranked[0], |one| one.1);
    Verdict {
        edit: chosen.edit,
        amounts: chosen.common,
        equivalents: moves.iter().skip(1).map(|one| one.0).collect(),
    }
}
