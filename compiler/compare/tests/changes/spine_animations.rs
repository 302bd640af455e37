//! The animations of a Spine skeleton.

use rigfarm_compare::{Action, Kind, Nature};
use serde_json::{Value, json};

use crate::skeleton::{between, edited, hero_with, list, remove};
use crate::{assert_same, only, sentences};

fn walk(json: &mut Value) -> &mut Value {
    &mut json["animations"]["walk"]
}

fn swing(json: &mut Value) -> &mut Value {
    &mut walk(json)["bones"]["arm"]["rotate"]
}

#[test]
fn many_keys_of_a_track_are_one_change_in_one_animation() {
    let comparison = edited(|json| {
        swing(json)[1]["value"] = json!(25);
        swing(json)[2]["value"] = json!(2);
    });
    assert_eq!(comparison.changes_in(Some("walk")).count(), 1);
    let change = only(comparison);
    assert_eq!(
        change.to_string(),
        r#"bone "arm": rotate 20 → 25 at 0.5 s in "walk" (2 of 3 keys)"#
    );
    assert_eq!(change.place.span, Some([0.5, 1.0]));
    assert_eq!(change.place.times, [0.5, 1.0]);
    assert_eq!(
        (change.nature, change.amount),
        (Nature::Movement, Some(5.0))
    );
}

#[test]
fn a_key_may_be_moved_gained_or_lost() {
    let moved = only(edited(|json| swing(json)[1]["time"] = json!(0.75)));
    assert_eq!(
        moved.to_string(),
        r#"bone "arm": rotate key 20 at 0.5 s moved to 0.75 s in "walk" (1 of 3 keys)"#
    );
    let gained = only(edited(|json| {
        list(swing(json)).insert(1, json!({"time": 0.25, "value": 40}))
    }));
    assert_eq!(
        gained.to_string(),
        r#"bone "arm": rotate gained a key, 40 at 0.25 s in "walk" (1 of 4 keys)"#
    );
    // The old track passes through 10 at that time.
    assert_eq!(gained.amount, Some(30.0));
    let lost = only(edited(|json| _ = list(swing(json)).remove(1)));
    assert_eq!(
        lost.to_string(),
        r#"bone "arm": rotate lost a key, 20 at 0.5 s in "walk" (1 of 3 keys)"#
    );
}

#[test]
fn a_curve_differs_between_its_keys() {
    let change = only(edited(|json| {
        swing(json)[0]["curve"] = json!([0.1, 15, 0.4, 20])
    }));
    assert_eq!(change.old["curve"], "linear");
    assert_eq!(change.new["curve"], json!([0.1, 15, 0.4, 20]));
    assert!((0.01..0.49).contains(&change.place.time.unwrap()));
}

#[test]
fn a_curve_that_never_plays_is_no_change() {
    assert_same(edited(|json| swing(json)[2]["curve"] = json!("stepped")));
    let held = |curve: &str| {
        hero_with(|json| {
            *swing(json) = json!([{"value": 3, "curve": curve}, {"time": 1, "value": 3}])
        })
    };
    let linear = hero_with(|json| *swing(json) = json!([{"value": 3}, {"time": 1, "value": 3}]));
    assert_same(between(&held("stepped"), &linear));
}

#[test]
fn a_pop_between_two_frames_is_found_at_its_time() {
    let change = only(edited(|json| {
        walk(json)["bones"]["root"] =
            json!({"shear": [{"time": 0.02}, {"time": 0.04, "x": 40}, {"time": 0.06}]});
    }));
    assert_eq!(
        change.to_string(),
        r#"bone "root": shear track was added, with [40, 0] at 0.04 s in "walk" (3 keys)"#
    );
    assert_eq!(change.nature, Nature::Structure);
}

#[test]
fn a_later_last_key_also_changes_the_duration() {
    let comparison = edited(|json| swing(json)[2]["time"] = json!(2));
    assert_eq!(
        sentences(&comparison)[0],
        r#"animation "walk": duration 1 → 2"#
    );
    assert_eq!(comparison.changes_in(Some("walk")).count(), 2);
}

#[test]
fn an_event_may_be_moved_altered_or_removed() {
    let edits: [fn(&mut Value); 3] = [
        |json| walk(json)["events"][0]["time"] = json!(0.3),
        |json| walk(json)["events"][0]["int"] = json!(2),
        |json| _ = remove(walk(json), "events"),
    ];
    for edit in edits {
        let change = only(edited(edit));
        assert_eq!(
            (change.object.kind, &*change.object.name),
            (Kind::Event, "step")
        );
        assert_eq!(change.place.animation.as_deref(), Some("walk"));
        assert_eq!(change.nature, Nature::Unseen);
    }
}

