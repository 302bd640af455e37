//! The skeletons of loose images: the flat one that they are searched for with, and the one that they make.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rigfarm_spine::{Animation, SkeletonData};
use serde_json::{Map, Value, json};

use super::flat::{Flat, flat_map};
use super::joints::{Joint, Limb, tree};
use super::order::back_to_front;
use super::pictures::Picture;
use super::slots::{Slot, relative};
use crate::footage::Footage;
use crate::model::unknowns::{KNOBS, Posture};
use crate::{FitError, rounded};

/// A slot that shows in under this share of the frames is empty in the setup pose.
const RARE: f64 = 0.25;
const ROOT: &str = "root";

fn read(
    bones: Vec<Value>,
    slots: Vec<Value>,
    attachments: Map<String, Value>,
) -> Result<SkeletonData, FitError> {
    let bones = Vec::from_iter([json!({"name": ROOT})].into_iter().chain(bones));
    let skins = json!([{"name": "default", "attachments": attachments}]);
    let skeleton =
        json!({"skeleton": {"spine": "4.3.0"}, "bones": bones, "slots": slots, "skins": skins});
    SkeletonData::from_json(&skeleton.to_string(), "the images")
        .map_err(|error| FitError::Request(error.to_string()))
}

/// A bone or a region, with the turn and shift of a map.
fn placed(mut object: Value, map: DAffine2) -> Value {
    object["x"] = rounded(map.translation.x, 2).into();
    object["y"] = rounded(map.translation.y, 2).into();
    object["rotation"] = rounded(map.matrix2.x_axis.to_angle().to_degrees(), 2).into();
    object
}

fn region(picture: &Picture, unit: f64, map: DAffine2) -> Value {
    let scale = rounded(unit, 4);
    placed(
        json!({"width": picture.size.x, "height": picture.size.y, "scaleX": scale, "scaleY": scale}),
        map,
    )
}

/// An empty slot for each picture, on a bone of its own at `middle`.
pub fn flat(
    pictures: &[Picture],
    unit: f64,
    middle: DVec2,
    animations: &[Arc<Animation>],
) -> Result<SkeletonData, FitError> {
    let names = || (0..pictures.len()).map(|at| at.to_string());
    let bones =
        names().map(|name| json!({"name": name, "parent": ROOT, "x": middle.x, "y": middle.y}));
    let slots = names().map(|name| json!({"name": name, "bone": name}));
    let regions = pictures
        .iter()
        .map(|picture| json!({&picture.name: region(picture, unit, DAffine2::IDENTITY)}));
    let data = read(
        bones.collect(),
        slots.collect(),
        names().zip(regions).collect(),
    )?;
    Ok(SkeletonData {
        animations: animations.to_vec(),
        ..data
    })
}

