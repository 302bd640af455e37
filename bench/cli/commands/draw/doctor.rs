//! `rigfarm doctor`

use std::fmt;
use std::path::PathBuf;

use rigfarm_render::self_test::{self, Benchmark, Rate, SceneSpec};
use rigfarm_render::{Adapter, Backend, Choice, Cpu, GpuTuning, RASTER_RULES, RenderError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::console::{self, publish};
use crate::failure::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigfarm doctor --json machine.json\n  rigfarm doctor --bench")]
pub struct Args {
    /// Also time the CPU and each adapter on a built-in scene, holding every score against the oracle's
    #[arg(long)]
    bench: bool,
    /// Write the findings as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

/// What `rigfarm doctor` found.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// `rigfarm-doctor/1`.
    spec: &'static str,
    /// The version of the raster rules.
    raster_rules: u32,
    /// All that depends on the machine.
    run: Machine,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Machine {
    threads: usize,
    cpu: Tested,
    adapters: Vec<Tested>,
    /// What `auto` takes for a large job.
    auto: &'static str,
    auto_reason: String,
}

#[derive(Serialize, JsonSchema)]
struct Tested {
    name: String,
    driver: Option<String>,
    /// Whether every kernel gave the oracle's bits.
    exact: bool,
    problem: Option<String>,
    /// With `--bench`, its speed at each frame size.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rates: Vec<Rate>,
}

impl Tested {
    fn new(name: String, driver: Option<String>, outcome: Result<Vec<Rate>, RenderError>) -> Self {
        let problem = outcome.as_ref().err().map(ToString::to_string);
        Self {
            name,
            driver,
            exact: outcome.is_ok(),
            problem,
            rates: outcome.unwrap_or_default(),
        }
    }
}

fn test(backend: &dyn Backend, benchmarks: &[Benchmark]) -> Result<Vec<Rate>, RenderError> {
    self_test::thorough(
        backend,
        (0..8).map(|seed| SceneSpec {
            seed,
            solid: seed >= 6,
            ..SceneSpec::default()
        }),
    )?;
    benchmarks
        .iter()
        .map(|benchmark| benchmark.time(backend))
        .collect()
}

impl Args {
    pub fn run(self) -> Outcome {
        let cpu = Cpu::default();
        let tuning = GpuTuning::default();
        let benchmarks = if self.bench {
            Benchmark::all()?
        } else {
            Vec::new()
        };
        let examine = |adapter: &Adapter| {
            Tested::new(
                adapter.describe(),
                Some(adapter.driver()),
                adapter.open(tuning).and_then(|gpu| test(&gpu, &benchmarks)),
            )
        };
        let chosen = Choice::Auto.open(u64::MAX, None, tuning, |text| console::warn(text))?;
        let run = Machine {
            threads: rayon::current_num_threads(),
            cpu: Tested::new(cpu.info().device, None, test(&cpu, &benchmarks)),
            adapters: Adapter::all().iter().map(examine).collect(),
            auto: chosen.backend.info().name,
            auto_reason: chosen.reason,
        };
        let sound = run.cpu.exact
            && !chosen.adapter_failed
            && run.adapters.iter().all(|adapter| adapter.exact);
        let diagnosis = Diagnosis {
            spec: "rigfarm-doctor/1",
            raster_rules: RASTER_RULES,
            run,
        };
        publish(&diagnosis, self.json.as_deref(), &diagnosis)?;
        Ok(if sound { Exit::Done } else { Exit::Machine })
    }
}

impl fmt::Display for Tested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.name)?;
        self.driver
            .iter()
            .try_for_each(|driver| write!(f, ", driver {driver}"))?;
        match &self.problem {
            None => write!(
                f,
                "\n           self-test passed: every kernel gives the oracle's bits"
            ),
            Some(problem) => write!(f, "\n           self-test FAILED: {problem}"),
        }?;
        self.rates
            .iter()
            .try_for_each(|rate| write!(f, "\n           {rate}, drawn and scored"))
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Machine {
            threads,
            cpu,
            adapters,
            auto,
            auto_reason,
        } = &self.run;
        writeln!(
            f,
            "rigfarm {}, raster rules {}",
            env!("CARGO_PKG_VERSION"),
            self.raster_rules
        )?;
        writeln!(f, "cpu        {threads} thread(s), {cpu}")?;
        adapters
            .iter()
            .enumerate()
            .try_for_each(|(index, adapter)| writeln!(f, "adapter {index:<2} {adapter}"))?;
        let small_jobs = if *auto == "cpu" {
            ""
        } else {
            "; jobs too small to repay its start-up stay on the cpu"
        };
        writeln!(f, "auto       takes {auto}: {auto_reason}{small_jobs}")?;
        if adapters.is_empty() {
            write!(
                f,
                "\nNo adapter was found, so rigfarm runs on the CPU, with the same results.\n{}",
                Adapter::HOW_TO_GET_ONE
            )
        } else {
            Ok(())
        }
    }
}
