//! A cause of error, in the author's terms.

use schemars::JsonSchema;
use serde::Serialize;

/// What kind of fault a finding is. The JSON names never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingCode {
    /// The candidate has no animation for a set.
    AnimationMissing,
    /// The whole rig is scaled or moved.
    RigPlacement,
    /// A whole animation is early or late.
    Timing,
    /// An animation has more or fewer frames than the reference's.
    Length,
    /// A bone is off by the same amount wherever it shows: its setup pose is wrong.
    BoneSetup,
    /// A bone is off in some frames: a key is wrong.
    BoneKey,
    /// One slot is off, and the rest of its bone is not.
    SlotPlacement,
    /// The reference shows something that the candidate does not.
    PartMissing,
    /// The candidate shows a slot that the reference does not.
    PartExtra,
    /// A slot shows another attachment than the reference's.
    WrongAttachment,
    /// A slot's colour or alpha is off.
    Tint,
    /// Two slots are in the wrong order.
    DrawOrder,
    /// A slot matches neither where it is nor anywhere near.
    SlotUnplaced,
    /// A mesh has another shape than the reference's.
    MeshShape,
    /// A run of slots shows where the reference has cut it away.
    ClipMissing,
}

/// One cause of error.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// What kind it is.
    pub code: FindingCode,
    /// In words.
    pub message: String,
    /// Roughly how much of the pixel error it explains, 0 to 1.
    pub share: f64,
    /// The mean MAE of all frames once its fix and those of all findings before it are made; `null` if it has none.
    pub mae_left: Option<f64>,
    /// The set in which it is worst.
    pub set: Option<String>,
    /// The bone at fault.
    pub bone: Option<String>,
    /// The slot at fault; for a bone, its only slot, if it moves just one.
    pub slot: Option<String>,
    /// For draw order, the slot that `slot` should cover. For a missing part without a name, the slot nearest to it.
    /// For a missing clip, the last slot that it should cut.
    pub other_slot: Option<String>,
    /// A constraint that drives the bone.
    pub constraint: Option<String>,
    /// Other bones or slots that would give the same pictures.
    pub equivalents: Vec<String>,
    /// Where it shows.
    pub spans: Vec<Span>,
    /// For something that no edit explains, where it is plainest.
    pub place: Option<Place>,
    /// The edit that mends it, which was drawn and worked. It is empty if none does.
    pub fix: Fix,
}

/// Some frames of one set.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Span {
    /// The set.
    pub set: String,
    /// Frame indices, ascending.
    pub frames: Vec<usize>,
}

/// A spot in one frame of the finding's set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Place {
    /// The frame's index.
    pub frame: usize,
    /// Pixels from the left.
    pub x: f64,
    /// Pixels from the top.
    pub y: f64,
}

/// An edit to the candidate, in its own units. With `keys`, those are the edit, and the amounts here are one frame's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fix {
    /// Degrees to add to the rotation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation_deg: Option<f64>,
    /// Units to add to x and y, in the space of a bone's parent or a slot's bone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift: Option<[f64; 2]>,
    /// The factor to scale by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    /// The factors for `scaleX` and `scaleY`, where they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stretch: Option<[f64; 2]>,
    /// Factors for red, green, blue and alpha.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tint: Option<[f64; 4]>,
    /// Seconds to add to every key's time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// In 3D, the unit vector in the joint's own space that `rotationDeg` turns it about, after its own rotation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axis: Option<[f64; 3]>,
    /// In 3D, units to add to z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift_z: Option<f64>,
    /// Degrees to add to a bone's `shearX` and `shearY`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shear: Option<[f64; 2]>,
    /// The attachments of the slot that are to be moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    /// What the slot should show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub show: Option<Shown>,
    /// A move in the draw order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Reorder>,
    /// The animation that `seconds` or `frame` is of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub animation: Option<String>,
    /// With `keys`, the frame whose amounts these are: the largest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<usize>,
    /// For an edit that varies, one for each compared frame of each animation that needs any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Key>,
}

/// What a slot should show.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    /// As attachment keys name it; `null` for nothing. A slot at alpha 0 must be made opaque too.
    pub attachment: Option<String>,
    /// The image of a sequence, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequence_index: Option<usize>,
}

/// A move of one slot to just beside another in the draw order.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reorder {
    /// The slot that moves.
    pub slot: String,
    /// The one that stays.
    pub beside: String,
    /// Whether it goes in front of that, or behind.
    pub in_front: bool,
}

/// One frame of an edit that varies.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Key {
    /// The candidate's animation; `null` for its setup pose.
    pub animation: Option<String>,
    /// The frame's index.
    pub frame: usize,
    /// In seconds. A slot's is just before the frame, so that no rounding makes it late.
    pub time: f64,
    /// The change to this frame. If it is right, this is empty, or has the `show` that it has already.
    pub fix: Fix,
    /// For a bone, what its timelines should hold at this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<KeyValues>,
}

/// A bone's pose as keys give it, in the terms of the rig's own format.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct KeyValues {
    /// Spine: degrees from the setup pose. glTF: a quaternion.
    pub rotation: Vec<f64>,
    /// Spine: x and y from the setup pose. glTF: the whole translation.
    pub translation: Vec<f64>,
    /// Spine: factors on the setup pose. glTF: the whole scale.
    pub scale: Vec<f64>,
    /// Spine: degrees from the setup pose. glTF: empty.
    pub shear: Vec<f64>,
}

impl From<rigfarm_shot::BoneKeys> for KeyValues {
    fn from(keys: rigfarm_shot::BoneKeys) -> Self {
        Self {
            rotation: keys.rotation,
            translation: keys.translation,
            scale: keys.scale,
            shear: keys.shear,
        }
    }
}

impl Finding {
    pub(crate) fn new(code: FindingCode, message: String, share: f64) -> Self {
        Self {
            code,
            message,
            share,
            mae_left: None,
            set: None,
            bone: None,
            slot: None,
            other_slot: None,
            constraint: None,
            equivalents: Vec::new(),
            spans: Vec::new(),
            place: None,
            fix: Fix::default(),
        }
    }
}

impl std::fmt::Display for FindingCode {
    /// As the JSON has it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
