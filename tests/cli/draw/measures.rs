//! The figures of `check`, against faults of a known size.

use std::fs;

use serde_json::{Value, json};

use super::{Fixture, add, attachment, list, named, number, without_springs};

fn slots(report: &Value) -> impl Iterator<Item = &Value> {
    list(&report["animations"][0]["frames"])
        .iter()
        .flat_map(|frame| list(&frame["slots"]))
}

#[test]
fn a_rig_against_its_own_render_reads_zero_and_passes_the_gate() {
    let fixture = Fixture::new();
    let report = fixture
        .run("check fox --frames frames --gate --json -")
        .exits(0)
        .json();
    let set = &report["animations"][0];
    assert_eq!(
        (
            number(&set["meanMae"]),
            number(&set["worstDrift"]),
            &set["compared"]
        ),
        (0.0, 0.0, &json!(5))
    );
    assert_eq!(report["findings"], json!([]));
    assert_eq!(fixture.read("frames/frames.json")["rasterRules"], 3);
}

#[test]
fn the_error_is_that_of_the_two_pictures() {
    let fixture = Fixture::new();
    let report = fixture.check(|fox| add(&mut named(&mut fox["bones"], "head")["rotation"], 9.0));
    fixture
        .run("render fox/changed.json --animation walk --viewport-from frames --out own")
        .exits(0);
    let [theirs, ours] = ["frames", "own"].map(|set| {
        image::open(fixture.path(set).join("walk/f0003.png"))
            .unwrap()
            .into_rgb8()
    });
    let total: f64 = theirs
        .iter()
        .zip(ours.iter())
        .map(|(a, b)| f64::from(a.abs_diff(*b)))
        .sum();
    let frame = &report["animations"][0]["frames"][1];
    assert!(
        total > 0.0 && (number(&frame["maeFrame"]) - total / theirs.len() as f64).abs() < 1e-9,
        "{frame}"
    );
}

#[test]
fn a_slot_moved_two_pixels_reads_that_and_no_other_moves() {
    let fixture = Fixture::new();
    let mut readings = 0;
    let report =
        fixture.check(|fox| add(&mut attachment(fox, "satchel")["x"], 2.0 / fixture.scale()));
    for slot in slots(&report).filter(|slot| !slot["drift"].is_null()) {
        let expected = if slot["slot"] == "satchel" { 2.0 } else { 0.0 };
        assert!((number(&slot["drift"]) - expected).abs() < 0.25, "{slot}");
        readings += usize::from(expected > 0.0);
    }
    assert_eq!(readings, 5);
}

#[test]
fn the_framing_undoes_a_scaled_and_moved_rig() {
    let fixture = Fixture::new();
    // Physics does not scale with a rig, so neither side has any.
    fixture.change(without_springs);
    fixture
        .run("render fox/changed.json --animation walk --stride 3 --no-sheets --out frames")
        .exits(0);
    let report = fixture.check(|fox| {
        without_springs(fox);
        fox["bones"][0] = json!({"name": "root", "x": 300, "y": -70, "scaleX": 1.5, "scaleY": 1.5});
    });
    let declared = &fixture.read("frames/frames.json")["viewport"];
    let found = &report["animations"][0]["viewport"];
    let pixels = number(&found["scale"]);
    assert!(
        (pixels * 1.5 / fixture.scale() - 1.0).abs() < 2e-4,
        "{found}"
    );
    assert!(
        (number(&found["x"]) - (300.0 + 1.5 * number(&declared["x"]))).abs() * pixels < 0.05,
        "{found}"
    );
    assert!(number(&report["animations"][0]["worstDrift"]) < 0.05);
    assert_eq!(report["findings"][0]["code"], "rig-placement");
}

