//! Layers of keys: poses that replace what lies below, or offsets that add to it.

use crate::ease::Ease;
use crate::error::Refusal;
use crate::joints::{JOINTS, Joints, NAMES, PELVIS};
use crate::offsets::Offsets;
use crate::pose::{Pose, move_toward};
use crate::report::Finding;
use crate::resolve::Resolver;
use crate::spec::{Key, Layer, Origin};

/// In a one-shot a lag shrinks to nothing over this many times its length, so that the clip starts and ends on its keys.
const LAG_TAPER: f64 = 3.0;

/// When a layer's keys fall, and how each joint trails them.
struct Timing {
    /// Each key's frame, ascending, with the ease that arrives at it.
    keys: Vec<(f64, Ease)>,
    lags: [f64; JOINTS],
    last: f64,
    looping: bool,
}

impl Timing {
    /// The two keys that a joint lies between in a frame, and its share of the way.
    fn between(&self, joint: usize, frame: usize) -> (usize, usize, f64) {
        let frame = frame as f64;
        let lag = self.lags[joint];
        let time = match frame - lag {
            time if !self.looping => {
                let room = if lag > 0.0 { self.last - frame } else { frame } / LAG_TAPER;
                if lag.abs() > room {
                    frame - room.copysign(lag)
                } else {
                    time
                }
            }
            time if (0.0..=self.last).contains(&time) => time,
            time => time.rem_euclid(self.last),
        };
        let next = self.keys.partition_point(|key| key.0 <= time);
        let end = self.keys.len() - 1;
        let share =
            |start: f64, (stop, ease): (f64, Ease)| ease.at((time - start) / (stop - start));
        let first = self.keys[0];
        let closing = self.keys[end].0;
        match next {
            _ if (1..=end).contains(&next) => (
                next - 1,
                next,
                share(self.keys[next - 1].0, self.keys[next]),
            ),
            _ if !self.looping || closing >= first.0 + self.last => {
                (next.min(end), next.min(end), 0.0)
            }
            0 => (end, 0, share(closing - self.last, first)),
            _ => (end, 0, share(closing, (first.0 + self.last, first.1))),
        }
    }
}

/// Lays one layer on `frames`.
pub fn apply(
    layer: &Layer,
    frames: &mut [Pose],
    resolver: &mut Resolver<'_>,
    notes: &mut Vec<Finding>,
) -> Result<(), Refusal> {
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
        return Ok(());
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
        let sets: Vec<Offsets> = keys
            .iter()
            .map(|key| {
                key.set
                    .as_ref()
                    .map(|set| set.scaled(plan.amp))
                    .unwrap_or_default()
            })
            .collect();
        let moved: Vec<usize> = mask
            .iter()
            .filter(|&joint| {
                sets.iter()
                    .flat_map(|set| &set.bones)
                    .any(|bone| bone.0 == joint)
            })
            .collect();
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
        return Ok(());
    }
    let poses = key_poses(&keys, frames, resolver)?;
    for (frame, pose) in frames.iter_mut().enumerate() {
        for joint in mask.iter() {
            let (from, to, share) = timing.between(joint, frame);
            pose.rotations[joint] = poses[from].joint_toward(&poses[to], joint, share, rest);
            if joint == PELVIS {
                pose.pelvis = move_toward(poses[from].pelvis, poses[to].pelvis, share);
            }
        }
    }
    Ok(())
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
