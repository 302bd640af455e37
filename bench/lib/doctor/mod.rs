//! Finding out what the machine can do.

mod course;

use std::fmt;
use std::sync::Arc;

use rigfarm_render::self_test::{self, Benchmark, Rate, SceneSpec};
use rigfarm_render::{Adapter, Backend, Cpu, GpuTuning, RASTER_RULES, RenderError};
use schemars::JsonSchema;
use serde::Serialize;

use self::course::{Course, JobTime};
use crate::error::Error;
use crate::machine::Listener;

/// How the machine is examined.
#[derive(Clone, Default)]
pub struct DoctorOptions {
    /// Also time the CPU and each adapter on a built-in scene, and on a batch, a check and a fit.
    pub bench: bool,
    /// Who hears of a card that fails.
    pub listener: Option<Arc<dyn Listener>>,
}

/// What `rigfarm doctor` found.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DoctorReport {
    /// `rigfarm-doctor/1`.
    spec: &'static str,
    /// The version of the raster rules.
    raster_rules: u32,
    /// All that depends on the machine.
    run: Findings,
    #[serde(skip)]
    is_sound: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Findings {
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
    /// With `--bench`, its time for some whole jobs, unless it is a software adapter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    jobs: Vec<JobTime>,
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
            jobs: Vec::new(),
        }
    }

    fn time(&mut self, course: &Course, backend: crate::Backend, adapter: Option<usize>) {
        let machine = crate::Machine {
            backend,
            adapter: adapter.map(|index| index.to_string()),
            ..Default::default()
        };
        match self.exact.then(|| course.time(&machine)) {
            Some(Ok(jobs)) => self.jobs = jobs,
            Some(Err(error)) => (self.exact, self.problem) = (false, Some(error.to_string())),
            None => {}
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

impl DoctorReport {
    /// Whether the CPU and every adapter give the oracle's bits.
    pub fn passed(&self) -> bool {
        self.is_sound
    }
}

/// Lists the adapters, tests them and the CPU against the oracle, and says what [`Backend::Auto`](crate::Backend) takes.
pub fn doctor(options: &DoctorOptions) -> Result<DoctorReport, Error> {
    let cpu = Cpu::default();
    let tuning = GpuTuning::default();
    let benchmarks = if options.bench {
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
    let all = Adapter::all();
    let mut adapters = Vec::from_iter(all.iter().map(examine));
    let mut cpu = Tested::new(cpu.info().device, None, test(&cpu, &benchmarks));
    if options.bench {
        let course = Course::lay()?;
        cpu.time(&course, crate::Backend::Cpu, None);
        // A software adapter would take minutes, and says nothing of a card.
        for at in (0..all.len()).filter(|&at| !all[at].is_software()) {
            adapters[at].time(&course, crate::Backend::Gpu, Some(at));
        }
    }
    for Tested { name, problem, .. } in &adapters {
        if let (Some(listener), Some(problem)) = (&options.listener, problem) {
            listener.warn(&format!("the adapter {name} failed: {problem}"));
        }
    }
    let mut cards = all
        .iter()
        .zip(&adapters)
        .filter(|(one, _)| !one.is_software());
    let (auto, auto_reason) = match cards.clone().next() {
        None if cfg!(feature = "gpu") => ("cpu", "there is no hardware adapter"),
        None => ("cpu", Adapter::WHY_NONE),
        Some(_) if cards.any(|(_, tested)| tested.exact) => {
            ("gpu", "a hardware adapter passed the self-test")
        }
        Some(_) => ("cpu", "no hardware adapter passed the self-test"),
    };
    let run = Findings {
        threads: rayon::current_num_threads(),
        cpu,
        adapters,
        auto,
        auto_reason: auto_reason.into(),
    };
    let is_sound = run.cpu.exact && run.adapters.iter().all(|adapter| adapter.exact);
    Ok(DoctorReport {
        spec: "rigfarm-doctor/1",
        raster_rules: RASTER_RULES,
        run,
        is_sound,
    })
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
            .try_for_each(|rate| write!(f, "\n           {rate}, drawn and scored"))?;
        self.jobs
            .iter()
            .try_for_each(|job| write!(f, "\n           {job}"))
    }
}

impl fmt::Display for DoctorReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Findings {
            threads,
            cpu,
            adapters,
            auto,
            auto_reason,
        } = &self.run;
        writeln!(
            f,
            "rigfarm {}, raster rules {}, {} on {}",
            env!("CARGO_PKG_VERSION"),
            self.raster_rules,
            std::env::consts::OS,
            std::env::consts::ARCH
        )?;
        writeln!(f, "cpu        {threads} thread(s), {cpu}")?;
        adapters
            .iter()
            .enumerate()
            .try_for_each(|(index, adapter)| writeln!(f, "adapter {index:<2} {adapter}"))?;
        let small_jobs = if *auto == "cpu" {
            ""
        } else {
            "; it joins the cpu in a long job, if it is faster than a core"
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
