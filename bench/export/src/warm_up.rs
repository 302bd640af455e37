//! Running physics before frame 0, so that springs are already settled or swinging.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rigfarm_open::{Candidate, Opened, Options, PageCache, Playlist};
use rigfarm_render::RenderError;
use rigfarm_render::frames::MAX_FRAMES;
use rigfarm_shot::{Animation, Frames, Playback, PoseSource, Scene, Shot};
use rigfarm_spine::ConstraintKind;

use crate::ExportError;

const MOST_SECONDS: f64 = 600.0;
const MOST_LOOPS: u32 = 100;
/// Keeps frame 0 on the near side of the loop's seam, whatever the rounding of the clock. In seconds.
const PAST_THE_SEAM: f64 = 1e-7;

/// What a rig does before frame 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WarmUp {
    /// It holds its first pose for this many seconds, so that wind and gravity settle. Written `2s`.
    Hold(f64),
    /// It plays the animation round this many times, so that a cycle closes. Written `2x`.
    Loops(u32),
}

impl FromStr for WarmUp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = match text.strip_suffix('x') {
            Some(count) => count
                .parse()
                .ok()
                .filter(|count| (1..=MOST_LOOPS).contains(count))
                .map(Self::Loops),
            None => {
                let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
                seconds
                    .filter(|&seconds| seconds > 0.0 && seconds <= MOST_SECONDS)
                    .map(Self::Hold)
            }
        };
        read.ok_or_else(|| {
            format!("expected seconds, as in 2s (up to {MOST_SECONDS}), or loops, as in 2x (1 to {MOST_LOOPS})")
        })
    }
}

impl fmt::Display for WarmUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hold(seconds) => write!(f, "{seconds}s"),
            Self::Loops(count) => write!(f, "{count}x"),
        }
    }
}

impl WarmUp {
    /// Replaces the Shots of `opened` with warm ones. `false` if it has no physics, and so is left as it was.
    pub(crate) fn apply(
        self,
        candidate: &Candidate,
        options: &Options,
        opened: &mut Opened,
    ) -> Result<bool, ExportError> {
        let is_physics = |constraint: &rigfarm_spine::Constraint| {
            matches!(constraint.kind, ConstraintKind::Physics(_))
        };
        if !matches!(candidate, Candidate::Spine(rig) if rig.data().constraints.iter().any(is_physics))
        {
            return Ok(false);
        }
        let looped = if let Self::Loops(count) = self {
            open_looped(candidate, options, opened, count)?
        } else {
            Vec::new()
        };
        let warm = |cold: &Shot, looped: Vec<Shot>| {
            let source = Arc::new(Warm {
                cold: cold.clone(),
                looped,
                warm_up: self,
            });
            Shot::new(Scene::clone(cold.scene()), source).map_err(|_| RenderError::PoseMismatch)
        };
        let (shots, wholes) = looped.into_iter().map(|one| (one.shot, one.whole)).unzip();
        opened.shot = warm(&opened.shot, shots)?;
        opened.whole = warm(&opened.whole, wholes)?;
        Ok(true)
    }
}

/// The candidate once for each of its animations, playing that one round and round.
fn open_looped(
    candidate: &Candidate,
    options: &Options,
    opened: &Opened,
    count: u32,
) -> Result<Vec<Opened>, ExportError> {
    let refuse =
        |problem: String| Err(ExportError::about(opened, RenderError::BadRequest(problem)));
    if options.playlist != Playlist::default() {
        return refuse(format!(
            "--warm-up {count}x loops a single animation; with --play or --overlay give seconds, as in 2s"
        ));
    }
    let animations = opened.shot.source().animations();
    let pages = PageCache::default();
    if let Some(long) = animations
        .iter()
        .find(|one| one.duration * f64::from(count) * 60.0 > MAX_FRAMES as f64)
    {
        return refuse(format!(
            "{count} loops of {:?} are over {MAX_FRAMES} frames at 60 fps",
            long.name
        ));
    }
    let open = |animation: &Animation| {
        let playlist = Playlist {
            play: Some(format!("{}:loop", animation.name)),
            ..Playlist::default()
        };
        Ok(candidate.open(
            &Options {
                playlist,
                ..options.clone()
            },
            &pages,
        )?)
    };
    animations.iter().map(open).collect()
}

struct Warm {
    cold: Shot,
    /// For [`WarmUp::Loops`], a Shot for each animation.
    looped: Vec<Shot>,
    warm_up: WarmUp,
}

impl PoseSource for Warm {
    fn animations(&self) -> &[Animation] {
        self.cold.source().animations()
    }

    fn play(&self, playback: Playback) -> Box<dyn Frames + '_> {
        let Playback {
            animation,
            fps,
            offset,
        } = playback;
        let cycle = animation.and_then(|index| {
            Some((
                self.looped.get(index)?,
                self.animations().get(index)?.duration,
            ))
        });
        // The Shot, its animation, the seconds of warm-up, and the time on its clock at frame 0.
        let (shot, animation, seconds, start) = match (self.warm_up, cycle) {
            (WarmUp::Hold(seconds), _) => (&self.cold, animation, seconds, 0.0),
            (WarmUp::Loops(count), Some((looped, duration))) => {
                let seconds = f64::from(count) * duration;
                (looped, Some(0), seconds, seconds + PAST_THE_SEAM)
            }
            (WarmUp::Loops(_), None) => return self.cold.source().play(playback),
        };
        let skipped = (seconds * fps) as usize;
        // Summed as the player's clock is, so that the two cancel exactly.
        let elapsed = (0..skipped).fold(0.0, |clock, _| clock + 1.0 / fps);
        let mut frames = shot.source().play(Playback {
            animation,
            fps,
            offset: offset + start - elapsed,
        });
        (0..skipped).for_each(|_| frames.skip());
        frames
    }
}
