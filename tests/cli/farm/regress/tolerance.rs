//! What a tolerance excuses, and what it never does.

use serde_json::{Value, json};

use super::{REGRESS, accepted, nudge, statuses};

#[test]
fn a_tolerance_passes_small_changes_of_its_own_kind() {
    let farm = accepted(&["moved", "tinted"], "skins = 'default'");
    farm.puppet("assets/moved", nudge);
    farm.puppet("assets/tinted", |rig| {
        rig["slots"][1]["color"] = json!("f5f5f5ff")
    });
    for (tolerance, moved, tinted) in [
        ("drift = 2", "unchanged", "changed"),
        ("drift = 0.5, mae = 99", "changed", "unchanged"),
        ("mae = 0.01", "changed", "changed"),
    ] {
        farm.write(
            "assets/rigfarm.toml",
            format!("size = 96\nskins = 'default'\ntolerance = {{ {tolerance} }}"),
        );
        farm.run(REGRESS).exits(1);
        assert_eq!(
            [statuses(&farm, "moved"), statuses(&farm, "tinted")],
            [[moved; 3], [tinted; 3]],
            "{tolerance}"
        );
    }
}

#[test]
fn no_tolerance_excuses_what_is_added_removed_or_unseen() {
    let with_pupil = |rig: &mut Value| {
        rig["bones"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "socket", "parent": "root", "x": 5}));
        rig["slots"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "pupil", "bone": "root", "attachment": "hand"}));
        rig["skins"][0]["attachments"]["pupil"] = json!({"hand": {"width": 1, "height": 1}});
        rig["events"] = json!({"step": {}});
    };
    let farm = accepted(
        &["a"],
        "skins = 'default'\ntolerance = { mae = 200, drift = 50 }",
    );
    farm.puppet("assets/a", with_pupil);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    let edits: [fn(&mut Value); 7] = [
        |rig| rig["slots"][2]["attachment"] = json!(null),
        |rig| rig["slots"][2]["color"] = json!("ffffff00"),
        |rig| rig["slots"][2]["color"] = json!("000000ff"),
        |rig| rig["skins"][0]["attachments"]["pupil"]["hand"]["scaleX"] = json!(0),
        |rig| rig["bones"][2]["x"] = json!(5.01),
        |rig| rig["skins"][1]["attachments"]["hand"]["hand"]["x"] = json!(0.01),
        |rig| rig["animations"]["nod"]["events"] = json!([{"name": "step"}]),
    ];
    for (at, edit) in edits.into_iter().enumerate() {
        farm.puppet("assets/a", |rig| {
            with_pupil(rig);
            edit(rig);
        });
        assert_eq!(farm.run(REGRESS).code, 1, "edit {at}");
    }
}

#[test]
fn small_changes_do_not_add_up_unseen() {
    let farm = accepted(&["a"], "skins = 'default'\ntolerance.drift = 2");
    farm.puppet("assets/a", nudge);
    farm.run(REGRESS).exits(0);
    farm.run(&format!("{REGRESS} --prune")).exits(0);
    farm.puppet("assets/a", |rig| rig["bones"][1]["x"] = json!(42));
    farm.run(REGRESS).exits(1);
}
