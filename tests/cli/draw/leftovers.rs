//! What no edit explains is told of once, with its slot if one is at fault, and gets no fix.

use rigfarm::report::check::{Finding, FindingCode};
use serde_json::{Value, json};

use super::edits::{check, only, redraw};
use super::{Fixture, add, attachment, list, named, number};

#[track_caller]
fn assert_told_of(findings: &[Finding], code: FindingCode, slot: &str) {
    let found = only(findings, code);
    assert_eq!(found.slot.as_deref(), Some(slot), "{found:#?}");
    assert!(
        found.place.is_some() && found.fix == Default::default(),
        "{found:#?}"
    );
}

#[test]
fn a_slot_with_other_art_is_one_finding() {
    let fixture = Fixture::new();
    for (slot, art) in [
        ("satchel", "letter"),
        ("coat", "tail"),
        ("ear-near", "boot"),
        ("tail", "scarf"),
        ("letter", "ear-far"),
    ] {
        let (findings, _) = check(&fixture, |fox| attachment(fox, slot)["path"] = art.into());
        assert_told_of(&findings, FindingCode::SlotUnplaced, slot);
    }
}

/// Most of the satchel's picture is where the frames have none, so the rig looks far better without it.
#[test]
fn other_art_is_not_called_extra() {
    let fixture = Fixture::new();
    let flag = |fox: &mut Value, width: f64| {
        let flag = json!({"path": "satchel", "x": -190, "y": 120, "width": width, "height": 70});
        fox["skins"][0]["attachments"]["flag"] = json!({ "flag": flag });
        let slot = json!({"name": "flag", "bone": "root", "attachment": "flag"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    };
    redraw(&fixture, |fox| {
        flag(fox, 22.0);
        attachment(fox, "flag")["color"] = json!("4060ffff");
        attachment(fox, "flag")["path"] = json!("eyes-open");
    });
    let (findings, _) = check(&fixture, |fox| flag(fox, 70.0));
    assert_told_of(&findings, FindingCode::SlotUnplaced, "flag");
}

/// Moves each vertex of the tail sideways, by some units that depend on its u and v.
fn reshape_tail(fox: &mut Value, by: impl Fn(f64, f64) -> f64) {
    let tail = attachment(fox, "tail");
    let uvs = tail["uvs"].as_array().unwrap().clone();
    let mut at = 0;
    // Each vertex is a count of bones, and for each the bone, x, y and a weight.
    for uv in uvs.chunks(2) {
        let units = by(number(&uv[0]), number(&uv[1]));
        let bones = number(&tail["vertices"][at]) as usize;
        for bone in 0..bones {
            add(&mut tail["vertices"][at + 4 * bone + 3], units);
        }
        at += 1 + 4 * bones;
    }
}

/// Widens the tail by up to `most` units on each side, about a share `along` of its length.
fn bulge_tail(fox: &mut Value, most: f64, along: f64) {
    let nearness = |u: f64| (1.0 - 4.0 * (u - along).abs()).max(0.0);
    reshape_tail(fox, |u, v| 2.0 * most * nearness(u) * (v - 0.5));
}

/// Moving the tail's four bones would take much of the error away.
#[test]
fn the_bones_of_a_misshapen_mesh_are_not_blamed() {
    let (findings, _) = check(&Fixture::new(), |fox| {
        reshape_tail(fox, |u, _| -15.0 * (1.0 - 3.0 * u).max(0.0));
        reshape_tail(fox, |u, v| {
            28.0 * (1.0 - 5.0 * (u - 0.7).abs()).max(0.0) * (v - 0.5)
        });
    });
    assert_told_of(&findings, FindingCode::MeshShape, "tail");
}

#[test]
fn a_misshapen_mesh_hides_no_fault_elsewhere() {
    let (findings, _) = check(&Fixture::new(), |fox| {
        bulge_tail(fox, 30.0, 0.4);
        add(&mut named(&mut fox["bones"], "arm-near")["rotation"], 8.0);
    });
    let names_the_arm = |one: &Finding| one.bone.as_deref() == Some("arm-near");
    assert!(findings.iter().any(names_the_arm), "{findings:#?}");
}

/// Its edges are about a pixel out, which makes no stain.
#[test]
fn a_mesh_that_bulges_slightly_is_named() {
    let (findings, _) = check(&Fixture::new(), |fox| bulge_tail(fox, 4.0, 0.4));
    assert_told_of(&findings, FindingCode::MeshShape, "tail");
}

#[test]
fn a_mesh_that_bulges_is_one_finding() {
    let fixture = Fixture::new();
    for (most, along) in [(30.0, 0.4), (40.0, 0.4), (120.0, 0.4), (60.0, 0.7)] {
        let (findings, _) = check(&fixture, |fox| bulge_tail(fox, most, along));
        assert_told_of(&findings, FindingCode::MeshShape, "tail");
    }
}

/// A patch that never shows would fill most of the hole, but has none of the detail.
#[test]
fn no_hidden_part_is_brought_out_to_fill_a_hole() {
    let fixture = Fixture::new();
    let patch = |fox: &mut Value, name: &str, place: usize, y: f64| {
        let art = json!({"path": "satchel", "x": 45, "y": y, "width": 50, "height": 50});
        fox["skins"][0]["attachments"][name] = json!({ name: art });
        let bone = named(&mut fox["slots"], "coat")["bone"].clone();
        let slot = json!({"name": name, "bone": bone, "attachment": name});
        fox["slots"].as_array_mut().unwrap().insert(place, slot);
    };
    redraw(&fixture, |fox| {
        patch(fox, "lining", 0, 0.0);
        patch(fox, "parcel", 0, -120.0);
        patch(fox, "stamp", 1, -120.0);
        let stamp = attachment(fox, "stamp");
        stamp["color"] = json!("000000ff");
        stamp["width"] = json!(36);
        stamp["height"] = json!(36);
    });
    let (findings, _) = check(&fixture, |fox| patch(fox, "lining", 0, 0.0));
    only(&findings, FindingCode::PartMissing);
}

/// In the frames a clip cuts off the top of the fox's head.
#[test]
fn a_clip_that_the_rig_lacks_is_one_finding_with_the_slots_that_it_cuts() {
    let fixture = Fixture::new();
    redraw(&fixture, |fox| {
        let outline = [-400, -400, 30, -400, 30, 400, -400, 400];
        let clip =
            json!({"type": "clipping", "end": "eyes", "vertexCount": 4, "vertices": outline});
        fox["skins"][0]["attachments"]["window"] = json!({"window": clip});
        let slots = fox["slots"].as_array_mut().unwrap();
        let head = slots
            .iter()
            .position(|slot| slot["name"] == "head")
            .unwrap();
        slots.insert(
            head,
            json!({"name": "window", "bone": "head", "attachment": "window"}),
        );
    });
    let (findings, _) = check(&fixture, |_| {});
    let found = only(&findings, FindingCode::ClipMissing);
    assert_eq!(found.slot.as_deref(), Some("head"), "{found:#?}");
    assert!(
        found.place.is_some() && found.fix == Default::default(),
        "{found:#?}"
    );
}

/// The satchel could be laid over the hole that its twin leaves, but it is right where it is.
#[test]
fn no_part_is_moved_to_stand_in_for_one_that_the_rig_lacks() {
    let fixture = Fixture::new();
    let twin = |fox: &mut Value| {
        let mut copy = attachment(fox, "satchel").clone();
        add(&mut copy["x"], -25.0);
        fox["skins"][0]["attachments"]["twin"] = json!({"satchel": copy});
        let bone = named(&mut fox["slots"], "satchel")["bone"].clone();
        let slot = json!({"name": "twin", "bone": bone, "attachment": "satchel"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    };
    redraw(&fixture, twin);
    let (findings, _) = check(&fixture, |_| {});
    let is_missing = |one: &Finding| one.code == FindingCode::PartMissing && one.place.is_some();
    assert!(
        !findings.is_empty() && findings.iter().all(is_missing),
        "{findings:#?}"
    );
}

/// Each puff is faint, so one that moves to fill the gap adds little error where it stood.
#[test]
fn no_faint_look_alike_is_moved_to_stand_in() {
    let fixture = Fixture::new();
    let puffs = |fox: &mut Value, count: usize| {
        let all = [(-150, 70.0, 0), (-144, 72.0, 0), (-180, 76.0, 8)];
        for (depth, (x, side, degrees)) in all.into_iter().take(count).enumerate() {
            let name = format!("puff-{depth}");
            let art = json!({"path": "shadow", "x": x, "y": 330, "width": 1.5 * side, "height": side, "rotation": degrees});
            fox["skins"][0]["attachments"][&name] = json!({ &name: art });
            let slot = json!({"name": name, "bone": "root", "attachment": name});
            fox["slots"].as_array_mut().unwrap().insert(depth, slot);
        }
    };
    fixture.redraw("--stride 3", |fox| puffs(fox, 3));
    let (findings, _) = check(&fixture, |fox| puffs(fox, 2));
    only(&findings, FindingCode::PartMissing);
}

/// Little of the far thigh shows, so little error speaks against growing it to fill the hole that its twin leaves.
#[test]
fn no_part_that_is_right_to_the_level_is_moved() {
    let fixture = Fixture::new();
    fixture.redraw("--stride 3", |fox| {
        let mut twin = fox["skins"][0]["attachments"]["thigh-far"]["thigh"].clone();
        twin["scaleX"] = json!(1.4);
        twin["scaleY"] = json!(1.4);
        fox["skins"][0]["attachments"]["twin"] = json!({"thigh": twin});
        let slots = fox["slots"].as_array_mut().unwrap();
        let depth = slots.iter().position(|slot| slot["name"] == "thigh-far");
        let slot = json!({"name": "twin", "bone": "thigh-far", "attachment": "thigh"});
        slots.insert(depth.unwrap(), slot);
    });
    let (findings, _) = check(&fixture, |_| {});
    let is_missing = |one: &Finding| one.code == FindingCode::PartMissing;
    assert!(
        !findings.is_empty() && findings.iter().all(is_missing),
        "{findings:#?}"
    );
}

/// Each would fit better if it moved to cover a cape behind it, or to hide from a badge in front.
#[test]
fn parts_beside_one_that_the_rig_lacks_have_no_drift() {
    let fixture = Fixture::new();
    for (art, side, depth) in [("coat", 150, 1), ("head", 150, 1), ("head", 60, 22)] {
        fixture.redraw("--stride 3", |fox| {
            let region = json!({"path": art, "x": 40, "width": side, "height": side});
            fox["skins"][0]["attachments"]["added"] = json!({ "added": region });
            let slot = json!({"name": "added", "bone": "torso", "attachment": "added"});
            fox["slots"].as_array_mut().unwrap().insert(depth, slot);
        });
        let report = fixture.check(|_| {});
        assert_eq!(report["findings"][0]["code"], "part-missing");
        for frame in list(&report["animations"][0]["frames"]) {
            for slot in list(&frame["slots"]) {
                assert!(number(&slot["drift"]) < 0.05, "{art} {side}: {slot:#}");
            }
        }
    }
}

#[test]
fn a_missing_line_one_pixel_wide_is_told_of() {
    let fixture = Fixture::new();
    redraw(&fixture, |fox| {
        let mut line = attachment(fox, "satchel").clone();
        add(&mut line["x"], -160.0);
        line["scaleX"] = json!(0.04);
        line["scaleY"] = json!(3);
        line["color"] = json!("000000ff");
        fox["skins"][0]["attachments"]["string"] = json!({"satchel": line});
        let slot = json!({"name": "string", "bone": "hips", "attachment": "satchel"});
        fox["slots"].as_array_mut().unwrap().push(slot);
    });
    let (findings, _) = check(&fixture, |_| {});
    let found = only(&findings, FindingCode::PartMissing);
    assert!(found.message.starts_with("something thin"), "{found:#?}");
}
