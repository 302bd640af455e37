//! What each timeline of each entry blends from, and whether it is held. It changes only when the entries do.

use std::collections::{HashMap, HashSet};

use rigfarm_spine::{
    AttachmentId, BoneChannels, BoneId, ColorChannels, ConstraintId, PathChannels, PhysicsValue,
    SkeletonData, SliderValue, SlotId, Timeline,
};

use super::{Track, TrackEntry};
use crate::apply::Base;

/// Something that a timeline keys.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    Bone(BoneId, BoneChannels),
    Inherit(BoneId),
    Rgb(SlotId),
    Alpha(SlotId),
    Dark(SlotId),
    Attachment(SlotId),
    Deform(AttachmentId),
    Sequence(AttachmentId),
    /// A constraint, or all of them, and one of its values or groups of values.
    Constraint(Option<ConstraintId>, usize),
    Reset,
    Order,
    Place(SlotId),
    Events,
}

fn claims(timeline: &Timeline) -> Vec<Claim> {
    use BoneChannels::*;
    match *timeline {
        Timeline::Bone { bone, channels, .. } => {
            let axes: &[_] = match channels {
                Translate => &[TranslateX, TranslateY],
                Scale => &[ScaleX, ScaleY],
                Shear => &[ShearX, ShearY],
                single => &[single],
            };
            axes.iter().map(|&axis| Claim::Bone(bone, axis)).collect()
        }
        Timeline::Color { slot, channels, .. } => match channels {
            ColorChannels::Rgba => vec![Claim::Rgb(slot), Claim::Alpha(slot)],
            ColorChannels::Rgb => vec![Claim::Rgb(slot)],
            ColorChannels::Rgba2 => vec![Claim::Rgb(slot), Claim::Alpha(slot), Claim::Dark(slot)],
            ColorChannels::Rgb2 => vec![Claim::Rgb(slot), Claim::Dark(slot)],
            ColorChannels::Alpha => vec![Claim::Alpha(slot)],
        },
        Timeline::Inherit { bone, .. } => vec![Claim::Inherit(bone)],
        Timeline::Attachment { slot, .. } => vec![Claim::Attachment(slot)],
        Timeline::Deform { attachment, .. } => vec![Claim::Deform(attachment)],
        Timeline::Sequence { attachment, .. } => vec![Claim::Sequence(attachment)],
        Timeline::Ik { constraint, .. } | Timeline::Transform { constraint, .. } => {
            vec![Claim::Constraint(Some(constraint), 0)]
        }
        Timeline::Path {
            constraint,
            channels,
            ..
        } => vec![Claim::Constraint(Some(constraint), channels as usize)],
        Timeline::Physics {
            constraint, value, ..
        } => vec![Claim::Constraint(constraint, value as usize)],
        Timeline::Slider {
            constraint, value, ..
        } => vec![Claim::Constraint(Some(constraint), value as usize)],
        Timeline::PhysicsReset { .. } => vec![Claim::Reset],
        Timeline::DrawOrder { folder: None, .. } => vec![Claim::Order],
        Timeline::DrawOrder {
            folder: Some(ref slots),
            ..
        } => slots.iter().copied().map(Claim::Place).collect(),
        Timeline::Events { .. } => vec![Claim::Events],
    }
}

/// Whether an additive entry sums it with what is there.
fn is_summable(timeline: &Timeline) -> bool {
    matches!(
        timeline,
        Timeline::Bone { .. }
            | Timeline::Deform { .. }
            | Timeline::Transform { .. }
            | Timeline::Path {
                channels: PathChannels::Position,
                ..
            }
            | Timeline::Physics {
                value: PhysicsValue::Wind | PhysicsValue::Gravity,
                ..
            }
            | Timeline::Slider {
                value: SliderValue::Mix,
                ..
            }
    )
}

/// How one timeline of one entry is applied.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub base: Base,
    /// The next entry keys the same thing, so this one keeps its weight: the pose must not dip towards setup between.
    is_held: bool,
    /// Of the later entries, the first after the next that does not key it. A held timeline fades as that one rises.
    released_by: Option<usize>,
}

impl Plan {
    /// The timeline's weight, given its entry's and the entries after that.
    pub(super) fn weight(&self, alpha: f64, later: &[TrackEntry]) -> f64 {
        let Some(next) = later.first() else {
            return alpha;
        };
        let fading = alpha * (1.0 - next.progress());
        let room = 1.0 - next.progress() * next.cue.weight;
        if !self.is_held {
            return fading;
        }
        let held = if room > 0.0 { fading / room } else { alpha };
        held * self
            .released_by
            .map_or(1.0, |index| 1.0 - later[index].progress())
    }
}

pub(super) fn plan(data: &SkeletonData, tracks: &mut [Track]) {
    let timelines = |entry: &TrackEntry| {
        entry
            .cue
            .animation
            .map_or(&[][..], |id| &data.animations[id].timelines)
    };
    // The track that claimed each thing first.
    let mut owners = HashMap::new();
    for (number, track) in tracks.iter_mut().enumerate() {
        let keyed: Vec<HashSet<Claim>> = track
            .entries
            .iter()
            .map(|entry| timelines(entry).iter().flat_map(claims).collect())
            .collect();
        for index in 0..track.entries.len() {
            let [entry, later @ ..] = &mut track.entries[index..] else {
                continue;
            };
            let plan = |(position, timeline): (usize, &Timeline)| {
                let own = claims(timeline);
                let is_folder = matches!(
                    timeline,
                    Timeline::DrawOrder {
                        folder: Some(_),
                        ..
                    }
                );
                let watched = own.iter().chain(is_folder.then_some(&Claim::Order));
                let base = match watched.filter_map(|claim| owners.get(claim)).min() {
                    None => Base::Setup,
                    Some(&owner) if owner == number => Base::First,
                    Some(_) => Base::Current,
                };
                own.iter()
                    .for_each(|&claim| _ = owners.entry(claim).or_insert(number));
                let sums = |entry: &TrackEntry| entry.cue.additive && is_summable(timeline);
                let covers = |at: usize| {
                    !sums(&later[at])
                        && own
                            .iter()
                            .any(|claim| keyed[index + 1 + at].contains(claim))
                };
                let is_held = match entry.plans.get(position) {
                    Some(earlier) if entry.keeps_holds => earlier.is_held,
                    _ => {
                        !later.is_empty() && timeline.curve().is_some() && !sums(entry) && covers(0)
                    }
                };
                let released_by = (1..later.len())
                    .find(|&at| !covers(at))
                    .filter(|&at| later[at].cue.fade > 0.0);
                Plan {
                    base,
                    is_held,
                    released_by,
                }
            };
            entry.plans = timelines(entry).iter().enumerate().map(plan).collect();
            entry.turnings.resize(entry.plans.len(), None);
        }
    }
}
