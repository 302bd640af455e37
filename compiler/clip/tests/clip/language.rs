//! What each word of a spec does.

use glam::DVec3;
use serde_json::{Value, json};

use crate::played::{FIGURE, Played, assert_close, compile, play, play_all, posed, spec};

fn degrees(a: DVec3, b: DVec3) -> f64 {
    a.angle_between(b).to_degrees()
}

/// A key that lifts the pelvis, whose height then shows what the keys do.
fn lift(frame: u32, metres: f64) -> Value {
    json!({"f": frame, "ease": "linear", "set": {"pelvisPos": {"y": metres}}})
}

#[test]
fn a_swing_brings_the_tip_that_much_nearer_its_direction() {
    let idle = posed(json!({}));
    let words = [
        ("fwd", "upperarm_r", DVec3::Z),
        ("up", "foot_l", DVec3::Y),
        ("left", "Head", DVec3::X),
    ];
    for (word, bone, direction) in words.into_iter().chain([
        ("out", "thigh_l", DVec3::X),
        ("out", "upperarm_r", DVec3::NEG_X),
    ]) {
        let moved = posed(json!({bone: {word: 25}}));
        assert_close(
            degrees(idle.tip(bone, 0), direction) - degrees(moved.tip(bone, 0), direction),
            25.0,
            1e-3,
        );
    }
}

#[test]
fn yaw_turns_left_and_lean_tilts_left() {
    let from_tpose = |set: Value| {
        play(json!({"base": "tpose", "keys": [{"f": 0, "set": set}]})).rotation("Head", 0)
    };
    let rest = from_tpose(json!({})).conjugate();
    assert!((from_tpose(json!({"Head": {"yaw": 90}})) * rest * DVec3::Z).distance(DVec3::X) < 1e-5);
    assert!(
        (from_tpose(json!({"Head": {"lean": 90}})) * rest * DVec3::Y).distance(DVec3::X) < 1e-5
    );
}

#[test]
fn aim_holds_whatever_order_the_parents_are_written_in() {
    let aimed = |weight: f64| {
        posed(json!({"upperarm_l": {"aim": [0, 3, 4], "aimW": weight}, "spine": {"yaw": 30}}))
    };
    let off = |weight| {
        degrees(
            aimed(weight).tip("upperarm_l", 0),
            DVec3::new(0.0, 0.6, 0.8),
        )
    };
    assert_close(off(1.0), 0.0, 0.01);
    assert_close(off(0.5), off(0.0) / 2.0, 0.01);
}

#[test]
fn bend_flexes_elbows_forwards_knees_backwards_and_toes_up_and_twist_leaves_the_tip() {
    let set = json!({"lowerarm_l": {"bend": 90, "twist": 70}, "calf_r": {"bend": 90}, "ball_l": {"bend": 90}});
    let clip = play(json!({"base": "tpose", "keys": [{"f": 0, "set": set}], "ground": false}));
    for (bone, direction) in [
        ("lowerarm_l", DVec3::Z),
        ("calf_r", DVec3::NEG_Z),
        ("ball_l", DVec3::Y),
    ] {
        assert!(degrees(clip.tip(bone, 0), direction) < 5.0, "{bone}");
    }
}

#[test]
fn a_swing_moves_the_tip_from_where_a_bend_puts_it() {
    let off_outward = |words: Value| {
        degrees(
            posed(json!({"lowerarm_l": words})).tip("lowerarm_l", 0),
            DVec3::X,
        )
    };
    let shrug = json!({"bend": 60, "twist": -80, "out": 32});
    assert_close(
        off_outward(json!({"bend": 60})) - off_outward(shrug),
        32.0,
        1e-3,
    );
}

#[test]
fn a_key_without_a_pose_builds_on_the_anchor_unless_it_says_prev() {
    let mut anchor = lift(5, 0.1);
    let mut cumulative = lift(20, 0.02);
    anchor["pose"] = "idle".into();
    cumulative["from"] = "prev".into();
    let clip = play(
        json!({"keys": [{"f": 0}, anchor, lift(10, 0.02), lift(15, 0.02), cumulative, {"f": 25}]}),
    );
    for (frame, metres) in [
        (2, 0.04),
        (5, 0.1),
        (10, 0.12),
        (15, 0.12),
        (20, 0.14),
        (25, 0.1),
        (30, 0.1),
    ] {
        assert_close(clip.risen("pelvis", frame), metres, 1e-6);
    }
}

#[test]
fn drag_delays_one_bone_and_beats_its_group() {
    let turn = json!([{"f": 5}, {"f": 15, "ease": "linear", "set": {"Head": {"yaw": 40}, "hand_l": {"bend": 40}}}]);
    for additive in [false, true] {
        let clip =
            play(json!({"keys": turn, "additive": additive, "drag": {"Head": -2, "upper": 3}}));
        assert_close(clip.turned("Head", 10), 28.0, 0.01);
        assert_close(clip.turned("hand_l", 10), 8.0, 0.01);
    }
}

#[test]
fn a_forearm_rolls_through_its_rest_even_when_the_other_way_is_shorter() {
    let roll =
        |frame: u32, degrees: i32| json!({"f": frame, "set": {"lowerarm_r": {"twist": degrees}}});
    let clip = play(json!({"base": "tpose", "keys": [roll(0, -40), roll(30, 160)]}));
    assert_close(clip.turned("lowerarm_r", 15), 100.0, 0.01);
}

