//! A finding's edit, made as the report gives it, mends the rig. These call the library, in this process.

use rigfarm::report::check::{Finding, FindingCode};
use rigfarm::{CheckOptions, Rig};
use serde_json::{Value, json};

use super::{Fixture, add, attachment, list, named, number, without_springs};

/// The findings on a changed fox, and its mean MAE.
pub(super) fn check(fixture: &Fixture, change: impl FnOnce(&mut Value)) -> (Vec<Finding>, f64) {
    fixture.change(change);
    let rig = Rig::open(fixture.path("fox/changed.json")).unwrap();
    let report = rigfarm::check(&rig, fixture.path("frames"), &CheckOptions::default()).unwrap();
    (report.findings.clone(), report.mean_mae())
}

/// Frames of the whole walk of a changed fox.
pub(super) fn redraw(fixture: &Fixture, change: impl FnOnce(&mut Value)) {
    fixture.redraw("--max 192", change);
}

#[track_caller]
pub(super) fn only(findings: &[Finding], code: FindingCode) -> &Finding {
    assert_eq!(
        Vec::from_iter(findings.iter().map(|one| one.code)),
        [code],
        "{findings:#?}"
    );
    &findings[0]
}

#[test]
fn a_turn_of_any_size_is_one_finding_that_leaves_nothing() {
    let fixture = Fixture::new();
    for degrees in [70.0, -125.0, 180.0] {
        let (findings, _) = check(&fixture, |fox| {
            add(
                &mut named(&mut fox["bones"], "arm-far")["rotation"],
                degrees,
            )
        });
        let found = only(&findings, FindingCode::BoneSetup);
        let left = (found.fix.rotation_deg.unwrap() + degrees + 180.0).rem_euclid(360.0) - 180.0;
        assert!(
            found.bone.as_deref() == Some("arm-far") && left.abs() < 0.3,
            "{found:#?}"
        );
        assert!(found.mae_left.unwrap() < 0.1, "{found:#?}");
    }
}

/// All goes with them but the targets of the legs, so a box of another size and place matches most of the fox.
#[test]
fn a_fault_in_the_hips_is_not_taken_for_a_move_of_the_whole_rig() {
    let fixture = Fixture::new();
    let unshadowed =
        |fox: &mut Value| named(&mut fox["slots"], "shadow")["attachment"] = Value::Null;
    fixture.redraw("--stride 3", unshadowed);
    for (y, scale) in [(25.0, 1.0), (0.0, 1.1)] {
        let (findings, _) = check(&fixture, |fox| {
            unshadowed(fox);
            let hips = named(&mut fox["bones"], "hips");
            add(&mut hips["y"], y);
            hips["scaleX"] = scale.into();
            hips["scaleY"] = scale.into();
        });
        let found = only(&findings, FindingCode::BoneSetup);
        let y_left = y + found.fix.shift.unwrap_or_default()[1];
        let scale_left = scale * found.fix.scale.unwrap_or(1.0);
        assert_eq!(found.bone.as_deref(), Some("hips"));
        assert!(
            y_left.abs() < 0.3 && (scale_left - 1.0).abs() < 0.003,
            "{found:#?}"
        );
    }
}

#[test]
fn a_bone_that_pulls_a_mesh_far_out_is_named() {
    let fixture = Fixture::new();
    fixture.redraw("--stride 3", without_springs);
    let (findings, _) = check(&fixture, |fox| {
        without_springs(fox);
        add(&mut named(&mut fox["bones"], "scarf-2")["y"], -80.0);
    });
    let found = only(&findings, FindingCode::BoneSetup);
    let [x, y] = found.fix.shift.unwrap();
    assert_eq!(found.bone.as_deref(), Some("scarf-2"));
    assert!(x.abs() < 0.5 && (y - 80.0).abs() < 0.5, "{found:#?}");
}

