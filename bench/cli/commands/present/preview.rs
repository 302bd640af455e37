//! `rigfarm preview`

use std::path::PathBuf;
use std::time::Instant;

use rigfarm_files::OutputKind;

use super::picture_args::ShowingArgs;
use super::{Candidates, PIXELS_OF_A_PAGE, write_page};
use crate::backend_args::BackendArgs;
use crate::candidate_args::LookArgs;
use crate::console;
use crate::failure::{Exit, Outcome};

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
        let started = Instant::now();
        console::claim_file(&self.out, OutputKind::Page)?;
        let candidates = self.candidates.read(1)?;
        let chosen = self.backend.open(PIXELS_OF_A_PAGE)?;
        let wanted = (&self.animation[..], &self.skins[..]);
        let preview = self.showing.showing().preview(
            &candidates,
            &self.look.options(),
            wanted,
            &*chosen.backend,
        )?;
        preview
            .findings
            .iter()
            .for_each(|finding| console::warn(&finding.text));
        self.backend.report_timings(&chosen, started);
        write_page(&self.out, &preview.html(), "")?;
        Ok(Exit::Done)
    }
}