/// The rig that some slots make.
pub struct Plan<'a> {
    pictures: &'a [Picture],
    flat: &'a Flat,
    slots: Vec<Slot>,
    /// Bone `1 + at` carries this slot.
    tree: Vec<(usize, Option<Joint>)>,
    /// Slots from back to front.
    order: Vec<usize>,
    /// By slot: from its bone's space to its first image's.
    frames: Vec<DAffine2>,
    names: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(flat: &'a Flat, slots: Vec<Slot>) -> Self {
        let pictures = &flat.pictures;
        let limbs = Vec::from_iter(slots.iter().map(|slot| {
            let picture = &pictures[slot.members[0].picture];
            Limb {
                sightings: &slot.sightings,
                half_size: picture.size * flat.unit / 2.0,
                centre: picture.centre * flat.unit,
                radius: picture.radius() * flat.unit,
            }
        }));
        let tree = tree(&limbs, flat.size);
        let mut frames = Vec::from_iter(
            limbs
                .iter()
                .map(|limb| DAffine2::from_translation(limb.centre)),
        );
        for &(slot, joint) in &tree {
            if let Some(Joint {
                points: [_, start], ..
            }) = joint
            {
                // A bone points at the middle of its image, unless it starts there.
                let way = Some(limbs[slot].centre - start)
                    .filter(|way| way.length() > 0.3 * limbs[slot].radius);
                frames[slot] =
                    DAffine2::from_angle_translation(way.map_or(0.0, DVec2::to_angle), start);
            }
        }
        Self {
            order: back_to_front(&slots, &flat.votes),
            names: names(pictures, &slots),
            pictures,
            flat,
            slots,
            tree,
            frames,
        }
    }

    /// The setup pose is that of the frame that shows the most, with each slot that it lacks as it is first seen.
    pub fn skeleton(&self) -> Result<SkeletonData, FitError> {
        let stills = self.slots[0].sightings.len();
        let shown = |&still: &usize| {
            self.slots
                .iter()
                .filter(|slot| slot.sightings[still].is_some())
                .count()
        };
        let fullest = (0..stills).rev().max_by_key(shown).unwrap_or(0);
        let world = vec![Some(DAffine2::IDENTITY); stills];
        let bone = |&(slot, joint): &(usize, Option<Joint>)| {
            let own = &self.slots[slot].sightings;
            let host = joint.map_or(&world, |joint| &self.slots[joint.parent].sightings);
            let there = host[fullest]
                .zip(own[fullest])
                .map(|(host, own)| host.inverse() * own);
            let mut local = there
                .or(relative(host, own).first().copied())
                .unwrap_or_default()
                * self.frames[slot];
            if let Some(joint) = joint {
                local.translation = joint.points[0];
                local = self.frames[joint.parent].inverse() * local;
            }
            let centre = self.pictures[self.slots[slot].members[0].picture].centre * self.flat.unit;
            let length = (2.0 * self.frames[slot].inverse().transform_point2(centre).x)
                .max(0.0)
                .round();
            let parent = joint.map_or(ROOT, |joint| &self.names[joint.parent]);
            placed(
                json!({"name": self.names[slot], "parent": parent, "length": length}),
                local,
            )
        };
        let slot = |&at: &usize| {
            let Slot { members, sightings } = &self.slots[at];
            let is_usual = sightings.iter().flatten().count() as f64 >= RARE * stills as f64;
            let attachment = is_usual.then_some(&self.pictures[members[0].picture].name);
            json!({"name": self.names[at], "bone": self.names[at], "attachment": attachment})
        };
        let regions = |&at: &usize| {
            let regions = self.slots[at].members.iter().map(|member| {
                let picture = &self.pictures[member.picture];
                (
                    &picture.name,
                    region(
                        picture,
                        self.flat.unit,
                        self.frames[at].inverse() * member.placement,
                    ),
                )
            });
            (self.names[at].clone(), Value::from_iter(regions))
        };
        read(
            self.tree.iter().map(bone).collect(),
            self.order.iter().map(slot).collect(),
            self.order.iter().map(regions).collect(),
        )
    }

    /// The posture of that skeleton that has each image where it was seen in a still.
    pub fn posture(&self, footage: &Footage<'_>, still: usize) -> Posture {
        let mut posture = footage.unchanged();
        let scene = footage.figure.scene();
        let setup = Vec::from_iter(
            footage
                .poser(still)
                .pose(&posture)
                .bones
                .iter()
                .map(flat_map),
        );
        let mut worlds = setup.clone();
        for (bone, &(slot, _)) in (1..).zip(&self.tree) {
            let parent = scene.bones[bone].parent.unwrap_or(0);
            let rest = setup[parent].inverse() * setup[bone];
            let seen = self.slots[slot].sightings[still].map(|seen| seen * self.frames[slot]);
            worlds[bone] = seen.unwrap_or(worlds[parent] * rest);
            let local = worlds[parent].inverse() * worlds[bone];
            let [across, up] = [local.matrix2.x_axis, local.matrix2.y_axis];
            let shift = local.translation - rest.translation;
            let [turn, shear] = [
                rest.matrix2.x_axis.angle_to(across),
                across.perp().angle_to(up),
            ]
            .map(f64::to_degrees);
            let amounts = [
                turn,
                shift.x,
                shift.y,
                libm::log(across.length()),
                libm::log(up.length()),
                shear,
            ];
            posture.amounts[KNOBS * bone..][..KNOBS].copy_from_slice(&amounts);
        }
        for (part, &slot) in self.order.iter().enumerate() {
            let seen = self.slots[slot]
                .members
                .iter()
                .find(|member| self.flat.sightings[member.picture][still].is_some());
            let choice = seen.and_then(|member| {
                scene.parts[part]
                    .choices
                    .iter()
                    .find(|choice| choice.placeholder == self.pictures[member.picture].name)
            });
            posture
                .looks
                .shown
                .extend(choice.map(|choice| (part, Some(choice.mesh))));
        }
        posture
    }
}

/// For each slot: the words that its images' names start with, or else its first image's name.
fn names(pictures: &[Picture], slots: &[Slot]) -> Vec<String> {
    let mut names = vec![ROOT.to_owned()];
    for slot in slots {
        let stems = Vec::from_iter(
            slot.members
                .iter()
                .map(|member| pictures[member.picture].stem()),
        );
        let shared = word_ends(stems[0])
            .map(|end| &stems[0][..end])
            .rfind(|start| !start.is_empty() && stems.iter().all(|stem| stem.starts_with(start)));
        let numbered = (2..).map(|number| format!("{}-{number}", stems[0]));
        let mut choices = shared
            .into_iter()
            .chain([stems[0]])
            .map(str::to_owned)
            .chain(numbered);
        names.extend(choices.find(|name| !names.contains(name)));
    }
    names.split_off(1)
}

/// Where each word of a name ends: before a separator, between a letter and a digit, and at its end.
fn word_ends(name: &str) -> impl DoubleEndedIterator<Item = usize> {
    let bytes = name.as_bytes();
    let is_separator = |byte: u8| b"-_ ".contains(&byte);
    (1..=bytes.len()).filter(move |&at| {
        let last = bytes[at - 1];
        let differs =
            |&next: &u8| is_separator(next) || next.is_ascii_digit() != last.is_ascii_digit();
        !is_separator(last) && bytes.get(at).is_none_or(differs)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_a_word_of_its_own() {
        let starts = |name: &'static str| Vec::from_iter(word_ends(name).map(|end| &name[..end]));
        assert_eq!(
            starts("hood-end1a"),
            ["hood", "hood-end", "hood-end1", "hood-end1a"]
        );
        assert_eq!(starts("é__01"), ["é", "é__01"]);
    }
}
