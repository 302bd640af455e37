//! The small shapes that a spec's values take. Each is checked as it is read, so that a refusal has a line and column.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use glam::DVec3;
use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::joints::{Joints, NAMES, SWING_ONLY, Side, is_knuckle};
use crate::offsets::{Offset, Offsets};

/// A number from `LOW` to `HIGH` thousandths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Within<const LOW: i64, const HIGH: i64>(pub f64);

pub type Share = Within<0, 1_000>;
pub type Degrees = Within<-720_000, 720_000>;
pub type Metres = Within<-100_000, 100_000>;
pub type Factor = Within<10, 100_000>;
pub type Amount = Within<0, 1_000_000>;
pub type Frame = Within<0, 18_000_000>;
pub type Lag = Within<-18_000_000, 18_000_000>;

impl<'de, const LOW: i64, const HIGH: i64> Deserialize<'de> for Within<LOW, HIGH> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(deserializer)?;
        let low = LOW as f64 / 1000.0;
        let high = HIGH as f64 / 1000.0;
        if (low..=high).contains(&value) {
            Ok(Self(value))
        } else {
            Err(D::Error::custom(format!(
                "it is {value}; it must be from {low} to {high}"
            )))
        }
    }
}

impl<const LOW: i64, const HIGH: i64> JsonSchema for Within<LOW, HIGH> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Within_{LOW}_{HIGH}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": LOW as f64 / 1000.0, "maximum": HIGH as f64 / 1000.0})
    }
}

/// A value with several forms, told apart by its JSON type so that an error inside one keeps its place.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(untagged, inline)]
pub enum Form<Word, Object, List = Never> {
    Switch(bool),
    Word(Word),
    Object(Object),
    List(List),
}

/// A form that a value does not have.
#[derive(Clone, Debug, JsonSchema)]
pub enum Never {}

impl<'de> Deserialize<'de> for Never {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let found = serde_json::Value::deserialize(deserializer)?;
        let kind = if found.is_array() {
            "a list"
        } else if found.is_object() {
            "an object"
        } else {
            "a string"
        };
        Err(D::Error::custom(format!("it may not be {kind}")))
    }
}

impl<'de, W: Deserialize<'de>, O: Deserialize<'de>, L: Deserialize<'de>> Deserialize<'de>
    for Form<W, O, L>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByType<W, O, L>(PhantomData<(W, O, L)>);
        impl<'de, W: Deserialize<'de>, O: Deserialize<'de>, L: Deserialize<'de>> Visitor<'de>
            for ByType<W, O, L>
        {
            type Value = Form<W, O, L>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name, an object or a list")
            }

            fn visit_bool<E: Error>(self, on: bool) -> Result<Self::Value, E> {
                Ok(Form::Switch(on))
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<Self::Value, E> {
                W::deserialize(word.into_deserializer()).map(Form::Word)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                O::deserialize(MapAccessDeserializer::new(map)).map(Form::Object)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                L::deserialize(SeqAccessDeserializer::new(list)).map(Form::List)
            }
        }
        deserializer.deserialize_any(ByType(PhantomData))
    }
}

impl<W, O: Clone + Default, L> Form<W, O, L> {
    /// The settings of a pass that `true` turns on with its defaults.
    pub fn settings(&self) -> Option<O> {
        match self {
            Self::Switch(true) => Some(O::default()),
            Self::Object(settings) => Some(settings.clone()),
            _ => None,
        }
    }
}

/// The name of a bone or of a group of bones. One that the spec moves (`MOVED`) may not be a mask-only name.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Bone<const MOVED: bool>(#[schemars(with = "String")] pub Joints);

impl<const MOVED: bool> TryFrom<String> for Bone<MOVED> {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if MOVED {
            Joints::moved(&name)
        } else {
            Joints::masked(&name)
        }
        .map(Self)
    }
}

pub type Bones<const MOVED: bool> = Form<Bone<MOVED>, Never, Vec<Bone<MOVED>>>;

impl<const MOVED: bool> Bones<MOVED> {
    pub fn joints(&self) -> Joints {
        match self {
            Self::Switch(true) => Joints::ALL,
            Self::Word(bone) => bone.0,
            Self::List(bones) => bones
                .iter()
                .fold(Joints::default(), |all, bone| all.union(bone.0)),
            _ => Joints::default(),
        }
    }
}

