//! Every message of the validator fires, and `expect` silences what it may.

use glam::DQuat;
use rigfarm_clip::{ClipReport, Compiler, Library};
use rigfarm_gltf::{Animation, Channel};
use serde_json::{Value, json};

use crate::played::{FIGURE, assert_close, compile, spec};

fn report(fields: Value) -> ClipReport {
    compile(spec(fields)).report().clips[0].clone()
}

/// From idle to a `set` by this frame.
fn moving(frame: u32, set: Value) -> Value {
    json!({"keys": [{"f": 0}, {"f": frame, "set": set}]})
}

fn with(mut fields: Value, name: &str, value: Value) -> Value {
    fields[name] = value;
    fields
}

#[test]
fn a_sound_clip_has_no_finding() {
    assert_eq!(
        report(json!({"breathe": true, "expect": {"headStable": true, "contrast": 1}})).codes,
        [""; 0]
    );
}

#[test]
fn each_warning_fires_until_it_is_declared() {
    let glance = || moving(30, json!({"Head": {"yaw": 30}}));
    let cases = [
        (
            "fast-frame",
            "°/frame on Head (f1)",
            moving(1, json!({"Head": {"yaw": 70}})),
            json!({"snap": true}),
        ),
        (
            "airborne",
            "feet off the floor",
            moving(5, json!({"pelvisPos": {"y": 0.3}})),
            json!({"airborne": true}),
        ),
        (
            "slide",
            "planted feet slide 20 cm",
            moving(30, json!({"pelvisPos": {"x": 0.2}})),
            json!({"slide": true}),
        ),
        (
            "off-balance",
            "centre of mass outside the feet",
            with(
                moving(30, json!({"pelvisPos": {"z": -0.6, "y": -0.3}})),
                "plant",
                json!("all"),
            ),
            json!({"offBalance": true}),
        ),
        (
            "still",
            "completely still for 1.0 s",
            json!({}),
            json!({"still": true}),
        ),
        (
            "symmetric",
            "left and right nearly identical",
            json!({"base": "tpose"}),
            json!({"symmetric": true}),
        ),
        (
            "contrast",
            "contrast 1.3 < 6",
            with(glance(), "expect", json!({"contrast": 6})),
            json!({"contrast": 1.2}),
        ),
        (
            "head-swings",
            "head swings 30° in world",
            with(glance(), "expect", json!({"headStable": true})),
            json!({}),
        ),
        (
            "exit",
            "ends 30.0° from idle",
            glance(),
            json!({"exit": true}),
        ),
        (
            "entry",
            "starts 30.0° from idle",
            json!({"keys": [{"f": 0, "set": {"Head": {"yaw": 30}}}]}),
            json!({"entry": true}),
        ),
        (
            "near-range",
            "near edge of UAL range: Head y",
            moving(30, json!({"Head": {"yaw": 48}})),
            json!({"rom": 20}),
        ),
    ];
    for (code, words, fields, expect) in cases {
        let found = report(fields.clone());
        assert!(
            found.codes.contains(&code) && found.warns.iter().any(|text| text.contains(words)),
            "{code}: {found:?}"
        );
        assert!(
            !report(with(fields, "expect", expect)).codes.contains(&code),
            "{code}"
        );
    }
}

#[test]
fn a_hand_inside_the_trunk_is_named_and_one_beside_it_is_not() {
    let arm = |forearm: [f64; 3]| {
        let set = json!({"upperarm_r": {"aim": [0, -1, 0]}, "lowerarm_r": {"aim": forearm}, "hand_r": {"aim": forearm}});
        json!({"keys": [{"f": 0}, {"f": 30, "set": set}]})
    };
    let warning = |fields: Value| {
        report(fields)
            .warns
            .into_iter()
            .find(|text| text.contains("inside the body"))
    };
    // The elbow hangs 20 cm from the midline at the height of spine_02, and the forearm is 26 cm long.
    let through = arm([1.0, 0.1, 0.1]);
    let past = arm([1.0, 0.1, 1.3]);
    for (mirror, hand) in [(false, "hand_r is "), (true, "hand_l is ")] {
        let text = warning(with(through.clone(), "mirror", json!(mirror))).unwrap();
        assert!(
            text.starts_with(hand) && text.contains("at spine_02"),
            "{text}"
        );
    }
    assert!(report(through.clone()).codes.contains(&"hand-inside"));
    assert_eq!(
        (
            warning(past),
            warning(with(through, "expect", json!({"handInside": true})))
        ),
        (None, None)
    );
}

