//! One candidate beside one folder of frames: which animation each set shows, and which frames can be compared.

use std::sync::Arc;

use rigfarm_files::did_you_mean;
use rigfarm_render::frames::{Poses, SetFiles, Studio};
use rigfarm_render::{Backend, Camera, Context, Frame, Probe, Reference, Score, ScoreJob, Style, Viewport, Want};
use rigfarm_shot::{Pose, Shot};

use crate::{Blending, CheckError, Options, References};

/// A set of frames, and the candidate's animation for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reel<'a> {
    /// Index of the set in the folder.
    pub set: usize,
    pub files: &'a SetFiles,
    pub animation: Option<usize>,
    /// Frames that the candidate has at the set's rate.
    pub candidate_frames: usize,
    /// The set's frames on disk. All are compared: past its end, an animation holds its last keys.
    pub compared: usize,
}

/// One compared frame, decoded and posed.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub pose: Pose,
    pub reference: Reference,
}

pub(crate) struct Session<'a> {
    pub studio: Studio<'a>,
    pub references: &'a References,
    pub options: &'a Options,
}

impl Reel<'_> {
    pub fn camera(&self, viewport: Viewport) -> Camera {
        Camera { viewport, view: self.files.view }
    }

    /// The frame indices at some positions.
    pub fn indices(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().map(|&position| self.files.frames[position].0).collect()
    }
}

/// At most `wanted` of `0..count`, evenly spread and ascending.
pub(crate) fn spread(count: usize, wanted: usize) -> Vec<usize> {
    let taken = wanted.min(count);
    (0..taken).map(|step| (2 * step + 1) * count / (2 * taken)).collect()
}

/// A probe whose subject is all that a frame draws.
pub(crate) fn whole_frame(frame: Frame, reference: &Reference, want: Want) -> Probe {
    let context = Context::new(Vec::new(), Vec::new(), reference.clone());
    Probe::new(&context, frame.sprites.into_iter().map(Arc::new).collect(), want)
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    if count == 0 { 0.0 } else { sum / f64::from(count) }
}

