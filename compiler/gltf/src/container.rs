//! From a file's bytes to its JSON and buffers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, decode_text};
use serde_json::Value;

use crate::document::Document;
use crate::error::{Problem, entry, within};
use crate::extensions::is_understood;
use crate::{compression, limits, uri};

pub(crate) const GLB_MAGIC: &[u8; 4] = b"glTF";
pub(crate) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(crate) const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

/// Whether these bytes are a GLB, or JSON with glTF's `asset.version`. Says nothing of whether they are valid.
pub fn is_gltf(bytes: &[u8]) -> bool {
    #[derive(serde::Deserialize)]
    struct Head {
        asset: Asset,
    }
    #[derive(serde::Deserialize)]
    struct Asset {
        version: Option<serde::de::IgnoredAny>,
    }
    let versioned = |text: Cow<'_, str>| {
        text.contains("\"asset\"")
            && serde_json::from_str::<Head>(&text).is_ok_and(|head| head.asset.version.is_some())
    };
    bytes.starts_with(GLB_MAGIC) || decode_text(bytes).is_some_and(versioned)
}

/// A file's JSON, both whole and typed, with its buffers loaded and nothing compressed.
#[derive(Debug)]
pub(crate) struct Container {
    pub path: PathBuf,
    pub json: Value,
    pub document: Document,
    /// What its buffers and images are read through.
    pub fence: Fence,
    buffers: Vec<Vec<u8>>,
}

impl Container {
    pub fn open(bytes: &[u8], path: &Path, fence: &Fence) -> Result<Self, Problem> {
        let (text, binary) = split(bytes)?;
        let (mut json, mut document) = parse_document(text)?;
        let mut buffers = Vec::new();
        let mut total = 0_usize;
        for (index, buffer) in document.buffers.iter().enumerate() {
            if compression::is_placeholder(&json["buffers"][index]) {
                buffers.push(Vec::new());
                continue;
            }
            let object = format!("buffers[{index}]");
            total = total.saturating_add(buffer.byte_length);
            within("bytes of buffers", total, limits::BUFFER_BYTES)?;
            let mut data = match (&buffer.uri, binary) {
                (Some(uri), _) => uri::read(uri, path, uri::BUFFER_ENDINGS, &object, fence)?,
                (None, Some(binary)) if index == 0 => binary.to_vec(),
                (None, _) => {
                    return Err(Problem::invalid(
                        object,
                        "it has no uri, and is not a GLB's binary chunk",
                    ));
                }
            };
            if data.len() < buffer.byte_length {
                let rule = format!(
                    "it holds {} bytes, but byteLength is {}",
                    data.len(),
                    buffer.byte_length
                );
                return Err(Problem::invalid(object, rule));
            }
            data.truncate(buffer.byte_length);
            data.shrink_to_fit();
            buffers.push(data);
        }
        if compression::expand(&mut json, &mut buffers, fence)? {
            document = typed(&json)?;
        }
        Ok(Self {
            path: path.to_owned(),
            json,
            document,
            fence: fence.clone(),
            buffers,
        })
    }

    /// A buffer view's bytes and stride.
    pub fn view(&self, index: usize, object: &str) -> Result<(&[u8], Option<usize>), Problem> {
        let view = entry(&self.document.buffer_views, index, "bufferViews", object)?;
        let buffer = entry(
            &self.buffers,
            view.buffer,
            "buffers",
            format_args!("bufferViews[{index}]"),
        )?;
        let end = view.byte_offset.saturating_add(view.byte_length);
        let bytes = buffer.get(view.byte_offset..end).ok_or_else(|| {
            let rule = format!(
                "it ends at byte {end}, but its buffer holds {}",
                buffer.len()
            );
            Problem::invalid(format_args!("bufferViews[{index}]"), rule)
        })?;
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0)))
    }

    /// The buffer and image files that the JSON names and that exist, each once.
    pub fn external_files(&self) -> Vec<PathBuf> {
        external_files(&self.document, &self.path)
    }

    /// An image's encoded bytes.
    pub fn image(&self, index: usize, user: &str) -> Result<Cow<'_, [u8]>, Problem> {
        let image = entry(&self.document.images, index, "images", user)?;
        let object = format!("images[{index}]");
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => Ok(self.view(view, &object)?.0.into()),
            (None, Some(uri)) => {
                Ok(uri::read(uri, &self.path, uri::IMAGE_ENDINGS, &object, &self.fence)?.into())
            }
            (None, None) => Err(Problem::invalid(object, "it needs a uri or a bufferView")),
        }
    }
}

/// As [`Container::external_files`], without reading a buffer.
pub(crate) fn files_named(bytes: &[u8], model: &Path) -> Result<Vec<PathBuf>, Problem> {
    Ok(external_files(&document_of(bytes)?, model))
}

