#![doc = include_str!("../../docs/library.md")]

// So that the command line names only what any other program can.
extern crate self as rigfarm;

mod batch;
mod bounds;
mod build;
mod check;
#[doc(hidden)]
#[path = "../cli/mod.rs"]
pub mod cli;
mod clip;
mod clip_sheet;
mod diff;
mod doctor;
mod error;
mod fit;
mod ingest;
mod inspect;
mod ladder;
mod machine;
pub mod output;
mod pages;
mod pose;
mod project;
mod reference;
mod regress;
mod render;
mod rig;
mod run;
mod schemas;
mod source;
mod validate;

pub use rigfarm_check::{Blending, Scope, Thresholds};
pub use rigfarm_export::{Film, Formats, WarmUp};
pub use rigfarm_farm::{BaselineFrames, Cluster, MAX_SHARDS, Measures, Shard};
pub use rigfarm_fit::Edits;
pub use rigfarm_gate::{Profile, StageBounds};
pub use rigfarm_open::{Options as Look, PassedOver, Playlist, parse_background};
pub use rigfarm_render::frames::{MAX_FRAMES, SheetStyle};
pub use rigfarm_render::{Choice as Backend, MAX_FRAME_SIDE, Rgba, View};
pub use rigfarm_rig::{IngestOptions, Packing, Placement};

pub use crate::batch::{BatchOptions, BatchReport, RankedCandidate, batch};
pub use crate::build::{BuildOptions, BuildReport, Explanation, build, explain};
pub use crate::check::{CheckOptions, CheckReport, check};
pub use crate::clip::{ClipOptions, ClipReport, clip, clip_library};
pub use crate::diff::{DiffOptions, DiffReport, diff};
pub use crate::doctor::{DoctorOptions, DoctorReport, doctor};
pub use crate::error::{Error, Fault};
pub use crate::fit::{FitOptions, FitReport, fit, fit_images};
pub use crate::ingest::{IngestReport, ingest};
pub use crate::inspect::{Inventory, Sample, SampleOptions, info, info_project, sample};
pub use crate::ladder::{BenchOptions, Ladder, LadderOptions};
pub use crate::machine::{Listener, Machine, thread_pool};
pub use crate::pages::{
    Ballot, PageOptions, Preview, VoteOptions, VoteReport, ballot, preview, record_vote,
};
pub use crate::pose::{PoseOptions, PoseReport, chainfit, pose};
pub use crate::project::{Input, Project};
pub use crate::reference::{Candidate, Reference, ReferenceOptions};
pub use crate::regress::{RegressOptions, RegressReport, RegressRow, baseline_frames, regress};
pub use crate::render::{
    ProjectRenderReport, RenderOptions, RenderReport, RenderedRig, Viewport, draw, render,
    render_project,
};
pub use crate::rig::{OpenOptions, Rig};
pub use crate::run::{RowError, RunReport, Spread, merge};
pub use crate::schemas::{schema, schemas};
pub use crate::source::{Source, Specs};
pub use crate::validate::{ValidateOptions, guide, guide_index, guide_table, validate};

/// The documents that reports are made of. Each is also JSON, with a schema that [`schema`] gives.
pub mod report {
    /// What `check` measured and found.
    pub mod check {
        pub use rigfarm_check::{
            Clause, Finding, FindingCode, Fix, FrameReport, Key, KeyValues, Outcome, Place,
            Reorder, Report, SetReport, Shown, SlotReport, Span, Verdict,
        };
    }

    /// What differs between two rigs.
    pub mod change {
        pub use rigfarm_compare::{Action, Change, Kind, Nature, Object, Place, Share};
    }

    pub use rigfarm_clip::Report as Clips;
    pub use rigfarm_farm::Summary;
    pub use rigfarm_farm::ladder::{Attempt, Bench, LadderReport};
    pub use rigfarm_fit::{AnimationFit, FrameFit, Hinge, PartPlace, Placement, Refusal};
    pub use rigfarm_gate::diff::Diff;
    pub use rigfarm_gate::{Report as Gate, Status as RuleStatus};
    pub use rigfarm_open::{ProjectInventory, RigFacts};
    pub use rigfarm_render::frames::{SetRecord, Sidecar as FrameSet};
    pub use rigfarm_rig::Findings as IngestFindings;
}
