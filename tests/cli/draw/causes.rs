//! The first finding names each kind of fault, and the change that mends it.

use serde_json::{Value, json};

use super::{Fixture, add, attachment, list, named, number};

/// The first finding on a changed fox, which must have this code and name this bone or slot.
#[track_caller]
fn finding(code: &str, name: &str, change: impl FnOnce(&mut Value)) -> Value {
    only_finding(&Fixture::new().check(change), code, name)
}

#[track_caller]
fn only_finding(report: &Value, code: &str, name: &str) -> Value {
    let first = &report["findings"][0];
    assert!(
        first["code"] == code && (first["bone"] == name || first["slot"] == name),
        "{:#}",
        report["findings"]
    );
    assert_eq!(
        list(&report["findings"]).len(),
        1,
        "{:#}",
        report["findings"]
    );
    first.clone()
}

#[test]
fn a_turned_bone_is_named_once_for_all_that_hangs_from_it() {
    let found = finding("bone-setup", "arm-far", |fox| {
        add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 12.0)
    });
    assert!(
        (number(&found["fix"]["rotationDeg"]) + 12.0).abs() < 0.3,
        "{found}"
    );
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .starts_with("bone \"arm-far\" is turned 12° too far counter-clockwise")
    );
}

#[test]
fn several_faults_along_one_limb_are_each_named_with_their_own_amount() {
    let faults = [
        ("torso", 4.0),
        ("arm-near", -9.0),
        ("forearm-near", 14.0),
        ("head", -6.0),
    ];
    let report = Fixture::new().check(|fox| {
        faults.iter().for_each(|&(bone, degrees)| {
            add(&mut named(&mut fox["bones"], bone)["rotation"], degrees)
        });
    });
    let findings = list(&report["findings"]);
    assert_eq!(findings.len(), faults.len(), "{findings:#?}");
    for (bone, degrees) in faults {
        let found = findings
            .iter()
            .find(|one| one["bone"] == bone && one["code"] == "bone-setup");
        let fix = &found.unwrap_or_else(|| panic!("{bone} is not among {findings:#?}"))["fix"];
        assert!(
            (number(&fix["rotationDeg"]) + degrees).abs() < 0.3,
            "{bone}: {fix}"
        );
    }
}

#[test]
fn a_wrong_key_is_told_from_a_wrong_setup_pose() {
    let keys = json!([{"time": 0.25}, {"time": 0.5, "x": 9}, {"time": 0.75}]);
    let found = finding("bone-key", "eyes", |fox| {
        fox["animations"]["walk"]["bones"]["eyes"] = json!({"translate": keys})
    });
    assert_eq!(found["spans"], json!([{"set": "walk", "frames": [6]}]));
    assert!(
        (number(&found["fix"]["shift"][0]) + 9.0).abs() < 0.3,
        "{found}"
    );
}

/// An edit of the setup pose would mend twelve frames, and spoil the one that was right.
#[test]
fn slight_keys_in_all_frames_but_one_are_not_the_setup_pose() {
    let fixture = Fixture::new();
    let keyed = |fox: &mut Value, degrees: f64| {
        let key =
            |frame: f64, value| json!({"time": frame / 12.0, "value": value, "curve": "stepped"});
        fox["animations"]["walk"]["bones"]["forearm-near"]["rotate"] =
            json!([key(0.0, degrees), key(4.5, 0.0), key(5.5, degrees)]);
    };
    fixture.redraw("--max 192", |fox| keyed(fox, 0.0));
    let report = fixture.check(|fox| keyed(fox, 3.0));
    let found = only_finding(&report, "bone-key", "forearm-near");
    let frames = list(&found["spans"][0]["frames"]);
    assert!(frames.len() == 12 && !frames.contains(&json!(5)), "{found}");
}

#[test]
fn a_fault_behind_a_constraint_is_laid_on_its_target() {
    let found = finding("bone-setup", "step-near", |fox| {
        add(&mut named(&mut fox["bones"], "step-near")["x"], 14.0)
    });
    let [x, y] = [0, 1].map(|axis| number(&found["fix"]["shift"][axis]));
    assert!((x + 14.0).abs() < 0.3 && y.abs() < 0.3, "{found}");
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .ends_with("the constraint \"leg-near\" follows it"),
        "{found}"
    );
}

/// The report on a fox with a `fault`, against frames drawn with some `flags`. Both sides have the `shared` change.
fn against(shared: fn(&mut Value), flags: &str, fault: impl FnOnce(&mut Value)) -> Value {
    let fixture = Fixture::new();
    fixture.redraw(&format!("--stride 3 {flags}"), shared);
    fixture.check(|fox| {
        shared(fox);
        fault(fox);
    })
}

