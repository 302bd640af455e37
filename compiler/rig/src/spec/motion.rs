//! `rigc-motion/1`: animations, and the tracks that key bones, slots and constraints.

use serde_json::{Value, json};

use super::{
    DeformTrack, DrawOrderFolder, DrawOrderKey, EventKey, IkTrack, Physics, SequenceTrack,
    TransformTrack, Turn,
};
use crate::read::{Definitions, Name, Named, Node, Nullable, Read, Reader, record};

record! {
    /// The animations of one rig.
    MotionSpec {
        _spec as "spec": Name,
        /// Where an editor finds this schema. Ignored.
        _schema as "$schema": Option<Name>,
        /// The rig spec's `name`, so that the two are not mixed up with another pair.
        archetype: Option<Name>,
        /// A free label.
        cut: Option<Name>,
        _note as "note": Option<Name>,
        /// Bezier handles x1, y1, x2, y2, as fractions of a span's time and change.
        easings: Named<[f64; 4]> = Named::new(),
        /// Lists of bones, slots or physics constraints that one track can key.
        groups: Named<Vec<Name>> = Named::new(),
        /// By slot: its setup pose, where the rig spec leaves that open.
        setup: Named<SlotSetup> = Named::new(),
        /// Physics constraints, which run after the rig's.
        physics: Named<Tuning> = Named::new(),
        animations: Named<Animation> = Named::new(),
        mix: Option<MixHint>,
    }

    /// A slot's setup pose.
    SlotSetup {
        attachment: Option<Nullable<Name>>,
        /// r, g, b, a from 0 to 1.
        color: Option<[f64; 4]>,
    }

    /// A physics constraint.
    Tuning {
        bone: Name,
        x: f64 = 0.0,
        y: f64 = 0.0,
        rotate: f64 = 0.0,
        scale_x as "scaleX": f64 = 0.0,
        shear_x as "shearX": f64 = 0.0,
        inertia: f64 = 0.5,
        strength: f64 = 100.0,
        damping: f64 = 0.85,
        mass: f64 = 1.0,
        wind: f64 = 0.0,
        gravity: f64 = 0.0,
        mix: f64 = 1.0,
        fps: f64 = 60.0,
        limit: f64 = 5000.0,
        _note as "note": Option<Name>,
    }

    /// Crossfade times for a player. Not emitted.
    MixHint {
        default: f64,
        pairs: Vec<MixPair> = Vec::new(),
    }

    /// One animation.
    Animation {
        /// Seconds. The last key must lie within 1/60 s of it, and none past it. With no keys, the setup pose holds that long.
        duration: f64,
        /// A hint for a player. Not emitted.
        looping as "loop": Option<bool>,
        _note as "note": Option<Name>,
        tracks: Vec<Track> = Vec::new(),
        ik: Vec<IkTrack> = Vec::new(),
        transform: Vec<TransformTrack> = Vec::new(),
        deform: Vec<DeformTrack> = Vec::new(),
        sequence: Vec<SequenceTrack> = Vec::new(),
        draw_order as "drawOrder": Vec<DrawOrderKey> = Vec::new(),
        draw_order_folder as "drawOrderFolder": Vec<DrawOrderFolder> = Vec::new(),
        events: Vec<EventKey> = Vec::new(),
    }

    /// Keys for one property of exactly one of `bone`, `slot`, `group`, `physics`, `path` and `slider`.
    Track {
        bone: Option<Name>,
        slot: Option<Name>,
        group: Option<Name>,
        /// `*` keys every constraint for which the property is global.
        physics: Option<Name>,
        path: Option<Name>,
        slider: Option<Name>,
        property: Name,
        /// Seconds added to every key.
        lag: f64 = 0.0,
        /// Seconds added again for each further member of the group.
        stagger: f64 = 0.0,
        keys: Vec<Key> = Vec::new(),
    }

    /// A value at a time, and the way from it to the next key.
    Key {
        /// Seconds, strictly increasing.
        t: f64,
        /// Numbers, a name or null, as the property needs. On a group it may be an object with a value for each member.
        v: Option<KeyValue>,
        derive: Option<Derive>,
        /// One of `easings`, or `stepped`. Default: linear.
        ease: Option<Name>,
        curve: Option<Curve>,
    }

