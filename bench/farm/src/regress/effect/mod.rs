//! How much the changes of a rig show in one animation: both sides are posed, measured and drawn.

pub(crate) mod concern;
mod framing;
pub(crate) mod marks;
pub(crate) mod measure;
mod moments;
mod pictures;
mod poses;
mod showing;
pub(crate) mod tolerance;
