//! A rig that a ladder names, read in each of the forms that judging it needs.

use std::path::Path;

use rigfarm_files::{Fence, FileError};
use rigfarm_gate::{Input, Profile, read_as_4_3, read_as_written};
use rigfarm_open::{
    Candidate, Finder, FoundRig, GateArt, OpenError, Opened, Options, PageCache, SpineRig,
};
use rigfarm_rig::{BuildError, Inputs, build};

use super::description::Source;
use crate::error::FarmError;

/// The work of a skeleton that does not load cannot be counted, and the gate's can grow as the square of its size. So
/// an unvetted one is gated only up to this many JSON objects, and beyond that the loader's error is its verdict.
const OBJECTS_GATED_UNLOADED: usize = 4096;

pub(super) struct LoadedAttempt {
    /// Ready to draw, or why it is not.
    pub opened: Result<Opened, FarmError>,
    /// Its 4.3 JSON, if it is Spine data.
    pub skeleton: Option<String>,
    /// The gate's verdicts, if they were asked for and it is Spine data.
    pub gate: Option<rigfarm_gate::Report>,
}

/// How to read an entry.
pub(super) struct Reading<'a> {
    /// The folder that a source's paths start from.
    pub folder: &'a Path,
    pub options: Options,
    /// The rulebook. With none, an export is not gated; specs always are.
    pub profile: Option<Profile>,
    pub pages: &'a PageCache,
    /// What its files are read through.
    pub fence: Fence,
}

impl Reading<'_> {
    pub fn read(&self, source: &Source) -> Result<LoadedAttempt, FarmError> {
        match source {
            Source::Specs { rig, motion } => {
                let inputs = Inputs::new(self.folder.join(rig), self.folder.join(motion));
                self.specs(&Inputs {
                    fence: self.fence.clone(),
                    ..inputs
                })
            }
            Source::Path(path) => {
                let finder = Finder {
                    fence: self.fence.clone(),
                    ..Finder::default()
                };
                let rig = finder.rig(&self.folder.join(path))?;
                match rig.specs()? {
                    Some(inputs) => self.specs(&inputs),
                    None => self.export(&rig),
                }
            }
        }
    }

    fn specs(&self, inputs: &Inputs) -> Result<LoadedAttempt, FarmError> {
        let options = rigfarm_rig::Options {
            profile: self.profile.unwrap_or_default(),
            ..Default::default()
        };
        let built = match build(inputs, &options) {
            Err(BuildError::Gate(report)) => {
                return Ok(LoadedAttempt {
                    gate: Some(*report.clone()),
                    skeleton: None,
                    opened: Err(BuildError::Gate(report).into()),
                });
            }
            other => other?,
        };
        let skeleton = Some(built.skeleton().to_owned());
        let gate = Some(built.report().clone());
        let candidate = Candidate::Spine(SpineRig::from_build(built, inputs)?);
        let opened = candidate
            .open(&self.options, self.pages)
            .map_err(Into::into);
        Ok(LoadedAttempt {
            opened,
            skeleton,
            gate,
        })
    }

    fn export(&self, found: &FoundRig) -> Result<LoadedAttempt, FarmError> {
        let path = &found.path;
        let read = found.read();
        if let Ok(Candidate::Spine(rig)) = &read
            && !self.fence.is_open()
        {
            rig.data().check_gate_workload().map_err(FileError::from)?;
        }
        let is_counted = read.is_ok() || self.fence.is_open();
        let fence = self.fence.renewed();
        let art = GateArt::of(found, read.as_ref().ok(), &self.options, &fence).unwrap_or_default();
        let opened = match read.and_then(|candidate| candidate.open(&self.options, self.pages)) {
            Err(error) if OpenError::is_usage(&error) => return Err(error.into()),
            other => other.map_err(Into::into),
        };
        let skeleton = read_as_4_3(path).ok();
        // An older binary export has no text of its own. Its conversion keeps the label, and so fails A16.
        let written = self
            .profile
            .zip(read_as_written(path).ok().or_else(|| skeleton.clone()));
        if !is_counted
            && written
                .as_ref()
                .is_some_and(|(_, text)| text.matches('{').count() > OBJECTS_GATED_UNLOADED)
        {
            return opened.map(|opened| LoadedAttempt {
                opened: Ok(opened),
                skeleton: None,
                gate: None,
            });
        }
        let gate = written.map(|(profile, text)| {
            rigfarm_gate::run(&Input {
                profile,
                ..Input::new(&text, &art.atlas, &art)
            })
        });
        fence.verdict()?;
        Ok(LoadedAttempt {
            opened,
            skeleton,
            gate,
        })
    }
}
