//! End-to-end tests of the farm commands.

mod batch;
mod pointers;
mod regress;
mod rigs;
#[cfg(unix)]
mod slurm;
