//! What `rigfarm-baseline/1` stored: frames, and no rig. It can be compared only by its pixels.

pub(crate) mod frame_sets;
pub(crate) mod pixels;
pub(crate) mod signature;
