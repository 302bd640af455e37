//! The most that one file may hold. Each is checked before the memory for it is taken.

/// Nodes.
pub const NODES: usize = 65_536;
/// Bytes of all buffers together.
pub const BUFFER_BYTES: usize = 1 << 30;
/// Numbers decoded from accessors, which may overlap or be sparse and so outgrow the file.
pub const DECODED_NUMBERS: usize = 1 << 28;
/// Triangle corners, counted again for each morph target and for each node that shows the mesh.
pub const PLACED_CORNERS: usize = 1 << 26;
/// Morph targets of one primitive.
pub const MORPH_TARGETS: usize = 1024;
/// Texels of all drawn textures together.
pub const TEXELS: usize = 1 << 28;
/// Frames in one sample.
pub const SAMPLE_FRAMES: usize = 100_000;
