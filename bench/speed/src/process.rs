//! What a whole process costs.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Outcome;

/// Part of lavapipe's name, so that a machine with a card measures the same driver.
pub const SOFTWARE_ADAPTER: &str = "llvmpipe";

/// One finished process.
pub struct Cost {
    /// User and system seconds, over all its threads.
    pub cpu: f64,
    /// Seconds from its start to its end.
    pub wall: f64,
    /// The most memory that it held, in MB.
    pub peak: f64,
    /// What it printed.
    pub stdout: String,
}

/// Runs a command, which must succeed.
pub fn run(command: &mut Command) -> Outcome<Cost> {
    run_to(0, command)
}

/// Runs a command, which must exit with this code.
pub fn run_to(code: i32, command: &mut Command) -> Outcome<Cost> {
    let started = Instant::now();
    let mut stdout = String::new();
    let mut child = command
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| format!("{command:?}: {error}"))?;
    child
        .stdout
        .take()
        .ok_or("no pipe")?
        .read_to_string(&mut stdout)?;
    let ended = child.wait4()?;
    let wall = started.elapsed().as_secs_f64();
    if ended.status.code() != Some(code) {
        return Err(format!("{command:?} ended with {}:\n{stdout}", ended.status).into());
    }
    let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Cost {
        cpu,
        wall,
        peak: ended.rusage.maxrss as f64 / 1e6,
        stdout,
    })
}

/// Of an odd number of runs, the one with the middle wall time.
pub fn median(runs: usize, once: impl FnMut() -> Outcome<Cost>) -> Outcome<Cost> {
    median_by(runs, |cost| cost.wall, once)
}

/// Of an odd number of results, the one with the middle figure.
pub fn median_by<T>(
    runs: usize,
    figure: impl Fn(&T) -> f64,
    mut once: impl FnMut() -> Outcome<T>,
) -> Outcome<T> {
    let mut results = (0..runs).map(|_| once()).collect::<Outcome<Vec<_>>>()?;
    results.sort_by(|a, b| figure(a).total_cmp(&figure(b)));
    Ok(results.swap_remove(runs / 2))
}
