//! The two forms of JSON that results take.

use serde::Serialize;

/// Plain data as indented JSON, with a final newline.
pub(crate) fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).unwrap_or_default();
    bytes.push(b'\n');
    bytes
}

/// Plain data as JSON, one item a line.
pub(crate) fn json_lines(items: impl IntoIterator<Item = impl Serialize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for item in items {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(&mut bytes, &item);
        bytes.push(b'\n');
    }
    bytes
}
