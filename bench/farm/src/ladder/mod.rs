//! Ladders: graded tasks, each "make these frames from this art", and the verdict on attempts at them.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use rigfarm_farm::BackendPool;
//! use rigfarm_farm::ladder::{Submissions, Ladder};
//!
//! let ladder = Ladder::built_in()?;
//! let backends = BackendPool::of(Arc::new(rigfarm_render::Cpu::default()));
//! let attempts = Submissions { folder: "attempts".into(), allow: Vec::new() };
//! let climb = ladder.climb(&backends, &ladder.select(&[])?, Some(&attempts), "report".as_ref())?;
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
pub use fence::Submissions;
pub use report::{Attempt, LadderReport, Role, Status};
