//! Moves that the tracker cannot see: too far, in depth, or of a part that shows through another.
//!
//! In the hottest moment, whatever can move the hottest parts is tried all round. The best are then fitted.

use rigfarm_shot::Edit;

use super::families::{Family, families, far_families, peeping_families};
use super::{search, suspects};
use crate::CheckError;
use crate::lockstep::{Port, together};
use crate::ranking::{ranked, worst};
use crate::solver::board::Board;
use crate::solver::lone::LONE_LEFT;
use crate::solver::pixels::{self, Trial};
use crate::solver::select::is_intricate;
use crate::solver::standing::Standing;
use crate::solver::term::Term;
use crate::solver::window::savings;

/// Heat that makes a scan worth its time: some ten pixels that are plainly wrong.
pub(in crate::solver) const LEAST_HEAT: f64 = 150.0;
/// A subject is near its place if every slight move of one kind adds over this share to the moment's loss.
const ANCHORED: f64 = 0.25;
/// At this share it carries so much that is right that no other kind is tried, but for a fit from where it is.
const PINNED: f64 = 1.0;
/// The heat that goes with a unit of loss: 30 where pixels are 20 levels out, and 100 where they are 200 out.
const HEAT_A_LOSS: f64 = 50.0;
/// A move that springs have yet to feel calls for no search if it leaves this share of the heat.
const SWAYING_LEFT: f64 = 0.1;
/// Starts that are fitted in the hottest moment, and of those, in all.
const STARTS_FITTED: usize = 6;
const FINDS_FITTED: usize = 4;
const SOLID_STARTS_FITTED: usize = 4;
const MOVES_SPREAD: usize = 2;
/// A move is fitted in all moments if it saves this share of what the best does.
const RIVAL_SHARE: f64 = 0.85;

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    if hottest.urgency() < LEAST_HEAT {
        return Ok(Vec::new());
    }
    let parts = suspects::parts(board, hottest)?;
    let most = if hottest.is_flat() {
        STARTS_FITTED
    } else {
        SOLID_STARTS_FITTED
    };
    let near = families(hottest, &board.terms, &parts);
    let mut moves = fitted(board, hottest, scanned_starts(board, hottest, &near)?, most)?;
    let puts_right = |one: &Trial| {
        let sways = one.terms.iter().any(|term| term.sways(board.scene()));
        let most_left = if sways { SWAYING_LEFT } else { LONE_LEFT };
        hottest.with_terms(&one.terms).heat() <= most_left * hottest.heat()
    };
    if !worst(&moves, |one| one.saving).is_some_and(puts_right) {
        // A find is only roughly placed, so as yet it may save less than shrinking the part away does.
        let finds = search::families(board, hottest, &parts)?;
        let mut starts = board.each(&finds, async |family, port| {
            best_of(hottest, family, port).await
        })?;
        let mut far = far_families(hottest, &board.terms, &parts, &moves);
        far.extend(peeping_families(hottest));
        starts.extend(scanned_starts(board, hottest, &far)?);
        moves.extend(fitted(board, hottest, starts, FINDS_FITTED)?);
    }
    spread(board, hottest, best_moves(board, moves))
}

/// The few that do best.
fn best_moves(board: &Board<'_>, moves: Vec<Trial>) -> Vec<Trial> {
    let mut moves = ranked(moves, |one| board.merit(one));
    moves.retain(|one| board.merit(one) > 0.0);
    // Several starts may end at one move.
    moves.dedup_by_key(|one| {
        Vec::from_iter(
            one.terms
                .iter()
                .map(|term| (term.subject(), term.knobs.len().min(2))),
        )
    });
    let least = moves.first().map_or(0.0, |best| RIVAL_SHARE * best.saving);
    moves.retain(|one| one.saving >= least);
    moves.truncate(MOVES_SPREAD);
    moves
}

/// Fits moves of one moment to all, as constants and as keys.
fn spread(
    board: &Board<'_>,
    hottest: &Standing<'_>,
    moves: Vec<Trial>,
) -> Result<Vec<Trial>, CheckError> {
    let mut proposals = Vec::new();
    for Trial { terms, .. } in moves {
        if board.standings.len() > 1 && terms.iter().all(Term::can_be_keyed) {
            let keys = board.each(&board.standings, async |standing, port| {
                keyed_start(standing, &terms, port).await
            })?;
            let keys = keys.concat();
            let is_steady = keys.len() == terms.len() * board.standings.len()
                && keys.iter().all(|key| terms.contains(&key.at(None)));
            proposals.extend((!is_steady).then_some(keys));
        }
        proposals.extend(of_one_attachment(board, hottest, &terms));
        proposals.push(terms);
    }
    board.fit(proposals)
}

/// A slot's move for just the attachment that it shows in one moment, if it shows another elsewhere.
fn of_one_attachment(
    board: &Board<'_>,
    standing: &Standing<'_>,
    terms: &[Term],
) -> Option<Vec<Term>> {
    let [
        term @ Term {
            edit: Edit::Placement { part, by, .. },
            ..
        },
    ] = terms
    else {
        return None;
    };
    let shown = |one: &Standing<'_>| one.mesh_of(*part);
    let mesh = shown(standing)?;
    let edit = Edit::Placement {
        part: *part,
        mesh: Some(mesh),
        by: *by,
    };
    let mut meshes = board.standings.iter().filter_map(shown);
    meshes.any(|other| other != mesh).then(|| {
        vec![Term {
            edit,
            ..term.clone()
        }]
    })
}

