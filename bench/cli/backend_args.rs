//! The flags that every drawing command takes.

use std::time::Instant;

use rigfarm_render::{Choice, Chosen, Fault, GpuTuning, RenderError};

use crate::console;
use crate::failure::{Exit, Failure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendName {
    /// A hardware GPU that passes the self-test, if the job repays its start-up; else cpu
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
    /// The adapter to use, by its number in `rigfarm doctor` or by part of its name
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
    /// Sizes the thread pool. Call it before any parallel work.
    pub fn start_threads(&self) {
        if let Some(threads) = self.threads {
            // Fails only if the pool is running already, from an earlier call with the same count.
            let _ = rayon::ThreadPoolBuilder::new()
                .num_threads(threads.into())
                .build_global();
        }
    }

    /// Opens the back end for a job of about this many frame pixels.
    pub fn open(&self, pixels: u64) -> Result<Chosen, Failure> {
        self.start_threads();
        let choice = match self.backend {
            BackendName::Raster => Choice::Raster { msaa: self.msaa },
            _ if self.msaa => {
                return Err(Failure::usage(
                    "--msaa needs --backend raster; the exact back ends take one sample a pixel",
                ));
            }
            BackendName::Auto => Choice::Auto,
            BackendName::Oracle => Choice::Oracle,
            BackendName::Cpu => Choice::Cpu,
            BackendName::Gpu => Choice::Gpu,
        };
        let tuning = GpuTuning {
            timestamps: self.timings,
            ..GpuTuning::default()
        };
        Ok(
            choice.open(pixels, self.adapter.as_deref(), tuning, |text| {
                console::warn(text)
            })?,
        )
    }

    /// Prints what `--timings` asks for.
    pub fn report_timings(&self, chosen: &Chosen, started: Instant) {
        if !self.timings {
            return;
        }
        let info = chosen.backend.info();
        console::note(format_args!(
            "{:.3} s on {} ({})",
            started.elapsed().as_secs_f64(),
            info.name,
            info.device
        ));
        for (stage, seconds) in chosen.gpu.iter().flat_map(|gpu| gpu.stage_times().0) {
            console::note(format_args!(
                "{:9.3} ms in the {stage} stage",
                1e3 * seconds
            ));
        }
    }
}

impl From<Fault> for Exit {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Content => Self::Refused,
            Fault::Usage => Self::Usage,
            Fault::Machine => Self::Machine,
        }
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        Self::new(error.fault().into(), error.code(), &error)
    }
}
