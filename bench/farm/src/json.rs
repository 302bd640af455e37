//! The two forms of JSON that results take.

use std::io::{self, Write};

use serde::Serialize;

/// Plain data as indented JSON, with a final newline.
pub(crate) fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).unwrap_or_default();
    bytes.push(b'\n');
    bytes
}

/// JSON, one item a line.
pub(crate) fn write_json_lines(
    items: impl IntoIterator<Item = impl Serialize>,
    to: &mut dyn Write,
) -> io::Result<()> {
    for item in items {
        serde_json::to_writer(&mut *to, &item)?;
        to.write_all(b"\n")?;
    }
    Ok(())
}
