//! Self-contained HTML pages for rigfarm. They open from a local file, and never use the network.
//!
//! Fill in a page's plain data and call its `html`. Every string is shown as text, whatever it holds.
//!
//! ```
//! use rigfarm_page::{Column, Report, Row, Tone};
//!
//! let row = Row { name: "try-1".into(), status: "ok".into(), tone: Tone::Good, cells: vec![0.25.into()], ..Row::default() };
//! let report = Report {
//!     title: "Leaderboard".into(),
//!     row_heading: "Candidate".into(),
//!     columns: vec![Column::number("Mean MAE", 3)],
//!     rows: vec![row],
//!     ..Report::default()
//! };
//! assert!(report.html().contains("try-1"));
//! ```
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod clip;
mod document;
mod gallery;
mod preview;
mod report;
pub mod vote;

pub use clip::{Arrow, Clip, Finding, Mark, MarkKind, Picture, Plot, Side, Tone};
pub use gallery::{Exhibit, Gallery, Sheet};
pub use preview::Preview;
pub use report::{Approval, Cell, Column, Report, Row};

/// The JSON Schema of each document that this crate defines, by name.
pub fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("ballot", schemars::schema_for!(vote::Ballot)),
        ("vote", schemars::schema_for!(vote::Vote)),
        ("vote-ledger", schemars::schema_for!(vote::VoteRecord)),
    ]
}