#[test]
fn each_fail_fires_and_withholds_the_glb() {
    let cases = [
        (
            "outside-range",
            "outside UAL range: Head y",
            moving(30, json!({"Head": {"yaw": 100}})),
        ),
        (
            "bends-backwards",
            "lowerarm_l bends backwards",
            moving(30, json!({"lowerarm_l": {"bend": -80}})),
        ),
        (
            "feet-sink",
            "feet sink 2",
            with(
                moving(30, json!({"pelvisPos": {"y": -0.25}})),
                "ground",
                json!(false),
            ),
        ),
        (
            "loop-seam",
            "loop seam 20° on Head",
            with(
                moving(30, json!({"Head": {"yaw": 20}})),
                "name",
                json!("Open_Loop"),
            ),
        ),
    ];
    for (code, words, fields) in cases {
        let batch = compile(spec(fields));
        let found = &batch.report().clips[0];
        assert!(
            found.codes[0] == code && found.fails[0].contains(words),
            "{code}: {found:?}"
        );
        assert_eq!(
            (
                batch.to_glb().unwrap_err().code(),
                batch.storyboards().len()
            ),
            ("clip-failed", 1)
        );
    }
}

#[test]
fn milder_faults_only_warn() {
    let cases = [
        (
            "bends-backwards",
            moving(30, json!({"lowerarm_l": {"bend": -45}})),
        ),
        (
            "feet-dip",
            with(
                moving(30, json!({"pelvisPos": {"y": -0.04}})),
                "ground",
                json!(false),
            ),
        ),
        (
            "loop-seam",
            with(
                moving(30, json!({"Head": {"yaw": 20}})),
                "loop",
                json!(true),
            ),
        ),
        ("unused", moving(31, json!({}))),
        (
            "unused",
            with(
                moving(30, json!({"Head": {"yaw": 5}})),
                "mask",
                json!("arms"),
            ),
        ),
        (
            "unused",
            json!({"additive": true, "keys": [{"f": 0, "pose": "guard"}]}),
        ),
    ];
    for (code, fields) in cases {
        let found = report(fields);
        assert!(found.ok && found.codes.contains(&code), "{code}: {found:?}");
    }
}

#[test]
fn twist_in_a_library_clip_is_moved_down_the_limb_with_a_warning() {
    let node = FIGURE
        .nodes()
        .iter()
        .position(|node| node.name == "upperarm_l")
        .unwrap();
    let twisted = FIGURE.nodes()[node].rest.rotation * DQuat::from_rotation_y(40_f64.to_radians());
    let clip = Animation::new(
        "Twisted",
        vec![Channel::rotations(node, [(0.0, twisted)]).unwrap()],
    );
    let library = Library::new(&[FIGURE.clone(), FIGURE.with_animations(vec![clip])]).unwrap();
    let batch = Compiler::new(&library, None)
        .unwrap()
        .compile(&[spec(json!({"base": "Twisted@0"}))]);
    assert!(
        batch.report().clips[0].warns[0].starts_with("twist 40° on upperarm_l"),
        "{}",
        batch.report()
    );
}

#[test]
fn contrast_is_peak_over_median_speed() {
    let yaw = |frame: u32, degrees: u32| json!({"f": frame, "ease": "linear", "set": {"Head": {"yaw": degrees}}});
    let metrics = report(json!({"keys": [yaw(0, 0), yaw(5, 5), yaw(6, 12), yaw(30, 36)]}))
        .metrics
        .unwrap();
    assert_close(metrics.contrast, 7.0, 1e-6);
    assert_close(metrics.peak_at, 0.2, 1e-9);
    assert_close(metrics.max_deg_per_frame, 7.0, 1e-6);
}

#[test]
fn an_elbow_fails_by_its_flexion_and_not_by_how_a_roll_reads() {
    let codes = |words: Value| report(moving(30, json!({"lowerarm_r": words}))).codes;
    assert!(!codes(json!({"bend": 80, "twist": 80, "out": 30})).contains(&"outside-range"));
    for bend in [130, 150, 170] {
        let held = json!({"keys": [{"f": 0, "set": {"lowerarm_r": {"bend": bend}}}]});
        let found = report(held).codes;
        assert!(
            found.contains(&"outside-range") && !found.contains(&"bends-backwards"),
            "{bend}: {found:?}"
        );
    }
    assert!(codes(json!({"bend": -80})).contains(&"bends-backwards"));
}

#[test]
fn feet_that_part_in_a_lunge_are_no_gait() {
    let apart = json!({"thigh_l": {"fwd": 20}, "thigh_r": {"fwd": -20}, "pelvisPos": {"y": -0.08}});
    let speed = |fields| report(fields).metrics.unwrap().implied_speed;
    assert_eq!(speed(with(moving(15, apart), "duration", json!(0.5))), None);
    assert!(speed(json!({"base": {"clip": "Walk_Loop"}})).is_some());
}
