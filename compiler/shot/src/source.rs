//! The half of a Shot that moves.

use std::sync::Arc;

use crate::{Edit, EditablePose, Marker, Pose};

/// One animation that a source can play.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// The author's name for it; unique within the source.
    pub name: String,
    /// Time of the last key, in seconds.
    pub duration: f64,
    /// Indices of the bones that it has keys for.
    pub keyed_bones: Vec<usize>,
}

/// Which frames to stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// Index into [`PoseSource::animations`]; `None`, or an index past the end, holds the setup pose.
    pub animation: Option<usize>,
    /// Frames a second; positive.
    pub fps: f64,
    /// Seconds added to each frame's time before it is limited to the animation's span. Physics still starts from
    /// rest on the first frame.
    pub offset: f64,
}

/// A source of poses. The same request always gives the same bits.
pub trait PoseSource: Send + Sync {
    /// The animations, in the file's order.
    fn animations(&self) -> &[Animation];

    /// Starts a stream at frame 0.
    fn play(&self, playback: Playback) -> Box<dyn Frames + '_>;

    /// The time and the name of each event that an animation has a key for.
    fn events(&self, _animation: usize) -> Vec<(f64, &str)> {
        Vec::new()
    }

    /// The pose with no animation applied.
    fn setup(&self) -> Pose {
        let mut pose = Pose::default();
        self.play(Playback {
            animation: None,
            fps: 1.0,
            offset: 0.0,
        })
        .next_into(&mut pose);
        pose
    }
}

/// An endless stream of frames. Past the animation's end its last keys hold; see [`frame_count`].
pub trait Frames: Send {
    /// Replaces `pose` with the next frame.
    fn next_into(&mut self, pose: &mut Pose);

    /// Passes over a frame. Later frames are the same as if it had been read.
    fn skip(&mut self) {
        self.next_into(&mut Pose::default());
    }

    /// The boxes and points of the latest frame: those that are attached, and any others with these slots and names.
    fn markers(&self, _also: &[(&str, &str)]) -> Vec<Marker> {
        Vec::new()
    }

    /// From the next frame on, springs swing as if these edits were made. Its [editable](Self::editable) frames
    /// then give the edited rig's own poses, when they are given the same edits.
    fn swing_as_if(&mut self, _edits: &[Edit]) {}

    /// The latest frame, held to be posed again. `None` from a source that is not a rig.
    fn editable(&self) -> Option<Arc<dyn EditablePose>> {
        None
    }

    /// The next frame, held before its springs move. They answer to its edits as to keys on that frame alone.
    /// `None` from a source without springs.
    fn next_editable(&self) -> Option<Arc<dyn EditablePose>> {
        None
    }
}

/// How many frames cover `duration` seconds, both ends included.
pub fn frame_count(duration: f64, fps: f64) -> usize {
    ((duration * fps + 0.5).floor() as usize).saturating_add(1)
}

/// What a user means by an animation or a scene: the one of that name or, if there is none, of that index from 0.
pub fn by_name_or_index<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Option<usize> {
    let names = names.into_iter();
    let by_name = names.clone().position(|name| name == wanted);
    by_name.or_else(|| wanted.parse().ok().filter(|&index| index < names.count()))
}
