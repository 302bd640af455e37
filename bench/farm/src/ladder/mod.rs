//! Ladders: graded tasks, each "make these frames from this art", and the verdict on attempts at them.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use rigfarm_farm::Crew;
//! use rigfarm_farm::ladder::{HandedIn, Ladder};
//!
//! let ladder = Ladder::built_in()?;
//! let crew = Crew::of(Arc::new(rigfarm_render::Cpu::default()));
//! let attempts = HandedIn { folder: "attempts".into(), allow: Vec::new() };
//! let climb = ladder.climb(&crew, &ladder.select(&[])?, Some(&attempts), "report".as_ref())?;
//! println!("{climb}");
//! # Ok::<(), rigfarm_farm::FarmError>(())
//! ```

mod advice;
mod bench;
mod clauses;
mod climb;
mod description;
mod entry;
mod export;
mod fence;
mod frames;
mod report;

pub(crate) use advice::export_advice;
pub use bench::{Bench, BenchOptions, Comparison, Validation};
pub use description::{Description, Ladder, Rung, Source};
pub use fence::HandedIn;
pub use report::{Attempt, Climb, Role, Status};
