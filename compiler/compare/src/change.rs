//! What a comparison reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Everything that differs between two rigs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// Those of the rig itself, and then those of each animation in the order of [`Self::animations`].
    pub changes: Vec<Change>,
    /// Every animation of either side, changed or not: the new rig's in its order, and then those removed.
    pub animations: Vec<AnimationPair>,
    /// What could not be compared, and why, a sentence each. With any, no change does not mean the same rig.
    pub not_compared: Vec<String>,
}

impl Comparison {
    /// The changes of the animation with this [name](AnimationPair::name), or with `None` those of no animation.
    pub fn changes_in<'a>(
        &'a self,
        animation: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Change> {
        self.changes
            .iter()
            .filter(move |change| change.place.animation.as_deref() == animation)
    }
}

/// An animation's names on the two sides. They differ if it was renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnimationPair {
    /// `None` if it was added.
    pub old: Option<String>,
    /// `None` if it was removed.
    pub new: Option<String>,
}

impl AnimationPair {
    /// What changes call it: its new name, or its old one if it was removed.
    pub fn name(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or("")
    }
}

/// One property of one object that differs. `to_string` gives it as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// What it belongs to.
    pub object: Object,
    /// What differs, in the file format's own word, such as `x`, `rotate` or `emissiveFactor`. Absent if the whole
    /// object was added or removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    /// What happened to it.
    pub action: Action,
    /// Where it holds.
    pub place: Place,
    /// The old value; null if there was none. Of many keys, vertices or texels it is the one that differs most: a
    /// key is `{time, value, curve}`, and an element of a list is `{at, value}`.
    pub old: Value,
    /// The new value, likewise.
    pub new: Value,
    /// The greatest difference, if the values are numbers: in the property's own unit, degrees for a glTF rotation,
    /// and 0 to 1 for a channel of a colour or texel. It is never negative.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// How many keys, vertices or texels differ, if the property has many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<Share>,
    /// The only Spine skins under which it can be noticed. Empty if it concerns them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skins: Vec<String>,
    /// How a game would notice it.
    pub nature: Nature,
}

/// A named thing in a rig.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    /// What sort of thing.
    pub kind: Kind,
    /// Its new name, or its old one if it was removed. Empty for the rig itself.
    pub name: String,
    /// The slot of an attachment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// The skin that holds an attachment or a joint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skin: Option<String>,
    /// The mesh of a morph target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<String>,
}

impl Object {
    /// An object that no other holds.
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.into(),
            slot: None,
            skin: None,
            mesh: None,
        }
    }

    /// The skeleton or model as a whole.
    pub(crate) fn rig() -> Self {
        Self::new(Kind::Rig, "")
    }
}

/// The sorts of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The skeleton or model as a whole.
    Rig,
    /// An animation.
    Animation,
    /// A Spine bone.
    Bone,
    /// A Spine slot.
    Slot,
    /// A Spine IK constraint.
    IkConstraint,
    /// A Spine transform constraint.
    TransformConstraint,
    /// A Spine path constraint.
    PathConstraint,
    /// A Spine physics constraint.
    PhysicsConstraint,
    /// A Spine slider.
    Slider,
    /// A Spine skin, or a glTF skin's joints.
    Skin,
    /// A Spine region, mesh, path or clipping attachment.
    Attachment,
    /// A Spine bounding box attachment.
    Box,
    /// A Spine point attachment.
    Point,
    /// A Spine event.
    Event,
    /// An image in a Spine atlas.
    Region,
    /// A glTF scene.
    Scene,
    /// A glTF node.
    Node,
    /// A glTF mesh.
    Mesh,
    /// A morph target of a glTF mesh.
    Morph,
    /// A node's place in a glTF skin.
    Joint,
    /// A glTF material.
    Material,
    /// A glTF image that no material uses. The others are properties of their materials.
    Image,
    /// A glTF camera.
    Camera,
}

/// What happened to an object, or to one property of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Only the new rig has it.
    Added,
    /// Only the old rig has it.
    Removed,
    /// Its `name` differs. What else differs is reported as for any other object.
    Renamed,
    /// Its value differs.
    Changed,
}

/// The setup pose, or a stretch of one animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The animation's new name, or its old one if it was removed. Null for the setup pose, and for all else that
    /// belongs to no animation.
    pub animation: Option<String>,
    /// When the values differ most, in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// The first and last key that differs, in seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<[f64; 2]>,
    /// Every time worth looking at, rising: each key that differs, on either side, and the middle of each curve
    /// that differs. It is not stored in JSON.
    #[serde(skip)]
    pub times: Vec<f64>,
}

/// How many elements of a list differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    /// Those that differ.
    pub differing: usize,
    /// All of them.
    pub of: usize,
    /// What they are, such as `keys`, `vertices` or `texels`.
    pub unit: String,
}

/// How a game would notice a change. A tolerance may excuse only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Nature {
    /// It moves something that can be drawn. How far is measured on the posed geometry.
    Movement,
    /// It changes the colour of something that can be drawn, by `amount`.
    Colour,
    /// Something was added, removed, renamed, swapped, hidden, reordered or switched. It has no small size.
    Structure,
    /// Pictures do not show it: an event, a box, a point, a socket, a duration, a normal map, an extra.
    Unseen,
}

impl Nature {
    /// Whether a small enough change of this nature can be excused.
    pub fn is_gradual(self) -> bool {
        matches!(self, Self::Movement | Self::Colour)
    }
}
