//! The ledger: one vote a line, only ever appended to, under a lock.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use rigfarm_files::{FileError, MAX_FILE_BYTES};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{against_ballot, coverage, parse, rule};
use super::{Ballot, Labelled, MAKER, Ruling, VOTE_SPEC, Vote, VoteError};

/// One line of a ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VoteRecord {
    /// `rigc-vote/1`.
    pub spec: String,
    /// The line's number, from 1.
    pub seq: usize,
    /// The ballot's id.
    pub ballot: String,
    /// When the voter chose.
    pub at: String,
    /// The animation shown; `null` for the setup pose.
    pub animation: Option<String>,
    /// A label, or `tie`.
    pub choice: String,
    /// The chosen candidate's digest; `null` for a tie.
    pub winner: Option<String>,
    /// As in the result file.
    pub reason_code: String,
    /// The voter's own words.
    pub reason: String,
    /// The candidates that were compared.
    pub coverage: Vec<Labelled>,
    /// Which vote on this ballot it is, from 1.
    pub attempt: usize,
    /// The program that recorded it.
    pub rigc: String,
    /// The skin that the candidates wore.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skin: Option<String>,
}

/// What came of [`record`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// Every rule that ran, in order.
    pub rulings: Vec<Ruling>,
    /// The line appended, if every rule held.
    pub entry: Option<VoteRecord>,
}

/// Checks the text of a result file against its ballot, and appends it to the ledger if every rule holds. `again`
/// allows another vote on a ballot that has one. Processes may call this at once.
pub fn record(
    result: &str,
    ballot: &Ballot,
    ledger: &Path,
    again: bool,
) -> Result<Recording, VoteError> {
    let (first, vote) = parse(result);
    let mut rulings = vec![first];
    let Some(vote) = vote else {
        return Ok(Recording {
            rulings,
            entry: None,
        });
    };
    rulings.extend(against_ballot(&vote, ballot));
    let all_hold = |rulings: &[Ruling]| rulings.iter().all(|ruling| ruling.problem.is_none());

    // A refused vote does not even create the ledger.
    let opened = (all_hold(&rulings) || ledger.exists())
        .then(|| Ledger::open(ledger))
        .transpose()?;
    let earlier = opened
        .as_ref()
        .map_or(Ok(Vec::new()), |opened| opened.lines_for(&vote.ballot))?;
    rulings.push(rule(
        "V06_NOT_ALREADY_RECORDED",
        again || earlier.is_empty(),
        || {
            format!(
                "line {} of {} is a vote on this ballot; give --again to add another",
                earlier[0],
                ledger.display()
            )
        },
    ));
    let Some(mut opened) = opened.filter(|_| all_hold(&rulings)) else {
        return Ok(Recording {
            rulings,
            entry: None,
        });
    };
    let entry = VoteRecord::new(vote, ballot, opened.lines().count() + 1, earlier.len() + 1);
    opened
        .append(&entry)
        .map_err(|error| FileError::Unwritable(ledger.to_owned(), error))?;
    Ok(Recording {
        rulings,
        entry: Some(entry),
    })
}

impl VoteRecord {
    fn new(vote: Vote, ballot: &Ballot, seq: usize, attempt: usize) -> Self {
        let winner = ballot
            .candidates
            .iter()
            .find(|entrant| entrant.label == vote.choice);
        Self {
            spec: VOTE_SPEC.into(),
            seq,
            ballot: vote.ballot,
            at: vote.at,
            animation: ballot.animation.clone(),
            choice: vote.choice,
            winner: winner.map(|entrant| entrant.digest.clone()),
            reason_code: vote.reason_code,
            reason: vote.reason,
            coverage: coverage(ballot),
            attempt,
            rigc: MAKER.into(),
            skin: ballot.skin.clone(),
        }
    }
}

/// A ledger that is locked until this is dropped.
struct Ledger<'a> {
    path: &'a Path,
    file: File,
    bytes: Vec<u8>,
}

impl<'a> Ledger<'a> {
    fn open(path: &'a Path) -> Result<Self, FileError> {
        if path.exists() && !path.is_file() {
            return Err(FileError::NotRegular(path.to_owned()));
        }
        let open = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(path)?;
            file.lock()?;
            Ok((file.metadata()?.len(), file))
        };
        let (size, mut file) =
            open().map_err(|error| FileError::Unwritable(path.to_owned(), error))?;
        if size > MAX_FILE_BYTES {
            return Err(FileError::TooLarge(path.to_owned(), size));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)
            .map_err(|error| FileError::Unreadable(path.to_owned(), error))?;
        if rigfarm_files::is_lfs_pointer(&bytes) {
            return Err(FileError::LfsPointer(path.to_owned()));
        }
        Ok(Self { path, file, bytes })
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let unmarked = self
            .bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&self.bytes);
        unmarked.split_inclusive(|&byte| byte == b'\n')
    }

    /// The numbers of the lines that are votes on a ballot.
    fn lines_for(&self, ballot: &str) -> Result<Vec<usize>, VoteError> {
        #[derive(Deserialize)]
        struct Line {
            ballot: String,
            #[serde(rename = "seq")]
            _seq: usize,
        }
        let mut found = Vec::new();
        for (number, line) in (1..)
            .zip(self.lines())
            .filter(|(_, line)| !line.trim_ascii().is_empty())
        {
            let refuse = |error: serde_json::Error| {
                let problem = error.to_string().replace("line 1 column", "column");
                VoteError::NotLedger(self.path.to_owned(), number, problem)
            };
            let line: Line = serde_json::from_slice(line.trim_ascii_end()).map_err(refuse)?;
            found.extend((line.ballot == ballot).then_some(number));
        }
        Ok(found)
    }

    fn append(&mut self, entry: &VoteRecord) -> io::Result<()> {
        let unended = self
            .lines()
            .last()
            .is_some_and(|line| !line.ends_with(b"\n"));
        let line = format!(
            "{}{}\n",
            if unended { "\n" } else { "" },
            serde_json::to_string(entry)?
        );
        let end = self.file.seek(SeekFrom::End(0))?;
        self.file
            .write_all(line.as_bytes())
            .and_then(|()| self.file.sync_data())
            .inspect_err(|_| {
                // On a full disk, half a line must not stay.
                let _ = self.file.set_len(end);
            })
    }
}
