//! A key that an object repeats. As in JavaScript, and so in the official runtime, it keeps its first place and takes
//! its last value.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::scalars::{Members, Text};
use crate::SpineError;
use crate::limits::MAX_WARNINGS;

/// No object that is read lies deeper; the deepest, a deform key, is at 8. The bound keeps the stack small.
const MAX_DEPTH: usize = 10;

/// A document with each key once.
pub struct Resolved<'a> {
    source: &'a str,
    pub text: String,
    /// The first few repetitions.
    pub repeated: Vec<RepeatedKey>,
    /// For each line of `text`, the offset in `source` of what it starts with. A line has one member or item.
    origins: Vec<usize>,
}

pub struct RepeatedKey {
    pub name: String,
    pub line: usize,
}

/// `None` if the text is not JSON, or repeats no key.
pub fn resolve(source: &str) -> Option<Resolved<'_>> {
    let mut resolved = Resolved {
        source,
        text: String::with_capacity(source.len()),
        repeated: Vec::new(),
        origins: Vec::new(),
    };
    let root = serde_json::from_str(source).ok()?;
    resolved.origins.push(resolved.offset_of(root));
    resolved.copy(root, 0).ok()?;
    Some(resolved).filter(|resolved| !resolved.repeated.is_empty())
}

impl<'a> Resolved<'a> {
    /// Turns an error's place in [`Self::text`] into its line in the source.
    pub fn relocate(&self, mut error: SpineError) -> SpineError {
        let origin = error
            .line
            .and_then(|line| self.origins.get(line.checked_sub(1)?));
        error.line = origin.map(|&offset| self.line_at(offset));
        if let Some(column) = error.problem.rfind(" (column ") {
            error.problem.truncate(column);
        }
        error
    }

    fn copy(&mut self, value: &'a RawValue, depth: usize) -> serde_json::Result<()> {
        let json = value.get();
        match json.as_bytes() {
            [b'{', ..] if depth < MAX_DEPTH => self.copy_object(json, depth),
            [b'[', ..] if depth < MAX_DEPTH && json.contains('{') => self.copy_array(json, depth),
            _ => {
                // A string holds no raw line break, so only white space is dropped.
                self.text.extend(json.lines());
                Ok(())
            }
        }
    }

    fn copy_object(&mut self, json: &'a str, depth: usize) -> serde_json::Result<()> {
        let Members::<&RawValue>(members) = serde_json::from_str(json)?;
        let mut unique = IndexMap::<Text, &RawValue>::new();
        for (key, value) in members {
            if unique.insert(key.clone(), value).is_some() && self.repeated.len() < MAX_WARNINGS {
                self.repeated.push(RepeatedKey {
                    name: key.to_string(),
                    line: self.line_at(self.offset_of(value)),
                });
            }
        }
        self.text.push('{');
        for (index, (key, value)) in unique.into_iter().enumerate() {
            self.start_line(index, value);
            self.text.push_str(&serde_json::to_string(&*key)?);
            self.text.push(':');
            self.copy(value, depth + 1)?;
        }
        self.text.push('}');
        Ok(())
    }

    fn copy_array(&mut self, json: &'a str, depth: usize) -> serde_json::Result<()> {
        let items: Vec<&RawValue> = serde_json::from_str(json)?;
        self.text.push('[');
        for (index, item) in items.into_iter().enumerate() {
            self.start_line(index, item);
            self.copy(item, depth + 1)?;
        }
        self.text.push(']');
        Ok(())
    }

    fn start_line(&mut self, index: usize, value: &RawValue) {
        self.text.push_str(if index == 0 { "\n" } else { ",\n" });
        self.origins.push(self.offset_of(value));
    }

    fn offset_of(&self, value: &RawValue) -> usize {
        value.get().as_ptr().addr() - self.source.as_ptr().addr()
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.source[..offset].matches('\n').count()
    }
}
