//! Whether a whole set is early or late.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rigfarm_render::{Camera, Frame, Reference, Score, Want};
use rigfarm_shot::Space;

use crate::CheckError;
use crate::lateness::parts_refute_delay;
use crate::lockstep::Port;
use crate::measure::sharpen::{fine_camera, is_known_sharp, sharpened};
use crate::ranking::ranked;
use crate::session::{FrameSet, Session, mean, spread, whole_frame};

/// Frames that an offset is judged on.
const SAMPLES: usize = 10;
/// A solid frame costs many times as much to draw.
const SOLID_SAMPLES: usize = 3;
/// Most sets are on time, so an offset is first looked for on just so many of them, the worst.
const SCOUTS: usize = 3;
/// The scan reaches this many half frames each way.
const REACH: i32 = 6;
/// Its lowest valleys, which are then searched finely.
const MOST_VALLEYS: usize = 3;
/// An offset is not looked for nearer to 0 than this many frames.
const LEAST_OFFSET: f64 = 1.0 / 16.0;
/// From this many frames on, an offset that the MAE hardly favours is judged by the blurred loss.
const PLAIN_OFFSET: f64 = 0.25;
/// An offset is reported only if it cuts the MAE below this share. True delays cut it under 0.1, and other faults
/// leave it over 0.9.
const BETTER: f64 = 0.7;
/// Halvings of a frame by which a valley is chosen, and then those after which a delay leaves next to no error.
const CHOOSING: RangeInclusive<u32> = 2..=8;
const SHARPENING: RangeInclusive<u32> = 9..=12;
/// A key that is within this many frames of one may be reached on either side of it.
const NUDGE: f64 = 1.0 / 1024.0;
/// It was reached on the other if a nudge cuts that frame's MAE below this share.
const NUDGED_LEFT: f64 = 0.5;
/// Frames that are tried with a nudge in one step.
const NUDGED_AT_ONCE: usize = 128;

/// How late a set is. It is on time by default.
#[derive(Debug, Default)]
pub(crate) struct Delay {
    /// Positive when the candidate is late.
    pub seconds: f64,
    /// By index, for frames that need a hair more or less. Rounding decides on which side of a stepped key they fall.
    pub nudged: BTreeMap<usize, f64>,
}

struct Scan<'a> {
    session: &'a Session<'a>,
    frame_set: &'a FrameSet<'a>,
    camera: &'a Camera,
    indices: Vec<usize>,
    references: Vec<Reference>,
    port: &'a Port,
}

impl<'a> Scan<'a> {
    fn new(
        session: &'a Session<'a>,
        frame_set: &'a FrameSet<'a>,
        camera: &'a Camera,
        positions: &[usize],
        port: &'a Port,
    ) -> Result<Self, CheckError> {
        Ok(Self {
            session,
            frame_set,
            camera,
            indices: frame_set.indices(positions),
            references: session.references.load_all(frame_set.set, positions)?,
            port,
        })
    }

    /// The samples, drawn some frames later.
    fn frames(&self, offset: f64) -> Result<Vec<Frame>, CheckError> {
        self.frames_by(self.camera, offset)
    }

    fn frames_by(&self, camera: &Camera, offset: f64) -> Result<Vec<Frame>, CheckError> {
        let seconds = offset / self.frame_set.files.fps;
        let mut poses = self.session.poses(self.frame_set, seconds)?;
        let renderer = &self.session.renderer;
        Ok(renderer.frames(&mut poses, camera, &self.indices)?)
    }

    /// The mean MAE at each offset, in frames. An offset whose poses cannot be drawn is left out.
    async fn maes(&self, offsets: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
        let mut drawable = Vec::new();
        let mut frames = Vec::new();
        for offset in offsets {
            if let Ok(shifted) = self.frames(offset) {
                drawable.push(offset);
                frames.extend(shifted);
            }
        }
        let scores = self.port.score(frames, &self.references).await;
        drawable
            .into_iter()
            .zip(
                scores
                    .chunks(self.indices.len())
                    .map(|scores| mean(scores.iter().map(Score::mae))),
            )
            .collect()
    }

    /// The blurred loss at an offset, with antialiasing taken out. That and another renderer's rounding can drown the MAE.
    async fn misfit(&self, offset: f64) -> Result<f64, CheckError> {
        let may_be_smooth = !is_known_sharp(self.session.references.folder());
        let fine = fine_camera(self.camera).filter(|_| may_be_smooth);
        let fines = fine.and_then(|fine| self.frames_by(&fine, offset).ok());
        let mut probes = Vec::new();
        for (at, frame) in self.frames(offset)?.into_iter().enumerate() {
            let wanted = match &fines {
                Some(fines) => &sharpened(&frame, &fines[at], &self.references[at]),
                None => &self.references[at],
            };
            probes.push(whole_frame(frame, wanted, Want::Totals));
        }
        let sums = self.port.probe(probes).await;
        Ok(sums.iter().map(|sums| sums.misfit as f64).sum())
    }

    /// Whether some offset helps the samples that are worst by their `maes` on time.
    async fn may_be_late(&self, maes: &[f64]) -> bool {
        let mut worst = ranked(0..maes.len(), |&at| maes[at]);
        worst.truncate(SCOUTS);
        worst.sort_unstable();
        let references = worst.iter().map(|&at| self.references[at].clone());
        let scouts = Self {
            indices: worst.iter().map(|&at| self.indices[at]).collect(),
            references: references.collect(),
            ..*self
        };
        let on_time = mean(worst.iter().map(|&at| maes[at]));
        let valleys = scouts.valleys(on_time).await;
        if valleys.first().is_some_and(|lowest| lowest.0 != 0.0) {
            return true;
        }
        let (offset, mae) = scouts.best_offset(valleys, on_time).await;
        offset.abs() >= PLAIN_OFFSET || mae < BETTER * on_time
    }

