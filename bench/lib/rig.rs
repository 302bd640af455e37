//! One rig of any kind, read and ready for any job.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rigfarm_open::{Candidate, FoundRig, Opened, Options as Look, PageCache};

use crate::error::Error;
use crate::machine::Session;
use crate::source::Source;

/// How to open a rig or a project.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// The settings file, in place of the nearest `rigfarm.toml` at or above the path.
    pub settings: Option<PathBuf>,
}

/// A Spine skeleton, a glTF model or compiled specs. Its images are read only when a job draws it, and then only once.
#[derive(Clone, Debug)]
pub struct Rig {
    pub(crate) found: FoundRig,
    pub(crate) candidate: Candidate,
    pub(crate) pages: PageCache,
}

impl Rig {
    /// Opens a rig of any kind, with the settings of the project that it lies in.
    pub fn open(source: impl Into<Source>) -> Result<Self, Error> {
        Self::open_with(source, &OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(source: impl Into<Source>, options: &OpenOptions) -> Result<Self, Error> {
        let source = source.into();
        let (found, _) = source.find(options.settings.as_deref())?;
        let candidate = match source {
            Source::Path(_) => found.read()?,
            Source::Specs(specs) => Candidate::compile(&specs.inputs())?,
        };
        Ok(Self {
            found,
            candidate,
            pages: PageCache::default(),
        })
    }

    /// Its export, model or rig spec.
    pub fn path(&self) -> &Path {
        self.candidate.path()
    }

    /// The names of its animations.
    pub fn animations(&self) -> Vec<String> {
        self.candidate.animations()
    }

    /// The skins that a [`Look`] can choose, without `default`.
    pub fn skins(&self) -> Vec<String> {
        self.candidate.skins()
    }

    /// What the spec compiler built, but perhaps not as meant.
    pub fn spec_warnings(&self) -> Vec<String> {
        let Candidate::Spine(rig) = &self.candidate else {
            return Vec::new();
        };
        let problems = rig
            .specs()
            .into_iter()
            .flat_map(|(_, built)| built.warnings());
        problems.map(ToString::to_string).collect()
    }

    /// `look`, in the skin that the settings choose if it names none.
    pub(crate) fn complete(&self, look: &Look) -> Result<Look, Error> {
        Ok(self.found.complete(look, &self.candidate)?)
    }

    /// Makes it ready to draw. Also gives its warnings, which the listener hears at once.
    pub(crate) fn dress(
        &self,
        look: &Look,
        session: &Session<'_>,
    ) -> Result<(Opened, Vec<String>), Error> {
        let opened = self.candidate.open(look, &self.pages)?;
        let mut warnings = self.spec_warnings();
        warnings.iter().for_each(|warning| session.warn(warning));
        warnings.extend(self.warn_of(&opened.warnings, session));
        Ok((opened, warnings))
    }

    /// Puts its path before each doubt, and tells the listener.
    pub(crate) fn warn_of(&self, doubts: &[impl Display], session: &Session<'_>) -> Vec<String> {
        let path = self.path().display();
        let warnings = Vec::from_iter(doubts.iter().map(|doubt| format!("{path}: {doubt}")));
        warnings.iter().for_each(|warning| session.warn(warning));
        warnings
    }
}

/// So that a job that takes a path also takes an open rig.
impl AsRef<Path> for Rig {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}
