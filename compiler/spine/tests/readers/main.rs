//! The readers, on small inputs whose meaning can be seen.

mod atlas;
mod binary;
mod json;
mod precedent;
