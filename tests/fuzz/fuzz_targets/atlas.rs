#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(atlas) = rigfarm_spine::Atlas::parse(text, "fuzz") else {
        return;
    };
    for region in &atlas.regions {
        assert!(region.page < atlas.pages.len());
        assert!(
            region
                .mesh_position([0.25, 0.5])
                .iter()
                .all(|pixel| pixel.is_finite())
        );
    }
});