/// In the rig a quill lies wholly behind the head. In the frames its tip shows, far from its joint.
#[test]
fn a_hidden_part_that_should_peep_out_is_turned() {
    let fixture = Fixture::new();
    let quill = |fox: &mut Value, degrees: f64| {
        without_springs(fox);
        let bone =
            json!({"name": "quill", "parent": "head", "x": -20, "y": -12, "rotation": degrees});
        fox["bones"].as_array_mut().unwrap().push(bone);
        let art = json!({"path": "tail", "x": 100, "width": 150, "height": 50});
        fox["skins"][0]["attachments"]["quill"] = json!({ "quill": art });
        let slot = json!({"name": "quill", "bone": "quill", "attachment": "quill"});
        fox["slots"].as_array_mut().unwrap().insert(0, slot);
    };
    for degrees in [46.0, -35.0] {
        fixture.redraw("--stride 3", |fox| quill(fox, degrees));
        let (findings, _) = check(&fixture, |fox| quill(fox, 0.0));
        let found = only(&findings, FindingCode::BoneSetup);
        assert_eq!(found.bone.as_deref(), Some("quill"));
        assert!(
            (found.fix.rotation_deg.unwrap() - degrees).abs() < 0.3,
            "{found:#?}"
        );
    }
}

/// In the frames a pin lies wholly behind the head, so leaving it out would mend them too.
#[test]
fn a_part_that_peeps_out_is_moved_back_and_not_called_extra() {
    let fixture = Fixture::new();
    let pin = |fox: &mut Value, y: f64| {
        let art = json!({"path": "satchel", "x": 85, "y": y, "width": 50, "height": 50});
        fox["skins"][0]["attachments"]["pin"] = json!({ "pin": art });
        let slot = json!({"name": "pin", "bone": "head", "attachment": "pin"});
        fox["slots"].as_array_mut().unwrap().insert(0, slot);
    };
    fixture.redraw("--stride 3", |fox| pin(fox, 38.0));
    let (findings, _) = check(&fixture, |fox| pin(fox, 66.0));
    let found = only(&findings, FindingCode::SlotPlacement);
    assert_eq!(found.slot.as_deref(), Some("pin"));
    assert!(found.mae_left.unwrap() < 0.01, "{found:#?}");
}

/// Against antialiased frames, a faint copy does as well on top of its twin as left out.
#[test]
fn a_part_that_nothing_covers_is_extra_and_not_moved_onto_its_twin() {
    let fixture = Fixture::new();
    fixture.redraw("--stride 3 --supersample 4", |_| {});
    let (findings, _) = check(&fixture, |fox| {
        let art = json!({"x": 2, "y": -29, "width": 228, "height": 30});
        fox["skins"][0]["attachments"]["stray"] = json!({ "shadow": art });
        let slot = json!({"name": "stray", "bone": "root", "attachment": "shadow"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    });
    let found = only(&findings, FindingCode::PartExtra);
    assert_eq!(found.slot.as_deref(), Some("stray"));
}

#[test]
fn a_bone_of_a_fifth_of_its_size_is_named() {
    let fixture = Fixture::new();
    fixture.redraw("--stride 3", without_springs);
    let (findings, _) = check(&fixture, |fox| {
        without_springs(fox);
        let torso = named(&mut fox["bones"], "torso");
        torso["scaleX"] = json!(0.2);
        torso["scaleY"] = json!(0.2);
    });
    let found = only(&findings, FindingCode::BoneSetup);
    assert_eq!(found.bone.as_deref(), Some("torso"));
    assert!((found.fix.scale.unwrap() - 5.0).abs() < 0.02, "{found:#?}");
}

#[test]
fn a_turn_is_followed_through_each_way_of_inheriting() {
    let fixture = Fixture::new();
    for mode in [
        "onlyTranslation",
        "noRotationOrReflection",
        "noScale",
        "noScaleOrReflection",
    ] {
        let inherit =
            |fox: &mut Value| named(&mut fox["bones"], "forearm-far")["inherit"] = json!(mode);
        redraw(&fixture, inherit);
        let (findings, _) = check(&fixture, |fox| {
            inherit(fox);
            add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 12.0);
        });
        let found = only(&findings, FindingCode::BoneSetup);
        assert_eq!(found.bone.as_deref(), Some("arm-far"), "{mode}");
        assert!(
            (found.fix.rotation_deg.unwrap() + 12.0).abs() < 0.3,
            "{mode}: {found:#?}"
        );
    }
}

#[test]
fn a_wrong_speed_gets_a_key_for_each_frame() {
    let fixture = Fixture::new();
    let swing = |degrees: f64| {
        move |fox: &mut Value| {
            fox["animations"]["walk"]["bones"]["arm-near"] =
                json!({"rotate": [{}, {"time": 1, "value": degrees}]})
        }
    };
    redraw(&fixture, swing(60.0));
    let (findings, _) = check(&fixture, swing(21.0));
    let found = only(&findings, FindingCode::BoneKey);
    assert!(
        found.message.contains("up to 39°") && found.message.contains("in frame 12, add 39.0"),
        "{}",
        found.message
    );
    assert_eq!(found.fix.keys.len(), 13);
    for key in &found.fix.keys {
        let value = key.values.as_ref().unwrap().rotation[0];
        assert!(
            key.animation.as_deref() == Some("walk") && (value - 60.0 * key.time).abs() < 0.5,
            "{key:#?}"
        );
    }
}

#[test]
fn the_mae_that_a_finding_promises_is_what_its_edit_leaves() {
    let fixture = Fixture::new();
    let faults = |fox: &mut Value| {
        add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 20.0);
        add(&mut named(&mut fox["bones"], "arm-near")["rotation"], -15.0);
    };
    let (findings, _) = check(&fixture, faults);
    assert_eq!(findings.len(), 2, "{findings:#?}");
    let first = &findings[0];
    let (_, mae) = check(&fixture, |fox| {
        faults(fox);
        add(
            &mut named(&mut fox["bones"], first.bone.as_ref().unwrap())["rotation"],
            first.fix.rotation_deg.unwrap(),
        );
    });
    assert!(
        mae > 1.0 && (mae - first.mae_left.unwrap()).abs() < 0.01,
        "{mae}: {first:#?}"
    );
}

