//! Keying a take's bones, parents first, so that each child makes up for what dropping its parent's keys has moved.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rigfarm_check::solving::Factor;
use rigfarm_spine::{BoneChannels, BoneId, Timeline};

use super::curve::{Keys, Sample};
use super::refit::Track;
use crate::FitError;
use crate::footage::{Captures, Footage};
use crate::learn::{Learned, Tracks};
use crate::model::clue::System;
use crate::model::leeway::knobs;
use crate::model::unknowns::Knob;

/// What dropping a key may add to a frame's loss where that allows more than the tolerance, as for a hidden part.
const SLACK_PRICE: f64 = 1.0;
/// Even so it moves nothing that is drawn farther than this, in px.
const WIDEST_SLACK_PX: f64 = 0.9;
/// The cost of moving something by 1 px, which keeps a child from making up for its parent at any length.
const DAMPING: f64 = 0.02;
/// The slack of a frame that says nothing.
const ANY: f64 = 1e6;

/// Each property, as one timeline and as one for each channel.
const PROPERTIES: [(BoneChannels, &[BoneChannels]); 4] = [
    (BoneChannels::Rotate, &[]),
    (
        BoneChannels::Translate,
        &[BoneChannels::TranslateX, BoneChannels::TranslateY],
    ),
    (
        BoneChannels::Scale,
        &[BoneChannels::ScaleX, BoneChannels::ScaleY],
    ),
    (BoneChannels::Shear, &[BoneChannels::ShearY]),
];

/// One frame, and how its loss grows as the moving unknowns leave their amounts.
struct Frame {
    time: f64,
    is_held: bool,
    /// What dropping a key may add to its loss.
    allowance: f64,
    amounts: Vec<f64>,
    factor: Factor,
    /// By moving unknown.
    reach: Vec<f64>,
    steps: Vec<f64>,
}

struct Keying<'a> {
    setup: &'a [f64],
    tracks: &'a Tracks,
    /// Descending.
    moving: Vec<usize>,
    tolerance: f64,
    frames: Vec<Frame>,
}

pub fn key(
    footage: &Footage<'_>,
    take: usize,
    learned: &Learned,
    captures: &Captures,
    strict: &BTreeSet<usize>,
    timelines: &mut Vec<Timeline>,
) -> Result<(), FitError> {
    let holds = footage.holds(take)?;
    let moving = learned.prior(take).free(|_| true);
    let ink = |still: usize| {
        captures[still]
            .iter()
            .flat_map(|one| one.matches.iter().flatten())
            .map(|matched| matched.own)
            .sum::<f64>()
    };
    let most_ink = footage.stills_of(take).map(ink).fold(1.0, f64::max);
    let frame = |still: usize| {
        let capture = captures[still].as_ref()?;
        let poser = footage.poser(still);
        let pose = poser.pose(&capture.posture);
        let slopes = poser.slopes(&capture.posture, &pose, &moving);
        let System { mut normal, reach } =
            System::new(&poser, &pose, &slopes, &capture.clues, &moving);
        normal.gradient.fill(0.0);
        let factor = normal.eliminate(moving.len(), |at| DAMPING * reach[at] * reach[at] + 1e-12);
        let amounts = capture.posture.amounts.clone();
        // In a frame with little ink, a small error is a large share.
        let prominence = (ink(still) / most_ink).max(1e-4);
        Some(Frame {
            time: footage.stills[still].time,
            allowance: if strict.contains(&still) {
                0.0
            } else {
                SLACK_PRICE * prominence
            },
            is_held: holds[footage.stills[still].position],
            amounts,
            factor,
            reach,
            steps: vec![0.0; moving.len()],
        })
    };
    let mut frames: Vec<Frame> = footage
        .stills_of(take)
        .into_par_iter()
        .filter_map(frame)
        .collect();
    frames.dedup_by(|later, earlier| later.time <= earlier.time);
    if frames.is_empty() {
        return Ok(());
    }
    let tolerance = footage.job.options.tolerance;
    let mut keying = Keying {
        setup: &learned.setup,
        tracks: &learned.takes[take],
        moving,
        tolerance,
        frames,
    };
    for bone in 0..footage.figure.unknowns.bones {
        for (whole, apart) in PROPERTIES {
            let is_apart = apart
                .iter()
                .any(|&channels| find(timelines, bone, channels).is_some());
            for &channels in if is_apart {
                apart
            } else {
                std::slice::from_ref(&whole)
            } {
                keying.key(bone, channels, timelines);
            }
        }
    }
    Ok(())
}

