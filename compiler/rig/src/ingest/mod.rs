//! From a Spine export back to specs that build it.

mod findings;
mod json;
mod merge;
mod motion;
mod replay;
mod revise;
mod rig;
mod stretch;
mod tidy;

use std::path::{Path, PathBuf};

pub use findings::{Finding, FindingKind, Findings};
pub use revise::{Revised, Revision, lost_in_translation, revise};
use rigfarm_files::{FileError, OutputFolder, decode_text, read_bytes};
use rigfarm_gate::StageBounds;
use rigfarm_spine::{Format, Named, SkeletonData, Version};
use serde_json::{Map, Value};

use self::json::{items, members};
use crate::art::Library;
use crate::build::{Draft, SKELETON_FILE};
use crate::emit::{Object, shortest, spec_text};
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

/// Turns a Spine export of any version, JSON or binary, into specs. They are then compiled and gated with stand-in art,
/// and played beside the export. Whatever is refused, or drawn differently, is a [`FindingKind::Block`].
pub fn ingest(path: &Path, options: &IngestOptions) -> Result<Ingested, BuildError> {
    let bytes = read_bytes(path)?;
    let data = SkeletonData::from_bytes(&bytes, &path.display().to_string())?;
    let mut findings = Findings::default();
    let mut json = as_4_3(&bytes, &data, &mut findings);
    tidy::tidy(&mut json, &mut findings);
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
    };
    let rig = spec_text(&rig::convert(&mut export, name, images, options)?.into());
    let motion = spec_text(&motion::convert(&mut export, name).into());
    let mut findings = export.findings;
    match build_with_stand_ins(&rig, &motion) {
        Ok(built) => replay::compare(data, built, &mut findings),
        Err(error) => findings.block_on(&error),
    }
    Ok(Ingested {
        out: options.out.clone(),
        rig,
        motion,
        findings,
    })
}

/// 4.3 JSON as it is written, and any other export as its translation.
fn as_4_3(bytes: &[u8], data: &SkeletonData, findings: &mut Findings) -> Value {
    if (data.version, data.format) == (Version::V4_3, Format::Json)
        && let Some(json) = decode_text(bytes).and_then(|text| serde_json::from_str(&text).ok())
    {
        return json;
    }
    findings.loss(
        "the file",
        format!(
            "it is translated from Spine {} {} to 4.3, without the editor's colours and icons",
            data.version.name(),
            data.format.name()
        ),
    );
    let mut json = data.to_json();
    shorten_numbers(&mut json);
    json
}

/// Spells each fraction as the shortest decimal of its f32, so that a binary file's 0.1 does not read 0.10000000149.
fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Object(members) => members.values_mut().for_each(shorten_numbers),
        _ if value.is_f64() => *value = value.as_f64().map(shortest).into(),
        _ => {}
    }
}

/// What the specs compile to, if the gate passes it.
fn build_with_stand_ins(rig: &str, motion: &str) -> Result<SkeletonData, BuildError> {
    let source = |name: &str, text: &str| Source {
        path: name.into(),
        text: text.to_owned(),
    };
    let sources = Sources::new(
        source(RIG_FILE, rig),
        Some(source(MOTION_FILE, motion)),
        None,
    );
    let built = Draft::new(&sources, None, Library::assumed())?.gate(&Options::default())?;
    Ok(SkeletonData::from_json(built.skeleton(), SKELETON_FILE)?)
}

/// The export being converted.
struct Export<'a> {
    json: &'a Value,
    findings: Findings,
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
