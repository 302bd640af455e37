//! What the fuzz targets do with a skeleton that a reader accepts.

use rigfarm_runtime::{Cue, Mixer, SkinSet, Physics, Rig, Skeleton};
use rigfarm_spine::{AnimationId, SkeletonData, SkinId, SlotId};

/// Crossfades through its first animations in all its skins at once. Nothing that was accepted may fail here.
pub fn pose(data: SkeletonData) {
    let rig = Rig::new(data).expect("what a reader returns is valid");
    let skins: Vec<SkinId> = (0..rig.data().skins.len()).map(SkinId).collect();
    let mut skeleton = Skeleton::new(&SkinSet::new(&rig, &skins));
    let mut mixer = Mixer::default();
    let mut vertices = Vec::new();
    for index in 0..rig.data().animations.len().min(3) {
        mixer.play(
            0,
            Cue {
                fade: 0.5,
                looping: true,
                ..Cue::new(AnimationId(index))
            },
        );
        for _ in 0..2 {
            mixer.advance(&rig, 0.3);
            mixer.apply(&mut skeleton);
            skeleton.update(0.3, Physics::Update);
        }
    }
    for slot in 0..rig.data().slots.len() {
        skeleton.world_vertices(SlotId(slot), &mut vertices);
    }
}
