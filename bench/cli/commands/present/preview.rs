//! `rigfarm preview`

use std::path::PathBuf;

use rigfarm::PageOptions;
use rigfarm::output::Kind;

use super::picture_args::ShowingArgs;
use super::{Candidates, write_page};
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::LookArgs;
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

const EXAMPLES: &str = "\
Examples:
  rigfarm preview hero.json
  rigfarm preview before/ after/ --animation walk --out compare.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    candidates: Candidates,
    /// The page to write; - is stdout
    #[arg(long, value_name = "FILE", default_value = "preview.html")]
    out: PathBuf,
    /// Show only this animation; may be repeated
    #[arg(long, value_name = "NAME")]
    animation: Vec<String>,
    /// The skins to offer [default: all that fit about 50 MB]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    skins: Vec<String>,
    #[command(flatten)]
    showing: ShowingArgs,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl Args {
    pub fn run(self) -> Outcome {
        console::claim_file(&self.out, Kind::Page)?;
        let options = PageOptions {
            look: self.look.look()?,
            animations: self.animation,
            skins: self.skins,
            machine: self.backend.machine()?,
            ..self.showing.options()
        };
        let rigs = self.candidates.open(&self.look.art.open_options())?;
        let preview = rigfarm::preview(&rigs, &options)?;
        preview.warnings.iter().for_each(console::warn);
        write_page(&self.out, &preview.html, "")?;
        Ok(Exit::Done)
    }
}