/// Frames by which bones or groups trail their keys; a negative number leads. A bone's own entry beats its group's.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(try_from = "IndexMap<String, Lag>")]
pub struct Drag(#[schemars(with = "IndexMap<String, Lag>")] pub Vec<(Joints, f64)>);

impl TryFrom<IndexMap<String, Lag>> for Drag {
    type Error = String;

    fn try_from(lags: IndexMap<String, Lag>) -> Result<Self, String> {
        let named = |(name, lag): (String, Lag)| match name.as_str() {
            "pelvisPos" => Joints::moved("pelvis").map(|joints| (joints, lag.0)),
            _ => Joints::moved(&name).map(|joints| (joints, lag.0)),
        };
        let mut lags = lags.into_iter().map(named).collect::<Result<Vec<_>, _>>()?;
        lags.sort_by_key(|lag| std::cmp::Reverse(lag.0.count()));
        Ok(Self(lags))
    }
}

/// Degrees to move a bone by, in the character's directions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Words {
    /// Swings the tip toward the front.
    fwd: Option<Degrees>,
    /// Swings the tip toward the sky.
    up: Option<Degrees>,
    /// Swings the tip toward the character's left.
    left: Option<Degrees>,
    /// Swings the tip away from the midline.
    out: Option<Degrees>,
    /// Turns to the left, about the vertical.
    yaw: Option<Degrees>,
    /// Tilts the top to the left, about the forward axis.
    lean: Option<Degrees>,
    /// Flexes an elbow, a knee or the toes.
    bend: Option<Degrees>,
    /// Rolls about the bone's own length.
    twist: Option<Degrees>,
    /// Points the tip along (left, up, forward).
    aim: Option<[Metres; 3]>,
    /// The share of the way to `aim`; 1 if left out.
    aim_w: Option<Share>,
}

/// Metres to move the pelvis by: x left, y up, z forward.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Shift {
    x: Option<Metres>,
    y: Option<Metres>,
    z: Option<Metres>,
}

impl Words {
    fn offset(self, name: &str, joints: Joints) -> Result<Offset, String> {
        let degrees = |word: Option<Degrees>| word.unwrap_or_default().0;
        let swings_only = joints
            .iter()
            .find(|&joint| SWING_ONLY.contains(&joint) || is_knuckle(joint));
        if let Some(joint) = swings_only.filter(|_| degrees(self.twist) != 0.0) {
            let [here, next, after] = [0, 1, 2].map(|step| NAMES[joint + step]);
            let instead = if is_knuckle(joint) {
                "use hands to shape the fingers".into()
            } else {
                format!("put the twist on {next} or {after}")
            };
            return Err(format!(
                "twist is not allowed on {here}, which only swings; {instead}"
            ));
        }
        if degrees(self.out) != 0.0 && joints.iter().all(|joint| Side::of(joint).is_none()) {
            return Err(format!(
                "{name} lies on the midline, so it has no \"out\"; use left or lean"
            ));
        }
        let aim = match self
            .aim
            .map(|aim| DVec3::from(aim.map(|part| part.0)).try_normalize())
        {
            Some(None) => {
                return Err(format!(
                    "the aim of {name} is [0, 0, 0]; it must be a direction"
                ));
            }
            None if self.aim_w.is_some() => return Err(format!("{name} has aimW without aim")),
            direction => direction
                .flatten()
                .map(|direction| (direction, self.aim_w.map_or(1.0, |share| share.0))),
        };
        let swings = [self.fwd, self.up, self.left, self.out].map(degrees);
        Ok(Offset {
            aim,
            swings,
            turns: [self.yaw, self.lean, self.bend, self.twist].map(degrees),
        })
    }
}

impl<'de> Deserialize<'de> for Offsets {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByBone;
        impl<'de> Visitor<'de> for ByBone {
            type Value = Offsets;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of offsets by bone")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Offsets, A::Error> {
                let mut offsets = Offsets::default();
                while let Some(name) = map.next_key::<String>()? {
                    if name == "pelvisPos" {
                        let Shift { x, y, z } = map.next_value()?;
                        offsets.pelvis =
                            DVec3::from([x, y, z].map(|metres| metres.unwrap_or_default().0));
                    } else {
                        let joints = Joints::moved(&name).map_err(A::Error::custom)?;
                        offsets.add(
                            joints,
                            &map.next_value::<Words>()?
                                .offset(&name, joints)
                                .map_err(A::Error::custom)?,
                        );
                    }
                }
                Ok(offsets)
            }
        }
        deserializer.deserialize_map(ByBone)
    }
}

impl JsonSchema for Offsets {
    fn schema_name() -> Cow<'static, str> {
        "Offsets".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Offsets by bone or group.",
            "type": "object",
            "properties": {"pelvisPos": generator.subschema_for::<Shift>()},
            "additionalProperties": generator.subschema_for::<Words>(),
        })
    }
}