/// An additive copy of the head over it, so that neither can be told from the other by its own pixels.
fn glow(fox: &mut Value) {
    fox["skins"][0]["attachments"]["glow"] = json!({"head": attachment(fox, "head").clone()});
    let slot = json!({"name": "glow", "bone": "head", "attachment": "head", "blend": "additive", "color": "888888ff"});
    fox["slots"].as_array_mut().unwrap().push(slot);
}

#[test]
fn a_slot_that_is_off_beneath_a_glow_is_found_by_its_cure() {
    let report = against(glow, "", |fox| add(&mut attachment(fox, "head")["x"], 20.0));
    let found = only_finding(&report, "slot-placement", "head");
    let [x, y] = [0, 1].map(|axis| number(&found["fix"]["shift"][axis]));
    assert!((x + 20.0).abs() < 0.3 && y.abs() < 0.3, "{found}");
}

#[test]
fn a_slot_that_shows_only_through_a_glow_has_its_drift() {
    let report = against(glow, "", |fox| {
        add(
            &mut fox["skins"][0]["attachments"]["eyes"]["eyes-open"]["x"],
            12.0,
        )
    });
    let drift = number(&report["animations"][0]["worstDrift"]);
    let wanted = 12.0 * number(&report["viewport"]["scale"]);
    assert!((drift - wanted).abs() < 0.2, "{drift} for {wanted}");
}

#[test]
fn what_is_missing_beneath_a_glow_is_not_laid_on_the_glow() {
    let report = against(glow, "", |fox| {
        fox["skins"][0]["attachments"]["head"] = json!({})
    });
    assert_eq!(
        report["findings"][0]["code"], "part-missing",
        "{:#}",
        report["findings"]
    );
}

/// A line leaves no stain, and the glow over it owns all of its heat.
#[test]
fn a_thin_part_beneath_a_glow_is_named() {
    let whisker = |fox: &mut Value| {
        let bone = json!({"name": "whisker", "parent": "head", "x": 40, "scaleY": 0.03});
        fox["bones"].as_array_mut().unwrap().push(bone);
        fox["skins"][0]["attachments"]["whisker"] =
            json!({"letter": attachment(fox, "letter").clone()});
        let slot = json!({"name": "whisker", "bone": "whisker", "attachment": "letter", "color": "000000ff"});
        fox["slots"].as_array_mut().unwrap().push(slot);
        glow(fox);
    };
    let report = against(whisker, "", |fox| {
        add(&mut named(&mut fox["bones"], "whisker")["y"], 12.0)
    });
    let found = only_finding(&report, "bone-setup", "whisker");
    // Its pixels say little of a slide along it.
    let y = number(&found["fix"]["shift"][1]);
    assert!((y + 12.0).abs() < 0.5, "{found}");
}

#[test]
fn a_translucent_slot_that_shows_nothing_is_named() {
    let faint = |fox: &mut Value| named(&mut fox["slots"], "satchel")["color"] = json!("ffffff60");
    let report = against(faint, "", |fox| {
        named(&mut fox["slots"], "satchel")["attachment"] = Value::Null
    });
    only_finding(&report, "part-missing", "satchel");
}

#[test]
fn antialiasing_is_no_drift_and_hides_no_slight_fault() {
    let faithful = against(|_| {}, "--supersample 3", |_| {});
    assert!(
        number(&faithful["animations"][0]["meanMae"]) > 1.0,
        "the edges still differ"
    );
    assert!(
        number(&faithful["animations"][0]["worstDrift"]) < 0.05
            && list(&faithful["findings"]).is_empty()
    );

    let report = against(
        |_| {},
        "--supersample 2",
        |fox| add(&mut attachment(fox, "scarf")["x"], 1.5),
    );
    let found = only_finding(&report, "slot-placement", "scarf");
    assert!(
        (number(&found["fix"]["shift"][0]) + 1.5).abs() < 0.2,
        "{found}"
    );
}

#[test]
fn a_scaled_slot_is_told_from_its_bone() {
    let found = finding("slot-placement", "head", |fox| {
        attachment(fox, "head")["scaleX"] = json!(1.1);
        attachment(fox, "head")["scaleY"] = json!(1.1);
    });
    assert!(
        (number(&found["fix"]["scale"]) - 1.0 / 1.1).abs() < 0.005,
        "{found}"
    );
}

#[test]
fn a_squashed_bone_is_named_with_both_its_scales() {
    let found = finding("bone-setup", "head", |fox| {
        named(&mut fox["bones"], "head")["scaleX"] = json!(0.9);
        named(&mut fox["bones"], "head")["scaleY"] = json!(1.08);
    });
    let [x, y] = [0, 1].map(|axis| number(&found["fix"]["stretch"][axis]));
    assert!(
        (x - 1.0 / 0.9).abs() < 0.01 && (y - 1.0 / 1.08).abs() < 0.01,
        "{found}"
    );
}

