//! The clip-spec language, as written.

mod expand;
mod forms;
mod reach;
mod text;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::expand::{Plan, plans};
use self::forms::{Amount, Bones, Degrees, Factor, Frame, Lag, Metres, Never, Share, Within};
pub use self::forms::{Drag, Form};
pub use self::reach::{Anchor, Contact, Direction, Held, Reach, Target, Vector};
pub use self::text::SpecFile;
use crate::ease::Ease;
use crate::offsets::Offsets;

/// A clip, or a set of clips. Frames count from 0, at 30 a second.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = "rigfarm clip spec")]
pub struct Spec {
    /// The animation's name; a loop's ends in `_Loop`.
    pub name: Option<String>,
    /// One sentence for the reader: who does what, and how it feels.
    pub intent: Option<String>,
    /// The last frame is the first, and drag, breath and springs wrap round.
    #[serde(default, rename = "loop")]
    pub looping: bool,
    /// In seconds.
    pub duration: Option<Within<33, 600_000>>,
    /// In place of `duration`: the number of frames, both ends included.
    pub frames: Option<Within<2_000, 18_001_000>>,
    /// What lies under every layer: a pose's name, a clip, or a sequence of them.
    pub base: Option<Form<String, Base>>,
    /// Poses of this spec's own, by name.
    #[serde(default)]
    pub poses: IndexMap<String, CustomPose>,
    /// The keys of the first layer.
    #[serde(default)]
    pub keys: Vec<Key>,
    /// The bones that the first layer drives.
    pub mask: Option<Bones<false>>,
    pub drag: Option<Drag>,
    /// The first layer holds offsets, not poses.
    #[serde(default)]
    pub additive: bool,
    /// Further layers, applied in order.
    #[serde(default)]
    pub layers: Vec<Layer>,
    /// A shape that the fingers hold, except at keys that have their own.
    pub hands: Option<Form<HandShape, Hands>>,
    /// What each hand holds on the contact sheet.
    pub props: Option<Props>,
    pub breathe: Option<Form<Never, Breathe>>,
    /// Pins feet where they are at the start of each span.
    pub plant: Option<Form<Feet, Plant>>,
    /// Keeps feet where the base has them in each frame.
    pub keep_feet: Option<Form<Feet, Never>>,
    /// Lifts a foot that dips below the floor; on unless false.
    pub ground: Option<bool>,
    pub look_lock: Option<Form<Never, LookLock>>,
    pub spring: Option<Form<Never, Spring, Vec<Spring>>>,
    /// Swaps left and right.
    #[serde(default)]
    pub mirror: bool,
    /// Moves the root.
    pub travel: Option<Form<Auto, Travel>>,
    /// The pose that a one-shot is faded from and to; by default the base pose.
    pub blend_with: Option<String>,
    pub expect: Option<Expect>,
    /// Clips that chain. Each takes the fields of the set that it does not give itself.
    #[serde(default)]
    pub parts: Vec<Spec>,
    /// A part starts exactly where the one before ends; on unless false.
    pub join: Option<bool>,
    /// More clips from this spec.
    #[serde(default)]
    pub variants: Vec<Variant>,
}