#[test]
fn there_is_no_pass_mark_without_the_gate_and_its_limits_can_be_set() {
    let fixture = Fixture::new();
    fixture
        .run("render fox --animation walk --max 160 --out whole")
        .exits(0);
    fixture.change(|fox| add(&mut attachment(fox, "satchel")["x"], 30.0));
    let check =
        |flags: &str| fixture.run(&format!("check fox/changed.json --frames whole {flags}"));
    check("").exits(0);
    assert!(
        check("--gate")
            .exits(1)
            .stdout
            .contains("FAIL G2 \"walk\": worst drift")
    );
    check("--gate --max-drift 12").exits(0);
    assert!(
        check("--gate --max-drift 12 --max-mae 0.1")
            .exits(1)
            .stdout
            .contains("FAIL MAE")
    );
}

#[test]
fn a_frozen_candidate_holds_where_the_reference_moves() {
    let fixture = Fixture::new();
    fixture
        .run("render fox --animation walk --max 96 --out whole")
        .exits(0);
    fixture.change(|fox| {
        fox["animations"]["walk"] = json!({"bones": {"root": {"rotate": [{"time": 1}]}}});
        fox["constraints"] = json!([]);
    });
    let report = fixture
        .run("check fox/changed.json --frames whole --gate --max-drift 99 --json -")
        .exits(1)
        .json();
    assert_eq!(
        report["animations"][0]["frames"][1]["change"]["verdict"],
        "holds"
    );
    assert!(
        list(&report["gate"]["clauses"])
            .iter()
            .any(|one| one["clause"] == "G3" && one["outcome"] == "FAIL")
    );
}

#[test]
fn a_fault_between_the_stored_frames_is_found_in_the_contact_sheet() {
    let fixture = Fixture::new();
    fixture
        .run("render fox --animation walk --stride 12 --out sparse")
        .exits(0);
    fixture.run("check fox --frames sparse --gate").exits(0);
    fixture.change(|fox| {
        let blip = json!([{"time": 0.5}, {"time": 0.583, "x": 14}, {"time": 0.66}]);
        fox["animations"]["walk"]["bones"]["eyes"] = json!({"translate": blip});
    });
    let report = fixture
        .run("check fox/changed.json --frames sparse --gate --json -")
        .exits(1)
        .json();
    let set = &report["animations"][0];
    assert_eq!(
        (number(&set["meanMae"]), &set["sheet"]["worstTile"]),
        (0.0, &json!(7))
    );
    assert_eq!(set["sheet"]["worstDrift"]["worstSlot"], "eyes");
}

#[test]
fn the_texture_floor_tells_other_art_from_a_wrong_rig() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.path("dim")).unwrap();
    for entry in fs::read_dir(fixture.path("fox"))
        .unwrap()
        .map(Result::unwrap)
        .filter(|one| one.path().is_file())
    {
        let to = fixture.path("dim").join(entry.file_name());
        match image::open(entry.path()) {
            Ok(page) => page.brighten(-20).save(to).unwrap(),
            Err(_) => fs::write(to, fs::read(entry.path()).unwrap()).unwrap(),
        }
    }
    let report = fixture
        .run("check dim --frames frames --texture-from fox/skeleton.atlas --json -")
        .exits(0)
        .json();
    let set = &report["animations"][0];
    assert!(number(&set["meanMae"]) > 10.0);
    assert_eq!(set["textureFloor"]["floor"], set["meanMae"]);
    assert_eq!(number(&set["textureFloor"]["aboveFloor"]), 0.0);
}

#[test]
fn the_oracle_writes_the_same_report_and_pictures() {
    let fixture = Fixture::new();
    fixture
        .run("render fox --animation walk --stride 12 --max 96 --no-sheets --out frames")
        .exits(0);
    fixture.change(|fox| add(&mut named(&mut fox["bones"], "arm-near")["rotation"], 12.0));
    let [oracle, cpu] = ["oracle", "cpu"].map(|backend| {
        let line = format!(
            "check fox/changed.json --frames frames --backend {backend} --out {backend} --json -"
        );
        let mut report = fixture.run(&line).exits(0).json();
        assert_eq!(report["run"].take()["backend"], backend);
        (
            report,
            fs::read(fixture.path(backend).join("worst.png")).unwrap(),
        )
    });
    assert!(oracle == cpu && number(&cpu.0["animations"][0]["worstDrift"]) > 1.0);
}
