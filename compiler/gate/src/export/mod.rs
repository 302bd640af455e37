//! A skeleton file of any form, as the JSON text that the gate and the diff read.

mod animations;
mod object;
mod setup;

use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, decode_text, read_bytes};
use rigfarm_spine::{SkeletonData, SpineError, Version};
use serde_json::Value;

/// Why a file gives no skeleton JSON.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// It cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It is not JSON, and does not load as a binary export; or it has to be converted, and does not load.
    #[error(transparent)]
    Spine(#[from] SpineError),
    /// It is a binary export of a version that the gate does not judge.
    #[error("{} is a binary export of Spine {}; the gate needs 4.3 (A16_SKELETON_VERSION_4_3)", .0.display(), .1)]
    OlderBinary(PathBuf, String),
    /// It is a glTF model.
    #[error("{} is a glTF model, and this judges Spine data; try `rigfarm info`", .0.display())]
    Gltf(PathBuf),
}

impl ExportError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::File(error) => error.code(),
            Self::Spine(error) => error.code(),
            Self::OlderBinary(..) => "spine-version",
            Self::Gltf(_) => "spine-only",
        }
    }
}

/// A skeleton for the gate. JSON is returned as it stands, loadable or not, and a 4.3 binary export is written out as
/// JSON.
pub fn read_as_written(path: &Path) -> Result<String, ExportError> {
    let bytes = read_spine_file(path)?;
    if let Some(text) = as_text(&bytes) {
        return Ok(text);
    }
    match SkeletonData::from_bytes(&bytes, &path.display().to_string())? {
        data if data.version == Version::V4_3 => Ok(to_json(&data)),
        data => Err(ExportError::OlderBinary(path.to_owned(), data.header.spine)),
    }
}

/// A skeleton for the diff. 4.3 JSON is returned as it stands, and any other export is written out as 4.3 JSON.
pub fn read_as_4_3(path: &Path) -> Result<String, ExportError> {
    let bytes = read_spine_file(path)?;
    let is_current = |root: Value| {
        root["skeleton"]["spine"]
            .as_str()
            .is_none_or(|label| Version::parse(label) == Some(Version::V4_3))
    };
    match as_text(&bytes).filter(|text| serde_json::from_str(text).is_ok_and(is_current)) {
        Some(text) => Ok(text),
        None => Ok(to_json(&SkeletonData::from_bytes(
            &bytes,
            &path.display().to_string(),
        )?)),
    }
}

fn read_spine_file(path: &Path) -> Result<Vec<u8>, ExportError> {
    let bytes = read_bytes(path)?;
    let is_gltf = bytes.starts_with(b"glTF")
        || path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("gltf"));
    if is_gltf {
        Err(ExportError::Gltf(path.to_owned()))
    } else {
        Ok(bytes)
    }
}

/// A binary export may happen to decode as text, but always holds a zero.
fn as_text(bytes: &[u8]) -> Option<String> {
    decode_text(bytes)
        .filter(|text| !text.contains('\0'))
        .map(String::from)
}

/// Loaded data in the shape of 4.3 JSON, with defaults left out as the editor leaves them out. The label stays.
fn to_json(data: &SkeletonData) -> String {
    Value::from(setup::skeleton(data).put("animations", animations::all(data))).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_loads_as_the_same_data() {
        let data =
            SkeletonData::from_json(include_str!("../../tests/gate/everything.json"), "").unwrap();
        assert_eq!(SkeletonData::from_json(&to_json(&data), "").unwrap(), data);
    }
}
