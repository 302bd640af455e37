//! What happens to a clip after its layers.

mod arm;
pub mod feet;
pub mod fingers;
mod leg;
pub mod life;
pub mod reach;
pub mod rules;
