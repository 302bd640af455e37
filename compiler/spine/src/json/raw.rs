//! The document as written: the keys of every version together, with no defaults but zero and no names resolved.

use serde::Deserialize;

use super::scalars::{Easing, Hex, Members, Text, Whole};

/// Declares objects whose keys are all optional and in camel case.
macro_rules! objects {
    ($($name:ident $(<$life:lifetime>)? $what:literal { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = $what)]
        pub struct $name $(<$life>)? {
            $($(#[$note])* pub $field: $type,)*
        }
    )*};
}

type Number = Option<f64>;
type Name<'a> = Option<Text<'a>>;
/// Timelines by name, for each of some named things.
pub type Group<'a, K> = Members<'a, Members<'a, Vec<K>>>;

objects! {
    HeaderOnly<'a> "a skeleton object" {
        #[serde(borrow)] skeleton: VersionOnly<'a>,
    }
    VersionOnly<'a> "a header object" {
        #[serde(borrow)] spine: Name<'a>,
    }
    Document<'a> "a skeleton object" {
        #[serde(borrow)] skeleton: Header<'a>,
        bones: Vec<Bone<'a>>,
        slots: Vec<Slot<'a>>,
        constraints: Vec<Constraint<'a>>,
        ik: Vec<Constraint<'a>>,
        transform: Vec<Constraint<'a>>,
        path: Vec<Constraint<'a>>,
        physics: Vec<Constraint<'a>>,
        skins: Vec<Skin<'a>>,
        events: Members<'a, Event<'a>>,
        animations: Members<'a, Animation<'a>>,
    }
    Header<'a> "a header object" {
        #[serde(borrow)] spine: Name<'a>,
        hash: Name<'a>,
        x: Number,
        y: Number,
        width: Number,
        height: Number,
        reference_scale: Number,
        fps: Number,
        images: Name<'a>,
        audio: Name<'a>,
    }
    Bone<'a> "a bone object" {
        #[serde(borrow)] name: Name<'a>,
        parent: Name<'a>,
        length: f64,
        x: f64,
        y: f64,
        rotation: f64,
        scale_x: Number,
        scale_y: Number,
        shear_x: f64,
        shear_y: f64,
        inherit: Name<'a>,
        transform: Name<'a>,
        skin: bool,
        color: Option<Hex>,
        icon: Name<'a>,
        visible: Option<bool>,
    }
    Slot<'a> "a slot object" {
        #[serde(borrow)] name: Name<'a>,
        bone: Name<'a>,
        color: Option<Hex>,
        dark: Option<Hex>,
        attachment: Name<'a>,
        blend: Name<'a>,
        visible: Option<bool>,
    }
    Event<'a> "an event object" {
        time: f64,
        #[serde(borrow)] name: Name<'a>,
        int: Option<Whole<i64>>,
        float: Number,
        string: Name<'a>,
        audio: Name<'a>,
        volume: Number,
        balance: Number,
    }
    Constraint<'a> "a constraint object" {
        #[serde(borrow)] name: Name<'a>,
        #[serde(rename = "type")] kind: Name<'a>,
        order: Whole<i64>,
        skin: bool,
        bones: Vec<Text<'a>>,
        bone: Name<'a>,
        target: Name<'a>,
        source: Name<'a>,
        slot: Name<'a>,
        animation: Name<'a>,
        mix: Number,
        softness: f64,
        bend_positive: Option<bool>,
        compress: bool,
        stretch: bool,
        uniform: bool,
        local: bool,
        local_source: bool,
        local_target: bool,
        relative: bool,
        additive: bool,
        clamp: bool,
        properties: Members<'a, Mapping<'a>>,
        rotation: f64,
        rotate: f64,
        x: f64,
        y: f64,
        scale_x: f64,
        scale_y: Option<NumberOrName>,
        shear_x: f64,
        shear_y: f64,
        mix_rotate: Number,
        mix_x: Number,
        mix_y: Number,
        mix_scale_x: Number,
        mix_scale_y: Number,
        mix_shear_y: Number,
        rotate_mix: Number,
        translate_mix: Number,
        scale_mix: Number,
        shear_mix: Number,
        position_mode: Name<'a>,
        spacing_mode: Name<'a>,
        rotate_mode: Name<'a>,
        position: f64,
        spacing: f64,
        limit: Number,
        fps: Number,
        inertia: Number,
        strength: Number,
        damping: Number,
        mass: Number,
        wind: f64,
        gravity: f64,
        inertia_global: bool,
        strength_global: bool,
        damping_global: bool,
        mass_global: bool,
        wind_global: bool,
        gravity_global: bool,
        mix_global: bool,
        #[serde(rename = "loop")] looping: bool,
        time: f64,
        property: Name<'a>,
        from: f64,
        to: f64,
        scale: Number,
        max: f64,
    }
    Mapping<'a> "a source property object" {
        offset: f64,
        #[serde(borrow)] to: Members<'a, MappingTarget>,
    }
    MappingTarget "a target property object" {
        offset: f64,
        max: Number,
        scale: Number,
    }
    Skin<'a> "a skin object" {
        #[serde(borrow)] name: Name<'a>,
        bones: Vec<Text<'a>>,
        ik: Vec<Text<'a>>,
        transform: Vec<Text<'a>>,
        path: Vec<Text<'a>>,
        physics: Vec<Text<'a>>,
        slider: Vec<Text<'a>>,
        color: Option<Hex>,
        attachments: Members<'a, Members<'a, Box<Attachment<'a>>>>,
    }
    Attachment<'a> "an attachment object" {
        #[serde(borrow)] name: Name<'a>,
        #[serde(rename = "type")] kind: Name<'a>,
        path: Name<'a>,
        color: Option<Hex>,
        sequence: Option<Sequence>,
        x: f64,
        y: f64,
        rotation: f64,
        scale_x: Number,
        scale_y: Number,
        width: Number,
        height: Number,
        uvs: Option<Vec<f64>>,
        vertices: Option<Vec<f64>>,
        triangles: Option<Vec<Whole<u32>>>,
        hull: Whole<usize>,
        edges: Vec<Whole<u32>>,
        source: Name<'a>,
        parent: Name<'a>,
        slot: Name<'a>,
        skin: Name<'a>,
        timelines: Option<bool>,
        deform: Option<bool>,
        vertex_count: Option<Whole<usize>>,
        lengths: Vec<f64>,
        closed: bool,
        constant_speed: Option<bool>,
        end: Name<'a>,
        convex: bool,
        inverse: bool,
    }
    Sequence "a sequence object" {
        count: Whole<usize>,
        start: Option<Whole<i64>>,
        digits: Whole<usize>,
        setup: Whole<usize>,
    }
    Animation<'a> "an animation object" {
        #[serde(borrow)] slots: Group<'a, SlotKey<'a>>,
        bones: Group<'a, BoneKey<'a>>,
        ik: Members<'a, Vec<ConstraintKey>>,
        transform: Members<'a, Vec<ConstraintKey>>,
        path: Group<'a, ConstraintKey>,
        physics: Group<'a, ConstraintKey>,
        slider: Group<'a, ConstraintKey>,
        attachments: Members<'a, Members<'a, Group<'a, AttachmentKey<'a>>>>,
        deform: Members<'a, Group<'a, AttachmentKey<'a>>>,
        draw_order: Vec<OrderKey<'a>>,
        #[serde(rename = "draworder")] lower_case_draw_order: Vec<OrderKey<'a>>,
        draw_order_folder: Vec<Folder<'a>>,
        events: Vec<Event<'a>>,
        color: Option<Hex>,
    }
    Folder<'a> "a folder object" {
        #[serde(borrow)] slots: Vec<Text<'a>>,
        keys: Vec<OrderKey<'a>>,
    }
    OrderKey<'a> "a key object" {
        time: f64,
        #[serde(borrow)] offsets: Option<Vec<SlotOffset<'a>>>,
    }
    SlotOffset<'a> "an object with a slot and an offset" {
        #[serde(borrow)] slot: Name<'a>,
        offset: Option<Whole<isize>>,
    }
}

