//! Describes a Spine skeleton.
//!
//! Every struct of the model is taken apart with no `..`, so a new field does not compile until it is described here,
//! or is passed over by name with `_`.

mod animations;
mod attachments;
mod constraints;
mod regions;
mod rounding;
mod setup;
mod tracks;
mod usage;

use std::rc::Rc;

use rigfarm_spine::{
    Attachment, AttachmentKind, BoneId, Constraint, ConstraintKind, ConstraintType, Header, Named,
    SkeletonData, Skin, SlotId,
};

use crate::description::{Datum, Description, Item};
use crate::difference::Difference;
use crate::{Action, Art, Change, Comparison, Kind, Nature, Object, report};
use rounding::Rounding;
use usage::Usage;

pub fn compare(skeletons: [&SkeletonData; 2], art: [Option<Art<'_>>; 2]) -> Comparison {
    let rounding = Rounding::between(skeletons[0].format, skeletons[1].format);
    let [old, new] = skeletons.map(|data| Describer::new(data, rounding));
    let mut comparison = report::compare(old.describe(), new.describe());
    let mut of_rig = new.slider_changes(&comparison);
    match art {
        [Some(old_art), Some(new_art)] => {
            of_rig.extend(regions::compare(
                [&old, &new],
                [old_art, new_art],
                &mut comparison.not_compared,
            ));
        }
        _ if [&old, &new].iter().all(|side| {
            side.data
                .attachments
                .iter()
                .all(|one| one.image().is_none())
        }) => {}
        _ => comparison
            .not_compared
            .push("the art was not compared: it needs an atlas on both sides".into()),
    }
    let end = comparison.changes_in(None).count();
    comparison.changes.splice(end..end, of_rig);
    comparison
}

struct Describer<'a> {
    data: &'a SkeletonData,
    rounding: Rounding,
    usage: Usage,
    bones: Rc<[Rc<Object>]>,
    slots: Vec<Rc<Object>>,
    constraints: Vec<Rc<Object>>,
    attachments: Vec<Rc<Object>>,
    events: Vec<Rc<Object>>,
}

impl<'a> Describer<'a> {
    fn new(data: &'a SkeletonData, rounding: Rounding) -> Self {
        let object = |kind, name: &String| Rc::new(Object::new(kind, name));
        Self {
            data,
            rounding,
            usage: Usage::of(data),
            bones: data
                .bones
                .iter()
                .map(|one| object(Kind::Bone, &one.name))
                .collect(),
            slots: data
                .slots
                .iter()
                .map(|one| object(Kind::Slot, &one.name))
                .collect(),
            constraints: data
                .constraints
                .iter()
                .map(|one| object(constraint_kind(one), &one.name))
                .collect(),
            attachments: data
                .attachments
                .iter()
                .map(|one| attachment_object(data, one).into())
                .collect(),
            events: data
                .events
                .iter()
                .map(|one| object(Kind::Event, &one.name))
                .collect(),
        }
    }

    fn describe(&self) -> Description {
        let SkeletonData {
            version,
            format: _,
            header,
            bones,
            slots,
            constraints,
            skins,
            attachments,
            events,
            animations,
            // They are about what was left out of the model, which a game leaves out too.
            warnings: _,
        } = self.data;
        // The rest is the editor's note of the export. It measures the bounds in whichever skin it was showing.
        let Header {
            reference_scale,
            spine: _,
            hash: _,
            bounds: _,
            fps: _,
            images: _,
            audio: _,
        } = header;
        let mut rig = Item::new(Object::rig());
        rig.switch("version", version.name());
        rig.numbers(
            "referenceScale",
            Nature::Structure,
            self.rounding.length.of(&[*reference_scale]),
        );
        rig.add(
            "drawOrder",
            Nature::Structure,
            Datum::Order(self.slots.clone()),
        );
        rig.add(
            "constraintOrder",
            Nature::Structure,
            Datum::Order(self.constraints.clone()),
        );
        let mut setup = vec![rig];
        setup.extend(
            bones
                .iter()
                .enumerate()
                .map(|(at, one)| self.bone(BoneId(at), one)),
        );
        setup.extend(
            slots
                .iter()
                .enumerate()
                .map(|(at, one)| self.slot(SlotId(at), one)),
        );
        setup.extend(
            constraints
                .iter()
                .enumerate()
                .map(|(at, one)| self.constraint(at, one)),
        );
        setup.extend(skins.iter().map(|one| self.skin(one)));
        if self.data.default_skin().is_none() {
            // An export leaves it out when it is empty.
            setup.push(self.skin(&Skin {
                name: "default".into(),
                ..Skin::default()
            }));
        }
        setup.extend(
            attachments
                .iter()
                .enumerate()
                .map(|(at, one)| self.attachment(at, one)),
        );
        setup.extend(events.iter().map(|one| self.event(one)));
        Description {
            setup,
            animations: animations.iter().map(|one| self.animation(one)).collect(),
            not_compared: Vec::new(),
        }
    }

    /// A slider plays its animation within every other, so what changes there changes the rig.
    fn slider_changes(&self, comparison: &Comparison) -> Vec<Change> {
        let mut changes = Vec::new();
        for (at, constraint) in self.data.constraints.iter().enumerate() {
            let ConstraintKind::Slider(slider) = &constraint.kind else {
                continue;
            };
            let name = &self.data.animations[slider.animation].name;
            let mut inner = comparison
                .changes_in(Some(name))
                .filter(|one| one.object.kind != Kind::Animation);
            let Some(first) = inner.next() else { continue };
            let is_movement =
                first.nature == Nature::Movement && inner.all(|one| one.nature == Nature::Movement);
            let nature = if is_movement {
                Nature::Movement
            } else {
                Nature::Structure
            };
            let difference = Difference {
                old: first.old.clone(),
                new: first.new.clone(),
                ..Default::default()
            };
            let property = format!("keys of {name:?}");
            changes.push(Change::new(
                &self.constraint_item(at),
                Some(&property),
                Action::Changed,
                nature,
                difference,
            ));
        }
        changes
    }
}

fn constraint_kind(constraint: &Constraint) -> Kind {
    match constraint.kind.type_of() {
        ConstraintType::Ik => Kind::IkConstraint,
        ConstraintType::Transform => Kind::TransformConstraint,
        ConstraintType::Path => Kind::PathConstraint,
        ConstraintType::Physics => Kind::PhysicsConstraint,
        ConstraintType::Slider => Kind::Slider,
    }
}

fn attachment_object(data: &SkeletonData, attachment: &Attachment) -> Object {
    let kind = match attachment.kind {
        AttachmentKind::BoundingBox(_) => Kind::Box,
        AttachmentKind::Point(_) => Kind::Point,
        _ => Kind::Attachment,
    };
    Object {
        slot: Some(data.slots[attachment.slot].name.clone()),
        skin: Some(data.skins[attachment.skin].name.clone()),
        ..Object::new(kind, &attachment.placeholder)
    }
}
