//! The settings that a GPU is opened with, and the times that it reports.

/// How work is laid out on an adapter. No setting changes any result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuTuning {
    /// Binds no buffer larger than this, even if the adapter could.
    pub binding_bytes: Option<u64>,
    /// Triangles that one pass over a tile takes, rounded up to a multiple of 1,024; at most 8,192, the default.
    pub pass_triangles: Option<u32>,
    /// A tile's width and height. The default is 16×16 on hardware and 8×4 in software.
    pub tile: Option<[u32; 2]>,
    /// Time each stage; see [`crate::Backend::stage_times`].
    pub timestamps: bool,
}

/// Seconds that the device spent in each stage that has run, by its timestamps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageTimes(pub Vec<(String, f64)>);
