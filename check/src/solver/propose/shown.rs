//! Showing another attachment in a slot, or none.

use rigfarm_render::{Rect, Sprite};
use rigfarm_shot::Edit;

use crate::CheckError;
use crate::lockstep::Port;
use crate::ranking::leaders;
use crate::solver::board::{Board, PRICE};
use crate::solver::pixels::Trial;
use crate::solver::standing::Standing;
use crate::solver::term::Term;
use crate::solver::window::best_edit;

/// Attachments tried in one slot, at most.
const MOST_CHOICES: usize = 64;
/// And in all slots together, since each poses the whole rig.
const MOST_CHOICES_IN_ALL: usize = 4096;
/// Moments in which every slot is tried, and the best slots of those, which are then tried in all.
const SCREENED_MOMENTS: usize = 2;
const MOST_PARTS: usize = 3;
/// Heat that must lie under what changes: a few pixels that are plainly wrong.
const LEAST_HEAT: f64 = 30.0;

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hot = board
        .hottest_first()
        .into_iter()
        .filter(|standing| standing.heat() > LEAST_HEAT);
    let parts = 0..board.scene().parts.len();
    let jobs = Vec::from_iter(
        hot.take(SCREENED_MOMENTS)
            .flat_map(|standing| parts.clone().map(move |part| (standing, part))),
    );
    let found = board.each(&jobs, async |&(standing, part), port| {
        best(standing, part, port).await.map(|best| (part, best.1))
    })?;
    let mut parts = Vec::new();
    for part in leaders(found.into_iter().flatten(), PRICE) {
        if parts.len() < MOST_PARTS && !parts.contains(&part) {
            parts.push(part);
        }
    }
    let mut proposals = Vec::new();
    for part in parts {
        let keys = board.each(&board.standings, async |standing, port| {
            let (edit, _) = best(standing, part, port).await?;
            Some(Term::plain(edit).at(Some(standing.moment.number)))
        })?;
        let keys = Vec::from_iter(keys.into_iter().flatten());
        proposals.extend(keys.first().map(|key| vec![key.at(None)]));
        proposals.push(keys);
    }
    board.fit(proposals)
}

/// What a slot had best show in one moment, and what that saves, if it pays.
pub(in crate::solver) async fn best(
    standing: &Standing<'_>,
    part: usize,
    port: &Port,
) -> Option<(Edit, f64)> {
    let most = (MOST_CHOICES_IN_ALL / standing.scene().parts.len()).clamp(1, MOST_CHOICES);
    let meshes = standing.scene().parts[part]
        .choices
        .iter()
        .take(most)
        .map(|choice| Some(choice.mesh));
    let edits = [None]
        .into_iter()
        .chain(meshes)
        .map(|mesh| Edit::Show { part, mesh });
    let edits = Vec::from_iter(edits.filter(|&edit| touches_heat(standing, part, edit)));
    best_edit(standing, edits, port)
        .await
        .filter(|one| one.1 > PRICE)
}

/// Whether an edit changes a part where there is heat, and can be afforded.
fn touches_heat(standing: &Standing<'_>, part: usize, edit: Edit) -> bool {
    let sight = &standing.sights[0];
    let old = sight.sprite_of(part);
    let new = standing.sprite_with(part, [edit]);
    let is_same = old
        .zip(new.as_ref())
        .is_some_and(|(old, new)| old.draws_as(new));
    let bounds = old
        .into_iter()
        .chain(&new)
        .map(Sprite::bounds)
        .fold(Rect::default(), Rect::join);
    !is_same && sight.heat.within(bounds).0 > LEAST_HEAT
}
