//! Both sides drawn through one camera: their error at each moment, and their pictures for the page.

use rayon::prelude::*;
use rigfarm_render::frames::Renderer;
use rigfarm_render::{Camera, Frame, Reference, RenderError, Score, ScoreJob};
use rigfarm_shot::Pose;

use super::moments::{Moment, Track};
use super::poses::Scenes;
use crate::evidence::{Evidence, LEAST_ARROW, encode};

/// Pixels of each side that exist at a time.
const PIXELS_AT_ONCE: usize = 1 << 22;

/// What is needed to draw one animation of both sides. The old side comes first.
pub(super) struct Stage<'a> {
    pub renderers: [&'a Renderer<'a>; 2],
    pub tracks: [Track<'a>; 2],
    pub camera: Camera,
}

/// The moment at which the sides differ most, of those that are nearest to one frame.
#[derive(Clone, Copy)]
pub(super) struct FrameError {
    pub moment: Moment,
    pub score: Score,
}

impl Stage<'_> {
    /// One for each frame.
    pub fn errors(&self, moments: &[Moment]) -> Result<Vec<FrameError>, RenderError> {
        let mut old_poses = self.tracks[0].poses(moments)?;
        let mut new_poses = self.tracks[1].poses(moments)?;
        let mut errors = Vec::<FrameError>::new();
        for moments in moments.chunks(self.at_once()) {
            let old = self.frames(0, old_poses.by_ref().take(moments.len()))?;
            let new = self.frames(1, new_poses.by_ref().take(moments.len()))?;
            for (&moment, score) in moments.iter().zip(self.scores(&old, &new)?) {
                let error = FrameError { moment, score };
                match errors
                    .last_mut()
                    .filter(|last| last.moment.frame == moment.frame)
                {
                    Some(last) if score.frame_delta > last.score.frame_delta => *last = error,
                    Some(_) => {}
                    None => errors.push(error),
                }
            }
        }
        Ok(errors)
    }

    fn at_once(&self) -> usize {
        (PIXELS_AT_ONCE / self.camera.viewport.rect().area().max(1)).max(1)
    }

    fn together(&self) -> usize {
        self.renderers[0].backend.info().batch_frames
    }

    fn frames(
        &self,
        side: usize,
        poses: impl Iterator<Item = Pose>,
    ) -> Result<Vec<Frame>, RenderError> {
        poses
            .map(|pose| self.renderers[side].frame(&pose, &self.camera))
            .collect()
    }

    fn scores(&self, old: &[Frame], new: &[Frame]) -> Result<Vec<Score>, RenderError> {
        let Renderer { backend, style, .. } = self.renderers[0];
        let groups = old
            .par_chunks(self.together())
            .zip(new.par_chunks(self.together()));
        let scores = groups.map(|(old, new)| {
            let images = backend.draw(old)?;
            let references = Vec::from_iter(
                images
                    .iter()
                    .map(|image| Reference::new(image, style.background)),
            );
            let pairs = new.iter().zip(&references);
            backend.score(&Vec::from_iter(
                pairs.map(|(frame, reference)| ScoreJob { frame, reference }),
            ))
        });
        Ok(scores.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Both sides at these moments. `errors` has every frame, or none if no pixel differs.
    pub fn evidence(
        &self,
        scenes: &Scenes<'_>,
        errors: &[FrameError],
        moments: &[Moment],
    ) -> Result<Evidence, RenderError> {
        let old = Vec::from_iter(self.tracks[0].poses(moments)?);
        let new = Vec::from_iter(self.tracks[1].poses(moments)?);
        let mut evidence = Evidence {
            fps: self.tracks[1].fps,
            sides: vec![
                ("baseline".into(), self.pictures(0, &old)?),
                ("now".into(), self.pictures(1, &new)?),
            ],
            pictured: moments.iter().map(|moment| moment.frame).collect(),
            measures: errors
                .iter()
                .map(|error| (error.moment.frame, error.score.mae(), None))
                .collect(),
            ..Evidence::default()
        };
        for (moment, (old, new)) in moments.iter().zip(old.iter().zip(&new)) {
            let mut farthest = 0.0;
            for (slot, start, shift) in self.drifts(scenes, old, new) {
                farthest = length(shift).max(farthest);
                evidence.arrows.push((moment.frame, slot, start, shift));
            }
            if let Some((.., drift)) = evidence.measures.get_mut(moment.frame) {
                *drift = Some(farthest);
            }
        }
        Ok(evidence)
    }

    fn pictures(&self, side: usize, poses: &[Pose]) -> Result<Vec<String>, RenderError> {
        let frames = self.frames(side, poses.iter().cloned())?;
        let backend = self.renderers[side].backend;
        let groups = frames.par_chunks(self.together().min(self.at_once()));
        let encoded =
            groups.map(|frames| Ok(Vec::from_iter(backend.draw(frames)?.iter().map(encode))));
        Ok(encoded.collect::<Result<Vec<_>, RenderError>>()?.concat())
    }

    /// For each draw that moved: its slot, its farthest vertex, and the way back to where that was, in pixels.
    fn drifts(
        &self,
        scenes: &Scenes<'_>,
        old: &Pose,
        new: &Pose,
    ) -> Vec<(String, [f64; 2], [f64; 2])> {
        let projection = self.camera.projection();
        let mut drifts = Vec::new();
        for (draw, counterpart) in new.draws.iter().zip(scenes.counterparts(old, new)) {
            let Some(was) = counterpart.map(|at| &old.draws[at]) else {
                continue;
            };
            let mesh = &scenes.new.meshes[draw.mesh];
            let old_mesh = &scenes.old.meshes[was.mesh];
            if mesh.name != old_mesh.name || mesh.vertex_count() != old_mesh.vertex_count() {
                continue;
            }
            let pairs = new
                .world_vertices(mesh, draw.shape)
                .zip(old.world_vertices(old_mesh, was.shape));
            let shifts = pairs.map(|(now, before)| {
                let [x, y, _] = projection.point(now);
                let [old_x, old_y, _] = projection.point(before);
                ([x, y], [old_x - x, old_y - y])
            });
            let moved =
                shifts.filter(|(_, shift)| (LEAST_ARROW..f64::INFINITY).contains(&length(*shift)));
            if let Some((start, shift)) = moved.max_by(|a, b| length(a.1).total_cmp(&length(b.1))) {
                drifts.push((scenes.new.parts[draw.part].name.clone(), start, shift));
            }
        }
        drifts
    }
}

fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
