//! Pointers, scenes, clips from other files, and crossfades.

use rigfarm_gltf::{Model, NodePoses, Step, Take, Usage};
use serde_json::{Value, json};

use crate::file::{File, assert_near, track};

fn point_at(file: &mut File, pointer: &str) {
    let extensions = json!({"KHR_animation_pointer": {"pointer": pointer}});
    file.json["animations"][0]["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": extensions});
    file.json["extensionsRequired"] = json!(["KHR_animation_pointer", "KHR_lights_punctual"]);
}

#[test]
fn a_pointer_moves_a_node_or_one_weight() {
    let mut file = File::new();
    file.animate("", "LINEAR", &[0.0, 2.0], &[[0.0; 3], [4.0, 0.0, 0.0]]);
    point_at(&mut file, "/nodes/0/translation");
    assert_near(track(&file.model(), 1.0, 0)[1], [2.0, 0.0, 0.0]);

    for pointer in ["/nodes/0/weights/1", "/meshes/0/weights/1"] {
        let mut file = File::new();
        let [up, out] = [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|by| file.data.floats(&[by; 3], Usage::Vertices));
        file.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": out}]);
        file.json["meshes"][0]["weights"] = json!([0.25, 0]);
        file.animate("", "LINEAR", &[0.0, 2.0], &[[0.0], [1.0]]);
        point_at(&mut file, pointer);
        let model = file.model();
        let rewritten = Model::parse(&model.to_glb().unwrap(), "again.glb".as_ref()).unwrap();
        for model in [model, rewritten] {
            assert_near(track(&model, 1.0, 0)[1], [0.0, 0.25, 0.5]);
        }
    }
}

#[test]
fn keys_that_are_not_played_are_named_and_keep_the_length() {
    let mut file = File::new();
    file.animate("", "LINEAR", &[0.0, 2.0], &[[0.0], [1.0]]);
    point_at(&mut file, "/materials/0/alphaCutoff");
    let model = file.model();
    assert_eq!(model.animations()[0].duration(), 2.0);
    assert!(model.warnings()[0].contains("/materials/0/alphaCutoff"));

    let mut file = File::new();
    file.animate("scale", "STEP", &[-0.5, 1.0], &[[1.0; 3]; 2]);
    assert!(file.model().warnings()[0].contains("keys from -0.5 s"));
}

#[test]
fn a_scene_or_a_name_chooses_what_is_drawn() {
    let mut file = File::new();
    file.json["meshes"][0]["name"] = "blade".into();
    file.json["nodes"] = json!([
        {"name": "hand", "children": [1, 2]},
        {"name": "sword", "mesh": 0, "children": [3]},
        {"name": "axe", "mesh": 0},
        {"name": "tassel", "mesh": 0},
        {"name": "tree", "mesh": 0},
    ]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"name": "wood", "nodes": [4]}]);
    let model = file.model();
    let drawn = |model: &Model, only: &[&str], hide: &[&str]| {
        let [only, hide] =
            [only, hide].map(|names| Vec::from_iter(names.iter().map(|&name| name.to_owned())));
        let shot = model.dressed(&only, &hide).unwrap().shot;
        let draws = shot.source().setup().draws.into_iter();
        Vec::from_iter(draws.map(|draw| shot.scene().parts[draw.part].name.clone()))
    };
    assert_eq!(model.scenes(), ["scene_0", "wood"]);
    assert_eq!(drawn(&model.in_scene(1).unwrap(), &[], &[]), ["tree"]);
    assert_eq!(drawn(&model, &[], &["sword"]), ["axe", "tassel"]);
    assert_eq!(drawn(&model, &["axe"], &[]), ["axe"]);
    for all in ["hand", "blade"] {
        assert_eq!(drawn(&model, &[], &[all]), [""; 0]);
    }
}

