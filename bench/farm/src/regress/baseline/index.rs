//! `baseline.json`: which version of each rig every result was accepted at.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use rigfarm_files::{FileError, read_text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::first_index::FirstIndex;
use super::packed::PackedRig;
use super::record::AcceptedRig;
use super::store::{FileName, holds_files};
use crate::error::FarmError;
use crate::regress::legacy::frame_sets::FRAMES_FOLDER;

pub(crate) const INDEX_FILE: &str = "baseline.json";
const SPEC_START: &str = "rigfarm-baseline/";
const FIRST_SPEC: &str = "rigfarm-baseline/1";

spec_tag!(BaselineSpec, "rigfarm-baseline/2");

/// `baseline.json`: the accepted rigs, and the digests of their frames.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub(crate) struct Index {
    /// The format.
    spec: BaselineSpec,
    /// Sorted by path.
    #[schemars(with = "Vec<AcceptedRig>")]
    pub rigs: Vec<PackedRig>,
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
    pub fn new(rigs: Vec<PackedRig>) -> Self {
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
        let index = if spec_of(text).as_deref() == Some(FIRST_SPEC) {
            let first: FirstIndex =
                serde_json::from_str(text).map_err(|error| error.to_string())?;
            Self::new(
                first
                    .records()
                    .map(PackedRig::try_from)
                    .collect::<Result<_, _>>()?,
            )
        } else {
            serde_json::from_str(text).map_err(|error| error.to_string())?
        };
        let mut names = BTreeSet::new();
        match index.rigs.iter().find(|rig| !names.insert(&rig.rig)) {
            Some(rig) => Err(format!("{} is listed twice", rig.rig)),
            None => Ok(index),
        }
    }

    /// A line for each rig and each entry, so that version control shows and merges changes by animation.
    pub fn write(&self, to: &mut impl Write) -> io::Result<()> {
        write!(
            to,
            "{{\"spec\": {}, \"rigs\": [",
            serde_json::json!(self.spec)
        )?;
        for (at, rig) in self.rigs.iter().enumerate() {
            write!(to, "{}\n{}", if at == 0 { "" } else { "," }, rig.text()?)?;
        }
        writeln!(to, "\n]}}")
    }

    pub fn files(&self) -> impl Iterator<Item = FileName> {
        self.rigs.iter().flat_map(|rig| rig.files.iter().copied())
    }

    /// The frame sets that are left from `rigfarm-baseline/1`.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.rigs
            .iter()
            .flat_map(|rig| &rig.folders)
            .map(String::as_str)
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
        let entry = &index.rigs[1].unpack().unwrap().entries[0];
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
