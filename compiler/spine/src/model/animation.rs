//! Animations and their timelines.

use super::*;

/// A named set of timelines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// Unique among animations.
    pub name: String,
    /// In the order they apply. Each has at least one key.
    pub timelines: Vec<Timeline>,
    /// Its colour in the editor.
    pub color: Option<Color>,
}

impl Animation {
    /// The latest last key, rounded to an `f32` as key times are when posing.
    pub fn duration(&self) -> f64 {
        let last = |timeline: &Timeline| {
            timeline
                .key_count()
                .checked_sub(1)
                .map_or(0.0, |key| timeline.time(key))
        };
        f64::from(self.timelines.iter().map(last).fold(0.0, f64::max) as f32)
    }
}

/// Keys whose numbers are interpolated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// Numbers in a key.
    pub channels: usize,
    /// Each key's time.
    pub times: Vec<f64>,
    /// Each key's numbers in turn.
    pub values: Vec<f64>,
    /// For each key, the way to the next. The last is always linear.
    pub spans: Vec<Span>,
    /// The control points of Bezier spans, each `[t1, v1, t2, v2]` in the keys' own units. Those of 3.8, which the file
    /// gives as fractions of the span, are converted.
    pub handles: Vec<[f64; 4]>,
}

/// The way from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Span {
    /// A straight line.
    #[default]
    Linear,
    /// The key's values hold.
    Stepped,
    /// One cubic for each channel, starting at this index of [`Curve::handles`].
    Bezier(usize),
}

impl Curve {
    /// One key's numbers.
    pub fn key(&self, key: usize) -> &[f64] {
        &self.values[key * self.channels..][..self.channels]
    }

    /// The control points of the span that starts at a key, one set for each channel, if it is a Bezier.
    pub fn bezier(&self, key: usize) -> Option<&[[f64; 4]]> {
        let Span::Bezier(first) = *self.spans.get(key)? else {
            return None;
        };
        self.handles.get(first..)?.get(..self.channels)
    }
}

/// A key that takes effect at its time, with no interpolation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key<T> {
    /// Seconds.
    pub time: f64,
    /// What it sets.
    pub value: T,
}

/// Offsets from an attachment's setup geometry. The whole vector has [`Vertices::deform_len`] numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deform {
    /// Where `values` start in the whole vector, which is zero elsewhere. It may be odd.
    pub offset: usize,
    /// x and y offsets in turn.
    pub values: Vec<f64>,
}

/// How a sequence plays from a key onwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SequenceKey {
    /// How it steps.
    pub mode: SequenceMode,
    /// The frame at the key's time.
    pub index: usize,
    /// Seconds a frame.
    pub delay: f64,
}

/// One slot's move away from its setup place. Slots that a key does not move fill the free places in setup order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The setup place: a slot's index, or its position in the folder's list. It rises within a key.
    pub from: usize,
    /// Places towards the front.
    pub offset: isize,
}

/// An event with its values, the event's own where the key gives none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventKey {
    /// Which event.
    pub event: EventId,
    /// What it carries.
    pub payload: Payload,
}

/// The keys of one property, or of a few that change together.
#[derive(Clone, Debug, PartialEq)]
pub enum Timeline {
    /// Which placeholder a slot shows.
    Attachment {
        /// The slot keyed.
        slot: SlotId,
        /// `None` empties it.
        keys: Vec<Key<Option<String>>>,
    },
    /// A slot's colours.
    Color {
        /// The slot keyed.
        slot: SlotId,
        /// Which of its channels.
        channels: ColorChannels,
        /// Values from 0 to 1.
        curve: Curve,
    },
    /// A bone's local pose.
    Bone {
        /// The bone keyed.
        bone: BoneId,
        /// Which of its channels.
        channels: BoneChannels,
        /// Factors of the setup scale, and offsets from the rest. 3.8 turns the short way between keys, so its
        /// rotations are given whole turns to that effect.
        curve: Curve,
    },
    /// A bone's inherit mode.
    Inherit {
        /// The bone keyed.
        bone: BoneId,
        /// The modes.
        keys: Vec<Key<Inherit>>,
    },
    /// An IK constraint.
    Ik {
        /// The constraint keyed.
        constraint: ConstraintId,
        /// Mix and softness.
        curve: Curve,
        /// One for each key.
        flags: Vec<IkFlags>,
    },
    /// A transform constraint's mixes.
    Transform {
        /// The constraint keyed.
        constraint: ConstraintId,
        /// Six channels, by [`Property`].
        curve: Curve,
    },
    /// A path constraint.
    Path {
        /// The constraint keyed.
        constraint: ConstraintId,
        /// Which of its values.
        channels: PathChannels,
        /// The values.
        curve: Curve,
    },
    /// One value of a physics constraint.
    Physics {
        /// `None` is every constraint that marks the value as global.
        constraint: Option<ConstraintId>,
        /// Which value.
        value: PhysicsValue,
        /// One channel.
        curve: Curve,
    },
    /// Times at which springs are put to rest.
    PhysicsReset {
        /// `None` is every physics constraint.
        constraint: Option<ConstraintId>,
        /// The times.
        keys: Vec<Key<()>>,
    },
    /// One value of a slider.
    Slider {
        /// The constraint keyed.
        constraint: ConstraintId,
        /// Which value.
        value: SliderValue,
        /// One channel.
        curve: Curve,
    },
    /// An attachment's vertices.
    Deform {
        /// The attachment keyed.
        attachment: AttachmentId,
        /// One channel of zeros: each span, and its handles, run from 0 at its key to 1 at the next.
        curve: Curve,
        /// One for each key.
        deforms: Vec<Deform>,
    },
    /// An attachment's frame.
    Sequence {
        /// The attachment keyed.
        attachment: AttachmentId,
        /// How it plays.
        keys: Vec<Key<SequenceKey>>,
    },
    /// The draw order.
    DrawOrder {
        /// The slots that are reordered among themselves, or `None` for all of them.
        folder: Option<Vec<SlotId>>,
        /// Each a change from the setup order, not from the key before.
        keys: Vec<Key<Vec<Move>>>,
    },
    /// Events.
    Events {
        /// In firing order.
        keys: Vec<Key<EventKey>>,
    },
}

