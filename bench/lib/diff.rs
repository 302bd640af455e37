//! Comparing two rigs by their data.

use std::fmt;

use rigfarm_compare::{Change, Comparison};
use rigfarm_gate::diff::{DIFF_SPEC, Diff, compare};
use rigfarm_gate::read_as_4_3;
use rigfarm_open::{Candidate, Compared, ShownArt};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::rig::Rig;
use crate::source::Source;

/// How two rigs are compared.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// For rigc's figures: animations of the candidate and of the reference that go together, whatever their names.
    pub pairs: Vec<(String, String)>,
}

/// How a candidate differs from a reference. Its `Display` is what `rigfarm diff` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DiffReport {
    #[serde(flatten)]
    figures: Figures,
    /// Everything that a game could notice. The reference is the old side.
    pub changes: Vec<Change>,
    /// What could not be compared, and why. With any, no change does not mean the same rig.
    pub not_compared: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Figures {
    /// Of two Spine skeletons.
    Ratios(Box<Diff>),
    /// Where either rig is a glTF model.
    Absent {
        /// `rigfarm-diff/1`.
        spec: &'static str,
    },
}

impl DiffReport {
    /// rigc's ratios, if both rigs are Spine skeletons.
    pub fn figures(&self) -> Option<&Diff> {
        match &self.figures {
            Figures::Ratios(diff) => Some(diff),
            Figures::Absent { .. } => None,
        }
    }
}

impl fmt::Display for DiffReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(figures) = self.figures() {
            writeln!(f, "{}\n", figures.to_string().trim_end())?;
        }
        match self.changes.len() {
            0 if self.not_compared.is_empty() => write!(f, "no change that a game could notice")?,
            0 => write!(f, "no change in what was compared")?,
            count => write!(f, "{count} change(s), from the reference to the candidate:")?,
        }
        for change in &self.changes {
            write!(f, "\n  {change}")?;
        }
        self.not_compared
            .iter()
            .try_for_each(|gap| write!(f, "\nnote: {gap}"))
    }
}

/// Lists the changes from a reference to a candidate, of any kinds. Art is compared where both have it.
pub fn diff(
    candidate: impl Into<Source>,
    reference: impl Into<Source>,
    options: &DiffOptions,
) -> Result<DiffReport, Error> {
    let sources = [candidate.into(), reference.into()];
    let rigs = sources.each_ref().map(|source| Rig::open(source.clone()));
    let has_model = rigs
        .iter()
        .flatten()
        .any(|rig| matches!(rig.candidate, Candidate::Gltf(..)));
    let figures = if has_model {
        Figures::Absent { spec: DIFF_SPEC }
    } else {
        let candidate = skeleton_json(&sources[0])?;
        let reference = skeleton_json(&sources[1])?;
        Figures::Ratios(compare(&candidate, &reference, &options.pairs)?.into())
    };
    let comparison = match rigs {
        [Ok(new), Ok(old)] => changes(&old, &new)?,
        [Err(error), _] | [_, Err(error)] if has_model => return Err(error),
        // The ratios read JSON that no runtime would load.
        [Err(error), _] | [_, Err(error)] => Comparison {
            not_compared: vec![format!(
                "no change is listed, since a rig does not load: {error}"
            )],
            ..Comparison::default()
        },
    };
    Ok(DiffReport {
        figures,
        changes: comparison.changes,
        not_compared: comparison.not_compared,
    })
}

fn changes(old: &Rig, new: &Rig) -> Result<Comparison, Error> {
    let compare = |old_art, new_art| {
        let old = Compared {
            candidate: &old.candidate.alone(),
            art: old_art,
        };
        let later = Compared {
            candidate: &new.candidate.alone(),
            art: new_art,
        };
        old.compare(later, &new.pages)
    };
    let old_art = art_of(old);
    let new_art = art_of(new);
    compare(old_art.as_ref(), new_art.as_ref()).or_else(|unreadable| {
        let mut comparison = compare(None, None)?;
        comparison.not_compared = vec![format!("the art was not compared: {unreadable}")];
        Ok(comparison)
    })
}

fn art_of(rig: &Rig) -> Option<ShownArt> {
    let Candidate::Spine(skeleton) = &rig.candidate else {
        return None;
    };
    let skins = [None]
        .into_iter()
        .chain(skeleton.skins().into_iter().map(Some));
    ShownArt::find(skeleton, &Vec::from_iter(skins)).ok()
}

fn skeleton_json(source: &Source) -> Result<String, Error> {
    match source.find(None)? {
        (_, Some(inputs)) => Ok(rigfarm_rig::build(&inputs, &Default::default())?
            .skeleton()
            .to_owned()),
        (export, None) => Ok(read_as_4_3(&export.path)?),
    }
}
