//! Where edits come from. Each wave gives trials that have been fitted and drawn.

pub(super) mod families;
mod order;
pub(super) mod scan;
mod search;
pub(super) mod shown;
mod stepwise;
mod suspects;
pub(super) mod tint;
mod tracked;

use std::sync::OnceLock;

use super::board::Board;
use super::pixels::Trial;
use crate::CheckError;

/// One way of proposing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wave {
    Tracked,
    Looks,
    Scan,
}

/// Cheapest first. Later ones are left out once an edit is conclusive.
pub(super) const WAVES: [Wave; 3] = [Wave::Tracked, Wave::Looks, Wave::Scan];

/// Those that take only a few steps, however many parts have moved.
pub(super) const UNTRACKED: [Wave; 2] = [Wave::Looks, Wave::Scan];

/// What each wave has proposed for one board.
pub(super) type Proposed = [OnceLock<Vec<Trial>>; WAVES.len()];

/// `None` if the wave has not been run.
pub(super) fn proposed<'a>(board: &'a Board<'_>, wave: Wave) -> Option<&'a [Trial]> {
    board.proposed[wave as usize].get().map(Vec::as_slice)
}

/// A wave is run once for a board, however often it is asked.
pub(super) fn trials<'a>(board: &'a Board<'_>, wave: Wave) -> Result<&'a [Trial], CheckError> {
    let known = &board.proposed[wave as usize];
    if let Some(trials) = known.get() {
        return Ok(trials);
    }
    let trials = match wave {
        Wave::Tracked => tracked::trials(board),
        Wave::Looks => looks(board),
        Wave::Scan => scan::trials(board),
    }?;
    Ok(known.get_or_init(|| trials))
}

/// Edits that move nothing.
fn looks(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    if !board.standings[0].is_flat() {
        return Ok(Vec::new());
    }
    Ok([
        shown::trials(board)?,
        order::trials(board)?,
        tint::trials(board)?,
    ]
    .concat())
}
