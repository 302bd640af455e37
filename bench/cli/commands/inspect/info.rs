//! `rigfarm info`

use std::path::PathBuf;

use rigfarm::{Input, Project};

use crate::cli::candidate_args::{ArtArgs, CandidatePath};
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

/// List what a rig holds, with content hashes and diagnostics; or a project's rigs, their art and what was passed over
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rigfarm info hero.skel --json hero-info.json\n  rigfarm info assets/"
)]
pub struct Arguments {
    #[command(flatten)]
    named: CandidatePath,
    /// List the folder as a project. Assumed for a folder that is not one candidate
    #[arg(long)]
    all: bool,
    /// Also write the inventory as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    art: ArtArgs,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let path = self.named.path()?;
        let opening = self.art.open_options();
        let json = self.json.as_deref();
        let (input, passed_over) = match self.all {
            true => (
                Input::Project(Project::open_with(path, &opening)?),
                Vec::new(),
            ),
            false => Input::open(path, &opening)?,
        };
        match input {
            Input::Rig(rig) => {
                let inventory = rigfarm::info(&rig, &self.art.look())?;
                rig.spec_warnings().iter().for_each(console::warn);
                console::publish(&inventory, json, &inventory)?;
                console::note_passed_over(&passed_over);
                Ok(Exit::Done)
            }
            Input::Project(project) => {
                let inventory = rigfarm::info_project(&project, &self.art.look())?;
                console::publish(&inventory, json, &inventory)?;
                Ok(Exit::from_verdict(
                    inventory.rigs.iter().all(|rig| rig.kind.is_some()),
                ))
            }
        }
    }
}