/// A file's JSON as written, without reading a buffer.
pub(crate) fn document_of(bytes: &[u8]) -> Result<Document, Problem> {
    let (text, _) = split(bytes)?;
    parse_document(text).map(|(_, document)| document)
}

fn external_files(document: &Document, model: &Path) -> Vec<PathBuf> {
    let buffers = document
        .buffers
        .iter()
        .map(|buffer| (&buffer.uri, uri::BUFFER_ENDINGS));
    let images = document
        .images
        .iter()
        .map(|image| (&image.uri, uri::IMAGE_ENDINGS));
    let file = |(uri, endings): (&Option<String>, _)| {
        let uri = uri.as_ref().filter(|uri| !uri.starts_with("data:"))?;
        uri::file(uri, model, endings, "")
            .ok()
            .filter(|path| path.is_file())
    };
    let mut seen = BTreeSet::new();
    buffers
        .chain(images)
        .filter_map(file)
        .filter(|path| seen.insert(path.clone()))
        .collect()
}

/// A file's JSON, and its binary chunk if it has one.
fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Problem> {
    if bytes.starts_with(GLB_MAGIC) {
        split_glb(bytes)
    } else {
        Ok((bytes, None))
    }
}

fn parse_document(text: &[u8]) -> Result<(Value, Document), Problem> {
    let json = parse_json(text)?;
    check_version_and_extensions(&json)?;
    let document = typed(&json)?;
    Ok((json, document))
}

fn typed(json: &Value) -> Result<Document, Problem> {
    serde_path_to_error::deserialize(json)
        .map_err(|error| Problem::invalid(error.path(), error.inner()))
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Problem> {
    let cut_short = |needed: usize| {
        Problem::Malformed(format!(
            "the GLB is cut short: it holds {} bytes, and needs {needed}",
            bytes.len()
        ))
    };
    let word = |at: usize| match bytes.get(at..).and_then(<[u8]>::first_chunk) {
        Some(word) => Ok(u32::from_le_bytes(*word) as usize),
        None => Err(cut_short(at + 4)),
    };
    let version = word(4)?;
    let length = word(8)?;
    if version != 2 {
        return Err(Problem::Version(version.to_string()));
    }
    if length > bytes.len() {
        return Err(cut_short(length));
    }
    let mut json = None;
    let mut binary = None;
    let mut at = 12;
    while at + 8 <= length {
        let end = (at + 8).saturating_add(word(at)?);
        let data = bytes.get(at + 8..end).ok_or_else(|| cut_short(end))?;
        match &bytes[at + 4..at + 8] {
            kind if kind == JSON_CHUNK => json = json.or(Some(data)),
            kind if kind == BINARY_CHUNK => binary = binary.or(Some(data)),
            _ => {}
        }
        at = end;
    }
    Ok((
        json.ok_or_else(|| Problem::Malformed("the GLB has no JSON chunk".into()))?,
        binary,
    ))
}

fn parse_json(bytes: &[u8]) -> Result<Value, Problem> {
    let text = decode_text(bytes)
        .ok_or_else(|| Problem::Malformed("it is neither a GLB nor JSON text".into()))?;
    // Some exporters pad the JSON chunk with zeros in place of spaces.
    let mut json = serde_json::from_str(text.trim_end_matches('\0')).map_err(|error| {
        Problem::Malformed(format!("it is neither a GLB nor valid JSON: {error}"))
    })?;
    settle_integers(&mut json);
    Ok(json)
}

/// glTF lets an integer be written `2.0` or `1e2`.
fn settle_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(settle_integers),
        Value::Object(fields) => fields.values_mut().for_each(settle_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number
                .as_f64()
                .filter(|x| x.fract() == 0.0 && (0.0..4e9).contains(x))
            {
                *value = Value::from(whole as u64);
            }
        }
        _ => {}
    }
}

fn check_version_and_extensions(json: &Value) -> Result<(), Problem> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let version = json.pointer("/asset/version").map(text);
    let version = version
        .ok_or_else(|| Problem::Malformed("it is JSON, but not glTF: no asset.version".into()))?;
    if version.split('.').next() != Some("2") {
        return Err(Problem::Version(version));
    }
    if let Some(least) = json
        .pointer("/asset/minVersion")
        .map(text)
        .filter(|least| least != "2.0")
    {
        return Err(Problem::Version(least));
    }
    let required = json["extensionsRequired"]
        .as_array()
        .into_iter()
        .flatten()
        .map(text);
    let lacking: Vec<String> = required.filter(|name| !is_understood(name)).collect();
    if lacking.is_empty() {
        Ok(())
    } else {
        Err(Problem::Extension(lacking))
    }
}
