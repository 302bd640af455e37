//! Changes that move nothing: the draw order and colours, and giving up any that no longer pay.

use std::sync::Arc;

use rigfarm_render::{Probe, ProbeSums, Sprite, Want};
use rigfarm_shot::{Edit, Pose};

use super::residue::Residue;
use super::study::{Match, Study};
use crate::model::poser::Poser;
use crate::model::unknowns::{Looks, Posture};

/// What a change of looks must save, in loss units: about six pixels that are 13 levels out.
pub const PRICE: f64 = 6.0;
/// Parts that one call moves in the draw order, at most.
const MOST_REORDERS: usize = 6;
/// A part's colour is tried if the loss where it shows is this high on average, which is 4 levels.
const OFF_COLOUR: f64 = 0.15;
/// A new colour must remove this share of that. A part that is out of place gains less by fading.
const COLOUR_PROOF: f64 = 0.6;
/// The alphas that a part is first tried at.
const ALPHAS: [f64; 7] = [0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 1.0];

/// Every part that can show something, back to front.
pub fn order_of(poser: &Poser<'_>, reorders: &[Edit]) -> Vec<usize> {
    let parts = poser.figure.scene().parts.iter().enumerate();
    let shown = parts.filter_map(|(part, slot)| {
        Some(Edit::Show {
            part,
            mesh: Some(slot.choices.first()?.mesh),
        })
    });
    let pose = poser.pose_with(&Vec::from_iter(shown.chain(reorders.iter().copied())));
    pose.draws.iter().map(|draw| draw.part).collect()
}

/// The places of a longest run of ranks that rises, last first.
pub fn rising_run<T: PartialOrd>(ranks: &[T]) -> Vec<usize> {
    // For each place, the length of the longest run that ends there, and the place before it in that run.
    let mut runs: Vec<(usize, Option<usize>)> = Vec::new();
    for at in 0..ranks.len() {
        let before = (0..at)
            .filter(|&earlier| ranks[earlier] < ranks[at])
            .max_by_key(|&earlier| runs[earlier].0);
        runs.push((before.map_or(1, |before| runs[before].0 + 1), before));
    }
    let last = (0..ranks.len()).max_by_key(|&at| runs[at].0);
    std::iter::successors(last, |&at| runs[at].1).collect()
}

/// The fewest moves that turn the rig's own order into this one.
pub fn reorders_for(poser: &Poser<'_>, order: &[usize]) -> Vec<Edit> {
    let own = order_of(poser, &[]);
    let ranks = Vec::from_iter(
        order
            .iter()
            .map(|part| own.iter().position(|other| other == part)),
    );
    let staying = rising_run(&ranks);
    let moved = |at: usize| Edit::Order {
        part: order[at],
        other: order[at.checked_sub(1).or(staying.last().copied()).unwrap_or(at)],
        in_front: at > 0,
    };
    (0..order.len())
        .filter(|at| !staying.contains(at))
        .map(moved)
        .collect()
}

/// For each sprite that is wrong somewhere, its gain at its own depth and just past each that it overlaps there.
pub async fn reorder(study: &Study<'_>, posture: &mut Posture, residue: &Residue) {
    for _ in 0..MOST_REORDERS {
        let sprites = study.sprites(&study.poser.pose(posture), study.finest);
        let mut trials = Vec::new();
        for (at, sprite) in sprites.iter().enumerate() {
            let is_contested = |&other: &usize| {
                other != at
                    && !residue
                        .within(sprite.bounds().meet(sprites[other].bounds()))
                        .is_empty()
            };
            let rivals = Vec::from_iter((0..sprites.len()).filter(is_contested));
            if !rivals.is_empty() {
                trials.extend([at].into_iter().chain(rivals).map(|to| (at, to)));
            }
        }
        let probe = |&(at, to): &(usize, usize)| {
            let mut others = sprites.clone();
            let subject = others.remove(at);
            Probe::new(
                &study.context(&others[..to], &others[to..], study.finest),
                vec![subject],
                Want::Totals,
            )
        };
        let sums = study.port.probe(trials.iter().map(probe).collect()).await;
        let mut own = Match::default();
        let mut best = None;
        let mut to_beat = PRICE;
        for (&(at, to), sums) in trials.iter().zip(&sums) {
            let matched = Match::new(sums, &sprites[at]);
            if at == to {
                own = matched;
            }
            // A part that is out of place also gains by hiding.
            let is_sound = own.gain > 0.3 * own.own || to > at;
            let saving = matched.gain - own.gain - 1e-3 * at.abs_diff(to) as f64;
            if saving > to_beat && is_sound && matched.doubt() < 0.3 {
                to_beat = saving;
                best = Some((at, to));
            }
        }
        let Some((at, to)) = best else { return };
        let edit = Edit::Order {
            part: sprites[at].part(),
            other: sprites[to].part(),
            in_front: to > at,
        };
        posture.looks.reorders.push(edit);
        posture.looks.reorders = reorders_for(
            &study.poser,
            &order_of(&study.poser, &posture.looks.reorders),
        );
    }
}

