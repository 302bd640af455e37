//! Buffers and images named by a URI: `data:` text, or a file beside the model. Never the network.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use rigfarm_files::{Fence, find_file};

use crate::error::Problem;

/// A model may name only files of these kinds, so that it cannot pull any other file into an output.
pub const BUFFER_ENDINGS: &[&str] = &["bin", "glbin", "glbuf", "buf", "buffer", "data", "bytes"];
pub const IMAGE_ENDINGS: &[&str] = &["png", "jpg", "jpeg", "webp", "ktx2"];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn read(
    uri: &str,
    model: &Path,
    endings: &[&str],
    object: &str,
    fence: &Fence,
) -> Result<Vec<u8>, Problem> {
    if let Some(data) = uri.strip_prefix("data:") {
        return match data.split_once(',') {
            Some((kind, text)) if kind.ends_with(";base64") => {
                BASE64.decode(text).map_err(|error| {
                    Problem::invalid(object, format!("its data: URI is not base64: {error}"))
                })
            }
            Some((_, text)) => Ok(percent_decode_str(text).collect()),
            None => Err(Problem::invalid(object, "its data: URI has no comma")),
        };
    }
    Ok(fence.read_bytes(&file(uri, model, endings, object)?)?)
}

/// The file that a URI other than `data:` names.
pub fn file(uri: &str, model: &Path, endings: &[&str], object: &str) -> Result<PathBuf, Problem> {
    let refuse = |why: &str| {
        Err(Problem::invalid(
            object,
            format!("its uri is {uri:?}; {why}"),
        ))
    };
    if uri.contains("://") || uri.starts_with(['/', '\\']) || uri.as_bytes().get(1) == Some(&b':') {
        return refuse("it must be a path relative to the model, or a data: URI");
    }
    let folder = model.parent().unwrap_or(Path::new(""));
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    // An escaped slash must not make the path absolute.
    let mut path = find_file(folder, decoded.trim_start_matches(['/', '\\']));
    // Some exporters write a literal `%` unescaped.
    if !path.exists() && folder.join(uri).exists() {
        path = folder.join(uri);
    }
    if !path.extension().is_some_and(|found| {
        endings
            .iter()
            .any(|ending| found.eq_ignore_ascii_case(ending))
    }) {
        return refuse(&format!("the name must end in .{}", endings.join(", .")));
    }
    Ok(path)
}
