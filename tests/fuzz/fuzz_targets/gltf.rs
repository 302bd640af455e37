#![no_main]

use rigfarm_gltf::{Model, Outline};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = "nowhere/fuzz.glb".as_ref();
    // This decodes Draco and meshopt, and `shot` decodes KTX2.
    let Ok(model) = Model::parse(bytes, path) else {
        return;
    };
    if let Ok(Some(outline)) = Outline::of_body(bytes, path) {
        outline.share_of(&model);
    }
    let lent = model.with_clips(std::slice::from_ref(&model));
    let model = lent.in_scene(1).unwrap_or(lent);
    let mut posture = Default::default();
    let count = model.animations().len();
    for animation in (0..count).step_by(count / 4 + 1) {
        model.pose(Some(animation), 0.3, &mut posture);
    }
    if let Ok(shot) = model.shot() {
        shot.source().setup();
    }
});
