//! What the gate is given to judge.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::SpecFacts;

/// One candidate for [`run`](crate::run).
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The skeleton JSON and the atlas, as they are or would be on disk.
    pub emitted: Emitted<'a>,
    /// The images that the atlas names.
    pub pages: &'a dyn Pages,
    /// Which rules apply.
    pub profile: Profile,
    /// What the specs declared, if the data was compiled from specs.
    pub facts: Option<&'a SpecFacts>,
    /// The output of a second, independent compile of the same inputs, for A18.
    pub second_compile: Option<Emitted<'a>>,
}

impl<'a> Input<'a> {
    /// Data with no specs behind it, under the default profile.
    pub fn new(skeleton: &'a str, atlas: &'a str, pages: &'a dyn Pages) -> Self {
        Self {
            emitted: Emitted { skeleton, atlas },
            pages,
            profile: Profile::Spine,
            facts: None,
            second_compile: None,
        }
    }
}

/// The two texts of a Spine export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Emitted<'a> {
    /// Skeleton JSON.
    pub skeleton: &'a str,
    /// The text atlas; empty if there is no art.
    pub atlas: &'a str,
}

/// A source of page images.
pub trait Pages {
    /// The bytes of the image file that the atlas calls `name`, or where it was looked for and why it is not there.
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String>;
}

/// Image files in memory, by their name in the atlas.
impl<B: AsRef<[u8]>> Pages for BTreeMap<String, B> {
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        self.get(name)
            .map(|bytes| bytes.as_ref().into())
            .ok_or_else(|| "the build holds no such image".to_owned())
    }
}

/// Image files on disk, relative to the atlas's folder.
#[derive(Clone, Debug)]
pub struct PageFolder(pub PathBuf);

impl Pages for PageFolder {
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        let path = self.0.join(name.replace('\\', "/"));
        rigfarm_files::read_bytes(&path)
            .map(Cow::Owned)
            .map_err(|error| error.to_string())
    }
}

/// A rulebook.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// The validity rules: is this Spine 4.3 data that any runtime plays correctly?
    #[default]
    Spine,
    /// Every rule, adding a simple renderer's policy and the rig spec's own invariants.
    #[serde(alias = "spine-html")]
    RigPlay,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Spine {
            "spine"
        } else {
            "rig-play"
        })
    }
}

/// A name that is no [`Profile`].
#[derive(Debug, thiserror::Error)]
#[error(
    "there is no profile {0:?}; the profiles are \"spine\" and \"rig-play\" (also called \"spine-html\")"
)]
pub struct UnknownProfile(String);

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        match name {
            "spine" => Ok(Self::Spine),
            "rig-play" | "spine-html" => Ok(Self::RigPlay),
            _ => Err(UnknownProfile(name.to_owned())),
        }
    }
}
