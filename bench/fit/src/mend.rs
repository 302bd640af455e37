//! The whole fit of a rig that has its bones: search, learn, key, and keep the result if it is better.

use std::collections::BTreeSet;
use std::iter::repeat;

use rigfarm_check::solving::mean;
use rigfarm_shot::{Scene, Shot};
use rigfarm_spine::{SkeletonData, Timeline};

use crate::footage::{Captures, Footage};
use crate::keys::{self, end_at};
use crate::learn::Learned;
use crate::model::figure::Level;
use crate::model::leeway::{Leeway, open_bones};
use crate::passes::{Passes, survey};
use crate::report::{AnimationFit, animation_fits};
use crate::search::capture::Capture;
use crate::takes::{Cameras, Take, takes};
use crate::wardrobe::Wardrobe;
use crate::{FitError, Job};

/// A result must leave under this share of the input's MAE. Less of a gain is noise, and not worth the author's keys.
const WORTHWHILE: f64 = 0.97;

/// What dropping keys may add to the MAE of a frame.
const KEYING_MAE: f64 = 1.0;

/// Fits that follow the first in a rig with springs, at most.
const SPRING_ROUNDS: usize = 4;

/// A fitted skeleton, and how well it draws the frames.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The skeleton.
    pub data: SkeletonData,
    /// Whether it is the input, and must stay in its own version: no Spine 4.3 data that was found draws better.
    pub is_original: bool,
    /// The same, ready to be drawn.
    pub shot: Shot,
    /// The sets of frames that it was fitted to.
    pub sets: Vec<usize>,
    /// For each of those.
    pub animations: Vec<AnimationFit>,
    /// Loose images that no frame shows, by name.
    pub unseen: Vec<String>,
}

/// Everything about a fit but the skeleton.
#[derive(Clone, Copy)]
pub(crate) struct Studio<'a> {
    pub job: Job<'a>,
    pub wardrobe: &'a Wardrobe,
    pub takes: &'a [Take],
    pub cameras: &'a Cameras,
    /// The level whose art is drawn most as the references were.
    pub finest: Level,
}

/// Corrects a skeleton's setup pose and keys, and gives it the animations that it lacks.
///
/// The result is Spine 4.3 data. An `input` that plays otherwise as that comes with its `original`, as its own version
/// plays it, and that is what the result must beat.
pub fn mend(
    job: Job<'_>,
    wardrobe: &Wardrobe,
    input: &SkeletonData,
    original: Option<&Shot>,
) -> Result<Fitted, FitError> {
    open_bones(&job.options.bones, input)?;
    let mut named = input.clone();
    let takes = &takes(&job, wardrobe, &mut named)?;
    let cameras = &Cameras::new(&job, &wardrobe.dress(&named)?, takes, wardrobe.skin())?;
    let mut studio = Studio {
        job,
        wardrobe,
        takes,
        cameras,
        finest: Level::EXACT,
    };
    let (mut footage, mut before) = studio.survey(&named)?;
    if footage.notice_antialiasing(&before.iter().cloned().map(Some).collect())? {
        studio.finest = footage.finest;
        (footage, before) = studio.survey(&named)?;
    }
    // One that lacks an animation cannot be kept.
    let original = original.filter(|_| named == *input);
    if let Some(shot) = original {
        let (footage, own) = studio.survey_shot(shot.clone())?;
        if own.iter().all(Capture::is_exact) {
            return Ok(kept(&footage, input, shot, &own));
        }
    }
    let (timed, first) = studio.retimed(&named, &before)?;
    let mut data = timed.clone();
    if !first.iter().all(Capture::is_exact) {
        data = studio.fit(&timed, &first)?;
        data = studio.respring(data, &timed)?;
        if studio.finest != footage.finest {
            (footage, before) = studio.survey(&named)?;
        }
    }
    let mut after = studio.survey(&data)?.1;
    if mean_mae(&after) >= WORTHWHILE * mean_mae(&before) {
        let untouched = studio.survey(&timed)?.1;
        (data, after) = if mean_mae(&untouched) <= mean_mae(&before) {
            (timed, untouched)
        } else {
            (named, before.clone())
        };
    }
    if let Some(shot) = original {
        (footage, before) = studio.survey_shot(shot.clone())?;
        if mean_mae(&after) >= WORTHWHILE * mean_mae(&before) {
            return Ok(kept(&footage, input, shot, &before));
        }
    }
    if !cameras.are_declared {
        put_root_back(&mut data, input);
    }
    Ok(Fitted {
        animations: animation_fits(&footage, (input, &maes(&before)), (&data, &after)),
        shot: wardrobe.dress(&data)?,
        sets: takes.iter().map(|take| take.set).collect(),
        data,
        is_original: false,
        unseen: Vec::new(),
    })
}

