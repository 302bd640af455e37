//! What a model gives the renderer.

use glam::DVec3;
use rigfarm_gltf::Usage;
use rigfarm_shot::{Cull, Opacity, Playback, Pose};
use serde_json::{Value, json};

use crate::file::{File, assert_near, png, track};

/// The triangle with a material, whose texture 0 is two texels: half-clear red, and green.
fn painted(material: Value) -> File {
    let mut file = File::new();
    file.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    let image = file
        .data
        .view(&png(&[[200, 0, 0, 128], [0, 255, 0, 255]]), Usage::Other);
    file.json["images"] = json!([{"bufferView": image, "mimeType": "image/png"}]);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["materials"] = json!([material]);
    file.primitive()["material"] = 0.into();
    file
}

#[test]
fn a_part_is_the_surface_that_one_joint_dominates() {
    let mut file = File::new();
    file.skin([[0.9, 0.1], [0.3, 0.7], [0.2, 0.8]]);
    let corners = [[0], [1], [2], [0], [0], [1]];
    file.primitive()["indices"] = file.data.integers(&corners, Usage::Indices).into();
    let shot = file.model().shot().unwrap();
    let scene = shot.scene();
    let pose = shot.source().setup();
    let owners: Vec<_> = pose
        .draws
        .iter()
        .map(|draw| {
            (
                &*scene.parts[draw.part].name,
                scene.meshes[draw.mesh].triangles.len(),
            )
        })
        .collect();
    assert_eq!(owners, [("a", 1), ("b", 1)]);
    let of_b: Vec<_> = pose
        .world_vertices(&scene.meshes[pose.draws[1].mesh], pose.draws[1].shape)
        .collect();
    assert_near(of_b[2].into(), [2.0, 17.0, 0.0]);
}

#[test]
fn the_shot_and_the_sample_agree_through_morphs_and_inverse_binds() {
    let mut file = File::new();
    file.skin([[0.5, 0.5]; 3]);
    let binds = [2.0, -3.0].map(|scale| {
        glam::Mat4::from_scale_rotation_translation(
            glam::Vec3::splat(scale),
            glam::Quat::from_rotation_y(scale),
            glam::Vec3::X,
        )
        .to_cols_array()
    });
    file.json["skins"][0]["inverseBindMatrices"] = file.data.floats(&binds, Usage::Other).into();
    let target = file.data.floats(&[[1.0, 2.0, 3.0]; 3], Usage::Vertices);
    file.primitive()["targets"] = json!([{"POSITION": target}]);
    file.animate("weights", "LINEAR", &[0.0, 1.0], &[[0.0], [1.0]]);
    let model = file.model();
    let shot = model.shot().unwrap();
    let mut frames = shot.source().play(Playback {
        animation: Some(0),
        fps: 4.0,
        offset: 0.0,
    });
    let mut pose = Pose::default();
    for sampled in track(&model, 4.0, 1) {
        frames.next_into(&mut pose);
        assert_near(
            sampled,
            pose.world_vertices(&shot.scene().meshes[0], pose.draws[0].shape)
                .nth(1)
                .unwrap(),
        );
    }
}

#[test]
fn a_node_is_mirrored_when_an_odd_number_of_its_axes_are() {
    let mut file = File::new();
    file.json["nodes"] = json!([{"mesh": 0, "scale": [-1, 1, 1], "children": [1]}, {"mesh": 0, "scale": [1, -1, 1]}]);
    let draws = file.model().shot().unwrap().source().setup().draws;
    assert_eq!([draws[0].mirrored, draws[1].mirrored], [true, false]);
}

#[test]
fn only_the_default_scene_is_drawn() {
    let mut file = File::new();
    file.json["nodes"] =
        json!([{"mesh": 0, "name": "spare"}, {"children": [2]}, {"mesh": 0, "name": "shown"}]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}]);
    file.json["scene"] = json!(1);
    let shot = file.model().shot().unwrap();
    assert_eq!(
        shot.scene()
            .parts
            .iter()
            .map(|part| &*part.name)
            .collect::<Vec<_>>(),
        ["shown"]
    );
}

#[test]
fn strips_and_fans_keep_one_winding_and_get_flat_normals() {
    for (mode, corners) in [
        (5, [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]),
        (6, [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]),
    ] {
        let mut file = File::new();
        file.attribute("POSITION", &corners.map(|[x, y]| [x, y, 0.0]));
        file.primitive()["mode"] = mode.into();
        assert_eq!(
            file.model().shot().unwrap().scene().meshes[0].normals,
            [[0.0, 0.0, 1.0]; 6]
        );
    }
}

