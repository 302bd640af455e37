//! What belongs to no animation of a Spine skeleton.

use rigfarm_compare::{Action, Change, Fingerprint, Nature, Rig};
use serde_json::{Value, json};

use crate::skeleton::{between, edited, hero, hero_with, list, load, parts, remove};
use crate::{assert_same, only, sentences};

#[test]
fn a_change_names_its_object_property_place_and_values() {
    let change = only(edited(|json| json["bones"][1]["x"] = json!(5.1)));
    let written = json!({
        "object": {"kind": "bone", "name": "arm"},
        "property": "x",
        "action": "changed",
        "place": {"animation": null},
        "old": 5,
        "new": 5.1,
        "amount": 0.1,
        "nature": "movement",
    });
    assert_eq!(serde_json::to_value(&change).unwrap(), written);
    assert_eq!(serde_json::from_value::<Change>(written).unwrap(), change);
}

#[test]
fn the_least_step_of_a_float_is_a_change() {
    only(edited(|json| {
        json["bones"][1]["x"] = json!(5_f32.next_up())
    }));
}

#[test]
fn editor_fields_and_written_defaults_are_no_change() {
    assert_same(edited(|json| {
        json["skeleton"] = json!({"spine": "4.3.40", "hash": "two", "images": "./art", "fps": 60, "width": 9, "height": 9});
        json["bones"][0] =
            json!({"name": "root", "color": "123456ff", "icon": "star", "scaleX": 1, "shearY": 0});
        json["slots"][0]["visible"] = json!(false);
        json["slots"][0]["color"] = json!("ffffffff");
        parts(json)["arm"]["arm"]["edges"] = json!([0, 2, 2, 4]);
        parts(json)["arm"]["arm"]["width"] = json!(12);
        parts(json)["hurt"]["box"]["color"] = json!("ff0000ff");
    }));
}

#[test]
fn reordered_maps_skins_and_sibling_bones_are_no_change() {
    fn reverse_maps(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                *fields = std::mem::take(fields).into_iter().rev().collect();
                fields.values_mut().for_each(reverse_maps);
            }
            Value::Array(items) => items.iter_mut().for_each(reverse_maps),
            _ => {}
        }
    }
    assert_same(edited(|json| {
        reverse_maps(json);
        list(&mut json["skins"]).swap(1, 2);
        list(&mut json["bones"]).swap(1, 2);
    }));
}

#[test]
fn what_no_picture_shows_is_found_and_cannot_be_excused() {
    type Edit = fn(&mut Value);
    let edits: [(Edit, &str); 7] = [
        (
            |json| json["bones"][3]["x"] = json!(8),
            r#"bone "socket": x 7 → 8 in the setup pose"#,
        ),
        (
            |json| _ = list(&mut json["bones"]).pop(),
            r#"bone "socket" was removed"#,
        ),
        (
            |json| parts(json)["hurt"]["box"]["vertices"][2] = json!(90),
            r#"box "box" of slot "hurt": vertices at 1: [40, 0] → [90, 0] (1 of 3 vertices)"#,
        ),
        (
            |json| parts(json)["hurt"]["muzzle"]["x"] = json!(-30),
            r#"point "muzzle" of slot "hurt": x 30 → -30"#,
        ),
        (
            |json| parts(json)["body"]["spare"]["x"] = json!(1),
            r#"attachment "spare" of slot "body": x 0 → 1"#,
        ),
        (
            |json| _ = remove(&mut parts(json)["body"], "spare"),
            r#"attachment "spare" of slot "body" was removed"#,
        ),
        (
            |json| json["events"]["shout"]["string"] = json!("ho"),
            r#"event "shout": string "ha" → "ho""#,
        ),
    ];
    for (edit, sentence) in edits {
        let change = only(edited(edit));
        assert_eq!(change.to_string(), sentence);
        assert!(!change.nature.is_gradual(), "{sentence}");
    }
}

