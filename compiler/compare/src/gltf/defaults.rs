//! Writes out the values that glTF gives to absent fields, so that leaving one out is no change.

use serde_json::{Value, json};

use super::index;

const REPEAT: u32 = 10497;

pub fn material(written: &Value) -> Value {
    let mut material = written.clone();
    let core = json!({
        "alphaMode": "OPAQUE",
        "alphaCutoff": 0.5,
        "doubleSided": false,
        "emissiveFactor": [0, 0, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "metallicFactor": 1, "roughnessFactor": 1},
    });
    fill(&mut material, &core);
    let extensions = material
        .get_mut("extensions")
        .and_then(Value::as_object_mut);
    for (name, extension) in extensions.into_iter().flatten() {
        fill(extension, &of_extension(name));
    }
    material
}

fn of_extension(name: &str) -> Value {
    match name.strip_prefix("KHR_materials_").unwrap_or_default() {
        "anisotropy" => json!({"anisotropyStrength": 0, "anisotropyRotation": 0}),
        "clearcoat" => json!({"clearcoatFactor": 0, "clearcoatRoughnessFactor": 0}),
        "dispersion" => json!({"dispersion": 0}),
        "emissive_strength" => json!({"emissiveStrength": 1}),
        "ior" => json!({"ior": 1.5}),
        "iridescence" => json!({
            "iridescenceFactor": 0,
            "iridescenceIor": 1.3,
            "iridescenceThicknessMinimum": 100,
            "iridescenceThicknessMaximum": 400,
        }),
        "pbrSpecularGlossiness" => {
            json!({"diffuseFactor": [1, 1, 1, 1], "specularFactor": [1, 1, 1], "glossinessFactor": 1})
        }
        "sheen" => json!({"sheenColorFactor": [0, 0, 0], "sheenRoughnessFactor": 0}),
        "specular" => json!({"specularFactor": 1, "specularColorFactor": [1, 1, 1]}),
        "transmission" => json!({"transmissionFactor": 0}),
        "volume" => json!({"thicknessFactor": 0, "attenuationColor": [1, 1, 1]}),
        _ => json!({}),
    }
}

/// A material's use of a texture, as the field `key`, merged with that texture and its sampler.
pub fn texture(root: &Value, key: &str, usage: &Value) -> Value {
    let element = |list: &str, at: &Value| index(at).map_or(&Value::Null, |at| &root[list][at]);
    let texture = element("textures", &usage["index"]);
    let mut merged = usage.clone();
    fill(&mut merged, texture);
    fill(&mut merged, element("samplers", &texture["sampler"]));
    let absent = json!({
        "texCoord": 0,
        "wrapS": REPEAT,
        "wrapT": REPEAT,
        "extensions": {"KHR_texture_transform": {"offset": [0, 0], "rotation": 0, "scale": [1, 1]}},
    });
    fill(&mut merged, &absent);
    match key {
        "normalTexture" | "clearcoatNormalTexture" => fill(&mut merged, &json!({"scale": 1})),
        "occlusionTexture" => fill(&mut merged, &json!({"strength": 1})),
        _ => {}
    }
    merged
}

/// Gives an object each field of `defaults` that it lacks, at any depth.
fn fill(object: &mut Value, defaults: &Value) {
    let (Some(fields), Some(defaults)) = (object.as_object_mut(), defaults.as_object()) else {
        return;
    };
    for (key, default) in defaults {
        fill(
            fields.entry(key).or_insert_with(|| default.clone()),
            default,
        );
    }
}
