//! What a back end is, and how one is chosen.

use std::panic::resume_unwind;
use std::sync::Arc;

use crate::fallback::{Fallback, Warn};

use crate::job::{Frame, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Adapter, Cpu, Gpu, GpuTuning, Image, Oracle, Raster, RenderError, self_test};

/// Below this many frame pixels, opening a device and testing it takes longer than the CPU needs for the whole job.
const PIXELS_WORTH_A_GPU: u64 = 4_000_000_000;

const ASKED_FOR: &str = "asked for";

/// Four integer kernels, each over a list of jobs. Exact back ends give equal results however the lists are split.
/// Several threads may call at once.
pub trait Backend: Send + Sync {
    /// What it is.
    fn info(&self) -> BackendInfo;
    /// Draws frames.
    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError>;
    /// Draws frames and totals their error, storing no picture. Its cost follows what is drawn, not the frame's size.
    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError>;
    /// Draws frames and takes every whole-frame sum.
    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError>;
    /// Tries parts in new places.
    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError>;
}

/// Facts about a back end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackendInfo {
    /// As `--backend` spells it.
    pub name: &'static str,
    /// The adapter, or the SIMD level.
    pub device: String,
    /// Whether its results are the oracle's.
    pub exact: bool,
    /// How many frames a caller should work on together. 1 means that it does best with one frame on each thread.
    pub batch_frames: usize,
}

impl BackendInfo {
    /// How many frames to have ready at a time: enough to keep it and every core busy, and few enough to stay cached.
    pub fn frames_ahead(&self) -> usize {
        (2 * self.batch_frames).max(8 * rayon::current_num_threads())
    }
}

/// Which back end to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// A hardware adapter that passes the self-test, if the job repays its start-up; else the CPU. If the adapter
    /// fails later, the CPU takes over.
    #[default]
    Auto,
    /// [`Oracle`].
    Oracle,
    /// [`Cpu`].
    Cpu,
    /// The best adapter, software or not. It never falls back.
    Gpu,
    /// [`Raster`], on the best adapter.
    Raster {
        /// Take four samples a pixel.
        msaa: bool,
    },
}

/// A back end that is ready to work.
pub struct Chosen {
    /// The back end.
    pub backend: Arc<dyn Backend>,
    /// The same, if it is a GPU.
    pub gpu: Option<Arc<Gpu>>,
    /// Why it was taken.
    pub reason: String,
    /// Whether `auto` passed over an adapter because it failed.
    pub adapter_failed: bool,
    /// The cards that were not tried, and that could share the work.
    spares: Vec<Adapter>,
    /// Under `auto`, what is told when a card fails and the CPU takes over.
    fallback: Option<Warn>,
}

impl Chosen {
    fn plain(backend: impl Backend + 'static, reason: &str) -> Self {
        let backend = Arc::new(backend);
        Self {
            backend,
            gpu: None,
            reason: reason.into(),
            adapter_failed: false,
            spares: Vec::new(),
            fallback: None,
        }
    }

    /// Opens and tests `adapter`. Spare cards are drawn from `later`.
    fn on_gpu(
        adapter: &Adapter,
        later: &[Adapter],
        tuning: GpuTuning,
        fallback: Option<Warn>,
    ) -> Result<Self, RenderError> {
        let gpu = Arc::new(adapter.open(tuning)?);
        self_test::quick(&*gpu)?;
        // One card is listed once for each graphics API that reaches it.
        let spares = later
            .iter()
            .filter(|one| !one.is_software() && one.api() == adapter.api());
        Ok(Self {
            backend: backed(gpu.clone(), fallback.clone()),
            gpu: Some(gpu),
            reason: if fallback.is_some() {
                "a hardware adapter passed the self-test"
            } else {
                ASKED_FOR
            }
            .into(),
            adapter_failed: false,
            spares: spares.cloned().collect(),
            fallback,
        })
    }

    /// If this is a card, opens and tests every other card. For each that fails, says why it is left out.
    pub fn open_spares(&self) -> Vec<Result<Arc<dyn Backend>, String>> {
        // All at once, so that hung cards cost one wait between them.
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(
                self.spares
                    .iter()
                    .map(|one| scope.spawn(|| self.open_spare(one))),
            );
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        })
    }

    fn open_spare(&self, adapter: &Adapter) -> Result<Arc<dyn Backend>, String> {
        let left_out = |error| format!("{}; it is left out", failure(adapter, &error));
        let gpu = adapter.open(GpuTuning::default()).map_err(left_out)?;
        gpu.test_as_spare().map_err(left_out)?;
        Ok(backed(Arc::new(gpu), self.fallback.clone()))
    }
}

