//! `summary.json`: the verdict of a run. It is written last, so a folder that has it is whole.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use rigfarm_files::read_bytes;
use rigfarm_page::{Finding, Tone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::shard::Shard;

/// The summary's name in an output folder.
pub const SUMMARY_FILE: &str = "summary.json";
/// The page's name in an output folder.
pub const PAGE_FILE: &str = "index.html";
/// Rows that a summary spells out.
pub(crate) const HIGHLIGHTS: usize = 20;

spec_tag!(SummarySpec, "rigfarm-summary/1");

/// The verdict of a `batch`, a `regress` or a `merge`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// The format.
    pub(crate) spec: SummarySpec,
    /// Equal for the shards of one run.
    pub id: Digest,
    /// The share that it covers, as `I/N`; `null` for the whole run.
    pub shard: Option<Shard>,
    /// The shards that a merge did not get, from 1.
    pub missing_shards: Vec<usize>,
    /// Whether the verdict holds. It never does with a shard missing.
    pub passes: bool,
    /// The verdict in a sentence.
    pub headline: String,
    /// How many rows have each status.
    pub counts: BTreeMap<String, usize>,
    /// The rows that matter most, as text.
    pub highlights: Vec<String>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
    /// What differs between runs of the same input.
    pub run: RunFacts,
}

/// What differs between runs of the same input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunFacts {
    /// The back ends and their devices; none for a merge.
    pub backends: Vec<String>,
    /// Wall time.
    pub seconds: f64,
    /// Candidates whose figures were taken from an earlier run into the same folder.
    pub reused: usize,
}

impl Summary {
    pub(crate) fn blank(id: Digest, run: RunFacts) -> Self {
        Self {
            spec: SummarySpec::Current,
            id,
            shard: None,
            missing_shards: Vec::new(),
            passes: false,
            headline: String::new(),
            counts: BTreeMap::new(),
            highlights: Vec::new(),
            notes: Vec::new(),
            run,
        }
    }

    /// The summary in an output folder, if it has one.
    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&read_bytes(&folder.join(SUMMARY_FILE)).ok()?).ok()
    }

    /// Says which shards are missing, if any are.
    pub fn shortfall(&self) -> Option<String> {
        let listed: Vec<String> = self
            .missing_shards
            .iter()
            .take(HIGHLIGHTS)
            .map(usize::to_string)
            .collect();
        let subject = match self.missing_shards.len() {
            0 => return None,
            1 => format!("shard {} is", listed[0]),
            count if count > HIGHLIGHTS => format!(
                "shards {} and {} more are",
                listed.join(", "),
                count - HIGHLIGHTS
            ),
            _ => format!("shards {} are", listed.join(", ")),
        };
        Some(format!("{subject} missing, so the results are incomplete"))
    }

    pub(crate) fn conclude(&mut self, passes: bool, headline: String) {
        self.passes = passes && self.missing_shards.is_empty();
        self.headline = self
            .shard
            .map_or(String::new(), |shard| format!("shard {shard}: "))
            + &headline;
    }

    /// `results.jsonl`, or a name that nothing can take for it while shards are missing.
    pub(crate) fn results_name(&self, extension: &str) -> String {
        format!(
            "{}.{extension}",
            if self.missing_shards.is_empty() {
                "results"
            } else {
                "incomplete"
            }
        )
    }

    /// What a page says under its heading.
    pub(crate) fn page_findings(&self) -> Vec<Finding> {
        let verdict = Finding::new(
            if self.passes { Tone::Good } else { Tone::Bad },
            &self.headline,
        );
        let shortfall = self.shortfall().map(|text| Finding::new(Tone::Bad, text));
        shortfall
            .into_iter()
            .chain([verdict])
            .chain(self.notes.iter().map(|note| Finding::new(Tone::Warn, note)))
            .collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.highlights
            .iter()
            .try_for_each(|line| writeln!(f, "{line}"))?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note: {note}"))?;
        f.write_str(&self.headline)
    }
}

/// `1 rig`, `2 rigs`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A message of several lines on one, cut short if it is long.
pub(crate) fn one_line(text: &str) -> String {
    const CHARS: usize = 400;
    let joined = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    joined
        .char_indices()
        .nth(CHARS)
        .map_or_else(|| joined.clone(), |(end, _)| format!("{}…", &joined[..end]))
}