fn find(timelines: &[Timeline], wanted_bone: usize, wanted: BoneChannels) -> Option<usize> {
    let is_it = |timeline: &Timeline| matches!(timeline, Timeline::Bone { bone, channels, .. } if bone.0 == wanted_bone && *channels == wanted);
    timelines.iter().rposition(is_it)
}

impl Keying<'_> {
    fn key(&mut self, bone: usize, channels: BoneChannels, timelines: &mut Vec<Timeline>) {
        let unknowns = Vec::from_iter(
            knobs(channels)
                .iter()
                .map(|knob| knob.map(|knob| knob.at(bone))),
        );
        let is_changed = |&unknown: &usize| {
            self.tracks.swing[unknown] > 0.0 || self.tracks.centre[unknown] != self.setup[unknown]
        };
        if !unknowns.iter().flatten().any(is_changed) {
            return;
        }
        let is_scale = knobs(channels)
            .iter()
            .any(|knob| matches!(knob, Some(Knob::ScaleX | Knob::ScaleY)));
        let rest = vec![f64::from(is_scale); unknowns.len()];
        let at = find(timelines, bone, channels);
        let own = at
            .and_then(|at| timelines[at].curve())
            .map(Keys::from)
            .unwrap_or_default();
        let samples = Vec::from_iter((0..self.frames.len()).map(|frame| {
            self.sample(
                frame,
                &unknowns,
                own.at(self.frames[frame].time, &rest),
                is_scale,
            )
        }));
        let keys = Track {
            own: &own,
            rest: &rest,
            samples: &samples,
            is_eased: true,
        }
        .refit();
        for (frame, sample) in self.frames.iter_mut().zip(&samples) {
            for ((unknown, value), wanted) in unknowns
                .iter()
                .zip(keys.at(frame.time, &rest))
                .zip(&sample.values)
            {
                let miss = if is_scale {
                    libm::log(value / wanted)
                } else {
                    value - wanted
                };
                let place = self
                    .moving
                    .iter()
                    .position(|&other| Some(other) == *unknown);
                if let Some(place) =
                    place.filter(|&place| miss.is_finite() && frame.reach[place] > 0.0)
                {
                    frame.steps[place] += miss;
                }
            }
        }
        if keys != own {
            let timeline = (!keys.0.is_empty()).then(|| Timeline::Bone {
                bone: BoneId(bone),
                channels,
                curve: keys.to_curve(),
            });
            let at = at.map_or(timelines.len()..timelines.len(), |at| at..at + 1);
            timelines.splice(at, timeline);
        }
    }

    /// What a frame asks of a timeline that has these `values` there now, given the timelines that are keyed already.
    fn sample(
        &mut self,
        frame: usize,
        unknowns: &[Option<usize>],
        mut values: Vec<f64>,
        is_scale: bool,
    ) -> Sample {
        let frame = &mut self.frames[frame];
        let mut slacks = vec![1e-2; values.len()];
        for (channel, unknown) in unknowns.iter().enumerate() {
            let Some(unknown) = *unknown else { continue };
            let mut amount = frame.amounts[unknown] - self.setup[unknown];
            let mut slack = (self.tolerance / self.tracks.reach[unknown]).min(ANY);
            if let Some(place) = self.moving.iter().position(|&other| other == unknown) {
                let row = &frame.factor.0[place];
                frame.steps[place] = row.best(&frame.steps);
                amount += frame.steps[place];
                // A timeline's second channel is keyed with its first, so it cannot make up for that.
                let second = frame.factor.0[..place]
                    .last()
                    .filter(|_| channel + 1 < unknowns.len());
                let shared = second
                    .and_then(|row| row.rest.first())
                    .filter(|entry| entry.0 == place);
                let stiffness = libm::hypot(row.diagonal, shared.map_or(0.0, |entry| entry.1));
                let unseen =
                    (frame.allowance.sqrt() / stiffness).min(WIDEST_SLACK_PX / frame.reach[place]);
                slack = slack.max(unseen).min(ANY);
            }
            if is_scale {
                values[channel] *= libm::exp(amount);
                slacks[channel] = (slack * values[channel].abs()).max(1e-6);
            } else {
                values[channel] += amount;
                slacks[channel] = slack;
            }
        }
        Sample {
            time: frame.time,
            is_held: frame.is_held,
            values,
            slacks,
        }
    }
}
