//! `ladder.toml`: the rungs of a ladder, and where their files are.

use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, did_you_mean, portable_name, read_text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::FarmError;

/// The `spec` tag of a ladder's description.
pub const LADDER_SPEC: &str = "rigfarm-ladder/1";

/// The content of a `ladder.toml`. Its paths start from that file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// `rigfarm-ladder/1`.
    pub spec: String,
    /// What reports call the ladder.
    pub name: String,
    /// From the easiest.
    #[serde(rename = "rung")]
    pub rungs: Vec<Rung>,
}

/// One task: reproduce these frames from this art. It needs a `skeleton`, whole `frames`, or both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rung {
    /// Also the name of its folder in an export, and of the attempt at it.
    pub name: String,
    /// The features that it brings in.
    pub brings: Option<String>,
    /// The text that an author is given.
    pub brief: Option<PathBuf>,
    /// The folder of images that an author is given, or one file.
    pub art: Option<PathBuf>,
    /// The answer.
    pub skeleton: Option<Source>,
    /// The answer's atlas, if it is not the evident one.
    pub atlas: Option<PathBuf>,
    /// The skin that the answer and every attempt wear.
    pub skin: Option<String>,
    /// A frame set, or its `frames.json` with digests from which the frames are redrawn and verified.
    pub frames: Option<PathBuf>,
    /// Frames a second when there is no `frames.json` yet. Default 12.
    pub fps: Option<f64>,
    /// Pixels on a frame's longer side when there is no `frames.json` yet. Default 256.
    pub max: Option<u32>,
    /// Where a 3D model is seen from, as for `render --view`, when there is no `frames.json` yet. Default `front`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<String>,
    /// Whether recording stores every frame, and not only the sheets and digests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_frames: bool,
    /// An attempt that must pass.
    pub faithful: Option<Source>,
    /// An attempt that must fail.
    pub flawed: Option<Source>,
    /// What is wrong with `flawed`.
    pub flaw: Option<String>,
}

/// Where a rig is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a path, or a table with the paths `rig` and `motion`"
)]
pub enum Source {
    /// Any candidate, or a folder that holds `rig.json` and `motion.json`.
    Path(PathBuf),
    /// A pair of specs.
    Specs {
        /// The rig spec.
        rig: PathBuf,
        /// The motion spec.
        motion: PathBuf,
    },
}

impl Source {
    /// The path that stands for it in a report.
    pub fn label(&self) -> String {
        let (Self::Path(path) | Self::Specs { rig: path, .. }) = self;
        path.display().to_string()
    }
}

/// A description, and the folder that its paths start from.
#[derive(Debug)]
pub struct Ladder {
    /// The rungs.
    pub description: Description,
    pub(super) folder: PathBuf,
    /// Holds the files of the built-in ladder.
    unpacked: Option<TempDir>,
}

impl Ladder {
    /// Reads a `ladder.toml`, or the one in a folder.
    pub fn read(path: &Path) -> Result<Self, FarmError> {
        let path = if path.is_dir() {
            path.join(rigfarm_reference::DESCRIPTION)
        } else {
            path.to_owned()
        };
        let description = parse(&read_text(&path)?)
            .map_err(|problem| FarmError::Config(path.clone(), problem))?;
        Ok(Self {
            description,
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            unpacked: None,
        })
    }

    /// rigfarm's own ladder, unpacked into a temporary folder.
    pub fn built_in() -> Result<Self, FarmError> {
        let unwritable = |error| FileError::Unwritable(std::env::temp_dir(), error);
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let ladder = Self::read(&rigfarm_reference::unpack(folder.path()).map_err(unwritable)?)?;
        Ok(Self {
            unpacked: Some(folder),
            ..ladder
        })
    }

    /// The rung with this name; failing that, the only one whose name has it before or after a dash, as `3-orbit` has
    /// `3` and `orbit`.
    pub fn rung(&self, name: &str) -> Result<&Rung, FarmError> {
        let rungs = &self.description.rungs;
        let is_short_for = |rung: &&Rung| {
            rung.name
                .split_once('-')
                .is_some_and(|(head, tail)| head == name || tail == name)
        };
        match (
            rungs.iter().find(|rung| rung.name == name),
            &Vec::from_iter(rungs.iter().filter(is_short_for))[..],
        ) {
            (Some(rung), _) | (None, &[rung]) => Ok(rung),
            _ => {
                let names = Vec::from_iter(rungs.iter().map(|rung| rung.name.as_str()));
                let hint = did_you_mean(name, names.iter().copied());
                Err(FarmError::Request(format!(
                    "there is no rung {name:?} among {}{hint}",
                    names.join(", ")
                )))
            }
        }
    }

    /// The rungs named, or all of them if none is.
    pub fn select(&self, names: &[String]) -> Result<Vec<&Rung>, FarmError> {
        let named = names
            .iter()
            .map(|name| self.rung(name))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(self
            .description
            .rungs
            .iter()
            .filter(|rung| names.is_empty() || named.contains(rung))
            .collect())
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.unpacked.is_some()
    }
}

fn parse(text: &str) -> Result<Description, String> {
    let table: toml::Table = toml::from_str(text).map_err(|error| error.to_string())?;
    let spec = table.get("spec").and_then(toml::Value::as_str);
    if spec != Some(LADDER_SPEC) {
        return Err(format!(
            "spec is {:?}; only {LADDER_SPEC:?} is read",
            spec.unwrap_or_default()
        ));
    }
    let description: Description = toml::from_str(text).map_err(|error| error.to_string())?;
    if description.rungs.is_empty() {
        return Err("it has no [[rung]]".to_owned());
    }
    let mut taken = Vec::new();
    for Rung {
        name,
        skeleton,
        frames,
        ..
    } in &description.rungs
    {
        if portable_name(name, &taken) != *name {
            return Err(format!(
                "rung {name:?}: a name must be a plain file name, and differ from the others"
            ));
        }
        if skeleton.is_none() && frames.is_none() {
            return Err(format!("rung {name:?} needs a skeleton or frames"));
        }
        taken.push(name.clone());
    }
    Ok(description)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first version of the format is written. Every later version must read it.
    const STORED: &str = r#"
        spec = "rigfarm-ladder/1"
        name = "mine"
        [[rung]]
        name = "hop"
        skeleton = { rig = "hop.rig.json", motion = "hop.motion.json" }
        fps = 24
        keep-frames = true
        [[rung]]
        name = "run"
        frames = "run/frames"
        flawed = "run/bad.skel"
    "#;

    #[test]
    fn a_stored_description_is_read_and_written_back() {
        let description = parse(STORED).unwrap();
        assert_eq!(description.rungs[0].fps, Some(24.0));
        assert_eq!(
            description.rungs[1].flawed,
            Some(Source::Path("run/bad.skel".into()))
        );
        assert_eq!(
            parse(&toml::to_string(&description).unwrap()),
            Ok(description)
        );
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (from, to, expected) in [
            ("ladder/1", "ladder/2", "only \"rigfarm-ladder/1\""),
            ("fps", "fsp", "line 7"),
            ("motion =", "moves =", "`rig` and `motion`"),
            ("\"run\"", "\"../run\"", "plain file name"),
            ("\"run\"", "\"HOP\"", "differ from the others"),
            ("frames = \"run/frames\"", "", "needs a skeleton or frames"),
        ] {
            let problem = parse(&STORED.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
