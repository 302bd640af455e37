//! One machine's share of a run, and the file that carries its results to the merge.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rigfarm_files::{FileError, OutputKind, read_bytes, write_output};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::job::Results;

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

spec_tag!(ShardSpec, "rigfarm-shard/1");

/// Which run a shard belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Label {
    /// A hash of the version, the settings, the reference or baseline, and the names of all the rigs.
    pub id: Digest,
    /// Which share this is, as `I/N`.
    pub shard: Shard,
    /// A hash of the rigs' files. It shows a shard that was made from an earlier state of them.
    pub inputs: Digest,
    /// What the next shard's `inputs` must be. The two are equal when they cover every rig of the run.
    pub next_inputs: Digest,
}

impl Label {
    /// `inputs` covers every file of every rig of the run.
    pub fn new(id: Digest, shard: Shard, inputs: Digest) -> Self {
        Self {
            id,
            shard,
            inputs,
            next_inputs: inputs,
        }
    }
}

/// One shard's results, for `merge`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ShardFile<R = Results> {
    /// The format.
    pub spec: ShardSpec,
    /// Which run it belongs to.
    pub label: Label,
    /// What was found.
    pub results: R,
}

/// A shard's file, with its results left unread.
pub(crate) type Heading = ShardFile<serde::de::IgnoredAny>;

impl<R: serde::de::DeserializeOwned> ShardFile<R> {
    /// The error says what is wrong, in words.
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = read_bytes(path).map_err(|error| error.to_string())?;
        serde_json::from_slice(&bytes)
            .map_err(|error| format!("{} is not a whole shard: {error}", path.display()))
    }
}

/// Writes a shard's file by rename. Shards of one run may share a folder; those of earlier runs are removed.
pub(crate) fn publish(folder: &Path, label: Label, results: &Results) -> Result<(), FileError> {
    let own = folder.join(format!("shard-{}.json", label.shard.slug()));
    for path in files_in(folder) {
        match Heading::read(&path) {
            Ok(old) if old.label.id == label.id && old.label.shard.count == label.shard.count => {}
            Ok(_) => drop(std::fs::remove_file(&path)),
            Err(_) => {}
        }
    }
    let file = ShardFile {
        spec: ShardSpec::Current,
        label,
        results,
    };
    write_output(
        &own,
        OutputKind::Shard,
        &serde_json::to_vec(&file).unwrap_or_default(),
    )
}

/// The shard files directly in a folder, sorted.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_shard = |name: &str| {
        Some(
            name.strip_prefix("shard-")?
                .strip_suffix(".json")?
                .contains("-of-"),
        )
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let shards =
        entries.filter(|entry| entry.file_name().to_str().and_then(is_shard) == Some(true));
    let mut paths: Vec<PathBuf> = shards.map(|entry| entry.path()).collect();
    paths.sort();
    paths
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
