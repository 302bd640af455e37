//! The files of one set of reference frames.

use std::path::PathBuf;
use std::sync::Arc;

use super::Timing;
use super::animated::Animated;
use crate::{Rect, View, Viewport};

/// The files of one set.
#[derive(Clone, Debug)]
pub struct SetFiles {
    /// The set's name: its folder, or without a sidecar perhaps what its file names have in common.
    pub dir: String,
    /// The animation; `None` for the setup pose. Without a sidecar it is a guess from the names.
    pub animation: Option<String>,
    /// Without a sidecar, the names of the folders that lead to it, starting with the one that was given.
    pub folders: Vec<String>,
    /// Frames a second. It is provisional unless `rate` is [`Rate::Known`].
    pub fps: f64,
    /// What is known of `fps`.
    pub rate: Rate,
    /// How many frames cover the animation; not all need be on disk.
    pub sampled: usize,
    /// The size of every frame.
    pub rect: Rect,
    /// The box that the frames show, if a sidecar says.
    pub viewport: Option<Viewport>,
    /// The direction that they are seen from.
    pub view: View,
    /// Index and file of each frame on disk, ascending. An animated file is named for each of its frames.
    pub frames: Vec<(usize, PathBuf)>,
    /// The contact sheet, if there is one.
    pub sheet: Option<PathBuf>,
    /// Whether saving the frames may have changed their colours: JPEG, lossy WebP, or a GIF's palette.
    pub lossy: bool,
    /// The pictures of an animated file, and which of them each frame shows.
    pub(super) animated: Option<(Arc<Animated>, Vec<usize>)>,
}

/// What is known of a set's frame rate.
#[derive(Clone, Debug, PartialEq)]
pub enum Rate {
    /// It was given, recorded or settled, or the set is one frame.
    Known,
    /// An animated file's delays were rounded from one of these, the likeliest first.
    OneOf(Vec<Timing>),
    /// Nothing says.
    Unknown,
}

impl SetFiles {
    /// Settles a rate that was unknown.
    pub fn set_fps(&mut self, fps: f64) {
        self.fps = fps;
        self.rate = Rate::Known;
    }

    /// Settles on one of the readings in [`Rate::OneOf`].
    pub fn set_timing(&mut self, timing: &Timing) {
        self.set_fps(timing.fps);
        let Some(((animated, shown), (_, path))) =
            self.animated.as_mut().zip(self.frames.first().cloned())
        else {
            return;
        };
        let holds = timing.holds.iter().take(animated.count()).enumerate();
        *shown = holds
            .flat_map(|(picture, &hold)| std::iter::repeat_n(picture, hold))
            .collect();
        self.sampled = shown.len();
        self.frames = (0..shown.len())
            .map(|index| (index, path.clone()))
            .collect();
    }

    /// Each file that the set is read from, once, with the index of its first frame; `None` for the contact sheet.
    pub fn files(&self) -> impl Iterator<Item = (Option<usize>, &PathBuf)> {
        let frames = self.frames.iter().take(if self.animated.is_some() {
            1
        } else {
            usize::MAX
        });
        frames
            .map(|(index, path)| (Some(*index), path))
            .chain(self.sheet.iter().map(|path| (None, path)))
    }
}
