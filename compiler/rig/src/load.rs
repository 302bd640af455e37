//! The files of one build.

use std::path::{Component, Path, PathBuf};

use rigfarm_files::Fence;

use crate::read::{self, Name, Named, Problems, Source, suggest};
use crate::spec::{Cut, MOTION_TAG, Manifest, MotionSpec, RIG_TAG, RigSpec};
use crate::{BuildError, Problem};

/// Where the specs and their art are.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// A `rigc-rig/1` file.
    pub rig: PathBuf,
    /// A `rigc-motion/1` file.
    pub motion: PathBuf,
    /// A cut manifest.
    pub manifest: Option<PathBuf>,
    /// The folder of the rig's images, in place of the one that it names.
    pub images: Option<PathBuf>,
    /// An atlas to take every region from, in place of loose images.
    pub atlas: Option<PathBuf>,
    /// What all their files are read through, and their work is counted by.
    pub fence: Fence,
}

impl Inputs {
    /// A rig with the loose images that it names, and its motion.
    pub fn new(rig: impl Into<PathBuf>, motion: impl Into<PathBuf>) -> Self {
        Self {
            rig: rig.into(),
            motion: motion.into(),
            ..Self::default()
        }
    }

    /// The inputs and the output folder that a `cuts.json` lists under `name`.
    pub fn from_cuts(cuts: &Path, name: &str) -> Result<(Self, PathBuf), BuildError> {
        let sources = [source(cuts, &Fence::default())?];
        let problems = Problems::default();
        let table: Named<Cut> = read::document(&sources, 0, None, &problems).unwrap_or_default();
        settle(problems, &sources)?;
        let Some(cut) = table.get(name) else {
            let hint = suggest(name, &table.keys().map(Name::as_str).collect::<Vec<_>>());
            return Err(BuildError::Request(format!(
                "{} has no cut named {name:?}{hint}",
                cuts.display()
            )));
        };
        let path = |name: &Name| beside(cuts, name);
        Ok((
            Self {
                manifest: cut.manifest.as_ref().map(path),
                ..Self::new(path(&cut.rig), path(&cut.motion))
            },
            path(&cut.out),
        ))
    }

    /// The rig, the motion, and the manifest if there is one.
    pub(crate) fn sources(&self) -> Result<Vec<Source>, BuildError> {
        self.spec_files()
            .map(|path| source(path, &self.fence))
            .collect()
    }

    pub(crate) fn spec_files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.rig, &self.motion].into_iter().chain(&self.manifest)
    }
}

fn source(path: &Path, fence: &Fence) -> Result<Source, BuildError> {
    Ok(Source {
        path: path.to_owned(),
        text: fence.read_text(path)?,
    })
}

/// The specs of one build, with stand-ins for whatever could not be read.
pub(crate) struct Specs {
    pub rig: RigSpec,
    pub motion: MotionSpec,
    pub manifest: Option<Manifest>,
    pub images_folder: PathBuf,
    pub manifest_folder: PathBuf,
}

impl Specs {
    /// `None` if a whole file is unreadable, so that nothing can be said of the others' references to it.
    pub fn read(sources: &[Source], images: Option<&Path>, problems: &Problems) -> Option<Self> {
        let rig = read::document::<RigSpec>(sources, 0, Some(RIG_TAG), problems);
        let motion = read::document(sources, 1, Some(MOTION_TAG), problems);
        let manifest = if sources.len() > 2 {
            Some(read::document(sources, 2, None, problems)?)
        } else {
            None
        };
        let rig = rig?;
        let motion = motion?;
        let stated = || beside(&sources[0].path, rig.images.as_deref().unwrap_or_default());
        let images_folder = images.map_or_else(stated, Path::to_owned);
        let manifest_folder = sources
            .get(2)
            .map(|source| beside(&source.path, ""))
            .unwrap_or_default();
        Some(Self {
            rig,
            motion,
            manifest,
            images_folder,
            manifest_folder,
        })
    }
}

/// The warnings, unless there are errors.
pub(crate) fn settle(problems: Problems, sources: &[Source]) -> Result<Vec<Problem>, BuildError> {
    let (errors, warnings) = problems.locate(sources);
    if errors.is_empty() {
        Ok(warnings)
    } else {
        Err(BuildError::Spec(errors))
    }
}

/// A path that `file` states relative to itself, perhaps with Windows's separators.
pub(crate) fn beside(file: &Path, path: &str) -> PathBuf {
    file.parent()
        .unwrap_or(Path::new(""))
        .join(path.replace('\\', "/"))
}

/// An absolute path without links, for a file or folder that need not exist yet.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let known = path
        .ancestors()
        .find_map(|head| Some((head.canonicalize().ok()?, path.strip_prefix(head).ok()?)));
    let Some((mut whole, rest)) = known else {
        return path;
    };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            _ => whole.push(part),
        }
    }
    whole
}

/// The way from one folder to another, ending in `/` unless they are the same.
pub(crate) fn way_between(from: &Path, to: &Path) -> String {
    let from = resolved(from);
    let to = resolved(to);
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    let down = to
        .components()
        .skip(shared)
        .map(|part| format!("{}/", part.as_os_str().to_string_lossy()));
    "../".repeat(from.components().count() - shared) + &down.collect::<String>()
}