/// A file without a mesh, whose one animation carries each node 2 along x in a second.
fn clips(path: &str, name: &str, nodes: Value) -> Model {
    let mut file = File::new();
    file.animate(
        "translation",
        "LINEAR",
        &[0.0, 1.0],
        &[[0.0; 3], [2.0, 0.0, 0.0]],
    );
    let channel = |node| json!({"sampler": 0, "target": {"node": node, "path": "translation"}});
    file.json["animations"][0]["channels"] =
        (0..nodes.as_array().unwrap().len()).map(channel).collect();
    file.json["animations"][0]["name"] = name.into();
    file.json["meshes"] = json!([]);
    file.json["nodes"] = nodes;
    Model::parse(&file.glb(), path.as_ref()).unwrap()
}

#[test]
fn lent_clips_bind_by_name_and_go_by_their_files_where_names_clash() {
    let mut file = File::new();
    file.skin([[0.0, 1.0]; 3]);
    // The mesh's node has the name of a joint.
    file.json["nodes"][0]["name"] = "rig:b".into();
    file.json["nodes"][2]["name"] = "rig:b".into();
    let lenders = [
        clips(
            "run.glb",
            "Take 001",
            json!([{"name": "tail"}, {"name": "other:b"}]),
        ),
        clips("walk.glb", "Take 001", json!([{"name": "a"}])),
        clips("x.glb", "jump", json!([{"name": "a"}])),
    ];
    assert!(lenders[0].is_clips_only());
    let model = file.model().with_clips(&lenders);
    let names = Vec::from_iter(model.animations().iter().map(|one| one.name.as_str()));
    assert_eq!(names, ["run", "walk", "jump"]);
    assert_near(track(&model, 2.0, 0)[1], [1.0, 0.0, 0.0]);
    assert_eq!(
        model.warnings(),
        ["run.glb: test.glb has no joint \"tail\", so those keys are not played"]
    );
}

#[test]
fn clips_without_a_body_draw_a_bone_to_each_child() {
    let nodes =
        json!([{"name": "hip", "children": [1]}, {"name": "knee", "translation": [0, 3, 0]}]);
    let shot = clips("c.glb", "c", nodes).shot().unwrap();
    let pose = shot.source().setup();
    let points = pose.world_vertices(&shot.scene().meshes[0], pose.draws[0].shape);
    let heights = Vec::from_iter(points.map(|point| point[1]));
    assert_eq!(shot.scene().parts[pose.draws[0].part].name, "hip");
    assert!(heights.contains(&0.0) && heights.contains(&3.0));
}

#[test]
fn steps_fade_loop_weigh_and_add() {
    let mut file = File::new();
    file.json["nodes"][0]["translation"] = json!([10, 0, 0]);
    file.animate(
        "translation",
        "LINEAR",
        &[0.0, 1.0],
        &[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]],
    );
    let model = file.model();
    let once = Step {
        animation: Some(0),
        start: 0.0,
        fade: 0.0,
        looping: false,
        weight: 1.0,
        additive: false,
    };
    let fade_out = Step {
        animation: None,
        start: 1.0,
        fade: 2.0,
        ..once
    };
    let looping = Step {
        looping: true,
        ..once
    };
    let half = Step {
        weight: 0.5,
        ..once
    };
    let added = Step {
        additive: true,
        ..half
    };
    // All at 1.5 s, when the animation holds 3 and the rest pose has 10.
    for (tracks, x) in [
        (vec![vec![once]], 3.0),
        (vec![vec![looping]], 2.0),
        (vec![vec![half]], 6.5),
        (vec![vec![once, fade_out]], 4.75),
        (vec![vec![looping], vec![added]], 3.0),
    ] {
        let take = Take {
            name: "take".into(),
            duration: 3.0,
            tracks,
        };
        let mut posture = NodePoses::default();
        model
            .with_takes(vec![take])
            .pose(Some(0), 1.5, &mut posture);
        assert_near(posture.worlds[0].translation, [x, 0.0, 0.0]);
    }
}
