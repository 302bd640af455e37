//! The user's clips, as poses: all that a spec builds on.

mod catalogue;
mod hinges;
mod ranges;

use std::collections::BTreeMap;
use std::path::Path;

use glam::DQuat;
use rayon::prelude::*;
use rigfarm_files::did_you_mean;
use rigfarm_gltf::{Animation, Model};

pub(crate) use self::catalogue::CATALOGUE;
use self::hinges::Hinges;
use self::ranges::Range;
use crate::error::ClipError;
use crate::joints::{Side, is_knuckle};
use crate::pose::{FPS, Pose, first_greatest};
use crate::skeleton::Skeleton;
use crate::spec::HandShape;

/// The most frames in all clips of a library: over two hours.
const MAX_FRAMES: f64 = 250_000.0;

/// Clips on the UAL skeleton, sampled at 30 frames a second, with the range of each joint in them.
#[derive(Debug)]
pub struct Library {
    /// The first file: the body that clips are baked onto unless another is given.
    pub(crate) model: Model,
    /// The first file's rest pose, from which joint angles are counted.
    pub(crate) rest: Pose,
    pub(crate) ranges: Vec<[Range; 3]>,
    pub(crate) hinges: Hinges,
    clips: BTreeMap<String, Vec<Pose>>,
}

/// A pose of the catalogue, as one library has it.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedPose {
    /// What a spec calls it.
    pub name: &'static str,
    /// `Clip@frame`.
    pub source: &'static str,
    /// In metres; `None` if the library lacks the clip.
    pub pelvis_height: Option<f64>,
}

impl Library {
    /// Reads glTF files of clips. Where two hold a clip of one name, the first is used.
    pub fn open(paths: &[impl AsRef<Path> + Sync]) -> Result<Self, ClipError> {
        let models: Vec<_> = paths
            .par_iter()
            .map(|path| Model::open(path.as_ref()))
            .collect();
        Self::new(&models.into_iter().collect::<Result<Vec<_>, _>>()?)
    }

    /// Takes the clips of models that are already read.
    pub fn new(models: &[Model]) -> Result<Self, ClipError> {
        let first = models
            .first()
            .ok_or_else(|| ClipError::Library("a library needs at least one file".into()))?;
        let rest = Skeleton::of(first)?.rest;
        let total: f64 = models
            .iter()
            .flat_map(Model::animations)
            .map(|clip| clip.duration() * FPS + 1.0)
            .sum();
        if total > MAX_FRAMES {
            return Err(ClipError::Library(format!(
                "the library has {total:.0} frames; the limit is {MAX_FRAMES}"
            )));
        }
        let mut clips = BTreeMap::new();
        for model in models {
            let skeleton = Skeleton::of(model)?;
            skeleton.check_axes(&rest, model)?;
            let sample = |clip| {
                frames_of(
                    clip,
                    model,
                    &skeleton,
                    rest.pelvis.y / skeleton.rest.pelvis.y,
                )
            };
            let sampled: Vec<Vec<Pose>> = model.animations().par_iter().map(sample).collect();
            for (clip, frames) in model.animations().iter().zip(sampled) {
                clips.entry(clip.name.clone()).or_insert(frames);
            }
        }
        // A root-motion clip repeats its twin, and the T-pose is no movement.
        let twin = |name: &str| {
            name.strip_suffix("_RM")
                .is_some_and(|plain| clips.contains_key(plain))
        };
        let counted = clips
            .iter()
            .filter(|(name, _)| !twin(name) && *name != "A_TPose");
        let frames: Vec<&Pose> = counted
            .flat_map(|(_, frames)| frames)
            .chain([&rest])
            .collect();
        let ranges = ranges::measure(&frames, &rest);
        Ok(Self {
            hinges: Hinges::measure(&frames, &rest),
            model: first.clone(),
            rest,
            ranges,
            clips,
        })
    }

    /// The catalogue, in its order.
    pub fn poses(&self) -> Vec<NamedPose> {
        let height = |source| self.frame(source).ok().map(|pose| pose.pelvis.y);
        CATALOGUE
            .map(|(name, source)| NamedPose {
                name,
                source,
                pelvis_height: height(source),
            })
            .into()
    }

