//! Where edits come from. Each wave gives trials that have been fitted and drawn.

mod order;
pub(super) mod scan;
mod search;
pub(super) mod shown;
mod stepwise;
mod suspects;
pub(super) mod tint;
mod tracked;

use super::board::Board;
use super::pixels::Trial;
use crate::CheckError;

pub(super) type Wave = fn(&Board<'_>) -> Result<Vec<Trial>, CheckError>;

/// Cheapest first. Later ones are left out once an edit is conclusive.
pub(super) const WAVES: [Wave; 3] = [tracked::trials, looks, scan::trials];

/// Those that take only a few steps, however many parts have moved.
pub(super) const UNTRACKED: [Wave; 2] = [looks, scan::trials];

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
