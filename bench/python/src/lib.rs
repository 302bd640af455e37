//! `rigfarm._native`: the library's calls, with Python's values. The package beside this gives them their public form.
#![cfg(feature = "module")]

mod job;
mod options;
mod reference;
mod rig;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use rigfarm::cli::{self, Invocation};

/// Runs the `rigfarm` command, and gives its exit code.
#[pyfunction]
fn main(py: Python<'_>, program: Option<PathBuf>, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        let code = cli::run(Invocation { program, words });
        // Python will end the process, and knows nothing of this buffer.
        _ = std::io::stdout().flush();
        code
    })
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    cli::keep_freed_memory();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_class::<reference::Checked>()?;
    module.add_class::<reference::Reference>()?;
    module.add_class::<rig::Rig>()
}
