//! Targets for hands and feet, as written.

use glam::DVec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::forms::{Form, Metres};
use crate::joints::{BODY, NAMES, opposite};
use crate::landmarks::LANDMARKS;
use crate::pose::reflect_point;

/// Where hands and feet go. `false` frees one that the pose, or the key it starts from, had placed.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    pub hand_l: Option<Form<Held, Target>>,
    pub hand_r: Option<Form<Held, Target>>,
    pub foot_l: Option<Form<Held, Target>>,
    pub foot_r: Option<Form<Held, Target>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Held {
    /// Stays where the key before put it or, if that had no target, where it now is.
    Hold,
}

/// A mark. Vectors are `[left, up, forward]`; on the trunk or the head, they turn with it.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// A joint, or one of `face`, `chin`, `jaw_l`, `jaw_r`, `crown`, `chest`, `belly`, `hip_l` and `hip_r`.
    pub on: Option<Anchor>,
    /// Metres from `on`, or else from the character's origin.
    pub at: Option<Vector>,
    /// What a hand puts on the mark: by default its palm on a place of the skin, and else its wrist.
    pub with: Option<Contact>,
    /// The way that the palm faces.
    pub palm: Option<Direction>,
    /// The way that the fingers point.
    pub fingers: Option<Direction>,
    /// The way that the elbow should point, as far as the arm's ranges allow.
    pub elbow: Option<Direction>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Contact {
    Wrist,
    Palm,
}

/// What a mark moves with.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub enum Anchor {
    Joint(usize),
    /// Index into [`LANDMARKS`].
    Skin(usize),
}

impl TryFrom<String> for Anchor {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let places = LANDMARKS.map(|place| place.name);
        let joints = &NAMES[..BODY];
        let index = |names: &[&str]| names.iter().position(|&known| known == name);
        let found = index(&places).map(Self::Skin);
        found.or(index(joints).map(Self::Joint)).ok_or_else(|| {
            let near = rigfarm_files::did_you_mean(&name, places.iter().chain(joints).copied());
            let places = places.join(", ");
            format!("{name:?} is neither a joint of the body nor one of {places}{near}")
        })
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(from = "[Metres; 3]")]
#[schemars(inline)]
pub struct Vector(#[schemars(with = "[Metres; 3]")] pub DVec3);

impl From<[Metres; 3]> for Vector {
    fn from(parts: [Metres; 3]) -> Self {
        Self(parts.map(|part| part.0).into())
    }
}

/// Of unit length.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Vector")]
#[schemars(inline)]
pub struct Direction(#[schemars(with = "Vector")] pub DVec3);

impl TryFrom<Vector> for Direction {
    type Error = &'static str;

    fn try_from(vector: Vector) -> Result<Self, Self::Error> {
        let unit = vector.0.try_normalize();
        unit.map(Self)
            .ok_or("it is [0, 0, 0]; it must be a direction")
    }
}

impl Target {
    /// The same mark for the other side.
    pub fn mirrored(self) -> Self {
        let turned = |way: Option<Direction>| way.map(|way| Direction(reflect_point(way.0)));
        Self {
            on: self.on.map(|anchor| match anchor {
                Anchor::Joint(joint) => Anchor::Joint(opposite(joint)),
                Anchor::Skin(place) => Anchor::Skin(LANDMARKS[place].opposite),
            }),
            at: self.at.map(|at| Vector(reflect_point(at.0))),
            with: self.with,
            palm: turned(self.palm),
            fingers: turned(self.fingers),
            elbow: turned(self.elbow),
        }
    }
}
