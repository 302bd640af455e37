//! `rigfarm info`

use std::path::PathBuf;

use rigfarm_open::{Candidate, Options};

use crate::candidate_args::CandidatePath;
use crate::console;
use crate::failure::{Exit, Outcome};

/// List what a candidate holds, with content hashes and diagnostics; needs no atlas or images
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rigfarm info hero.skel --json hero-info.json")]
pub struct Arguments {
    #[command(flatten)]
    candidate: CandidatePath,
    /// The atlas, if it is not the evident one beside the skeleton
    #[arg(long, value_name = "FILE")]
    atlas: Option<PathBuf>,
    /// Also write the inventory as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let options = Options {
            atlas: self.atlas,
            ..Options::default()
        };
        let json = self.json.as_deref();
        match self.candidate.read()? {
            Candidate::Spine(rig) => {
                let inventory = rig.inventory(&options)?;
                console::publish(&inventory, json, &inventory)?;
            }
            Candidate::Gltf(model, file) => {
                options.refuse_for_gltf(&file.path)?;
                let inventory = model.inventory();
                console::publish(&inventory, json, &inventory)?;
            }
        }
        Ok(Exit::Done)
    }
}