impl Choice {
    /// Opens a back end for a job of about `pixels` frame pixels in all.
    ///
    /// `adapter` keeps only the adapters whose name contains it, in either case, or the one with that index. `warn` is
    /// told when `auto` gives up a card, now or during the job.
    pub fn open(
        self,
        pixels: u64,
        adapter: Option<&str>,
        tuning: GpuTuning,
        warn: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Chosen, RenderError> {
        match self {
            Self::Oracle => Ok(Chosen::plain(Oracle, ASKED_FOR)),
            Self::Cpu => Ok(Chosen::plain(Cpu::default(), ASKED_FOR)),
            Self::Gpu => {
                let adapters = at_least_one(adapter)?;
                Chosen::on_gpu(&adapters[0], &adapters[1..], tuning, None)
            }
            Self::Raster { msaa } => Ok(Chosen::plain(
                Raster::open(&at_least_one(adapter)?[0], msaa)?,
                ASKED_FOR,
            )),
            Self::Auto if pixels < PIXELS_WORTH_A_GPU => Ok(Chosen::plain(
                Cpu::default(),
                "the job is too small to repay a GPU's start-up",
            )),
            Self::Auto => Ok(first_sound_card(matching(adapter), tuning, Arc::new(warn))),
        }
    }
}

/// The first hardware adapter that passes the self-test, or else the CPU.
fn first_sound_card(mut adapters: Vec<Adapter>, tuning: GpuTuning, warn: Warn) -> Chosen {
    adapters.retain(|one| !one.is_software());
    let mut reason = if cfg!(feature = "gpu") {
        "there is no hardware adapter"
    } else {
        Adapter::WHY_NONE
    }
    .to_owned();
    for (at, adapter) in adapters.iter().enumerate() {
        let later = &adapters[at + 1..];
        match Chosen::on_gpu(adapter, later, tuning, Some(warn.clone())) {
            Ok(chosen) => {
                return Chosen {
                    adapter_failed: at > 0,
                    ..chosen
                };
            }
            Err(error) => reason = failure(adapter, &error),
        }
        let next = if later.is_empty() {
            "the CPU does the work instead, with the same results"
        } else {
            "it is left out"
        };
        warn(&format!("{reason}; {next}"));
    }
    Chosen {
        adapter_failed: !adapters.is_empty(),
        ..Chosen::plain(Cpu::default(), &reason)
    }
}

/// The card, with the CPU behind it if the run may fall back.
fn backed(gpu: Arc<Gpu>, fallback: Option<Warn>) -> Arc<dyn Backend> {
    match fallback {
        Some(warn) => Arc::new(Fallback::new(gpu, move |text| warn(text))),
        None => gpu,
    }
}

/// What went wrong, without the error's remedy, which is for a run that has stopped.
fn failure(adapter: &Adapter, error: &RenderError) -> String {
    let reason = match error {
        RenderError::Device(reason) | RenderError::NoAdapter(reason) => reason.clone(),
        _ => error.to_string(),
    };
    format!("the GPU {} failed: {reason}", adapter.describe())
}

fn matching(wanted: Option<&str>) -> Vec<Adapter> {
    let matches =
        |index: usize, adapter: &Adapter| match wanted.map(|text| (text, text.parse::<usize>())) {
            None => true,
            Some((_, Ok(number))) => number == index,
            Some((text, Err(_))) => adapter.name().to_lowercase().contains(&text.to_lowercase()),
        };
    Adapter::all()
        .into_iter()
        .enumerate()
        .filter(|(index, one)| matches(*index, one))
        .map(|(_, one)| one)
        .collect()
}

fn at_least_one(wanted: Option<&str>) -> Result<Vec<Adapter>, RenderError> {
    let adapters = matching(wanted);
    if adapters.is_empty() {
        let missing = match wanted {
            Some(text) if cfg!(feature = "gpu") => format!("none matches {text:?}"),
            _ => Adapter::WHY_NONE.into(),
        };
        return Err(RenderError::NoAdapter(missing));
    }
    Ok(adapters)
}
