//! Bit-exact rasterising and measuring for rigfarm, and the frame sets that hold the results.
//!
//! A [`FrameBuilder`] turns a Shot's poses into integer [`Frame`]s. A [`Backend`] draws them, or measures them against
//! [`Reference`]s. [`Oracle`] defines the answers; [`Cpu`] and [`Gpu`] give the same bits, faster.
//!
//! Without the default feature `gpu` the API is the same, wgpu is not built, and [`Adapter::all`] is empty.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

#![cfg_attr(
    not(feature = "gpu"),
    allow(
        dead_code,
        unused_imports,
        reason = "jobs hold some things for the GPU alone"
    )
)]

mod allotment;
mod backend;
mod camera;
mod choice;
mod cpu;
mod error;
mod error_map;
pub mod frames;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod gpu_tuning;
mod image;
mod job;
mod oracle;
mod pen;
#[cfg(feature = "gpu")]
mod raster;
mod rect;
mod rules;
#[doc(hidden)]
pub mod self_test;
mod stoppable;
mod team;

pub use backend::{Attendance, Backend, BackendInfo, MakeFrame};
pub use camera::{Camera, View, Viewport};
pub use choice::{Choice, Chosen};
pub use cpu::Cpu;
pub use error::{Fault, RenderError};
pub use error_map::ErrorMap;
#[cfg(not(feature = "gpu"))]
pub use gpu::Raster;
pub use gpu::{Adapter, Gpu};
pub use gpu_tuning::{GpuTuning, StageTimes};
pub use image::{Image, MAX_FRAME_SIDE, Rgba, premultiply};
pub use job::{
    Anchor, BACKGROUND_TOLERANCE, CELL_SUMS, Cells, Context, Flow, Frame, FrameBuilder,
    FrameDigest, FrameStats, Kernel, LOSS_UNIT, Moves, Pairing, Probe, ProbeSums, Reference, Score,
    ScoreJob, Sprite, StatsJob, Style, Sweep, Want,
};
pub use oracle::Oracle;
#[cfg(feature = "gpu")]
pub use raster::Raster;
pub use rect::Rect;
pub use stoppable::Stoppable;
// For rigfarm's other crates alone; these may change.
#[doc(hidden)]
pub use {
    cpu::CpuStageTimes,
    job::{Shelved, SpillFile},
    pen::{Font, Pen},
};

/// The latest version of the raster rules. It rises whenever any pixel of any frame could change, and
/// [`Style::raster_rules`] still draws by each earlier one.
pub const RASTER_RULES: u32 = 3;

/// A lock that a panic elsewhere cannot spoil: everything behind these is whole between statements.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
