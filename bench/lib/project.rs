//! A folder of rigs.

use std::path::{Path, PathBuf};

use rigfarm_files::FileError;
use rigfarm_open::{Finder, OpenError, Options as Look, PassedOver, RIG_KINDS};

use crate::error::{Error, Fault};
use crate::rig::{OpenOptions, Rig};

/// A folder of rigs, as a game keeps them. Each job searches it afresh, so it sees the files as they are then.
#[derive(Clone, Debug)]
pub struct Project {
    folder: PathBuf,
    pub(crate) options: OpenOptions,
}

/// What a path turned out to be.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder that stands for one rig.
    Rig(Box<Rig>),
    /// Any other folder.
    Project(Project),
}

impl Project {
    /// Opens a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(folder, &OpenOptions::default())
    }

    /// As [`Self::open`], with options.
    pub fn open_with(folder: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, Error> {
        let folder = folder.as_ref();
        if folder.is_file() {
            return Err(Error::usage(format!(
                "{} is a file; name the folder of rigs",
                folder.display()
            )));
        }
        folder
            .read_dir()
            .map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
        Ok(Self {
            folder: folder.to_owned(),
            options: options.clone(),
        })
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Every rig in it and below it, in order of path. One that cannot be read gives its error, and stops no other.
    pub fn rigs(&self) -> Result<impl Iterator<Item = Result<Rig, Error>>, Error> {
        let pages = rigfarm_open::PageCache::default();
        Ok(self.search(None)?.rigs.into_iter().map(move |found| {
            let candidate = found.read()?;
            Ok(Rig {
                found,
                candidate,
                pages: pages.clone(),
            })
        }))
    }

    /// `out` is not searched.
    pub(crate) fn search(&self, out: Option<&Path>) -> Result<rigfarm_open::Project, OpenError> {
        let finder = Finder {
            settings: self.options.settings.clone(),
            avoided: out.map(Path::to_owned).into_iter().collect(),
            ..Finder::default()
        };
        finder.project(&self.folder)
    }

    /// The error for a search that found no rig. It names what was passed over, which is usually why.
    pub(crate) fn nothing_in(&self, found: &rigfarm_open::Project) -> Error {
        let mut parts = vec![format!("the folder holds no {RIG_KINDS}")];
        parts.extend(PassedOver::notes(&found.passed_over(&Look::default())));
        Error::new(Fault::Usage, "not-a-candidate", parts.join("; ")).in_file(&self.folder)
    }
}

impl AsRef<Path> for Project {
    fn as_ref(&self) -> &Path {
        &self.folder
    }
}

impl Input {
    /// Opens a file as a rig. A folder is one rig if it holds a build or specs, or if its only rig lies directly in it.
    ///
    /// Also gives what is in such a folder and is left out by taking it so.
    pub fn open(
        path: impl AsRef<Path>,
        options: &OpenOptions,
    ) -> Result<(Self, Vec<PassedOver>), Error> {
        let path = path.as_ref();
        if !path.is_dir() {
            return Ok((Self::Rig(Rig::open_with(path, options)?.into()), Vec::new()));
        }
        let project = Project::open_with(path, options)?;
        let found = project.search(None)?;
        let Some(sole) = found.sole_rig() else {
            return Ok((Self::Project(project), Vec::new()));
        };
        let others = found
            .rigs
            .iter()
            .filter(|rig| rig.path != sole)
            .map(|rig| PassedOver {
                path: found.name_of(&rig.path),
                reason: format!(
                    "the folder stands for {}; --all takes every rig",
                    found.name_of(sole)
                ),
            });
        let passed_over = others.chain(found.passed_over(&Look::default())).collect();
        Ok((
            Self::Rig(Rig::open_with(sole, options)?.into()),
            passed_over,
        ))
    }
}
