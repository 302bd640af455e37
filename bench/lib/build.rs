//! Compiling specs to Spine data.

use std::path::{Path, PathBuf};

use rigfarm_gate::{Profile, Report};
use rigfarm_rig::{BuildError, Placement};

use crate::error::Error;
use crate::source::Source;

/// How specs are built.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// The gate's rulebook.
    pub profile: Profile,
    /// Where the images go.
    pub placement: Placement,
}

/// The gate's verdict on a build. If it is red, nothing was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildReport {
    /// Every rule's verdict.
    pub gate: Report,
    /// What was built, but perhaps not as meant.
    pub warnings: Vec<String>,
    /// A block of text for each mesh that was generated or has depths.
    pub meshes: String,
    /// The skeleton, the atlas, and any pages.
    pub written: Vec<PathBuf>,
}

/// What specs compile to, as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Bones, slots, meshes and every key.
    pub text: String,
    /// What compiles, but perhaps not as meant.
    pub warnings: Vec<String>,
}

impl BuildReport {
    /// Whether the gate passed it.
    pub fn passed(&self) -> bool {
        self.gate.green
    }
}

/// Compiles specs to Spine 4.3 data, and writes that into `out` if the gate passes it.
pub fn build(
    specs: impl Into<Source>,
    out: impl AsRef<Path>,
    options: &BuildOptions,
) -> Result<BuildReport, Error> {
    let inputs = specs.into().into_specs()?.inputs();
    let options = rigfarm_rig::Options {
        profile: options.profile,
        out: Some(out.as_ref().to_owned()),
        placement: options.placement,
    };
    match rigfarm_rig::build(&inputs, &options) {
        Ok(built) => Ok(BuildReport {
            written: built.write()?,
            gate: built.report().clone(),
            warnings: built.warnings().iter().map(ToString::to_string).collect(),
            meshes: built.mesh_summary().to_owned(),
        }),
        Err(BuildError::Gate(gate)) => Ok(BuildReport {
            gate: *gate,
            warnings: Vec::new(),
            meshes: String::new(),
            written: Vec::new(),
        }),
        Err(error) => Err(error.into()),
    }
}

/// Says what specs compile to, and writes nothing.
pub fn explain(specs: impl Into<Source>) -> Result<Explanation, Error> {
    let explained = rigfarm_rig::explain(&specs.into().into_specs()?.inputs())?;
    let warnings = explained.warnings.iter().map(ToString::to_string).collect();
    Ok(Explanation {
        text: explained.text,
        warnings,
    })
}
