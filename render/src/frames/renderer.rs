//! Drawing takes with flat memory.

use rayon::prelude::*;
use rigfarm_shot::{Pose, Shot};

use super::matte::draw_matted;
use super::{Poses, Take};
use crate::{Backend, Camera, Frame, FrameBuilder, Image, RenderError, Style};

/// Pixels that one call to a back end returns at most.
const PIXELS_AT_ONCE: usize = 1 << 25;

/// A Shot, a back end and a style: all that is needed to draw takes.
pub struct Renderer<'a> {
    /// What draws.
    pub backend: &'a dyn Backend,
    /// What is drawn.
    pub shot: &'a Shot,
    /// The background and the blending.
    pub style: Style,
    /// [`Self::draw`] makes each pixel the mean of this many samples a side; 1 at first.
    pub supersample: u32,
    builder: FrameBuilder,
}

impl<'a> Renderer<'a> {
    /// Prepares to draw a Shot.
    pub fn new(backend: &'a dyn Backend, shot: &'a Shot, style: Style) -> Self {
        Self {
            backend,
            shot,
            style,
            supersample: 1,
            builder: FrameBuilder::new(shot),
        }
    }

    /// Converts one pose.
    pub fn frame(&self, pose: &Pose, camera: &Camera) -> Result<Frame, RenderError> {
        let mut frame = self.builder.frame(pose, camera, self.style)?;
        if self.shot.is_unvetted() {
            frame.check_workload()?;
        }
        Ok(frame)
    }

    /// Converts the poses at some indices, which should ascend.
    pub fn frames(
        &self,
        poses: &mut Poses<'_>,
        camera: &Camera,
        indices: &[usize],
    ) -> Result<Vec<Frame>, RenderError> {
        let frame = |&index: &usize| self.frame_at(poses, camera, index);
        indices.iter().map(frame).collect()
    }

    /// Converts the pose at one index. An error names the frame.
    pub fn frame_at(
        &self,
        poses: &mut Poses<'_>,
        camera: &Camera,
        index: usize,
    ) -> Result<Frame, RenderError> {
        self.frame(poses.at(index), camera)
            .map_err(|error| error.in_frame(poses.name(), index))
    }

    /// Draws frames of a take, whose indices should ascend. Each picture goes to `keep`, on any thread, and what that
    /// returns comes back in order. Only a few pictures exist at a time.
    pub fn draw<T: Send>(
        &self,
        take: &Take,
        indices: &[usize],
        keep: impl Fn(usize, Image) -> Result<T, RenderError> + Sync,
    ) -> Result<Vec<T>, RenderError> {
        self.draw_poses(
            &mut Poses::new(self.shot, take.animation, take.fps, 0.0)?,
            &take.camera,
            indices,
            keep,
        )
    }

    /// As [`Self::draw`], going on from wherever `poses` has got to.
    pub fn draw_poses<T: Send>(
        &self,
        poses: &mut Poses<'_>,
        camera: &Camera,
        indices: &[usize],
        keep: impl Fn(usize, Image) -> Result<T, RenderError> + Sync,
    ) -> Result<Vec<T>, RenderError> {
        let factor = self.supersample;
        let camera = self.sampling(camera)?;
        let together = self
            .backend
            .info()
            .batch_frames
            .min(PIXELS_AT_ONCE / camera.viewport.rect().area().max(1))
            .max(1);
        let finish = |(image, &index): (Image, &usize)| {
            keep(
                index,
                if factor > 1 {
                    image.shrunk(factor)
                } else {
                    image
                },
            )
        };
        let draw_group = |(frames, indices): (&[Frame], &[usize])| -> Result<Vec<T>, RenderError> {
            self.pictures(frames)?
                .into_par_iter()
                .zip(indices)
                .map(&finish)
                .collect()
        };
        let mut kept = Vec::with_capacity(indices.len());
        for indices in indices.chunks(self.backend.info().frames_ahead()) {
            let frames = self.frames(poses, &camera, indices)?;
            let groups: Vec<_> = frames
                .par_chunks(together)
                .zip(indices.par_chunks(together))
                .map(draw_group)
                .collect();
            groups
                .into_iter()
                .try_for_each(|group| group.map(|group| kept.extend(group)))?;
        }
        Ok(kept)
    }

    /// Draws converted frames as they are stored and shown. That differs from [`Backend::draw`] only where the
    /// background is not opaque: there alpha follows the blend modes.
    pub fn pictures(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        if self.style.background[3] == 255 || self.style.raster_rules < 2 {
            self.backend.draw(frames)
        } else {
            draw_matted(self.backend, frames)
        }
    }

    /// The camera that has a pixel for each sample.
    fn sampling(&self, camera: &Camera) -> Result<Camera, RenderError> {
        let factor = self.supersample;
        if factor <= 1 {
            return Ok(*camera);
        }
        let [width, height] = [camera.viewport.pixel_width, camera.viewport.pixel_height]
            .map(|side| side.saturating_mul(factor));
        let viewport = camera
            .viewport
            .resized(factor.into(), width, height)
            .validated();
        let refuse =
            |error| RenderError::BadRequest(format!("supersampled {factor} times, {error}"));
        Ok(Camera {
            viewport: viewport.map_err(refuse)?,
            ..*camera
        })
    }
}
