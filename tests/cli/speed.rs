//! The `raster` back end and `doctor --bench`.

use crate::run::{in_checkout, rigfarm};

#[test]
fn the_bench_gives_a_verdict_and_a_rate_at_each_size() {
    let folder = tempfile::tempdir().unwrap();
    let report = rigfarm(folder.path(), ["doctor", "--bench", "--json", "-"])
        .exits(0)
        .json();
    let machine = &report["run"];
    for tested in machine["adapters"]
        .as_array()
        .unwrap()
        .iter()
        .chain([&machine["cpu"]])
    {
        let rates = tested["rates"].as_array().unwrap();
        assert_eq!(tested["exact"], true);
        assert_eq!(
            Vec::from_iter(rates.iter().map(|rate| &rate["size"])),
            [256, 1024]
        );
        assert!(
            rates.iter().all(|rate| rate["framesPerSecond"].is_number()),
            "{rates:?}"
        );
    }
}

#[test]
fn raster_frames_are_marked_inexact_and_msaa_needs_raster() {
    let folder = tempfile::tempdir().unwrap();
    let rig = in_checkout("tests/synthetic/4.3/slots.json");
    let render = |flags: &[&str]| {
        rigfarm(
            folder.path(),
            ["render", rig.to_str().unwrap(), "--max", "48"]
                .iter()
                .chain(flags),
        )
    };
    assert!(
        render(&["--backend", "cpu", "--msaa"])
            .exits(2)
            .stderr
            .contains("--backend raster")
    );
    let ran = render(&["--backend", "raster", "--msaa"]);
    if ran.stderr.contains("no-adapter") && std::env::var_os("RIGFARM_REQUIRE_GPU").is_none() {
        ran.exits(3);
        return;
    }
    ran.exits(0);
    let sidecar = std::fs::read(folder.path().join("render/frames.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&sidecar).unwrap()["inexact"],
        "raster"
    );
}