#[test]
fn a_loops_last_key_returns_to_its_first() {
    let clip = play(json!({"loop": true, "keys": [lift(5, 0.0), lift(15, 0.2)]}));
    assert_close(clip.at("pelvis", 0).y - clip.at("pelvis", 5).y, 0.05, 1e-6);
    assert_close(clip.at("pelvis", 25).y - clip.at("pelvis", 5).y, 0.1, 1e-6);
}

#[test]
fn an_override_layer_replaces_only_its_mask() {
    let layer = json!({"mask": ["arm_l"], "keys": [{"f": 0, "pose": "jab_hit"}]});
    let clip = play(json!({"base": {"clip": "Idle_Loop"}, "layers": [layer]}));
    let idle = Played::of(&FIGURE, "Idle_Loop");
    let jab = Played::of(&FIGURE, "Punch_Jab");
    let elbow = |clip: &Played, frame| {
        degrees(clip.tip("upperarm_l", frame), clip.tip("lowerarm_l", frame))
    };
    assert!(clip.at("hand_r", 20).distance(idle.at("hand_r", 20)) < 1e-5);
    assert_close(elbow(&clip, 20), elbow(&jab, 5), 0.01);
}

#[test]
fn poses_are_read_from_the_librarys_frames() {
    let jab = Played::of(&FIGURE, "Punch_Jab");
    for (name, frame) in [
        ("guard", 0),
        ("jab_hit", 5),
        ("Punch_Jab@9", 9),
        ("Punch_Jab@peak", 5),
        ("Punch_Jab@last", 21),
    ] {
        assert!(
            play(json!({"base": name, "ground": false})).gap(0, &jab, frame) < 1e-5,
            "{name}"
        );
    }
    let heights = ["low", "first", "high"].map(|word| {
        play(json!({"base": format!("Idle_Loop@{word}")}))
            .at("pelvis", 0)
            .y
    });
    assert!(
        heights[0] < heights[1] - 0.007 && heights[1] == heights[2],
        "{heights:?}"
    );
    assert_close(
        play(json!({"base": "~jab_hit"})).at("hand_r", 0).x,
        -jab.at("hand_l", 5).x,
        1e-5,
    );
}

#[test]
fn custom_poses_chain_in_any_order_blend_and_shadow_the_catalogue() {
    let poses = json!({
        "mixed": {"from": "high", "blend": {"pose": "idle", "w": 0.25}},
        "high": {"from": "idle", "set": {"pelvisPos": {"y": 0.4}}},
        "idle": {"from": "idle", "set": {"pelvisPos": {"y": 0.1}}},
    });
    assert_close(
        play(json!({"poses": poses, "base": "mixed"}))
            .at("pelvis", 0)
            .y
            - posed(json!({})).at("pelvis", 0).y,
        0.4,
        1e-6,
    );
}

#[test]
fn a_sequence_fades_into_its_clip_and_can_end_on_the_clips_first_frame() {
    let seq = json!([{"pose": "idle", "at": 0}, {"clip": "Walk_Loop", "at": 6, "offset": 8}]);
    let clip = play(json!({"base": {"seq": seq, "blend": 10}, "ground": false}));
    let walk = Played::of(&FIGURE, "Walk_Loop");
    assert!(clip.gap(6, &clip, 0) == 0.0 && clip.gap(12, &walk, 14) > 0.01);
    assert!(clip.gap(16, &walk, 18) < 1e-5 && clip.gap(30, &walk, 0) < 1e-5);
}

#[test]
fn variants_scale_time_and_offsets_and_override_fields() {
    let variants = json!([{"suffix": "_Big", "timeScale": 1.5, "amp": 2}, {"suffix": "_Short", "override": {"frames": 11}}]);
    let clips = play_all(json!({"keys": [{"f": 0}, lift(10, 0.1)], "variants": variants}));
    let facts: Vec<_> = clips
        .iter()
        .map(|clip| (&*clip.name, clip.last()))
        .collect();
    assert_eq!(facts, [("Test", 30), ("Test_Big", 45), ("Test_Short", 10)]);
    assert_close(clips[1].risen("pelvis", 6), 0.08, 1e-6);
}

#[test]
fn travel_moves_the_root_and_auto_keeps_the_standing_foot_still() {
    let sideways = play(json!({"travel": {"speed": 1.5, "dir": [2, 0, 0]}, "mirror": true}));
    assert!(sideways.at("root", 20).distance(DVec3::NEG_X) < 1e-6);
    // The whole body glides back at 0.6 m/s, so the root must go forward at that speed.
    let glide = json!([{"f": 0}, {"f": 30, "ease": "linear", "set": {"pelvisPos": {"z": -0.6}}}]);
    let clip = play(json!({"keys": glide, "travel": "auto"}));
    assert_close(clip.at("root", 30).z, 0.6, 1e-6);
    assert!(clip.wander("ball_l", 0..=30) < 1e-5);
}

#[test]
fn the_sheet_shows_every_key_and_fills_long_gaps() {
    let batch = compile(spec(json!({"keys": [{"f": 3}, {"f": 16}]})));
    let shown = [
        (0, false),
        (3, true),
        (7, false),
        (11, false),
        (16, true),
        (20, false),
        (25, false),
        (30, false),
    ];
    assert_eq!(batch.storyboards()[0].frames, shown);
}
