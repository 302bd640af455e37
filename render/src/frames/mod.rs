//! Frame sets in the `rigc-frames/1` layout: planning, drawing, writing and reading them.
//!
//! ```text
//! <root>/frames.json
//! <root>/<set>/f0000.png …
//! <root>/<set>/contact.png
//! ```

mod animated;
mod background;
mod bounds;
mod file_names;
mod folder;
mod loose;
mod matte;
mod non_finite;
mod picture_file;
mod poses;
mod renderer;
mod set_files;
mod sheet;
mod sidecar;
mod take;
mod timing;
mod write;

pub use background::contrasting_background;
pub use bounds::{Bounds, fit_viewport, parts_outside, visible_corners};
pub use folder::FrameFolder;
pub use non_finite::non_finite_warnings;
pub use poses::{MAX_FRAMES, Poses};
pub use renderer::Renderer;
pub use set_files::{Rate, SetFiles};
pub use sheet::{SheetGrid, SheetStyle};
pub use sidecar::{FRAMES_SPEC, SIDECAR_NAME, SetRecord, Sidecar};
pub use take::{Plan, Take};
pub use timing::{Timing, USUAL_RATES};
pub use write::{Keep, frame_name, stage_frame_set, write_frame_set};
