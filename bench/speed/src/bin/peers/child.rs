//! Work that no command of rigfarm does alone. It runs in a process of its own, so that all of its cost is counted.

use std::path::PathBuf;

use rigfarm_open::{Options, PageCache, Role, open};
use rigfarm_render::frames::{Plan, Renderer};
use rigfarm_render::{Adapter, Backend, Choice, GpuTuning, Style};
use rigfarm_speed::{Outcome, Workload, pose_all};

use rigfarm_speed::process::SOFTWARE_ADAPTER;

/// The first argument of such a process.
pub const WORD: &str = "--child";

/// Each prints how many frames it got through.
#[derive(clap::Parser)]
pub enum Work {
    /// Poses and draws every frame of each candidate, and keeps nothing.
    Draw {
        backend: String,
        longest: u32,
        candidates: Vec<PathBuf>,
    },
    /// Loads, poses, packs and uploads every frame of each candidate, laid out as for a hardware GPU. No shader runs.
    Host { candidates: Vec<PathBuf> },
}

impl Work {
    pub fn run(self) -> Outcome<()> {
        let mut frames = 0;
        match self {
            Self::Draw {
                backend,
                longest,
                candidates,
            } => {
                let choice = if backend == "raster" {
                    Choice::Raster { msaa: false }
                } else {
                    Choice::Cpu
                };
                let chosen =
                    choice.open(0, Some(SOFTWARE_ADAPTER), GpuTuning::default(), |_| {})?;
                let pages = PageCache::default();
                let load = |path: &PathBuf| {
                    open(path, &Options::default(), &pages).map(|opened| opened.shot)
                };
                let takes = Plan {
                    longest,
                    ..Plan::default()
                }
                .takes(&load(&candidates[0])?)?;
                for path in &candidates {
                    let shot = load(path)?;
                    let renderer = Renderer::new(&*chosen.backend, &shot, Style::default());
                    for take in &takes {
                        frames += renderer
                            .draw(take, &Vec::from_iter(0..take.sampled), |_, _| Ok(()))?
                            .len();
                    }
                }
            }
            Self::Host { candidates } => {
                let tuning = GpuTuning {
                    tile: Some([16, 16]),
                    ..GpuTuning::default()
                };
                let gpu = Adapter::all()
                    .first()
                    .ok_or("there is no adapter")?
                    .open(tuning)?;
                let workload = Workload::new(&candidates[0], 256)?;
                gpu.score(&workload.jobs(&workload.frames[..1]))?;
                gpu.rehearse();
                // As `batch` does, find the atlas once for the whole folder.
                let first = open(&candidates[0], &Options::default(), &workload.pages)?;
                let options = Options {
                    atlases: first
                        .files_as(Role::Atlas)
                        .map(|file| file.path.clone())
                        .collect(),
                    ..Options::default()
                };
                for path in &candidates {
                    let posed = pose_all(
                        &open(path, &options, &workload.pages)?.shot,
                        &workload.takes,
                    )?;
                    gpu.score(&workload.jobs(&posed))?;
                    frames += posed.len();
                }
            }
        }
        println!("{frames}");
        Ok(())
    }
}
