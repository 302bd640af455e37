//! The `rigfarm` binary.

use std::process::ExitCode;

use rigfarm::cli::{Invocation, run};

fn main() -> ExitCode {
    run(Invocation {
        program: std::env::current_exe().ok(),
        words: std::env::args_os().collect(),
    })
    .into()
}