/// One part in each of several poses, which differ only in its looks.
async fn try_part(
    study: &Study<'_>,
    poses: &[Pose],
    part: usize,
    want: Want,
) -> Vec<(Match, ProbeSums)> {
    let mut subjects: Vec<Option<Arc<Sprite>>> = Vec::new();
    let mut context = None;
    for pose in poses {
        let sprites = study.sprites(pose, study.finest);
        let at = sprites.iter().position(|sprite| sprite.part() == part);
        context = context.or_else(|| {
            at.map(|at| study.context(&sprites[..at], &sprites[at + 1..], study.finest))
        });
        subjects.push(at.map(|at| sprites[at].clone()));
    }
    let context = context.unwrap_or_else(|| study.context(&[], &[], study.finest));
    let probes = subjects
        .iter()
        .map(|subject| Probe::new(&context, Vec::from_iter(subject.clone()), want));
    let sums = study.port.probe(probes.collect()).await;
    let matched = |(subject, sums): (&Option<Arc<Sprite>>, ProbeSums)| {
        (
            subject
                .as_ref()
                .map(|sprite| Match::new(&sums, sprite))
                .unwrap_or_default(),
            sums,
        )
    };
    subjects.iter().zip(sums).map(matched).collect()
}

/// Gives parts the colours that the reference shows them in. `matches` has each part's, in the posture as it is.
pub async fn recolour(study: &Study<'_>, posture: &mut Posture, matches: &[Option<Match>]) {
    let own = study.poser.pose_with(&[]);
    for (part, matched) in matches.iter().enumerate() {
        let mut start = posture.clone();
        match matched {
            Some(matched) if matched.misfit > OFF_COLOUR * matched.visible + PRICE => {}
            // A part that has faded may have been taken for one that is gone.
            None if own.draws.iter().any(|draw| draw.part == part)
                && start.looks.shown.remove(&part).is_some() => {}
            _ => continue,
        }
        let before = matched.map_or(0.0, |matched| matched.gain);
        let Some((tinted, after)) = best_colour(study, start, part).await else {
            continue;
        };
        let left = (after.own - after.gain).max(0.0);
        if after.gain - before > PRICE + left * COLOUR_PROOF / (1.0 - COLOUR_PROOF)
            && after.doubt() < 0.2
        {
            *posture = tinted;
        }
    }
}

async fn best_colour(
    study: &Study<'_>,
    mut posture: Posture,
    part: usize,
) -> Option<(Posture, Match)> {
    let mut factors = posture.looks.tints.remove(&part).unwrap_or([1.0; 4]);
    let plain = study
        .poser
        .pose(&posture)
        .draws
        .into_iter()
        .find(|draw| draw.part == part)?
        .tint;
    let most = plain.map(|level| if level > 0.0 { 1.0 / level } else { 1.0 });
    let mut posed = |factors: [f64; 4]| {
        posture.looks.tints.insert(part, factors);
        study.poser.pose(&posture)
    };
    let mut best = Match::default();
    let mut alphas = Vec::from_iter(ALPHAS.map(|alpha| alpha * most[3]));
    for step in [0.07, 0.025, 0.008, 0.0] {
        // Least squares gives red, green and blue; alpha is narrowed down by trial, since a faint part has no sums.
        let (_, sums) = try_part(study, &[posed(factors)], part, Want::Color)
            .await
            .remove(0);
        let ratio = |channel: usize| {
            1.0 + sums.color[channel][0] as f64 / sums.color[channel][1].max(1) as f64
        };
        let mut coloured = factors;
        (0..3).for_each(|channel| {
            coloured[channel] = (factors[channel] * ratio(channel)).clamp(0.004, most[channel])
        });
        let with_alpha = |[red, green, blue, _]: [f64; 4], alpha: f64| [red, green, blue, alpha];
        let mut trials = Vec::from_iter(alphas.iter().map(|&alpha| with_alpha(factors, alpha)));
        trials.extend([factors, coloured]);
        let poses = Vec::from_iter(trials.iter().map(|&trial| posed(trial)));
        let matches = try_part(study, &poses, part, Want::Totals).await;
        let (at, (matched, _)) = matches
            .iter()
            .enumerate()
            .max_by(|a, b| a.1.0.gain.total_cmp(&b.1.0.gain))?;
        factors = trials[at];
        best = *matched;
        if best.doubt() > 0.5 && step < 0.05 {
            return None;
        }
        alphas = Vec::from_iter(
            [-step, step].map(|change| (factors[3] + change * most[3]).clamp(0.0, most[3])),
        );
    }
    posture.looks.tints.insert(part, factors);
    Some((posture, best))
}

/// Gives up each change of looks that saves less than its price.
pub async fn simplify(study: &Study<'_>, posture: &mut Posture) {
    let own = study.poser.pose_with(&[]);
    let own_mesh = |part: usize| {
        own.draws
            .iter()
            .find(|draw| draw.part == part && draw.tint[3] > 0.0)
            .map(|draw| draw.mesh)
    };
    posture
        .looks
        .shown
        .retain(|&part, mesh| *mesh != own_mesh(part));
    let Looks {
        shown,
        tints,
        reorders,
    } = posture.looks.clone();
    if posture.looks == Looks::default() {
        return;
    }
    let mut gain = study.gain(posture).await;
    let mut give_up = async |change: &dyn Fn(&mut Looks)| {
        let mut simpler = posture.clone();
        change(&mut simpler.looks);
        let without = study.gain(&simpler).await;
        if without > gain - PRICE / 2.0 {
            gain = without;
            *posture = simpler;
        }
    };
    for part in tints.keys() {
        give_up(&|looks| _ = looks.tints.remove(part)).await;
    }
    for part in shown.keys() {
        give_up(&|looks| _ = looks.shown.remove(part)).await;
    }
    for edit in reorders.iter().rev() {
        give_up(&|looks| looks.reorders.retain(|other| other != edit)).await;
    }
}
