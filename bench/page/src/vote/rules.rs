//! The voter's result file, and the rules that it must meet to be recorded.

use std::fmt;

use rigfarm_files::did_you_mean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ballot, TIE_REASONS, VOTE_SPEC, WINNER_REASONS};

const TIE: &str = "tie";

/// The file that a ballot page gives the voter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Vote {
    /// `rigc-vote/1`.
    pub spec: String,
    /// The ballot's id.
    pub ballot: String,
    /// The animation shown. The ledger takes it from the ballot, not from here.
    #[serde(default)]
    pub animation: Option<String>,
    /// The candidates shown, in order.
    pub candidates: Vec<Labelled>,
    /// A label, or `tie`.
    pub choice: String,
    /// For a winner `preferred` or `defect-in-others`; for a tie `indistinguishable`, `both-acceptable`,
    /// `both-unacceptable` or `unsure`.
    pub reason_code: String,
    /// The voter's own words; may be empty.
    pub reason: String,
    /// When, in ISO 8601, by the voter's clock.
    pub at: String,
    /// The program that drew the frames.
    #[serde(default)]
    pub player: Option<String>,
}

/// A candidate's label on one ballot, and its digest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Labelled {
    /// `A` to `D`.
    pub label: String,
    /// `sha256:` and 64 hex digits.
    pub digest: String,
}

/// What one rule found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ruling {
    /// The rule's name, such as `V04_CHOICE_IS_ON_THE_BALLOT`.
    pub rule: &'static str,
    /// How the vote breaks it, if it does.
    pub problem: Option<String>,
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.problem {
            None => write!(f, "PASS  {}", self.rule),
            Some(problem) => write!(f, "FAIL  {}: {problem}", self.rule),
        }
    }
}

pub(super) fn rule(rule: &'static str, holds: bool, problem: impl FnOnce() -> String) -> Ruling {
    Ruling {
        rule,
        problem: (!holds).then(problem),
    }
}

pub(super) fn coverage(ballot: &Ballot) -> Vec<Labelled> {
    let entrants = ballot.candidates.iter();
    entrants
        .map(|entrant| Labelled {
            label: entrant.label.clone(),
            digest: entrant.digest.clone(),
        })
        .collect()
}

/// The first rule, and the vote if it holds.
pub(super) fn parse(text: &str) -> (Ruling, Option<Vote>) {
    let read = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
    let vote = read
        .map_err(|error| error.to_string())
        .and_then(|vote: Vote| {
            serde_json::from_str::<serde_json::Map<_, _>>(text)
                .map_err(|error| error.to_string())?;
            match vote.spec == VOTE_SPEC {
                true => Ok(vote),
                false => Err(format!(
                    "\"spec\" is {:?}; it must be {VOTE_SPEC:?}",
                    vote.spec
                )),
            }
        });
    (
        Ruling {
            rule: "V00_RESULT_IS_A_RIGC_VOTE",
            problem: vote.as_ref().err().cloned(),
        },
        vote.ok(),
    )
}

/// The rules that need no ledger.
pub(super) fn against_ballot(vote: &Vote, ballot: &Ballot) -> [Ruling; 5] {
    let expected = coverage(ballot);
    let derived = ballot.derived_id();
    let choices: Vec<&str> = expected
        .iter()
        .map(|one| one.label.as_str())
        .chain([TIE])
        .collect();
    let (kind, reasons) = if vote.choice == TIE {
        ("tie", &TIE_REASONS[..])
    } else {
        ("winner", &WINNER_REASONS[..])
    };
    let codes: Vec<&str> = reasons.iter().map(|&(code, _)| code).collect();
    let listed = |all: &[Labelled]| {
        Vec::from_iter(
            all.iter()
                .map(|one| format!("{} {}", one.label, one.digest)),
        )
    };
    [
        rule(
            "V01_RESULT_NAMES_THIS_BALLOT",
            vote.ballot == ballot.ballot,
            || {
                format!(
                    "the vote is for ballot {:?}, but this one is {:?}",
                    vote.ballot, ballot.ballot
                )
            },
        ),
        rule(
            "V02_CANDIDATE_DIGESTS_ARE_THE_BALLOTS",
            vote.candidates == expected,
            || {
                format!(
                    "the vote lists {:?}, but the ballot lists {:?}",
                    listed(&vote.candidates),
                    listed(&expected)
                )
            },
        ),
        rule(
            "V03_BALLOT_ID_DERIVES_FROM_ITS_CANDIDATES",
            derived == ballot.ballot,
            || {
                format!(
                    "the ballot calls itself {:?}, but its animation and digests give {derived:?}",
                    ballot.ballot
                )
            },
        ),
        rule(
            "V04_CHOICE_IS_ON_THE_BALLOT",
            choices.contains(&vote.choice.as_str()),
            || {
                format!(
                    "the choice is {:?}; it must be one of {choices:?}",
                    vote.choice
                )
            },
        ),
        rule(
            "V05_REASON_CODE_FITS_THE_CHOICE",
            codes.contains(&vote.reason_code.as_str()),
            || {
                let hint = did_you_mean(&vote.reason_code, codes.iter().copied());
                format!(
                    "the reason code is {:?}; for a {kind} it must be one of {codes:?}{hint}",
                    vote.reason_code
                )
            },
        ),
    ]
}
