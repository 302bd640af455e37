//! The draw order, from what covers what.

use std::sync::Arc;

use rigfarm_check::solving::spread;
use rigfarm_render::{LOSS_UNIT, Probe, Sprite, Want};

use super::slots::Slot;
use crate::FitError;
use crate::footage::{Captures, Footage};
use crate::model::unknowns::Posture;
use crate::search::study::Study;

/// Frames that vote, at most, and the most that one may say of a pair, in loss units.
const VOTERS: usize = 160;
const LOUDEST_VOTE: f64 = 100.0;

/// By picture and by picture: how much better the frames are drawn with the first behind the second than in front.
pub type Votes = Vec<Vec<f64>>;

pub fn votes(footage: &Footage<'_>, captures: &Captures) -> Result<Votes, FitError> {
    let voters = spread(captures.len(), VOTERS).into_iter();
    let jobs = Vec::from_iter(
        voters.filter_map(|still| Some((still, &captures[still].as_ref()?.posture))),
    );
    let count = footage.figure.scene().parts.len();
    let mut votes = vec![vec![0.0; count]; count];
    for (behind, front, vote) in footage
        .study(&jobs, async |study, posture| vote(study, posture).await)?
        .concat()
    {
        votes[behind][front] += vote;
        votes[front][behind] -= vote;
    }
    Ok(votes)
}

async fn vote(study: &Study<'_>, posture: &Posture) -> Vec<(usize, usize, f64)> {
    let sprites = study.sprites(&study.poser.pose(posture), study.finest);
    let mut pairs = Vec::new();
    let mut probes = Vec::new();
    for (at, front) in sprites.iter().enumerate() {
        let context = study.context(&[], &sprites[at + 1..], study.finest);
        for behind in sprites[..at]
            .iter()
            .filter(|other| other.bounds().touches(front.bounds()))
        {
            let probe = |pair: [&Arc<Sprite>; 2]| {
                Probe::new(&context, pair.map(Arc::clone).into(), Want::Totals)
            };
            pairs.push((behind.part(), front.part()));
            probes.extend([[behind, front], [front, behind]].map(probe));
        }
    }
    let sums = study.port.probe(probes).await;
    let savings = sums
        .chunks(2)
        .map(|pair| (pair[0].gain - pair[1].gain) as f64 / LOSS_UNIT as f64);
    pairs
        .into_iter()
        .zip(savings)
        .map(|((behind, front), saving)| (behind, front, saving.clamp(-LOUDEST_VOTE, LOUDEST_VOTE)))
        .collect()
}

/// The slots from back to front: each is moved to where the votes suit it best, until none gains by moving.
pub fn back_to_front(slots: &[Slot], votes: &Votes) -> Vec<usize> {
    let behind = |first: usize, second: usize| {
        let pairs = slots[first].members.iter().flat_map(|a| {
            slots[second]
                .members
                .iter()
                .map(|b| votes[a.picture][b.picture])
        });
        pairs.sum::<f64>()
    };
    let mut order = Vec::from_iter(0..slots.len());
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for slot in 0..slots.len() {
            let own = order.iter().position(|&other| other == slot).unwrap_or(0);
            order.remove(own);
            let mut merits = vec![0.0];
            order
                .iter()
                .for_each(|&other| merits.push(merits[merits.len() - 1] + behind(other, slot)));
            let best = (0..merits.len()).fold(own, |best, place| {
                if merits[place] > merits[best] + 1e-6 {
                    place
                } else {
                    best
                }
            });
            order.insert(best, slot);
            is_settled &= best == own;
        }
    }
    order
}
