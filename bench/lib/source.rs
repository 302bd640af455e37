//! Naming a rig: by one path, or by each of its specs.

use std::path::{Path, PathBuf};

use rigfarm_open::{Candidate, Finder, FoundRig};
use rigfarm_rig::Inputs;

use crate::error::{Error, Fault};

/// Where a rig is. Any kind of path converts into one, and so do [`Specs`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A Spine export, a glTF model or a rig spec; or a folder that holds a build, specs or just one rig.
    Path(PathBuf),
    /// Specs that are named one by one.
    Specs(Specs),
}

/// A rig's specs, where they do not lie together under the usual names, or take their art from another place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Specs {
    /// A `rigc-rig/1` file.
    pub rig: PathBuf,
    /// A `rigc-motion/1` file. Without one the rig has only its setup pose.
    pub motion: Option<PathBuf>,
    /// The rig spec itself, in place of a file. Paths in it start from the folder of `rig`, which may be left empty.
    pub rig_text: Option<String>,
    /// The motion spec itself.
    pub motion_text: Option<String>,
    /// A cut manifest.
    pub manifest: Option<PathBuf>,
    /// The folder of the rig's images, in place of the one that it names.
    pub images: Option<PathBuf>,
    /// An atlas to take every region from, in place of loose images.
    pub atlas: Option<PathBuf>,
}

impl Specs {
    /// The specs that a path stands for: a rig spec, or a folder that holds one, even beside a build.
    pub fn at(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if let Some(inputs) = rigfarm_open::specs_at(&path.join("rig.json")) {
            return Ok(inputs.into());
        }
        let rig = Finder::default().rig(path)?;
        if let Some(inputs) = rig.specs()? {
            return Ok(inputs.into());
        }
        let problem = match rig.read()? {
            Candidate::Spine(_) => {
                "it is a Spine export, not specs; `rigfarm ingest` makes specs of it"
            }
            Candidate::Gltf(..) => "it is a glTF model, not specs; `rigfarm clip` builds 3D clips",
        };
        Err(Error::new(Fault::Usage, "not-specs", problem).in_file(&rig.path))
    }

    /// The specs and the output folder that a `cuts.json` lists under a name.
    pub fn from_cuts(cuts: impl AsRef<Path>, name: &str) -> Result<(Self, PathBuf), Error> {
        let (inputs, out) = Inputs::from_cuts(cuts.as_ref(), name)?;
        Ok((inputs.into(), out))
    }

    pub(crate) fn inputs(&self) -> Inputs {
        let Self {
            rig,
            motion,
            rig_text,
            motion_text,
            manifest,
            images,
            atlas,
        } = self.clone();
        // Messages need a name for a spec that is no file.
        let is_unnamed = rig_text.is_some() && rig.as_os_str().is_empty();
        let rig = if is_unnamed { "rig.json".into() } else { rig };
        let motion = motion.or(motion_text.as_ref().map(|_| "motion.json".into()));
        Inputs {
            rig,
            motion,
            rig_text,
            motion_text,
            manifest,
            images,
            atlas,
            ..Inputs::default()
        }
    }
}

impl From<Inputs> for Specs {
    fn from(inputs: Inputs) -> Self {
        let Inputs {
            rig,
            motion,
            rig_text,
            motion_text,
            manifest,
            images,
            atlas,
            ..
        } = inputs;
        Self {
            rig,
            motion,
            rig_text,
            motion_text,
            manifest,
            images,
            atlas,
        }
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().to_owned())
    }
}

impl From<Specs> for Source {
    fn from(specs: Specs) -> Self {
        Self::Specs(specs)
    }
}

impl Source {
    /// The rig, and its specs if it is made of them. Nothing is compiled yet.
    pub(crate) fn find(
        &self,
        settings: Option<&Path>,
    ) -> Result<(FoundRig, Option<Inputs>), Error> {
        let finder = Finder {
            settings: settings.map(Path::to_owned),
            ..Finder::default()
        };
        match self {
            Self::Path(path) => {
                let rig = finder.rig(path)?;
                let specs = rig.specs()?;
                Ok((rig, specs))
            }
            Self::Specs(specs) => {
                let inputs = specs.inputs();
                Ok((finder.file(&inputs.rig), Some(inputs)))
            }
        }
    }

    /// For a job that takes only specs.
    pub(crate) fn into_specs(self) -> Result<Specs, Error> {
        match self {
            Self::Path(path) => Specs::at(path),
            Self::Specs(specs) => Ok(specs),
        }
    }
}
