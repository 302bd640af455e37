//! Layers of keys: poses that replace what lies below, or offsets that add to it.

use crate::cues::{self, CueTrack};
use crate::error::Refusal;
use crate::joints::{JOINTS, Joints, NAMES, PELVIS};
use crate::offsets::Offsets;
use crate::pose::{Pose, move_toward};
use crate::report::Finding;
use crate::resolve::Resolver;
use crate::spec::{Key, Layer, Origin};
use crate::timing::Timing;

/// Lays one layer on `frames`, and gives what else its keys ask for; `None` if it has no key.
pub fn apply(
    layer: &Layer,
    frames: &mut [Pose],
    resolver: &mut Resolver<'_>,
    notes: &mut Vec<Finding>,
) -> Result<Option<CueTrack>, Refusal> {
    let plan = resolver.plan;
    let rest = &resolver.library.rest;
    let mut keys: Vec<&Key> = layer.keys.iter().collect();
    keys.sort_by(|a, b| a.f.0.total_cmp(&b.f.0));
    if let Some(pair) = keys.windows(2).find(|pair| pair[0].f.0 == pair[1].f.0) {
        return Err(Refusal::invalid(
            "keys",
            format!(
                "two keys of one layer are at frame {}; merge them",
                pair[0].f.0
            ),
        ));
    }
    if keys.is_empty() {
        return Ok(None);
    }
    let mask = layer
        .mask
        .as_ref()
        .map_or(Joints::ALL, |mask| mask.joints());
    let mut lags = [0.0; JOINTS];
    for (joints, lag) in layer.drag.iter().flat_map(|drag| &drag.0) {
        joints
            .iter()
            .for_each(|joint| lags[joint] = lag * plan.time_scale);
    }
    let times = keys
        .iter()
        .map(|key| (plan.frame(key.f.0), key.ease.unwrap_or_default()))
        .collect();
    let timing = Timing {
        keys: times,
        lags,
        last: (frames.len() - 1) as f64,
        looping: plan.spec.looping,
    };
    notes.extend(unused(&keys, layer.additive, mask, &timing));
    if layer.additive {
        let set_of = |key: &&Key| key.set.as_ref().map(|set| set.scaled(plan.amp));
        let sets = Vec::from_iter(keys.iter().map(|key| set_of(key).unwrap_or_default()));
        add(&sets, mask, &timing, frames, rest);
    } else {
        let poses = key_poses(&keys, frames, resolver)?;
        replace(&poses, mask, &timing, frames, rest);
    }
    let cues = cues::of_keys(&keys, resolver)?;
    Ok(Some(CueTrack { timing, cues }))
}

fn add(sets: &[Offsets], mask: Joints, timing: &Timing, frames: &mut [Pose], rest: &Pose) {
    let is_moved = |&joint: &usize| {
        let mut bones = sets.iter().flat_map(|set| &set.bones);
        bones.any(|bone| bone.0 == joint)
    };
    let moved = Vec::from_iter(mask.iter().filter(is_moved));
    for (frame, pose) in frames.iter_mut().enumerate() {
        for &joint in &moved {
            let (from, to, share) = timing.between(joint, frame);
            sets[from]
                .of(joint)
                .toward(&sets[to].of(joint), share)
                .apply(joint, pose, rest);
        }
        if mask.has(PELVIS) {
            let (from, to, share) = timing.between(PELVIS, frame);
            pose.pelvis += move_toward(sets[from].pelvis, sets[to].pelvis, share);
        }
    }
}

fn replace(poses: &[Pose], mask: Joints, timing: &Timing, frames: &mut [Pose], rest: &Pose) {
    for (frame, pose) in frames.iter_mut().enumerate() {
        for joint in mask.iter() {
            let (from, to, share) = timing.between(joint, frame);
            pose.rotations[joint] = poses[from].joint_toward(&poses[to], joint, share, rest);
            if joint == PELVIS {
                pose.pelvis = move_toward(poses[from].pelvis, poses[to].pelvis, share);
            }
        }
    }
}

/// A key without a pose starts from the anchor or the key before; where there is neither, from what lies below.
fn key_poses(
    keys: &[&Key],
    below: &[Pose],
    resolver: &mut Resolver<'_>,
) -> Result<Vec<Pose>, Refusal> {
    let mut poses = Vec::<Pose>::new();
    let mut anchor = None;
    for key in keys {
        let earlier = if key.from == Some(Origin::Prev) {
            poses.last()
        } else {
            anchor.map(|at| &poses[at])
        };
        let start = match &key.pose {
            Some(name) => resolver.pose(name)?,
            None => earlier
                .unwrap_or(&below[(resolver.plan.frame(key.f.0) as usize).min(below.len() - 1)])
                .clone(),
        };
        anchor = key.pose.as_ref().map(|_| poses.len()).or(anchor);
        poses.push(resolver.adjusted(start, key.mirror, key.blend.as_ref(), key.set.as_ref())?);
    }
    Ok(poses)
}

/// Warnings for what is written in a layer and has no effect.
fn unused(
    keys: &[&Key],
    additive: bool,
    mask: Joints,
    timing: &Timing,
) -> impl Iterator<Item = Finding> + use<> {
    let late = timing.keys.iter().find(|key| key.0 > timing.last).map(|(frame, _)| {
        format!("the key at f{frame} lies past the last frame, f{}; lengthen the clip or move the key", timing.last)
    });
    let posed = keys
        .iter()
        .find(|key| additive && (key.pose.is_some() || key.blend.is_some() || key.mirror))
        .map(|key| {
            format!(
                "the key at f{} names a pose, but an additive layer takes only \"set\"",
                key.f.0
            )
        });
    let masked = keys.iter().find_map(|key| {
        let set = key.set.as_ref()?;
        let shifted = (set.pelvis != glam::DVec3::ZERO).then_some(PELVIS);
        let joint = set
            .bones
            .iter()
            .map(|bone| bone.0)
            .chain(shifted)
            .find(|&joint| !mask.has(joint))?;
        Some(format!(
            "the key at f{} moves {}, which the layer's mask leaves out",
            key.f.0, NAMES[joint]
        ))
    });
    [late, posed, masked]
        .into_iter()
        .flatten()
        .map(|message| Finding::warn("unused", message))
}
