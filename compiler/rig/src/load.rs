//! The files of one build.

use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, resolve, strip_code_fence, work};

use crate::read::{self, Name, Named, Problems, Source, suggest};
use crate::spec::{Cut, MOTION_TAG, Manifest, MotionSpec, RIG_TAG, RigSpec};
use crate::{BuildError, Problem};

/// Where the specs and their art are.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// A `rigc-rig/1` file.
    pub rig: PathBuf,
    /// A `rigc-motion/1` file. Without one the rig has only its setup pose.
    pub motion: Option<PathBuf>,
    /// The rig spec itself. `rig` is then only its name in messages, and the place that its paths start from.
    pub rig_text: Option<String>,
    /// Likewise for `motion`.
    pub motion_text: Option<String>,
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
            motion: Some(motion.into()),
            ..Self::default()
        }
    }

    /// The inputs and the output folder that a `cuts.json` lists under `name`.
    pub fn from_cuts(cuts: &Path, name: &str) -> Result<(Self, PathBuf), BuildError> {
        let sources = [source(cuts, None, &Fence::default())?];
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

    pub(crate) fn sources(&self) -> Result<Sources, BuildError> {
        let optional = |path: &Option<PathBuf>, text| {
            let source = path.as_deref().map(|path| source(path, text, &self.fence));
            source.transpose()
        };
        Ok(Sources::new(
            source(&self.rig, self.rig_text.as_deref(), &self.fence)?,
            optional(&self.motion, self.motion_text.as_deref())?,
            optional(&self.manifest, None)?,
        ))
    }

    /// The rig spec, the motion spec and the manifest, as far as they are files.
    pub fn spec_files(&self) -> impl Iterator<Item = &PathBuf> {
        let rig = self.rig_text.is_none().then_some(&self.rig);
        let motion = self.motion.iter().filter(|_| self.motion_text.is_none());
        rig.into_iter().chain(motion).chain(&self.manifest)
    }
}

/// The texts of one build. A [`read::Place`] names its file by an index into `all`, which starts with the rig spec.
pub(crate) struct Sources {
    pub all: Vec<Source>,
    motion: Option<usize>,
    manifest: Option<usize>,
}

impl Sources {
    pub fn new(rig: Source, motion: Option<Source>, manifest: Option<Source>) -> Self {
        let mut all = vec![rig];
        let mut add = |source| {
            all.push(source);
            all.len() - 1
        };
        let motion = motion.map(&mut add);
        let manifest = manifest.map(&mut add);
        Self {
            all,
            motion,
            manifest,
        }
    }
}

/// The file at `path`, unless its text is `given`.
fn source(path: &Path, given: Option<&str>, fence: &Fence) -> Result<Source, BuildError> {
    let text = match given {
        Some(text) => {
            fence.spend(work::BYTES, text.len() as u64)?;
            text.trim_start_matches('\u{feff}').to_owned()
        }
        None => fence.read_text(path)?,
    };
    Ok(Source {
        path: path.to_owned(),
        text: strip_code_fence(text),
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
    pub fn read(sources: &Sources, images: Option<&Path>, problems: &Problems) -> Option<Self> {
        let all = &sources.all;
        let rig = read::document::<RigSpec>(all, 0, Some(RIG_TAG), problems);
        let motion = sources
            .motion
            .map(|file| read::document(all, file, Some(MOTION_TAG), problems));
        let manifest = match sources.manifest {
            Some(file) => Some(read::document(all, file, None, problems)?),
            None => None,
        };
        let rig = rig?;
        let motion = motion.unwrap_or_else(|| Some(MotionSpec::default()))?;
        let stated = || beside(&all[0].path, rig.images.as_deref().unwrap_or_default());
        let images_folder = images.map_or_else(stated, Path::to_owned);
        let manifest_folder = sources
            .manifest
            .map(|file| beside(&all[file].path, ""))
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

/// The way from one folder to another, ending in `/` unless they are the same.
pub(crate) fn way_between(from: &Path, to: &Path) -> String {
    let to = resolve(to);
    let way = pathdiff::diff_paths(&to, resolve(from)).unwrap_or(to);
    way.iter()
        .map(|part| format!("{}/", part.to_string_lossy()))
        .collect()
}
