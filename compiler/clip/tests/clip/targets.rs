//! Hands and feet go to their targets, and stay there.

use glam::DVec3;
use serde_json::{Value, json};

use crate::played::{Played, compile, play, spec};

/// A tenth of the distance at which a miss is reported, in metres.
const NEAR: f64 = 0.002;

/// The chest turns from side to side while `reach` holds.
fn swaying(reach: Value) -> Value {
    let key = |frame: u32, yaw: i32| json!({"f": frame, "pose": "idle", "set": {"spine": {"yaw": yaw}}, "reach": reach});
    json!({"keys": [key(0, -8), key(30, 8)]})
}

#[track_caller]
fn assert_stays(clip: &Played, place: impl Fn(usize) -> DVec3, wanted: DVec3) {
    for frame in 0..=clip.last() {
        assert!(
            place(frame).distance(wanted) < NEAR,
            "f{frame}: {}",
            place(frame)
        );
    }
}

#[test]
fn a_wrist_and_an_ankle_stay_on_points_in_every_frame() {
    let clip = play(swaying(
        json!({"hand_r": {"at": [-0.2, 1.2, 0.3]}, "foot_l": {"at": [0.15, 0.4, 0.3]}}),
    ));
    assert_stays(
        &clip,
        |frame| clip.at("hand_r", frame),
        DVec3::new(-0.2, 1.2, 0.3),
    );
    assert_stays(
        &clip,
        |frame| clip.at("foot_l", frame),
        DVec3::new(0.15, 0.4, 0.3),
    );
}

#[test]
fn a_held_hand_stays_while_the_body_turns() {
    let bent = json!({"lowerarm_l": {"bend": 60}});
    let keys = json!([
        {"f": 0, "pose": "idle", "set": bent, "reach": {"hand_l": "hold"}},
        {"f": 30, "set": {"spine": {"yaw": 8}}},
    ]);
    let clip = play(json!({"keys": keys}));
    let unheld = play(json!({"keys": [{"f": 0, "set": bent}]}));
    assert_stays(
        &clip,
        |frame| clip.at("hand_l", frame),
        unheld.at("hand_l", 0),
    );
    assert!(clip.wander("upperarm_l", 0..=30) > 0.03);
}

#[test]
fn a_mark_moves_with_the_other_hand_and_turns_with_the_head() {
    let reach = json!({
        "hand_l": {"on": "hand_r", "at": [0.25, -0.1, 0]},
        "hand_r": {"on": "Head", "at": [-0.1, -0.1, 0.3]},
    });
    let clip = play(swaying(reach));
    let between = |frame| clip.at("hand_l", frame) - clip.at("hand_r", frame);
    assert_stays(&clip, between, DVec3::new(0.25, -0.1, 0.0));
    let rest = play(json!({"base": "tpose"})).rotation("Head", 0);
    let from_head = |frame| {
        let turn = clip.rotation("Head", frame) * rest.conjugate();
        turn.conjugate() * (clip.at("hand_r", frame) - clip.at("Head", frame))
    };
    assert_stays(&clip, from_head, DVec3::new(-0.1, -0.1, 0.3));
}

#[test]
fn a_palm_faces_the_way_that_is_asked() {
    let clip = play(swaying(
        json!({"hand_r": {"at": [-0.25, 1.15, 0.3], "palm": [0, 1, 0]}}),
    ));
    // A finger curls towards its own +Z.
    let flat = play(json!({"base": "tpose"}));
    let palm = flat.rotation("hand_r", 0).conjugate() * flat.rotation("middle_01_r", 0) * DVec3::Z;
    assert!((clip.rotation("hand_r", 15) * palm).y > 0.98);
}

#[test]
fn a_mirrored_pose_takes_its_target_to_the_other_hand() {
    let poses = json!({"out": {"from": "idle", "reach": {"hand_r": {"at": [-0.2, 1.2, 0.3]}}}});
    for (pose, mirror) in [("~out", false), ("out", true)] {
        let clip =
            play(json!({"poses": poses, "keys": [{"f": 0, "pose": pose}], "mirror": mirror}));
        assert_stays(
            &clip,
            |frame| clip.at("hand_l", frame),
            DVec3::new(0.2, 1.2, 0.3),
        );
    }
}

#[test]
fn a_mark_out_of_reach_is_reported_by_its_distance() {
    let keys = json!([{"f": 0, "reach": {"hand_l": {"on": "upperarm_l", "at": [0, 0, 1]}}}]);
    let batch = compile(spec(json!({"keys": keys})));
    let report = &batch.report().clips[0];
    assert!(report.codes.contains(&"misses-target"), "{report:?}");
    // The arm is 54 cm long.
    let miss = report.metrics.as_ref().unwrap().target_miss_cm.unwrap();
    assert!((miss - 46.0).abs() < 1.0, "{miss}");
}

#[test]
fn targets_that_cannot_be_met_are_refused_with_the_reason() {
    for (reach, reason) in [
        (json!({"hand_l": {"on": "fase"}}), "did you mean \"face\""),
        (json!({"hand_l": {}}), "needs \"at\""),
        (json!({"hand_l": {"on": "lowerarm_l"}}), "its own limb"),
        (
            json!({"foot_l": {"at": [0, 0, 0], "palm": [0, 1, 0]}}),
            "takes only",
        ),
        (
            json!({"hand_l": {"on": "hand_r"}, "hand_r": {"on": "hand_l"}}),
            "the other arm",
        ),
    ] {
        let batch = compile(spec(json!({"keys": [{"f": 0, "reach": reach}]})));
        let refusal = batch.refusals()[0].to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_key_s_hand_shape_fades_from_the_spec_s() {
    let keys = json!([{"f": 0}, {"f": 30, "hands": {"r": "flat"}}]);
    let clip = play(json!({"hands": "fist", "keys": keys}));
    let [fist, flat] = ["fist", "flat"].map(|shape| play(json!({"hands": shape})));
    let gap = |frame, other: &Played, tip: &str| clip.at(tip, frame).distance(other.at(tip, 0));
    assert!(gap(0, &fist, "index_03_r") < 1e-6 && gap(30, &flat, "index_03_r") < 1e-6);
    assert!(gap(15, &fist, "index_03_r") > 0.01 && gap(15, &flat, "index_03_r") > 0.01);
    assert!(gap(30, &fist, "index_03_l") < 1e-6);
}

#[test]
fn a_prop_is_on_the_sheet_and_not_in_the_glb() {
    let [bare, armed] =
        [json!({}), json!({"props": {"r": "sword"}})].map(|fields| compile(spec(fields)));
    assert!(bare.to_glb().unwrap() == armed.to_glb().unwrap());
    let shot = armed.storyboards()[0].shot().unwrap();
    let pose = shot.source().setup();
    let sword = &shot.scene().meshes[pose.draws[0].mesh];
    let hand = play(json!({"base": "tpose"})).at("hand_r", 0);
    let points = pose.world_vertices(sword, pose.draws[0].shape);
    // With the palm down, the thumb and so the blade point forward.
    let ahead = points.map(|point| point[2] - hand.z).fold(0.0, f64::max);
    assert!((0.8..0.9).contains(&ahead), "{ahead}");
}
