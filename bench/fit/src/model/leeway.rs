//! How far each unknown is expected to be off, by the options and by what the author has keyed.

use rigfarm_files::did_you_mean;
use rigfarm_spine::{BoneChannels, ConstraintKind, SkeletonData, Timeline};

use super::prior::{motion_spreads, setup_spreads};
use super::unknowns::{KNOBS, Knob};
use crate::FitError;
use crate::footage::Footage;

/// What the author has keyed is this many times as likely to be off.
const KEYED: f64 = 2.5;
/// With the camera unknown, the root is this many times as likely to be out of place or size.
const UNFRAMED: f64 = 20.0;
/// A bone is plainly off its parent's axis at this share of its usual shift: about a pixel.
const OFF_AXIS: f64 = 0.3;

/// Spreads, one for each unknown; 0 where it may not change.
pub struct Leeway {
    pub setup: Vec<f64>,
    /// By take.
    pub motion: Vec<Vec<f64>>,
    /// Those of a bone that nothing is known of.
    plain: Vec<f64>,
}

/// The knob of each channel of a timeline. No knob shears the x axis.
pub fn knobs(channels: BoneChannels) -> &'static [Option<Knob>] {
    match channels {
        BoneChannels::Rotate => &[Some(Knob::Turn)],
        BoneChannels::Translate => &[Some(Knob::X), Some(Knob::Y)],
        BoneChannels::TranslateX => &[Some(Knob::X)],
        BoneChannels::TranslateY => &[Some(Knob::Y)],
        BoneChannels::Scale => &[Some(Knob::ScaleX), Some(Knob::ScaleY)],
        BoneChannels::ScaleX => &[Some(Knob::ScaleX)],
        BoneChannels::ScaleY => &[Some(Knob::ScaleY)],
        BoneChannels::Shear => &[None, Some(Knob::Shear)],
        BoneChannels::ShearX => &[None],
        BoneChannels::ShearY => &[Some(Knob::Shear)],
    }
}

fn free_root(spreads: &mut [f64], usual: &[f64]) {
    for unknown in [Knob::X, Knob::Y, Knob::ScaleX, Knob::ScaleY].map(|knob| knob.at(0)) {
        spreads[unknown] = UNFRAMED * usual[unknown];
    }
}

/// The scales of each upper bone of an IK whose lower bone lies plainly off its axis. The slightest unequal scale puts
/// that bone on the axis, and keys cannot hold a fit that leans on such a jump.
fn jumpy_scales(data: &SkeletonData, usual: &[f64]) -> Vec<usize> {
    let mut scales = Vec::new();
    for constraint in &data.constraints {
        if let ConstraintKind::Ik(ik) = &constraint.kind
            && let [upper, lower] = ik.bones[..]
            && data.bones[lower].setup.y.abs() > OFF_AXIS * usual[Knob::Y.at(lower.0)]
        {
            scales.extend([Knob::ScaleX, Knob::ScaleY].map(|knob| knob.at(upper.0)));
        }
    }
    scales
}

/// For each bone, whether the options let it change.
pub fn open_bones(names: &[String], data: &SkeletonData) -> Result<Vec<bool>, FitError> {
    let known = || data.bones.iter().map(|bone| bone.name.as_str());
    if let Some(missing) = names.iter().find(|name| data.find_bone(name).is_none()) {
        let near = did_you_mean(missing, known());
        return Err(FitError::Request(format!(
            "the rig has no bone {missing:?}{near}"
        )));
    }
    Ok(known()
        .map(|bone| names.is_empty() || names.iter().any(|name| name == bone))
        .collect())
}

impl Leeway {
    /// Every bone may move, and nothing else. Under a camera that is not known, the root stands in for that.
    pub fn of_one_pose(footage: &Footage<'_>) -> Self {
        let mut moving = motion_spreads(&footage.figure, footage.size);
        moving[KNOBS * footage.figure.unknowns.bones..].fill(0.0);
        if !footage.cameras.are_declared {
            free_root(&mut moving, &setup_spreads(&footage.figure, footage.size));
        }
        Self {
            setup: vec![0.0; moving.len()],
            motion: vec![moving; footage.takes.len()],
            plain: setup_spreads(&footage.figure, footage.size),
        }
    }

    /// The same with the root held.
    pub fn of_loose_parts(footage: &Footage<'_>) -> Self {
        let mut leeway = Self::of_one_pose(footage);
        leeway
            .motion
            .iter_mut()
            .for_each(|moving| moving[..KNOBS].fill(0.0));
        leeway
    }

    pub fn new(footage: &Footage<'_>, data: &SkeletonData) -> Result<Self, FitError> {
        let figure = &footage.figure;
        let options = footage.job.options;
        let is_open = open_bones(&options.bones, data)?;
        let bone_of = |unknown: usize| match (unknown / KNOBS).checked_sub(figure.unknowns.bones) {
            None => unknown / KNOBS,
            Some(region) => figure.scene().parts[figure.unknowns.regions[region].part].bone,
        };
        let keep = |spreads: Vec<f64>, is_allowed: &dyn Fn(usize) -> bool| {
            let kept = |(unknown, spread)| {
                if is_open[bone_of(unknown)] && is_allowed(unknown) {
                    spread
                } else {
                    0.0
                }
            };
            Vec::from_iter(spreads.into_iter().enumerate().map(kept))
        };
        let usual = setup_spreads(figure, footage.size);
        let jumpy = jumpy_scales(data, &usual);
        let mut setup = keep(usual.clone(), &|unknown| {
            options.edits.setup && !jumpy.contains(&unknown)
        });
        if !footage.cameras.are_declared {
            free_root(&mut setup, &usual);
        }
        let moving = keep(motion_spreads(figure, footage.size), &|unknown| {
            options.edits.keys && figure.unknowns.is_of_bone(unknown)
        });
        let of_animation = |animation: usize| {
            let mut spreads = moving.clone();
            jumpy.iter().for_each(|&unknown| spreads[unknown] = 0.0);
            for timeline in &data.animations[animation].timelines {
                if let Timeline::Bone { bone, channels, .. } = timeline {
                    for unknown in knobs(*channels)
                        .iter()
                        .flatten()
                        .map(|knob| knob.at(bone.0))
                    {
                        spreads[unknown] = KEYED * moving[unknown];
                    }
                }
            }
            spreads
        };
        let motion = footage.takes.iter().map(|take| {
            take.animation
                .map_or_else(|| vec![0.0; setup.len()], of_animation)
        });
        Ok(Self {
            motion: motion.collect(),
            setup,
            plain: usual,
        })
    }

    /// Whether an animator would be expected to key an unknown: it is a turn, its bone roams, or it has keys.
    pub fn is_usual(&self, take: usize, unknown: usize) -> bool {
        Knob::of(unknown) == Knob::Turn || self.motion[take][unknown] > self.plain[unknown]
    }
}
