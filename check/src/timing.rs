//! Whether a whole set is early or late.

use std::ops::RangeInclusive;

use rigfarm_render::{Camera, Reference, Score, Want};
use rigfarm_shot::Space;

use crate::CheckError;
use crate::session::{FrameSet, Session, mean, spread, whole_frame};

/// Frames that an offset is judged on.
const SAMPLES: usize = 10;
/// A solid frame costs many times as much to draw.
const SOLID_SAMPLES: usize = 3;
/// The scan reaches this many half frames each way.
const REACH: i32 = 6;
/// An offset is not looked for nearer to 0 than this many frames.
const LEAST_OFFSET: f64 = 1.0 / 16.0;
/// An offset is reported only if it cuts the MAE below this share. True delays cut it under 0.1, and other faults
/// leave it over 0.9.
const BETTER: f64 = 0.7;

struct Scan<'a> {
    session: &'a Session<'a>,
    frame_set: &'a FrameSet<'a>,
    camera: &'a Camera,
    indices: Vec<usize>,
    references: Vec<Reference>,
}

impl Scan<'_> {
    /// The mean MAE at each offset, in frames. An offset whose poses cannot be drawn is left out.
    fn maes(&self, offsets: impl IntoIterator<Item = f64>) -> Result<Vec<(f64, f64)>, CheckError> {
        let mut drawable = Vec::new();
        let mut frames = Vec::new();
        for offset in offsets {
            let mut poses = self
                .session
                .poses(self.frame_set, offset / self.frame_set.files.fps)?;
            if let Ok(shifted) =
                self.session
                    .renderer
                    .frames(&mut poses, self.camera, &self.indices)
            {
                drawable.push(offset);
                frames.extend(shifted);
            }
        }
        let scores = self.session.scores(&frames, self.references.iter())?;
        Ok(drawable
            .into_iter()
            .zip(
                scores
                    .chunks(self.indices.len())
                    .map(|scores| mean(scores.iter().map(Score::mae))),
            )
            .collect())
    }

    /// The blurred loss at an offset. Another renderer's rounding and antialiasing can drown the MAE, but not this.
    fn misfit(&self, offset: f64) -> Result<f64, CheckError> {
        let mut poses = self
            .session
            .poses(self.frame_set, offset / self.frame_set.files.fps)?;
        let frames = self
            .session
            .renderer
            .frames(&mut poses, self.camera, &self.indices)?;
        let probes: Vec<_> = frames
            .into_iter()
            .zip(&self.references)
            .map(|(frame, wanted)| whole_frame(frame, wanted, Want::Totals))
            .collect();
        Ok(self
            .session
            .renderer
            .backend
            .probe(&probes)?
            .iter()
            .map(|sums| sums.misfit as f64)
            .sum())
    }

    /// Halves the spacing about an offset down to 1/256 of a frame.
    fn refine(&self, mut best: (f64, f64)) -> Result<(f64, f64), CheckError> {
        for halvings in 2..=8 {
            let spacing = 1.0 / f64::from(1 << halvings);
            best = least(self.maes([best.0 - spacing, best.0 + spacing])?, best);
            if best.0 == 0.0 && spacing <= LEAST_OFFSET {
                break;
            }
        }
        Ok(best)
    }
}

/// The offset with the least MAE; of equals, the nearest to 0.
fn least(tried: Vec<(f64, f64)>, best: (f64, f64)) -> (f64, f64) {
    tried.into_iter().fold(best, |best, one| {
        if (one.1, one.0.abs()) < (best.1, best.0.abs()) {
            one
        } else {
            best
        }
    })
}

/// The delay that explains much of a set's error, or else 0. In seconds, and positive when the candidate is late.
pub(crate) fn find_delay(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    camera: &Camera,
) -> Result<f64, CheckError> {
    if frame_set.animation.is_none() || frame_set.compared < 2 {
        return Ok(0.0);
    }
    let is_flat = session.renderer.shot.scene().space == Space::Flat;
    let positions = spread(
        frame_set.compared,
        if is_flat { SAMPLES } else { SOLID_SAMPLES },
    );
    let scan = Scan {
        session,
        frame_set,
        camera,
        indices: frame_set.indices(&positions),
        references: session.references.load_all(frame_set.set, &positions)?,
    };
    let Some(on_time) = scan.maes([0.0])?.pop().filter(|&(_, mae)| mae > 0.0) else {
        return Ok(0.0);
    };
    let side = |halves: RangeInclusive<i32>| scan.maes(halves.map(|half| f64::from(half) / 2.0));
    let coarse = [side(-REACH..=-1)?, vec![on_time], side(1..=REACH)?].concat();
    // A quick cycle has several valleys, and the true one may be the narrowest.
    let is_valley = |&at: &usize| {
        coarse[at.saturating_sub(1)..coarse.len().min(at + 2)]
            .iter()
            .all(|near| near.1 >= coarse[at].1)
    };
    let mut valleys: Vec<(f64, f64)> = (0..coarse.len())
        .filter(is_valley)
        .map(|at| coarse[at])
        .collect();
    valleys.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.abs().total_cmp(&b.0.abs())));
    let (offset, mae) = least(
        valleys
            .into_iter()
            .take(3)
            .map(|valley| scan.refine(valley))
            .collect::<Result<_, _>>()?,
        on_time,
    );
    let mut left = mae / on_time.1;
    if left >= BETTER && offset.abs() >= 0.25 {
        left = scan.misfit(offset)? / scan.misfit(0.0)?.max(1.0);
    }
    // A part that is a little off along its own path looks a little late, but that leaves much unexplained.
    let bar = if offset.abs() < 0.5 {
        BETTER * BETTER
    } else {
        BETTER
    };
    Ok(if left < bar {
        offset / frame_set.files.fps
    } else {
        0.0
    })
}
