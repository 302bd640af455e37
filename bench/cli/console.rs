//! Everything the command prints. Users' text is escaped, and a closed pipe is not an error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use rigfarm_files::{OutputKind, claim_output, printable, write_output};
use serde::Serialize;

use crate::failure::{Exit, Failure};

/// Prints text and a newline on stdout.
pub fn say(text: impl Display) -> Result<(), Failure> {
    let text = text.to_string();
    write_stdout(format!("{}\n", printable(text.trim_end_matches('\n'))).as_bytes())
}

/// Writes bytes to stdout as they are.
pub fn write_stdout(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(
            Exit::Machine,
            "output-unwritable",
            format!("cannot write to stdout: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Whether `--json` was given as `-`, so that stdout must carry nothing else.
pub fn is_stdout(json: Option<&Path>) -> bool {
    json == Some(Path::new("-"))
}

/// Fails now if [`write_file`] would refuse the path.
pub fn claim_file(path: &Path, kind: OutputKind) -> Result<(), Failure> {
    if is_stdout(Some(path)) {
        Ok(())
    } else {
        Ok(claim_output(path, kind)?)
    }
}

/// Writes a file that the user named, or stdout for `-`.
pub fn write_file(path: &Path, kind: OutputKind, bytes: &[u8]) -> Result<(), Failure> {
    // Opened afresh, a redirected stdout would have an offset of its own, and later text would land on these bytes.
    // The name is Unix's; elsewhere it will match nothing.
    if is_stdout(Some(path)) || path == Path::new("/dev/stdout") {
        return write_stdout(bytes);
    }
    Ok(write_output(path, kind, bytes)?)
}

/// Writes a JSON document to a file, or to stdout for `-`.
pub fn write_json(path: &Path, document: &impl Serialize) -> Result<(), Failure> {
    let mut bytes = serde_json::to_vec_pretty(document)
        .map_err(|error| Failure::new(Exit::Machine, "output-unwritable", error))?;
    bytes.push(b'\n');
    write_file(path, OutputKind::Report, &bytes)
}

/// Writes the JSON if it was asked for, and prints the text unless the JSON took stdout.
pub fn publish(
    text: impl Display,
    json: Option<&Path>,
    document: &impl Serialize,
) -> Result<(), Failure> {
    json.map_or(Ok(()), |path| write_json(path, document))?;
    if is_stdout(json) { Ok(()) } else { say(text) }
}

/// Prints `warning: …` on stderr.
pub fn warn(text: impl Display) {
    write_stderr("warning", YELLOW, &text.to_string());
}

/// Prints `note: …` on stderr.
pub fn note(text: impl Display) {
    write_stderr("note", BOLD, &text.to_string());
}

/// Prints `error[code]: …` on stderr.
pub fn report(failure: &Failure) {
    write_stderr(&format!("error[{}]", failure.code), RED, &failure.message);
}

const BOLD: &str = "\x1b[1m";
const RED: &str = "\x1b[1;31m";
const YELLOW: &str = "\x1b[1;33m";

fn write_stderr(label: &str, color: &str, text: &str) {
    let mut stderr = io::stderr().lock();
    let colored =
        stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let (on, off) = if colored {
        (color, "\x1b[0m")
    } else {
        ("", "")
    };
    // There is nowhere left to report a failure of stderr.
    let _ = writeln!(stderr, "{on}{label}{off}: {}", printable(text));
}
