//! `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use rigfarm_files::work;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Expander, length_of, take_extension};
use crate::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::document::{BufferView, TRIANGLES};
use crate::error::Problem;
use crate::extensions::DRACO;
use crate::limits;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer_view: usize,
    /// Draco's own ids, by glTF's names.
    attributes: BTreeMap<String, u32>,
}

impl Expander<'_> {
    pub(super) fn expand_primitives(&mut self) -> Result<(), Problem> {
        for mesh in 0..length_of(&self.json["meshes"]) {
            for at in 0..length_of(&self.json["meshes"][mesh]["primitives"]) {
                let place = &mut self.json["meshes"][mesh]["primitives"][at];
                let Some(written) = take_extension(place, DRACO) else {
                    continue;
                };
                let mut primitive = place.take();
                if self.needs_decoding(&primitive) {
                    let object = format!("meshes[{mesh}].primitives[{at}]");
                    let stream = Stream::deserialize(written)
                        .map_err(|error| Problem::invalid(&object, error))?;
                    self.expand_primitive(&mut primitive, &stream, &object)?;
                }
                self.json["meshes"][mesh]["primitives"][at] = primitive;
            }
        }
        Ok(())
    }

    /// Points are not drawn; and a plain copy, where a file has one, is the more precise.
    fn needs_decoding(&self, primitive: &Value) -> bool {
        let is_surface = primitive["mode"]
            .as_u64()
            .is_none_or(|mode| mode >= TRIANGLES.into());
        let positions = self.accessor(&primitive["attributes"]["POSITION"]);
        is_surface && positions.is_some_and(|accessor| accessor.get("bufferView").is_none())
    }

    fn accessor(&self, index: &Value) -> Option<&Value> {
        self.json["accessors"].get(usize::try_from(index.as_u64()?).ok()?)
    }

    fn expand_primitive(
        &mut self,
        primitive: &mut Value,
        stream: &Stream,
        object: &str,
    ) -> Result<(), Problem> {
        let mesh = self.decode(stream, object)?;
        let points = mesh.num_points();
        for (name, &id) in &stream.attributes {
            let Some(declared) = self.accessor(&primitive["attributes"][name]).cloned() else {
                continue;
            };
            let lacking =
                || Problem::invalid(object, format!("its Draco data has no sound {name}"));
            let attribute = mesh.attribute_by_unique_id(id).ok_or_else(lacking)?;
            let component = component_type(attribute.data_type()).ok_or_else(lacking)?;
            self.reserve(points.saturating_mul(element_bytes(attribute)))?;
            let bytes = elements(attribute, points).ok_or_else(lacking)?;
            primitive["attributes"][name] =
                self.add_accessor(declared, component, points, bytes).into();
        }
        let corners = mesh.faces().as_flattened();
        self.reserve(4 * corners.len())?;
        let bytes = corners.iter().flat_map(|point| point.0.to_le_bytes());
        let scalars = json!({"type": "SCALAR"});
        primitive["indices"] = self
            .add_accessor(scalars, UNSIGNED_INT, corners.len(), bytes.collect())
            .into();
        primitive["mode"] = TRIANGLES.into();
        Ok(())
    }

    fn decode(&self, stream: &Stream, object: &str) -> Result<Mesh, Problem> {
        let view = BufferView::deserialize(&self.json["bufferViews"][stream.buffer_view])
            .map_err(|_| Problem::invalid(object, "its Draco data names a missing bufferView"))?;
        let packed = self.bytes(view.buffer, view.byte_offset, view.byte_length, object)?;
        let (faces, bytes) = if self.fence.is_open() {
            let room = limits::BUFFER_BYTES.saturating_sub(self.total);
            (limits::PLACED_CORNERS as u64 / 3, room as u64)
        } else {
            (work::GEOMETRY.most, 4 * work::ACCESSOR_NUMBERS.most)
        };
        let ceilings = DecodeLimits::default()
            .with_max_faces(faces)
            .with_max_points(3 * faces)
            .with_max_decoded_bytes(bytes);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(
                &mut DecoderBuffer::new(packed).with_limits(ceilings),
                &mut mesh,
            )
            .map_err(|error| {
                Problem::invalid(object, format!("its Draco data cannot be read: {error}"))
            })?;
        Ok(mesh)
    }

    /// A file's own counts are often those from before Draco merged or split points, so the decoded ones hold.
    fn add_accessor(
        &mut self,
        mut accessor: Value,
        component: u32,
        count: usize,
        bytes: Vec<u8>,
    ) -> usize {
        let length = bytes.len();
        let buffer = self.add_buffer(bytes);
        let view = json!({"buffer": buffer, "byteLength": length});
        accessor["bufferView"] = self.append("bufferViews", view).into();
        accessor["byteOffset"] = 0.into();
        accessor["componentType"] = component.into();
        accessor["count"] = count.into();
        self.append("accessors", accessor)
    }
}

fn component_type(kind: DataType) -> Option<u32> {
    Some(match kind {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => UNSIGNED_SHORT,
        DataType::Int32 | DataType::Uint32 => UNSIGNED_INT,
        DataType::Float32 => FLOAT,
        _ => return None,
    })
}

fn element_bytes(attribute: &PointAttribute) -> usize {
    attribute.data_type().byte_length() * usize::from(attribute.num_components())
}

/// One element for each point. Draco stores a value once, however many points have it.
fn elements(attribute: &PointAttribute, points: usize) -> Option<Vec<u8>> {
    let size = element_bytes(attribute);
    let stride = usize::try_from(attribute.byte_stride()).ok()?;
    let mut bytes = Vec::with_capacity(points * size);
    for point in 0..points as u32 {
        let value = attribute.mapped_index(PointIndex(point)).0 as usize;
        let rest = attribute
            .buffer()
            .data()
            .get(value.checked_mul(stride)?..)?;
        bytes.extend_from_slice(rest.get(..size)?);
    }
    Some(bytes)
}
