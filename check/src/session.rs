//! One candidate beside one folder of frames: which animation each set shows, and which frames can be compared.

use std::sync::Arc;

use rigfarm_render::frames::{FrameFolder, Poses, Rate, Renderer, SetFiles, Sidecar, USUAL_RATES};
use rigfarm_render::{
    Backend, Camera, Context, Frame, Probe, Reference, RenderError, Score, ScoreJob, Style,
    Viewport, Want,
};
use rigfarm_shot::{Pose, Shot};

use crate::references::find_animation;
use crate::{Blending, CheckError, Options, References};

/// A set of frames, and the candidate's animation for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameSet<'a> {
    /// Index of the set in the folder.
    pub set: usize,
    pub files: &'a SetFiles,
    pub animation: Option<usize>,
    /// Frames that the candidate has at the set's rate.
    pub candidate_frames: usize,
    /// The set's frames on disk. All are compared: past its end, an animation holds its last keys.
    pub compared: usize,
}

/// One compared frame, decoded and posed.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub pose: Pose,
    pub reference: Reference,
}

pub(crate) struct Session<'a> {
    pub renderer: Renderer<'a>,
    pub references: &'a References,
    pub options: &'a Options,
}

impl FrameSet<'_> {
    pub fn camera(&self, viewport: Viewport) -> Camera {
        Camera {
            viewport,
            view: self.files.view,
        }
    }

    /// The frame indices at some positions.
    pub fn indices(&self, positions: &[usize]) -> Vec<usize> {
        positions
            .iter()
            .map(|&position| self.files.frames[position].0)
            .collect()
    }
}

/// The style that a folder's frames were drawn in, as far as it says.
pub fn recorded_style(folder: &FrameFolder) -> Style {
    let recorded = folder.sidecar.as_ref().map(Sidecar::style);
    Style {
        background: folder.background,
        ..recorded.unwrap_or_default()
    }
}

/// At most `wanted` of `0..count`, evenly spread and ascending.
pub fn spread(count: usize, wanted: usize) -> Vec<usize> {
    let taken = wanted.min(count);
    (0..taken)
        .map(|step| (2 * step + 1) * count / (2 * taken))
        .collect()
}

/// A probe whose subject is all that a frame draws.
pub(crate) fn whole_frame(frame: Frame, reference: &Reference, want: Want) -> Probe {
    let context = Context::new(Vec::new(), Vec::new(), reference.clone());
    Probe::new(
        &context,
        frame.sprites.into_iter().map(Arc::new).collect(),
        want,
    )
}

/// 0 if there are none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    if count == 0 {
        0.0
    } else {
        sum / f64::from(count)
    }
}

