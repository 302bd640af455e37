//! Short hashes that say whether two things are the same.

use std::fmt;

use rigfarm_render::RASTER_RULES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// 128 bits of BLAKE3, written as 32 hexadecimal digits.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Digest([u8; 16]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let number = u128::from_str_radix(&text, 16)
            .ok()
            .filter(|_| text.len() == 32);
        number
            .map(|number| Self(number.to_be_bytes()))
            .ok_or_else(|| format!("{text:?} is not 32 hexadecimal digits"))
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Hashes a list of fields. Each goes in with its length, so that no two lists run together.
#[derive(Clone, Default)]
pub(crate) struct Fields(blake3::Hasher);

impl Fields {
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        let field = field.as_ref();
        self.0
            .update(&(field.len() as u64).to_le_bytes())
            .update(field);
        self
    }

    /// Adds plain data, which always has a JSON form.
    pub fn add_json(&mut self, value: &impl Serialize) -> &mut Self {
        self.add(serde_json::to_vec(value).unwrap_or_default())
    }

    pub fn finish(&self) -> Digest {
        let hash = self.0.finalize();
        Digest(std::array::from_fn(|at| hash.as_bytes()[at]))
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Digest {
    fn from_iter<I: IntoIterator<Item = T>>(fields: I) -> Self {
        fields
            .into_iter()
            .fold(&mut Fields::default(), Fields::add)
            .finish()
    }
}

/// The start of every hash that says whether results can be reused or merged.
pub(crate) fn versioned(kind: &str) -> Fields {
    let mut fields = Fields::default();
    fields
        .add(kind)
        .add(env!("CARGO_PKG_VERSION"))
        .add(RASTER_RULES.to_le_bytes());
    fields
}
