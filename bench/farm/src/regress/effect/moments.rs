//! The times at which both sides are looked at: every frame, the keys that changed, and the end.

use rigfarm_render::RenderError;
use rigfarm_render::frames::Poses;
use rigfarm_shot::{Frames, Playback, Pose, Shot};

/// Times between frames that are looked at in one animation. The data has already decided; these only show it.
const MOST_BETWEEN: usize = 24;
/// Times that are closer than this many seconds are one. Keys are stored as f32.
const SAME_TIME: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moment {
    /// In seconds.
    pub time: f64,
    /// The nearest frame.
    pub frame: usize,
    /// Whether it is that frame itself.
    is_frame: bool,
}

/// Each frame and the first of `times`, in order of time.
pub(super) fn moments(
    frames: usize,
    fps: f64,
    times: impl IntoIterator<Item = f64>,
) -> Vec<Moment> {
    let mut moments = Vec::<Moment>::new();
    for time in times
        .into_iter()
        .filter(|time| time.is_finite() && *time >= 0.0)
    {
        let frame = ((time * fps).round() as usize).min(frames - 1);
        // A key that lies a rounding error after its frame is not yet in force there.
        let is_on_frame = time == frame as f64 / fps;
        if !is_on_frame
            && moments
                .iter()
                .all(|other| (other.time - time).abs() > SAME_TIME)
        {
            moments.push(Moment {
                time,
                frame,
                is_frame: false,
            });
        }
        if moments.len() == MOST_BETWEEN {
            break;
        }
    }
    moments.extend((0..frames).map(|frame| Moment {
        time: frame as f64 / fps,
        frame,
        is_frame: true,
    }));
    moments.sort_by(|a, b| a.time.total_cmp(&b.time));
    moments
}

/// One animation of one side.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    pub shot: &'a Shot,
    pub animation: Option<usize>,
    pub fps: f64,
}

impl Track<'_> {
    pub fn duration(&self) -> f64 {
        let animations = self.shot.source().animations();
        self.animation.map_or(0.0, |at| animations[at].duration)
    }

    pub fn frames(&self) -> Result<usize, RenderError> {
        Ok(Poses::new(self.shot, self.animation, self.fps, 0.0)?.count())
    }

    /// The pose at each moment. Physics runs through the frames, and is at rest between them.
    pub fn poses(self, moments: &[Moment]) -> Result<impl Iterator<Item = Pose>, RenderError> {
        let mut frames = Poses::new(self.shot, self.animation, self.fps, 0.0)?;
        Ok(moments.iter().map(move |moment| match moment.is_frame {
            true => frames.at(moment.frame).clone(),
            false => self.pose_at(moment.time),
        }))
    }

    /// What `read` finds in the latest frame of a stream, at each moment. They are in order of time.
    pub fn read<T>(self, moments: &[Moment], read: impl Fn(&dyn Frames) -> T) -> Vec<T> {
        let mut frames = self.play(0.0);
        let mut passed = 0;
        let at = |moment: &Moment| {
            if !moment.is_frame {
                let mut between = self.play(moment.time);
                between.skip();
                return read(&*between);
            }
            (passed..=moment.frame).for_each(|_| frames.skip());
            passed = moment.frame + 1;
            read(&*frames)
        };
        moments.iter().map(at).collect()
    }

    fn play(&self, offset: f64) -> Box<dyn Frames + '_> {
        self.shot.source().play(Playback {
            animation: self.animation,
            fps: self.fps,
            offset,
        })
    }

    fn pose_at(&self, time: f64) -> Pose {
        let mut pose = Pose::default();
        self.play(time).next_into(&mut pose);
        pose
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_between_frames_is_a_moment_of_the_nearest() {
        let found = moments(3, 10.0, [0.04, 0.1, 0.04, 0.27]);
        let found = Vec::from_iter(found.iter().map(|moment| (moment.time, moment.frame)));
        assert_eq!(found, [(0.0, 0), (0.04, 0), (0.1, 1), (0.2, 2), (0.27, 2)]);
    }
}