#[test]
fn alpha_counts_only_in_the_modes_that_say_so() {
    let look = |mode: &str| {
        let base = json!({"baseColorFactor": [0.5, 1, 0, 0.25], "baseColorTexture": {"index": 0}});
        let shot = painted(json!({"alphaMode": mode, "pbrMetallicRoughness": base}))
            .model()
            .shot()
            .unwrap();
        let [r, g, b, alpha] = shot.source().setup().draws[0].tint;
        // Linear 0.5 is 188 of 255 in sRGB.
        assert_eq!(
            (DVec3::new(r, g, b) * 255.0).round().to_array(),
            [188.0, 255.0, 0.0]
        );
        (
            shot.scene().meshes[0].opacity,
            alpha,
            shot.scene().pages[0].texels()[0],
        )
    };
    assert_eq!(
        look("OPAQUE"),
        (Opacity::Cutoff(0.0), 1.0, [200, 0, 0, 255])
    );
    assert_eq!(look("MASK"), (Opacity::Cutoff(0.5), 0.25, [100, 0, 0, 128]));
    assert_eq!(look("BLEND"), (Opacity::Blend, 0.25, [100, 0, 0, 128]));
}

#[test]
fn blended_surfaces_are_drawn_after_opaque_ones() {
    let mut file = painted(
        json!({"alphaMode": "BLEND", "doubleSided": true, "extensions": {"KHR_materials_unlit": {}}}),
    );
    file.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .push(json!({"attributes": {"POSITION": 0}}));
    let shot = file.model().shot().unwrap();
    let facts = |draw: &rigfarm_shot::Draw| {
        let mesh = &shot.scene().meshes[draw.mesh];
        (mesh.opacity, mesh.cull, mesh.normals.len())
    };
    let drawn: Vec<_> = shot.source().setup().draws.iter().map(facts).collect();
    assert_eq!(
        drawn,
        [
            (Opacity::Cutoff(0.0), Cull::Back, 3),
            (Opacity::Blend, Cull::None, 0)
        ]
    );
}

#[test]
fn a_texture_is_moved_and_mirrored_as_its_material_and_sampler_say() {
    let transform = json!({"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 1]}});
    let mut file = painted(
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}}),
    );
    file.json["textures"][0]["sampler"] = 0.into();
    file.json["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071}]);
    let shot = file.model().shot().unwrap();
    let mesh = &shot.scene().meshes[0];
    let page = &shot.scene().pages[0];
    assert_eq!(
        page.texels()
            .iter()
            .map(|texel| texel[1])
            .collect::<Vec<_>>(),
        [0, 255, 255, 0]
    );
    assert_eq!(
        (mesh.repeat, &mesh.uvs[..]),
        (
            [true, false],
            &[[0.25, 0.25], [1.25, 0.25], [0.25, 1.25]][..]
        )
    );
}

#[test]
fn a_missing_image_stops_drawing_but_not_the_inventory() {
    let mut file = painted(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    file.json["images"] = json!([{"uri": "absent.png"}]);
    let model = file.model();
    assert!(
        model
            .inventory()
            .to_string()
            .contains("mesh_0: 3 vertices, 1 triangles")
    );
    assert!(model.shot().unwrap_err().to_string().contains("absent.png"));
}

#[test]
fn emission_is_light_without_alpha_wherever_the_surface_is() {
    let glow = |material: Value| {
        let shot = painted(material).model().shot().unwrap();
        let draw = shot.source().setup().draws[1];
        let mesh = &shot.scene().meshes[draw.mesh];
        assert_eq!((mesh.opacity, mesh.normals.len()), (Opacity::Glow, 0));
        (
            draw.tint,
            shot.scene().pages[mesh.page.unwrap()].texels().to_vec(),
        )
    };
    let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 4}});
    assert_eq!(
        glow(
            json!({"emissiveFactor": [0.25, 0, 1], "emissiveTexture": {"index": 0}, "extensions": strength})
        ),
        ([1.0, 0.0, 1.0, 1.0], vec![[200, 0, 0, 0], [0, 255, 0, 0]])
    );
    let base = json!({"baseColorTexture": {"index": 0}});
    let masked = json!({"emissiveFactor": [1, 1, 1], "alphaMode": "MASK", "alphaCutoff": 0.6, "pbrMetallicRoughness": base});
    assert_eq!(glow(masked).1, [[0; 4], [255, 255, 255, 0]]);
}

#[test]
fn webp_is_drawn_in_place_of_its_fallback_and_an_unread_image_is_named() {
    let textured = || painted(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    let mut file = textured();
    let mut webp = std::io::Cursor::new(Vec::new());
    let blue = image::RgbaImage::from_pixel(1, 1, [0, 0, 255, 255].into());
    blue.write_to(&mut webp, image::ImageFormat::WebP).unwrap();
    let view = file.data.view(webp.get_ref(), Usage::Other);
    file.json["images"]
        .as_array_mut()
        .unwrap()
        .push(json!({"bufferView": view}));
    file.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": 1}});
    assert_eq!(
        file.model().shot().unwrap().scene().pages[0].texels(),
        [[0, 0, 255, 255]]
    );

    let mut file = textured();
    file.json["textures"] = json!([{"extensions": {"EXT_texture_avif": {"source": 0}}}]);
    file.json["extensionsRequired"] = json!(["EXT_texture_avif"]);
    let model = file.model();
    assert!(model.shot().unwrap().scene().pages.is_empty());
    assert!(model.warnings()[0].starts_with("textures[0] has no PNG"));
}
