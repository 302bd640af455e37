//! What a drawing command draws: a candidate, or specs that are compiled and gated in memory.

use std::path::PathBuf;

use rigfarm_farm::{compile_specs, specs_at};
use rigfarm_open::{Candidate, Opened};
use rigfarm_rig::Inputs;

use crate::candidate_args::CandidateArgs;
use crate::console;
use crate::failure::Failure;

#[derive(clap::Args, Clone, Debug)]
pub struct SubjectArgs {
    #[command(flatten)]
    pub candidate: CandidateArgs,
    /// A rig spec to compile in place of a candidate. A folder with rig.json and motion.json is a candidate too
    #[arg(long, value_name = "FILE", requires = "motion", conflicts_with_all = ["candidate_path", "candidate", "atlas"], help_heading = HEADING)]
    rig: Option<PathBuf>,
    /// Its motion spec
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = HEADING)]
    motion: Option<PathBuf>,
    /// Its cut manifest
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = HEADING)]
    manifest: Option<PathBuf>,
    /// The folder of its images, in place of the one that it names
    #[arg(long, value_name = "DIR", requires = "rig", help_heading = HEADING)]
    images: Option<PathBuf>,
    /// Take its regions from this atlas, in place of loose images
    #[arg(long, value_name = "ATLAS", requires = "rig", help_heading = HEADING)]
    atlas_in: Option<PathBuf>,
    /// rigc's choice of poser; rigfarm has one
    #[arg(long = "poser", hide = true)]
    _poser: Option<String>,
}

const HEADING: &str = "Specs";

impl SubjectArgs {
    pub fn read(&self) -> Result<Candidate, Failure> {
        let Some(inputs) = self.specs() else {
            return self.candidate.named.read();
        };
        let (candidate, warnings) = compile_specs(&inputs)?;
        warnings.iter().for_each(console::warn);
        Ok(candidate)
    }

    /// The specs that the flags name, or that the candidate's path stands for.
    fn specs(&self) -> Option<Inputs> {
        let Some((rig, motion)) = self.rig.as_ref().zip(self.motion.as_ref()) else {
            return specs_at(self.candidate.named.given()?);
        };
        let manifest = self.manifest.clone();
        let images = self.images.clone();
        let atlas = self.atlas_in.clone();
        Some(Inputs {
            manifest,
            images,
            atlas,
            ..Inputs::new(rig, motion)
        })
    }

    /// Makes what [`Self::read`] gave ready to draw, and prints its warnings.
    pub fn open(&self, candidate: &Candidate) -> Result<Opened, Failure> {
        let mut opened = self.candidate.look.open(candidate)?;
        opened.path = self.specs().map_or(opened.path, |inputs| inputs.rig);
        Ok(opened)
    }
}
