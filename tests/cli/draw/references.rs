//! Frames that others drew, and frames that cannot be used.

use std::fs;

use serde_json::{Value, json};

use super::{Fixture, add, attachment, list, named, number};

#[test]
fn smooth_transparent_frames_numbered_from_one_are_checked_as_an_editor_writes_them() {
    let fixture = Fixture::new();
    fixture.run("render fox --animation walk --max 200 --supersample 3 --background transparent --out drawn").exits(0);
    fs::create_dir(fixture.path("export")).unwrap();
    for index in 0..=12 {
        let [from, to] = [
            format!("drawn/walk/f{index:04}.png"),
            format!("export/fox-walk_{:02}.png", index + 1),
        ];
        fs::rename(fixture.path(&from), fixture.path(&to)).unwrap();
    }
    let faithful = fixture
        .run("check fox --frames export --json -")
        .exits(0)
        .json();
    let set = &faithful["animations"][0];
    let notes = faithful["notes"].to_string();
    assert_eq!(
        (&set["candidateAnimation"], &faithful["findings"]),
        (&json!("walk"), &json!([]))
    );
    assert!(number(&set["worstDrift"]) < 0.5, "{}", set["worstDrift"]);
    assert!(
        ["transparent", "numbered from 1", "12 fps"]
            .iter()
            .all(|words| notes.contains(words)),
        "{notes}"
    );

    fixture.change(|fox| add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 15.0));
    let flawed = fixture
        .run("check fox/changed.json --frames export --json -")
        .exits(0)
        .json();
    assert_eq!(flawed["findings"][0]["bone"], "arm-far");
}

/// Makes the sidecar like rigc's, which has neither key.
fn forget_blending(fixture: &Fixture) {
    let mut sidecar = fixture.read("frames/frames.json");
    sidecar
        .as_object_mut()
        .unwrap()
        .retain(|key, _| key != "rasterRules" && key != "blend");
    fs::write(fixture.path("frames/frames.json"), sidecar.to_string()).unwrap();
}

/// Without its dark plate, the glow is far nearer to the frames when it is drawn as normal.
#[test]
fn a_missing_backdrop_does_not_pass_for_another_way_of_blending() {
    let fixture = Fixture::new();
    let lamp = |fox: &mut serde_json::Value| {
        let layers = [
            ("plate", "normal", "404040ff", 130),
            ("glow", "additive", "888888ff", 150),
        ];
        for (name, blend, color, side) in layers {
            let art =
                json!({"path": "satchel", "x": -200, "y": 300, "width": side, "height": side});
            fox["skins"][0]["attachments"][name] = json!({ name: art });
            let slot = json!({"name": name, "bone": "root", "attachment": name, "blend": blend, "color": color});
            fox["slots"].as_array_mut().unwrap().push(slot);
        }
    };
    fixture.redraw("--stride 3", lamp);
    forget_blending(&fixture);
    let report = fixture.check(|fox| {
        lamp(fox);
        named(&mut fox["slots"], "plate")["attachment"] = json!(null);
    });
    assert_eq!(report["blend"], "spine");
    let found = &report["findings"][0];
    assert!(
        found["slot"] == "plate" && found["maeLeft"] == 0.0,
        "{found}"
    );
}

#[test]
fn frames_drawn_without_blend_modes_are_recognised() {
    let fixture = Fixture::new();
    fixture.change(|fox| named(&mut fox["slots"], "satchel")["blend"] = json!("additive"));
    for drawn in ["spine", "normal"] {
        let _ = fs::remove_dir_all(fixture.path("frames"));
        fixture
            .run(&format!(
                "render fox/changed.json --animation walk --max 96 --blend {drawn} --out frames"
            ))
            .exits(0);
        forget_blending(&fixture);
        let report = fixture
            .run("check fox/changed.json --frames frames --json -")
            .exits(0)
            .json();
        assert_eq!(
            (
                &report["blend"],
                number(&report["animations"][0]["meanMae"])
            ),
            (&json!(drawn), 0.0)
        );
    }
    let forced = fixture
        .run("check fox/changed.json --frames frames --blend spine --json -")
        .exits(0)
        .json();
    assert!(number(&forced["animations"][0]["meanMae"]) > 1.0);
}

