//! Compiles and validates 3D clip specs against a library of poses.
//!
//! A spec names poses from a library of clips on the UAL skeleton, moves bones in plain words, and times them in
//! frames. The compiler lays its layers over its base, runs the passes, measures the result against the library, and
//! hands out a GLB only if no clip fails.
//!
//! ```no_run
//! use rigfarm_clip::{Compiler, Library, SpecFile};
//!
//! let library = Library::open(&["figure.glb"])?;
//! let batch = Compiler::new(&library, None)?.compile(&[SpecFile::open("wave.json".as_ref())?]);
//! print!("{}", batch.report());
//! std::fs::write("wave.glb", batch.to_glb()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod base;
mod batch;
mod compile;
mod cues;
mod ease;
mod error;
mod joints;
mod landmarks;
mod layer;
mod library;
mod measure;
mod motion;
mod offsets;
mod passes;
mod pose;
mod props;
mod range;
mod report;
mod resolve;
mod skeleton;
mod spec;
mod timing;
mod trunk;
mod validate;

pub use batch::{Batch, Compiler, Storyboard};
pub use error::{ClipError, SpecError};
pub use library::{Library, NamedPose};
pub use pose::FPS;
pub use report::{ClipReport, Metrics, Report};
pub use spec::SpecFile;

/// What to look for in a contact sheet, and what to change.
pub const CHECKLIST: &str = include_str!("checklist.txt");
