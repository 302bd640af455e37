//! A skeleton file of any form, as the JSON text that the gate and the diff read.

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
    if let Some(text) = decode_text(&bytes) {
        return Ok(text.into_owned());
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
    match decode_text(&bytes).filter(|text| serde_json::from_str(text).is_ok_and(is_current)) {
        Some(text) => Ok(text.into_owned()),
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

/// Loaded data in the shape of 4.3 JSON, under its own version's label.
fn to_json(data: &SkeletonData) -> String {
    let mut json = data.to_json();
    json["skeleton"]["spine"] = data.header.spine.as_str().into();
    json.to_string()
}
