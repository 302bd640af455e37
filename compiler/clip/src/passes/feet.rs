//! Where the feet go: `keepFeet`, `plant` and `ground`.

use super::leg::{Stance, reach, shortfall};
use crate::ease::Ease;
use crate::error::Refusal;
use crate::joints::Side;
use crate::pose::Pose;
use crate::skeleton::Skeleton;
use crate::spec::{Feet, Form, Plan, Spans};

/// Metres that a sole may sink before `ground` lifts it: library poses press this far into the floor.
const FLOOR_GIVE: f64 = 0.005;
const DEFAULT_BLEND: f64 = 3.0;

/// For each frame, where each foot is held, if it is.
pub type Holds = Vec<[Option<Stance>; 2]>;

/// Solves the legs of one body.
#[derive(Clone, Copy)]
pub struct Legs<'a> {
    pub skeleton: &'a Skeleton,
    /// The library's rest pose.
    pub rest: &'a Pose,
}

/// The feet that `true`, `"all"`, `"l"` or `"r"` names.
pub fn chosen<Object>(form: Option<&Form<Feet, Object>>) -> [bool; 2] {
    match form {
        Some(Form::Switch(true) | Form::Word(Feet::All)) => [true, true],
        Some(Form::Word(Feet::L)) => [true, false],
        Some(Form::Word(Feet::R)) => [false, true],
        _ => [false, false],
    }
}

impl Legs<'_> {
    fn stance(&self, pose: &Pose, side: Side) -> Stance {
        Stance::of(pose, &self.skeleton.world(pose), side)
    }

    /// Holds the chosen feet where they now are, frame by frame.
    pub fn as_they_are(&self, frames: &[Pose], feet: [bool; 2]) -> Holds {
        frames
            .iter()
            .map(|pose| Side::BOTH.map(|side| feet[side as usize].then(|| self.stance(pose, side))))
            .collect()
    }

    /// Holds each planted foot where it is on the first frame of its span, and eases it in and out around the span.
    pub fn plant(&self, frames: &[Pose], plan: &Plan, holds: &mut Holds) -> Result<(), Refusal> {
        let last = (frames.len() - 1) as f64;
        let (written, blend) = match &plan.spec.plant {
            Some(Form::Object(plant)) => (
                [plant.l.clone(), plant.r.clone()],
                plant.blend.map(|blend| blend.0),
            ),
            other => (
                chosen(other.as_ref()).map(|planted| Some(Form::Switch(planted))),
                None,
            ),
        };
        let ramp = blend.unwrap_or(DEFAULT_BLEND) * plan.time_scale + 1.0;
        for (side, written) in Side::BOTH.into_iter().zip(written) {
            let spans = spans(written, plan, last)?;
            let wraps = plan.spec.looping && spans.first().is_some_and(|span| span[0] == 0.0);
            // A span that runs over a loop's seam is one span, so both halves hold the foot in one place.
            let anchor = |&[start, stop]: &[f64; 2]| {
                if wraps && stop >= last {
                    0
                } else {
                    start as usize
                }
            };
            let anchors: Vec<Stance> = spans
                .iter()
                .map(|span| self.stance(&frames[anchor(span)], side))
                .collect();
            let laps: &[f64] = if plan.spec.looping {
                &[-last, 0.0, last]
            } else {
                &[0.0]
            };
            for (frame, (pose, hold)) in frames.iter().zip(holds.iter_mut()).enumerate() {
                let pull = |&[start, stop]: &[f64; 2]| {
                    let away = laps
                        .iter()
                        .map(|lap| (start - frame as f64 - lap).max(frame as f64 + lap - stop));
                    Ease::InOut.at(1.0 - away.fold(f64::INFINITY, f64::min) / ramp)
                };
                let mut pulls: Vec<(f64, &Stance)> = spans
                    .iter()
                    .map(pull)
                    .zip(&anchors)
                    .filter(|pull| pull.0 > 0.0)
                    .collect();
                pulls.sort_by(|a, b| a.0.total_cmp(&b.0));
                if !pulls.is_empty() {
                    let free = self.stance(pose, side);
                    hold[side as usize] = Some(
                        pulls
                            .into_iter()
                            .fold(free, |so_far, (share, to)| so_far.toward(to, share)),
                    );
                }
            }
        }
        Ok(())
    }

    /// Bends the legs to put held feet in place. Where a leg is too short, the pelvis comes down to it.
    pub fn hold(&self, frames: &mut [Pose], holds: &Holds) {
        for (pose, hold) in frames
            .iter_mut()
            .zip(holds)
            .filter(|(_, hold)| hold.iter().any(Option::is_some))
        {
            let held = || {
                Side::BOTH
                    .into_iter()
                    .filter_map(|side| Some((side, hold[side as usize]?)))
            };
            let world = self.skeleton.world(pose);
            pose.pelvis.y -= held()
                .map(|(side, stance)| shortfall(&world, side, stance.ankle))
                .fold(0.0, f64::max);
            held().for_each(|(side, stance)| reach(pose, self.skeleton, self.rest, side, &stance));
        }
    }

    /// Lifts each foot whose sole is under the floor.
    pub fn ground(&self, frames: &mut [Pose]) {
        for pose in frames {
            let world = self.skeleton.world(pose);
            for side in Side::BOTH {
                let depth = self
                    .skeleton
                    .sole(&world, side)
                    .into_iter()
                    .map(|point| -point.y)
                    .fold(0.0, f64::max);
                if depth > FLOOR_GIVE {
                    let mut stance = Stance::of(pose, &world, side);
                    stance.ankle.y += depth - FLOOR_GIVE;
                    reach(pose, self.skeleton, self.rest, side, &stance);
                }
            }
        }
    }
}

/// First and last frames, ascending, with spans that overlap joined.
fn spans(written: Option<Spans>, plan: &Plan, last: f64) -> Result<Vec<[f64; 2]>, Refusal> {
    let written = match written {
        Some(Form::Switch(true) | Form::Word(_)) => return Ok(vec![[0.0, last]]),
        Some(Form::List(spans)) => spans,
        _ => Vec::new(),
    };
    let mut spans = Vec::new();
    for [start, stop] in written.into_iter().map(|span| span.map(|frame| frame.0)) {
        if start > stop || plan.frame(start) > last {
            let message = format!(
                "the plant span [{start}, {stop}] must run forwards, and start by the last frame, f{last}"
            );
            return Err(Refusal::invalid("plant", message));
        }
        spans.push([plan.frame(start), plan.frame(stop).min(last)]);
    }
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans.dedup_by(|next, earlier| {
        let overlaps = next[0] <= earlier[1];
        earlier[1] = if overlaps {
            earlier[1].max(next[1])
        } else {
            earlier[1]
        };
        overlaps
    });
    Ok(spans)
}
