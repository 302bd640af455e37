//! Numbers, strings, arrays and maps.

use glam::DVec2;
use serde_json::{Value, json};

use super::{Definitions, Name, Named, Node, Place, Read, Reader, Weight};

fn number(node: &Node) -> Option<f64> {
    node.as_number_lit()?.value.parse().ok()
}

fn whole(node: &Node, least: i32) -> Option<f64> {
    number(node).filter(|value| {
        value.fract() == 0.0 && (f64::from(least)..=f64::from(i32::MAX)).contains(value)
    })
}

impl Read for f64 {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match number(node) {
            Some(value) if (value as f32).is_finite() => Some(value),
            Some(_) => reader.mismatch(node, "finite as a 32-bit float"),
            None => reader.mismatch(node, "a number"),
        }
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({"type": "number"})
    }
}

impl Read for usize {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        whole(node, 0)
            .map(|value| value as Self)
            .or_else(|| reader.mismatch(node, "a whole number, 0 or more"))
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({"type": "integer", "minimum": 0})
    }
}

impl Read for i32 {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        whole(node, Self::MIN)
            .map(|value| value as Self)
            .or_else(|| reader.mismatch(node, "a whole 32-bit number"))
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({"type": "integer"})
    }
}

impl Read for bool {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        node.as_boolean_lit()
            .map(|flag| flag.value)
            .or_else(|| reader.mismatch(node, "true or false"))
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({"type": "boolean"})
    }
}

impl Read for Name {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        let name = node
            .as_string_lit()
            .map(|text| Self::new(&*text.value, reader.place(node)));
        name.or_else(|| reader.mismatch(node, "a string"))
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({"type": "string"})
    }

    fn placed(self, at: Place) -> Self {
        Self { at, ..self }
    }
}

impl<T: Read> Read for Option<T> {
    const OPTIONAL: bool = true;

    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        T::read(node, reader).map(Some)
    }

    fn schema(definitions: &mut Definitions) -> Value {
        T::schema(definitions)
    }
}

/// A value for which `null` is a statement of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nullable<T>(pub Option<T>);

impl<T: Read> Read for Nullable<T> {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::NullKeyword(_) => Some(Self(None)),
            _ => T::read(node, reader).map(|value| Self(Some(value))),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"anyOf": [T::schema(definitions), {"type": "null"}]})
    }
}

/// Any value: a record kept for another tool.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anything;

impl Read for Anything {
    fn read(_: &Node, _: &Reader) -> Option<Self> {
        Some(Self)
    }

    fn schema(_: &mut Definitions) -> Value {
        json!({})
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        let Node::Array(array) = node else {
            return reader.mismatch(node, "an array");
        };
        Some(
            array
                .elements
                .iter()
                .filter_map(|element| T::read(element, reader).or_else(T::unread))
                .collect(),
        )
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"type": "array", "items": T::schema(definitions)})
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::Array(array) if array.elements.len() == N => {
                Vec::read(node, reader)?.try_into().ok()
            }
            _ => reader.mismatch(node, format!("an array of {N}")),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"type": "array", "items": T::schema(definitions), "minItems": N, "maxItems": N})
    }
}

impl Read for DVec2 {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        <[f64; 2]>::read(node, reader).map(Self::from)
    }

    fn schema(definitions: &mut Definitions) -> Value {
        <[f64; 2]>::schema(definitions)
    }
}

impl<T: Read + Default> Read for Named<T> {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        let Node::Object(object) = node else {
            return reader.mismatch(node, "an object");
        };
        let mut named = Self::default();
        for member in &object.properties {
            let name = Name::new(member.name.as_str(), reader.place(member));
            // An unreadable entry keeps its name, so that what refers to it is not refused as well.
            let value = T::read(&member.value, reader);
            let value = value.unwrap_or_else(|| T::default().placed(reader.place(&member.value)));
            if named.contains_key(&name) {
                reader.problems.add(
                    name.at,
                    Weight::Misspelt,
                    "duplicate-key",
                    format!("{name} is stated twice"),
                );
            } else {
                named.insert(name, value);
            }
        }
        Some(named)
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"type": "object", "additionalProperties": T::schema(definitions)})
    }
}
