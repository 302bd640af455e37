//! glTF models.

use image::ImageFormat;
use rigfarm_compare::{Nature, Rig, compare};
use rigfarm_gltf::{GlbBuilder, Usage};
use serde_json::json;

use crate::gltf_file::{File, QUARTER_TURN, STILL, TEXELS, TRIANGLE, edited};
use crate::skeleton::{self, list};
use crate::{assert_same, only, sentences};

#[test]
fn a_new_buffer_layout_is_no_change() {
    let mut data = GlbBuilder::default();
    data.floats(&[[7.0; 3]; 5], Usage::Other);
    let moved = File::knight(data).model();
    let comparison = compare(Rig::Gltf(&File::with(|_| {})), Rig::Gltf(&moved));
    assert_eq!(comparison.not_compared, [""; 0]);
    assert_same(comparison);
}

#[test]
fn the_generator_and_written_defaults_are_no_change() {
    assert_same(edited(|file| {
        file.json["asset"]["generator"] = json!("another exporter");
        file.json["scene"] = json!(0);
        file.json["nodes"][0]["scale"] = json!([1, 1, 1]);
        file.json["nodes"][2] =
            json!({"name": "socket", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.5, 0, 0, 1]});
        file.json["materials"][0]["alphaMode"] = json!("OPAQUE");
        file.json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = json!(1.0);
        file.json["samplers"][0]["wrapS"] = json!(10497);
        file.json["animations"][0]["samplers"][0]["interpolation"] = json!("LINEAR");
        file.primitive()["indices"] = file.data.integers(&[[0], [1], [2]], Usage::Indices).into();
    }));
}

#[test]
fn nodes_joints_and_animations_in_another_order_are_no_change() {
    assert_same(edited(|file| {
        list(&mut file.json["nodes"]).swap(2, 3);
        file.json["nodes"][1]["children"] = json!([3]);
        file.json["scenes"][0]["nodes"] = json!([2, 0]);
        file.json["skins"][0]["joints"] = json!([1, 0]);
        file.bind([1, 0, 0]);
        list(&mut file.json["animations"]).reverse();
    }));
}

#[test]
fn a_negated_quaternion_and_an_image_encoded_anew_are_no_change() {
    assert_same(edited(|file| {
        file.key(
            1,
            1,
            "rotation",
            &[STILL, QUARTER_TURN.map(|part| -part), STILL],
        );
        file.paint(TEXELS, ImageFormat::WebP);
    }));
}

#[test]
fn a_changed_last_key_marks_only_its_animation_and_is_measured_in_degrees() {
    let change = only(edited(|file| {
        file.key(1, 1, "rotation", &[STILL, QUARTER_TURN, QUARTER_TURN])
    }));
    assert_eq!(
        (&*change.object.name, change.property.as_deref()),
        ("arm", Some("rotation"))
    );
    assert_eq!(
        (change.place.animation.as_deref(), change.place.time),
        (Some("wave"), Some(1.0))
    );
    assert_eq!(
        (change.nature, change.amount),
        (Nature::Movement, Some(90.0))
    );
}

#[test]
fn reversed_root_motion_is_one_change() {
    let change = only(edited(|file| {
        file.key(
            0,
            0,
            "translation",
            &[[0.0; 3], [0.0, 0.0, -1.0], [0.0, 0.0, -2.0]],
        )
    }));
    assert_eq!(
        change.to_string(),
        r#"node "hips": translation [0, 0, 2] → [0, 0, -2] at 1 s in "walk" (2 of 3 keys)"#
    );
}

#[test]
fn another_interpolation_is_a_change() {
    let stepped = only(edited(|file| {
        file.json["animations"][0]["samplers"][0]["interpolation"] = json!("STEP")
    }));
    assert_eq!(
        [&stepped.old["curve"], &stepped.new["curve"]],
        ["linear", "stepped"]
    );
    let spline = |leaving: f32| {
        File::with(|file| {
            let mut rows = [[0.0; 3]; 9];
            rows[2][0] = leaving;
            file.key(0, 0, "translation", &rows);
            file.json["animations"][0]["samplers"][0]["interpolation"] = json!("CUBICSPLINE");
        })
    };
    let tangent = only(compare(Rig::Gltf(&spline(0.0)), Rig::Gltf(&spline(27.0))));
    // A tangent m over a span of d seconds carries the value at most 4·m·d/27 off.
    assert!((1.95..=2.0).contains(&tangent.amount.unwrap()));
}