#[test]
fn a_slot_that_shows_nothing_is_named() {
    finding("part-missing", "satchel", |fox| {
        named(&mut fox["slots"], "satchel")["attachment"] = Value::Null
    });
}

#[test]
fn a_part_that_the_rig_lacks_is_placed() {
    let fixture = Fixture::new();
    let whole = fixture.check(|_| {});
    let report = fixture.check(|fox| fox["skins"][0]["attachments"]["satchel"] = json!({}));
    let first = &report["findings"][0];
    let frames = list(&whole["animations"][0]["frames"]);
    assert_eq!(first["code"], "part-missing", "{first}");
    let frame = frames
        .iter()
        .find(|frame| frame["index"] == first["place"]["frame"])
        .unwrap();
    let satchel = &list(&frame["slots"])
        .iter()
        .find(|slot| slot["slot"] == "satchel")
        .unwrap()["candidate"];
    for (at, middle, size) in [("x", "cx", "width"), ("y", "cy", "height")] {
        assert!(
            (number(&first["place"][at]) - number(&satchel[middle])).abs()
                < number(&satchel[size]) / 2.0
        );
    }
}

#[test]
fn an_extra_slot_is_named() {
    finding("part-extra", "stray", |fox| {
        let mut copy = attachment(fox, "letter").clone();
        add(&mut copy["x"], -200.0);
        fox["skins"][0]["attachments"]["stray"] = json!({"letter": copy});
        fox["slots"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "stray", "bone": "hips", "attachment": "letter"}));
    });
}

#[test]
fn the_wrong_attachment_is_named() {
    let found = finding("wrong-attachment", "eyes", |fox| {
        named(&mut fox["slots"], "eyes")["attachment"] = json!("eyes-shut")
    });
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .contains("should show \"eyes-open\""),
        "{found}"
    );
}

#[test]
fn a_tint_of_a_few_levels_is_named_and_so_is_alpha_alone() {
    for (color, channel, factor) in [("f5ffffff", 0, 255.0 / 245.0), ("ffffffcc", 3, 1.25)] {
        let found = finding("tint", "head", |fox| {
            named(&mut fox["slots"], "head")["color"] = json!(color)
        });
        assert!(
            (number(&found["fix"]["tint"][channel]) - factor).abs() < 0.01,
            "{found}"
        );
    }
}

#[test]
fn a_wrong_draw_order_is_named() {
    let found = finding("draw-order", "satchel", |fox| {
        fox["slots"].as_array_mut().unwrap().swap(12, 13)
    });
    assert_eq!(found["otherSlot"], "coat");
}

/// The two flags do not overlap, and the clip cuts off all that it holds.
#[test]
fn a_slot_on_the_wrong_side_of_a_clip_is_a_wrong_draw_order() {
    let flags = |fox: &mut Value, order: [&str; 3]| {
        let outline = [900, 900, 910, 900, 900, 910];
        let flag = |y| json!({"path": "satchel", "x": -60, "y": y, "width": 60, "height": 60});
        let arts = json!({
            "window": {"type": "clipping", "end": "low", "vertexCount": 3, "vertices": outline},
            "high": flag(330),
            "low": flag(30),
        });
        for (depth, name) in order.into_iter().enumerate() {
            fox["skins"][0]["attachments"][name] = json!({ name: arts[name] });
            let slot = json!({"name": name, "bone": "root", "attachment": name});
            fox["slots"].as_array_mut().unwrap().insert(depth, slot);
        }
        // In half of the walk the clip holds nothing back, so the flag is not simply extra.
        let keys = json!([{"name": "window"}, {"time": 0.45}]);
        fox["animations"]["walk"]["slots"]["window"] = json!({ "attachment": keys });
    };
    let fixture = Fixture::new();
    fixture.redraw("--stride 2", |fox| flags(fox, ["window", "high", "low"]));
    let report = fixture.check(|fox| flags(fox, ["high", "window", "low"]));
    let found = only_finding(&report, "draw-order", "high");
    assert!(
        found["otherSlot"] == "window" && found["maeLeft"] == 0.0,
        "{found}"
    );
}

/// Only the far arm moves: by so many degrees, and so many seconds late.
fn wave(degrees: f64, delay: f64) -> impl FnOnce(&mut Value) {
    move |fox| {
        let keys = json!([{"time": delay}, {"time": 0.4 + delay, "value": degrees}, {"time": 0.8 + delay}, {"time": 1}]);
        fox["animations"]["walk"] = json!({"bones": {"arm-far": {"rotate": keys}}});
        fox["constraints"] = json!([]);
    }
}

