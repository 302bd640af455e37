//! Exit codes, and the one that each error gets.

use rigfarm::{Error, Fault};

pub const EXIT_CODES: &str = "\
Exit codes:
  0  done, and any verdict asked for holds
  1  a verdict failed, or the content was refused
  2  bad flags, or a missing or unreadable input
  3  the machine failed: device lost, disk full, shard missing";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Refused = 1,
    Usage = 2,
    Machine = 3,
}

/// What every command returns.
pub type Outcome = Result<Exit, Error>;

impl Exit {
    pub fn from_verdict(holds: bool) -> Self {
        if holds { Self::Done } else { Self::Refused }
    }

    /// A machine that gives wrong bits has failed, which is not a verdict on any rig.
    pub fn from_self_test(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Machine }
    }

    pub fn from_error(error: &Error) -> Self {
        match error.fault() {
            Fault::Content => Self::Refused,
            Fault::Usage => Self::Usage,
            Fault::Machine => Self::Machine,
        }
    }
}
