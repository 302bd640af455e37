//! `rigfarm diff`.

use std::path::{Path, PathBuf};

use rigfarm_gate::diff::{DiffError, compare};
use rigfarm_gate::{ExportError, read_as_4_3};
use rigfarm_open::rig_file;

use crate::console;
use crate::failure::{Exit, Failure, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
There is no overall score and no pass mark: the exit code is 0 whatever the ratios. No atlas is needed.

Examples:
  rigfarm diff build/ hero.json
  rigfarm diff mine.json theirs.skel --as stroll=walk --json diff.json")]
pub struct Arguments {
    /// A build folder, or a Spine .json or .skel
    candidate: PathBuf,
    /// The skeleton to compare it with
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
    let read = |path: &Path| Ok::<_, Failure>(read_as_4_3(&rig_file(path)?)?);
    let diff = compare(&read(candidate)?, &read(reference)?, pairs).map_err(|error| {
        let exit = if matches!(error, DiffError::UnknownAnimation { .. }) {
            Exit::Usage
        } else {
            Exit::Refused
        };
        Failure::new(exit, error.code(), &error)
    })?;
    let text = format_args!(
        "candidate  {}\nreference  {}\n\n{diff}",
        candidate.display(),
        reference.display()
    );
    console::publish(text, json.as_deref(), &diff)?;
    Ok(Exit::Done)
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::File(error) => error.into(),
            ExportError::Gltf(_) => Self::new(Exit::Usage, error.code(), &error),
            _ => Self::new(Exit::Refused, error.code(), &error),
        }
    }
}
