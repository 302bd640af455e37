//! From a Spine export back to specs that build it.

mod findings;
mod motion;
mod rig;

use std::path::{Path, PathBuf};

pub use findings::{Finding, FindingKind, Findings};
use rigfarm_files::{FileError, OutputFolder, decode_text, read_bytes};
use rigfarm_gate::StageBounds;
use rigfarm_spine::{Named, SkeletonData, Version};
use serde_json::{Map, Value};

use crate::art::Library;
use crate::build::Draft;
use crate::emit::{Object, spec_text};
use crate::load::{Sources, beside, way_between};
use crate::read::Source;
use crate::{BuildError, Options};

const RIG_FILE: &str = "rig.json";
const MOTION_FILE: &str = "motion.json";
const FINDINGS_FILE: &str = "findings.json";

/// How to ingest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IngestOptions {
    /// The folder that paths in the specs start from, and that [`Ingested::write`] fills.
    pub out: PathBuf,
    /// The rig's name. Default: the export's file name.
    pub name: Option<String>,
    /// Whether attachments only state their sizes, for a build from an atlas, rather than name loose images too.
    pub sizes_only: bool,
    /// Where the loose images are. Default: the folder that the export names, if it is there.
    pub images: Option<PathBuf>,
    /// The stage. Default: the export's bounds.
    pub stage: Option<StageBounds>,
    /// The slot whose bounding box is the stage.
    pub stage_box: Option<String>,
}

/// Specs for an export, and how far they give it back.
#[derive(Clone, Debug)]
pub struct Ingested {
    out: PathBuf,
    /// `rigc-rig/1` text.
    pub rig: String,
    /// `rigc-motion/1` text.
    pub motion: String,
    /// What the specs cannot say, had to guess, or spell differently.
    pub findings: Findings,
}

impl Ingested {
    /// Writes `rig.json`, `motion.json` and `findings.json` together, and returns their paths. A spec that was
    /// edited since an earlier ingest wrote it is not replaced.
    pub fn write(&self) -> Result<Vec<PathBuf>, FileError> {
        let findings = spec_text(&serde_json::to_value(&self.findings).unwrap_or_default());
        let files = [
            (RIG_FILE, &self.rig),
            (MOTION_FILE, &self.motion),
            (FINDINGS_FILE, &findings),
        ];
        let folder =
            OutputFolder::begin(&self.out, "ingest")?.with_editable(|name| name != FINDINGS_FILE);
        files
            .iter()
            .try_for_each(|(name, text)| folder.write(name, text.as_bytes()))?;
        folder.commit(FINDINGS_FILE)?;
        Ok(files.iter().map(|(name, _)| self.out.join(name)).collect())
    }
}

/// Turns a Spine 4.3 JSON export into specs. They are then compiled and gated with stand-in art, and whatever that
/// refuses is a [`FindingKind::Block`].
pub fn ingest(path: &Path, options: &IngestOptions) -> Result<Ingested, BuildError> {
    let bytes = read_bytes(path)?;
    let data = SkeletonData::from_bytes(&bytes, &path.display().to_string())?;
    let json = decode_text(&bytes).and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let json = json.ok_or_else(|| BuildError::NotJson(path.to_owned()))?;
    let mut findings = Findings::default();
    if data.version != Version::V4_3 {
        let message = format!(
            "it is from Spine {}, and specs describe 4.3; export it again from 4.3",
            data.version.name()
        );
        findings.block("skeleton.spine", message);
    }
    let stem = path.file_name().unwrap_or_default().to_string_lossy();
    let name = options
        .name
        .as_deref()
        .or(stem.split('.').find(|part| !part.is_empty()))
        .unwrap_or("skeleton");
    let stated = json["skeleton"]["images"]
        .as_str()
        .map(|folder| beside(path, folder))
        .filter(|folder| folder.is_dir());
    let images = options
        .images
        .clone()
        .or(stated.filter(|_| !options.sizes_only));
    let images = images
        .map(|folder| way_between(&options.out, &folder))
        .filter(|way| !way.is_empty());

    let mut export = Export {
        json: &json,
        findings,
        idle_physics: Vec::new(),
    };
    let rig = spec_text(&rig::convert(&mut export, name, images, options)?.into());
    let motion = spec_text(&motion::convert(&mut export, name).into());
    let mut findings = export.findings;
    if !findings.is_blocked() {
        let source = |name: &str, text: &String| Source {
            path: name.into(),
            text: text.clone(),
        };
        let draft = Draft::new(
            &Sources::new(
                source(RIG_FILE, &rig),
                Some(source(MOTION_FILE, &motion)),
                None,
            ),
            None,
            Library::assumed(),
        );
        if let Err(error) = draft.and_then(|draft| draft.gate(&Options::default())) {
            findings.block_on(&error);
        }
    }
    Ok(Ingested {
        out: options.out.clone(),
        rig,
        motion,
        findings,
    })
}

/// The export being converted.
struct Export<'a> {
    json: &'a Value,
    findings: Findings,
    /// Physics constraints that drive nothing, and are left out.
    idle_physics: Vec<&'a str>,
}

impl Export<'_> {
    /// The members that a spec also has. Any other is reported, unless it is `handled` by the caller.
    fn keep(&mut self, object: &Value, place: &str, known: &[&str], handled: &[&str]) -> Object {
        let mut kept = Map::new();
        for (key, value) in
            members(object).filter(|(key, value)| !value.is_null() && !handled.contains(key))
        {
            if known.contains(&key) {
                kept.insert(key.into(), value.clone());
            } else {
                self.findings.loss(
                    place,
                    format!("{key:?} is left out; it has no effect on a pose"),
                );
            }
        }
        Object(kept)
    }

    /// The placeholder that a slot or key names, if any skin has it. One that none has shows nothing.
    fn placeholder<'v>(&mut self, place: &str, slot: &str, name: &'v Value) -> Option<&'v str> {
        let name = name.as_str()?;
        let held = items(&self.json["skins"])
            .iter()
            .any(|skin| skin["attachments"][slot].get(name).is_some());
        if !held {
            self.findings.loss(
                place,
                format!("no skin has the attachment {name:?}, so it is written as null"),
            );
        }
        held.then_some(name)
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number_or(value: &Value, default: f64) -> f64 {
    value.as_f64().unwrap_or(default)
}