    /// Computes a bone's shift or foreshortening as a head turns.
    Derive {
        kind: Turn,
        degrees: f64,
        /// Distance toward the viewer: one number, or one for each member of the group.
        depth: Depths,
        /// The depth whose shift the parent already applies.
        carried: Option<f64>,
        /// Where the axis of the turn lies in the parent's space.
        about: f64 = 0.0,
    }
}

impl Tuning {
    pub fn to_constraint(&self, name: &Name) -> Physics {
        let Self {
            at,
            x,
            y,
            rotate,
            scale_x,
            shear_x,
            inertia,
            strength,
            damping,
            mass,
            wind,
            gravity,
            ..
        } = *self;
        let name = name.clone();
        let bone = self.bone.clone();
        let Self {
            mix, fps, limit, ..
        } = self;
        let moved = Physics {
            at,
            name,
            bone,
            x,
            y,
            rotate,
            scale_x,
            shear_x,
            ..Physics::default()
        };
        Physics {
            inertia,
            strength,
            damping,
            mass,
            wind,
            gravity,
            mix: *mix,
            fps: *fps,
            limit: *limit,
            ..moved
        }
    }
}

/// From one animation, to another, in so many seconds.
#[derive(Clone, Debug)]
pub(crate) struct MixPair(pub [Name; 2], pub f64);

impl Read for MixPair {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        let Some([from, to, seconds]) = node.as_array().map(|array| &array.elements[..]) else {
            return reader.mismatch(node, "[from, to, seconds]");
        };
        Some(Self(
            [Name::read(from, reader)?, Name::read(to, reader)?],
            f64::read(seconds, reader)?,
        ))
    }

    fn schema(definitions: &mut Definitions) -> Value {
        let items = [
            Name::schema(definitions),
            Name::schema(definitions),
            f64::schema(definitions),
        ];
        json!({"type": "array", "prefixItems": items, "minItems": 3, "maxItems": 3})
    }
}

/// A key's `v`.
#[derive(Clone, Debug, Default)]
pub(crate) enum KeyValue {
    #[default]
    Null,
    Name(Name),
    Numbers(Vec<f64>),
    Members(Named<KeyValue>),
}

impl Read for KeyValue {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::NullKeyword(_) => Some(Self::Null),
            Node::StringLit(_) => Name::read(node, reader).map(Self::Name),
            Node::Array(_) => Vec::read(node, reader).map(Self::Numbers),
            Node::Object(_) => Named::read(node, reader).map(Self::Members),
            _ => reader.mismatch(
                node,
                "an array of numbers such as [1.5], a name, null, or an object by member",
            ),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        let one = json!({"anyOf": [Vec::<f64>::schema(definitions), {"type": ["string", "null"]}]});
        json!({"anyOf": [one, {"type": "object", "additionalProperties": one}]})
    }
}

/// A key's `curve`.
#[derive(Clone, Debug)]
pub(crate) enum Curve {
    Stepped,
    /// For each channel the absolute time and value of two control points.
    Points(Vec<f64>),
}

impl Read for Curve {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::StringLit(word) if word.value == "stepped" => Some(Self::Stepped),
            Node::Array(_) => Vec::read(node, reader).map(Self::Points),
            _ => reader.mismatch(
                node,
                "\"stepped\" or four numbers for each channel; a named easing goes in \"ease\"",
            ),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"anyOf": [{"const": "stepped"}, Vec::<f64>::schema(definitions)]})
    }
}

/// A `derive`'s `depth`.
#[derive(Clone, Debug)]
pub(crate) enum Depths {
    One(f64),
    Members(Named<f64>),
}

impl Default for Depths {
    fn default() -> Self {
        Self::One(1.0)
    }
}

impl Read for Depths {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::Object(_) => Named::read(node, reader).map(Self::Members),
            _ => f64::read(node, reader).map(Self::One),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"anyOf": [f64::schema(definitions), Named::<f64>::schema(definitions)]})
    }
}
