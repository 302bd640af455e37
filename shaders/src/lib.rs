//! The WGSL compute stages of rigfarm, and the layout of what they read.
//!
//! The stages use 32-bit integers only, so every driver gives the same bits. Each has a twin in the renderer's
//! oracle. Records and constants are declared once, in Rust; their WGSL forms are generated from that.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

mod constants;
mod records;

use std::fmt::Write;

pub use constants::*;
pub use records::*;

/// One compute shader. Its entry point is `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// One invocation a vertex.
    Skin,
    /// One invocation a triangle: edges, planes and binning.
    Setup,
    /// One invocation a run of tiles: which of them some triangle touches.
    List,
    /// One workgroup a tile that some triangle touches: sampling, blending and scoring.
    Fine,
    /// One invocation a run of pixels: whole-frame sums.
    Stats,
    /// One invocation a run of pixels: what a probe's subject changes.
    Contrast,
    /// One invocation a run of pixels: a probe's sums.
    Probe,
    /// One invocation a field of a cell: normal equations from a probe's sums.
    Project,
    /// One invocation an offset of a sweep.
    Sweep,
    /// One invocation a chunk of a picture: the leaves of its BLAKE3 hash.
    Hash,
    /// One invocation a pair of subtrees of that hash.
    Merge,
}

/// What is fixed when a pipeline is built. None of it changes any result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// A tile's width and height in pixels; the height is a multiple of [`COLUMN`].
    pub tile: [u32; 2],
    /// Whether triangles carry depth and colour planes.
    pub solid: bool,
    /// Whether pages may repeat.
    pub repeats: bool,
    /// Whether pages may have a nearest filter.
    pub nearest: bool,
    /// If texels are spread over several buffers, log2 of the words in each; else 0.
    pub bank_shift: u32,
}

/// The vertex and fragment shaders of the render-pipeline back end. They use floats, and define no result.
pub fn raster_source() -> String {
    constants::wgsl() + include_str!("wgsl/raster.wgsl")
}

/// The shaders that count what a device has really run.
pub const BREADCRUMBS_SOURCE: &str = include_str!("wgsl/breadcrumbs.wgsl");

const REDUCE: &str = include_str!("wgsl/shared/reduce.wgsl");
const BLAKE: &str = include_str!("wgsl/shared/blake.wgsl");

impl Stage {
    /// In the order in which they run.
    pub const ALL: [Self; 11] = [
        Self::Skin,
        Self::Setup,
        Self::List,
        Self::Fine,
        Self::Stats,
        Self::Contrast,
        Self::Probe,
        Self::Project,
        Self::Sweep,
        Self::Hash,
        Self::Merge,
    ];

    /// The complete WGSL text.
    pub fn source(self, variant: Variant) -> String {
        let Variant {
            tile: [width, height],
            solid,
            repeats,
            nearest,
            bank_shift,
        } = variant;
        let mut text =
            format!("const TILE = vec2({width}u, {height}u);\nconst BANK_SHIFT = {bank_shift}u;\n");
        let _ = writeln!(text, "const SOLID = {solid};\nconst REPEATS = {repeats};");
        let _ = writeln!(text, "const NEAREST = {nearest};");
        let _ = writeln!(
            text,
            "const LIGHT = vec3({}i, {}i, {}i);",
            LIGHT[0], LIGHT[1], LIGHT[2]
        );
        text += &constants::wgsl();
        text += &records::wgsl();
        text.extend([
            include_str!("wgsl/shared/buffers.wgsl"),
            include_str!("wgsl/shared/bounds.wgsl"),
            include_str!("wgsl/shared/wide.wgsl"),
            include_str!("wgsl/shared/triangle.wgsl"),
            include_str!("wgsl/shared/compare.wgsl"),
            include_str!("wgsl/shared/layers.wgsl"),
        ]);
        text.extend(
            match self {
                Self::Skin => &[include_str!("wgsl/skin.wgsl")][..],
                Self::Setup => &[include_str!("wgsl/setup.wgsl")],
                Self::List => &[include_str!("wgsl/list.wgsl")],
                Self::Fine => &[
                    include_str!("wgsl/shared/paint.wgsl"),
                    include_str!("wgsl/fine.wgsl"),
                ],
                Self::Stats => &[REDUCE, include_str!("wgsl/stats.wgsl")],
                Self::Contrast => &[include_str!("wgsl/contrast.wgsl")],
                Self::Probe => &[REDUCE, include_str!("wgsl/probe.wgsl")],
                Self::Project => &[REDUCE, include_str!("wgsl/project.wgsl")],
                Self::Sweep => &[include_str!("wgsl/sweep.wgsl")],
                Self::Hash => &[BLAKE, include_str!("wgsl/hash.wgsl")],
                Self::Merge => &[BLAKE, include_str!("wgsl/merge.wgsl")],
            }
            .iter()
            .copied(),
        );
        text
    }
}