/// What every key with a curve has.
pub trait Curved {
    fn time(&self) -> f64;
    fn easing(&self) -> &Easing;
    /// 3.8's `c2`, `c3` and `c4`.
    fn unit_handles(&self) -> [f64; 3];
}

macro_rules! curved_keys {
    ($($name:ident $(<$life:lifetime>)? { $($fields:tt)* })*) => {$(
        objects! {
            $name $(<$life>)? "a key object" { time: f64, curve: Easing, c2: f64, c3: Number, c4: Number, $($fields)* }
        }

        impl $(<$life>)? Curved for $name $(<$life>)? {
            fn time(&self) -> f64 {
                self.time
            }

            fn easing(&self) -> &Easing {
                &self.curve
            }

            fn unit_handles(&self) -> [f64; 3] {
                [self.c2, self.c3.unwrap_or(1.0), self.c4.unwrap_or(1.0)]
            }
        }
    )*};
}

curved_keys! {
    SlotKey<'a> {
        #[serde(borrow)] name: Name<'a>,
        value: f64,
        color: Option<Hex>,
        light: Option<Hex>,
        dark: Option<Hex>,
    }
    BoneKey<'a> {
        value: Number,
        angle: Number,
        x: Number,
        y: Number,
        #[serde(borrow)] inherit: Name<'a>,
    }
    ConstraintKey {
        value: Number,
        position: f64,
        spacing: f64,
        mix: Number,
        softness: f64,
        bend_positive: Option<bool>,
        compress: bool,
        stretch: bool,
        mix_rotate: Number,
        mix_x: Number,
        mix_y: Number,
        mix_scale_x: Number,
        mix_scale_y: Number,
        mix_shear_y: Number,
        rotate_mix: Number,
        translate_mix: Number,
        scale_mix: Number,
        shear_mix: Number,
    }
    AttachmentKey<'a> {
        offset: Whole<usize>,
        vertices: Option<Vec<f64>>,
        #[serde(borrow)] mode: Name<'a>,
        index: Whole<usize>,
        delay: Number,
    }
}

/// `scaleY` is an offset in a transform constraint, and a mode in the others.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or the name of a mode")]
pub enum NumberOrName {
    Number(f64),
    Name(String),
}

/// The mixes of a transform or path constraint, by `Property`, as a constraint or a key writes them.
pub struct Mixes {
    pub separate: [Number; 6],
    /// 3.8 has one mix for both axes.
    pub paired: [Number; 6],
}

macro_rules! with_mixes {
    ($($type:ty),*) => {$(
        impl $type {
            pub fn mixes(&self) -> Mixes {
                let translate = self.translate_mix;
                let scale = self.scale_mix;
                let scale_x = self.mix_scale_x;
                let scale_y = self.mix_scale_y;
                Mixes {
                    separate: [self.mix_rotate, self.mix_x, self.mix_y, scale_x, scale_y, self.mix_shear_y],
                    paired: [self.rotate_mix, translate, translate, scale, scale, self.shear_mix],
                }
            }
        }
    )*};
}

with_mixes!(Constraint<'_>, ConstraintKey);
