//! What rigfarm's benchmarks share: a rig, posed and drawn once, so that each stage can be timed alone.

mod fixture;

pub mod process;
pub mod table;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_open::{Options, PageCache, open};
use rigfarm_render::frames::{Plan, Poses, Take};
use rigfarm_render::{
    Backend, Context, Cpu, Frame, FrameBuilder, Probe, Reference, ScoreJob, Sprite, Style, Want,
};
use rigfarm_shot::Shot;

pub use fixture::{candidates, frames_in};

/// Benchmarks stop at their first error, whatever it is.
pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// Every frame of every animation of one rig, at 12 fps.
pub struct Workload {
    /// The skeleton's or model's file.
    pub path: PathBuf,
    /// Holds its decoded pages.
    pub pages: PageCache,
    /// The rig.
    pub shot: Shot,
    /// Its animations, and the camera that holds them all.
    pub takes: Vec<Take>,
    /// Its poses, ready to draw.
    pub frames: Vec<Frame>,
    /// For each frame the picture of the next, so that the error is real.
    pub references: Vec<Reference>,
}

impl Workload {
    /// Prepares frames with `longest` pixels on their longer side.
    pub fn new(path: &Path, longest: u32) -> Outcome<Self> {
        let pages = PageCache::default();
        let shot = open(path, &Options::default(), &pages)?.shot;
        let takes = Plan {
            longest,
            ..Plan::default()
        }
        .takes(&shot)?;
        let frames = pose_all(&shot, &takes)?;
        let mut references = Vec::new();
        for frames in frames.chunks(16) {
            let images = Cpu::default().draw(frames)?;
            references.extend(
                images
                    .iter()
                    .map(|image| Reference::new(image, Style::default().background)),
            );
        }
        references.rotate_left(1);
        Ok(Self {
            path: path.to_owned(),
            pages,
            shot,
            takes,
            frames,
            references,
        })
    }

    /// Reads the rig again, as `batch` reads a candidate whose pages it has seen.
    pub fn reload(&self) -> Outcome<Shot> {
        Ok(open(&self.path, &Options::default(), &self.pages)?.shot)
    }

    /// Each of `frames` against its reference.
    pub fn jobs<'a>(&'a self, frames: &'a [Frame]) -> Vec<ScoreJob<'a>> {
        frames
            .iter()
            .zip(&self.references)
            .map(|(frame, reference)| ScoreJob { frame, reference })
            .collect()
    }

    /// A probe of each sprite of one frame, among all the others.
    pub fn probes(&self, frame: usize, want: Want) -> Vec<Probe> {
        let sprites: Vec<Arc<Sprite>> = self.frames[frame]
            .sprites
            .iter()
            .cloned()
            .map(Arc::new)
            .collect();
        let probe = |at: usize| {
            let beneath = sprites[..at].to_vec();
            let above = sprites[at + 1..].to_vec();
            Probe::new(
                &Context::new(beneath, above, self.references[frame].clone()),
                vec![sprites[at].clone()],
                want,
            )
        };
        (0..sprites.len()).map(probe).collect()
    }
}

/// Poses every frame of the takes, and converts it to integers.
pub fn pose_all(shot: &Shot, takes: &[Take]) -> Outcome<Vec<Frame>> {
    let stage = FrameBuilder::new(shot);
    let mut frames = Vec::new();
    for take in takes {
        let mut poses = Poses::new(shot, take.animation, take.fps, 0.0)?;
        for index in 0..take.sampled {
            frames.push(stage.frame(poses.at(index), &take.camera, Style::default())?);
        }
    }
    Ok(frames)
}
