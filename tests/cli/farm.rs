//! End-to-end tests of the farm commands.

mod batch;
mod fence;
mod limits;
mod pointers;
mod regress;
mod rigs;
#[cfg(unix)]
mod slurm;
mod stale;