/// Hangs the near forearm on a spring.
fn limp(fox: &mut Value) {
    let spring = json!({
        "type": "physics", "name": "limp", "bone": "forearm-near",
        "rotate": 1, "inertia": 0.9, "strength": 30, "gravity": 20,
    });
    fox["constraints"].as_array_mut().unwrap().push(spring);
}

/// The one finding on a limp fox with `wrong` keys for a bone has keys that leave what it promises, which is little.
#[track_caller]
fn assert_keys_mend(fixture: &Fixture, bone: &str, wrong: Value) {
    let keyed = |keys: Value| {
        move |fox: &mut Value| {
            limp(fox);
            fox["animations"]["walk"]["bones"][bone]["rotate"] = keys;
        }
    };
    let (findings, before) = check(fixture, keyed(wrong));
    let found = only(&findings, FindingCode::BoneKey);
    assert_eq!(found.bone.as_deref(), Some(bone));
    let keys =
        found.fix.keys.iter().map(
            |key| json!({ "time": key.time, "value": key.values.as_ref().unwrap().rotation[0] }),
        );
    let (_, after) = check(fixture, keyed(keys.collect()));
    assert!(
        after < 0.02 * before && (after - found.mae_left.unwrap()).abs() < 0.01,
        "{before} to {after}: {found:#?}"
    );
}

#[test]
fn springs_swing_anew_with_the_keys_of_a_finding() {
    let fixture = Fixture::new();
    redraw(&fixture, limp);
    for [first, second, third] in [
        [10, -45, 40],
        [-10, -45, 40],
        [-10, -30, -25],
        [10, -60, 60],
        [-10, 54, 46],
        [10, 47, 57],
    ] {
        let wrong = json!([
            { "value": first },
            { "time": 0.3, "value": second },
            { "time": 0.7, "value": third },
        ]);
        assert_keys_mend(&fixture, "arm-near", wrong);
    }
}

#[test]
fn wrong_keys_on_a_sprung_bone_itself_are_mended() {
    let fixture = Fixture::new();
    redraw(&fixture, limp);
    let wrong =
        json!([{ "value": 10 }, { "time": 0.3, "value": -25 }, { "time": 0.7, "value": 30 }]);
    assert_keys_mend(&fixture, "forearm-near", wrong);
}

#[test]
fn springs_swing_anew_with_an_edit_of_the_setup_pose() {
    let fixture = Fixture::new();
    redraw(&fixture, limp);
    let turned = |degrees: f64| {
        move |fox: &mut Value| {
            limp(fox);
            add(
                &mut named(&mut fox["bones"], "arm-near")["rotation"],
                degrees,
            );
        }
    };
    let (findings, _) = check(&fixture, turned(25.0));
    let found = only(&findings, FindingCode::BoneSetup);
    let (_, mae) = check(&fixture, turned(25.0 + found.fix.rotation_deg.unwrap()));
    assert!(
        mae < 0.2 && (mae - found.mae_left.unwrap()).abs() < 0.01,
        "{mae}: {found:#?}"
    );
}