    /// Each clip's name and last frame, by name.
    pub fn clips(&self) -> impl Iterator<Item = (&str, usize)> {
        self.clips
            .iter()
            .map(|(name, frames)| (name.as_str(), frames.len() - 1))
    }

    /// A clip's frames; never none.
    pub(crate) fn clip(&self, name: &str) -> Result<&[Pose], String> {
        self.clips.get(name).map(Vec::as_slice).ok_or_else(|| {
            let catalogued = CATALOGUE
                .iter()
                .any(|entry| entry.1.split('@').next() == Some(name));
            let near = did_you_mean(name, self.clips.keys().map(String::as_str));
            let advice = if catalogued {
                "; add the file that holds it to --library"
            } else {
                &near
            };
            format!("the library has no clip {name:?}{advice}")
        })
    }

    /// The pose that `Clip@frame` names.
    pub(crate) fn frame(&self, source: &str) -> Result<Pose, String> {
        let (name, word) = source.rsplit_once('@').unwrap_or((source, "first"));
        let frames = self.clip(name)?;
        let best = |score: &dyn Fn(&Pose) -> f64| first_greatest(frames.iter().map(score)).0 as f64;
        let last = (frames.len() - 1) as f64;
        let frame = match word {
            "first" => 0.0,
            "last" => last,
            "low" => best(&|pose| -pose.pelvis.y),
            "high" => best(&|pose| pose.pelvis.y),
            "peak" => best(&|pose| pose.angles_to(&frames[0]).sum()),
            number => number.parse().ok().filter(|frame| (0.0..=last).contains(frame)).ok_or_else(|| {
                format!("{name} has no frame {word:?}; use 0 to {last}, first, last, peak, low or high")
            })?,
        };
        Ok(pose_at(frames, frame))
    }

    /// A pose in which both hands have a shape: read from its clip or, if the library lacks that, curled from rest.
    pub(crate) fn hands(&self, shape: HandShape) -> Pose {
        let (clip, side, curl) = match shape {
            HandShape::Fist => ("Idle_Loop", Side::Right, 78.0),
            HandShape::SwordGrip => ("Sword_Idle", Side::Right, 68.0),
            HandShape::PistolGrip => ("Pistol_Idle_Loop", Side::Right, 60.0),
            HandShape::Open => ("Spell_Simple_Idle_Loop", Side::Left, 8.0),
            HandShape::Relaxed => ("Sitting_Idle_Loop", Side::Right, 24.0),
            HandShape::Flat => ("A_TPose", Side::Right, 0.0_f64),
        };
        let mut pose = self
            .clips
            .get(clip)
            .map_or(&self.rest, |frames| &frames[0])
            .clone();
        if !self.clips.contains_key(clip) {
            for (index, joint) in side.fingers().enumerate() {
                let share = if index >= 3 {
                    1.0
                } else if is_knuckle(joint) {
                    0.2
                } else {
                    0.5
                };
                pose.rotations[joint] *= DQuat::from_rotation_x(share * curl.to_radians());
            }
        }
        let mut both = pose.mirrored();
        both.rotations[side.fingers()].copy_from_slice(&pose.rotations[side.fingers()]);
        both
    }
}

/// A clip at a frame that need not be whole. The ends hold.
pub(crate) fn pose_at(frames: &[Pose], frame: f64) -> Pose {
    let last = frames.len() - 1;
    let frame = frame.clamp(0.0, last as f64);
    frames[frame as usize].toward(&frames[(frame as usize + 1).min(last)], frame.fract())
}

fn frames_of(clip: &Animation, model: &Model, skeleton: &Skeleton, scale: f64) -> Vec<Pose> {
    let mut locals: Vec<_> = model.nodes().iter().map(|node| node.rest).collect();
    let frame = |frame: usize| {
        // Key times are f32, and a frame that falls on a key should read that key alone.
        clip.apply(f64::from((frame as f64 / FPS) as f32), &mut locals);
        let pose = skeleton.pose_of(&locals);
        Pose {
            pelvis: pose.pelvis * scale,
            ..pose
        }
    };
    (0..rigfarm_shot::frame_count(clip.duration(), FPS))
        .map(frame)
        .collect()
}
