//! `rigfarm diff`.

use std::path::PathBuf;

use rigfarm::DiffOptions;

use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
It lists the changes that `regress` would find, and for two skeletons also rigc's ratios. There is no pass mark: the exit
code is 0 whatever differs. Art is compared if both rigs have it.

Examples:
  rigfarm diff build/ hero.json
  rigfarm diff mine.json theirs.skel --as stroll=walk --json diff.json")]
pub struct Arguments {
    /// A Spine export, a glTF model or a rig spec, or the folder of one
    candidate: PathBuf,
    /// The rig to compare it with, which is taken for the old one
    reference: PathBuf,
    /// Pair two animations for the name-agnostic measures; may be repeated
    #[arg(long = "as", value_name = "CANDIDATE=REFERENCE", value_parser = pair)]
    pairs: Vec<(String, String)>,
    /// Write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (ours, theirs) = text
        .split_once('=')
        .ok_or("give the two animations' names, as in stroll=walk")?;
    Ok((ours.to_owned(), theirs.to_owned()))
}

pub fn run(
    Arguments {
        candidate,
        reference,
        pairs,
        json,
    }: &Arguments,
) -> Outcome {
    let diff = rigfarm::diff(
        candidate,
        reference,
        &DiffOptions {
            pairs: pairs.clone(),
        },
    )?;
    let text = format_args!(
        "candidate  {}\nreference  {}\n\n{diff}",
        candidate.display(),
        reference.display()
    );
    console::publish(text, json.as_deref(), &diff)?;
    Ok(Exit::Done)
}
