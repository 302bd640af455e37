//! Everything the command prints. Users' text is escaped, and a closed pipe is not an error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use rigfarm::output::{self, Kind, printable};
use rigfarm::{Error, Fault, Listener, PassedOver};
use serde::Serialize;

/// Prints text and a newline on stdout.
pub fn say(text: impl Display) -> Result<(), Error> {
    let text = text.to_string();
    write_stdout(format!("{}\n", printable(text.trim_end_matches('\n'))).as_bytes())
}

/// Writes bytes to stdout as they are.
pub fn write_stdout(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    settle(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

/// Prints a document on one line as it is made, since it may be far larger than what it is made from.
pub fn stream_json(document: &impl Serialize) -> Result<(), Error> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = serde_json::to_writer(&mut stdout, document).map_err(io::Error::from);
    settle(
        written
            .and_then(|()| writeln!(stdout))
            .and_then(|()| stdout.flush()),
    )
}

fn settle(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            Fault::Machine,
            "output-unwritable",
            format!("cannot write to stdout: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Prints a line for each file that was written.
pub fn say_wrote(paths: &[impl AsRef<Path>]) -> Result<(), Error> {
    paths
        .iter()
        .try_for_each(|path| say(format_args!("rigfarm: wrote {}", path.as_ref().display())))
}

/// Whether `--json` was given as `-`, so that stdout must carry nothing else.
pub fn is_stdout(json: Option<&Path>) -> bool {
    json == Some(Path::new("-"))
}

/// Fails now if [`write_file`] would refuse the path.
pub fn claim_file(path: &Path, kind: Kind) -> Result<(), Error> {
    if is_stdout(Some(path)) {
        Ok(())
    } else {
        output::claim(path, kind)
    }
}

/// Writes a file that the user named, or stdout for `-`.
pub fn write_file(path: &Path, kind: Kind, bytes: &[u8]) -> Result<(), Error> {
    // Opened afresh, a redirected stdout would have an offset of its own, and later text would land on these bytes.
    // The name is Unix's; elsewhere it will match nothing.
    if is_stdout(Some(path)) || path == Path::new("/dev/stdout") {
        return write_stdout(bytes);
    }
    output::write(path, kind, bytes)
}

/// Writes a JSON document to a file, or to stdout for `-`.
pub fn write_json(path: &Path, document: &impl Serialize) -> Result<(), Error> {
    let mut bytes = serde_json::to_vec_pretty(document)
        .map_err(|error| Error::new(Fault::Machine, "output-unwritable", error))?;
    bytes.push(b'\n');
    write_file(path, Kind::Report, &bytes)
}

/// Writes the JSON if it was asked for, and prints the text unless the JSON took stdout.
pub fn publish(
    text: impl Display,
    json: Option<&Path>,
    document: &impl Serialize,
) -> Result<(), Error> {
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
pub fn report(error: &Error) {
    write_stderr(&format!("error[{}]", error.code()), RED, &error.to_string());
}

pub fn note_passed_over(all: &[PassedOver]) {
    PassedOver::notes(all).iter().for_each(note);
}

/// Prints what a job has to say on stderr, with a bar of its progress if that is a terminal.
pub fn listener() -> Arc<dyn Listener> {
    let style = ProgressStyle::with_template(
        "{wide_bar} {human_pos}/{human_len} {msg}, {elapsed} so far, about {eta} left",
    );
    Arc::new(Bar(ProgressBar::no_length().with_style(
        style.unwrap_or_else(|_| ProgressStyle::default_bar()),
    )))
}

struct Bar(ProgressBar);

impl Bar {
    /// A bar that has not begun is not drawn again after the text.
    fn above(&self, print: impl FnOnce()) {
        if self.0.length().is_some() && !self.0.is_finished() {
            self.0.suspend(print)
        } else {
            print()
        }
    }
}

impl Listener for Bar {
    fn warn(&self, text: &str) {
        self.above(|| warn(text));
    }

    fn note(&self, text: &str) {
        self.above(|| note(text));
    }

    fn begin(&self, stage: &'static str, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_message(stage);
        self.0.reset();
        if total == 0 {
            self.0.finish_and_clear();
        }
    }

    fn step(&self) {
        self.0.inc(1);
        if Some(self.0.position()) == self.0.length() {
            self.0.finish_and_clear();
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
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
