//! What a tolerance excuses: small movement and small changes of colour, of things that are drawn.

use std::collections::BTreeSet;

use rigfarm_compare::{self as compare, Change, Nature};
use rigfarm_open::{Candidate, Tolerance};
use rigfarm_shot::Scene;

use super::concern::attachments_of;
use super::measure::Effect;
use crate::regress::cause::{Cause, Kind};
use crate::regress::outcome::Difference;

/// The most that a channel of a tint or of a texel may change, as a share of its range. A mean error cannot bound it:
/// a pupil that turns white or clear hardly moves the mean.
const SMALL_COLOUR: f64 = 0.25;
/// How many pixels anything may move if only `mae` is given, for the same reason.
const SMALL_MOVE: f64 = 2.0;

pub(crate) fn is_set(tolerance: Tolerance) -> bool {
    tolerance.mae.is_some() || tolerance.drift.is_some()
}

/// Whether a change is of a kind that could be excused.
pub(crate) fn is_slight(change: &Change, tolerance: Tolerance) -> bool {
    match change.nature {
        Nature::Movement => is_set(tolerance),
        Nature::Colour => {
            tolerance.mae.is_some() && change.amount.is_some_and(|amount| amount <= SMALL_COLOUR)
        }
        Nature::Structure | Nature::Unseen => false,
    }
}

/// Whether the causes are gradual ones, and the figures within the limits.
pub(crate) fn holds(causes: &[Cause], difference: &Difference, tolerance: Tolerance) -> bool {
    let is_gradual = |cause: &Cause| match cause.kind {
        Kind::Moved => true,
        Kind::Tint | Kind::Page => tolerance.mae.is_some(),
        _ => false,
    };
    is_set(tolerance)
        && causes.iter().all(is_gradual)
        && tolerance
            .mae
            .is_none_or(|limit| difference.worst_mae <= limit)
        && difference.worst_drift <= tolerance.drift.unwrap_or(SMALL_MOVE)
}

impl Effect<'_> {
    /// As [`holds`]. A bone with nothing on it, such as a socket, may move no farther than a slot.
    pub fn is_within(&self, tolerance: Tolerance) -> bool {
        let limit = tolerance.drift.unwrap_or(SMALL_MOVE);
        holds(&self.causes, &self.difference, tolerance)
            && self
                .farthest_bone
                .as_ref()
                .is_none_or(|(_, far)| *far <= limit)
    }
}

/// All that takes part in drawing one animation, by name. Only a change to one of these has been measured.
pub(crate) struct InSight<'a> {
    rig: &'a Candidate,
    /// Each slot, with the attachment that it shows.
    attachments: BTreeSet<(&'a str, &'a str)>,
    bones: BTreeSet<&'a str>,
    constraints: BTreeSet<&'a str>,
    has_pixels: bool,
}

impl<'a> InSight<'a> {
    pub fn new(effect: &Effect<'_>, scene: &'a Scene, rig: &'a Candidate) -> Self {
        let mut attachments = BTreeSet::new();
        let mut carriers = BTreeSet::new();
        for &(part, mesh) in &effect.drawn {
            let mesh = &scene.meshes[mesh];
            attachments.insert((&*scene.parts[part].name, &*mesh.name));
            carriers.extend(
                mesh.influences
                    .iter()
                    .map(|influence| influence.bone as usize),
            );
        }
        let mut bones = BTreeSet::from_iter(carriers.iter().flat_map(|&bone| scene.lineage(bone)));
        let drivers = bones
            .iter()
            .filter_map(|&bone| scene.bones[bone].driver.as_deref());
        let constraints = BTreeSet::from_iter(drivers);
        for (at, bone) in scene.bones.iter().enumerate() {
            if bone
                .steers
                .as_deref()
                .is_some_and(|name| constraints.contains(name))
            {
                bones.extend(scene.lineage(at));
            }
        }
        Self {
            rig,
            attachments,
            bones: bones
                .into_iter()
                .map(|bone| &*scene.bones[bone].name)
                .collect(),
            constraints,
            has_pixels: effect.shows(),
        }
    }

    pub fn has(&self, change: &Change) -> bool {
        let name = change.object.name.as_str();
        match change.object.kind {
            // The node of a skinned mesh carries none of it.
            compare::Kind::Node if change.property.as_deref() == Some("weights") => self.has_pixels,
            compare::Kind::Bone | compare::Kind::Node => self.bones.contains(name),
            compare::Kind::IkConstraint
            | compare::Kind::TransformConstraint
            | compare::Kind::PathConstraint
            | compare::Kind::PhysicsConstraint
            | compare::Kind::Slider => self.constraints.contains(name),
            compare::Kind::Slot => self.attachments.iter().any(|(slot, _)| *slot == name),
            compare::Kind::Attachment | compare::Kind::Region => {
                let touched = attachments_of(change, self.rig);
                touched.iter().any(|one| self.attachments.contains(one))
            }
            compare::Kind::Mesh | compare::Kind::Material | compare::Kind::Image => self.has_pixels,
            _ => false,
        }
    }
}
