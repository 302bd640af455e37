//! Planted feet stay, loops close, sets join, and a mirror undoes itself.

use glam::DVec3;
use rigfarm_clip::Compiler;
use rigfarm_gltf::Model;
use serde_json::{Value, json};

use crate::played::{FIGURE, LIBRARY, Played, play, play_all, spec};

const FOOT_POINTS: [&str; 6] = [
    "foot_l",
    "ball_l",
    "ball_leaf_l",
    "foot_r",
    "ball_r",
    "ball_leaf_r",
];

/// Hips that drop, turn and then rise past the legs' reach, with every pass that could disturb a foot.
fn lurch(pin: Value) -> Value {
    let mut fields = json!({
        "keys": [
            {"f": 0},
            {"f": 8, "ease": "snap", "set": {"pelvisPos": {"x": 0.1, "y": -0.25, "z": -0.1}, "pelvis": {"yaw": 35, "lean": 10}}},
            {"f": 19, "set": {"pelvisPos": {"y": 0.2, "z": 0.15}, "legs": {"fwd": 10}}},
        ],
        "breathe": true,
        "spring": {"bones": ["pelvis", "legs"], "damping": 0.3},
    });
    fields
        .as_object_mut()
        .unwrap()
        .extend(pin.as_object().unwrap().clone());
    fields
}

/// The figure with a left shin a tenth longer, and the whole body at four fifths of its size.
fn lopsided_body() -> Model {
    let glb = FIGURE.to_glb().unwrap();
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&glb[20..end]).unwrap();
    for node in json["nodes"].as_array_mut().unwrap() {
        match node["name"].as_str().unwrap() {
            "foot_l" => node["translation"][1] = json!(0.44),
            "root" => node["scale"] = json!([0.8, 0.8, 0.8]),
            _ => {}
        }
    }
    let text = json.to_string();
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let parts = [
        &glb[..8],
        &length(20 + text.len() + glb.len() - end),
        &length(text.len()),
        b"JSON",
        text.as_bytes(),
        &glb[end..],
    ];
    Model::parse(&parts.concat(), "lopsided.glb".as_ref()).unwrap()
}

#[test]
fn planted_and_kept_feet_move_under_a_hundredth_of_a_millimetre() {
    assert!(play(lurch(json!({}))).wander("foot_l", 0..=30) > 0.2);
    for pin in [
        json!({"plant": "all"}),
        json!({"keepFeet": true}),
        json!({"plant": "all", "mirror": true}),
    ] {
        let clip = play(lurch(pin));
        assert!(clip.wander("pelvis", 0..=30) > 0.2);
        FOOT_POINTS
            .into_iter()
            .for_each(|point| assert!(clip.wander(point, 0..=30) < 1e-5, "{point}"));
    }
}

#[test]
fn feet_are_solved_again_on_another_body_even_in_a_mirror() {
    let spec = spec(lurch(
        json!({"plant": "all", "expect": {"rom": 360}, "variants": [{"suffix": "_L", "mirror": true}]}),
    ));
    for clip in Played::all(
        &Compiler::new(&LIBRARY, Some(&lopsided_body()))
            .unwrap()
            .compile(&[spec]),
    ) {
        assert!((clip.at("pelvis", 0).y / play(json!({})).at("pelvis", 0).y - 0.8).abs() < 1e-5);
        FOOT_POINTS
            .into_iter()
            .for_each(|point| assert!(clip.wander(point, 0..=30) < 1e-5, "{} {point}", clip.name));
    }
}

#[test]
fn a_foot_is_held_only_in_its_spans_and_replanted_where_it_lands() {
    let keys = json!([{"f": 0}, {"f": 30, "ease": "linear", "set": {"pelvisPos": {"z": 0.3, "y": -0.02}}}]);
    let clip = play(json!({"keys": keys, "plant": {"r": [[0, 8], [20, 30]], "blend": 2}}));
    assert!(clip.wander("foot_r", 0..=8) < 1e-5 && clip.wander("foot_r", 20..=30) < 1e-5);
    assert!((clip.at("foot_r", 20).z - clip.at("foot_r", 0).z - 0.2).abs() < 1e-5);
    assert!(clip.wander("foot_l", 0..=8) > 0.07);
}

