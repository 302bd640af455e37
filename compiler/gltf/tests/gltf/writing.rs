//! A model written out again.

use glam::{DQuat, DVec3};
use rigfarm_gltf::{Animation, Channel, Model};
use serde_json::json;

use crate::file::{File, assert_near, png, sample, split, track};

fn rewritten(model: &Model) -> Model {
    Model::parse(&model.to_glb().unwrap(), "again.glb".as_ref()).unwrap()
}

#[test]
fn a_rewritten_model_moves_the_same_and_is_then_stable() {
    let mut file = File::new();
    file.animate(
        "translation",
        "CUBICSPLINE",
        &[0.0, 1.0],
        &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|x| [x, 0.0, -x]),
    );
    let model = file.model();
    assert_eq!(sample(&rewritten(&model), 8.0), sample(&model, 8.0));
    assert_eq!(rewritten(&model).to_glb().unwrap(), model.to_glb().unwrap());
}

#[test]
fn new_animations_replace_the_old_and_their_data() {
    let mut file = File::new();
    file.json["nodes"][0] = json!({"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1], "extras": {"keep": 1}});
    file.json["animations"] = json!([{"name": "old"}]);
    file.data
        .floats(&[[0.0; 4]; 1000], rigfarm_gltf::Usage::Other);
    let turn = Channel::rotations(
        0,
        [
            (0.0, DQuat::IDENTITY),
            (1.0, DQuat::from_xyzw(0.0, 0.0, 1.0, 1.0)),
        ],
    )
    .unwrap();
    let model = file
        .model()
        .with_animations(vec![Animation::new("new", vec![turn])]);
    let (json, binary) = split(&model.to_glb().unwrap());
    assert_eq!(
        (&json["nodes"][0]["extras"], json["nodes"][0].get("matrix")),
        (&json!({"keep": 1}), None)
    );
    assert_eq!(binary.len(), 36 + 8 + 32);
    assert_near(track(&rewritten(&model), 1.0, 1)[1], [0.0, 1.0, 5.0]);
}

#[test]
fn an_external_image_is_embedded() {
    let folder = tempfile::tempdir().unwrap();
    let image = png(&[[1, 2, 3, 255]]);
    std::fs::write(folder.path().join("skin.png"), &image).unwrap();
    let mut file = File::new();
    file.json["images"] = json!([{"uri": "skin.png"}]);
    let (json, binary) = split(
        &Model::parse(&file.glb(), &folder.path().join("a.glb"))
            .unwrap()
            .to_glb()
            .unwrap(),
    );
    assert_eq!(
        json["images"],
        json!([{"bufferView": 1, "mimeType": "image/png"}])
    );
    assert!(binary[36..].starts_with(&image));
}

#[test]
fn a_channel_needs_finite_keys_in_order() {
    for keys in [
        &[][..],
        &[(1.0, DVec3::ZERO), (1.0, DVec3::X)],
        &[(0.0, DVec3::NAN)],
        &[(-1.0, DVec3::X)],
    ] {
        assert!(
            Channel::translations(0, keys.iter().copied()).is_none(),
            "{keys:?}"
        );
    }
}
