//! The arguments that name and dress the rig of `fit` or `chainfit`.

use std::path::Path;

use rigfarm::{Error, Look, Rig};

use crate::cli::candidate_args::{ArtArgs, CandidatePath};
use crate::cli::spec_args::SpecArgs;

#[derive(clap::Args)]
pub struct FittedArgs {
    /// The skin that the reference shows
    #[arg(long, value_name = "NAME")]
    skin: Option<String>,
    /// Take pages as premultiplied, or with =false as straight, whatever the atlas says
    #[arg(long, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pma: Option<bool>,
    #[command(flatten)]
    named: CandidatePath,
    #[command(flatten)]
    art: ArtArgs,
    #[command(flatten)]
    specs: SpecArgs,
}

impl FittedArgs {
    pub fn look(&self) -> Look {
        Look {
            skin: self.skin.clone(),
            pma: self.pma,
            ..self.art.look()
        }
    }

    /// The folder of images, if they are named and no rig is.
    pub fn loose_images(&self) -> Option<&Path> {
        self.specs.loose_images(&self.named)
    }

    pub fn open(&self) -> Result<Rig, Error> {
        Rig::open_with(self.specs.source(&self.named)?, &self.art.open_options())
    }
}
