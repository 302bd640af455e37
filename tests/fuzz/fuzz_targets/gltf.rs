#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = rigfarm_gltf::Model::parse(bytes, "nowhere/fuzz.glb".as_ref()) else {
        return;
    };
    let mut posture = Default::default();
    (0..model.animations().len().min(3))
        .for_each(|animation| model.pose(Some(animation), 0.3, &mut posture));
    if let Ok(shot) = model.shot() {
        shot.source().setup();
    }
});