#[test]
fn a_missing_animation_fails_the_gate_and_a_blank_candidate_is_refused() {
    let fixture = Fixture::new();
    fixture.run("render fox --max 64 --out frames").exits(0);
    fixture.change(|fox| drop(fox["animations"].as_object_mut().unwrap().remove("idle")));
    let report = fixture
        .run("check fox/changed.json --frames frames --gate --json -")
        .exits(1)
        .json();
    assert_eq!(report["findings"][0]["code"], "animation-missing");
    assert!(
        list(&report["gate"]["clauses"])
            .iter()
            .any(|one| one["set"] == "idle" && one["outcome"] == "HOLE")
    );

    fixture.change(|fox| {
        fox["slots"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|slot| slot["color"] = json!("ffffff00"));
    });
    assert!(
        fixture
            .run("check fox/changed.json --frames frames")
            .exits(1)
            .stderr
            .contains("nothing-to-draw")
    );
}

#[test]
fn each_unusable_request_says_why() {
    let fixture = Fixture::new();
    fixture
        .run("check fox --frames frames --out pictures")
        .exits(0);
    fixture
        .run("render fox --animation walk --max 32 --hide tail --out partial")
        .exits(0);
    fixture.change(|fox| attachment(fox, "satchel")["path"] = json!("sachel"));
    for (line, code, words) in [
        ("check fox --frames nowhere", 2, "nowhere"),
        ("check fox --frames fox", 1, "no frames here"),
        ("check fox --frames pictures", 1, "check --out"),
        ("check fox --frames partial", 1, "--hide"),
        ("check fox --frames frames --fps 30", 2, "--fps is 30"),
        ("check fox --frames frames --out .", 2, "holds the frames"),
        (
            "check fox --frames frames --as wlak",
            1,
            "did you mean \"walk\"",
        ),
        (
            "check fox/changed.json --frames frames",
            1,
            "did you mean \"satchel\"",
        ),
        ("render fox --animation wlak", 2, "did you mean \"walk\""),
        ("render fox --animation wlak", 2, "[unknown-animation]"),
    ] {
        let refusal = fixture.run(line).exits(code).stderr;
        assert!(refusal.contains(words), "{line}: {refusal}");
    }
    fs::copy(
        fixture.path("partial/walk/f0000.png"),
        fixture.path("frames/walk/f0003.png"),
    )
    .unwrap();
    assert!(
        fixture
            .run("check fox --frames frames")
            .exits(1)
            .stderr
            .contains("f0003.png")
    );
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_frames_folder_is_not_followed() {
    let fixture = Fixture::new();
    let frame = fixture.path("frames/walk/f0000.png");
    let outside = fixture.path("outside.png");
    fs::rename(&frame, &outside).unwrap();
    std::os::unix::fs::symlink(&outside, &frame).unwrap();
    assert!(
        fixture
            .run("check fox --frames frames")
            .exits(1)
            .stderr
            .contains("inside the frames folder")
    );
}

#[test]
fn a_set_outside_the_frames_folder_is_not_read() {
    let fixture = Fixture::new();
    fs::rename(fixture.path("frames/walk"), fixture.path("walk")).unwrap();
    let mut sidecar: Value = fixture.read("frames/frames.json");
    sidecar["sets"][0]["dir"] = json!("../walk");
    fs::write(fixture.path("frames/frames.json"), sidecar.to_string()).unwrap();
    assert!(
        fixture
            .run("check fox --frames frames")
            .exits(1)
            .stderr
            .contains("outside the frames folder")
    );
}
