//! Choosing a back end, and the adapters behind it.

use std::panic::resume_unwind;
use std::sync::Arc;

use crate::allotment::Allotment;
use crate::team::{Outlook, Start, Team, Warn};
use crate::{Adapter, Backend, Cpu, GpuTuning, Oracle, Raster, RenderError};

/// What draws and measures. All but `Raster` give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The CPU, and in a long job each hardware GPU that passes the self-test and is faster than a core.
    #[default]
    Auto,
    /// The plain scalar definition.
    Oracle,
    /// SIMD on all cores.
    Cpu,
    /// Compute shaders on the best adapter, software ones included. It never falls back.
    Gpu,
    /// A render pipeline on the best adapter: what a game engine would show.
    Raster {
        /// Take four samples a pixel.
        msaa: bool,
    },
}

/// A back end that is ready to work.
pub struct Chosen {
    /// The back end.
    pub backend: Arc<dyn Backend>,
    /// Under `gpu`, the other cards that could share the work.
    spares: Vec<Adapter>,
}

impl Chosen {
    fn alone(backend: impl Backend + 'static) -> Self {
        Self {
            backend: Arc::new(backend),
            spares: Vec::new(),
        }
    }

    /// Opens and tests the cards that `gpu` did not take. For each that fails, says why it is left out.
    pub fn open_spares(&self) -> Vec<Result<Arc<dyn Backend>, String>> {
        open_each(&self.spares, |adapter| {
            let gpu = adapter.open(GpuTuning::default())?;
            gpu.test_as_spare()?;
            Ok(Arc::new(gpu))
        })
    }
}

/// All at once, so that hung cards cost one wait between them.
fn open_each(
    adapters: &[Adapter],
    open: impl Fn(&Adapter) -> Result<Arc<dyn Backend>, RenderError> + Sync,
) -> Vec<Result<Arc<dyn Backend>, String>> {
    let open = |adapter: &Adapter| {
        // The error's remedy is for a run that has stopped.
        let reason = |error| match error {
            RenderError::Device(reason) | RenderError::NoAdapter(reason) => reason,
            _ => error.to_string(),
        };
        let card = adapter.describe();
        open(adapter)
            .map_err(|error| format!("the GPU {card} failed: {}; it is left out", reason(error)))
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(adapters.iter().map(|one| scope.spawn(|| open(one))));
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .map(|opened| opened.unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

impl Choice {
    /// Opens a back end for a job of about `pixels` frame pixels in all.
    ///
    /// `adapter` takes the first adapter whose name contains it, in either case, or the one with that index. `warn` is
    /// told when `auto` gives up a card.
    pub fn open(
        self,
        pixels: u64,
        adapter: Option<&str>,
        tuning: GpuTuning,
        warn: impl Fn(&str) + Send + Sync + 'static,
    ) -> Result<Chosen, RenderError> {
        match self {
            Self::Oracle => Ok(Chosen::alone(Oracle)),
            Self::Cpu => Ok(Chosen::alone(Cpu::default())),
            Self::Gpu => {
                let adapters = at_least_one(adapter)?;
                let gpu = adapters[0].open(tuning)?;
                let spares = cards(adapters).into_iter().skip(1);
                Ok(Chosen {
                    spares: spares.filter(|_| adapter.is_none()).collect(),
                    ..Chosen::alone(gpu)
                })
            }
            Self::Raster { msaa } => Ok(Chosen::alone(Raster::open(
                &at_least_one(adapter)?[0],
                msaa,
            )?)),
            Self::Auto => Ok(auto(
                pixels,
                adapter.map(str::to_owned),
                tuning,
                Arc::new(warn),
            )),
        }
    }
}

fn auto(pixels: u64, wanted: Option<String>, tuning: GpuTuning, warn: Warn) -> Chosen {
    let allotment = Allotment::of_this_job();
    let start = match (&wanted, allotment) {
        (None, Some(allotment)) if allotment.is_empty() => return Chosen::alone(Cpu::default()),
        (Some(_), _) | (_, Some(_)) => Start::Asked,
        _ => Start::IfLong(Outlook::of(pixels)),
    };
    let is_asked = matches!(start, Start::Asked);
    let tell = warn.clone();
    let open = move || {
        let mut cards = cards(matching(wanted.as_deref()));
        if wanted.is_some() {
            cards.truncate(1);
        } else if cards.is_empty() && is_asked {
            tell(
                "no Vulkan driver offers the GPU that Slurm allotted, so the CPU works alone; `rigfarm doctor` says more",
            );
        }
        let opened = open_each(&cards, |adapter| Ok(Arc::new(adapter.open(tuning)?)));
        let sound = |opened: Result<_, String>| opened.inspect_err(|note| tell(note)).ok();
        opened.into_iter().filter_map(sound).collect()
    };
    Chosen::alone(Team::new(start, Box::new(open), warn))
}

/// The hardware among some adapters. One card is listed once for each graphics API that reaches it.
fn cards(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    adapters.retain(|one| !one.is_software());
    let api = adapters.first().map(Adapter::api);
    adapters.retain(|one| Some(one.api()) == api);
    adapters
}

/// The adapters that are named, or else allotted, or else all.
fn matching(wanted: Option<&str>) -> Vec<Adapter> {
    let all = Adapter::all();
    if let Some(text) = wanted {
        let matches = |(index, adapter): &(usize, Adapter)| match text.parse::<usize>() {
            Ok(number) => number == *index,
            Err(_) => adapter.name().to_lowercase().contains(&text.to_lowercase()),
        };
        return all
            .into_iter()
            .enumerate()
            .filter(matches)
            .map(|one| one.1)
            .collect();
    }
    let Some(allotment) = Allotment::of_this_job().filter(|own| !own.is_empty()) else {
        return all;
    };
    let mut cards = cards(all);
    // Slurm does not count the processor's own graphics beside a card.
    let has_discrete = cards.iter().any(Adapter::is_discrete);
    cards.retain(|card| card.is_discrete() == has_discrete);
    cards.sort_by(|a, b| a.bus().cmp(b.bus()));
    allotment.pick(cards)
}

fn at_least_one(wanted: Option<&str>) -> Result<Vec<Adapter>, RenderError> {
    let adapters = matching(wanted);
    if adapters.is_empty() {
        let missing = match wanted {
            Some(text) if cfg!(feature = "gpu") => format!("none matches {text:?}"),
            None if !Adapter::all().is_empty() => "none is the card that Slurm allotted".into(),
            _ => Adapter::WHY_NONE.into(),
        };
        return Err(RenderError::NoAdapter(missing));
    }
    Ok(adapters)
}
