//! The rig as the search sees it: its unknowns, how they move its parts, and what is expected of them.

pub mod clue;
pub mod figure;
pub mod ink;
pub mod leeway;
pub mod poser;
pub mod prior;
pub mod unknowns;
