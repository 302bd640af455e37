//! A structural comparison of two skeletons: one ratio a measure, and no overall score.

mod animations;
mod attachments;
mod constraints;
mod measure;
mod report;
mod tree;

use rigfarm_files::did_you_mean;
use serde_json::Value;

pub use measure::Measure;
pub use report::{Counts, DIFF_SPEC, Diff, Mean, Reported, Section};

use crate::document::{Document, Json};
use measure::Measures;

/// The most bones, slots or constraints a side may have. Comparing orders takes the product of the two counts.
const MAX_ROSTER: usize = 20_000;

/// Why two skeletons cannot be compared.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DiffError {
    /// One side is not a JSON object with `skeleton` or `bones`.
    #[error("the {side} is not skeleton JSON: {reason}")]
    NotASkeleton {
        /// `candidate` or `reference`.
        side: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// A pairing names an animation that its side lacks.
    #[error("the {side} has no animation {name:?}{hint}")]
    UnknownAnimation {
        /// `candidate` or `reference`.
        side: &'static str,
        /// The name given.
        name: String,
        /// Near spellings.
        hint: String,
    },
}

impl DiffError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotASkeleton { .. } => "diff-not-a-skeleton",
            Self::UnknownAnimation { .. } => "diff-unknown-animation",
        }
    }
}

/// Compares two texts of Spine 4.3 JSON. No atlas or image is needed.
///
/// `pairs` names a candidate animation and the reference animation it stands for, for the name-agnostic animation
/// measures. With none, the two sides' animations are paired if each has exactly one.
pub fn compare(
    candidate: &str,
    reference: &str,
    pairs: &[(String, String)],
) -> Result<Diff, DiffError> {
    let roots = [
        parse("candidate", candidate)?,
        parse("reference", reference)?,
    ];
    let sides = roots.each_ref().map(Document::new);
    let sides = sides.each_ref();
    let pairs = pair_animations(sides, pairs)?;
    let [candidate, reference] = sides.map(|side| Counts {
        bones: side.bones.all.len(),
        slots: side.slots.all.len(),
        skins: side.skins.all.len(),
        attachments: side.attachments.len(),
        constraints: side.constraints.len(),
        animations: side.animation_names().count(),
        events: side.root["events"].members().count(),
    });
    let sections = vec![
        tree::bones(sides),
        tree::slots(sides),
        attachments::section(sides),
        constraints::section(sides),
        animations::section(sides, &pairs),
        animations::events(sides),
    ];
    Ok(Diff {
        spec: DIFF_SPEC.to_owned(),
        skeleton: header(sides),
        sections,
        candidate,
        reference,
    })
}

/// The candidate, then the reference.
type Sides<'d, 'a> = [&'d Document<'a>; 2];

fn parse(side: &'static str, text: &str) -> Result<Value, DiffError> {
    let refuse = |reason: String| DiffError::NotASkeleton { side, reason };
    let root: Value = serde_json::from_str(text).map_err(|error| refuse(error.to_string()))?;
    if root.has("spec") || !(root["skeleton"].is_object() || root["bones"].is_array()) {
        return Err(refuse(
            "it must be an object with \"skeleton\" or \"bones\"; a spec has to be built first"
                .into(),
        ));
    }
    match ["bones", "slots", "constraints"]
        .into_iter()
        .find(|list| root[list].items().len() > MAX_ROSTER)
    {
        Some(list) => Err(refuse(format!(
            "it has {} {list}; the limit is {MAX_ROSTER}",
            root[list].items().len()
        ))),
        None => Ok(root),
    }
}

fn pair_animations<'a>(
    sides: Sides<'_, 'a>,
    given: &[(String, String)],
) -> Result<Vec<[&'a str; 2]>, DiffError> {
    let names = sides.map(|side| side.animation_names().collect::<Vec<_>>());
    if let ([], [ours], [theirs]) = (given, &names[0][..], &names[1][..]) {
        return Ok(vec![[ours, theirs]]);
    }
    let find = |side, known: &[&'a str], name: &str| {
        known
            .iter()
            .copied()
            .find(|&known| known == name)
            .ok_or_else(|| DiffError::UnknownAnimation {
                side,
                name: name.to_owned(),
                hint: did_you_mean(name, known.iter().copied()),
            })
    };
    given
        .iter()
        .map(|(ours, theirs)| {
            Ok([
                find("candidate", &names[0], ours)?,
                find("reference", &names[1], theirs)?,
            ])
        })
        .collect()
}

fn header(sides: Sides) -> Reported {
    let boxes = sides.map(|side| {
        let header = &side.root["skeleton"];
        (header.has("width") && header.has("height"))
            .then(|| ["x", "y", "width", "height"].map(|key| header[key].as_f64().unwrap_or(0.0)))
    });
    let mut measures = Measures::new("skeleton");
    measures.agree(
        "bounds_present",
        "the header has a box on both sides or on neither",
        boxes.map(|at| [((), at.is_some())]),
    );
    let numbers = boxes.map(|at| at.into_iter().flatten().enumerate());
    measures.agree(
        "bounds_box",
        "the box's x, y, width and height, exactly",
        numbers,
    );
    measures.reported()
}
