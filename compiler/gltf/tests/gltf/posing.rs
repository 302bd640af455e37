//! Interpolation, morphs and skins.

use std::f32::consts::FRAC_1_SQRT_2;

use rigfarm_gltf::Usage;
use serde_json::json;

use crate::file::{File, assert_near, sample, track};

fn xs(file: File, fps: f64) -> Vec<f64> {
    track(&file.model(), fps, 0)
        .iter()
        .map(|point| point.x)
        .collect()
}

#[test]
fn linear_keys_hold_before_the_first() {
    let mut file = File::new();
    file.animate(
        "translation",
        "LINEAR",
        &[1.0, 2.0],
        &[[4.0, 0.0, 0.0], [8.0, 0.0, 0.0]],
    );
    assert_eq!(xs(file, 2.0), [4.0, 4.0, 4.0, 6.0, 8.0]);
}

#[test]
fn a_step_key_takes_effect_on_the_frame_that_it_falls_on() {
    let mut file = File::new();
    // 0.1 as f32 lies just above 0.1 as f64.
    file.animate(
        "translation",
        "STEP",
        &[0.0, 0.1, 0.3],
        &[[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [3.0, 0.0, 0.0]],
    );
    assert_eq!(xs(file, 10.0), [1.0, 2.0, 2.0, 3.0]);
}

#[test]
fn a_spline_scales_its_tangents_by_the_time_between_keys() {
    let mut file = File::new();
    let rows = [99.0, 0.0, 4.0, -2.0, 1.0, 99.0].map(|x| [x, 0.0, 0.0]);
    file.animate("translation", "CUBICSPLINE", &[0.0, 2.0], &rows);
    // Half-way: (0 + 1) / 2 + 2 × (4 − −2) / 8.
    assert_eq!(xs(file, 1.0), [0.0, 2.0, 1.0]);
}

#[test]
fn rotations_take_the_shortest_arc_at_an_even_rate() {
    let mut file = File::new();
    let quarter_turn_negated = [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2];
    file.animate(
        "rotation",
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0, 0.0, 0.0, 2.0], quarter_turn_negated],
    );
    assert_near(track(&file.model(), 3.0, 1)[1], [0.75_f64.sqrt(), 0.5, 0.0]);
}

#[test]
fn morph_weights_are_the_animations_else_the_nodes_else_the_meshes() {
    let morphing = |on_node: bool, animated: bool| {
        let mut file = File::new();
        let target = file.data.floats(&[[8.0, 0.0, 0.0]; 3], Usage::Vertices);
        file.primitive()["targets"] = json!([{"POSITION": target}]);
        file.json["meshes"][0]["weights"] = json!([0.25]);
        if on_node {
            file.json["nodes"][0]["weights"] = json!([0.5]);
        }
        if animated {
            file.animate("weights", "LINEAR", &[0.0], &[[1.0]]);
        }
        xs(file, 1.0)[0]
    };
    assert_eq!(
        [
            morphing(false, false),
            morphing(true, false),
            morphing(true, true)
        ],
        [2.0, 4.0, 8.0]
    );
}

#[test]
fn weights_are_rescaled_with_a_warning_and_the_skinned_nodes_own_place_plays_no_part() {
    let mut file = File::new();
    file.skin([[0.25, 0.25], [1.0, 0.0], [0.0, 0.0]]);
    let model = file.model();
    assert_near(track(&model, 1.0, 0)[0], [5.0, 10.0, 0.0]);
    assert_near(track(&model, 1.0, 2)[0], [10.0, 1.0, 0.0]);
    assert!(
        model.warnings()[0].contains("2 vertices do not sum to 1"),
        "{:?}",
        model.warnings()
    );
}

#[test]
fn a_vertex_belongs_to_its_heaviest_joint_and_is_given_in_that_joints_space() {
    let mut file = File::new();
    file.skin([[0.75, 0.25], [0.25, 0.75], [1.0, 0.0]]);
    let lowered = |by: f32| {
        [
            1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -by, 0.0, 1.0,
        ]
    };
    file.json["skins"][0]["inverseBindMatrices"] = file
        .data
        .floats(&[lowered(2.0), lowered(5.0)], Usage::Other)
        .into();
    let listed = |file: File| {
        file.model()
            .vertices_by_node()
            .map(|(node, at)| (node, at.to_array()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        listed(file),
        [
            (1, [0.0, -2.0, 0.0]),
            (2, [1.0, -5.0, 0.0]),
            (1, [0.0, -1.0, 0.0])
        ]
    );
    assert_eq!(listed(File::new())[1], (0, [1.0, 0.0, 0.0]));
}

#[test]
fn a_parent_may_come_after_its_child_and_be_a_matrix() {
    let mut file = File::new();
    let doubled_and_moved = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1];
    file.json["nodes"] = json!([{"mesh": 0, "translation": [1, 0, 0]}, {"children": [0], "matrix": doubled_and_moved}]);
    assert_near(track(&file.model(), 1.0, 1)[0], [4.0, 0.0, 5.0]);
}

#[test]
fn the_rest_pose_has_one_frame_and_no_animation() {
    let sample = sample(&File::new().model(), 12.0);
    assert_eq!(
        (&sample["format"], &sample["animation"]),
        (&json!("rigfarm-sample3d/1"), &json!(null))
    );
    assert_eq!(
        sample["primitives"],
        json!([{"node": 0, "primitive": 0, "vertices": 3, "stride": 1}])
    );
    assert_eq!(sample["frames"].as_array().unwrap().len(), 1);
}

#[test]
fn animations_are_found_by_unique_name_and_then_by_index() {
    let mut file = File::new();
    file.json["animations"] =
        json!([{"name": "1"}, {}, {"name": "walk"}, {"name": "walk"}, {"name": "walk~2"}]);
    let model = file.model();
    let shot = model.shot().unwrap();
    let found = ["1", "animation_1", "walk", "walk~3", "walk~2", "3", "5"]
        .map(|name| shot.choose_animation(name));
    assert_eq!(found[..6], [0, 1, 2, 3, 4, 3].map(Some));
    assert_eq!(found[6], None);
}

#[test]
fn a_sample_too_long_or_too_large_for_json_is_refused() {
    let mut long = File::new();
    long.animate("scale", "LINEAR", &[1e9], &[[1.0; 3]]);
    assert_eq!(
        long.model().sample(Some(0), 12.0).unwrap_err().code(),
        "gltf-limit"
    );
    let mut huge = File::new();
    huge.json["nodes"][0]["scale"] = json!([1e300, 1, 1]);
    assert!(
        huge.model()
            .sample(None, 12.0)
            .unwrap_err()
            .to_string()
            .contains("overflows")
    );
}
