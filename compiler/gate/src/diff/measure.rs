//! The six forms that a measure takes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Mean, Reported, Section};

/// One comparison, as `matched` out of `total`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Measure {
    /// Such as `bones.parent_by_name`.
    pub id: String,
    /// What it compares.
    pub what: String,
    /// How much agrees: a count, or for a rate the smaller one.
    #[serde(serialize_with = "plain_number")]
    pub matched: f64,
    /// How much could agree.
    #[serde(serialize_with = "plain_number")]
    pub total: f64,
    /// `matched / total`, or 1 if `total` is 0.
    pub ratio: f64,
    /// Why a ratio is vacuous, or what differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Counts are written without a decimal point.
fn plain_number<S: serde::Serializer>(number: &f64, to: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 {
        to.serialize_u64(*number as u64)
    } else {
        to.serialize_f64(*number)
    }
}

/// Measures being gathered under one id prefix. Each takes the candidate's data, then the reference's.
pub(super) struct Measures {
    prefix: &'static str,
    all: Vec<Measure>,
}

impl Measures {
    pub fn new(prefix: &'static str) -> Self {
        Self {
            prefix,
            all: Vec::new(),
        }
    }

    fn push(&mut self, id: &str, what: &str, matched: f64, total: f64, note: Option<String>) {
        let (ratio, note) = if total > 0.0 {
            (matched / total, note)
        } else {
            (1.0, Some("neither side has any".into()))
        };
        self.all.push(Measure {
            id: format!("{}.{id}", self.prefix),
            what: what.into(),
            matched,
            total,
            ratio,
            note,
        });
    }

    /// The smaller count over the larger.
    pub fn count(&mut self, id: &str, what: &str, counts: [usize; 2]) {
        self.rate(id, what, counts.map(|count| count as f64));
    }

    /// The smaller rate over the larger, each to three decimals.
    pub fn rate(&mut self, id: &str, what: &str, rates: [f64; 2]) {
        let [ours, theirs] = rates.map(|rate| {
            if rate.is_finite() {
                (rate * 1e3).round() / 1e3
            } else {
                0.0
            }
        });
        let note = (ours != theirs).then(|| format!("candidate {ours}, reference {theirs}"));
        self.push(id, what, ours.min(theirs), ours.max(theirs), note);
    }

    /// Names on both sides over names on either.
    pub fn set<N: ToString>(
        &mut self,
        id: &str,
        what: &str,
        names: [impl IntoIterator<Item = N>; 2],
    ) {
        let [ours, theirs] = names.map(|side| {
            side.into_iter()
                .map(|name| name.to_string())
                .collect::<BTreeSet<_>>()
        });
        let notes = [
            ("missing", theirs.difference(&ours)),
            ("extra", ours.difference(&theirs)),
        ];
        let notes: Vec<String> = notes
            .into_iter()
            .filter_map(|(label, names)| some_of(label, names))
            .collect();
        let note = (!notes.is_empty()).then(|| notes.join("; "));
        self.push(
            id,
            what,
            ours.intersection(&theirs).count() as f64,
            ours.union(&theirs).count() as f64,
            note,
        );
    }

    /// Shared names with equal values over the larger roster.
    pub fn agree<K: Key, V: PartialEq>(
        &mut self,
        id: &str,
        what: &str,
        sides: [impl IntoIterator<Item = (K, V)>; 2],
    ) {
        self.agree_by(id, what, sides, V::eq);
    }

    pub fn agree_by<K: Key, V>(
        &mut self,
        id: &str,
        what: &str,
        sides: [impl IntoIterator<Item = (K, V)>; 2],
        same: impl Fn(&V, &V) -> bool,
    ) {
        let [ours, theirs] = sides.map(BTreeMap::from_iter);
        let shared = ours
            .iter()
            .filter_map(|(key, value)| Some((key, same(value, theirs.get(key)?))));
        let (equal, unequal): (Vec<_>, Vec<_>) = shared.partition(|(_, same)| *same);
        let note = some_of(
            "differs on",
            unequal.iter().filter_map(|(key, _)| key.label()),
        );
        self.push(
            id,
            what,
            equal.len() as f64,
            ours.len().max(theirs.len()) as f64,
            note,
        );
    }

    /// The sum over buckets of the smaller count, over the larger sum. Each item is a bucket and what it adds to it.
    pub fn histogram<K: Ord>(
        &mut self,
        id: &str,
        what: &str,
        sides: [impl IntoIterator<Item = (K, usize)>; 2],
    ) {
        let mut buckets = BTreeMap::<K, [usize; 2]>::new();
        for (side, items) in sides.into_iter().enumerate() {
            items
                .into_iter()
                .for_each(|(key, count)| buckets.entry(key).or_default()[side] += count);
        }
        let sum = |of: fn(&[usize; 2]) -> usize| buckets.values().map(of).sum::<usize>() as f64;
        self.push(
            id,
            what,
            sum(|at| at[0].min(at[1])),
            sum(|at| at[0]).max(sum(|at| at[1])),
            None,
        );
    }

    /// A histogram in which every item counts once.
    pub fn tally<K: Ord>(&mut self, id: &str, what: &str, sides: [impl IntoIterator<Item = K>; 2]) {
        self.histogram(
            id,
            what,
            sides.map(|side| side.into_iter().map(|key| (key, 1))),
        );
    }

    /// The longest common subsequence over the longer list.
    pub fn order<K: PartialEq>(
        &mut self,
        id: &str,
        what: &str,
        sides: [impl IntoIterator<Item = K>; 2],
    ) {
        let [ours, theirs] = sides.map(Vec::from_iter);
        let mut row = vec![0_usize; theirs.len() + 1];
        for item in &ours {
            let mut diagonal = 0;
            for (column, other) in theirs.iter().enumerate() {
                let longest = if item == other {
                    diagonal + 1
                } else {
                    row[column].max(row[column + 1])
                };
                diagonal = std::mem::replace(&mut row[column + 1], longest);
            }
        }
        self.push(
            id,
            what,
            row[theirs.len()] as f64,
            ours.len().max(theirs.len()) as f64,
            None,
        );
    }

    pub fn reported(self) -> Reported {
        Reported { measures: self.all }
    }

    pub fn mean(self) -> Mean {
        let ratio =
            self.all.iter().map(|measure| measure.ratio).sum::<f64>() / self.all.len() as f64;
        Mean {
            ratio,
            measures: self.all,
        }
    }

    pub fn section(self) -> Section {
        let name = self.prefix.to_owned();
        let Mean { ratio, measures } = self.mean();
        Section {
            name,
            ratio,
            measures,
            name_agnostic: None,
            reported: None,
        }
    }
}

/// What an agreement is keyed by, and how a note names it.
pub(super) trait Key: Ord {
    fn label(&self) -> Option<String> {
        None
    }
}

impl Key for () {}

impl Key for usize {}

impl Key for &str {
    fn label(&self) -> Option<String> {
        Some((*self).to_owned())
    }
}

impl<const N: usize> Key for [&str; N] {
    fn label(&self) -> Option<String> {
        Some(self.join("/"))
    }
}

/// `label "a", "b", "c" and 4 more`, unless there is no name.
fn some_of<N: AsRef<str>>(label: &str, mut names: impl Iterator<Item = N>) -> Option<String> {
    let first: Vec<String> = names
        .by_ref()
        .take(3)
        .map(|name| format!("{:?}", name.as_ref()))
        .collect();
    let more = match names.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!first.is_empty()).then(|| format!("{label} {}{more}", first.join(", ")))
}
