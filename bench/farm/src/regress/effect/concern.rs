//! Which of a rig's changes concern one case, and which attachments a change touches.

use rigfarm_compare::{Change, Comparison, Kind, Nature};
use rigfarm_open::Candidate;
use rigfarm_spine::{Attachment, ConstraintKind, SkeletonData};

use crate::regress::case::Case;

/// The changes that could show in one case.
#[derive(Default)]
pub(crate) struct Concern<'a> {
    /// Those that its result reports.
    pub own: Vec<&'a Change>,
    /// Those of the rig, and of animations that play within it. They mark it only where they show.
    pub inherited: Vec<&'a Change>,
}

impl<'a> Concern<'a> {
    pub fn new(
        comparison: &'a Comparison,
        case: &Case,
        is_transition: bool,
        rig: &Candidate,
    ) -> Self {
        let mut concern = Self::default();
        let applied = applied_by_sliders(rig);
        for change in comparison
            .changes
            .iter()
            .filter(|change| is_worn(change, case))
        {
            let is_inherited = match change.place.animation.as_deref() {
                None => true,
                Some(name) if Some(name) == case.animation.as_deref() => {
                    concern.own.push(change);
                    continue;
                }
                Some(name) => {
                    applied.contains(&name)
                        || (is_transition && case.animation_name().contains(name))
                }
            };
            // The length of an animation moves the next one in a transition.
            if is_inherited && (change.nature != Nature::Unseen || is_transition) {
                concern.inherited.push(change);
            }
        }
        concern
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.inherited.is_empty()
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Change> {
        self.own.iter().chain(&self.inherited).copied()
    }
}

/// Whether pictures could show the change.
pub(crate) fn may_show(change: &&Change) -> bool {
    change.nature != Nature::Unseen
}

/// Whether a case wears a skin under which the change can be noticed.
pub(crate) fn is_worn(change: &Change, case: &Case) -> bool {
    let worn = case.skin_name();
    let is_on = |skin: &String| skin == worn || worn.split('+').any(|part| part == skin);
    change.skins.is_empty() || change.skins.iter().any(is_on)
}

fn applied_by_sliders(rig: &Candidate) -> Vec<&str> {
    let Candidate::Spine(rig) = rig else {
        return Vec::new();
    };
    let data = rig.data();
    let mut names = Vec::new();
    for constraint in data.constraints.iter() {
        if let ConstraintKind::Slider(slider) = &constraint.kind {
            names.push(data.animations[slider.animation].name.as_str());
        }
    }
    names
}

/// The slot and the name of each attachment that the change is to, or that shows the region which it is to.
pub(crate) fn attachments_of<'a>(change: &Change, rig: &'a Candidate) -> Vec<(&'a str, &'a str)> {
    let Candidate::Spine(rig) = rig else {
        return Vec::new();
    };
    if !matches!(change.object.kind, Kind::Attachment | Kind::Region) {
        return Vec::new();
    }
    let data = rig.data();
    let touched = data
        .attachments
        .iter()
        .filter(|one| touches(change, one, data));
    touched
        .map(|one| (data.slots[one.slot].name.as_str(), one.name.as_str()))
        .collect()
}

fn touches(change: &Change, attachment: &Attachment, data: &SkeletonData) -> bool {
    let object = &change.object;
    if object.kind == Kind::Region {
        let Some(image) = attachment.image() else {
            return false;
        };
        let name = object.name.trim();
        return name.starts_with(image.path.trim())
            && (0..image.frame_count()).any(|frame| image.region_name(frame).trim() == name);
    }
    [&attachment.placeholder, &attachment.name].contains(&&object.name)
        && object
            .slot
            .as_ref()
            .is_none_or(|slot| *slot == data.slots[attachment.slot].name)
        && object
            .skin
            .as_ref()
            .is_none_or(|skin| *skin == data.skins[attachment.skin].name)
}
