//! Finding the viewport in which the candidate best matches the reference, to a fraction of a pixel.

use glam::{DVec2, DVec3};
use rigfarm_render::frames::visible_corners;
use rigfarm_render::{
    BACKGROUND_TOLERANCE, Camera, Cells, Rect, Reference, StatsJob, View, Viewport, Want,
};

use super::content::Profile;
use crate::CheckError;
use crate::normal::{Field, Normal};
use crate::session::{Sample, Session, whole_frame};

const MAX_STEPS: usize = 24;
/// Steps that move the content less than this, in px, end a level.
const SETTLED_PX: f64 = 0.002;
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

/// A viewport that has been tried at one level.
struct Attempt {
    viewport: Viewport,
    gain: i64,
    /// Shift in x and y, and growth about the content's middle, in that level's pixels.
    step: Vec<f64>,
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
        let mut best: Option<Found> = None;
        let matched = self.match_ink()?;
        // A coarse level can lose a start that was nearly right, so the matched one is also tried without.
        let starts = [
            (matched, &levels[..]),
            (matched, &levels[levels.len() - 1..]),
            (declared, &levels[..]),
        ];
        for (start, levels) in starts {
            let Some(viewport) = start.filter(|_| best.is_none_or(|best| best.mae > 1.0)) else {
                continue;
            };
            let mut found = Found {
                viewport,
                mae: 0.0,
                steps: 0,
                settled: false,
            };
            levels
                .iter()
                .try_for_each(|(by, references)| self.descend(&mut found, *by, references))?;
            found.mae = self.mae(found.viewport)?;
            best = Some(found)
                .filter(|found| best.is_none_or(|best| found.mae < best.mae))
                .or(best);
        }
        Ok(best)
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

    /// Gauss-Newton steps on references that are shrunk `by` times.
    fn descend(
        &self,
        found: &mut Found,
        by: u32,
        references: &[Reference],
    ) -> Result<(), CheckError> {
        let content = self.content();
        let by = f64::from(by);
        let middle = DVec2::new(
            f64::from(content.left + content.right),
            f64::from(content.top + content.bottom),
        ) / 2.0;
        let reach = content.width().max(content.height()) as f64 / 2.0;
        let Some(mut best) = self.attempt(found.viewport, by, middle / by, references)? else {
            return Ok(());
        };
        let mut length = 1.5;
        let tolerance = if by > 1.0 { 0.05 * by } else { SETTLED_PX };
        found.settled = false;
        for _ in 0..MAX_STEPS {
            let shift = DVec2::new(best.step[0], best.step[1]) * by * length;
            let growth = (best.step[2] * length).clamp(-0.2, 0.2);
            found.settled = shift.length() + growth.abs() * reach < tolerance || length < 0.2;
            if found.settled {
                break;
            }
            let DVec2 { x: dx, y: dy } = shift - middle * growth;
            found.steps += 1;
            match self.attempt(
                best.viewport.refitted(1.0 + growth, dx, dy),
                by,
                middle / by,
                references,
            )? {
                Some(next) if next.gain > best.gain => {
                    let onwards = next.step[0] * best.step[0]
                        + next.step[1] * best.step[1]
                        + next.step[2] * best.step[2] * reach * reach
                        > 0.0;
                    best = next;
                    length = if onwards {
                        (length * 1.5).min(4.0)
                    } else {
                        1.0
                    };
                }
                _ => length = if length > 1.0 { 0.6 } else { length / 2.0 },
            }
        }
        found.viewport = best.viewport;
        Ok(())
    }

    fn attempt(
        &self,
        viewport: Viewport,
        by: f64,
        middle: DVec2,
        references: &[Reference],
    ) -> Result<Option<Attempt>, CheckError> {
        let Some(rect) = references.first().map(Reference::rect) else {
            return Ok(None);
        };
        let small = viewport.resized(1.0 / by, rect.width() as u32, rect.height() as u32);
        let Ok(frames) = self.session.frames(self.samples, &self.camera(small)) else {
            return Ok(None);
        };
        let probe = |(frame, reference)| whole_frame(frame, reference, Want::Step(Cells::One));
        let sums = self.session.renderer.backend.probe(
            &frames
                .into_iter()
                .zip(references)
                .map(probe)
                .collect::<Vec<_>>(),
        )?;
        let mut normal = Normal::new(3);
        for sums in &sums {
            let lever = DVec2::from(sums.origin.map(f64::from)) + 0.5 - middle;
            let growth = Field([DVec3::new(lever.x, 1.0, 0.0), DVec3::new(lever.y, 0.0, 1.0)]);
            normal.add_cell(
                &sums.cells[0],
                &[
                    (0, Field([DVec3::X, DVec3::ZERO])),
                    (1, Field([DVec3::ZERO, DVec3::X])),
                    (2, growth),
                ],
            );
        }
        let step = normal.step(|unknown| if unknown < 2 { 0.05 } else { 10.0 });
        Ok(Some(Attempt {
            viewport,
            gain: sums.iter().map(|sums| sums.gain).sum(),
            step,
        }))
    }
}

fn shrunk(reference: &Reference, by: u32) -> Reference {
    if by == 1 {
        reference.clone()
    } else {
        Reference::new(&reference.to_image().shrunk(by), reference.background())
    }
}
