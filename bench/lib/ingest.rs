//! Turning a Spine export into specs.

use std::path::{Path, PathBuf};

use rigfarm_open::{Candidate, Finder};
use rigfarm_rig::{Findings, IngestOptions};

use crate::error::{Error, Fault};

/// How far specs give an export back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IngestReport {
    /// What the specs cannot say, had to guess, or spell differently.
    pub findings: Findings,
    /// The specs and the findings.
    pub written: Vec<PathBuf>,
}

impl IngestReport {
    /// Whether the specs draw what the export does.
    pub fn passed(&self) -> bool {
        !self.findings.is_blocked()
    }
}

/// Writes specs that build a Spine export. A spec that was edited since an earlier ingest wrote it is not replaced.
pub fn ingest(export: impl AsRef<Path>, options: &IngestOptions) -> Result<IngestReport, Error> {
    let rig = Finder::default().rig(export.as_ref())?;
    if rig.specs()?.is_some() {
        return Err(
            Error::usage("it is a rig spec already; `rigfarm build` compiles it")
                .in_file(&rig.path),
        );
    }
    if let Ok(Candidate::Gltf(..)) = rig.read() {
        let problem =
            "it is a glTF model, and specs describe Spine rigs; `rigfarm clip` builds 3D clips";
        return Err(Error::new(Fault::Usage, "spine-only", problem).in_file(&rig.path));
    }
    let ingested = rigfarm_rig::ingest(&rig.path, options)?;
    Ok(IngestReport {
        written: ingested.write()?,
        findings: ingested.findings,
    })
}
