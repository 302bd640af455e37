//! Finding the posture that draws one frame. All pixel work is probes, so frames go to the back end in lockstep.

pub mod bend;
pub mod capture;
mod exchange;
pub mod fine;
pub mod locate;
pub mod looks;
pub mod piece;
pub mod refine;
pub mod regrow;
pub mod residue;
pub mod study;
