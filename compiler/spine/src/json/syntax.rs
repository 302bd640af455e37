//! Parsing the text, and saying what a file is when that fails.

use super::raw::{Document, HeaderOnly};
use crate::assemble::supported;
use crate::error::Result;
use crate::limits::{MAX_JSON_OBJECTS, at_most};
use crate::{ErrorKind, SpineError, Version};

pub fn parse(text: &str) -> Result<(Version, Document<'_>)> {
    if !text.trim_start().starts_with('{') {
        return Err(SpineError::new(
            ErrorKind::NotSkeleton,
            "it is not a Spine skeleton: it must be a JSON object",
        ));
    }
    if text.len() > MAX_JSON_OBJECTS {
        let objects = text.bytes().filter(|&byte| byte == b'{').count();
        at_most(objects, MAX_JSON_OBJECTS, "JSON objects")?;
    }
    let document: Document = serde_json::from_str(text).map_err(|error| explain(text, &error))?;
    Ok((version_of(&document)?, document))
}

pub fn version_of(document: &Document<'_>) -> Result<Version> {
    let declared = document.skeleton.spine.as_deref();
    version(declared, !document.bones.is_empty())
}

fn version(declared: Option<&str>, has_bones: bool) -> Result<Version> {
    match declared {
        Some(declared) => supported(declared),
        None if has_bones => Err(SpineError::new(
            ErrorKind::Version,
            "it declares no Spine version, and defaults differ between versions. Export it from Spine 3.8 to 4.3, or \
             add the version it was written for, as in \"skeleton\": {\"spine\": \"4.3\"}",
        )),
        None => Err(SpineError::new(
            ErrorKind::NotSkeleton,
            "it is JSON, but not a Spine skeleton: it has no \"skeleton\" with a \"spine\" version, and no bones",
        )),
    }
}

/// The slow path: parses again, to find the object at fault or a version that accounts for the failure.
#[cold]
fn explain(text: &str, error: &serde_json::Error) -> SpineError {
    if let Ok(HeaderOnly { skeleton }) = serde_json::from_str(text)
        && let Err(refusal) = version(skeleton.spine.as_deref(), text.contains("\"bones\""))
    {
        return refusal;
    }
    if text
        .trim_start()
        .trim_start_matches('{')
        .trim_start()
        .starts_with("skeleton:")
    {
        return SpineError::new(
            ErrorKind::Syntax,
            "its names have no quotes, as in the editor's \"Minimal\" and \"JavaScript\" formats, which are not JSON. \
             Standard JSON and binary exports are read: export it again with Format set to JSON",
        );
    }
    let tracked = serde_path_to_error::deserialize::<_, Document>(
        &mut serde_json::Deserializer::from_str(text),
    );
    let object = tracked
        .err()
        .map(|error| error.path().to_string())
        .filter(|path| !matches!(&**path, "." | "?"))
        .unwrap_or_default();
    let message = error.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(&*message, |(message, _)| message);
    let (kind, problem) = match error.is_eof() {
        true => (
            ErrorKind::Truncated,
            "the file ends here, in the middle of its JSON".to_owned(),
        ),
        false => (
            ErrorKind::Syntax,
            format!(
                "{} (column {})",
                message.replace("f64", "a number"),
                error.column()
            ),
        ),
    };
    SpineError {
        line: Some(error.line()),
        object,
        ..SpineError::new(kind, problem)
    }
}
