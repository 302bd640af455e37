//! Builds rigfarm's own figure: a body from `joints.rs` and `skin.rs`, and its library from clip specs.
//!
//! ```sh
//! cargo run -p rigfarm-clip --example figure -- reference/figure/figure.glb reference/figure/library.json
//! ```

mod joints;
mod skin;

use std::error::Error;
use std::path::PathBuf;

use glam::DMat4;
use rigfarm_clip::{Compiler, Library, SpecFile};
use rigfarm_gltf::{Animation, Channel, GlbBuilder, Model, Usage};
use serde_json::{Map, Value, json};

use crate::joints::Joint;

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let out = paths.next().ok_or("usage: figure OUT.glb SPEC...")?;
    let specs = paths
        .map(|path| SpecFile::open(&path))
        .collect::<Result<Vec<_>, _>>()?;

    // The specs start from `tpose`, so a library that holds only the rest pose is enough to compile them.
    let body = Model::parse(&body(&joints::skeleton()), &out)?;
    let at_rest = Channel::rotations(1, [(0.0, body.nodes()[1].rest.rotation)])
        .into_iter()
        .collect();
    let seed = Library::new(&[body.with_animations(vec![Animation::new("A_TPose", at_rest)])])?;
    let batch = Compiler::new(&seed, None)?.compile(&specs);
    print!("{}", batch.report());
    Ok(rigfarm_files::write_whole(&out, &batch.to_glb()?)?)
}

/// The figure at rest, as a GLB. Node `i` is joint `i`, and the mesh comes last.
fn body(joints: &[Joint]) -> Vec<u8> {
    let mut builder = GlbBuilder::default();
    let mut primitives = Vec::new();
    let mut materials = Vec::new();
    for cloth in skin::cloths(joints) {
        let attributes = json!({
            "POSITION": builder.floats(&cloth.positions, Usage::Vertices),
            "NORMAL": builder.floats(&cloth.normals, Usage::Vertices),
            "JOINTS_0": builder.integers(&cloth.joints, Usage::Vertices),
            "WEIGHTS_0": builder.floats(&cloth.weights, Usage::Vertices),
        });
        let indices =
            builder.integers::<1>(cloth.triangles.as_flattened().as_chunks().0, Usage::Indices);
        primitives.push(
            json!({"attributes": attributes, "indices": indices, "material": materials.len()}),
        );
        let color = json!({"baseColorFactor": cloth.color, "metallicFactor": 0});
        materials.push(json!({"name": cloth.name, "pbrMetallicRoughness": color}));
    }
    let unbind = |joint: &Joint| {
        DMat4::from(joint.world.inverse())
            .to_cols_array()
            .map(|x| x as f32)
    };
    let inverse_binds =
        builder.floats(&joints.iter().map(unbind).collect::<Vec<_>>(), Usage::Other);
    let mesh_node = json!({"name": "Figure", "mesh": 0, "skin": 0});
    let nodes: Vec<Value> = (0..joints.len())
        .map(|index| node(joints, index))
        .chain([mesh_node])
        .collect();
    let document = [
        (
            "asset",
            json!({"version": "2.0", "copyright": "The rigfarm authors, MIT OR Apache-2.0"}),
        ),
        ("scene", json!(0)),
        ("scenes", json!([{"nodes": [0, joints.len()]}])),
        ("nodes", json!(nodes)),
        (
            "skins",
            json!([{"joints": (0..joints.len()).collect::<Vec<_>>(), "inverseBindMatrices": inverse_binds}]),
        ),
        (
            "meshes",
            json!([{"name": "Figure", "primitives": primitives}]),
        ),
        ("materials", json!(materials)),
    ];
    builder.finish(
        document
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect::<Map<_, _>>(),
    )
}

fn node(joints: &[Joint], index: usize) -> Value {
    let Joint {
        name,
        parent,
        world,
    } = &joints[index];
    let local = parent.map_or(*world, |parent| joints[parent].world.inverse() * *world);
    let (_, rotation, translation) = local.to_scale_rotation_translation();
    let short = |x: f64| (x * 1e7).round() / 1e7 + 0.0;
    let mut node = json!({"name": name, "translation": translation.to_array().map(short), "rotation": rotation.to_array().map(short)});
    let children: Vec<usize> = (0..joints.len())
        .filter(|&child| joints[child].parent == Some(index))
        .collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}
