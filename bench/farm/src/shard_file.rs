//! The file that carries one shard's results to the merge.

use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, OutputKind, read_bytes, write_output};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::results::Results;
use crate::shard::Shard;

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
            Ok(old)
                if old.label.id == label.id && old.label.shard.count() == label.shard.count() => {}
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