/// The best start of each family. Those of one subject lie together, and the first of them may rule out the rest.
fn scanned_starts(
    board: &Board<'_>,
    standing: &Standing<'_>,
    families: &[Family],
) -> Result<Vec<Option<Trial>>, CheckError> {
    let loss = standing.heat() / HEAT_A_LOSS;
    let subjects = families.chunk_by(|a, b| a.near[0].subject() == b.near[0].subject());
    let starts = board.each(&Vec::from_iter(subjects), async |families, port| {
        let (first, harm) = scanned(standing, &families[0], port).await;
        let is_pinned = harm > PINNED * loss && standing.is_flat() && !families[0].is_likeliest;
        let start = async |family: &Family| match is_pinned {
            true => family.still(),
            false => scanned(standing, family, port).await.0,
        };
        [vec![first], together(families[1..].iter().map(start)).await].concat()
    })?;
    Ok(starts.concat())
}

/// A family's best start, and the least loss that a slight move adds. Far ones are left out if that is plain.
async fn scanned(standing: &Standing<'_>, family: &Family, port: &Port) -> (Option<Trial>, f64) {
    let singly = |starts: &[Term]| Vec::from_iter(starts.iter().map(|term| vec![term.clone()]));
    let mut trials = tried(standing, &singly(&family.near), port).await;
    let moved = trials.iter().filter(|trial| trial.terms[0].size() > 0.0);
    let harm = moved
        .map(|trial| -trial.saving)
        .fold(f64::INFINITY, f64::min);
    if family.is_likeliest || harm <= ANCHORED * standing.heat() / HEAT_A_LOSS {
        trials.extend(tried(standing, &singly(&family.far), port).await);
    }
    (first_best(trials), harm)
}

/// Fits in one moment the `most` starts that have most merit, and the best of them on its bone's parent.
fn fitted(
    board: &Board<'_>,
    standing: &Standing<'_>,
    starts: Vec<Option<Trial>>,
    most: usize,
) -> Result<Vec<Trial>, CheckError> {
    let mut starts = ranked(starts.into_iter().flatten(), |start| board.merit(start));
    starts.truncate(most);
    let mut starts = Vec::from_iter(starts.into_iter().map(|start| start.terms));
    let parents = starts.first().and_then(|best| on_parent(standing, best));
    starts.extend(parents.filter(|parents| !starts.iter().any(|one| are_alike(one, parents))));
    board.each(&starts, async |start, port| {
        pixels::fit(&[standing], &board.terms, start.clone(), port).await
    })
}

/// A bone's move, made on its parent. That does much the same if it is near, but it holds less heat for its size.
fn on_parent(standing: &Standing<'_>, terms: &[Term]) -> Option<Vec<Term>> {
    let mut term = terms.first()?.clone();
    let Edit::Bone { bone, .. } = &mut term.edit else {
        return None;
    };
    *bone = standing.scene().bones[*bone].parent?;
    (standing.is_flat() && !is_intricate(terms)).then(|| vec![term])
}

/// Whether two lists move the same things in the same ways.
fn are_alike(terms: &[Term], others: &[Term]) -> bool {
    let way = |term: &Term| (term.subject(), term.knobs.clone());
    terms.iter().map(way).eq(others.iter().map(way))
}

/// The best of some starts, each of which is a list of terms.
pub(in crate::solver) async fn best_of(
    standing: &Standing<'_>,
    family: &[Vec<Term>],
    port: &Port,
) -> Option<Trial> {
    first_best(tried(standing, family, port).await)
}

fn first_best(trials: Vec<Trial>) -> Option<Trial> {
    trials
        .into_iter()
        .reduce(|best, one| if one.saving > best.saving { one } else { best })
}

async fn tried(standing: &Standing<'_>, starts: &[Vec<Term>], port: &Port) -> Vec<Trial> {
    let edits = |terms: &Vec<Term>| standing.edits_and(terms.iter().map(|term| term.edit));
    let saved = savings(standing, &Vec::from_iter(starts.iter().map(edits)), port).await;
    let trial = |(terms, saving)| Trial { terms, saving };
    starts.iter().cloned().zip(saved).map(trial).collect()
}

/// Keys for another moment, from the best multiple of moves that were found in the hottest.
async fn keyed_start(standing: &Standing<'_>, terms: &[Term], port: &Port) -> Vec<Term> {
    if standing.heat() == 0.0 {
        return Vec::new();
    }
    let family = [0.0, 1.0, 0.25, 0.5, 0.75, -0.5, -1.0].map(|share| {
        Vec::from_iter(
            terms
                .iter()
                .map(|term| term.times(share).at(Some(standing.moment.number))),
        )
    });
    best_of(standing, &family, port)
        .await
        .unwrap_or_default()
        .terms
}
