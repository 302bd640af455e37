//! Every reference frame beside the rig's own pose at its time, and running a search on many of them.

use std::ops::Range;

use rigfarm_check::solving::{fine_camera, in_lockstep, is_antialiased, is_known_sharp, spread};
use rigfarm_render::{Camera, Image};
use rigfarm_shot::{Movement, Playback, Shot};

use crate::model::figure::{Figure, Level};
use crate::model::poser::{Held, Poser};
use crate::model::unknowns::{KNOBS, Posture};
use crate::search::capture::Capture;
use crate::search::study::Study;
use crate::takes::{Cameras, Take};
use crate::{FitError, Job};

/// Frames that are looked at for the figure's size, and for antialiasing.
const SAMPLES: usize = 4;

/// Two pictures are the same if no channel differs by more than this.
const SAME_LEVELS: u8 = 2;

/// One reference frame.
pub struct Still {
    pub take: usize,
    /// Its place in its set's list of files, and its number.
    pub position: usize,
    pub index: usize,
    /// In seconds.
    pub time: f64,
    held: Held,
}

pub struct Footage<'a> {
    pub job: Job<'a>,
    pub figure: Figure,
    pub takes: &'a [Take],
    pub cameras: &'a Cameras,
    /// By take, and then by time.
    pub stills: Vec<Still>,
    /// The level whose art is drawn most as the references were.
    pub finest: Level,
    /// The longer side of the figure, in world units.
    pub size: f64,
}

/// What has been found of each still.
pub type Captures = Vec<Option<Capture>>;

impl<'a> Footage<'a> {
    pub fn new(
        job: Job<'a>,
        shot: Shot,
        takes: &'a [Take],
        cameras: &'a Cameras,
    ) -> Result<Self, FitError> {
        let mut stills = Vec::new();
        for (at, take) in takes.iter().enumerate() {
            let playback = Playback {
                animation: take.animation,
                fps: take.fps,
                offset: 0.0,
            };
            let mut frames = shot.source().play(playback);
            let mut played = 0;
            let mut clock = -1.0 / take.fps;
            for (position, &(index, _)) in job.references.folder().sets[take.set]
                .frames
                .iter()
                .enumerate()
            {
                while played <= index {
                    frames.skip();
                    clock += 1.0 / take.fps;
                    played += 1;
                }
                let rig = frames
                    .editable()
                    .ok_or_else(|| FitError::Request("this rig cannot be posed by hand".into()))?;
                stills.push(Still {
                    take: at,
                    position,
                    index,
                    time: clock.min(take.duration),
                    held: Held::new(rig),
                });
            }
        }
        let mut sizes = Vec::new();
        for still in spread(stills.len(), SAMPLES)
            .into_iter()
            .map(|at| &stills[at])
        {
            let ink = job
                .references
                .load(takes[still.take].set, still.position)?
                .bounds();
            sizes.push(
                ink.width().max(ink.height()).max(1) as f64 / cameras.viewports[still.take].scale,
            );
        }
        Ok(Self {
            job,
            figure: Figure::new(shot, cameras.style, cameras.viewports[0].scale),
            takes,
            cameras,
            stills,
            finest: Level::EXACT,
            size: crate::median(sizes).unwrap_or(1.0),
        })
    }

    pub fn stills_of(&self, take: usize) -> Range<usize> {
        let before = |take: usize| self.stills.partition_point(|still| still.take < take);
        before(take)..before(take + 1)
    }

    /// The still that is `steps` later in the same take.
    pub fn beside(&self, still: usize, steps: isize) -> Option<usize> {
        let other = still.checked_add_signed(steps)?;
        (self.stills.get(other)?.take == self.stills[still].take).then_some(other)
    }

