//! The flags that name a rig's specs, and the exit code of each way a build can fail.

use std::path::PathBuf;

use rigfarm_rig::{BuildError, Inputs};

use crate::failure::{Exit, Failure};

#[derive(clap::Args)]
pub struct SpecArgs {
    /// The rig spec (rigc-rig/1)
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "cut",
        conflicts_with = "cut"
    )]
    rig: Option<PathBuf>,
    /// The motion spec (rigc-motion/1)
    #[arg(
        long,
        value_name = "FILE",
        required_unless_present = "cut",
        conflicts_with = "cut"
    )]
    motion: Option<PathBuf>,
    /// A cut manifest, which holds measured art
    #[arg(long, value_name = "FILE", conflicts_with = "cut")]
    manifest: Option<PathBuf>,
    /// Take the specs and the output folder from this entry of --cuts
    #[arg(long, value_name = "NAME", requires = "cuts")]
    cut: Option<String>,
    /// A cuts.json, which lists builds by name
    #[arg(long, value_name = "FILE", requires = "cut")]
    cuts: Option<PathBuf>,
    /// The folder of the rig's images, in place of the one that it names
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Take every region from this atlas, in place of loose images
    #[arg(long, value_name = "ATLAS")]
    atlas_in: Option<PathBuf>,
}

impl SpecArgs {
    /// The inputs, and the output folder if a cut names one.
    pub fn resolve(self) -> Result<(Inputs, Option<PathBuf>), Failure> {
        let (inputs, out) = match (self.cut.zip(self.cuts), self.rig.zip(self.motion)) {
            (Some((cut, cuts)), _) => {
                Inputs::from_cuts(&cuts, &cut).map(|(inputs, out)| (inputs, Some(out)))?
            }
            (None, Some((rig, motion))) => (
                Inputs {
                    manifest: self.manifest,
                    ..Inputs::new(rig, motion)
                },
                None,
            ),
            (None, None) => {
                return Err(Failure::usage(
                    "pass --rig and --motion, or --cut and --cuts",
                ));
            }
        };
        Ok((
            Inputs {
                images: self.images,
                atlas: self.atlas_in,
                ..inputs
            },
            out,
        ))
    }
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::File(error) => error.into(),
            BuildError::Request(message) => Self::usage(message),
            refused => Self::new(Exit::Refused, refused.code(), refused),
        }
    }
}