/// The input as the result, with its survey.
fn kept(footage: &Footage<'_>, input: &SkeletonData, shot: &Shot, own: &[Capture]) -> Fitted {
    Fitted {
        animations: animation_fits(footage, (input, &maes(own)), (input, own)),
        shot: shot.clone(),
        sets: footage.takes.iter().map(|take| take.set).collect(),
        data: input.clone(),
        is_original: true,
        unseen: Vec::new(),
    }
}

fn maes(captures: &[Capture]) -> Vec<f64> {
    captures.iter().map(|capture| capture.mae).collect()
}

fn mean_mae(captures: &[Capture]) -> f64 {
    mean(captures.iter().map(|capture| capture.mae))
}

fn has_springs(scene: &Scene) -> bool {
    scene.bones.iter().any(|bone| bone.is_sprung)
}

/// The root's place and size have stood in for the camera's.
fn put_root_back(data: &mut SkeletonData, input: &SkeletonData) {
    if let (Some(root), Some(own)) = (data.bones.first_mut(), input.bones.first()) {
        root.setup = rigfarm_spine::Local {
            rotation: root.setup.rotation,
            ..own.setup
        };
    }
}

impl<'a> Studio<'a> {
    pub fn footage(&self, data: &SkeletonData) -> Result<Footage<'a>, FitError> {
        self.footage_of(self.wardrobe.dress(data)?)
    }

    fn footage_of(&self, shot: Shot) -> Result<Footage<'a>, FitError> {
        Ok(Footage {
            finest: self.finest,
            ..Footage::new(self.job, shot, self.takes, self.cameras)?
        })
    }

    /// How well a skeleton draws each still as it is.
    pub fn survey(&self, data: &SkeletonData) -> Result<(Footage<'a>, Vec<Capture>), FitError> {
        self.survey_shot(self.wardrobe.dress(data)?)
    }

    fn survey_shot(&self, shot: Shot) -> Result<(Footage<'a>, Vec<Capture>), FitError> {
        let footage = self.footage_of(shot)?;
        let captures = survey(&footage, repeat(footage.unchanged()))?;
        Ok((footage, captures))
    }

    /// The skeleton with each animation as long as its frames, and its survey. An animation of another length plays at
    /// another speed, or else ends too soon or too late, whichever draws the frames better.
    fn retimed(
        &self,
        data: &SkeletonData,
        before: &[Capture],
    ) -> Result<(SkeletonData, Vec<Capture>), FitError> {
        let mut cut = data.clone();
        let mut stretched = data.clone();
        for take in self.takes {
            let Some(at) = take.animation else { continue };
            let own = data.animations[at].duration();
            if own != f64::from(take.duration as f32) {
                end_at(cut.animation_mut(at), take.duration);
                if own > 0.0 && take.duration > 0.0 {
                    stretched
                        .animation_mut(at)
                        .timelines
                        .iter_mut()
                        .for_each(|timeline| timeline.stretch(take.duration / own));
                }
                end_at(stretched.animation_mut(at), take.duration);
            }
        }
        if cut == *data {
            return Ok((cut, before.to_vec()));
        }
        let (footage, mut captures) = self.survey(&cut)?;
        if stretched != cut {
            let others = self.survey(&stretched)?.1;
            for (at, take) in self.takes.iter().enumerate() {
                let stills = footage.stills_of(at);
                let mae = |captures: &[Capture]| mean_mae(&captures[stills.clone()]);
                if let Some(animation) = take.animation.filter(|_| mae(&others) < mae(&captures)) {
                    cut.animations[animation] = stretched.animations[animation].clone();
                    captures[stills.clone()].clone_from_slice(&others[stills]);
                }
            }
        }
        Ok((cut, captures))
    }

    /// Springs stand still during a fit, so their bones have been keyed to do what the new motion now makes them do
    /// anyway. This gives those bones the `input`'s keys again, and fits what is left until the springs agree.
    fn respring(
        &mut self,
        fitted: SkeletonData,
        input: &SkeletonData,
    ) -> Result<SkeletonData, FitError> {
        let shot = self.wardrobe.dress(&fitted)?;
        if !has_springs(shot.scene()) {
            return Ok(fitted);
        }
        let is_sprung = |timeline: &Timeline| matches!(timeline, Timeline::Bone { bone, .. } if shot.scene().bones[bone.0].is_sprung);
        let mut loose = fitted.clone();
        for take in self.takes {
            let Some(at) = take.animation else { continue };
            let own = Vec::from_iter(
                input.animations[at]
                    .timelines
                    .iter()
                    .filter(|one| is_sprung(one))
                    .cloned(),
            );
            let timelines = &mut loose.animation_mut(at).timelines;
            if timelines.iter().filter(|one| is_sprung(one)).ne(&own) {
                timelines.retain(|one| !is_sprung(one));
                timelines.extend(own);
                end_at(loose.animation_mut(at), take.duration);
            }
        }
        let mut best = (mean_mae(&self.survey(&fitted)?.1), fitted);
        let mut before = f64::INFINITY;
        for round in 0..=SPRING_ROUNDS {
            let first = self.survey(&loose)?.1;
            let mae = mean_mae(&first);
            if mae < best.0 {
                best = (mae, loose.clone());
            }
            let is_stuck = round > 1 && mae > WORTHWHILE * before;
            if round == SPRING_ROUNDS
                || is_stuck
                || first.iter().all(Capture::is_exact)
                || self.job.is_interrupted()
            {
                break;
            }
            before = mae;
            loose = self.fit(&loose, &first)?;
        }
        Ok(best.1)
    }

    /// The skeleton keyed to the frames. `first` has a posture for each still to start from.
    pub fn fit(
        &mut self,
        data: &SkeletonData,
        first: &[Capture],
    ) -> Result<SkeletonData, FitError> {
        let mut footage = self.footage(data)?;
        let leeway = Leeway::new(&footage, data)?;
        let mut passes = Passes::new(&mut footage, &leeway);
        passes.search(first)?;
        passes.settle()?;
        let Passes {
            captures, learned, ..
        } = passes;
        self.finest = footage.finest;
        self.keyed(&footage, data, &learned, &captures)
    }

    /// Slack is judged by slopes, which mislead near a limb's full stretch. So the keys are drawn, and made again with
    /// none in the stills that they spoil. Springs change every still, and would mislead that test in turn.
    fn keyed(
        &self,
        footage: &Footage<'_>,
        data: &SkeletonData,
        learned: &Learned,
        captures: &Captures,
    ) -> Result<SkeletonData, FitError> {
        let write = |strict: &BTreeSet<usize>| {
            keys::write(footage, self.wardrobe, data, learned, captures, strict)
        };
        let loose = write(&BTreeSet::new())?;
        if has_springs(footage.figure.scene()) {
            return Ok(loose);
        }
        let drawn = self.survey(&loose)?.1;
        let is_spoilt = |&still: &usize| {
            let found = captures[still].as_ref();
            found.is_some_and(|found| drawn[still].mae > found.mae + KEYING_MAE)
        };
        let spoilt = BTreeSet::from_iter((0..drawn.len()).filter(is_spoilt));
        if spoilt.is_empty() {
            return Ok(loose);
        }
        let strict = write(&spoilt)?;
        let is_better = mean_mae(&self.survey(&strict)?.1) < WORTHWHILE * mean_mae(&drawn);
        Ok(if is_better { strict } else { loose })
    }
}