    pub fn poser(&self, still: usize) -> Poser<'_> {
        let still = &self.stills[still];
        Poser::new(
            &self.figure,
            &still.held,
            self.cameras.viewports[still.take],
        )
    }

    /// For each still of a take, whether it is the same picture as the one before.
    pub fn holds(&self, take: usize) -> Result<Vec<bool>, FitError> {
        let mut holds = Vec::new();
        let mut before: Option<Image> = None;
        for still in &self.stills[self.stills_of(take)] {
            let image = self
                .job
                .references
                .load(self.takes[take].set, still.position)?
                .to_image();
            let is_same = |before: Image| {
                let mut levels = before
                    .pixels()
                    .as_flattened()
                    .iter()
                    .zip(image.pixels().as_flattened());
                levels.all(|(a, b)| a.abs_diff(*b) <= SAME_LEVELS)
            };
            holds.push(before.is_some_and(is_same));
            before = Some(image);
        }
        Ok(holds)
    }

    /// The amounts that take the rig's own pose in one still to that in another.
    pub fn own_motion(&self, from: usize, to: usize) -> Vec<f64> {
        let mut amounts = self.unchanged().amounts;
        for (bone, own) in amounts
            .chunks_mut(KNOBS)
            .enumerate()
            .take(self.figure.unknowns.bones)
        {
            let [from, to] =
                [from, to].map(|still| self.stills[still].held.rig.keys(bone, &Movement::NONE));
            let [x, y] = [0, 1].map(|axis| to.translation[axis] - from.translation[axis]);
            let [scale_x, scale_y] =
                [0, 1].map(|axis| libm::log(to.scale[axis] / from.scale[axis]));
            let change = [
                to.rotation[0] - from.rotation[0],
                x,
                y,
                scale_x,
                scale_y,
                to.shear[1] - from.shear[1],
            ];
            own.copy_from_slice(
                &change.map(|amount| if amount.is_finite() { amount } else { 0.0 }),
            );
        }
        amounts
    }

    /// The rig's own pose.
    pub fn unchanged(&self) -> Posture {
        Posture::with_amounts(vec![0.0; self.figure.unknowns.count()])
    }

    /// Runs `work` on each of some stills, with what it is to know of that one.
    pub fn study<J: Sync, T: Send>(
        &self,
        jobs: &[(usize, J)],
        work: impl AsyncFn(&Study<'_>, &J) -> T + Sync,
    ) -> Result<Vec<T>, FitError> {
        let done = in_lockstep(self.job.backend, jobs, async |(at, known), port| {
            let still = &self.stills[*at];
            let reference = self
                .job
                .references
                .load(self.takes[still.take].set, still.position)?;
            let viewport = self.cameras.viewports[still.take];
            let study = Study::new(
                self.poser(*at),
                viewport,
                reference,
                self.finest,
                self.job.options.edits,
                port,
            );
            Ok(work(&study, known).await)
        })?;
        done.into_iter().collect()
    }

    /// Takes the references for antialiased if the best captures bear that out. Returns whether that is news.
    pub fn notice_antialiasing(&mut self, captures: &Captures) -> Result<bool, FitError> {
        if self.finest != Level::EXACT || is_known_sharp(self.job.references.folder()) {
            return Ok(false);
        }
        let mut best = Vec::from_iter(
            captures
                .iter()
                .enumerate()
                .filter_map(|(at, one)| Some((at, one.as_ref()?))),
        );
        best.sort_by(|a, b| a.1.mae.total_cmp(&b.1.mae));
        let mut samples = Vec::new();
        for &(at, capture) in best.iter().take(SAMPLES) {
            let still = &self.stills[at];
            let camera = Camera::from(self.cameras.viewports[still.take]);
            let Some(fine) = fine_camera(&camera) else {
                continue;
            };
            let pose = self.poser(at).pose(&capture.posture);
            let frames =
                [camera, fine].map(|camera| self.figure.frame(&pose, &camera, Level::EXACT));
            samples.push((
                frames,
                self.job
                    .references
                    .load(self.takes[still.take].set, still.position)?,
            ));
        }
        let is_smooth = is_antialiased(
            samples
                .iter()
                .map(|([frame, fine], reference)| ((frame, fine), reference)),
        );
        if is_smooth {
            self.finest = Level::SMOOTH;
        }
        Ok(is_smooth)
    }
}
