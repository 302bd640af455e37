//! Measures a Shot against reference frames, and names what differs.
//!
//! [`check`] gives the full [`Report`]: a diagnosis, then MAE, framing and per-slot drift for every frame. [`score`]
//! gives the MAE alone, many times faster. Both see only pictures, never the reference's skeleton. All pixel work is
//! integer sums on the back end, and all solving is f64 here, so every exact back end gives the same report.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod compare;
mod descent;
mod error;
mod framing;
mod gate;
mod lateness;
mod limits;
mod lockstep;
mod measure;
mod normal;
mod options;
mod pictures;
mod plane_map;
mod ranking;
mod references;
mod report;
mod score;
mod session;
mod solver;
mod timing;
mod track;

pub use compare::check;
pub use error::CheckError;
pub use gate::{Clause, LENGTH_SLACK, Outcome, Thresholds, Verdict, judge};
pub use options::{Blending, Options, Scope};
pub use pictures::{redraw, write_pictures};
pub use references::{Lengths, References};
pub use report::{
    Blob, CandidateFiles, Chain, ChainReport, Change, ChangeVerdict, ContentBox, ContentFit,
    DeclaredBox, Finding, FindingCode, Fix, FrameReport, Framing, FramingKind, Key, KeyValues,
    Place, Poser, REPORT_SPEC, Reorder, Report, Run, SetReport, SheetReport, Shown, Size,
    SlotReport, Source, Span, Text, TextureFloor, TextureFrom, TileReport, Unexplained, Units,
};
pub use score::{Glimpse, Scored, ScoredSet, glimpse, score};

/// What `fit` shares with the solver.
pub mod solving {
    pub use crate::descent::{Evaluation, Objective, Pace, descend};
    pub use crate::framing::viewports;
    pub use crate::lockstep::{Port, run as in_lockstep};
    pub use crate::measure::sharpen::{fine_camera, is_antialiased, is_known_sharp, sharpened};
    pub use crate::normal::{CellSums, Factor, Field, Normal, moment_matrix};
    pub use crate::references::find_animation;
    pub use crate::session::{mean, recorded_style, spread};
    pub use crate::track::shares;
}
