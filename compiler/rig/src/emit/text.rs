//! JSON text: one value a line for a skeleton, and short things on one line for a spec.

use std::fmt::Write;

use serde_json::Value;

/// The longest array or object that a spec keeps on one line, in bytes.
const SPEC_LINE: usize = 110;

/// Indented by two, each number the shortest decimal of its f32, with a final newline.
pub(crate) fn skeleton_text(value: &Value) -> String {
    let mut writer = Writer {
        text: String::new(),
        is_spec: false,
    };
    writer.value(value, Some(0));
    writer.text + "\n"
}

/// Indented by two, with arrays of numbers and short objects on one line.
pub(crate) fn spec_text(value: &Value) -> String {
    let mut writer = Writer {
        text: String::new(),
        is_spec: true,
    };
    writer.value(value, Some(0));
    writer.text + "\n"
}

/// The way to the first number that no f32 can hold.
pub(crate) fn find_overflow(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => number
            .as_f64()
            .filter(|&value| !(value as f32).is_finite())
            .map(|_| String::new()),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("[{index}]{}", find_overflow(item)?))),
        Value::Object(members) => members
            .iter()
            .find_map(|(key, item)| Some(format!(".{key}{}", find_overflow(item)?))),
        _ => None,
    }
}

struct Writer {
    text: String,
    is_spec: bool,
}

impl Writer {
    /// `depth` is `None` within a line.
    fn value(&mut self, value: &Value, depth: Option<usize>) {
        let depth = depth.filter(|_| !(self.is_spec && fits_a_line(value)));
        match value {
            Value::Array(items) => {
                self.members(['[', ']'], items.iter().map(|item| (None, item)), depth)
            }
            Value::Object(members) => self.members(
                ['{', '}'],
                members.iter().map(|(key, item)| (Some(key), item)),
                depth,
            ),
            Value::Number(number) if number.is_f64() => {
                let value = number.as_f64().unwrap_or_default();
                let text = &mut self.text;
                let _ = if self.is_spec {
                    write!(text, "{}", value + 0.0)
                } else {
                    write!(text, "{}", value as f32 + 0.0)
                };
            }
            _ => drop(write!(self.text, "{value}")),
        }
    }

    fn members<'a>(
        &mut self,
        [open, close]: [char; 2],
        members: impl ExactSizeIterator<Item = (Option<&'a String>, &'a Value)>,
        depth: Option<usize>,
    ) {
        let depth = depth.filter(|_| members.len() > 0);
        self.text.push(open);
        for (index, (key, item)) in members.enumerate() {
            if index > 0 {
                self.text.push_str(if depth.is_some() { "," } else { ", " });
            }
            self.new_line(depth.map(|depth| depth + 1));
            if let Some(key) = key {
                let _ = write!(self.text, "{}: ", Value::from(key.as_str()));
            }
            self.value(item, depth.map(|depth| depth + 1));
        }
        self.new_line(depth);
        self.text.push(close);
    }

    fn new_line(&mut self, depth: Option<usize>) {
        if let Some(depth) = depth {
            self.text.push('\n');
            (0..depth).for_each(|_| self.text.push_str("  "));
        }
    }
}

fn fits_a_line(value: &Value) -> bool {
    let is_flat = |value: &Value| {
        value
            .as_array()
            .is_some_and(|items| items.iter().all(Value::is_number))
    };
    is_flat(value) || room_after(value, SPEC_LINE).is_some()
}

/// Roughly how much of `room` is left once the value is written, if it fits.
fn room_after(value: &Value, room: usize) -> Option<usize> {
    match value {
        Value::Array(items) => items
            .iter()
            .try_fold(room, |room, item| room_after(item, room.checked_sub(2)?)),
        Value::Object(members) => members.iter().try_fold(room, |room, (key, item)| {
            room_after(item, room.checked_sub(key.len() + 6)?)
        }),
        Value::String(text) => room.checked_sub(text.len() + 2),
        _ => room.checked_sub(5),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_skeleton_is_laid_out_as_json_stringify_would() {
        let value = json!({"a\"": [1.0, 0.1 + 0.2, -0.0, 16_777_217, -0.000016], "b": {}, "c": []});
        let lines =
            "{\n  \"a\\\"\": [\n    1,\n    0.3,\n    0,\n    16777217,\n    -0.000016\n  ],\n";
        assert_eq!(
            skeleton_text(&value),
            format!("{lines}  \"b\": {{}},\n  \"c\": []\n}}\n")
        );
    }

    #[test]
    fn overflow_is_found_by_its_way() {
        assert_eq!(
            find_overflow(&json!({"a": [0, {"b": 1e39}]})).as_deref(),
            Some(".a[1].b")
        );
    }
}
