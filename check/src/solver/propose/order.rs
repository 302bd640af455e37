//! Moving one slot in the draw order.

use std::collections::BTreeSet;

use rigfarm_render::Sprite;
use rigfarm_shot::Edit;

use crate::CheckError;
use crate::solver::board::{Board, PRICE};
use crate::solver::pixels::Trial;
use crate::solver::standing::Standing;
use crate::solver::term::Term;
use crate::solver::window::savings;

/// The hottest parts, each of which is tried behind those that it covers.
const HOT_PARTS: usize = 3;
/// Pairs of slots that are swapped in the hottest moment, at most.
const MOST_PAIRS: usize = 32;
/// The best moves of those, whose slots are then tried at every depth in all moments.
const MOVERS: usize = 2;
/// Depths tried for each, at most.
const MOST_DEPTHS: usize = 12;

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    let swaps = swaps(hottest);
    let saved = board.each(&swaps, async |&edit, port| {
        savings(hottest, &[hottest.edits_and([edit])], port).await[0]
    })?;
    let mut ranked = Vec::from_iter(swaps.into_iter().zip(saved).filter(|one| one.1 > PRICE));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let edits = Vec::from_iter(
        ranked
            .iter()
            .take(MOVERS)
            .flat_map(|one| depths(board, hottest, one.0)),
    );
    let lists = edits
        .iter()
        .map(|&edit| [&board.terms[..], &[Term::plain(edit)]].concat());
    let saved = board.judge(&Vec::from_iter(lists))?;
    let mut trials = Vec::new();
    for (edit, saved) in edits.into_iter().zip(saved) {
        let term = Term::plain(edit);
        let paying = board
            .standings
            .iter()
            .zip(&saved)
            .filter(|one| *one.1 > PRICE);
        trials.push(Trial {
            terms: paying
                .clone()
                .map(|one| term.at(Some(one.0.moment.number)))
                .collect(),
            saving: paying.map(|one| one.1).sum(),
        });
        trials.push(Trial {
            terms: vec![term],
            saving: saved.iter().sum(),
        });
    }
    Ok(trials)
}

/// For each pair of sprites that overlap where there is heat, either moved past the other.
fn swaps(standing: &Standing<'_>) -> Vec<Edit> {
    let sight = &standing.sights[0];
    let hot = Vec::from_iter(standing.hot_parts().into_iter().take(HOT_PARTS));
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
            if heat > 0.0 {
                pairs.push((
                    heat / (shared.area() as f64).sqrt(),
                    front.part(),
                    back.part(),
                ));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let both = |(_, front, back)| {
        [
            Edit::Order {
                part: back,
                other: front,
                in_front: true,
            },
            Edit::Order {
                part: front,
                other: back,
                in_front: false,
            },
        ]
    };
    pairs.into_iter().take(MOST_PAIRS).flat_map(both).collect()
}

/// A move, and the same taken farther: past each slot that its own overlaps in some moment.
fn depths(board: &Board<'_>, standing: &Standing<'_>, edit: Edit) -> Vec<Edit> {
    let Edit::Order {
        part,
        other,
        in_front,
    } = edit
    else {
        return Vec::new();
    };
    let mut overlapped = BTreeSet::new();
    for sprites in board
        .standings
        .iter()
        .map(|standing| &standing.sights[0].frame.sprites)
    {
        let own = sprites
            .iter()
            .find(|sprite| sprite.part() == part)
            .map(Sprite::bounds)
            .unwrap_or_default();
        overlapped.extend(
            sprites
                .iter()
                .filter(|sprite| sprite.bounds().touches(own))
                .map(Sprite::part),
        );
    }
    let mut order = Vec::from_iter(standing.pose.draws.iter().map(|draw| draw.part));
    if !in_front {
        order.reverse();
    }
    let beyond = order
        .into_iter()
        .skip_while(|&one| one != other)
        .filter(|one| overlapped.contains(one));
    beyond
        .take(MOST_DEPTHS)
        .map(|other| Edit::Order {
            part,
            other,
            in_front,
        })
        .collect()
}