impl<'a> Session<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        shot: &'a Shot,
        references: &'a References,
        options: &'a Options,
    ) -> Result<Self, CheckError> {
        let folder = references.folder();
        references.admit_skin(options.skin.as_deref())?;
        if let Some(set) = folder.sets.iter().find(|set| set.rate == Rate::Unknown) {
            let evidence = format!("{:?} has not been timed", set.dir);
            return Err(CheckError::RateUnknown {
                evidence,
                likely: USUAL_RATES[..2].into(),
            });
        }
        references.serve(backend);
        let mut session = Self {
            renderer: Renderer::new(backend, shot, recorded_style(folder)),
            references,
            options,
        };
        session.set_blending(session.known_blending().unwrap_or_default());
        Ok(session)
    }

    /// How blend modes are to be drawn, if the options or the frames say.
    pub fn known_blending(&self) -> Option<Blending> {
        let own = self
            .references
            .folder()
            .sidecar
            .as_ref()
            .filter(|sidecar| sidecar.raster_rules.is_some());
        self.options.blend.or(own.map(|sidecar| {
            if sidecar.blend.is_some() {
                Blending::Normal
            } else {
                Blending::Spine
            }
        }))
    }

    pub fn blending(&self) -> Blending {
        if self.renderer.style.normal_blend {
            Blending::Normal
        } else {
            Blending::Spine
        }
    }

    pub fn set_blending(&mut self, blending: Blending) {
        self.renderer.style.normal_blend = blending == Blending::Normal;
    }

    /// Fails if the candidate has no animation for the set.
    pub fn frame_set(&self, set: usize) -> Result<FrameSet<'a>, CheckError> {
        let folder = self.references.folder();
        let files = &folder.sets[set];
        let animation = find_animation(
            folder,
            files,
            self.renderer.shot,
            self.options.play_as.as_deref(),
        )?;
        let mut candidate_frames =
            Poses::new(self.renderer.shot, animation, files.fps, 0.0)?.count();
        // Other tools leave out the frame at an animation's very end, which in a loop is the first again.
        if folder.sidecar.is_none() && files.sampled > 1 && candidate_frames == files.sampled + 1 {
            candidate_frames = files.sampled;
        }
        Ok(FrameSet {
            set,
            files,
            animation,
            candidate_frames,
            compared: files.frames.len(),
        })
    }

    pub fn poses(&self, frame_set: &FrameSet<'_>, offset: f64) -> Result<Poses<'a>, RenderError> {
        let shot = self.renderer.shot;
        Poses::new(shot, frame_set.animation, frame_set.files.fps, offset)
    }

    /// Decodes and poses the frames at some ascending positions.
    pub fn samples(
        &self,
        frame_set: &FrameSet<'_>,
        positions: &[usize],
    ) -> Result<Vec<Sample>, CheckError> {
        let references = self.references.load_all(frame_set.set, positions)?;
        let mut poses = self.poses(frame_set, 0.0)?;
        let sample = |(index, reference)| Sample {
            pose: poses.at(index).clone(),
            reference,
        };
        Ok(frame_set
            .indices(positions)
            .into_iter()
            .zip(references)
            .map(sample)
            .collect())
    }

    /// At most `wanted` frames, spread evenly over some frame sets.
    pub fn spread_samples(
        &self,
        frame_sets: &[FrameSet<'_>],
        wanted: usize,
    ) -> Result<Vec<Sample>, CheckError> {
        let picks = spread(
            frame_sets.iter().map(|frame_set| frame_set.compared).sum(),
            wanted,
        );
        let mut before = 0;
        let mut samples = Vec::new();
        for frame_set in frame_sets {
            let own = picks
                .iter()
                .filter_map(|pick| pick.checked_sub(before))
                .filter(|&position| position < frame_set.compared);
            samples.extend(self.samples(frame_set, &own.collect::<Vec<_>>())?);
            before += frame_set.compared;
        }
        Ok(samples)
    }

    pub fn frames(&self, samples: &[Sample], camera: &Camera) -> Result<Vec<Frame>, CheckError> {
        Ok(samples
            .iter()
            .map(|sample| self.renderer.frame(&sample.pose, camera))
            .collect::<Result<_, _>>()?)
    }

    /// Scores frames against references, pair by pair. The references repeat if there are more frames.
    pub fn scores<'r>(
        &self,
        frames: &[Frame],
        references: impl Iterator<Item = &'r Reference> + Clone,
    ) -> Result<Vec<Score>, CheckError> {
        let jobs: Vec<_> = frames
            .iter()
            .zip(references.cycle())
            .map(|(frame, reference)| ScoreJob { frame, reference })
            .collect();
        Ok(self.renderer.backend.score(&jobs)?)
    }

    /// The mean MAE of samples through a camera; infinite if the camera cannot draw them.
    pub fn mean_mae(&self, samples: &[Sample], camera: &Camera) -> Result<f64, CheckError> {
        let Ok(frames) = self.frames(samples, camera) else {
            return Ok(f64::INFINITY);
        };
        Ok(mean(
            self.scores(&frames, samples.iter().map(|sample| &sample.reference))?
                .iter()
                .map(Score::mae),
        ))
    }
}