impl<'a> Session<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        shot: &'a Shot,
        references: &'a References,
        options: &'a Options,
    ) -> Result<Self, CheckError> {
        let folder = references.folder();
        let recorded = folder.sidecar.as_ref().and_then(|sidecar| sidecar.skin.as_ref());
        if let Some(recorded) = recorded.filter(|&recorded| options.skin.as_ref() != Some(recorded)) {
            return Err(CheckError::SkinMismatch { recorded: recorded.clone() });
        }
        references.serve(backend);
        let mut session = Self {
            studio: Studio::new(backend, shot, Style { background: folder.background, normal_blend: false }),
            references,
            options,
        };
        session.set_blending(session.known_blending().unwrap_or_default());
        Ok(session)
    }

    /// How blend modes are to be drawn, if the options or the frames say.
    pub fn known_blending(&self) -> Option<Blending> {
        let own = self.references.folder().sidecar.as_ref().filter(|sidecar| sidecar.raster_rules.is_some());
        self.options
            .blend
            .or(own.map(|sidecar| if sidecar.blend.is_some() { Blending::Normal } else { Blending::Spine }))
    }

    pub fn blending(&self) -> Blending {
        if self.studio.style.normal_blend { Blending::Normal } else { Blending::Spine }
    }

    pub fn set_blending(&mut self, blending: Blending) {
        self.studio.style.normal_blend = blending == Blending::Normal;
    }

    /// Fails if the candidate has no animation for the set.
    pub fn reel(&self, set: usize) -> Result<Reel<'a>, CheckError> {
        let files = &self.references.folder().sets[set];
        let wanted = self.options.play_as.as_ref().or(files.animation.as_ref());
        let animation = wanted.map(|name| self.find_animation(name)).transpose()?.flatten();
        let candidate_frames = Poses::new(self.studio.shot, animation, files.fps, 0.0)?.count();
        Ok(Reel { set, files, animation, candidate_frames, compared: files.frames.len() })
    }

    fn find_animation(&self, wanted: &str) -> Result<Option<usize>, CheckError> {
        let (shot, folder) = (self.studio.shot, self.references.folder());
        let names: Vec<&str> = shot.source().animations().iter().map(|one| one.name.as_str()).collect();
        if let Some(found) = shot.find_animation(wanted) {
            return Ok(Some(found));
        }
        // Without a sidecar the name is a guess from file names, such as the Spine editor's `hero-walk_07.png`.
        if folder.sidecar.is_none() && self.options.play_as.is_none() {
            let ends = |name: &str| wanted.strip_suffix(name).is_some_and(|rest| rest.ends_with(['-', '_']));
            let longest = (0..names.len()).filter(|&at| ends(names[at])).max_by_key(|&at| names[at].len());
            let of_folder = || folder.root.file_name().and_then(|name| shot.find_animation(name.to_str()?));
            let guess = longest.or_else(of_folder).or((names.len() == 1 && folder.sets.len() == 1).then_some(0));
            if guess.is_some() || names.is_empty() {
                return Ok(guess);
            }
        }
        let near = did_you_mean(wanted, names.iter().copied());
        let hint =
            if near.is_empty() && self.options.play_as.is_none() { "; --as NAME plays another".into() } else { near };
        Err(CheckError::AnimationMissing {
            wanted: wanted.into(),
            offered: names.into_iter().map(Into::into).collect(),
            hint,
        })
    }

    pub fn poses(&self, reel: &Reel<'_>, offset: f64) -> Result<Poses<'a>, CheckError> {
        Ok(Poses::new(self.studio.shot, reel.animation, reel.files.fps, offset)?)
    }

    /// Decodes and poses the frames at some ascending positions.
    pub fn samples(&self, reel: &Reel<'_>, positions: &[usize]) -> Result<Vec<Sample>, CheckError> {
        let (references, mut poses) = (self.references.load_all(reel.set, positions)?, self.poses(reel, 0.0)?);
        let sample = |(index, reference)| Sample { pose: poses.at(index).clone(), reference };
        Ok(reel.indices(positions).into_iter().zip(references).map(sample).collect())
    }

    /// At most `wanted` frames, spread evenly over some reels.
    pub fn spread_samples(&self, reels: &[Reel<'_>], wanted: usize) -> Result<Vec<Sample>, CheckError> {
        let (picks, mut before, mut samples) =
            (spread(reels.iter().map(|reel| reel.compared).sum(), wanted), 0, Vec::new());
        for reel in reels {
            let own =
                picks.iter().filter_map(|pick| pick.checked_sub(before)).filter(|&position| position < reel.compared);
            samples.extend(self.samples(reel, &own.collect::<Vec<_>>())?);
            before += reel.compared;
        }
        Ok(samples)
    }

    pub fn frames(&self, samples: &[Sample], camera: &Camera) -> Result<Vec<Frame>, CheckError> {
        Ok(samples.iter().map(|sample| self.studio.frame(&sample.pose, camera)).collect::<Result<_, _>>()?)
    }

    /// Scores frames against references, pair by pair. The references repeat if there are more frames.
    pub fn scores<'r>(
        &self,
        frames: &[Frame],
        references: impl Iterator<Item = &'r Reference> + Clone,
    ) -> Result<Vec<Score>, CheckError> {
        let jobs: Vec<_> =
            frames.iter().zip(references.cycle()).map(|(frame, reference)| ScoreJob { frame, reference }).collect();
        Ok(self.studio.backend.score(&jobs)?)
    }

    /// The mean MAE of samples through a camera; infinite if the camera cannot draw them.
    pub fn mean_mae(&self, samples: &[Sample], camera: &Camera) -> Result<f64, CheckError> {
        let Ok(frames) = self.frames(samples, camera) else { return Ok(f64::INFINITY) };
        Ok(mean(self.scores(&frames, samples.iter().map(|sample| &sample.reference))?.iter().map(Score::mae)))
    }
}
