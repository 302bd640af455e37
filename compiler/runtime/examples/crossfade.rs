//! Crossfades from a skeleton's first animation to its last, and prints the events and where the last bone goes.
//!
//! `cargo run -p rigfarm-runtime --example crossfade -- hero.skel`

use rigfarm_runtime::{Cue, Mixer, Physics, Rig, Skeleton, SkinSet};
use rigfarm_spine::{AnimationId, BoneId, SkeletonData};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("name a Spine .json or .skel")?;
    let rig = Rig::new(SkeletonData::from_bytes(&std::fs::read(&path)?, &path)?)?;
    let data = rig.data();
    let last = AnimationId(
        data.animations
            .len()
            .checked_sub(1)
            .ok_or("it has no animations")?,
    );
    let bone = BoneId(data.bones.len().checked_sub(1).ok_or("it has no bones")?);

    let mut skeleton = Skeleton::new(&SkinSet::new(&rig, &[]));
    let mut mixer = Mixer::default();
    mixer.play(
        0,
        Cue {
            looping: true,
            ..Cue::new(AnimationId(0))
        },
    );
    mixer.queue(
        0,
        Cue {
            fade: 0.3,
            ..Cue::new(last)
        },
        Some(0.5),
    );

    for frame in 0..15 {
        let elapsed = if frame == 0 { 0.0 } else { 0.1 };
        mixer.advance(&rig, elapsed);
        mixer.apply(&mut skeleton);
        skeleton.update(elapsed, Physics::Update);
        if let Some([.., x, y]) = skeleton.world(bone) {
            println!(
                "frame {frame}: {} is at ({x:.1}, {y:.1})",
                data.bones[bone].name
            );
        }
        for &fired in mixer.events() {
            println!(
                "frame {frame}: event {}",
                data.events[rig.event(fired).value.event].name
            );
        }
    }
    Ok(())
}
