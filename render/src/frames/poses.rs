//! One animation's poses, reached by frame index.

use std::sync::Arc;

use rigfarm_shot::{Edit, EditablePose, Frames, Playback, Pose, Shot, frame_count};

use crate::RenderError;

/// The most frames that one animation may be sampled into.
pub const MAX_FRAMES: usize = 1_000_000;

/// One animation's poses. Parts that are not at a finite position are left out of them.
pub struct Poses<'a> {
    shot: &'a Shot,
    playback: Playback,
    stream: Box<dyn Frames + 'a>,
    /// The index that the stream gives next.
    next: usize,
    pose: Pose,
    /// The parts that `pose` has lost.
    left_out: Vec<usize>,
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
            left_out: Vec::new(),
            count,
        })
    }

    /// See [`Frames::swing_as_if`]. Going back forgets the edits.
    pub fn swing_as_if(&mut self, edits: &[Edit]) {
        self.stream.swing_as_if(edits);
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
            self.left_out = self.pose.leave_out_non_finite(self.shot.scene());
            self.next = index + 1;
        }
        &self.pose
    }

    /// The parts that were left out of the frame last asked for.
    pub fn left_out(&self) -> &[usize] {
        &self.left_out
    }

    /// The frame that was last asked for, held to be posed again.
    pub fn editable(&self) -> Option<Arc<dyn EditablePose>> {
        self.stream.editable()
    }

    /// The frame after that; see [`Frames::next_editable`].
    pub fn next_editable(&self) -> Option<Arc<dyn EditablePose>> {
        self.stream.next_editable()
    }
}
