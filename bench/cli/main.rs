//! The `rigfarm` command: arguments, exit codes and printing. The work is done by the library.

mod backend_args;
mod candidate_args;
mod commands;
mod console;
mod exit;
mod spec_args;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use rigfarm::output::{self, Kind};

use crate::exit::{Exit, Outcome};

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

fn main() -> ExitCode {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BYTES)));
    let outcome = match Arguments::command().try_get_matches() {
        Ok(matches) => run(&matches),
        Err(error) => Err(commands::refusal(&error).unwrap_or_else(|| error.exit())),
    };
    match outcome {
        Ok(exit) => exit.into(),
        Err(error) => {
            console::report(&error);
            Exit::from_error(&error).into()
        }
    }
}

fn run(matches: &ArgMatches) -> Outcome {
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
