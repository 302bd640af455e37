//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;
use serde_json::Value;

use super::{Expander, length_of, take_extension};
use crate::error::Problem;
use crate::extensions::MESHOPT;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Whether a buffer only stands in for compressed data. It need have no content, and none is read.
pub(crate) fn is_placeholder(buffer: &Value) -> bool {
    MESHOPT
        .iter()
        .any(|&name| buffer["extensions"][name]["fallback"] == true)
}

impl Expander<'_> {
    pub(super) fn expand_views(&mut self) -> Result<(), Problem> {
        for index in 0..length_of(&self.json["bufferViews"]) {
            let view = &mut self.json["bufferViews"][index];
            let Some(written) = MESHOPT.iter().find_map(|name| take_extension(view, name)) else {
                continue;
            };
            let object = format!("bufferViews[{index}]");
            let stream =
                Stream::deserialize(written).map_err(|error| Problem::invalid(&object, error))?;
            stream
                .check()
                .map_err(|rule| Problem::invalid(&object, rule))?;
            self.reserve(stream.count.saturating_mul(stream.byte_stride))?;
            let packed = self.bytes(
                stream.buffer,
                stream.byte_offset,
                stream.byte_length,
                &object,
            )?;
            let plain = stream
                .decode(packed)
                .ok_or_else(|| Problem::invalid(&object, "its meshopt data is damaged"))?;
            let length = plain.len();
            let buffer = self.add_buffer(plain);
            let view = &mut self.json["bufferViews"][index];
            view["buffer"] = buffer.into();
            view["byteOffset"] = 0.into();
            view["byteLength"] = length.into();
        }
        Ok(())
    }
}

impl Stream {
    /// The decoders take these rules of the specification for granted.
    fn check(&self) -> Result<(), String> {
        let Self {
            byte_stride: stride,
            count,
            mode,
            filter,
            ..
        } = *self;
        let is_vertex = (4..=256).contains(&stride) && stride.is_multiple_of(4);
        let is_sound = match (mode, filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => is_vertex,
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => matches!(stride, 2 | 4) && count.is_multiple_of(3),
            (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        };
        is_sound.then_some(()).ok_or_else(|| {
            format!(
                "meshopt's mode {mode:?} with the filter {filter:?} cannot hold {count} elements of {stride} bytes"
            )
        })
    }

    fn decode(&self, packed: &[u8]) -> Option<Vec<u8>> {
        match (self.mode, self.byte_stride) {
            (Mode::Attributes, _) => self.attributes(packed),
            (_, 2) => self.indices::<u16>(packed),
            _ => self.indices::<u32>(packed),
        }
    }

    fn indices<T: Pod + indexcodec::IndexWrite>(&self, packed: &[u8]) -> Option<Vec<u8>> {
        let mut indices = vec![T::zeroed(); self.count];
        let decoded = match self.mode {
            Mode::Triangles => indexcodec::decode_index_buffer(&mut indices, packed),
            _ => indexcodec::decode_index_sequence(&mut indices, packed),
        };
        decoded.ok().map(|()| cast_slice(&indices).to_vec())
    }

    fn attributes(&self, packed: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.count * self.byte_stride];
        vertexcodec::decode_vertex_buffer(&mut bytes, self.count, self.byte_stride, packed).ok()?;
        Some(match (self.filter, self.byte_stride) {
            (Filter::None, _) => bytes,
            (Filter::Octahedral, 4) => filtered(&bytes, vertexfilter::decode_filter_oct8),
            (Filter::Octahedral, _) => filtered(&bytes, vertexfilter::decode_filter_oct16),
            (Filter::Quaternion, _) => filtered(&bytes, vertexfilter::decode_filter_quat),
            (Filter::Exponential, _) => filtered(&bytes, vertexfilter::decode_filter_exp),
            (Filter::Color, 4) => filtered(&bytes, vertexfilter::decode_filter_color8),
            (Filter::Color, _) => filtered(&bytes, vertexfilter::decode_filter_color16),
        })
    }
}

fn filtered<T: Pod>(bytes: &[u8], filter: fn(&mut [T])) -> Vec<u8> {
    let mut numbers: Vec<T> = pod_collect_to_vec(bytes);
    filter(&mut numbers);
    cast_slice(&numbers).to_vec()
}
