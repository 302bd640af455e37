//! Each kind of change is found and named, and nothing else is.

mod art;
mod gltf;
mod gltf_file;
mod movement;
mod skeleton;
mod spine_animations;
mod spine_setup;
mod sweep;

use rigfarm_compare::{Change, Comparison};

fn sentences(comparison: &Comparison) -> Vec<String> {
    comparison.changes.iter().map(Change::to_string).collect()
}

#[track_caller]
fn only(comparison: Comparison) -> Change {
    assert_eq!(comparison.changes.len(), 1, "{:#?}", sentences(&comparison));
    comparison.changes[0].clone()
}

#[track_caller]
fn assert_same(comparison: Comparison) {
    assert_eq!(sentences(&comparison), [""; 0]);
}