/// Evaluates one expression on a timeline's `Key` list, whatever its type, or the other on its curve.
macro_rules! on_keys {
    ($timeline:expr, $keys:ident => $discrete:expr, $curve:ident => $curved:expr) => {
        match $timeline {
            Timeline::Attachment { keys: $keys, .. } => $discrete,
            Timeline::Inherit { keys: $keys, .. } => $discrete,
            Timeline::PhysicsReset { keys: $keys, .. } => $discrete,
            Timeline::Sequence { keys: $keys, .. } => $discrete,
            Timeline::DrawOrder { keys: $keys, .. } => $discrete,
            Timeline::Events { keys: $keys } => $discrete,
            Timeline::Color { curve: $curve, .. }
            | Timeline::Bone { curve: $curve, .. }
            | Timeline::Ik { curve: $curve, .. }
            | Timeline::Transform { curve: $curve, .. }
            | Timeline::Path { curve: $curve, .. }
            | Timeline::Physics { curve: $curve, .. }
            | Timeline::Slider { curve: $curve, .. }
            | Timeline::Deform { curve: $curve, .. } => $curved,
        }
    };
}

impl Timeline {
    /// Multiplies every time by a positive factor.
    pub fn stretch(&mut self, factor: f64) {
        if let Self::Sequence { keys, .. } = self {
            keys.iter_mut().for_each(|key| key.value.delay *= factor);
        }
        on_keys!(self, keys => keys.iter_mut().for_each(|key| key.time *= factor), curve => {
            let handles = curve.handles.as_flattened_mut().iter_mut().step_by(2);
            curve.times.iter_mut().chain(handles).for_each(|time| *time *= factor);
        })
    }

    /// Drops the keys that come after a time.
    pub fn truncate(&mut self, end: f64) {
        let kept = self.times().take_while(|&time| time <= end).count();
        match self {
            Self::Ik { flags, .. } => flags.truncate(kept),
            Self::Deform { deforms, .. } => deforms.truncate(kept),
            _ => {}
        }
        on_keys!(self, keys => keys.truncate(kept), curve => {
            curve.times.truncate(kept);
            curve.values.truncate(kept * curve.channels);
            curve.spans.truncate(kept);
        })
    }

    /// Its curve, if its keys are interpolated.
    pub fn curve(&self) -> Option<&Curve> {
        on_keys!(self, _keys => None, curve => Some(curve))
    }

    /// How many keys it has.
    pub fn key_count(&self) -> usize {
        on_keys!(self, keys => keys.len(), curve => curve.times.len())
    }

    /// One key's time.
    pub fn time(&self, key: usize) -> f64 {
        on_keys!(self, keys => keys[key].time, curve => curve.times[key])
    }

    /// Every key's time.
    pub fn times(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.key_count()).map(|key| self.time(key))
    }

    /// Its name in 4.3 JSON, such as `rotate`, `rgba` or `drawOrder`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Attachment { .. } => "attachment",
            Self::Color { channels, .. } => channels.name(),
            Self::Bone { channels, .. } => channels.name(),
            Self::Inherit { .. } => "inherit",
            Self::Ik { .. } => "ik",
            Self::Transform { .. } => "transform",
            Self::Path { channels, .. } => channels.name(),
            Self::Physics { value, .. } => value.name(),
            Self::PhysicsReset { .. } => "reset",
            Self::Slider { value, .. } => value.name(),
            Self::Deform { .. } => "deform",
            Self::Sequence { .. } => "sequence",
            Self::DrawOrder { folder: None, .. } => "drawOrder",
            Self::DrawOrder { .. } => "drawOrderFolder",
            Self::Events { .. } => "events",
        }
    }
}
