//! Containers, buffers, accessors, and what is refused.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rigfarm_gltf::{GltfError, Model, Usage, is_gltf};
use serde_json::{Value, json};

use crate::file::{File, assert_near, sample, track};

/// A file as `.gltf` text with its buffer embedded, after `edit`.
fn edited(file: File, edit: impl FnOnce(&mut Value)) -> Result<Model, GltfError> {
    let (mut json, binary) = file.split();
    json["buffers"][0]["uri"] = format!(
        "data:application/octet-stream;base64,{}",
        STANDARD.encode(binary)
    )
    .into();
    edit(&mut json);
    Model::parse(json.to_string().as_bytes(), "test.gltf".as_ref())
}

#[test]
fn a_buffer_beside_the_file_is_found_under_escapes_backslashes_and_another_case() {
    let folder = tempfile::tempdir().unwrap();
    let (mut json, binary) = File::new().split();
    std::fs::create_dir(folder.path().join("Data")).unwrap();
    std::fs::write(folder.path().join("Data/my größe.BIN"), binary).unwrap();
    json["buffers"][0]["uri"] = "data\\my%20gr%C3%B6%C3%9Fe.bin".into();
    let utf16: Vec<u8> = format!("\u{feff}\r\n{json:#}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let model = Model::parse(&utf16, &folder.path().join("model.gltf")).unwrap();
    assert!(is_gltf(&utf16) && !is_gltf(br#"{"skeleton": {}, "bones": [{"name": "asset"}]}"#));
    assert_eq!(sample(&model, 1.0), sample(&File::new().model(), 1.0));
    assert_eq!(model.external_files().len(), 1);
}

#[test]
fn integers_may_be_written_as_decimals() {
    let model = edited(File::new(), |json| {
        json["accessors"][0]["count"] = json!(3.0)
    })
    .unwrap();
    assert_near(track(&model, 1.0, 2)[0], [0.0, 1.0, 0.0]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    for (stored, untouched) in [(true, [1.0, 0.0, 0.0]), (false, [0.0; 3])] {
        let mut file = File::new();
        let indices = file.data.view(&[2], Usage::Other);
        let values = file.data.view(
            &[7.0_f32, 8.0, 9.0].map(f32::to_le_bytes).concat(),
            Usage::Other,
        );
        let model = edited(file, |json| {
            let indices = json!({"bufferView": indices, "componentType": 5121});
            json["accessors"][0]["sparse"] =
                json!({"count": 1, "indices": indices, "values": {"bufferView": values}});
            json["accessors"][0]
                .as_object_mut()
                .unwrap()
                .retain(|name, _| stored || name != "bufferView");
        });
        assert_near(track(model.as_ref().unwrap(), 1.0, 1)[0], untouched);
        assert_near(track(model.as_ref().unwrap(), 1.0, 2)[0], [7.0, 8.0, 9.0]);
    }
}

#[test]
fn strided_normalised_bytes_are_scaled_and_stop_at_minus_one() {
    let mut file = File::new();
    let accessor = json!({"componentType": 5120, "normalized": true, "count": 3, "type": "VEC3"});
    let bytes = [0, 0, 0, 127, 128, 0, 0, 0, 0];
    let positions = file.data.accessor(
        accessor.as_object().unwrap().clone(),
        &bytes,
        3,
        Usage::Vertices,
    );
    file.primitive()["attributes"]["POSITION"] = positions.into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_near(track(&file.model(), 1.0, 1)[0], [1.0, -1.0, 0.0]);
}

fn busy_file() -> File {
    let mut file = File::new();
    file.skin([[1.0, 0.0]; 3]);
    file.animate("scale", "LINEAR", &[0.0, 1.0], &[[1.0; 3]; 2]);
    file.primitive()["indices"] = file.data.integers(&[[0], [1], [2]], Usage::Indices).into();
    file
}

#[test]
fn each_fault_is_refused_with_its_object_and_values() {
    let cases = [
        ("/asset/version", json!("1.0"), "gltf-version", "glTF 1.0"),
        (
            "/extensionsRequired",
            json!(["VENDOR_packed_meshes"]),
            "gltf-extension",
            "VENDOR_packed_meshes",
        ),
        (
            "/nodes/0/mesh",
            json!(4),
            "gltf-invalid",
            "nodes[0]: it names meshes[4], but there are 1",
        ),
        (
            "/nodes/0/mesh",
            json!("hero"),
            "gltf-invalid",
            "nodes[0].mesh",
        ),
        ("/nodes/1/children", json!([1]), "gltf-invalid", "cycle"),
        (
            "/nodes/1/children",
            json!([2, 2]),
            "gltf-invalid",
            "one parent",
        ),
        (
            "/skins/0/joints",
            json!([]),
            "gltf-invalid",
            "follows joint 0, but its skin has 0",
        ),
        (
            "/accessors/0/count",
            json!(4),
            "gltf-invalid",
            "end at byte 48, but bufferViews[0] holds 36",
        ),
        (
            "/accessors/0/count",
            json!(2),
            "gltf-invalid",
            "names vertex 2, but there are 2",
        ),
        (
            "/accessors/0/count",
            json!(u64::MAX),
            "gltf-limit",
            "the limit is",
        ),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "gltf-invalid",
            "2 numbers an element, not 3",
        ),
        (
            "/accessors/2/count",
            json!(2),
            "gltf-invalid",
            "WEIGHTS_0 has 2 elements, but POSITION has 3",
        ),
        (
            "/animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "gltf-invalid",
            "2 keys and 6 numbers",
        ),
        (
            "/bufferViews/0/byteOffset",
            json!(u64::MAX),
            "gltf-invalid",
            "its buffer holds",
        ),
        (
            "/buffers/0/byteLength",
            json!(9999),
            "gltf-invalid",
            "byteLength is 9999",
        ),
        (
            "/buffers/0/uri",
            json!("scheme://host/a.bin"),
            "gltf-invalid",
            "relative to the model",
        ),
        (
            "/buffers/0/uri",
            json!("notes.txt"),
            "gltf-invalid",
            "must end in .bin",
        ),
        (
            "/buffers/0/uri",
            json!("absent.bin"),
            "file-unreadable",
            "absent.bin",
        ),
    ];
    for (pointer, value, code, words) in cases {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let error = edited(busy_file(), |json| {
            json.pointer_mut(parent).unwrap()[key] = value
        })
        .unwrap_err();
        assert!(
            error.code() == code && error.to_string().contains(words),
            "{pointer}: {}: {error}",
            error.code()
        );
    }
}

#[test]
fn keys_out_of_order_and_numbers_that_are_not_finite_are_refused() {
    for (times, words) in [
        ([1.0, 0.5], "a key at 0.5 s follows one at 1 s"),
        ([0.0, f32::NAN], "must be finite"),
    ] {
        let mut file = File::new();
        file.animate("scale", "LINEAR", &times, &[[1.0; 3]; 2]);
        assert!(file.parse().unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_glb_cut_anywhere_is_refused_and_one_with_any_byte_changed_never_panics() {
    let glb = busy_file().glb();
    let mut accepted = 0;
    for at in 0..glb.len() {
        assert_eq!(
            Model::parse(&glb[..at], "cut.glb".as_ref())
                .unwrap_err()
                .code(),
            "gltf-malformed"
        );
        for change in [1, 8, 0x7F] {
            let mut changed = glb.clone();
            changed[at] ^= change;
            if let Ok(model) = Model::parse(&changed, "changed.glb".as_ref()) {
                let _ = (
                    model.shot().map(|shot| shot.source().setup()),
                    model.to_glb(),
                    model.inventory(),
                );
                let _ = model.sample(Some(0), 1.0).map(serde_json::to_value);
                accepted += 1;
            }
        }
    }
    assert!(
        accepted > 100,
        "only {accepted} changed files got past the reader"
    );
}
