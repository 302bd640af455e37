//! The `rigfarm` binary.

use std::process::ExitCode;

use rigfarm::cli::{Invocation, run};

/// Loading a rig and posing it make many small allocations, on many threads.
#[cfg(unix)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run(Invocation {
        program: std::env::current_exe().ok(),
        words: std::env::args_os().collect(),
    })
    .into()
}
