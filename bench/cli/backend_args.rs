//! The flags that every drawing command takes.

use rigfarm::{Backend, Error, Machine};

use crate::cli::console;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendName {
    /// The CPU, joined in a long job by each GPU that passes the self-test and is faster than a core
    #[default]
    Auto,
    /// The plain scalar definition
    Oracle,
    /// SIMD on all cores
    Cpu,
    /// Compute shaders on the best adapter, software ones included; never falls back
    Gpu,
    /// A render pipeline on the best adapter: what a game engine would show. Not exact, so refused for baselines
    Raster,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct BackendArgs {
    /// What draws and measures; the exact back ends give the same bits
    #[arg(long, value_enum, default_value_t, env = "RIGFARM_BACKEND", help_heading = HEADING)]
    pub backend: BackendName,
    /// The adapter to use, by its number in `rigfarm doctor` or by part of its name; auto starts it at once
    #[arg(long, value_name = "NAME", env = "RIGFARM_ADAPTER", help_heading = HEADING)]
    pub adapter: Option<String>,
    /// Smooth edges with four samples a pixel; only with `--backend raster`
    #[arg(long, help_heading = HEADING)]
    pub msaa: bool,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = HEADING)]
    pub threads: Option<u16>,
    /// Print the time taken on stderr, with a GPU's time in each stage
    #[arg(long, help_heading = HEADING)]
    pub timings: bool,
}

const HEADING: &str = "Back end";

impl BackendArgs {
    pub fn machine(&self) -> Result<Machine, Error> {
        let backend = match self.backend {
            BackendName::Raster => Backend::Raster { msaa: self.msaa },
            _ if self.msaa => {
                return Err(Error::usage(
                    "--msaa needs --backend raster; the exact back ends take one sample a pixel",
                ));
            }
            BackendName::Auto => Backend::Auto,
            BackendName::Oracle => Backend::Oracle,
            BackendName::Cpu => Backend::Cpu,
            BackendName::Gpu => Backend::Gpu,
        };
        Ok(Machine {
            backend,
            adapter: self.adapter.clone(),
            threads: self.threads.map(usize::from),
            timings: self.timings,
            listener: Some(console::listener()),
            stop: None,
        })
    }
}