#[test]
fn each_edit_of_the_setup_is_named() {
    type Edit = fn(&mut File);
    let edits: [(Edit, &str, Nature); 12] = [
        (
            |file| file.json["nodes"][2]["name"] = json!("grip"),
            r#"node "socket" was renamed "grip""#,
            Nature::Structure,
        ),
        (
            |file| file.json["nodes"][1]["name"] = json!("limb"),
            r#"node "arm" was renamed "limb""#,
            Nature::Structure,
        ),
        (
            |file| file.json["nodes"][2]["translation"][0] = json!(-0.5),
            r#"node "socket": translation [0.5, 0, 0] → [-0.5, 0, 0] in the setup pose"#,
            Nature::Unseen,
        ),
        (
            |file| file.json["nodes"][2]["extras"] = json!({"damage": 3}),
            r#"node "socket": extras.damage 3 was added in the setup pose"#,
            Nature::Unseen,
        ),
        (
            |file| {
                file.json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.25)
            },
            r#"material "steel": pbrMetallicRoughness.roughnessFactor 1 → 0.25"#,
            Nature::Unseen,
        ),
        (
            |file| {
                file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] =
                    json!([1, 0.9, 1, 1])
            },
            r#"material "steel": pbrMetallicRoughness.baseColorFactor [1, 1, 1, 1] → [1, 0.9, 1, 1]"#,
            Nature::Colour,
        ),
        (
            |file| file.json["materials"][0]["emissiveFactor"] = json!([0.9, 0, 0.4]),
            r#"material "steel": emissiveFactor [0, 0, 0] → [0.9, 0, 0.4]"#,
            Nature::Colour,
        ),
        (
            |file| file.json["samplers"][0]["magFilter"] = json!(9728),
            r#"material "steel": pbrMetallicRoughness.baseColorTexture.magFilter 9729 → 9728"#,
            Nature::Structure,
        ),
        (
            |file| file.paint([TEXELS[0]; 2], ImageFormat::Png),
            r#"material "steel": pbrMetallicRoughness.baseColorTexture.source at [1, 0]: [0, 0, 255, 255] → [255, 0, 0, 255] (1 of 2 texels)"#,
            Nature::Colour,
        ),
        (
            |file| file.attribute("POSITION", &[TRIANGLE[0], TRIANGLE[1], [0.0, 1.5, 0.0]]),
            r#"mesh "face": POSITION at 2: [0, 1, 0] → [0, 1.5, 0] (1 of 3 vertices)"#,
            Nature::Movement,
        ),
        (
            |file| file.bind([0, 0, 1]),
            r#"mesh "face": WEIGHTS at 1: (arm 1) → (hips 1) (1 of 3 vertices)"#,
            Nature::Structure,
        ),
        (
            |file| list(&mut file.json["scenes"]).push(json!({"name": "menu"})),
            r#"scene "menu" was added"#,
            Nature::Structure,
        ),
    ];
    for (edit, sentence, nature) in edits {
        let change = only(edited(edit));
        assert_eq!((&*change.to_string(), change.nature), (sentence, nature));
    }
}

#[test]
fn a_deleted_morph_is_named_though_nothing_plays_it() {
    let change = only(edited(|file| {
        list(&mut file.primitive()["targets"]).remove(0);
        file.json["meshes"][0]["extras"]["targetNames"] = json!(["frown"]);
    }));
    assert_eq!(
        change.to_string(),
        r#"morph "smile" of mesh "face" was removed"#
    );
}

#[test]
fn an_extension_that_is_not_drawn_is_still_compared() {
    let lit = |intensity: u32| {
        File::with(|file| {
            file.json["extensions"] =
                json!({"KHR_lights_punctual": {"lights": [{"intensity": intensity}]}})
        })
    };
    let change = only(compare(Rig::Gltf(&lit(1)), Rig::Gltf(&lit(2))));
    assert_eq!(
        change.to_string(),
        "the rig: extensions.KHR_lights_punctual.lights[0].intensity 1 → 2"
    );
}

#[test]
fn a_renamed_clip_is_paired() {
    let comparison = edited(|file| file.json["animations"][1]["name"] = json!("greet"));
    assert_eq!(
        sentences(&comparison),
        [r#"animation "wave" was renamed "greet""#]
    );
}

#[test]
fn an_image_that_cannot_be_read_is_said_to_be_uncompared() {
    let lost = File::with(|file| {
        list(&mut file.json["images"]).push(json!({"uri": "no-such-normal-map.png"}))
    });
    let comparison = compare(Rig::Gltf(&lost), Rig::Gltf(&lost));
    assert_eq!(comparison.not_compared.len(), 1);
    assert!(comparison.not_compared[0].contains("no-such-normal-map.png"));
}

#[test]
fn a_skeleton_against_a_model_is_one_change_of_format() {
    let change = only(compare(
        Rig::Spine(&skeleton::load(&skeleton::hero()), None),
        Rig::Gltf(&File::with(|_| {})),
    ));
    assert_eq!(change.to_string(), r#"the rig: format "Spine" → "glTF""#);
}