#[test]
fn a_loop_ends_on_its_first_frame_and_runs_through_the_seam_without_a_jolt() {
    let clip = play(json!({
        "loop": true, "duration": null, "base": {"clip": "Walk_Loop", "speed": 0.7}, "additive": true,
        "keys": [{"f": 4, "set": {"spine": {"lean": 10}}}, {"f": 20, "set": {"spine": {"lean": -10}}}],
        "drag": {"spine_03": 9}, "breathe": true, "spring": {"bones": "arms", "freq": 1, "damping": 0.2},
    }));
    assert_eq!((clip.last(), &clip.frames[0]), (46, &clip.frames[46]));
    let jolt = |frame: usize| {
        let at = |frame: usize| clip.at("hand_r", frame % 46);
        (at(frame + 45) + at(frame + 1) - 2.0 * at(frame)).length()
    };
    assert!(jolt(0).max(jolt(45)) <= (1..45).map(jolt).fold(0.0, f64::max));
}

#[test]
fn the_parts_of_a_set_join_to_the_bit_also_in_its_variants() {
    let clips = play_all(json!({
        "base": null, "breathe": true, "spring": {"bones": "Head"}, "variants": [{"suffix": "_L", "mirror": true}],
        "parts": [
            {"name": "In", "keys": [{"f": 0, "pose": "idle"}, {"f": 30, "pose": "guard"}]},
            {"name": "Hold_Loop", "loop": true, "plant": "all", "lookLock": true, "keys": [{"f": 0}, {"f": 9, "set": {"Head": {"yaw": 20}}}]},
            {"name": "Out", "hands": "flat", "keys": [{"f": 0, "pose": "jab_hit"}, {"f": 30, "pose": "idle"}]},
            {"name": "Cut", "join": false, "base": "guard"},
        ],
    }));
    assert_eq!(
        clips.iter().map(|clip| &*clip.name).collect::<Vec<_>>()[3..6],
        ["Cut", "In_L", "Hold_L_Loop"]
    );
    for set in clips.chunks(4) {
        assert!(set[0].frames[30] == set[1].frames[0] && set[1].frames[30] == set[2].frames[0]);
        assert!(set[2].gap(30, &set[3], 0) > 0.1);
    }
}

#[test]
fn mirroring_reflects_every_joint_and_twice_is_the_identity() {
    let mirrored_variant = |mirror: bool| {
        play_all(lurch(
            json!({"plant": "l", "hands": {"r": "open"}, "mirror": mirror, "variants": [{"suffix": "_M", "mirror": true}]}),
        ))
    };
    let plain = mirrored_variant(false);
    let twice = mirrored_variant(true);
    assert!(plain[0].frames == twice[1].frames);
    for (left, right) in [
        ("index_04_leaf_l", "index_04_leaf_r"),
        ("ball_leaf_r", "ball_leaf_l"),
        ("Head", "Head"),
    ] {
        let reflected = |frame| plain[0].at(left, frame) * DVec3::new(-1.0, 1.0, 1.0);
        assert!(
            (0..=30).all(|frame| reflected(frame).distance(plain[1].at(right, frame)) < 1e-5),
            "{left}"
        );
    }
}

#[test]
fn a_one_shot_comes_home_despite_drag_breath_and_springs() {
    let clip = play(json!({
        "keys": [{"f": 0}, {"f": 24, "pose": "guard"}, {"f": 30, "pose": "idle"}],
        "drag": {"arms": 3, "Head": -2}, "breathe": {"amp": 3}, "spring": {"bones": "upper"},
    }));
    assert!(clip.gap(0, &clip, 30) < 1e-6 && clip.gap(0, &clip, 24) > 0.2);
}

#[test]
fn any_offsets_leave_planted_feet_in_place_and_loops_closed() {
    let mut state = 7_u64;
    // Knuth's linear congruential generator, from −1 to 1.
    let mut random = move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 23) - 1.0
    };
    for _ in 0..40 {
        let mut key = |frame: u32| {
            let mut set = json!({"pelvisPos": {"x": 0.2 * random(), "y": 0.4 * random(), "z": 0.2 * random()}});
            for bone in [
                "pelvis",
                "spine",
                "thigh_l",
                "thigh_r",
                "foot_r",
                "upperarm_l",
            ] {
                set[bone] = json!({"fwd": 60.0 * random(), "left": 40.0 * random(), "yaw": 60.0 * random()});
            }
            json!({"f": frame, "ease": "overshoot", "set": set})
        };
        let keys = json!([{"f": 0}, key(9), key(20)]);
        let clip = play(
            json!({"loop": true, "keys": keys, "plant": "all", "lookLock": true, "drag": {"legs": 2.5}}),
        );
        assert!(clip.frames[0] == clip.frames[30], "{keys}");
        FOOT_POINTS
            .into_iter()
            .for_each(|point| assert!(clip.wander(point, 0..=30) < 1e-5, "{point}: {keys}"));
    }
}
