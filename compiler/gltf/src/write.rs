//! A model as one self-contained GLB.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::accessor::Decoder;
use crate::animation::{Animation, Property};
use crate::builder::{GlbBuilder, Usage};
use crate::container::Container;
use crate::error::{GltfError, Problem, within};
use crate::extensions::{DRACO, MESHOPT, POINTER};
use crate::model::Model;
use crate::node::Transform;
use crate::{ktx2, limits};

/// Extensions that point at buffer data, which is repacked, or at channels, which are written anew.
const DROPPED_EXTENSIONS: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    POINTER,
];

impl Model {
    /// The model with its present animations, and its buffers and images embedded. Materials, cameras, scenes and
    /// `extras` carry over as written; data that nothing uses any more does not.
    pub fn to_glb(&self) -> Result<Vec<u8>, GltfError> {
        self.pack().map_err(|problem| problem.at(self.path()))
    }

    fn pack(&self) -> Result<Vec<u8>, Problem> {
        let container = &self.body.container;
        let mut json = container.json.clone();
        drop_extensions(&mut json);
        let mut packer = Packer {
            container,
            decoder: Decoder::new(container),
            builder: GlbBuilder::default(),
            copies: BTreeMap::new(),
            timelines: BTreeMap::new(),
        };
        for primitive in items(&mut json, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
            packer.copy_primitive(primitive)?;
        }
        for skin in items(&mut json, "skins") {
            packer.copy_accessor(skin.get_mut("inverseBindMatrices"), Usage::Other)?;
        }
        packer.embed_images(&mut json)?;
        // glTF forbids an animation without channels, and animating a node that is placed by a matrix.
        let animations = self
            .animations()
            .iter()
            .filter(|animation| !animation.channels.is_empty());
        json["animations"] = animations
            .map(|animation| packer.animation(animation))
            .collect();
        let mut channels = self.animations().iter().flat_map(|one| &one.channels);
        if channels.any(|channel| channel.morph.is_some()) {
            let used = items(&mut json, "extensionsUsed").map(Value::take);
            json["extensionsUsed"] = Vec::from_iter(used.chain([POINTER.into()])).into();
        }
        for node in self.animations().iter().flat_map(Animation::keyed_nodes) {
            unpack_matrix(&mut json["nodes"][node], self.nodes()[node].rest);
        }
        if let Some(asset) = json["asset"].as_object_mut() {
            asset.insert("generator".into(), "rigfarm".into());
        }
        let Value::Object(document) = json else {
            return Err(Problem::Malformed("it is not a JSON object".into()));
        };
        Ok(packer.builder.finish(document))
    }
}

struct Packer<'a> {
    container: &'a Container,
    decoder: Decoder<'a>,
    builder: GlbBuilder,
    /// New accessor indices by old.
    copies: BTreeMap<(usize, Usage), usize>,
    /// Accessor indices by the bits of their key times.
    timelines: BTreeMap<Vec<u32>, usize>,
}

