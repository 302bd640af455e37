//! A rig that a ladder names, read in each of the forms that judging it needs.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, work};
use rigfarm_gate::{Input, Pages, Profile, read_as_4_3, read_as_written};
use rigfarm_open::{
    Candidate, OpenError, Opened, Options, PageCache, SpineRig, atlas_for, rig_file,
};
use rigfarm_rig::{BuildError, Inputs, build};
use rigfarm_shot::Page;

use super::Source;
use crate::FarmError;
use crate::subject::specs_within;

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

/// An atlas's pages, for the gate, which decodes them all whether or not they are drawn.
struct FencedPages<'a> {
    folder: &'a Path,
    fence: &'a Fence,
}

impl FencedPages<'_> {
    fn admitted(&self, name: &str) -> Result<Vec<u8>, FileError> {
        let bytes = self
            .fence
            .read_bytes(&self.folder.join(name.replace('\\', "/")))?;
        self.fence
            .spend(work::IMAGE_PIXELS, Page::declared_pixels(&bytes))?;
        Ok(bytes)
    }
}

impl Pages for FencedPages<'_> {
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        self.admitted(name)
            .map(Cow::Owned)
            .map_err(|error| error.to_string())
    }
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
                let path = self.folder.join(path);
                match specs_within(&path, &self.fence)? {
                    Some(inputs) => self.specs(&inputs),
                    None => self.export(rig_file(&path)?),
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
        let rig = SpineRig::from_text(
            built.skeleton(),
            built.atlas(),
            inputs.rig.parent().unwrap_or(Path::new("")),
        )?;
        let rig = rig.within(&self.fence.renewed())?;
        Ok(LoadedAttempt {
            opened: Candidate::Spine(rig)
                .open(&self.options, self.pages)
                .map_err(Into::into),
            skeleton: Some(built.skeleton().to_owned()),
            gate: Some(built.report().clone()),
        })
    }

    fn export(&self, path: PathBuf) -> Result<LoadedAttempt, FarmError> {
        let read = Candidate::read_within(&path, &self.fence);
        if let Ok(Candidate::Spine(rig)) = &read
            && !self.fence.is_open()
        {
            rig.data().check_gate_workload().map_err(FileError::from)?;
        }
        let is_counted = read.is_ok() || self.fence.is_open();
        let opened = match read.and_then(|candidate| candidate.open(&self.options, self.pages)) {
            Err(error) if OpenError::is_usage(&error) => return Err(error.into()),
            other => other.map_err(Into::into),
        };
        let skeleton = read_as_4_3(&path).ok();
        // An older binary export has no text of its own. Its conversion keeps the label, and so fails A16.
        let written = self
            .profile
            .zip(read_as_written(&path).ok().or_else(|| skeleton.clone()));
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
        let fence = self.fence.renewed();
        let gate = written.map(|(profile, text)| {
            let atlas_path = self.options.atlas.clone().or_else(|| atlas_for(&path).ok());
            let atlas = atlas_path
                .as_deref()
                .and_then(|path| fence.read_text(path).ok())
                .unwrap_or_default();
            let folder = atlas_path
                .as_deref()
                .and_then(Path::parent)
                .unwrap_or(Path::new(""));
            let pages = FencedPages {
                folder,
                fence: &fence,
            };
            rigfarm_gate::run(&Input {
                profile,
                ..Input::new(&text, &atlas, &pages)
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
