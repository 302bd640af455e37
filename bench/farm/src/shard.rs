//! One machine's share of a run.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most shards that a run may be split into.
pub const MAX_SHARDS: usize = 100_000;

/// Share `index` of `count`, counted from 1. The rigs are sorted by name and dealt out in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The whole run.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Which one it is, from 1.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// Its share of a list.
    pub fn share<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.index - 1).step_by(self.count)
    }

    /// The one after it; after the last comes the first.
    pub(crate) fn next(self) -> Self {
        Self {
            index: self.index % self.count + 1,
            ..self
        }
    }

    /// `2-of-8`, for the names of files.
    pub(crate) fn slug(self) -> String {
        format!("{}-of-{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        };
        let shard = text.split_once('/').and_then(parse);
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= MAX_SHARDS)
            .ok_or_else(|| {
                format!(
                    "a shard is I/N, such as 2/8, with I from 1 to N and N at most {MAX_SHARDS}"
                )
            })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_split_deals_each_item_once() {
        for count in 1..10 {
            let mut dealt: Vec<usize> = (1..=count)
                .flat_map(|index| Shard { index, count }.share(0..7))
                .collect();
            dealt.sort_unstable();
            assert_eq!(dealt, Vec::from_iter(0..7));
        }
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("3/3".parse::<Shard>().unwrap().next().to_string(), "1/3");
        for bad in ["0/3", "4/3", "1/0", "1", "a/b", "-1/2", "1/100001"] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
    }
}
