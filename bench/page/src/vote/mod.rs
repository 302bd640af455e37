//! A blind choice between candidates, in rigc's formats: the [`Ballot`], the voter's [`Vote`], and the ledger that
//! [`record`] appends to.

mod ballot;
mod ledger;
mod rules;

use std::path::PathBuf;

use rigfarm_files::FileError;

pub use ballot::{Ballot, Contents, Entrant, PageHash};
pub use ledger::{Recording, VoteRecord, record};
pub use rules::{Labelled, Ruling, Vote};

/// The `spec` of a result file and of a ledger's lines.
const VOTE_SPEC: &str = "rigc-vote/1";
/// What documents name as their maker.
const MAKER: &str = concat!("rigfarm ", env!("CARGO_PKG_VERSION"));

/// Reason codes, each with the words that the ballot offers it in.
const WINNER_REASONS: [(&str, &str); 2] = [
    ("preferred", "It looks better"),
    ("defect-in-others", "The others have a defect"),
];
const TIE_REASONS: [(&str, &str); 4] = [
    ("indistinguishable", "I see no difference"),
    ("both-acceptable", "They differ, and any will do"),
    ("both-unacceptable", "None will do"),
    ("unsure", "I am not sure"),
];

/// Why a ballot could not be made or read, or a ledger kept. A vote that breaks a rule is a [`Ruling`], not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VoteError {
    /// There are too few candidates, or too many.
    #[error("a ballot takes 2 to 4 candidates, not {0}")]
    Candidates(usize),
    /// The file is not a ballot.
    #[error("{} is not a ballot: {}", .0.display(), .1)]
    NotBallot(PathBuf, String),
    /// A line of the ledger is not a vote. Nothing is appended to such a file.
    #[error("{}, line {}: this is not a recorded vote ({}); mend the line, or name another ledger", .0.display(), .1, .2)]
    NotLedger(PathBuf, usize, String),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

impl VoteError {
    /// A name for the kind of trouble that never changes.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Candidates(_) => "usage",
            Self::NotBallot(..) => "not-a-ballot",
            Self::NotLedger(..) => "not-a-ledger",
            Self::File(error) => error.code(),
        }
    }
}
