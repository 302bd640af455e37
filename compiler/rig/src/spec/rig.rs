//! `rigc-rig/1`: bones, slots, skins, events and invariants.

use serde_json::{Value, json};

use super::{Attachment, Constraint, ConstraintKind};
use crate::read::{Definitions, Name, Named, Node, Nullable, Read, Reader, Record, choice, record};

record! {
    /// A skeleton's structure: what a motion spec animates.
    RigSpec {
        _spec as "spec": Name,
        /// Where an editor finds this schema. Ignored.
        _schema as "$schema": Option<Name>,
        /// The motion spec's `archetype` must equal it.
        name: Name,
        _note as "note": Option<Name>,
        /// The folder of every `image`, relative to this file. Default: this file's folder.
        images: Option<Name>,
        skeleton: Option<Header>,
        /// Parents before their children.
        bones: Vec<Bone>,
        /// The setup draw order, back to front.
        slots: Vec<Slot>,
        skins: Named<Skin> = Named::new(),
        /// In the order they run.
        constraints: Vec<Constraint> = Vec::new(),
        events: Named<Event> = Named::new(),
        invariants: Invariants = Invariants::default(),
    }

    /// The stage, which is the working area, and the file's header.
    Header {
        x: Option<f64>,
        y: Option<f64>,
        /// Default: the manifest's crop. Null, with a null height, for no stage.
        width: Option<Nullable<f64>>,
        height: Option<Nullable<f64>>,
        fps: Option<f64>,
        /// Default 100.
        reference_scale as "referenceScale": Option<f64>,
        /// Where the editor finds the parts. Default: the way from the output folder to them.
        images: Option<Name>,
        audio: Option<Nullable<Name>>,
        stage_box as "stageBox": Option<StageBox>,
    }

    /// Asks for a bounding box with the stage's corners, in an otherwise empty slot on the root.
    StageBox {
        slot: Name,
        attachment: Name,
    }

    /// Its transform is local to its parent: y up, degrees counter-clockwise.
    Bone {
        name: Name,
        /// An earlier bone. Only the first bone has none.
        parent: Option<Name>,
        length: f64 = 0.0,
        x: Option<f64>,
        y: Option<f64>,
        rotation: Option<f64>,
        scale_x as "scaleX": f64 = 1.0,
        scale_y as "scaleY": f64 = 1.0,
        shear_x as "shearX": f64 = 0.0,
        shear_y as "shearY": f64 = 0.0,
        inherit: Inherit = Inherit::Normal,
        /// Active only in a skin that lists it.
        skin: bool = false,
        color: Option<Name>,
        icon: Option<Name>,
        from: Option<BoneSource>,
    }

    /// Takes a bone's position, rotation or both from the cut manifest.
    BoneSource {
        /// A key of the manifest's `anchors`.
        anchor: Option<Name>,
        /// The centre of the window of this slot's part.
        slot_window as "slotWindow": Option<Name>,
        /// The `mesh.center` of this slot's part.
        mesh_center as "meshCenter": Option<Name>,
        rotation: Option<RotationSource>,
    }

    /// A place in the draw order that shows one attachment at a time.
    Slot {
        name: Name,
        bone: Name,
        /// The placeholder shown at setup, or null. A filled slot needs it here or in the motion's `setup`.
        attachment: Option<Nullable<Name>>,
        /// rrggbbaa.
        color: Option<Name>,
        /// rrggbb: the dark half of a two-colour tint.
        dark: Option<Name>,
        blend: Blend = Blend::Normal,
    }

    /// A skin's attachments, and the bones and constraints that it switches on.
    LongSkin {
        attachments: SkinSlots = Named::new(),
        bones: Vec<Name> = Vec::new(),
        ik: Vec<Name> = Vec::new(),
        transform: Vec<Name> = Vec::new(),
        path: Vec<Name> = Vec::new(),
        physics: Vec<Name> = Vec::new(),
        slider: Vec<Name> = Vec::new(),
    }

    /// An event, and the values that its keys have unless they state their own.
    Event {
        int: i32 = 0,
        float: f64 = 0.0,
        string: Option<Name>,
        audio: Option<Name>,
        /// Needs `audio`.
        volume: Option<f64>,
        /// Needs `audio`.
        balance: Option<f64>,
    }

    /// What the gate holds the rig to. None of it is emitted.
    Invariants {
        /// The most slots that may hold a mesh. A rig with a generated mesh must state it.
        mesh_slots as "meshSlots": Option<usize>,
        /// The most triangles in one mesh.
        mesh_triangles as "meshTriangles": Option<usize>,
        axis_bone as "axisBone": Option<Name>,
        mass_bone as "massBone": Option<Name>,
        detached: Vec<Detached> = Vec::new(),
        deform_may_fold as "deformMayFold": Vec<MayFold> = Vec::new(),
        consumer_driven_mix as "consumerDrivenMix": Vec<ConsumerDriven> = Vec::new(),
        idle_drives_meshes as "idleDrivesMeshes": Option<Reason>,
        axes: Vec<DeclaredAxis> = Vec::new(),
    }

    /// A bone that must not descend from another.
    Detached {
        bone: Name,
        not_under as "notUnder": Name,
        _why as "why": Option<Name>,
    }

    /// A slot whose mesh a deform may turn inside out.
    MayFold {
        slot: Name,
        why: Name,
    }

    /// An ik or transform constraint that is muted in the data because the game sets its mix.
    ConsumerDriven {
        constraint: Name,
        kind as "type": ConstraintKind,
        why: Name,
    }

    /// Why a rule does not apply.
    Reason {
        why: Name,
    }

    /// Bones whose x axes lie along the line through two bones' origins.
    DeclaredAxis {
        name: Name,
        through: [Name; 2],
        bones: Vec<Name>,
        /// Degrees, above 0 and below 90.
        tolerance: f64,
    }
}

choice! {
    /// What a bone takes from its parent.
    Inherit (loose: true) {
        Normal = "normal",
        OnlyTranslation = "onlyTranslation",
        NoRotationOrReflection = "noRotationOrReflection",
        NoScale = "noScale",
        NoScaleOrReflection = "noScaleOrReflection",
    }
    Blend (loose: true) { Normal = "normal", Additive = "additive", Multiply = "multiply", Screen = "screen" }
    RotationSource (loose: false) { Axis = "axis", Anchor = "anchor" }
}

/// Slot, then placeholder, then attachment.
pub(crate) type SkinSlots = Named<Named<Attachment>>;

/// A skin in either form: the short one is its `attachments` alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skin(pub LongSkin);

impl Read for Skin {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        if node
            .as_object()
            .is_some_and(|skin| LongSkin::KEYS.iter().any(|key| skin.get(key).is_some()))
        {
            return LongSkin::read(node, reader).map(Self);
        }
        Some(Self(LongSkin {
            at: reader.place(node),
            attachments: Named::read(node, reader)?,
            ..LongSkin::default()
        }))
    }

    fn schema(definitions: &mut Definitions) -> Value {
        let mut short = SkinSlots::schema(definitions);
        short["propertyNames"] = json!({"not": {"enum": LongSkin::KEYS}});
        json!({"anyOf": [LongSkin::schema(definitions), short]})
    }
}

impl LongSkin {
    /// The constraints of one kind that it switches on.
    pub fn constraints(&self, kind: ConstraintKind) -> &[Name] {
        match kind {
            ConstraintKind::Ik => &self.ik,
            ConstraintKind::Transform => &self.transform,
            ConstraintKind::Path => &self.path,
            ConstraintKind::Physics => &self.physics,
            ConstraintKind::Slider => &self.slider,
        }
    }
}
