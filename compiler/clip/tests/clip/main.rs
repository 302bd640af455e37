//! Specs compiled on the project's own figure. What is measured is read back from the GLB that they make.

mod examples;
mod language;
mod passes;
mod played;
mod promises;
mod refusals;
mod targets;
mod validator;