impl Packer<'_> {
    fn copy_primitive(&mut self, primitive: &mut Value) -> Result<(), Problem> {
        self.copy_attributes(primitive.get_mut("attributes"))?;
        self.copy_accessor(primitive.get_mut("indices"), Usage::Indices)?;
        items(primitive, "targets").try_for_each(|target| self.copy_attributes(Some(target)))
    }

    fn copy_attributes(&mut self, attributes: Option<&mut Value>) -> Result<(), Problem> {
        let mut references = attributes
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|map| map.values_mut());
        references.try_for_each(|reference| self.copy_accessor(Some(reference), Usage::Vertices))
    }

    /// Copies the accessor that `reference` names, and points `reference` at the copy.
    fn copy_accessor(
        &mut self,
        reference: Option<&mut Value>,
        usage: Usage,
    ) -> Result<(), Problem> {
        let Some((old, reference)) = reference.and_then(|at| Some((at.as_u64()? as usize, at)))
        else {
            return Ok(());
        };
        if !self.copies.contains_key(&(old, usage)) {
            let packed = self.decoder.packed(old, "meshes")?;
            let mut accessor = self.container.json["accessors"][old]
                .as_object()
                .cloned()
                .unwrap_or_default();
            accessor.retain(|name, _| name != "byteOffset" && name != "sparse");
            self.copies.insert(
                (old, usage),
                self.builder
                    .accessor(accessor, &packed.bytes, packed.element, usage),
            );
        }
        *reference = self.copies[&(old, usage)].into();
        Ok(())
    }

    fn embed_images(&mut self, json: &mut Value) -> Result<(), Problem> {
        let mut total = 0;
        for (index, image) in items(json, "images").enumerate() {
            let bytes = self.container.image(index, "images")?;
            total += bytes.len();
            within("or more bytes of images", total, limits::BUFFER_BYTES)?;
            let kind = match *bytes {
                [0x89, b'P', b'N', b'G', ..] => "image/png",
                [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
                [
                    b'R',
                    b'I',
                    b'F',
                    b'F',
                    _,
                    _,
                    _,
                    _,
                    b'W',
                    b'E',
                    b'B',
                    b'P',
                    ..,
                ] => "image/webp",
                _ if bytes.starts_with(ktx2::MAGIC) => "image/ktx2",
                _ => {
                    return Err(Problem::invalid(
                        format!("images[{index}]"),
                        "it is not a PNG, JPEG, WebP or KTX2 image",
                    ));
                }
            };
            let Some(image) = image.as_object_mut() else {
                continue;
            };
            image.shift_remove("uri");
            image.insert(
                "bufferView".into(),
                self.builder.view(&bytes, Usage::Other).into(),
            );
            image.insert("mimeType".into(), kind.into());
        }
        Ok(())
    }

    fn animation(&mut self, animation: &Animation) -> Value {
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for channel in &animation.channels {
            let bits = channel.times.iter().map(|time| time.to_bits()).collect();
            let add_times = || {
                self.builder
                    .floats::<1>(channel.times.as_chunks().0, Usage::Other)
            };
            let input = *self.timelines.entry(bits).or_insert_with(add_times);
            let output = match channel.property {
                Property::Rotation => self
                    .builder
                    .floats::<4>(channel.values.as_chunks().0, Usage::Other),
                Property::Weights => self
                    .builder
                    .floats::<1>(channel.values.as_chunks().0, Usage::Other),
                Property::Translation | Property::Scale => self
                    .builder
                    .floats::<3>(channel.values.as_chunks().0, Usage::Other),
            };
            let node = channel.node;
            let target = match channel.morph {
                None => json!({"node": node, "path": channel.property}),
                Some(morph) => {
                    let pointer = format!("/nodes/{node}/weights/{morph}");
                    json!({"path": "pointer", "extensions": {POINTER: {"pointer": pointer}}})
                }
            };
            channels.push(json!({"sampler": samplers.len(), "target": target}));
            samplers.push(
                json!({"input": input, "output": output, "interpolation": channel.interpolation}),
            );
        }
        json!({"name": animation.name, "channels": channels, "samplers": samplers})
    }
}

fn items<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object
        .get_mut(list)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
}

fn unpack_matrix(node: &mut Value, rest: Transform) {
    if node
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("matrix"))
        .is_some()
    {
        node["translation"] = json!(rest.translation.to_array());
        node["rotation"] = json!(rest.rotation.to_array());
        node["scale"] = json!(rest.scale.to_array());
    }
}

fn drop_extensions(value: &mut Value) {
    let kept = |name: &str| !DROPPED_EXTENSIONS.contains(&name);
    match value {
        Value::Array(list) => list.iter_mut().for_each(drop_extensions),
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field) {
                    ("extras", _) => {}
                    ("extensions", Value::Object(extensions)) => {
                        extensions.retain(|name, _| kept(name))
                    }
                    ("extensionsUsed" | "extensionsRequired", Value::Array(names)) => {
                        names.retain(|name| name.as_str().is_none_or(kept))
                    }
                    (_, field) => drop_extensions(field),
                }
            }
        }
        _ => {}
    }
}
