//! Posing small rigs whose answers are derived, or were read from the official runtime.

mod drawing;
mod mixing;
mod solving;

use std::sync::Arc;

use rigfarm_runtime::{Rig, Skeleton, SkinSet};
use rigfarm_spine::SkeletonData;

fn rig(version: &str, body: &str) -> Arc<Rig> {
    Rig::new(
        SkeletonData::from_json(
            &format!(r#"{{"skeleton":{{"spine":"{version}"}},{body}}}"#),
            "test",
        )
        .unwrap(),
    )
    .unwrap()
}

fn skeleton(rig: &Arc<Rig>) -> Skeleton {
    Skeleton::new(&SkinSet::new(rig, &[]))
}

fn world(skeleton: &Skeleton, bone: &str) -> [f64; 6] {
    skeleton
        .world(skeleton.skin_set().rig().data().find_bone(bone).unwrap())
        .unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    let is_near =
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "found {found:?}, wanted {wanted:?}");
}
