//! Work that no command of rigfarm does alone. It runs in a process of its own, so that all of its cost is counted.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rigfarm_farm::{BackendPool, BatchRequest, Job};
use rigfarm_open::{Options, PageCache, open};
use rigfarm_render::frames::{Plan, Renderer};
use rigfarm_render::{
    Adapter, Backend, Choice, Cpu, FrameBuilder, GpuTuning, Reference, ScoreJob, Style,
};
use rigfarm_speed::Outcome;
use rigfarm_speed::process::SOFTWARE_ADAPTER;
use serde_json::Value;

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
    /// All of a `batch` on a GPU, with work laid out as for a hardware one, except that no shader runs.
    Host {
        candidates: PathBuf,
        frames: PathBuf,
        out: PathBuf,
        /// The rig that the frames are of.
        rig: PathBuf,
    },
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
            Self::Host {
                candidates,
                frames: references,
                out,
                rig,
            } => {
                let tuning = GpuTuning {
                    tile: Some([16, 16]),
                    ..GpuTuning::default()
                };
                let gpu = Adapter::all()
                    .first()
                    .ok_or("there is no adapter")?
                    .open(tuning)?;
                // A rehearsal runs no self-test, so one real frame comes first.
                let shot = open(&rig, &Options::default(), &PageCache::default())?.shot;
                let take = &Plan::default().takes(&shot)?[0];
                let pose = shot.source().setup();
                let frame =
                    &FrameBuilder::new(&shot).frame(&pose, &take.camera, Style::default())?;
                let picture = Cpu::default().picture(frame);
                let reference = &Reference::new(&picture, Style::default().background);
                gpu.score(&[ScoreJob { frame, reference }])?;
                gpu.rehearse();
                let request = BatchRequest {
                    paths: vec![candidates],
                    frames: references,
                    ..BatchRequest::default()
                };
                let backends = BackendPool::of(Arc::new(gpu));
                Job::from(request.prepare(&out)?).run(&backends, None, &out, &())?;
                for line in fs::read_to_string(out.join("results.jsonl"))?.lines() {
                    let scored = serde_json::from_str::<Value>(line)?["frames"].as_u64();
                    frames += scored.ok_or(line)? as usize;
                }
            }
        }
        println!("{frames}");
        Ok(())
    }
}
