//! The `rigfarm` command: arguments, exit codes and printing. The work is done by the library's public functions.
//!
//! It is compiled into the library so that the Python package can run it too.

mod backend_args;
mod candidate_args;
mod commands;
mod console;
mod exit;
mod spec_args;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use rigfarm::output::{self, Kind};

use crate::cli::exit::{Exit, Outcome};

/// Headless render and verification farm for skeletal animation, bit-exact on GPU and CPU.
#[derive(Parser)]
#[command(name = "rigfarm", bin_name = "rigfarm", version, after_help = exit::EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// glibc hands freed memory back to the system at once, and a check then faults it in again for every probe. Once it
/// has seen a block this large freed, it keeps up to twice as much; see `M_MMAP_THRESHOLD` in mallopt(3).
const KEPT_BYTES: usize = 8 << 20;

/// How the command was started.
#[derive(Debug)]
pub struct Invocation {
    /// The file that starts it again, for the tasks of a Slurm job.
    pub program: Option<PathBuf>,
    /// Its name, and then its arguments.
    pub words: Vec<OsString>,
}

static INVOCATION: OnceLock<Invocation> = OnceLock::new();

/// Runs the command, and gives its exit code. It takes over the process, so call it once.
pub fn run(invocation: Invocation) -> u8 {
    keep_freed_memory();
    let words = &INVOCATION.get_or_init(|| invocation).words;
    let outcome = match Arguments::command().try_get_matches_from(words) {
        Ok(matches) => run_matched(&matches),
        Err(error) => Err(commands::refusal(&error).unwrap_or_else(|| error.exit())),
    };
    let exit = outcome.unwrap_or_else(|error| {
        console::report(&error);
        Exit::from_error(&error)
    });
    exit as u8
}

/// Makes glibc keep the memory that a job frees, for the job's next step.
pub fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BYTES)));
}

fn run_matched(matches: &ArgMatches) -> Outcome {
    let arguments = Arguments::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    output::begin_run();
    // A report is written last, so the path of any command's `--json` is tried before the work.
    if let Some((_, flags)) = matches.subcommand()
        && let Ok(Some(report)) = flags.try_get_one::<PathBuf>("json")
    {
        console::claim_file(report, Kind::Report)?;
    }
    arguments.command.run()
}
