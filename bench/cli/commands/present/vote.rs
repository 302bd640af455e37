//! `rigfarm vote`

use std::path::{Path, PathBuf};
use std::time::Instant;

use rigfarm_export::BallotPage;
use rigfarm_files::{OutputKind, read_text};
use rigfarm_open::Options;
use rigfarm_page::vote::{Ballot, Recording, VoteError, record};

use super::picture_args::ShowingArgs;
use super::{Candidates, PIXELS_OF_A_PAGE, write_page};
use crate::backend_args::BackendArgs;
use crate::console::{claim_file, say, warn};
use crate::failure::{Exit, Failure, Outcome};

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
    showing: ShowingArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl Args {
    pub fn run(self) -> Outcome {
        match &self.record {
            Some(result) => self.record(result),
            None if self.again || self.ballot.is_some() || self.ledger.is_some() => {
                Err(Failure::usage("name the voter's result file with --record"))
            }
            None => self.write_ballot(),
        }
    }

    fn write_ballot(&self) -> Outcome {
        let started = Instant::now();
        claim_file(&self.out, OutputKind::Page)?;
        let candidates = self.candidates.read(2)?;
        let chosen = self.backend.open(PIXELS_OF_A_PAGE)?;
        let options = Options {
            skin: self.skin.clone(),
            ..Options::default()
        };
        let BallotPage {
            ballot,
            html,
            warnings,
        } = self.showing.showing().ballot(
            &candidates,
            &options,
            self.animation.as_deref(),
            &*chosen.backend,
        )?;
        warnings.iter().for_each(warn);
        self.backend.report_timings(&chosen, started);
        let id = &ballot.ballot;
        let named = if self.out == Path::new("ballot.html") {
            ""
        } else {
            " --ballot FILE"
        };
        let next = format_args!(
            ", ballot {id}\nOpen it and vote, then run: rigfarm vote --record vote-{id}.json{named}"
        );
        write_page(&self.out, &html, next)?;
        Ok(Exit::Done)
    }

    fn record(&self, result: &Path) -> Outcome {
        let ledger = self.ledger.as_deref().unwrap_or(Path::new("votes.jsonl"));
        let text = read_text(result)?;
        let ballot = Ballot::read(self.ballot.as_deref().unwrap_or(Path::new("ballot.html")))?;
        let Recording { rulings, entry } = record(&text, &ballot, ledger, self.again)?;
        rulings.iter().try_for_each(say)?;
        let Some(entry) = entry else {
            let problem = rulings
                .iter()
                .find_map(|ruling| ruling.problem.as_deref())
                .unwrap_or_default();
            let message = format!("nothing was recorded: {problem}");
            return Err(Failure::new(Exit::Refused, "vote-refused", message).in_file(result));
        };
        let winner = ballot
            .candidates
            .iter()
            .find(|entrant| entrant.label == entry.choice);
        let outcome = winner.map_or("a tie".into(), |winner| {
            format!("{} wins, which is {}", winner.label, winner.source)
        });
        say(format_args!(
            "rigfarm: line {} of {}: {outcome} ({})",
            entry.seq,
            ledger.display(),
            entry.reason_code
        ))?;
        Ok(Exit::Done)
    }
}

impl From<VoteError> for Failure {
    fn from(error: VoteError) -> Self {
        match error {
            VoteError::File(error) => error.into(),
            _ => Self::new(Exit::Usage, error.code(), &error),
        }
    }
}
