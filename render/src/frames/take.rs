//! Which frames to draw, and drawing them with flat memory.

use std::sync::Arc;

use rayon::prelude::*;
use rigfarm_files::{did_you_mean, portable_name};
use rigfarm_shot::{EditablePose, Frames, Playback, Pose, Shot, Space, frame_count};

use super::matte::draw_matted;
use super::{SIDECAR_NAME, fit_viewport};
use crate::{Backend, Camera, Frame, FrameBuilder, Image, RenderError, Style, View, Viewport};

/// The most frames that one animation may be sampled into.
pub const MAX_FRAMES: usize = 1_000_000;
/// The rate whose sets are named after their animation alone.
const PLAIN_FPS: f64 = 12.0;
/// Pixels that one call to a back end returns at most.
const PIXELS_AT_ONCE: usize = 1 << 25;

/// One animation's poses, reached by frame index.
pub struct Poses<'a> {
    shot: &'a Shot,
    playback: Playback,
    stream: Box<dyn Frames + 'a>,
    /// The index that the stream gives next.
    next: usize,
    pose: Pose,
    count: usize,
}

impl<'a> Poses<'a> {
    /// Samples an animation, or the setup pose for `None`, `offset` seconds later than usual.
    pub fn new(
        shot: &'a Shot,
        animation: Option<usize>,
        fps: f64,
        offset: f64,
    ) -> Result<Self, RenderError> {
        if !(fps.is_finite() && fps > 0.0) {
            return Err(RenderError::BadRequest(format!(
                "the frame rate is {fps}; it must be a positive number"
            )));
        }
        let played = animation.and_then(|index| shot.source().animations().get(index));
        let count = played.map_or(1, |played| frame_count(played.duration, fps));
        if let Some(played) = played.filter(|_| count > MAX_FRAMES) {
            let name = &played.name;
            let seconds = played.duration;
            return Err(RenderError::BadRequest(format!(
                "{name:?} lasts {seconds} s: over {MAX_FRAMES} frames at {fps} fps"
            )));
        }
        let playback = Playback {
            animation,
            fps,
            offset,
        };
        Ok(Self {
            shot,
            playback,
            stream: shot.source().play(playback),
            next: 0,
            pose: Pose::default(),
            count,
        })
    }

    /// How many frames cover the animation.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The animation's name, or `setup`.
    pub fn name(&self) -> &'a str {
        let animations = self.shot.source().animations();
        self.playback
            .animation
            .and_then(|index| animations.get(index))
            .map_or("setup", |played| &played.name)
    }

    /// One frame's pose. Going forwards is cheap; going back replays from the start, so physics is always the same.
    pub fn at(&mut self, index: usize) -> &Pose {
        if index + 1 < self.next {
            self.stream = self.shot.source().play(self.playback);
            self.next = 0;
        }
        if index >= self.next {
            (self.next..index).for_each(|_| self.stream.skip());
            self.stream.next_into(&mut self.pose);
            self.next = index + 1;
        }
        &self.pose
    }

    /// The frame that was last asked for, held to be posed again, if the rig has constraints.
    pub fn editable(&self) -> Option<Arc<dyn EditablePose>> {
        self.stream.editable()
    }
}

/// One set of frames: an animation at one rate, through one camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// The set's folder: portable, and distinct within its plan.
    pub dir: String,
    /// Index of the animation; `None` for the setup pose.
    pub animation: Option<usize>,
    /// Frames a second.
    pub fps: f64,
    /// How many frames it has.
    pub sampled: usize,
    /// What it shows.
    pub camera: Camera,
}

/// What to draw of a Shot.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Names of animations, or indices where no name matches; all of them if empty.
    pub animations: Vec<String>,
    /// Frames a second.
    pub fps: f64,
    /// Pixels on the frame's longer side, unless `viewport` is given.
    pub longest: u32,
    /// A fixed viewport, in place of the one that holds every pose.
    pub viewport: Option<Viewport>,
    /// Directions to see a solid scene from; the front if empty.
    pub views: Vec<View>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            animations: Vec::new(),
            fps: PLAIN_FPS,
            longest: 256,
            viewport: None,
            views: Vec::new(),
        }
    }
}

impl Plan {
    /// The sets to draw. A Shot with no animation gets one of its setup pose.
    pub fn takes(&self, shot: &Shot) -> Result<Vec<Take>, RenderError> {
        let views = if self.views.is_empty() {
            &[View::FRONT][..]
        } else {
            &self.views
        };
        if shot.scene().space == Space::Flat && views != [View::FRONT] {
            return Err(RenderError::BadRequest(
                "a flat rig is seen only from the front; --view is for 3D models".into(),
            ));
        }
        let animations = self.chosen(shot)?;
        let mut taken = vec![SIDECAR_NAME.to_owned()];
        let mut takes = Vec::new();
        for &view in views {
            let viewport = self.viewport.map_or_else(
                || fit_viewport(shot, view, self.longest),
                Viewport::validated,
            )?;
            for &animation in &animations {
                let poses = Poses::new(shot, animation, self.fps, 0.0)?;
                let seen = if view == View::FRONT {
                    String::new()
                } else {
                    format!("@{view}")
                };
                let rate = if self.fps == PLAIN_FPS {
                    String::new()
                } else {
                    format!("@{}fps", self.fps)
                };
                let dir = portable_name(&format!("{}{seen}{rate}", poses.name()), &taken);
                taken.push(dir.clone());
                takes.push(Take {
                    dir,
                    animation,
                    fps: self.fps,
                    sampled: poses.count(),
                    camera: Camera { viewport, view },
                });
            }
        }
        Ok(takes)
    }

    fn chosen(&self, shot: &Shot) -> Result<Vec<Option<usize>>, RenderError> {
        let all = shot.source().animations();
        if self.animations.is_empty() {
            return Ok(if all.is_empty() {
                vec![None]
            } else {
                (0..all.len()).map(Some).collect()
            });
        }
        let find = |name: &String| {
            let by_index = || name.parse().ok().filter(|&index: &usize| index < all.len());
            shot.find_animation(name)
                .or_else(by_index)
                .map(Some)
                .ok_or_else(|| {
                    let names: Vec<&str> = all.iter().map(|one| one.name.as_str()).collect();
                    let hint = did_you_mean(name, names.iter().copied());
                    RenderError::BadRequest(format!(
                        "there is no animation {name:?} among {names:?}{hint}"
                    ))
                })
        };
        self.animations.iter().map(find).collect()
    }
}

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
        let frame = self.builder.frame(pose, camera, self.style)?;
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
        let name = poses.name();
        indices
            .iter()
            .map(|&index| {
                self.frame(poses.at(index), camera)
                    .map_err(|error| error.in_frame(name, index))
            })
            .collect()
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
