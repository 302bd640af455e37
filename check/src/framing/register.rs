//! Finding the viewport in which the candidate best matches the reference, to a fraction of a pixel.

use glam::{DVec2, DVec3};
use rigfarm_render::frames::visible_corners;
use rigfarm_render::{
    BACKGROUND_TOLERANCE, Camera, Cells, Rect, Reference, StatsJob, View, Viewport, Want,
};

use super::content::Profile;
use crate::CheckError;
use crate::descent::{Evaluation, Objective, Pace, descend};
use crate::lockstep::{self, Port};
use crate::normal::Normal;
use crate::plane_map::middle;
use crate::session::{Sample, Session, whole_frame};

/// Steps of one level, at most.
const MOST_STEPS: usize = 24;
/// A step that moves the content less than this, in its level's px, ends the finest level, or another.
const SETTLED_PX: f64 = 0.002;
const COARSE_SETTLED_PX: f64 = 0.05;
/// The most that one step adds to the logarithm of the scale.
const LONGEST_GROWTH: f64 = 0.2;
/// The coarsest level keeps at least this many pixels across the content.
const COARSEST_PX: usize = 24;

/// A few frames of one size and view.
pub(super) struct Registrar<'a> {
    pub session: &'a Session<'a>,
    pub samples: &'a [Sample],
    pub view: View,
}

/// A viewport that was found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Found {
    pub viewport: Viewport,
    pub mae: f64,
    pub steps: usize,
    pub settled: bool,
}

/// An objective over a shift in x and y, and a growth about the content's middle, in one level's pixels.
struct Level<'a> {
    registrar: &'a Registrar<'a>,
    references: &'a [Reference],
    port: &'a Port,
    start: Viewport,
    by: f64,
    middle: DVec2,
    reach: f64,
    attempts: usize,
}

impl Registrar<'_> {
    fn camera(&self, viewport: Viewport) -> Camera {
        Camera {
            viewport,
            view: self.view,
        }
    }

    fn content(&self) -> Rect {
        self.samples
            .iter()
            .map(|sample| sample.reference.bounds())
            .fold(Rect::default(), Rect::join)
    }

    pub fn mae(&self, viewport: Viewport) -> Result<f64, CheckError> {
        self.session.mean_mae(self.samples, &self.camera(viewport))
    }

    /// Registers from the declared box, and from one that matches the ink's area and middle. `None` if nothing is drawn.
    pub fn register(&self, declared: Option<Viewport>) -> Result<Option<Found>, CheckError> {
        let content = self.content();
        let factors = [16, 8, 4, 2, 1].into_iter().filter(|&by| {
            by == 1 || content.width().max(content.height()) / by as usize >= COARSEST_PX
        });
        let shrink = |by: u32| {
            self.samples
                .iter()
                .map(move |sample| shrunk(&sample.reference, by))
                .collect()
        };
        let levels: Vec<(u32, Vec<Reference>)> = factors.map(|by| (by, shrink(by))).collect();
        let matched = self.match_ink()?;
        // A coarse level can lose a start that was nearly right, so the matched one is also tried without.
        let starts = [
            (matched, &levels[..]),
            (matched, &levels[levels.len() - 1..]),
            (declared, &levels[..]),
        ];
        let starts = starts.map(|(start, levels)| Some((start?, levels)));
        let starts = Vec::from_iter(starts.into_iter().flatten());
        let descend = async |&(start, levels): &(_, &[_]), port: &Port| {
            self.descend(start, levels, port).await
        };
        let mut all = lockstep::run(self.session.renderer.backend, &starts, descend)?;
        for found in &mut all {
            found.mae = self.mae(found.viewport)?;
        }
        Ok(all.into_iter().min_by(|a, b| a.mae.total_cmp(&b.mae)))
    }

    /// A box that holds what the candidate shows, then moved and scaled until its ink has the reference's area and middle.
    fn match_ink(&self) -> Result<Option<Viewport>, CheckError> {
        let Some(mut viewport) = self.holding_box() else {
            return Ok(None);
        };
        let wanted: DVec3 = self
            .samples
            .iter()
            .map(|sample| Profile::of_reference(&sample.reference, BACKGROUND_TOLERANCE).moments())
            .sum();
        for _ in 0..4 {
            let Ok(frames) = self.session.frames(self.samples, &self.camera(viewport)) else {
                break;
            };
            let job = |(frame, sample): (_, &'_ Sample)| (frame, sample.reference.clone());
            let pairs: Vec<_> = frames.iter().zip(self.samples).map(job).collect();
            let jobs: Vec<_> = pairs
                .iter()
                .map(|(frame, reference)| StatsJob {
                    drawn_is_ink: true,
                    ..StatsJob::new(frame, reference)
                })
                .collect();
            let stats_jobs = self.session.renderer.backend.stats(&jobs)?;
            let drawn: DVec3 = stats_jobs
                .iter()
                .map(|stats| Profile::of_candidate(stats).moments())
                .sum();
            if drawn.x == 0.0 || wanted.x == 0.0 {
                break;
            }
            // Contrast, unlike a count of pixels, is the same with and without antialiasing.
            let scale = (wanted.x / drawn.x).sqrt();
            viewport = viewport.refitted(
                scale,
                wanted.y / wanted.x - scale * drawn.y / drawn.x,
                wanted.z / wanted.x - scale * drawn.z / drawn.x,
            );
        }
        Ok(Some(viewport))
    }

    fn holding_box(&self) -> Option<Viewport> {
        let frame = self.samples.first()?.reference.rect();
        let poses = self.samples.iter().map(|sample| &sample.pose);
        let [low, high] = visible_corners(self.session.renderer.shot, self.view, poses)
            .ok()?
            .map(DVec2::from);
        let pixels = DVec2::new(frame.width() as f64, frame.height() as f64);
        let scale = (pixels / (high - low)).min_element();
        let size = pixels / scale;
        let pixel_width = frame.width() as u32;
        let pixel_height = frame.height() as u32;
        let DVec2 { x, y } = low.midpoint(high) - size / 2.0;
        Viewport {
            x,
            y,
            width: size.x,
            height: size.y,
            scale,
            pixel_width,
            pixel_height,
        }
        .validated()
        .ok()
    }

    /// Fits a viewport to each level in turn: how many times its references are shrunk, and those.
    async fn descend(
        &self,
        start: Viewport,
        levels: &[(u32, Vec<Reference>)],
        port: &Port,
    ) -> Found {
        let content = self.content();
        let mut found = Found {
            viewport: start,
            mae: 0.0,
            steps: 0,
            settled: false,
        };
        for (by, references) in levels {
            let pace = Pace {
                most_steps: MOST_STEPS,
                settled_px: if *by > 1 {
                    COARSE_SETTLED_PX
                } else {
                    SETTLED_PX
                },
                ..Pace::PIXELS
            };
            let by = f64::from(*by);
            let mut level = Level {
                registrar: self,
                references,
                port,
                start: found.viewport,
                by,
                middle: middle(content) / by,
                reach: content.width().max(content.height()) as f64 / 2.0 / by,
                attempts: 0,
            };
            let (amounts, _) = descend(&mut level, vec![0.0; 3], pace).await;
            found.viewport = level.viewport(&amounts);
            found.steps += level.attempts - 1;
            found.settled = level.attempts <= MOST_STEPS;
        }
        found
    }
}

