//! How well each frame was drawn before a fit, and after.

use rigfarm_check::solving::mean;
use rigfarm_spine::SkeletonData;
use schemars::JsonSchema;
use serde::Serialize;

use crate::footage::Footage;
use crate::search::capture::Capture;
use crate::search::study::Match;

/// A frame is explained if its MAE is under this and no part is plainly wrong.
const EXPLAINED_MAE: f64 = 4.0;

/// The fit of one set of frames.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnimationFit {
    /// The animation; null for the setup pose.
    pub animation: Option<String>,
    /// The mean MAE of the input, 0 to 255. From loose images it is that of an empty frame.
    pub mae_before: f64,
    /// The mean MAE of the result.
    pub mae_after: f64,
    /// The animation's keys in the input.
    pub keys_before: usize,
    /// Its keys in the result.
    pub keys_after: usize,
    /// Each frame.
    pub frames: Vec<FrameFit>,
}

/// The fit of one frame.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FrameFit {
    /// Its number in its set.
    pub index: usize,
    /// The MAE of the input.
    pub mae_before: f64,
    /// The MAE of the result.
    pub mae_after: f64,
    /// Whether the result's MAE is under 4, with no slot plainly wrong.
    pub explained: bool,
    /// The slots that are plainly wrong in the result.
    pub wrong_slots: Vec<String>,
}

/// `before` has the input and its MAE for each still, and `after` the result and its captures.
pub(crate) fn animation_fits(
    footage: &Footage<'_>,
    before: (&SkeletonData, &[f64]),
    after: (&SkeletonData, &[Capture]),
) -> Vec<AnimationFit> {
    let frame = |still: usize| {
        let capture = &after.1[still];
        let slots = after.0.slots.iter().zip(&capture.matches);
        let wrong = slots.filter(|(_, matched)| matched.as_ref().is_some_and(Match::is_wrong));
        let wrong_slots = Vec::from_iter(wrong.map(|(slot, _)| slot.name.clone()));
        FrameFit {
            index: footage.stills[still].index,
            mae_before: before.1[still],
            mae_after: capture.mae,
            explained: capture.mae < EXPLAINED_MAE && wrong_slots.is_empty(),
            wrong_slots,
        }
    };
    let of_take = |take: usize| {
        let animation = footage.takes[take].animation;
        let keys = |data: &SkeletonData| {
            let timelines = animation
                .and_then(|at| data.animations.get(at))
                .into_iter()
                .flat_map(|one| &one.timelines);
            timelines.map(|timeline| timeline.key_count()).sum()
        };
        let frames = Vec::from_iter(footage.stills_of(take).map(frame));
        AnimationFit {
            animation: animation.map(|at| after.0.animations[at].name.clone()),
            mae_before: mean(frames.iter().map(|frame| frame.mae_before)),
            mae_after: mean(frames.iter().map(|frame| frame.mae_after)),
            keys_before: keys(before.0),
            keys_after: keys(after.0),
            frames,
        }
    };
    (0..footage.takes.len()).map(of_take).collect()
}