#[test]
fn a_turn_of_a_sprung_bone_itself_is_an_edit_of_the_setup_pose() {
    let fixture = Fixture::new();
    redraw(&fixture, limp);
    for degrees in [-30.0, 18.0] {
        let (findings, _) = check(&fixture, |fox| {
            limp(fox);
            add(
                &mut named(&mut fox["bones"], "forearm-near")["rotation"],
                degrees,
            );
        });
        let found = only(&findings, FindingCode::BoneSetup);
        let left = found.fix.rotation_deg.unwrap() + degrees;
        assert!(
            found.bone.as_deref() == Some("forearm-near") && left.abs() < 0.5,
            "{found:#?}"
        );
    }
}

#[test]
fn shear_and_a_mirror_image_have_their_amounts() {
    let fixture = Fixture::new();
    let (findings, _) = check(&fixture, |fox| {
        named(&mut fox["bones"], "head")["shearY"] = json!(14)
    });
    let [x, y] = only(&findings, FindingCode::BoneSetup).fix.shear.unwrap();
    assert!(x == 0.0 && (y + 14.0).abs() < 0.3, "{findings:#?}");

    let (findings, _) = check(&fixture, |fox| {
        attachment(fox, "satchel")["scaleX"] = json!(-1)
    });
    let fix = &only(&findings, FindingCode::SlotPlacement).fix;
    let [x, y] = fix.stretch.unwrap();
    assert!(
        (x + 1.0).abs() < 0.01 && (y - 1.0).abs() < 0.01 && fix.attachments == ["satchel"],
        "{findings:#?}"
    );
}

#[test]
fn the_attachment_to_show_and_the_move_in_the_draw_order_are_fields() {
    let fixture = Fixture::new();
    let (findings, _) = check(&fixture, |fox| {
        named(&mut fox["slots"], "eyes")["attachment"] = json!("eyes-shut")
    });
    let shown = only(&findings, FindingCode::WrongAttachment)
        .fix
        .show
        .as_ref()
        .unwrap();
    assert_eq!(shown.attachment.as_deref(), Some("eyes-open"));

    let (findings, _) = check(&fixture, |fox| {
        fox["slots"].as_array_mut().unwrap().swap(12, 13)
    });
    let order = only(&findings, FindingCode::DrawOrder)
        .fix
        .order
        .as_ref()
        .unwrap();
    let pair = if order.in_front {
        [&order.slot, &order.beside]
    } else {
        [&order.beside, &order.slot]
    };
    assert_eq!(pair, ["satchel", "coat"]);
}

#[test]
fn a_limb_beyond_the_trackers_reach_has_its_drift_and_hides_no_other() {
    let fixture = Fixture::new();
    let report = fixture.check(|fox| {
        add(&mut named(&mut fox["bones"], "head")["y"], -190.0);
        add(&mut attachment(fox, "satchel")["x"], 4.0);
    });
    for frame in list(&report["animations"][0]["frames"]) {
        for (name, units) in [("head", 190.0), ("satchel", 4.0), ("boot-far", 0.0)] {
            let slot = list(&frame["slots"]).iter().find(|one| one["slot"] == name);
            let drift = number(&slot.unwrap()["drift"]);
            let wanted = units * fixture.scale();
            assert!((drift - wanted).abs() < 0.2, "{name}: {drift} for {wanted}");
        }
    }
    let findings = list(&report["findings"]);
    let codes = Vec::from_iter(findings.iter().map(|one| &one["code"]));
    assert_eq!(codes, ["bone-setup", "slot-placement"]);
}

