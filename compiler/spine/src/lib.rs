//! Reads Spine skeletons (JSON and binary, versions 3.8 to 4.3) and text atlases into one plain data model.
//!
//! What a reader returns has every name resolved and every index in range; see [`SkeletonData::validate`]. No reader
//! touches the file system or panics, whatever the input.
//!
//! ```
//! use rigfarm_spine::SkeletonData;
//!
//! let text = r#"{"skeleton": {"spine": "4.3"}, "bones": [{"name": "root"}], "slots": [{"name": "a", "bone": "rot"}]}"#;
//! let error = SkeletonData::from_json(text, "hero.json").unwrap_err();
//! assert_eq!(error.to_string(), r#"hero.json:1: slot "a": there is no bone "rot"; did you mean "root"?"#);
//! ```

mod assemble;
mod atlas;
mod binary;
mod error;
mod json;
pub mod limits;
mod model;
mod validate;
mod workload;
mod write;

pub use atlas::{Atlas, AtlasPage, AtlasRegion, RegionIndex};
pub use error::{ErrorKind, SpineError, Warning};
pub use json::precedent::{Precedent, Reading};
pub use model::*;

impl SkeletonData {
    /// Reads a JSON export. `file` names it in errors.
    pub fn from_json(text: &str, file: &str) -> Result<Self, SpineError> {
        json::read(text.trim_start_matches('\u{feff}')).map_err(|error| error.in_file(file))
    }

    /// Gives just what [`Self::from_bytes`] does, but sooner where the file repeats skins or animations of a precedent.
    pub fn from_bytes_like(
        bytes: &[u8],
        file: &str,
        precedent: Option<&Precedent>,
    ) -> Result<Reading, SpineError> {
        let quick = str::from_utf8(bytes).ok().and_then(|text| {
            let text = text.trim_start_matches('\u{feff}');
            let alike = precedent.and_then(|_| json::precedent::read(text, precedent));
            alike.or_else(|| json::precedent::read(text, None))
        });
        quick.map_or_else(|| Ok((Self::from_bytes(bytes, file)?.into(), None)), Ok)
    }

    /// Reads a JSON export in UTF-8 or marked UTF-16, or a binary one: the content tells which. `file` names it in errors.
    pub fn from_bytes(bytes: &[u8], file: &str) -> Result<Self, SpineError> {
        let recoded = typed_arena::Arena::new();
        // A binary file's hash may begin like JSON, but its opening holds bytes that no JSON does.
        if let Some(opening) = binary::Opening::find(bytes, &recoded)
            .filter(|_| bytes.iter().take(96).any(|&byte| byte < b'\t'))
        {
            return opening
                .read(bytes.len())
                .map_err(|error| error.in_file(file));
        }
        let problem = match rigfarm_files::decode_text(bytes) {
            Some(text) if text.trim_start().starts_with('{') => {
                return Self::from_json(&text, file);
            }
            _ if bytes.is_empty() => "it is empty",
            None if bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{') => {
                "it is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as UTF-8"
            }
            _ => {
                "it is not a Spine skeleton: neither a JSON object nor a binary export that declares its version"
            }
        };
        Err(SpineError::new(ErrorKind::NotSkeleton, problem).in_file(file))
    }
}
