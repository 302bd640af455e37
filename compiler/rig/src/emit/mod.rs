//! How Spine data is spelled: numbers, defaults, the order of names, and the text.

mod order;
mod text;

pub(crate) use order::{editor_order, integers_first};
use serde_json::{Map, Value};
pub(crate) use text::{find_overflow, skeleton_text, spec_text};

use crate::read::{Name, Word};

/// Rounds to six decimals, never to −0.
pub(crate) fn round6(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

/// The number that the shortest decimal of the nearest f32 names.
pub(crate) fn shortest(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}

/// A key's time as stored. One that is no f32's shortest decimal steps down, so that a stepped key is never late.
pub(crate) fn key_time(seconds: f64) -> f32 {
    let nearest = seconds as f32;
    if f64::from(nearest) <= seconds || shortest(seconds) == seconds {
        nearest
    } else {
        nearest.next_down()
    }
}

/// A number for the skeleton. What is not finite is kept too large, for [`find_overflow`] to report.
pub(crate) fn number(value: f64) -> Value {
    (if value.is_finite() { value } else { f64::MAX }).into()
}

pub(crate) fn numbers(values: impl IntoIterator<Item = f64>) -> Value {
    Value::Array(values.into_iter().map(number).collect())
}

pub(crate) fn names(names: &[Name]) -> Value {
    names.iter().map(Name::as_str).collect()
}

/// The byte of a colour channel that runs from 0 to 1.
pub(crate) fn channel_byte(value: f64) -> u8 {
    (255.0 * value.clamp(0.0, 1.0)).round() as u8
}

pub(crate) fn hex_color(channels: &[f64]) -> String {
    hex::encode(Vec::from_iter(channels.iter().copied().map(channel_byte)))
}

/// A JSON object being written in order, leaving out what equals the reader's default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object(pub Map<String, Value>);

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn put(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        match value {
            Some(value) => self.put(key, value),
            None => self,
        }
    }

    pub fn text(self, key: &str, value: Option<&Name>) -> Self {
        self.maybe(key, value.map(Name::as_str))
    }

    pub fn number(self, key: &str, value: f64, default: f64) -> Self {
        self.maybe(key, (value as f32 != default as f32).then(|| number(value)))
    }

    pub fn flag(self, key: &str, value: bool, default: bool) -> Self {
        self.maybe(key, (value != default).then_some(value))
    }

    pub fn word<T: Word>(self, key: &str, value: T) -> Self {
        self.maybe(key, (value != T::default()).then(|| value.word()))
    }

    /// An array or object, unless it is empty.
    pub fn filled(self, key: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        let empty = value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(Map::is_empty);
        self.maybe(key, (!empty).then_some(value))
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(object.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_time_is_kept_or_steps_down() {
        assert_eq!(key_time(0.1), 0.1);
        assert!(f64::from(0.1_f32) > 0.1);
        assert_eq!(key_time(1.0 / 3.0), 0.3333333);
        assert!(f64::from(key_time(1.0 / 3.0).next_up()) > 1.0 / 3.0);
        assert_eq!(key_time(2.0 / 3.0 - 1e-7), 0.666_666_5);
    }

    #[test]
    fn rounding_never_gives_minus_zero() {
        assert!(round6(-1e-9).is_sign_positive());
        assert_eq!(hex_color(&[0.5, 2.0, -1.0, 0.1]), "80ff001a");
    }
}
