//! The gate: named assertions on Spine data, and what each of them means.

use std::path::PathBuf;

use rigfarm_files::Fence;
use rigfarm_gate::{Input, Profile, Report, read_as_written};
use rigfarm_open::{GateArt, Options as Look};
use rigfarm_rig::{BuildError, Inputs};

use crate::error::{Error, Fault};
use crate::source::{Source, Specs};

/// How a rig is gated.
#[derive(Clone, Debug, Default)]
pub struct ValidateOptions {
    /// The rulebook.
    pub profile: Profile,
    /// Atlases or folders of loose images, in place of those that a search of the project finds.
    pub atlases: Vec<PathBuf>,
    /// The specs that an export was built from, to hold it to what they declare.
    pub built_from: Option<Specs>,
    /// The settings file, in place of the nearest `rigfarm.toml`.
    pub settings: Option<PathBuf>,
}

/// Runs the gate on a Spine export, even one that does not load, or on what specs compile to.
pub fn validate(rig: impl Into<Source>, options: &ValidateOptions) -> Result<Report, Error> {
    let (found, specs) = rig.into().find(options.settings.as_deref())?;
    if let Some(inputs) = specs {
        return gate_specs(&inputs, options.profile);
    }
    let skeleton = read_as_written(&found.path)?;
    let facts = options
        .built_from
        .as_ref()
        .map(|specs| rigfarm_rig::declarations(&specs.inputs()))
        .transpose()?;
    let look = Look {
        atlases: options.atlases.clone(),
        ..Look::default()
    };
    let candidate = found.read().ok();
    let art = GateArt::of(&found, candidate.as_ref(), &look, &Fence::default())?;
    Ok(rigfarm_gate::run(&Input {
        profile: options.profile,
        facts: facts.as_ref(),
        ..Input::new(&skeleton, &art.atlas, &art)
    }))
}

fn gate_specs(inputs: &Inputs, profile: Profile) -> Result<Report, Error> {
    match rigfarm_rig::build(
        inputs,
        &rigfarm_rig::Options {
            profile,
            ..Default::default()
        },
    ) {
        Ok(built) => Ok(built.report().clone()),
        Err(BuildError::Gate(report)) => Ok(*report),
        Err(error) => Err(error.into()),
    }
}

/// What a rule of the gate holds, why, and what to change. A rule goes by its name or its number, such as `A05`.
pub fn guide(rule: &str) -> Result<String, Error> {
    if rule == "sheet" {
        return Ok(rigfarm_clip::CHECKLIST.trim_end().to_owned());
    }
    rigfarm_gate::guide::entry(rule).map_err(|error| {
        Error::new(
            Fault::Usage,
            "unknown-rule",
            format!("{error} (`rigfarm guide` lists them)"),
        )
    })
}

/// A line for each rule.
pub fn guide_index() -> String {
    rigfarm_gate::guide::index()
}

/// Every rule, as a Markdown table.
pub fn guide_table() -> String {
    rigfarm_gate::guide::table()
}