#[test]
fn what_steers_a_drawn_bone_is_movement() {
    let target = only(edited(|json| json["bones"][2]["y"] = json!(1)));
    assert_eq!(target.nature, Nature::Movement);
    let mix = only(edited(|json| json["constraints"][0]["mix"] = json!(0.5)));
    assert_eq!(mix.to_string(), r#"IK constraint "reach": mix 0 → 0.5"#);
    assert_eq!(mix.nature, Nature::Movement);
}

#[test]
fn a_tint_is_gradual_but_vanishing_is_not() {
    let tinted = only(edited(|json| json["slots"][0]["color"] = json!("ccffffff")));
    assert_eq!((tinted.nature, tinted.amount), (Nature::Colour, Some(0.2)));
    let clear = only(edited(|json| json["slots"][0]["color"] = json!("ffffff00")));
    assert_eq!(clear.nature, Nature::Structure);
    let flat = only(edited(|json| json["bones"][1]["scaleY"] = json!(0)));
    assert_eq!(flat.nature, Nature::Structure);
}

#[test]
fn swapped_slots_change_the_draw_order_and_an_added_one_does_not() {
    let swapped = only(edited(|json| list(&mut json["slots"]).swap(0, 1)));
    assert_eq!(
        swapped.to_string(),
        r#"the rig: drawOrder ["body", "arm"] → ["arm", "body"]"#
    );
    let added = only(edited(|json| {
        list(&mut json["slots"]).insert(0, json!({"name": "shadow", "bone": "root"}))
    }));
    assert_eq!(added.to_string(), r#"slot "shadow" was added"#);
}

#[test]
fn a_renamed_bone_is_one_change_though_much_refers_to_it() {
    let renamed = hero().to_string().replace(r#""root""#, r#""hips""#);
    let change = only(between(&hero(), &renamed.parse().unwrap()));
    assert_eq!(change.to_string(), r#"bone "root" was renamed "hips""#);
}

#[test]
fn a_change_within_a_skin_concerns_that_skin_alone() {
    let hat = only(edited(|json| {
        json["skins"][1]["attachments"]["hat"]["hat"]["y"] = json!(10)
    }));
    assert_eq!(hat.skins, ["red"]);
    let removed = only(edited(|json| _ = list(&mut json["skins"]).pop()));
    assert_eq!(removed.to_string(), r#"skin "blue" was removed"#);
    assert_eq!(removed.skins, ["blue"]);
}

#[test]
fn renamed_skins_are_paired_by_what_they_hold() {
    let comparison = edited(|json| {
        json["skins"][1]["name"] = json!("scarlet");
        json["skins"][2]["name"] = json!("azure");
        list(&mut json["skins"]).swap(1, 2);
    });
    assert_eq!(
        sentences(&comparison),
        [
            r#"skin "blue" was renamed "azure""#,
            r#"skin "red" was renamed "scarlet""#
        ]
    );
}

#[test]
fn a_skin_that_holds_other_things_is_not_a_renamed_one() {
    let comparison = edited(|json| {
        json["skins"][2] =
            json!({"name": "armed", "attachments": {"hurt": {"tip": {"type": "point"}}}});
    });
    let actions: Vec<Action> = comparison
        .changes
        .iter()
        .map(|change| change.action)
        .collect();
    assert_eq!(actions, [Action::Added, Action::Removed]);
}

#[test]
fn art_that_was_not_given_is_said_to_be_uncompared() {
    assert_eq!(edited(|_| {}).not_compared.len(), 1);
    let bare = json!({"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}]});
    assert_eq!(between(&bare, &bare).not_compared, [""; 0]);
}

#[test]
fn an_edited_rig_keeps_a_similar_fingerprint_and_another_rig_does_not() {
    let print = |json: &Value| Fingerprint::of(Rig::Spine(&load(json), None));
    let trimmed = hero_with(|json| _ = remove(&mut json["animations"], "jump"));
    let other = json!({"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}, {"name": "lid", "parent": "root"}]});
    assert!(print(&hero()).similarity(&print(&trimmed)) >= Fingerprint::SAME_RIG);
    assert!(print(&hero()).similarity(&print(&other)) < Fingerprint::SAME_RIG);
}
