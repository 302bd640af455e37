//! What a rule is, and how it gets its verdict.

use std::fmt;

use crate::skip::Skip;
use crate::subject::Subject;
use crate::{Profile, Row, Status};

/// Faults of one rule that a report lists; the rest are counted.
const MAX_LISTED_FAULTS: usize = 20;

/// Whose rule it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The data is wrong in any runtime. In every profile.
    Validity,
    /// The data is valid, but costly or impossible for a simple renderer. Only in `rig-play`.
    Renderer,
    /// The data breaks a promise of the rig spec. Only in `rig-play`.
    Archetype,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Validity => "validity",
            Self::Renderer => "renderer",
            Self::Archetype => "archetype",
        })
    }
}

/// One named assertion. Its `Display` is its entry in `rigfarm guide`.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// Such as `A05_CURVE_ARRAY_LENGTH`. It never changes.
    pub name: &'static str,
    /// Whose rule it is.
    pub kind: Kind,
    /// What must be true.
    pub holds: &'static str,
    /// What goes wrong otherwise.
    pub reason: &'static str,
    /// What to change.
    pub remedy: &'static str,
    /// When it has nothing to measure; empty if it always has.
    pub skips: &'static str,
    pub(crate) check: fn(&Subject, &mut Vec<String>) -> Result<(), Skip>,
}

impl Rule {
    /// Whether the profile runs it.
    pub fn is_in(&self, profile: Profile) -> bool {
        self.kind == Kind::Validity || profile == Profile::RigPlay
    }

    pub(crate) fn judge(&self, subject: &Subject) -> Row {
        let row = |status, messages| Row {
            name: self.name.to_owned(),
            status,
            messages,
        };
        let profile = subject.input.profile;
        if !self.is_in(profile) {
            return row(
                Status::Prof,
                vec![format!("{} rule, not in profile \"{profile}\"", self.kind)],
            );
        }
        let mut faults = Vec::new();
        match (self.check)(subject, &mut faults) {
            _ if !faults.is_empty() => {
                if faults.len() > MAX_LISTED_FAULTS + 1 {
                    let unlisted = faults.split_off(MAX_LISTED_FAULTS).len();
                    faults.push(format!("and {unlisted} more"));
                }
                row(Status::Fail, faults)
            }
            Ok(()) => row(Status::Pass, Vec::new()),
            Err(Skip::NoSubject) => row(Status::Skip, vec![self.skips.to_owned()]),
            Err(Skip::Because(reason)) => row(Status::Skip, vec![reason.into_owned()]),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let profiles = if self.is_in(Profile::Spine) {
            "every profile"
        } else {
            "profile rig-play"
        };
        writeln!(f, "{}  ({} rule, in {profiles})", self.name, self.kind)?;
        let entries = [
            ("Holds", self.holds),
            ("Why", self.reason),
            ("Remedy", self.remedy),
            ("Skips", self.skips),
        ];
        (entries.iter().filter(|(_, text)| !text.is_empty()))
            .try_for_each(|(label, text)| writeln!(f, "  {label:<7} {text}"))
    }
}
