//! What a folder of rigs holds: format `rigfarm-project/1`.

use std::fmt;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::candidate::Candidate;
use crate::error::OpenError;
use crate::file::Role;
use crate::find::{PassedOver, Project};
use crate::found::FoundRig;
use crate::gltf::ModelRig;
use crate::inventory::{Depth, Diagnostic};
use crate::names::folder_of;
use crate::options::Options;

/// The rigs of a folder, the art that each is drawn from, and what was passed over. No image is decoded.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectInventory {
    /// Always `rigfarm-project/1`.
    spec: &'static str,
    /// In order of path.
    pub rigs: Vec<RigFacts>,
    /// What looked like a rig or an atlas, and is none of those or of their art.
    pub passed_over: Vec<PassedOver>,
}

/// One rig of a folder.
#[derive(Debug, Default, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RigFacts {
    /// Its path from the folder.
    pub path: String,
    /// `spine`, `specs` or `gltf`; `null` if it cannot be read.
    pub kind: Option<&'static str>,
    /// The Spine version that it declares.
    pub version: Option<String>,
    /// Whether it can be drawn: no diagnostic is an error.
    pub drawable: bool,
    /// The names of its animations.
    pub animations: Vec<String>,
    /// The names of its skins, without `default`.
    pub skins: Vec<String>,
    /// The model that a file of clips plays on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The atlases that it is drawn from, by their paths from the folder.
    pub atlases: Vec<String>,
    /// How many pages, loose images or buffers it is drawn from, apart from its own file.
    pub images: usize,
    /// What is wrong with it, or doubtful.
    diagnostics: Vec<Diagnostic>,
}

impl Project {
    /// Reads every rig, and finds its art.
    pub fn inventory(&self, options: &Options) -> ProjectInventory {
        ProjectInventory {
            spec: "rigfarm-project/1",
            rigs: self
                .rigs
                .par_iter()
                .map(|rig| self.facts_of(rig, options))
                .collect(),
            passed_over: self.passed_over(options),
        }
    }

    fn facts_of(&self, rig: &FoundRig, options: &Options) -> RigFacts {
        let facts = self
            .read_facts(rig, options)
            .unwrap_or_else(|error| RigFacts {
                diagnostics: vec![Diagnostic::error(&error, folder_of(&rig.path))],
                ..RigFacts::default()
            });
        RigFacts {
            path: self.name_of(&rig.path),
            ..facts
        }
    }

    fn read_facts(&self, found: &FoundRig, options: &Options) -> Result<RigFacts, OpenError> {
        let candidate = found.read()?;
        let rig = match &candidate {
            Candidate::Spine(rig) => rig,
            Candidate::Gltf(rig) => return Ok(self.model_facts(rig)),
        };
        let (inventory, files) =
            rig.inspect(&found.complete(options, &candidate)?, Depth::Headers)?;
        let is_export = rig.specs().is_none();
        let atlases = files
            .iter()
            .filter(|file| file.role == Role::Atlas && is_export);
        Ok(RigFacts {
            path: String::new(),
            kind: Some(if is_export { "spine" } else { "specs" }),
            version: Some(inventory.version),
            drawable: inventory.drawable,
            animations: rig
                .data()
                .animations
                .iter()
                .map(|one| one.name.clone())
                .collect(),
            skins: rig.skins(),
            body: None,
            atlases: atlases.map(|file| self.name_of(&file.path)).collect(),
            images: files.iter().filter(|file| file.role == Role::Art).count(),
            diagnostics: inventory.diagnostics,
        })
    }

    fn model_facts(&self, rig: &ModelRig) -> RigFacts {
        let model = rig.model();
        let animations = model.animations().iter();
        let warnings = rig.warnings(model).into_iter();
        RigFacts {
            kind: Some("gltf"),
            drawable: true,
            animations: animations.map(|one| one.name.clone()).collect(),
            body: rig.body.as_ref().map(|body| self.name_of(&body.file.path)),
            images: rig.own.model.external_files().len(),
            diagnostics: warnings.map(Diagnostic::warning).collect(),
            ..RigFacts::default()
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for RigFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match (self.kind, &self.version) {
            (None, _) => return f.write_str("cannot be read"),
            (Some("spine"), Some(version)) => format!("Spine {version}"),
            (Some("gltf"), _) => "glTF".to_owned(),
            (Some(other), _) => other.to_owned(),
        };
        write!(f, "{kind}, {}", counted(self.animations.len(), "animation"))?;
        if !self.skins.is_empty() {
            write!(f, ", {}", counted(self.skins.len(), "skin"))?;
        }
        if let Some(body) = &self.body {
            write!(f, "; plays on {body}")?;
        }
        match (&self.atlases[..], self.images) {
            ([], 0) => Ok(()),
            ([], images) => write!(f, "; {}", counted(images, "loose file")),
            (atlases, _) => write!(f, "; art in {}", atlases.join(", ")),
        }
    }
}

impl fmt::Display for ProjectInventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .rigs
            .iter()
            .map(|rig| rig.path.chars().count())
            .max()
            .unwrap_or(0)
            .min(60);
        for rig in &self.rigs {
            writeln!(f, "{:width$}  {rig}", rig.path)?;
            rig.diagnostics
                .iter()
                .try_for_each(|diagnostic| writeln!(f, "  {diagnostic}"))?;
        }
        for PassedOver { path, reason } in &self.passed_over {
            writeln!(f, "passed over {path}: {reason}")?;
        }
        let drawable = self.rigs.iter().filter(|rig| rig.drawable).count();
        writeln!(
            f,
            "{}, of which {drawable} can be drawn; {} passed over",
            counted(self.rigs.len(), "rig"),
            counted(self.passed_over.len(), "file")
        )
    }
}
