//! The skeleton as a whole, with its bones, slots, skins and events.

use std::sync::Arc;

use super::*;
use crate::Warning;

/// Straight red, green, blue and alpha, each 0 to 1.
pub type Color = [f64; 4];

/// The colour that changes nothing.
pub const WHITE: Color = [1.0; 4];

/// Everything in a skeleton file. Y is up, angles are degrees counter-clockwise, and times are seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct SkeletonData {
    /// The series whose rules pose it.
    pub version: Version,
    /// How it was stored.
    pub format: Format,
    /// The file's own description of itself.
    pub header: Header,
    /// A parent comes before its children.
    pub bones: Vec<Bone>,
    /// In the setup draw order, back to front.
    pub slots: Vec<Slot>,
    /// Of all types, in the order they are evaluated.
    pub constraints: Vec<Constraint>,
    /// In file order, the default skin among them.
    pub skins: Vec<Skin>,
    /// Those of all skins, in file order.
    pub attachments: Vec<Attachment>,
    /// What event keys refer to.
    pub events: Vec<Event>,
    /// In file order. Skeletons that are much alike share them.
    pub animations: Vec<Arc<Animation>>,
    /// What the reader passed over, as the official runtime does, though it is probably a mistake.
    pub warnings: Vec<Warning>,
}

/// The `skeleton` object. Only `reference_scale` affects a pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// The editor's version, such as `4.2.43`.
    pub spine: String,
    /// The editor's hash of the export; hexadecimal for the eight bytes of a binary file.
    pub hash: Option<String>,
    /// The setup pose's x, y, width and height, if any is given.
    pub bounds: Option<[f64; 4]>,
    /// The length that physics forces are relative to.
    pub reference_scale: f64,
    /// The editor's frame rate.
    pub fps: Option<f64>,
    /// The editor's image folder.
    pub images: Option<String>,
    /// The editor's audio folder.
    pub audio: Option<String>,
}

/// A bone's placement in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local {
    /// Position along the parent's X axis.
    pub x: f64,
    /// Position along the parent's Y axis.
    pub y: f64,
    /// Degrees.
    pub rotation: f64,
    /// Length of its X axis.
    pub scale_x: f64,
    /// Length of its Y axis.
    pub scale_y: f64,
    /// Degrees that its X axis alone is turned.
    pub shear_x: f64,
    /// Degrees that its Y axis alone is turned.
    pub shear_y: f64,
    /// What it takes from the parent.
    pub inherit: Inherit,
}

impl Default for Local {
    fn default() -> Self {
        let inherit = Inherit::Normal;
        Self {
            x: 0.0,
            y: 0.0,
            rotation: 0.0,
            scale_x: 1.0,
            scale_y: 1.0,
            shear_x: 0.0,
            shear_y: 0.0,
            inherit,
        }
    }
}

/// One node of the bone tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bone {
    /// Unique among bones.
    pub name: String,
    /// An earlier bone, or `None` for a root.
    pub parent: Option<BoneId>,
    /// Along its own X axis.
    pub length: f64,
    /// Its setup pose.
    pub setup: Local,
    /// It is active only under a skin that lists it or a descendant.
    pub skin_required: bool,
    /// Its colour in the editor.
    pub color: Option<Color>,
    /// Its icon in the editor.
    pub icon: Option<String>,
    /// Whether the editor shows it.
    pub visible: bool,
}

/// A place in the draw order that shows one attachment at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// Unique among slots.
    pub name: String,
    /// The bone it hangs from.
    pub bone: BoneId,
    /// The setup tint.
    pub color: Color,
    /// The setup RGB that black texels take, if it has a two-colour tint.
    pub dark: Option<[f64; 3]>,
    /// The placeholder shown in the setup pose.
    pub attachment: Option<String>,
    /// The blend mode.
    pub blend: Blend,
    /// Whether the editor shows it. It is drawn either way.
    pub visible: bool,
}

/// A set of attachments, and the bones and constraints that come with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// Unique among skins. The one named `default` fills what the selected skin lacks.
    pub name: String,
    /// Skin-required bones that it switches on.
    pub bones: Vec<BoneId>,
    /// Skin-required constraints that it switches on.
    pub constraints: Vec<ConstraintId>,
    /// Its attachments, in file order.
    pub attachments: Vec<AttachmentId>,
    /// Its colour in the editor.
    pub color: Option<Color>,
}

/// The values that an event carries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Payload {
    /// The author's integer.
    pub int: i64,
    /// The author's number.
    pub float: f64,
    /// The author's text.
    pub string: std::sync::Arc<str>,
    /// Of the sound, 0 to 1.
    pub volume: f64,
    /// Of the sound, −1 (left) to 1.
    pub balance: f64,
}

/// A kind of event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// Unique among events.
    pub name: String,
    /// The sound's path.
    pub audio: Option<String>,
    /// What a key carries unless it says otherwise.
    pub payload: Payload,
}

impl SkeletonData {
    pub(crate) fn empty(version: Version, format: Format, header: Header) -> Self {
        Self {
            version,
            format,
            header,
            bones: Vec::new(),
            slots: Vec::new(),
            constraints: Vec::new(),
            skins: Vec::new(),
            attachments: Vec::new(),
            events: Vec::new(),
            animations: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The bone with this name.
    pub fn find_bone(&self, name: &str) -> Option<BoneId> {
        self.bones
            .iter()
            .position(|bone| bone.name == name)
            .map(BoneId)
    }

    /// The slot with this name.
    pub fn find_slot(&self, name: &str) -> Option<SlotId> {
        self.slots
            .iter()
            .position(|slot| slot.name == name)
            .map(SlotId)
    }

    /// The skin with this name.
    pub fn find_skin(&self, name: &str) -> Option<SkinId> {
        self.skins
            .iter()
            .position(|skin| skin.name == name)
            .map(SkinId)
    }

    /// The animation with this name.
    pub fn find_animation(&self, name: &str) -> Option<AnimationId> {
        self.animations
            .iter()
            .position(|animation| animation.name == name)
            .map(AnimationId)
    }

    /// The animation at an index, to be changed. One that is shared is copied first.
    pub fn animation_mut(&mut self, index: usize) -> &mut Animation {
        Arc::make_mut(&mut self.animations[index])
    }

    /// The constraint of this type with this name.
    pub fn find_constraint(&self, kind: ConstraintType, name: &str) -> Option<ConstraintId> {
        self.constraints
            .iter()
            .position(|one| one.kind.type_of() == kind && one.name == name)
            .map(ConstraintId)
    }

    /// The skin named `default`.
    pub fn default_skin(&self) -> Option<SkinId> {
        self.find_skin("default")
    }

    /// What one skin has for a placeholder of a slot.
    pub fn find_attachment(
        &self,
        skin: SkinId,
        slot: SlotId,
        placeholder: &str,
    ) -> Option<AttachmentId> {
        let matches = |&id: &AttachmentId| {
            self.attachments
                .get(id.0)
                .is_some_and(|one| one.slot == slot && one.placeholder == placeholder)
        };
        self.skins
            .get(skin.0)?
            .attachments
            .iter()
            .copied()
            .find(matches)
    }
}
