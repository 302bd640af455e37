use rigfarm_runtime::Physics;
use rigfarm_spine::{AnimationId, BoneId, limits::MAX_BONES};

use crate::{assert_near, rig, skeleton, world};

fn degrees([a, _, c, ..]: [f64; 6]) -> f64 {
    libm::atan2(c, a).to_degrees()
}

#[test]
fn a_bezier_is_played_as_ten_segments() {
    let keys = r#"[{"curve":[0.25,0,0.75,90]},{"time":1,"value":90}]"#;
    let mut skeleton = skeleton(&rig(
        "4.3",
        &format!(
            r#""bones":[{{"name":"a"}}],"animations":{{"go":{{"bones":{{"a":{{"rotate":{keys}}}}}}}}}"#
        ),
    ));
    skeleton.seek(AnimationId(0), 0.9);
    skeleton.seek(AnimationId(0), 0.25);
    // The exact curve gives 16.41205.
    assert_near(&[skeleton.local(BoneId(0)).rotation], &[16.60194]);
}

#[test]
fn each_inherit_mode_takes_its_share_of_a_mirrored_parent() {
    for (mode, [a, c, b, d]) in [
        ("normal", [1.4015, 0.4009, -1.2754, -1.0675]),
        (
            "onlyTranslation",
            [0.5_f64.sqrt(), 0.5_f64.sqrt(), -0.8192, 0.5736],
        ),
        ("noRotationOrReflection", [1.6083, 1.0780, -0.9586, -0.0302]),
        ("noScale", [0.9614, 0.2750, 0.1039, -0.9946]),
        ("noScaleOrReflection", [0.9614, 0.2750, -0.4378, 0.8991]),
    ] {
        let child = format!(
            r#"{{"name":"b","parent":"a","x":10,"y":4,"rotation":45,"shearY":10,"inherit":"{mode}"}}"#
        );
        let mut skeleton = skeleton(&rig(
            "4.3",
            &format!(r#""bones":[{{"name":"a","rotation":30,"scaleX":2,"scaleY":-0.5}},{child}]"#),
        ));
        skeleton.update(0.0, Physics::Off);
        assert_near(&world(&skeleton, "b"), &[a, b, c, d, 18.3205, 8.2679]);
    }
}

fn arm(softness: f64) -> rigfarm_runtime::Skeleton {
    let bones = r#""bones":[{"name":"root"},{"name":"goal","parent":"root","x":70,"y":40},{"name":"upper","parent":"root","length":50},
        {"name":"lower","parent":"upper","x":50,"length":40},{"name":"hand","parent":"lower","x":40}]"#;
    let ik = format!(
        r#"{{"type":"ik","name":"arm","bones":["upper","lower"],"target":"goal","softness":{softness}}}"#
    );
    skeleton(&rig("4.3", &format!(r#"{bones},"constraints":[{ik}]"#)))
}

#[test]
fn two_bones_reach_their_target_or_ease_off_it() {
    for (softness, wanted) in [(0.0, [6.35966, 53.13010]), (20.0, [4.66800, 57.06831])] {
        let mut arm = arm(softness);
        arm.update(0.0, Physics::Off);
        let [upper, lower] = ["upper", "lower"].map(|bone| degrees(world(&arm, bone)));
        assert_near(&[upper, lower - upper], &wanted);
    }
}

#[test]
fn a_bone_edited_by_hand_steers_the_constraints_of_a_placed_skeleton() {
    let mut arm = arm(0.0);
    let goal = BoneId(1);
    arm.place([100.0, 0.0], [-2.0, 2.0]);
    arm.update(0.0, Physics::Off);
    [arm.local_mut(goal).x, arm.local_mut(goal).y] = arm.position_for(goal, [20.0, -60.0]).unwrap();
    arm.update(0.0, Physics::Off);
    assert_near(&world(&arm, "hand")[4..], &[20.0, -60.0]);
}

#[test]
fn a_spring_falls_by_its_own_versions_rules() {
    let spring = r#"[{"type":"physics","name":"p","bone":"a","y":1,"gravity":10,"inertia":0.5,"damping":0.85}]"#;
    for (version, key, wanted) in [
        ("4.3", "constraints", [-0.3920, -2.2904, -3.7184]),
        ("4.2", "physics", [-0.7840, -2.2904, -5.1464]),
    ] {
        let mut skeleton = skeleton(&rig(
            version,
            &format!(r#""bones":[{{"name":"a"}}],"{key}":{spring}"#),
        ));
        let mut height = |elapsed, mode| {
            skeleton.update(elapsed, mode);
            world(&skeleton, "a")[5]
        };
        assert_eq!(height(0.0, Physics::Reset), 0.0);
        assert_near(
            &wanted.map(|_| height(1.0 / 24.0, Physics::Update)),
            &wanted,
        );
        assert_near(
            &[height(0.0, Physics::Pose), height(0.0, Physics::Off)],
            &[wanted[2], 0.0],
        );
        // A spring of strength 100 under a force of 1000 rests at −10, however long the wait.
        height(600.0, Physics::Update);
        assert_near(&[height(1e300, Physics::Update)], &[-10.0]);
    }
}

#[test]
fn the_longest_chain_needs_no_deep_stack() {
    let bones: String = (1..MAX_BONES)
        .map(|at| format!(r#",{{"name":"b{at}","parent":"b{}","x":1}}"#, at - 1))
        .collect();
    let ik = format!(
        r#"{{"type":"ik","name":"k","bones":["b1"],"target":"b{}"}}"#,
        MAX_BONES - 1
    );
    let mut skeleton = skeleton(&rig(
        "4.3",
        &format!(r#""bones":[{{"name":"b0"}}{bones}],"constraints":[{ik}]"#),
    ));
    skeleton.update(0.0, Physics::Off);
    assert_near(
        &skeleton.world(BoneId(MAX_BONES - 1)).unwrap()[4..],
        &[(MAX_BONES - 1) as f64, 0.0],
    );
}
