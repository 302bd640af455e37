//! Exit codes, and the one shape that every error takes on its way to the user.

use std::fmt::Display;
use std::process::ExitCode;

use rigfarm_files::FileError;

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

impl Exit {
    pub fn from_verdict(holds: bool) -> Self {
        if holds { Self::Done } else { Self::Refused }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// What every command returns.
pub type Outcome = Result<Exit, Failure>;

/// Printed as `error[code]: message`.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub code: &'static str,
    pub message: String,
}

impl Failure {
    pub fn new(exit: Exit, code: &'static str, message: impl Display) -> Self {
        Self {
            exit,
            code,
            message: message.to_string(),
        }
    }

    /// Says which file the trouble is in.
    pub fn in_file(self, path: &std::path::Path) -> Self {
        Self {
            message: format!("{}: {}", path.display(), self.message),
            ..self
        }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Exit::Usage, "usage", message)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::new(
            if error.is_machine_fault() {
                Exit::Machine
            } else {
                Exit::Usage
            },
            error.code(),
            &error,
        )
    }
}
