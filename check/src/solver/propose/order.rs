//! Moving one slot in the draw order.

use std::collections::BTreeSet;

use rigfarm_render::Sprite;
use rigfarm_shot::{Draw, Edit, Pose};

use crate::CheckError;
use crate::ranking::leaders;
use crate::solver::board::{Board, PRICE};
use crate::solver::pixels::Trial;
use crate::solver::standing::Standing;
use crate::solver::term::Term;
use crate::solver::window::saving_of;

/// The hottest parts, each of which is tried behind those that it covers.
const HOT_PARTS: usize = 3;
/// Pairs of slots that are swapped in the hottest moment, at most.
const MOST_PAIRS: usize = 32;
/// The best moves of those, whose slots are then tried at every depth in all moments.
const MOVERS: usize = 2;
/// Depths tried for each, at most, on either side of its own.
const MOST_DEPTHS: usize = 12;
/// A shorter move is preferred if it saves this share of what a longer one does.
const AS_GOOD: f64 = 0.98;

/// One slot taken just past another.
#[derive(Clone, Copy)]
struct Move {
    part: usize,
    other: usize,
    in_front: bool,
}

impl Move {
    fn edit(self) -> Edit {
        Edit::Order {
            part: self.part,
            other: self.other,
            in_front: self.in_front,
        }
    }

    /// Whether it takes the same slot the same way.
    fn is_like(self, other: Self) -> bool {
        self.part == other.part && self.in_front == other.in_front
    }
}

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    let mut hot = hottest.hot_parts();
    hot.truncate(HOT_PARTS);
    let swaps = [swaps(hottest, &hot), across_clips(hottest, &hot)].concat();
    let saved = board.each(&swaps, async |swap, port| {
        saving_of(hottest, swap.edit(), port).await
    })?;
    let mut movers = Vec::new();
    for swap in leaders(swaps.into_iter().zip(saved), PRICE) {
        if movers.len() < MOVERS && !movers.iter().any(|known: &Move| known.is_like(swap)) {
            movers.push(swap);
        }
    }
    let mut trials = Vec::new();
    for mover in movers {
        let terms = depths(board, hottest, mover)
            .into_iter()
            .map(|one| Term::plain(one.edit()));
        let terms = Vec::from_iter(terms);
        let lists = terms
            .iter()
            .map(|term| [&board.terms[..], std::slice::from_ref(term)].concat());
        let saved = board.judge(&Vec::from_iter(lists))?;
        let tried = || terms.iter().zip(&saved);
        trials.extend(nearest(
            tried().map(|(term, saved)| as_keys(board, term, saved)),
        ));
        trials.extend(nearest(tried().map(|(term, saved)| Trial {
            terms: vec![term.clone()],
            saving: saved.iter().sum(),
        })));
    }
    Ok(trials)
}

/// A term as a key in each standing where it pays, given what it `saved` in each.
fn as_keys(board: &Board<'_>, term: &Term, saved: &[f64]) -> Trial {
    let paying = board
        .standings
        .iter()
        .zip(saved)
        .filter(|one| *one.1 > PRICE);
    Trial {
        terms: paying
            .clone()
            .map(|one| term.at(Some(one.0.moment.number)))
            .collect(),
        saving: paying.map(|one| one.1).sum(),
    }
}

/// The first trial that does about as well as any.
fn nearest(trials: impl Iterator<Item = Trial>) -> Option<Trial> {
    let trials = Vec::from_iter(trials);
    let best = trials.iter().map(|trial| trial.saving).fold(0.0, f64::max);
    trials
        .into_iter()
        .find(|trial| trial.saving > AS_GOOD * best)
}

/// For each pair of sprites that overlap where there is heat, either moved past the other.
fn swaps(standing: &Standing<'_>, hot: &[usize]) -> Vec<Move> {
    let sight = &standing.sights[0];
    // What lies under a glow is not uppermost anywhere.
    let core = sight.stains().first().map(|stain| stain.centre.as_ivec2());
    let holds_core =
        |sprite: &Sprite| core.is_some_and(|core| sprite.bounds().contains(core.x, core.y));
    let mut pairs = Vec::new();
    for (at, front) in sight.frame.sprites.iter().enumerate() {
        let is_hot = hot.contains(&front.part());
        for back in sight.frame.sprites[..at]
            .iter()
            .filter(|back| is_hot || holds_core(front) && holds_core(back))
        {
            let shared = front.bounds().meet(back.bounds());
            let heat = sight.heat.within(shared).0;
            let density = heat / (shared.area().max(1) as f64).sqrt();
            pairs.push(((front.part(), back.part()), density));
        }
    }
    let both = |(front, back)| {
        [
            Move {
                part: back,
                other: front,
                in_front: true,
            },
            Move {
                part: front,
                other: back,
                in_front: false,
            },
        ]
    };
    leaders(pairs, 0.0)
        .take(MOST_PAIRS)
        .flat_map(both)
        .collect()
}

/// Each hot part moved just into or out of the nearest clip on either side, which needs no overlap to show.
fn across_clips(standing: &Standing<'_>, hot: &[usize]) -> Vec<Move> {
    let Pose { draws, clips, .. } = &standing.pose;
    let start = |draw: &Draw| draw.clip.map(|clip| clips[clip].part);
    let mut moves = Vec::new();
    for &part in hot {
        let Some(at) = draws.iter().position(|draw| draw.part == part) else {
            continue;
        };
        let is_across = |other: &&Draw| other.clip != draws[at].clip;
        let behind = draws[..at].iter().rfind(is_across).map(|draw| draw.part);
        let ahead = draws[at..].iter().find(is_across);
        let ahead = ahead.map(|draw| start(draw).unwrap_or(draw.part));
        // A clip may end at a slot that draws nothing, so its edge lies on either side of the nearest that does.
        let sides = |other: usize| {
            [false, true].map(|in_front| Move {
                part,
                other,
                in_front,
            })
        };
        let others = start(&draws[at]).or(behind).into_iter().chain(ahead);
        moves.extend(others.flat_map(sides));
    }
    moves
}

/// A move, and the same taken less far and farther: past each slot that its own overlaps in some moment. The shortest
/// come first.
fn depths(board: &Board<'_>, standing: &Standing<'_>, swap: Move) -> Vec<Move> {
    let Move { part, in_front, .. } = swap;
    let mut overlapped = BTreeSet::from([swap.other]);
    for sight in board.sights() {
        let own = sight
            .sprite_of(part)
            .map(Sprite::bounds)
            .unwrap_or_default();
        let near = sight
            .frame
            .sprites
            .iter()
            .filter(|sprite| sprite.bounds().touches(own));
        overlapped.extend(near.map(Sprite::part));
    }
    let mut order = Vec::from_iter(standing.pose.draws.iter().map(|draw| draw.part));
    if !in_front {
        order.reverse();
    }
    let beyond = order.into_iter().skip_while(|&one| one != part).skip(1);
    let mut others = Vec::from_iter(beyond.filter(|one| overlapped.contains(one)));
    let own = others.iter().position(|&one| one == swap.other);
    // A clip's own slot draws nothing.
    if own.is_none() {
        others.insert(0, swap.other);
    }
    let own = own.unwrap_or(0);
    let near = others.into_iter().take(own + MOST_DEPTHS);
    near.skip(own.saturating_sub(MOST_DEPTHS))
        .map(|other| Move { other, ..swap })
        .collect()
}