#[test]
fn a_speck_is_a_finding_only_if_it_is_more_than_an_edges_rounding() {
    let fixture = Fixture::new();
    let side = 1.5 / fixture.scale();
    let add_speck = |fox: &mut Value| {
        let mut speck = attachment(fox, "satchel").clone();
        speck["path"] = "satchel".into();
        speck["width"] = side.into();
        speck["height"] = side.into();
        fox["skins"][0]["attachments"]["speck"] = json!({ "speck": speck });
        let slot = json!({"name": "speck", "bone": "head", "attachment": "speck"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    };
    let (findings, _) = check(&fixture, add_speck);
    assert_eq!(
        only(&findings, FindingCode::PartExtra).slot.as_deref(),
        Some("speck")
    );
    fixture
        .run("render fox --animation walk --range 3 --no-sheets --out frames")
        .exits(0);
    let (findings, mae) = check(&fixture, add_speck);
    assert!(mae > 0.0 && findings.is_empty(), "{mae}: {findings:#?}");
}

/// A plain bar that slides along itself changes only at its ends, which is too little for its own pixels to place it.
#[test]
fn a_featureless_part_has_the_drift_that_its_finding_gives() {
    let fixture = Fixture::new();
    let bar = |fox: &mut Value| {
        let mut bar = attachment(fox, "satchel").clone();
        add(&mut bar["x"], -160.0);
        bar["scaleX"] = json!(0.1);
        bar["rotation"] = json!(0);
        bar["color"] = json!("00000030");
        fox["skins"][0]["attachments"]["bar"] = json!({"satchel": bar});
        let slot = json!({"name": "bar", "bone": "hips", "attachment": "satchel"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    };
    redraw(&fixture, bar);
    let report = fixture.check(|fox| {
        bar(fox);
        let moved = &mut fox["skins"][0]["attachments"]["bar"]["satchel"];
        add(&mut moved["y"], 8.0);
    });
    assert_eq!(report["findings"][0]["slot"], "bar");
    let wanted = 8.0 * number(&report["viewport"]["scale"]);
    for frame in list(&report["animations"][0]["frames"]) {
        let drift = number(&frame["worstDrift"]);
        assert!((drift - wanted).abs() < 0.3, "{drift} for {wanted}");
    }
}

/// Four levels off the background, it gains too little for an edit of its own, and fits cleanly where the head's puts it.
#[test]
fn a_pale_part_has_its_own_drift_beside_other_faults() {
    let fixture = Fixture::new();
    let haze = |fox: &mut Value| {
        let mut copy = attachment(fox, "head").clone();
        add(&mut copy["y"], 170.0);
        copy["scaleX"] = json!(0.5);
        copy["scaleY"] = json!(0.5);
        fox["skins"][0]["attachments"]["haze"] = json!({"head": copy});
        let slot = json!({"name": "haze", "bone": "head", "attachment": "head", "color": "e4e4e4ff", "dark": "e4e4e4"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    };
    fixture.redraw("--stride 3", haze);
    let report = fixture.check(|fox| {
        haze(fox);
        add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 20.0);
        add(&mut named(&mut fox["bones"], "head")["x"], 6.0);
        add(
            &mut fox["skins"][0]["attachments"]["haze"]["head"]["x"],
            1.5,
        );
    });
    // The head is turned only a few degrees from its parent, so the two shifts add up.
    let wanted = 7.5 * fixture.scale();
    for frame in list(&report["animations"][0]["frames"]) {
        let slot = list(&frame["slots"])
            .iter()
            .find(|one| one["slot"] == "haze");
        let drift = number(&slot.unwrap()["drift"]);
        assert!((drift - wanted).abs() < 0.1, "{drift} for {wanted}");
    }
}

#[test]
fn one_wrong_attachment_is_mended_without_the_others_of_its_slot() {
    let fixture = Fixture::new();
    let swap = |fox: &mut Value| {
        let mut other = attachment(fox, "head").clone();
        other["path"] = json!("head");
        fox["skins"][0]["attachments"]["satchel"]["parcel"] = other;
        let keys = json!([{"time": 0.7, "name": "parcel"}]);
        fox["animations"]["walk"]["slots"]["satchel"] = json!({"attachment": keys});
    };
    redraw(&fixture, swap);
    for (name, scale) in [("satchel", 1.3), ("parcel", 0.8)] {
        let (findings, _) = check(&fixture, |fox| {
            swap(fox);
            let wrong = &mut fox["skins"][0]["attachments"]["satchel"][name];
            wrong["scaleX"] = json!(scale);
            wrong["scaleY"] = json!(scale);
        });
        let fix = &only(&findings, FindingCode::SlotPlacement).fix;
        let left = fix.scale.unwrap() * scale;
        assert!(
            fix.attachments == [name] && (left - 1.0).abs() < 0.01,
            "{findings:#?}"
        );
    }
}
