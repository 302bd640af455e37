//! The raster rules that `oracle` and `cpu` share as one piece of code.
//!
//! Comparing those two cannot find a fault in here. The shaders, which are written apart, and the derived tests can.

pub(crate) mod filter;
pub(crate) mod layer;
pub(crate) mod probe;
pub(crate) mod project;
pub(crate) mod setup;
pub(crate) mod skin;
pub(crate) mod texel;
