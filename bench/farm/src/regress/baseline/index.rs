//! `baseline.json`: which version of each rig every result was accepted at.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use rigfarm_files::{FileError, read_text};
use rigfarm_open::Playlist;
use rigfarm_render::{RenderError, Viewport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::first_index::FirstIndex;
use super::store::{FileName, holds_files};
use super::version::Version;
use crate::digest::Digest;
use crate::error::{ErrorRow, FarmError};
use crate::regress::case::Case;
use crate::regress::legacy::frame_sets::{FRAMES_FOLDER, is_set_folder};
use crate::regress::plan::transition;

pub(crate) const INDEX_FILE: &str = "baseline.json";
const SPEC_START: &str = "rigfarm-baseline/";
const FIRST_SPEC: &str = "rigfarm-baseline/1";

spec_tag!(BaselineSpec, "rigfarm-baseline/2");

/// `baseline.json`: the accepted rigs, and the digests of their frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Index {
    /// The format.
    spec: BaselineSpec,
    /// Sorted by path.
    pub rigs: Vec<AcceptedRig>,
}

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

/// What a folder holds by way of an index.
pub(crate) enum Reading {
    Absent,
    /// There are stored files, and no index of them.
    Lost,
    Whole(Index),
    /// rigfarm wrote it, and this is what is now wrong with it.
    Damaged(String),
    /// Another program's file, or a later release's, which must not be replaced.
    Foreign(String),
}

impl Index {
    pub fn new(rigs: Vec<AcceptedRig>) -> Self {
        Self {
            spec: BaselineSpec::Current,
            rigs,
        }
    }

    pub fn read(root: &Path) -> Result<Reading, FarmError> {
        let path = root.join(INDEX_FILE);
        if root.is_file() {
            let problem = "a baseline is a folder, and this is a file";
            return Err(FarmError::Baseline(root.to_owned(), problem.into()));
        } else if path.symlink_metadata().is_err() {
            return Ok(match holds_files(root) {
                true => Reading::Lost,
                false => Reading::Absent,
            });
        }
        let text = match read_text(&path) {
            Err(FileError::NotText(_)) => String::new(),
            text => text?,
        };
        let problem = match Self::parse(&text) {
            Ok(index) => return Ok(Reading::Whole(index)),
            Err(problem) => problem,
        };
        let spec = spec_of(&text);
        let is_later = |spec: &str| {
            let number = spec.strip_prefix(SPEC_START);
            number.is_some_and(|number| number.parse::<u32>().is_ok_and(|number| number > 2))
        };
        let has_store = holds_files(root) || root.join(FRAMES_FOLDER).is_dir();
        Ok(match spec {
            Some(spec) if is_later(&spec) => {
                Reading::Foreign(format!("it is {spec}, which a later rigfarm wrote"))
            }
            _ if text.contains(SPEC_START) || has_store => Reading::Damaged(problem),
            _ => Reading::Foreign(format!("it is not rigfarm's: {problem}")),
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let index = match spec_of(text).as_deref() {
            Some(FIRST_SPEC) => serde_json::from_str::<FirstIndex>(text).map(Self::from),
            _ => serde_json::from_str(text),
        };
        let mut index = index.map_err(|error| error.to_string())?;
        let mut names = BTreeSet::new();
        for rig in &mut index.rigs {
            if !names.insert(rig.rig.clone()) {
                return Err(format!("{} is listed twice", rig.rig));
            }
            for entry in rig.entries.iter_mut().filter(|entry| !entry.pixels_only) {
                entry.version = entry.version.or(rig.version);
            }
            rig.entries.shrink_to_fit();
            rig.validate()?;
        }
        Ok(index)
    }

    /// A line for each rig and each entry, so that version control shows and merges changes by animation.
    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        write!(
            to,
            "{{\"spec\": {}, \"rigs\": [",
            serde_json::json!(self.spec)
        )?;
        for (at, rig) in self.rigs.iter().enumerate() {
            write!(to, "{}\n{}", if at == 0 { "" } else { "," }, rig.to_text())?;
        }
        writeln!(to, "\n]}}")
    }

    pub fn files(&self) -> impl Iterator<Item = FileName> {
        let versions = self.rigs.iter().flat_map(|rig| rig.versions.values());
        versions.flat_map(Version::files)
    }

    /// The frame sets that are left from `rigfarm-baseline/1`.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let entries = self.rigs.iter().flat_map(|rig| &rig.entries);
        entries.filter_map(Entry::folder)
    }
}

impl AcceptedRig {
    fn validate(&self) -> Result<(), String> {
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
        self.entries.shrink_to_fit();
        self.entries.sort_by_cached_key(|entry| entry.case.key());
        self.errors.sort_by(|a, b| a.name.cmp(&b.name));
        (!self.entries.is_empty() || !self.errors.is_empty()).then_some(self)
    }

    fn to_text(&self) -> String {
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

fn spec_of(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Tagged {
        spec: String,
    }
    Some(serde_json::from_str::<Tagged>(text).ok()?.spec)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first release writes it.
    const FIRST: &str = r#"{"spec": "rigfarm-baseline/1", "rasterRules": 1, "entries": [
{"case":{"rig":"a/hero.json","skin":null,"animation":"walk","fps":12.0,"size":256},"drawn":null},
{"case":{"rig":"b.glb","skin":null,"animation":null,"fps":30.0,"size":64,"view":{"yaw":90.0,"pitch":0.0}},"drawn":{"digest":"00112233445566778899aabbccddeeff","frames":1,"viewport":{"x":-1.5,"y":0.0,"width":4.0,"height":2.0,"scale":16.0,"pixelWidth":64,"pixelHeight":32},"outside":["tail"],"folder":"frames/b.glb/default/setup.0123456789ab"}}
]}
"#;

    fn text_of(index: &Index) -> String {
        let mut bytes = Vec::new();
        index.write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn an_index_of_version_1_opens_whole_and_survives_being_written_as_version_2() {
        let index = Index::parse(FIRST).unwrap();
        let entry = &index.rigs[1].entries[0];
        assert_eq!(
            entry.case.name("b.glb"),
            "b.glb:default:setup@30fps@64px@side"
        );
        let viewport = entry.viewport().unwrap().unwrap();
        assert_eq!(
            (viewport.x, viewport.scale, viewport.pixel_height),
            (-1.5, 16.0, 32)
        );
        assert_eq!(entry.drawn.as_ref().unwrap().outside, ["tail"]);
        assert_eq!(Index::parse(&text_of(&index)).unwrap(), index);
    }

    #[test]
    fn a_damaged_index_is_refused() {
        assert!((0..FIRST.trim_end().len()).all(|end| Index::parse(&FIRST[..end]).is_err()));
        let first = FIRST.lines().nth(1).unwrap();
        let second = text_of(&Index::parse(FIRST).unwrap());
        for (text, from, to, expected) in [
            (FIRST, "baseline/1", "baseline/3", "rigfarm-baseline/2"),
            (FIRST, "frames/b.glb", "frames/..", "not one of frames/"),
            (FIRST, "\"size\":64", "\"size\":9000", "1 to 8192"),
            (FIRST, "00112233", "", "32 hexadecimal digits"),
            (FIRST, first, &*first.repeat(2), "listed twice"),
            (&second, "\"pixelsOnly\":true,", "", "lacks its version"),
        ] {
            let problem = Index::parse(&text.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
