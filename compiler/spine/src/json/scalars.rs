//! The small shapes that skeleton JSON is made of, borrowed from the text where they can be.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use smallvec::SmallVec;

use crate::Color;

/// A string. One without escapes points into the file, which gives its line for a message.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Text<'a>(pub Cow<'a, str>);

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        Self(Cow::Owned(text))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read;
        impl<'de> Visitor<'de> for Read {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(Text(Cow::Borrowed(text)))
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Text(Cow::Owned(text.to_owned())))
            }
        }
        deserializer.deserialize_str(Read)
    }
}

/// An object's members, in file order.
pub struct Members<'a, T>(pub Vec<(Text<'a>, T)>);

impl<T> Default for Members<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Members<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Read<T> {
            type Value = Vec<(Text<'de>, T)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some(member) = map.next_entry()? {
                    members.push(member);
                }
                Ok(members)
            }
        }
        deserializer.deserialize_map(Read(PhantomData)).map(Self)
    }
}

/// An integer that fits 32 bits. It may be written as `1.0`.
#[derive(Clone, Copy, Default)]
pub struct Whole<T>(pub T);

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let expected = if T::try_from(-1).is_ok() {
            "a whole number"
        } else {
            "a whole number, 0 or more"
        };
        whole(number)
            .map(Self)
            .ok_or_else(|| D::Error::invalid_value(Unexpected::Float(number), &expected))
    }
}

pub fn whole<T: TryFrom<i64>>(number: f64) -> Option<T> {
    let integer = number as i64;
    (integer as f64 == number && integer.unsigned_abs() <= u64::from(u32::MAX))
        .then(|| T::try_from(integer).ok())?
}

/// A colour, written `RRGGBB` or `RRGGBBAA`.
#[derive(Clone, Copy)]
pub struct Hex(pub Color);

impl<'de> Deserialize<'de> for Hex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Text::deserialize(deserializer)?;
        let digits = text.strip_prefix('#').unwrap_or(&text);
        let mut rgba = [u8::MAX; 4];
        let channels = if digits.len() == 6 { 3 } else { 4 };
        hex::decode_to_slice(digits, &mut rgba[..channels]).map_err(|_| {
            D::Error::invalid_value(Unexpected::Str(&text), &"a colour, as RRGGBB or RRGGBBAA")
        })?;
        Ok(Self(rgba.map(|byte| f64::from(byte) / 255.0)))
    }
}

/// A key's `curve`.
#[derive(Default)]
pub enum Easing {
    #[default]
    Linear,
    Stepped,
    /// Absolute control points, four numbers for each channel.
    Points(SmallVec<[f64; 8]>),
    /// 3.8's first control number; the key's `c2`, `c3` and `c4` are the rest.
    Unit(f64),
}

impl<'de> Deserialize<'de> for Easing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Read;
        impl<'de> Visitor<'de> for Read {
            type Value = Easing;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("\"stepped\" or Bezier control points")
            }

            fn visit_unit<E>(self) -> Result<Easing, E> {
                Ok(Easing::Linear)
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Easing, E> {
                if text == "stepped" {
                    Ok(Easing::Stepped)
                } else {
                    Err(E::invalid_value(Unexpected::Str(text), &self))
                }
            }

            fn visit_f64<E>(self, number: f64) -> Result<Easing, E> {
                Ok(Easing::Unit(number))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Easing, E> {
                Ok(Easing::Unit(number as f64))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Easing, E> {
                Ok(Easing::Unit(number as f64))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Easing, A::Error> {
                let mut numbers = SmallVec::new();
                while let Some(number) = list.next_element()? {
                    numbers.push(number);
                }
                Ok(Easing::Points(numbers))
            }
        }
        deserializer.deserialize_any(Read)
    }
}
