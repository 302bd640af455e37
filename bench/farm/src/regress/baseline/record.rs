//! What a baseline records of one rig.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_open::Playlist;
use rigfarm_render::{RenderError, Viewport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::version::Version;
use crate::digest::Digest;
use crate::error::ErrorRow;
use crate::regress::case::Case;
use crate::regress::legacy::frame_sets::{FRAMES_FOLDER, is_set_folder};
use crate::regress::plan::transition;

/// All that was accepted of one rig.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct AcceptedRig {
    /// Its path from the asset folder.
    pub rig: String,
    /// The version at which all that belongs to no animation was accepted; `null` if only pixels or errors were.
    pub version: Option<Digest>,
    /// That version, and any other that an entry was accepted at.
    pub versions: BTreeMap<Digest, Version>,
    /// The warnings of that version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<ErrorRow>,
    /// The errors that were accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<KnownError>,
    /// Its animations, in each skin.
    pub entries: Vec<Entry>,
}

/// An error that passes for as long as it stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct KnownError {
    /// The result's name.
    pub name: String,
    /// The error.
    pub error: ErrorRow,
    /// A hash of the rig's files, if it cannot be read and so has no version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Digest>,
}

/// One accepted animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Entry {
    /// What was drawn.
    #[serde(flatten)]
    pub case: Case,
    /// The version that it was accepted at. The file leaves out the rig's own, so that an accept changes few lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<Digest>,
    /// It comes from `rigfarm-baseline/1`, and has no version.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pixels_only: bool,
    /// For a transition, its crossfade in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mix: Option<f64>,
    /// What is doubtful about this animation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<ErrorRow>,
    /// The version of the raster rules that it was drawn by.
    pub rules: u32,
    /// Its frames; `null` if it draws nothing.
    pub drawn: Option<Drawn>,
}

/// The frames of an accepted animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Drawn {
    /// A hash of every pixel of every frame.
    pub digest: Digest,
    /// How many frames there are.
    pub frames: usize,
    /// The box that they show: x, y, width and height.
    #[serde(rename = "box")]
    pub bounds: [f64; 4],
    /// The slots that reach out of that box.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
    /// With `pixelsOnly`, the frame set, as a path from the baseline's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

impl Entry {
    pub fn viewport(&self) -> Result<Option<Viewport>, RenderError> {
        let of_box = |drawn: &Drawn| Viewport::of_box(drawn.bounds, self.case.size);
        self.drawn.as_ref().map(of_box).transpose()
    }

    /// Of all its frames.
    pub fn pixels(&self) -> Option<u64> {
        let area = self.viewport().ok()??.rect().area();
        Some((self.drawn.as_ref()?.frames as u64).saturating_mul(area as u64))
    }

    /// What was played.
    pub fn playlist(&self) -> Playlist {
        match (self.mix, &self.case.animation) {
            (Some(mix), Some(steps)) => transition(steps, mix),
            _ => Playlist::default(),
        }
    }

    pub fn folder(&self) -> Option<&str> {
        self.drawn.as_ref()?.folder.as_deref()
    }
}

pub(crate) fn bounds_of(viewport: Viewport) -> [f64; 4] {
    [viewport.x, viewport.y, viewport.width, viewport.height]
}

impl AcceptedRig {
    /// Gives each entry the rig's version, where the file leaves that out.
    pub(super) fn with_versions_filled_in(mut self) -> Self {
        for entry in self.entries.iter_mut().filter(|entry| !entry.pixels_only) {
            entry.version = entry.version.or(self.version);
        }
        self
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let is_listed = |id: Option<Digest>| id.is_some_and(|id| self.versions.contains_key(&id));
        if self.version.is_some() && !is_listed(self.version) {
            return Err(format!("{} lacks its version", self.rig));
        }
        if self
            .versions
            .iter()
            .any(|(id, version)| version.id() != *id)
        {
            return Err(format!("a version of {} is not as it was stored", self.rig));
        }
        let mut keys = BTreeSet::new();
        for entry in &self.entries {
            let problem = match (entry.viewport(), entry.folder()) {
                _ if !keys.insert(entry.case.key()) => "it is listed twice".to_owned(),
                _ if !entry.pixels_only && !is_listed(entry.version) => {
                    "it lacks its version".into()
                }
                (Err(error), _) => error.to_string(),
                (_, Some(folder)) if !is_set_folder(folder) => {
                    format!("its folder {folder:?} is not one of {FRAMES_FOLDER}/")
                }
                _ => continue,
            };
            return Err(format!("{}: {problem}", entry.case.name(&self.rig)));
        }
        Ok(())
    }

    /// What a known error's result is called, with the rig under this name.
    pub fn name_under(&self, rig: &str, known: &KnownError) -> String {
        format!("{rig}{}", known.name.strip_prefix(&self.rig).unwrap_or(""))
    }

    /// Sorts it, and drops the versions that nothing needs. `None` if nothing is left.
    pub fn tidied(mut self) -> Option<Self> {
        let of_entries = self.entries.iter().filter_map(|entry| entry.version);
        let needed = BTreeSet::from_iter(of_entries.chain(self.version));
        self.versions.retain(|id, _| needed.contains(id));
        self.entries.sort_by_cached_key(|entry| entry.case.key());
        self.errors.sort_by(|a, b| a.name.cmp(&b.name));
        (!self.entries.is_empty() || !self.errors.is_empty()).then_some(self)
    }

    pub(super) fn to_text(&self) -> String {
        let mut heading = self.clone();
        let mut lines = Vec::new();
        for mut entry in std::mem::take(&mut heading.entries) {
            entry.version = entry.version.filter(|id| Some(*id) != self.version);
            lines.push(serde_json::to_string(&entry).unwrap_or_default());
        }
        // `entries` is the last field, and is empty.
        let heading = serde_json::to_string(&heading).unwrap_or_default();
        let opening = heading.trim_end_matches([']', '}']);
        format!("{opening}\n{}\n]}}", lines.join(",\n"))
    }
}