#[test]
fn events_that_fire_together_have_an_order() {
    let firing = |names: [&str; 2]| {
        hero_with(|json| walk(json)["events"] = json!(names.map(|name| json!({"name": name}))))
    };
    let change = only(between(
        &firing(["step", "shout"]),
        &firing(["shout", "step"]),
    ));
    assert_eq!(change.property.as_deref(), Some("eventOrder"));
}

#[test]
fn keys_that_switch_on_a_hit_box_name_it() {
    let change = only(edited(|json| {
        walk(json)["slots"] =
            json!({"hurt": {"attachment": [{"name": null}, {"time": 0.5, "name": "box"}]}});
    }));
    assert_eq!(
        change.to_string(),
        r#"slot "hurt": attachment track was added, with "box" at 0.5 s in "walk" (2 keys)"#
    );
}

#[test]
fn a_key_that_hides_a_slot_is_not_gradual() {
    let fade = |alpha: f64| {
        only(edited(|json| {
            json["animations"]["jump"]["slots"]["body"]["alpha"][1]["value"] = json!(alpha)
        }))
    };
    assert_eq!(fade(0.4).nature, Nature::Colour);
    assert_eq!(fade(0.0).nature, Nature::Structure);
}

#[test]
fn a_deform_key_is_compared_by_its_vertices_however_they_are_stored() {
    let deformed = |key: Value| {
        hero_with(|json| {
            walk(json)["attachments"] = json!({"default": {"arm": {"arm": {"deform": [key]}}}})
        })
    };
    let short = deformed(json!({"offset": 2, "vertices": [1, 2]}));
    assert_same(between(
        &short,
        &deformed(json!({"vertices": [0, 0, 1, 2, 0, 0]})),
    ));
    let change = only(between(
        &short,
        &deformed(json!({"offset": 4, "vertices": [1, 2]})),
    ));
    assert_eq!(
        (change.property.as_deref(), change.amount),
        (Some("deform"), Some(2.0))
    );
}

#[test]
fn a_draw_order_key_is_compared_by_the_order_that_it_gives() {
    let ordered = |slot: &str, offset: i32| {
        hero_with(|json| {
            walk(json)["drawOrder"] = json!([{"offsets": [{"slot": slot, "offset": offset}]}])
        })
    };
    assert_same(between(&ordered("body", 1), &ordered("arm", -1)));
    let change = only(between(&ordered("body", 1), &ordered("body", 2)));
    assert_eq!(change.property.as_deref(), Some("drawOrder"));
}

#[test]
fn the_order_of_tracks_counts_where_one_writes_over_another() {
    let keys = json!([{"x": 1, "value": 2}]);
    let tracks = |names: [&str; 2]| {
        hero_with(|json| walk(json)["bones"]["root"] = json!({names[0]: keys, names[1]: keys}))
    };
    assert_same(between(
        &tracks(["rotate", "translatex"]),
        &tracks(["translatex", "rotate"]),
    ));
    let swapped = between(
        &tracks(["translate", "translatex"]),
        &tracks(["translatex", "translate"]),
    );
    assert_ne!(swapped.changes_in(Some("walk")).count(), 0);
}

#[test]
fn a_renamed_animation_is_paired_and_its_other_changes_are_given() {
    let comparison = edited(|json| {
        swing(json)[1]["value"] = json!(25);
        json["animations"]["stroll"] = remove(&mut json["animations"], "walk");
    });
    let expected = [
        r#"animation "walk" was renamed "stroll""#,
        r#"bone "arm": rotate 20 → 25 at 0.5 s in "stroll" (1 of 3 keys)"#,
    ];
    assert_eq!(sentences(&comparison), expected);
    assert_eq!(comparison.animations.len(), 2);
    assert_eq!(comparison.animations[1].old.as_deref(), Some("walk"));
}

#[test]
fn an_unrelated_animation_is_not_a_renamed_one() {
    let comparison = edited(|json| {
        remove(&mut json["animations"], "walk");
        json["animations"]["spin"] =
            json!({"bones": {"root": {"rotate": [{}, {"time": 2, "value": 360}]}}});
    });
    assert_eq!(
        sentences(&comparison),
        [
            r#"animation "spin" was added"#,
            r#"animation "walk" was removed"#
        ]
    );
}

#[test]
fn the_keys_that_a_slider_plays_also_change_the_rig() {
    let slid = |value: i32| {
        hero_with(|json| {
            list(&mut json["constraints"])
                .push(json!({"type": "slider", "name": "pose", "animation": "walk"}));
            swing(json)[1]["value"] = json!(value);
        })
    };
    let comparison = between(&slid(20), &slid(30));
    let of_rig: Vec<_> = comparison
        .changes_in(None)
        .map(|one| (one.object.kind, one.action))
        .collect();
    assert_eq!(of_rig, [(Kind::Slider, Action::Changed)]);
}
