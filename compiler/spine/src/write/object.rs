//! Building a JSON object without its defaults.

use serde_json::{Map, Value};

use crate::{Color, Named, WHITE};

#[derive(Default)]
pub(super) struct Object(Map<String, Value>);

impl Object {
    pub fn named(name: &str) -> Self {
        Self::default().put("name", name)
    }

    pub fn put(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.put(key, value),
            None => self,
        }
    }

    pub fn unless<T: PartialEq + Into<Value>>(self, key: &str, value: T, default: T) -> Self {
        self.maybe(key, (value != default).then_some(value))
    }

    /// Several members that share one default.
    pub fn each<T: Copy + PartialEq + Into<Value>, const N: usize>(
        self,
        keys: [&str; N],
        values: [T; N],
        default: T,
    ) -> Self {
        keys.into_iter()
            .zip(values)
            .fold(self, |object, (key, value)| {
                object.unless(key, value, default)
            })
    }

    pub fn numbers(self, keys: &[&str], values: &[f64]) -> Self {
        keys.iter()
            .zip(values)
            .fold(self, |object, (key, &value)| object.put(key, value))
    }

    pub fn mode<T: Named>(self, key: &str, value: T, default: T) -> Self {
        self.unless(key, value.name(), default.name())
    }

    pub fn color(self, color: Color) -> Self {
        self.maybe("color", (color != WHITE).then(|| hex(&color)))
    }

    /// An array, unless it is empty.
    pub fn list(self, key: &str, items: impl IntoIterator<Item: Into<Value>>) -> Self {
        self.unless(
            key,
            Vec::from_iter(items.into_iter().map(Into::into)),
            Vec::new(),
        )
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(object.0)
    }
}

pub(super) fn hex(channels: &[f64]) -> String {
    let bytes = channels
        .iter()
        .map(|channel| (channel * 255.0).round() as u8);
    hex::encode(Vec::from_iter(bytes))
}
