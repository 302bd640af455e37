//! The definition of every result, in plain scalar code, together with [`crate::rules`]. Each stage has a twin of the
//! same name among the shaders.

mod compare;
mod contrast;
pub(crate) mod fine;
mod probe;
pub(crate) mod stats;
mod sweep;

use rayon::prelude::*;

use crate::job::{
    BACKGROUND_TOLERANCE, Frame, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob,
};
use crate::rules::layer::{Layer, Tags};
use crate::{Backend, BackendInfo, Image, RenderError};

/// The back end that defines the right answer: no SIMD and no tiles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Oracle;

impl Backend for Oracle {
    fn info(&self) -> BackendInfo {
        BackendInfo::on_host("oracle", "scalar")
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        Ok(frames
            .par_iter()
            .map(|frame| draw(frame, frame.rect).into_image())
            .collect())
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        jobs.par_iter()
            .map(|job| job.validate().map(|()| score(job)))
            .collect()
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        jobs.par_iter()
            .map(|job| job.validate().map(|()| stats::stats(job, draw)))
            .collect()
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        let sums = |one: &Probe| one.thinned(one.projected(probe::probe(one)));
        Ok(probes.par_iter().map(sums).collect())
    }
}

fn draw(frame: &Frame, rect: crate::Rect) -> Layer {
    fine::draw(
        &mut frame.sprites.iter(),
        rect,
        frame.background,
        Tags::Parts,
    )
}

fn score(job: &ScoreJob<'_>) -> Score {
    let layer = draw(job.frame, job.frame.rect);
    let mut score = Score::default();
    for (at, (x, y)) in layer.rect.pixels().enumerate() {
        let wanted = job.reference.pixel(x, y);
        score.add_pixel(
            compare::delta(layer.color[at], wanted),
            layer.tag[at] != 0,
            wanted[3] > BACKGROUND_TOLERANCE,
        );
    }
    score
}