impl Level<'_> {
    fn viewport(&self, amounts: &[f64]) -> Viewport {
        let scale = libm::exp(amounts[2]);
        let shift = (DVec2::from_slice(amounts) + self.middle * (1.0 - scale)) * self.by;
        self.start.refitted(scale, shift.x, shift.y)
    }
}

impl Objective for Level<'_> {
    fn longest_step(&self, unknown: usize) -> f64 {
        [f64::INFINITY, f64::INFINITY, LONGEST_GROWTH][unknown]
    }

    async fn evaluate(&mut self, amounts: &[f64], _: f64) -> Evaluation {
        self.attempts += 1;
        let Registrar {
            session, samples, ..
        } = self.registrar;
        let rect = self
            .references
            .first()
            .map_or(Rect::default(), Reference::rect);
        let viewport = self.viewport(amounts);
        let small = viewport.resized(1.0 / self.by, rect.width() as u32, rect.height() as u32);
        let Ok(frames) = session.frames(samples, &self.registrar.camera(small)) else {
            return Evaluation::of(f64::NEG_INFINITY);
        };
        let probe = |(frame, reference)| whole_frame(frame, reference, Want::Step(Cells::One));
        let probes = frames.into_iter().zip(self.references).map(probe);
        let sums = self.port.probe(probes.collect()).await;
        Evaluation {
            gain: sums.iter().map(|sums| sums.gain as f64).sum(),
            normal: Normal::of_affine(&sums, self.middle + DVec2::from_slice(amounts), 3),
            reach: vec![1.0, 1.0, self.reach],
            least_rise: 0.0,
        }
    }
}

fn shrunk(reference: &Reference, by: u32) -> Reference {
    if by == 1 {
        reference.clone()
    } else {
        Reference::new(&reference.to_image().shrunk(by), reference.background())
    }
}
