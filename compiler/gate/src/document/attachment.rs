//! Attachments, and their two vertex encodings.

use std::fmt;

use serde_json::Value;

use super::{Json, as_index, is_finite, shown};

/// Frames of a sequence that are looked up; no atlas holds more.
const MAX_FRAMES: f64 = 65_536.0;

#[derive(Clone, Copy)]
pub(crate) struct Attachment<'a> {
    pub skin: &'a str,
    pub slot: &'a str,
    pub placeholder: &'a str,
    /// As a loader sees it: a mesh is `linkedmesh` exactly when it names a source.
    pub kind: &'a str,
    pub json: &'a Value,
}

/// One bone's pull on a vertex. The bone index is as written, and may be out of range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Influence {
    pub bone: f64,
    pub at: [f64; 2],
    pub weight: f64,
}

pub(crate) enum Vertices {
    Plain(Vec<[f64; 2]>),
    Weighted(Vec<Vec<Influence>>),
}

impl Vertices {
    /// The length of a whole deform key: two numbers a vertex, or two an influence.
    pub fn deform_length(&self) -> usize {
        match self {
            Self::Plain(points) => 2 * points.len(),
            Self::Weighted(vertices) => 2 * vertices.iter().map(Vec::len).sum::<usize>(),
        }
    }
}

pub(super) fn all(root: &Value) -> Vec<Attachment<'_>> {
    let mut all = Vec::new();
    for skin in root["skins"].items() {
        for (slot, placeholders) in skin["attachments"].members() {
            all.extend(placeholders.members().map(|(placeholder, json)| {
                let kind = match json.text("type").unwrap_or("region") {
                    "mesh" | "linkedmesh"
                        if json.text("source").is_some_and(|name| !name.is_empty()) =>
                    {
                        "linkedmesh"
                    }
                    "linkedmesh" => "mesh",
                    other => other,
                };
                Attachment {
                    skin: skin.name(),
                    slot,
                    placeholder,
                    kind,
                    json,
                }
            }));
        }
    }
    all
}

impl<'a> Attachment<'a> {
    pub fn address(&self) -> [&'a str; 3] {
        [self.skin, self.slot, self.placeholder]
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.kind, "mesh" | "linkedmesh")
    }

    pub fn has_vertices(&self) -> bool {
        matches!(self.kind, "mesh" | "boundingbox" | "path" | "clipping")
    }

    /// The address of a linked mesh's source.
    pub fn link(&self) -> Option<[&'a str; 3]> {
        let json = self.json;
        let source = json.text("source").filter(|_| self.kind == "linkedmesh")?;
        Some([
            json.text("skin").unwrap_or("default"),
            json.text("slot").unwrap_or(self.slot),
            source,
        ])
    }

    /// The region name, or the stem of a sequence's names, if the attachment draws.
    pub fn path(&self) -> Option<&'a str> {
        let path = self
            .json
            .text("path")
            .or(self.json.text("name"))
            .unwrap_or(self.placeholder);
        (self.kind == "region" || self.is_mesh()).then_some(path)
    }

    /// The atlas regions that it draws, one a frame.
    pub fn regions(&self) -> Vec<String> {
        let Some(path) = self.path() else {
            return Vec::new();
        };
        let sequence = &self.json["sequence"];
        if !sequence.is_object() {
            return vec![path.to_owned()];
        }
        let start = sequence.number("start", 1.0);
        let digits = sequence.number("digits", 0.0).min(255.0) as usize;
        let count = sequence.number("count", 0.0).min(MAX_FRAMES) as u32;
        (0..count)
            .map(|frame| format!("{path}{:0>digits$}", start + f64::from(frame)))
            .collect()
    }

    /// How many vertices it claims to have: by its `uvs` if it is a mesh, else by `vertexCount`.
    pub fn vertex_count(&self) -> usize {
        match self.kind {
            "mesh" => self.json["uvs"].items().len() / 2,
            _ => self.json.number("vertexCount", 0.0) as usize,
        }
    }

    pub fn is_weighted(&self) -> bool {
        self.has_vertices()
            && self.json["vertices"].items().len() != self.vertex_count().saturating_mul(2)
    }

    /// Decodes `vertices`, or says how the array disagrees with [`Self::vertex_count`].
    pub fn vertices(&self) -> Result<Vertices, String> {
        let numbers = self.json.numbers("vertices");
        let count = self.vertex_count();
        if let Some(at) = numbers.iter().position(|&number| !is_finite(number)) {
            return Err(format!(
                "vertices[{at}] is {}; it must be a finite number",
                self.json["vertices"][at]
            ));
        }
        if !self.is_weighted() {
            return Ok(Vertices::Plain(numbers.as_chunks().0.to_vec()));
        }
        decode_weighted(&numbers).filter(|vertices| vertices.len() == count).map(Vertices::Weighted).ok_or_else(|| {
            let basis = match self.kind {
                "mesh" => format!("its uvs give {count} vertices"),
                _ => format!("vertexCount is {}", shown(self.json, "vertexCount")),
            };
            format!(
                "{basis}, but vertices holds {} numbers: neither {} unweighted ones nor a weighted run of \
                 {count} vertices",
                numbers.len(),
                count.saturating_mul(2)
            )
        })
    }

    /// Each vertex's influences, if the attachment is weighted and decodes.
    pub fn weights(&self) -> Option<Vec<Vec<Influence>>> {
        match self.is_weighted().then(|| self.vertices()) {
            Some(Ok(Vertices::Weighted(vertices))) => Some(vertices),
            _ => None,
        }
    }
}

fn decode_weighted(mut numbers: &[f64]) -> Option<Vec<Vec<Influence>>> {
    let mut vertices = Vec::new();
    while let [count, rest @ ..] = numbers {
        let (run, after) = rest.split_at(4 * as_index(*count, rest.len() / 4 + 1)?);
        let influence = |&[bone, x, y, weight]: &[f64; 4]| Influence {
            bone,
            at: [x, y],
            weight,
        };
        vertices.push(run.as_chunks().0.iter().map(influence).collect());
        numbers = after;
    }
    Some(vertices)
}

impl fmt::Display for Attachment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {:?} (slot {:?}, skin {:?})",
            self.kind, self.placeholder, self.slot, self.skin
        )
    }
}