/// A pose, a library clip, or (as the base itself) a sequence of them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Base {
    pub pose: Option<String>,
    pub clip: Option<String>,
    /// Frames of the clip for each of ours.
    pub speed: Option<Factor>,
    /// The frame of the clip to start on.
    pub offset: Option<Lag>,
    #[serde(default)]
    pub seq: Vec<Base>,
    /// The frame at which this entry of a sequence starts.
    pub at: Option<Frame>,
    /// Frames over which an entry fades in; 8 if left out.
    pub blend: Option<Frame>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomPose {
    /// The pose to start from.
    #[serde(alias = "pose")]
    pub from: String,
    #[serde(default)]
    pub mirror: bool,
    pub blend: Option<Blend>,
    pub set: Option<Offsets>,
    pub reach: Option<Reach>,
    /// The shape of the fingers.
    pub hands: Option<Form<HandShape, Hands>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Key {
    /// The frame.
    pub f: Frame,
    /// A name, `~name` for its mirror image, `Clip@frame`, or `@prev`.
    pub pose: Option<String>,
    /// What a key without a pose starts from.
    pub from: Option<Origin>,
    #[serde(default)]
    pub mirror: bool,
    pub blend: Option<Blend>,
    pub set: Option<Offsets>,
    pub reach: Option<Reach>,
    /// The shape of the fingers.
    pub hands: Option<Form<HandShape, Hands>>,
    pub ease: Option<Ease>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The latest key that named a pose.
    Anchor,
    /// The key before.
    Prev,
}

/// A share `w` of another pose, mixed in before any offsets.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    pub pose: String,
    pub w: Option<Share>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    pub keys: Vec<Key>,
    /// The bones that it drives; all if left out.
    pub mask: Option<Bones<false>>,
    pub drag: Option<Drag>,
    /// Its keys hold offsets to add to what lies below, not poses that replace it.
    #[serde(default)]
    pub additive: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandShape {
    Fist,
    SwordGrip,
    PistolGrip,
    Open,
    Relaxed,
    Flat,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hands {
    pub l: Option<HandShape>,
    pub r: Option<HandShape>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prop {
    Sword,
    Staff,
    Pistol,
    Bow,
    Shield,
    /// 30 cm from the palm to its far side.
    Box,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Props {
    pub l: Option<Prop>,
    pub r: Option<Prop>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Breathe {
    /// Breaths in the clip; by default one for each 1.25 s. A loop takes a whole number.
    pub cycles: Option<Amount>,
    /// Depth; 1 is a calm breath.
    pub amp: Option<Within<0, 100_000>>,
    /// Frames by which the shoulders and head trail the chest.
    pub lag: Option<Lag>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Feet {
    All,
    L,
    R,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Always {
    All,
}

/// `"all"`, or a list of first and last frames.
pub type Spans = Form<Always, Never, Vec<[Frame; 2]>>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plant {
    pub l: Option<Spans>,
    pub r: Option<Spans>,
    /// Frames, outside each span, over which a foot is caught and let go; 3 if left out.
    pub blend: Option<Frame>,
}

/// Holds the head's orientation while the body moves under it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookLock {
    pub weight: Option<Share>,
    /// Degrees to look down by.
    pub pitch: Option<Degrees>,
}

/// Bones that trail their keys and overshoot.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spring {
    pub bones: Bones<true>,
    /// In hertz; 3 if left out.
    pub freq: Option<Within<100, 15_000>>,
    /// 1 is the least that does not overshoot; 0.45 if left out.
    pub damping: Option<Within<10, 2_000>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Auto {
    /// At the speed that keeps the standing foot still.
    Auto,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Travel {
    /// Metres a second; by default the gait's.
    pub speed: Option<Metres>,
    /// Left, up and forward; forward if left out.
    pub dir: Option<[Metres; 3]>,
}

/// What is meant, so that the validator does not report it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Expect {
    /// A bone may turn over 60° in a frame.
    #[serde(default)]
    pub snap: bool,
    #[serde(default)]
    pub airborne: bool,
    #[serde(default)]
    pub slide: bool,
    #[serde(default)]
    pub off_balance: bool,
    #[serde(default)]
    pub still: bool,
    #[serde(default)]
    pub symmetric: bool,
    /// A hand may pass into the trunk or head.
    #[serde(default)]
    pub hand_inside: bool,
    /// The first frame may be far from `blendWith`.
    #[serde(default)]
    pub entry: bool,
    /// The last frame may be far from `blendWith`.
    #[serde(default)]
    pub exit: bool,
    /// Asks for a warning if the head swings.
    #[serde(default)]
    pub head_stable: bool,
    /// Degrees allowed beyond the library's ranges.
    pub rom: Option<Amount>,
    /// Asks for a warning if the contrast is lower.
    pub contrast: Option<Amount>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Variant {
    /// Goes on the end of the name, but before `_Loop`.
    pub suffix: String,
    #[serde(default)]
    pub mirror: bool,
    /// Multiplies every frame number.
    pub time_scale: Option<Factor>,
    /// Multiplies every offset.
    pub amp: Option<Within<{ -100_000 }, 100_000>>,
    /// Fields that replace the spec's.
    #[serde(rename = "override")]
    pub replaced: Option<Box<Spec>>,
    pub hands: Option<Form<HandShape, Hands>>,
    pub intent: Option<String>,
}
