//! Holding a folder of rigs against an accepted baseline. The data decides, and pictures show how much it matters.

mod accept;
mod against_version;
mod animation;
mod baseline;
mod case;
mod cause;
mod context;
mod effect;
mod film;
mod fold;
mod frames;
mod history;
mod judged;
mod legacy;
mod loaded;
mod missing;
mod outcome;
mod paths;
mod plan;
mod prepare;
mod prune;
mod renames;
mod report;
mod request;
mod rig_row;
mod run;
mod selection;
mod visit;

pub(crate) use self::baseline::index::Index;
pub use self::frames::{BaselineFrames, write_baseline_frames};
pub(crate) use self::legacy::signature::Signature;
pub(crate) use self::outcome::{Outcome, Row};
pub use self::prepare::Regress;
pub(crate) use self::report::CI_FILES;
pub use self::request::RegressRequest;
