//! Hands, breath, ground, look lock and springs.

use serde_json::json;

use crate::played::{assert_close, play};

#[test]
fn a_hand_holds_its_shape_and_leaves_the_other_alone() {
    let span = |clip: &crate::played::Played, side: &str| {
        clip.at(&format!("middle_04_leaf_{side}"), 9)
            .distance(clip.at(&format!("hand_{side}"), 9))
    };
    let clip = play(json!({"hands": {"l": "flat"}}));
    assert!(span(&clip, "l") > 0.19 && span(&clip, "r") < 0.1);
    let [fist, relaxed, open] =
        ["fist", "relaxed", "open"].map(|shape| span(&play(json!({"hands": shape})), "l"));
    assert!(fist < relaxed && relaxed < open);
}

#[test]
fn breath_has_the_cycles_and_depth_asked_for_and_leaves_the_feet() {
    let breathing =
        |amp: f64| play(json!({"loop": true, "duration": 2, "breathe": {"cycles": 3, "amp": amp}}));
    let clip = breathing(1.0);
    let is_peak = |&frame: &usize| {
        [frame - 1, frame + 1]
            .iter()
            .all(|&next| clip.turned("spine_03", frame) > clip.turned("spine_03", next))
    };
    assert_eq!((1..60).filter(is_peak).collect::<Vec<_>>(), [10, 30, 50]);
    assert_close(
        breathing(2.0).turned("spine_03", 10) / clip.turned("spine_03", 10),
        2.0,
        0.01,
    );
    assert_close(clip.wander("foot_l", 0..=60), 0.0, 1e-12);
}

#[test]
fn ground_bends_the_knees_to_keep_the_feet_up() {
    let clip = play(json!({"keys": [{"f": 0}, {"f": 30, "set": {"pelvisPos": {"y": -0.3}}}]}));
    assert_close(clip.risen("pelvis", 30), -0.3, 1e-6);
    assert_close(clip.risen("ball_l", 30), 0.0, 0.015);
}

#[test]
fn look_lock_holds_the_head_by_its_weight_and_pitches_it() {
    let locked = |lock| {
        play(
            json!({"keys": [{"f": 0}, {"f": 30, "set": {"spine_03": {"yaw": 40}}}], "lookLock": lock}),
        )
    };
    assert_close(locked(json!(true)).turned("Head", 30), 0.0, 0.1);
    assert_close(
        locked(json!({"weight": 0.25})).turned("Head", 30),
        30.0,
        0.01,
    );
    assert_close(
        locked(json!({"pitch": 20})).tip("Head", 30).z - locked(json!(true)).tip("Head", 30).z,
        0.34,
        0.02,
    );
}

#[test]
fn a_spring_overshoots_a_step_as_a_damped_oscillator_does() {
    let keys = json!([{"f": 0}, {"f": 1, "set": {"Head": {"yaw": 20}}}]);
    let clip = play(
        json!({"duration": 2, "keys": keys, "spring": {"bones": ["Head"], "freq": 1, "damping": 0.5}}),
    );
    let peak = (0..=60)
        .max_by(|&a, &b| clip.turned("Head", a).total_cmp(&clip.turned("Head", b)))
        .unwrap();
    // The peak is exp(−πζ / √(1 − ζ²)) = 16.3% over, after 1 / (2f√(1 − ζ²)) = 17.3 frames and half the step's one.
    assert_close(clip.turned("Head", peak), 20.0 * 1.163, 0.1);
    assert_eq!(peak, 18);
}
