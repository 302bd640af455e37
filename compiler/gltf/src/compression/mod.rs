//! Turning a compressed file's JSON and buffers into those of its plain twin, so that nothing else knows of compression.

mod draco;
mod meshopt;

use rigfarm_files::Fence;
use serde_json::{Value, json};

use crate::error::{Problem, entry, within};
use crate::limits;

pub(crate) use self::meshopt::is_placeholder;

/// A file's JSON and buffers, while they are rewritten.
struct Expander<'a> {
    json: &'a mut Value,
    buffers: &'a mut Vec<Vec<u8>>,
    fence: &'a Fence,
    /// Bytes of all buffers.
    total: usize,
}

/// Decodes every compressed buffer view and primitive into a buffer of its own. Says whether there was any.
///
/// The JSON must already have been read as a [`crate::document::Document`], so that its lists are lists of objects.
pub(crate) fn expand(
    json: &mut Value,
    buffers: &mut Vec<Vec<u8>>,
    fence: &Fence,
) -> Result<bool, Problem> {
    let before = buffers.len();
    let mut expander = Expander {
        total: buffers.iter().map(Vec::len).sum(),
        json,
        buffers,
        fence,
    };
    expander.expand_views()?;
    expander.expand_primitives()?;
    Ok(buffers.len() > before)
}

impl Expander<'_> {
    fn bytes(
        &self,
        buffer: usize,
        offset: usize,
        length: usize,
        object: &str,
    ) -> Result<&[u8], Problem> {
        let whole = entry(self.buffers, buffer, "buffers", object)?;
        let end = offset.saturating_add(length);
        whole.get(offset..end).ok_or_else(|| {
            let held = whole.len();
            Problem::invalid(
                object,
                format!("it ends at byte {end}, but its buffer holds {held}"),
            )
        })
    }

    /// Counts bytes that are about to be made. An unvetted model pays for every four as for one number.
    fn reserve(&mut self, bytes: usize) -> Result<(), Problem> {
        self.total = self.total.saturating_add(bytes);
        within(
            "bytes of buffers, decoded",
            self.total,
            limits::BUFFER_BYTES,
        )?;
        let numbers = bytes as u64 / 4;
        Ok(self
            .fence
            .spend(rigfarm_files::work::ACCESSOR_NUMBERS, numbers)?)
    }

    fn add_buffer(&mut self, bytes: Vec<u8>) -> usize {
        let index = self.append("buffers", json!({"byteLength": bytes.len()}));
        self.buffers.push(bytes);
        index
    }

    fn append(&mut self, list: &str, item: Value) -> usize {
        let mut items = match self.json[list].take() {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        let index = items.len();
        items.push(item);
        self.json[list] = items.into();
        index
    }
}

fn length_of(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

/// Takes one extension out of an object.
fn take_extension(object: &mut Value, name: &str) -> Option<Value> {
    object
        .get_mut("extensions")?
        .as_object_mut()?
        .shift_remove(name)
}
