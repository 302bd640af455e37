//! `rigfarm vote`

use std::path::{Path, PathBuf};

use rigfarm::output::Kind;
use rigfarm::{Error, Fault, Look, PageOptions, VoteOptions};

use super::picture_args::ShowingArgs;
use super::{Candidates, write_page};
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::ArtArgs;
use crate::cli::console::{claim_file, say, warn};
use crate::cli::exit::{Exit, Outcome};

const EXAMPLES: &str = "\
Examples:
  rigfarm vote take-1/ take-2/ --animation walk
  rigfarm vote --record vote-3f2a9c1e5b7d8046.json";

const RECORDING: &str = "Recording";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    candidates: Candidates,
    /// The ballot to write
    #[arg(long, value_name = "FILE", default_value = "ballot.html")]
    out: PathBuf,
    /// The animation to show [default: the first that every candidate has]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The skin that every candidate wears, or several as a+b
    #[arg(long, value_name = "NAME")]
    skin: Option<String>,
    /// Check a voter's result file, and append it to the ledger
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "candidate", "out", "animation", "skin"], help_heading = RECORDING)]
    record: Option<PathBuf>,
    /// The ballot that it answers [default: ballot.html]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "candidate"], help_heading = RECORDING)]
    ballot: Option<PathBuf>,
    /// The ledger [default: votes.jsonl]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "candidate"], help_heading = RECORDING)]
    ledger: Option<PathBuf>,
    /// Record it even if the ballot already has a vote
    #[arg(long, conflicts_with_all = ["paths", "candidate"], help_heading = RECORDING)]
    again: bool,
    #[command(flatten)]
    art: ArtArgs,
    #[command(flatten)]
    showing: ShowingArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl Args {
    pub fn run(self) -> Outcome {
        match &self.record {
            Some(result) => self.record(result),
            None if self.again || self.ballot.is_some() || self.ledger.is_some() => {
                Err(Error::usage("name the voter's result file with --record"))
            }
            None => self.write_ballot(),
        }
    }

    fn write_ballot(&self) -> Outcome {
        claim_file(&self.out, Kind::Page)?;
        let options = PageOptions {
            look: Look {
                skin: self.skin.clone(),
                ..self.art.look()
            },
            animations: self.animation.iter().cloned().collect(),
            machine: self.backend.machine()?,
            ..self.showing.options()
        };
        let ballot = rigfarm::ballot(&self.candidates.open(&self.art.open_options())?, &options)?;
        ballot.warnings.iter().for_each(warn);
        let id = &ballot.id;
        let named = if self.out == Path::new("ballot.html") {
            ""
        } else {
            " --ballot FILE"
        };
        let next = format_args!(
            ", ballot {id}\nOpen it and vote, then run: rigfarm vote --record vote-{id}.json{named}"
        );
        write_page(&self.out, &ballot.html, next)?;
        Ok(Exit::Done)
    }

    fn record(&self, vote: &Path) -> Outcome {
        let options = VoteOptions {
            ballot: self.ballot.clone().unwrap_or("ballot.html".into()),
            ledger: self.ledger.clone().unwrap_or("votes.jsonl".into()),
            again: self.again,
        };
        let report = rigfarm::record_vote(vote, &options)?;
        report.rulings.iter().try_for_each(say)?;
        let recorded = report.outcome.map_err(|problem| {
            let message = format!("{}: nothing was recorded: {problem}", vote.display());
            Error::new(Fault::Content, "vote-refused", message)
        })?;
        say(format_args!("rigfarm: {recorded}"))?;
        Ok(Exit::Done)
    }
}
