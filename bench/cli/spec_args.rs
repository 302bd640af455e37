//! The flags that name a rig's specs one by one.

use std::path::{Path, PathBuf};

use rigfarm::{Error, Source, Specs};

use crate::cli::candidate_args::CandidatePath;

const HEADING: &str = "Specs";

#[derive(clap::Args, Clone, Debug)]
pub struct SpecArgs {
    /// The rig spec (rigc-rig/1)
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    rig: Option<PathBuf>,
    /// Its motion spec (rigc-motion/1) [default: the one beside it]
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = HEADING)]
    motion: Option<PathBuf>,
    /// Its cut manifest, which holds measured art
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = HEADING)]
    manifest: Option<PathBuf>,
    /// Take the specs, and a build's folder, from this entry of --cuts
    #[arg(long, value_name = "NAME", requires = "cuts", conflicts_with = "rig", help_heading = HEADING)]
    cut: Option<String>,
    /// A cuts.json, which lists builds by name
    #[arg(long, value_name = "FILE", requires = "cut", help_heading = HEADING)]
    cuts: Option<PathBuf>,
    /// The folder of the rig's images, in place of the one that it names
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    images: Option<PathBuf>,
    /// Take every region from this atlas, in place of loose images
    #[arg(long, value_name = "ATLAS", help_heading = HEADING)]
    atlas_in: Option<PathBuf>,
    /// rigc's choice of poser; rigfarm has one
    #[arg(long = "poser", hide = true)]
    _poser: Option<String>,
}

impl SpecArgs {
    /// The specs that the flags name, and the folder that a cut builds them into.
    pub fn named(&self) -> Result<(Option<Specs>, Option<PathBuf>), Error> {
        if let Some((cuts, name)) = self.cuts.as_ref().zip(self.cut.as_ref()) {
            let (specs, out) = Specs::from_cuts(cuts, name)?;
            return Ok((Some(self.with_art(specs)), Some(out)));
        }
        let Some(rig) = &self.rig else {
            return Ok((None, None));
        };
        let beside = self
            .motion
            .is_none()
            .then(|| Specs::at(rig).ok())
            .flatten()
            .unwrap_or_default();
        let specs = Specs {
            rig: rig.clone(),
            motion: self.motion.clone().or(beside.motion),
            manifest: self.manifest.clone().or(beside.manifest),
            ..Specs::default()
        };
        Ok((Some(self.with_art(specs)), None))
    }

    /// The rig that the flags or the candidate name.
    pub fn source(&self, candidate: &CandidatePath) -> Result<Source, Error> {
        match self.named()?.0 {
            Some(_) if candidate.given().is_some() => {
                Err(Error::usage("name a candidate or its specs, not both"))
            }
            Some(specs) => Ok(specs.into()),
            None if self.images.is_none() && self.atlas_in.is_none() => {
                Ok(candidate.path()?.into())
            }
            None => Ok(self.with_art(Specs::at(candidate.path()?)?).into()),
        }
    }

    /// The folder of `--images`, if nothing else names a rig.
    pub fn loose_images(&self, candidate: &CandidatePath) -> Option<&Path> {
        let is_alone = self.rig.is_none() && self.cut.is_none() && candidate.given().is_none();
        self.images.as_deref().filter(|_| is_alone)
    }

    fn with_art(&self, specs: Specs) -> Specs {
        Specs {
            images: self.images.clone(),
            atlas: self.atlas_in.clone(),
            ..specs
        }
    }
}