    /// Offsets by half frames and their MAEs, lowest first. `on_time` is the MAE at 0.
    async fn valleys(&self, on_time: f64) -> Vec<(f64, f64)> {
        let halves = (-REACH..=REACH).filter(|&half| half != 0);
        let mut coarse = self.maes(halves.map(|half| f64::from(half) / 2.0)).await;
        coarse.insert(coarse.partition_point(|one| one.0 < 0.0), (0.0, on_time));
        // A quick cycle has several valleys, and the true one may be the narrowest.
        let is_valley = |&at: &usize| {
            let near = &coarse[at.saturating_sub(1)..coarse.len().min(at + 2)];
            near.iter().all(|near| near.1 >= coarse[at].1)
        };
        let mut valleys = Vec::from_iter((0..coarse.len()).filter(is_valley).map(|at| coarse[at]));
        valleys.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.abs().total_cmp(&b.0.abs())));
        valleys.truncate(MOST_VALLEYS);
        valleys
    }

    /// The floor of the lowest valley, and its MAE.
    async fn best_offset(&self, valleys: Vec<(f64, f64)>, on_time: f64) -> (f64, f64) {
        let floors = self.refine(valleys, on_time, CHOOSING).await;
        least(floors, (0.0, on_time))
    }

    /// Halves the spacing about each of some offsets, unless it stays above the MAE `on_time`.
    async fn refine(
        &self,
        mut valleys: Vec<(f64, f64)>,
        on_time: f64,
        halvings: RangeInclusive<u32>,
    ) -> Vec<(f64, f64)> {
        for halvings in halvings {
            let spacing = 1.0 / f64::from(1 << halvings);
            valleys.retain(|valley| spacing >= LEAST_OFFSET || valley.1 <= on_time);
            let beside = |valley: &(f64, f64)| [valley.0 - spacing, valley.0 + spacing];
            let is_open = |valley: &(f64, f64)| valley.0 != 0.0 || spacing >= LEAST_OFFSET;
            let offsets =
                Vec::from_iter(valleys.iter().filter(|one| is_open(one)).flat_map(beside));
            let tried = self.maes(offsets).await;
            for valley in valleys.iter_mut().filter(|one| is_open(one)) {
                let own = tried.iter().filter(|one| beside(valley).contains(&one.0));
                *valley = least(own.copied().collect(), *valley);
            }
        }
        valleys
    }

    /// The samples that match far better a nudge away from an offset, each with its own delay in seconds.
    async fn nudged(&self, offset: f64) -> Vec<(usize, f64)> {
        let offsets = [offset, offset - NUDGE, offset + NUDGE];
        let frames: Result<Vec<_>, _> = offsets.iter().map(|&one| self.frames(one)).collect();
        let frames = frames.unwrap_or_default().concat();
        let scores = self.port.score(frames, &self.references).await;
        let nudged = |(at, &index): (usize, &usize)| {
            let own = scores.iter().skip(at).step_by(self.indices.len());
            let tried = Vec::from_iter(offsets.into_iter().zip(own.map(Score::mae)));
            let plain = *tried.first()?;
            let (offset, mae) = least(tried, plain);
            (mae < NUDGED_LEFT * plain.1).then(|| (index, offset / self.frame_set.files.fps))
        };
        self.indices.iter().enumerate().filter_map(nudged).collect()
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

/// The delay that explains much of the error, if there is one.
pub(crate) async fn find_delay(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    camera: &Camera,
    port: &Port,
) -> Result<Delay, CheckError> {
    if frame_set.animation.is_none() || frame_set.compared < 2 {
        return Ok(Delay::default());
    }
    let scene = session.renderer.shot.scene();
    let is_flat = scene.space == Space::Flat;
    let positions = spread(
        frame_set.compared,
        if is_flat { SAMPLES } else { SOLID_SAMPLES },
    );
    let scan = Scan::new(session, frame_set, camera, &positions, port)?;
    // A pose that cannot be drawn is reported when it is measured.
    let before = scan.frames(0.0).unwrap_or_default();
    let scores = port.score(before.clone(), &scan.references).await;
    let maes = Vec::from_iter(scores.iter().map(Score::mae));
    let on_time = mean(maes.iter().copied());
    if on_time == 0.0 || maes.len() > SCOUTS && !scan.may_be_late(&maes).await {
        return Ok(Delay::default());
    }
    let valleys = scan.valleys(on_time).await;
    let (offset, mae) = scan.best_offset(valleys, on_time).await;
    let mut left = mae / on_time;
    if left >= BETTER && offset.abs() >= PLAIN_OFFSET {
        left = scan.misfit(offset).await? / scan.misfit(0.0).await?.max(1.0);
    }
    // A part that is a little off along its own path looks a little late, but that leaves much unexplained.
    let bar = if offset.abs() < 0.5 {
        BETTER * BETTER
    } else {
        BETTER
    };
    if left >= bar {
        return Ok(Delay::default());
    }
    if is_flat {
        let after = scan.frames(offset)?;
        if parts_refute_delay(&before, &after, &scan.references, scene, port).await {
            return Ok(Delay::default());
        }
    }
    let (offset, _) = scan
        .refine(vec![(offset, mae)], f64::INFINITY, SHARPENING)
        .await[0];
    let mut nudged = BTreeMap::new();
    for positions in Vec::from_iter(0..frame_set.compared).chunks(NUDGED_AT_ONCE) {
        let scan = Scan::new(session, frame_set, camera, positions, port)?;
        nudged.extend(scan.nudged(offset).await);
    }
    Ok(Delay {
        seconds: offset / frame_set.files.fps,
        nudged,
    })
}
