//! Comparing two rigs by their data.

use rigfarm_gate::diff::{Diff, compare};
use rigfarm_gate::read_as_4_3;

use crate::error::Error;
use crate::source::Source;

/// How two rigs are compared.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// Animations of the candidate and of the reference that go together, whatever their names.
    pub pairs: Vec<(String, String)>,
}

/// Compares the structure of two Spine rigs, one ratio a measure. Neither needs its art.
pub fn diff(
    candidate: impl Into<Source>,
    reference: impl Into<Source>,
    options: &DiffOptions,
) -> Result<Diff, Error> {
    let candidate = skeleton_json(&candidate.into())?;
    let reference = skeleton_json(&reference.into())?;
    Ok(compare(&candidate, &reference, &options.pairs)?)
}

fn skeleton_json(source: &Source) -> Result<String, Error> {
    match source.find(None)? {
        (_, Some(inputs)) => Ok(rigfarm_rig::build(&inputs, &Default::default())?
            .skeleton()
            .to_owned()),
        (export, None) => Ok(read_as_4_3(&export.path)?),
    }
}
