//! The answer of a comparison, as data and as text.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Measure;

/// The `spec` tag of a [`Diff`].
pub const DIFF_SPEC: &str = "rigfarm-diff/1";

/// Every measure between a candidate and a reference. Its `Display` is the table that `rigfarm diff` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// `rigfarm-diff/1`.
    pub spec: String,
    /// The header's measures, which enter no mean.
    pub skeleton: Reported,
    /// Bones, slots, attachments, constraints, animations and events.
    pub sections: Vec<Section>,
    /// The size of the candidate.
    pub candidate: Counts,
    /// The size of the reference.
    pub reference: Counts,
}

/// The measures of one part of a skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    /// Such as `bones`.
    pub name: String,
    /// The plain mean of `measures`.
    pub ratio: f64,
    /// The name-matched measures.
    pub measures: Vec<Measure>,
    /// A second comparison that reads no names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name_agnostic: Option<Mean>,
    /// Measures that enter no mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reported: Option<Reported>,
}

/// Measures with their mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mean {
    /// The plain mean of `measures`.
    pub ratio: f64,
    /// The measures.
    pub measures: Vec<Measure>,
}

/// Measures that are only reported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reported {
    /// The measures.
    pub measures: Vec<Measure>,
}

/// How many of each thing a skeleton has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// Bones.
    pub bones: usize,
    /// Slots.
    pub slots: usize,
    /// Skins.
    pub skins: usize,
    /// Attachments, over all skins.
    pub attachments: usize,
    /// Constraints of all types.
    pub constraints: usize,
    /// Animations.
    pub animations: usize,
    /// Declared events.
    pub events: usize,
}

impl Diff {
    /// Every measure, in the order printed.
    pub fn measures(&self) -> impl Iterator<Item = &Measure> {
        self.skeleton
            .measures
            .iter()
            .chain(self.sections.iter().flat_map(|section| {
                let agnostic = section.name_agnostic.iter().flat_map(|mean| &mean.measures);
                section
                    .measures
                    .iter()
                    .chain(agnostic)
                    .chain(section.reported.iter().flat_map(|more| &more.measures))
            }))
    }

    /// The measure with this id, such as `slots.agnostic.count`.
    pub fn measure(&self, id: &str) -> Option<&Measure> {
        self.measures().find(|measure| measure.id == id)
    }

    /// One line a section, such as `bones 0.567 (name-matched) · 1.000 (name-agnostic)`.
    pub fn summary(&self) -> Vec<String> {
        let line = |Section {
                        name,
                        ratio,
                        name_agnostic,
                        ..
                    }: &Section| match name_agnostic {
            Some(mean) => format!(
                "{name} {ratio:.3} (name-matched) · {:.3} (name-agnostic)",
                mean.ratio
            ),
            None => format!("{name} {ratio:.3}"),
        };
        self.sections.iter().map(line).collect()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_group(f, "skeleton (reported)", None, &self.skeleton.measures)?;
        for Section {
            name,
            ratio,
            measures,
            name_agnostic,
            reported,
        } in &self.sections
        {
            write_group(f, name, Some(*ratio), measures)?;
            if let Some(mean) = name_agnostic {
                write_group(
                    f,
                    &format!("{name} (name-agnostic)"),
                    Some(mean.ratio),
                    &mean.measures,
                )?;
            }
            if let Some(reported) = reported {
                write_group(f, &format!("{name} (reported)"), None, &reported.measures)?;
            }
        }
        self.summary()
            .iter()
            .try_for_each(|line| writeln!(f, "  {line}"))
    }
}

fn write_group(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    mean: Option<f64>,
    measures: &[Measure],
) -> fmt::Result {
    match mean {
        Some(mean) => writeln!(
            f,
            "  {title:<21} mean {mean:.3}  over {} measures",
            measures.len()
        )?,
        None => writeln!(f, "  {title:<21} in no mean")?,
    }
    for Measure {
        id,
        what,
        matched,
        total,
        ratio,
        note,
    } in measures
    {
        let id = id.rsplit('.').next().unwrap_or(id);
        let note = note
            .as_ref()
            .map(|note| format!(" — {note}"))
            .unwrap_or_default();
        writeln!(
            f,
            "    {ratio:.3}  {id:<28} {:>13}  {what}{note}",
            format!("{matched}/{total}")
        )?;
    }
    writeln!(f)
}