/// The edges hold far more error than the delay does.
#[test]
fn antialiasing_does_not_hide_that_a_slight_motion_is_late() {
    let fixture = Fixture::new();
    fixture.redraw("--max 128 --supersample 4", wave(12.0, 0.0));
    let report = fixture.check(wave(12.0, 0.11));
    let findings = list(&report["findings"]);
    assert_eq!(
        Vec::from_iter(findings.iter().map(|one| &one["code"])),
        ["timing"]
    );
    assert!((number(&findings[0]["fix"]["seconds"]) + 0.11).abs() < 0.02);
}

#[test]
fn a_late_animation_is_one_finding() {
    let fixture = Fixture::new();
    fixture.redraw("--max 128", wave(70.0, 0.0));
    // The second is a frame and a half, so that nothing at all is left once it is undone.
    for delay in [0.11, 0.125] {
        let report = fixture.check(wave(70.0, delay));
        assert!((number(&report["animations"][0]["timeOffset"]) - delay).abs() < 1e-4);
        assert_eq!(
            Vec::from_iter(list(&report["findings"]).iter().map(|one| &one["code"])),
            ["timing"]
        );
    }
}

/// At 180° a second, a head that is 15° behind looks one frame late. The arms, which keep time, say that it is not.
#[test]
fn a_turned_bone_that_spins_steadily_is_not_called_late() {
    let fixture = Fixture::new();
    let spin = |fox: &mut Value| {
        let sway = json!({"rotate": [{}, {"time": 0.5, "value": 15}, {"time": 1}]});
        let head = json!({"rotate": [{}, {"time": 1, "value": 180}]});
        fox["animations"]["walk"] =
            json!({"bones": {"head": head, "arm-far": sway, "arm-near": sway}});
        fox["constraints"] = json!([]);
    };
    fixture.redraw("--max 128", spin);
    let report = fixture.check(|fox| {
        spin(fox);
        add(&mut named(&mut fox["bones"], "head")["rotation"], -15.0);
    });
    assert_eq!(number(&report["animations"][0]["timeOffset"]), 0.0);
    let found = &report["findings"][0];
    assert!(
        found["code"] == "bone-setup" && found["bone"] == "head",
        "{found}"
    );
    assert!(
        (number(&found["fix"]["rotationDeg"]) - 15.0).abs() < 0.3,
        "{found}"
    );
}

/// A few frames later the letter is gone, and its error with it.
#[test]
fn a_misplaced_flash_is_not_called_late() {
    let fixture = Fixture::new();
    let flash = |fox: &mut Value| {
        let keys = json!([{"name": "letter"}, {"time": 0.2}, {"time": 0.5}]);
        fox["animations"]["walk"] = json!({"slots": {"letter": {"attachment": keys}}});
        fox["constraints"] = json!([]);
        named(&mut fox["bones"], "letter")["scaleX"] = json!(2);
        named(&mut fox["bones"], "letter")["scaleY"] = json!(2);
    };
    fixture.redraw("--max 128", flash);
    let report = fixture.check(|fox| {
        flash(fox);
        add(&mut named(&mut fox["bones"], "letter")["y"], 60.0);
    });
    assert_eq!(number(&report["animations"][0]["timeOffset"]), 0.0);
    only_finding(&report, "bone-setup", "letter");
}

/// The letter stays where it was, so the rig as a whole has not moved.
#[test]
fn a_bone_that_carries_all_but_one_part_is_not_called_the_whole_rig() {
    let fixture = Fixture::new();
    let drop_letter = |fox: &mut Value| {
        fox["constraints"] = json!([]);
        let letter = named(&mut fox["bones"], "letter");
        letter["parent"] = json!("root");
        letter["x"] = json!(200);
        letter["y"] = json!(200);
    };
    fixture.redraw("--stride 3", drop_letter);
    let report = fixture.check(|fox| {
        drop_letter(fox);
        add(&mut named(&mut fox["bones"], "hips")["x"], 12.0);
    });
    only_finding(&report, "bone-setup", "hips");
}

#[test]
fn a_slot_that_is_far_off_is_found() {
    let found = finding("slot-placement", "letter", |fox| {
        add(&mut attachment(fox, "letter")["y"], -130.0)
    });
    assert!(
        (number(&found["fix"]["shift"][1]) - 130.0).abs() < 0.5,
        "{found}"
    );
}

#[test]
fn a_slot_that_cannot_be_placed_is_never_passed_over() {
    let fixture = Fixture::new();
    let report = fixture.check(|fox| attachment(fox, "letter")["scaleX"] = json!(3));
    assert!(
        list(&report["findings"])
            .iter()
            .any(|one| one["slot"] == "letter"),
        "{:#}",
        report["findings"]
    );
    fixture
        .run("check fox/changed.json --frames frames --gate")
        .exits(1);
}
