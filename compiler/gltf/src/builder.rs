//! Assembling a GLB from JSON and arrays of numbers.

use serde_json::{Map, Value, json};

use crate::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT};
use crate::container::{BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK};

/// What an accessor is for, which a GPU loader wants to know of its buffer view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// A vertex attribute or morph target.
    Vertices,
    /// A primitive's indices.
    Indices,
    /// Keys, matrices or an image.
    Other,
}

/// Collects binary data, and the accessors and buffer views that describe it.
#[derive(Debug, Default)]
pub struct GlbBuilder {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl GlbBuilder {
    /// Adds a buffer view, and returns its index.
    pub fn view(&mut self, bytes: &[u8], usage: Usage) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        match usage {
            Usage::Vertices => view["target"] = 34962.into(),
            Usage::Indices => view["target"] = 34963.into(),
            Usage::Other => {}
        }
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.views.len() - 1
    }

    /// Adds an accessor as given, on a view of its own, and returns its index. `element` is the bytes of one element.
    pub fn accessor(
        &mut self,
        mut accessor: Map<String, Value>,
        bytes: &[u8],
        element: usize,
        usage: Usage,
    ) -> usize {
        // Each element of a vertex attribute must start on a multiple of four bytes.
        let view = if usage == Usage::Vertices && !element.is_multiple_of(4) {
            let stride = element.next_multiple_of(4);
            let padded = bytes
                .chunks(element)
                .flat_map(|one| one.iter().copied().chain([0; 3]).take(stride));
            let view = self.view(&padded.collect::<Vec<u8>>(), usage);
            self.views[view]["byteStride"] = stride.into();
            view
        } else {
            self.view(bytes, usage)
        };
        accessor.insert("bufferView".into(), view.into());
        self.accessors.push(accessor.into());
        self.accessors.len() - 1
    }

    /// Adds an accessor of floats, `N` to an element (1 to 4, or 16). Scalars and 3-vectors get their bounds.
    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]], usage: Usage) -> usize {
        let mut accessor = describe(FLOAT, N, elements.len());
        if N == 1 || (N == 3 && usage == Usage::Vertices) {
            for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                let bound = |axis: usize| {
                    elements
                        .iter()
                        .map(|one| one[axis])
                        .reduce(pick)
                        .map(f64::from)
                };
                accessor.insert(name.into(), (0..N).filter_map(bound).collect());
            }
        }
        let bytes: Vec<u8> = elements
            .as_flattened()
            .iter()
            .flat_map(|x| x.to_le_bytes())
            .collect();
        self.accessor(accessor, &bytes, 4 * N, usage)
    }

    /// Adds an accessor of indices or joints, `N` to an element (1 to 4), in 16 bits if they fit.
    pub fn integers<const N: usize>(&mut self, elements: &[[u32; N]], usage: Usage) -> usize {
        let numbers = elements.as_flattened();
        let (kind, size) = if numbers.iter().all(|&x| x < 0xFFFF) {
            (UNSIGNED_SHORT, 2)
        } else {
            (UNSIGNED_INT, 4)
        };
        let bytes: Vec<u8> = numbers
            .iter()
            .flat_map(|x| x.to_le_bytes().into_iter().take(size))
            .collect();
        self.accessor(describe(kind, N, elements.len()), &bytes, size * N, usage)
    }

    /// The GLB of a glTF JSON object, whose buffers, views and accessors are replaced by those collected.
    pub fn finish(self, mut document: Map<String, Value>) -> Vec<u8> {
        let buffers = if self.binary.is_empty() {
            vec![]
        } else {
            vec![json!({"byteLength": self.binary.len()})]
        };
        for (name, list) in [
            ("accessors", self.accessors),
            ("bufferViews", self.views),
            ("buffers", buffers),
        ] {
            document.insert(name.into(), list.into());
        }
        // glTF forbids an empty top-level list.
        document.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        let mut text = Value::from(document).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut glb = [*GLB_MAGIC, 2_u32.to_le_bytes(), [0; 4]].concat();
        for (kind, data) in [(JSON_CHUNK, text), (BINARY_CHUNK, self.binary)] {
            if !data.is_empty() {
                glb.extend((data.len() as u32).to_le_bytes().iter().chain(kind));
                glb.extend(data);
            }
        }
        let length = glb.len() as u32;
        glb[8..12].copy_from_slice(&length.to_le_bytes());
        glb
    }
}

fn describe(component: u32, width: usize, count: usize) -> Map<String, Value> {
    let shape = match width {
        1 => "SCALAR".to_owned(),
        16 => "MAT4".to_owned(),
        _ => format!("VEC{width}"),
    };
    let fields = [
        ("componentType", Value::from(component)),
        ("count", count.into()),
        ("type", shape.into()),
    ];
    fields
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
