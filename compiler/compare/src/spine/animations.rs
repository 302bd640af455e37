//! Describes animations.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use rigfarm_spine::{
    self as spine, Animation, BoneChannels, ColorChannels, ConstraintId, EventKey, Format, Named,
    Timeline, Version,
};

use super::constraints::ik_flags;
use super::{Describer, Rounding};
use crate::description::{Clip, Datum, Item};
use crate::number::Gauge;
use crate::track::Track;
use crate::{Kind, Nature, Object};

/// The items that an animation keys, in the order first met.
#[derive(Default)]
struct Keyed(IndexMap<Rc<Object>, Item>);

impl Keyed {
    /// A name that the object already has gains a `~`.
    fn add(&mut self, blank: Item, name: &str, nature: Nature, datum: Datum) {
        let item = self.0.entry(Rc::clone(&blank.object)).or_insert(blank);
        let earlier = item
            .properties
            .iter()
            .filter(|one| one.name.split('~').next() == Some(name));
        let name = match earlier.count() {
            0 => name.to_owned(),
            count => format!("{name}~{}", count + 1),
        };
        item.add(name, nature, datum);
    }
}

impl Describer<'_> {
    pub(super) fn animation(&self, animation: &Animation) -> Clip {
        let Animation {
            name,
            timelines,
            color: _,
        } = animation;
        let mut own = Item::new(Object::new(Kind::Animation, name));
        own.numbers(
            "duration",
            Nature::Unseen,
            Gauge::within(self.rounding.time).of(&[animation.duration()]),
        );
        let mut keyed = Keyed::default();
        for timeline in timelines {
            self.timeline(&mut keyed, timeline);
        }
        self.add_overrides(&mut keyed, timelines);
        Clip {
            own,
            keyed: keyed.0.into_values().collect(),
        }
    }

    fn timeline(&self, keyed: &mut Keyed, timeline: &Timeline) {
        let Rounding { length, factor, .. } = self.rounding;
        let switched = Nature::Structure;
        let steered = |id: &ConstraintId| Nature::Movement.if_drawn(self.usage.constraints[*id]);
        let (nature, track) = match timeline {
            Timeline::Attachment { slot: _, keys } => (
                switched,
                self.states(keys, |name| Datum::Exact(name.as_deref().into())),
            ),
            Timeline::Color {
                slot,
                channels,
                curve,
            } => (
                Nature::Colour.if_drawn(self.usage.slots[*slot]),
                self.colors(*slot, *channels, curve),
            ),
            Timeline::Bone {
                bone,
                channels,
                curve,
            } => (
                Nature::Movement.if_drawn(self.usage.bones[*bone]),
                self.bone_track(*channels, curve),
            ),
            Timeline::Inherit { bone: _, keys } => (
                switched,
                self.states(keys, |mode| Datum::Exact(mode.name().into())),
            ),
            Timeline::Ik {
                constraint,
                curve,
                flags,
            } => {
                let bones = self.data.constraints[*constraint].kind.bones();
                let mut track = self.curve(curve, length);
                for (key, &flags) in track.keys.iter_mut().zip(flags) {
                    key.state = Some(Box::new(Datum::Record(ik_flags(flags, bones))));
                }
                (steered(constraint), track)
            }
            Timeline::Transform { constraint, curve } => {
                let curve = self.mixes_read(*constraint, curve);
                self.add_shear_fault(keyed, timeline, &curve);
                (steered(constraint), self.curve(&curve, factor))
            }
            Timeline::Path {
                constraint,
                channels: _,
                curve,
            } => (steered(constraint), self.curve(curve, factor)),
            Timeline::Physics {
                constraint,
                value,
                curve,
            } => (
                constraint.as_ref().map_or(Nature::Movement, steered),
                self.curve(curve, self.physics_gauge(*value)),
            ),
            Timeline::PhysicsReset {
                constraint: _,
                keys,
            } => (
                switched,
                self.states(keys, |()| Datum::Exact("reset".into())),
            ),
            Timeline::Slider {
                constraint: _,
                value: _,
                curve,
            } => (switched, self.curve(curve, factor)),
            Timeline::Deform {
                attachment,
                curve,
                deforms,
            } => {
                let width = self.data.attachments[*attachment]
                    .vertices()
                    .map_or(0, spine::Vertices::deform_len);
                (
                    Nature::Movement.if_drawn(self.usage.attachments[*attachment]),
                    self.deforms(curve, deforms, width),
                )
            }
            Timeline::Sequence {
                attachment: _,
                keys,
            } => (switched, self.states(keys, |key| self.sequence_key(key))),
            Timeline::DrawOrder { folder, keys } => (
                switched,
                self.states(keys, |moves| self.draw_order(folder.as_deref(), moves)),
            ),
            Timeline::Events { keys } => return self.add_events(keyed, keys),
        };
        keyed.add(
            self.target(timeline),
            timeline.name(),
            nature,
            Datum::Track(track),
        );
        if let Timeline::DrawOrder {
            folder: Some(folder),
            keys: _,
        } = timeline
        {
            let slots = folder
                .iter()
                .map(|&slot| Rc::clone(&self.slots[slot]))
                .collect();
            keyed.add(
                self.target(timeline),
                "folder",
                switched,
                Datum::Links(slots),
            );
        }
    }

    /// The item, with no properties, of what a timeline keys.
    fn target(&self, timeline: &Timeline) -> Item {
        match timeline {
            Timeline::Attachment { slot, .. } | Timeline::Color { slot, .. } => {
                self.slot_item(*slot)
            }
            Timeline::Bone { bone, .. } | Timeline::Inherit { bone, .. } => self.bone_item(*bone),
            Timeline::Ik { constraint, .. }
            | Timeline::Transform { constraint, .. }
            | Timeline::Path { constraint, .. }
            | Timeline::Slider { constraint, .. }
            | Timeline::Physics {
                constraint: Some(constraint),
                ..
            }
            | Timeline::PhysicsReset {
                constraint: Some(constraint),
                ..
            } => self.constraint_item(constraint.0),
            Timeline::Deform { attachment, .. } | Timeline::Sequence { attachment, .. } => {
                self.attachment_item(attachment.0)
            }
            Timeline::Physics {
                constraint: None, ..
            }
            | Timeline::PhysicsReset {
                constraint: None, ..
            }
            | Timeline::DrawOrder { .. }
            | Timeline::Events { .. } => Item::new(Object::rig()),
        }
    }

    /// Each event has a track of its own. Those that fire together also have an order.
    fn add_events(&self, keyed: &mut Keyed, keys: &[spine::Key<EventKey>]) {
        let mut by_event = BTreeMap::<_, Vec<_>>::new();
        for spine::Key {
            time,
            value: EventKey { event, payload },
        } in keys
        {
            let carried = Datum::Record(self.payload(payload, &self.data.events[*event]));
            by_event.entry(*event).or_default().push((*time, carried));
        }
        for (event, states) in by_event {
            let track = Track::of_states(states, self.rounding.time);
            keyed.add(
                Item::new(Rc::clone(&self.events[event])),
                "event",
                Nature::Unseen,
                Datum::Track(track),
            );
        }
        let order = |keys: &[spine::Key<EventKey>]| {
            let events = keys
                .iter()
                .map(|key| Rc::clone(&self.events[key.value.event]));
            (keys[0].time, Datum::Links(events.collect()))
        };
        let together = keys
            .chunk_by(|a, b| a.time == b.time)
            .filter(|keys| keys.len() > 1);
        let track = Track::of_states(together.map(order), self.rounding.time);
        if !track.keys.is_empty() {
            keyed.add(
                Item::new(Object::rig()),
                "eventOrder",
                Nature::Unseen,
                Datum::Track(track),
            );
        }
    }

    /// The order of timelines shows only where a later one writes over an earlier.
    fn add_overrides(&self, keyed: &mut Keyed, timelines: &[Timeline]) {
        for (at, earlier) in timelines.iter().enumerate() {
            // A bone's or slot's timelines lie together.
            let is_physics = matches!(earlier, Timeline::Physics { .. });
            let reach = if is_physics {
                timelines.len()
            } else {
                BoneChannels::ALL.len() + 1
            };
            for later in timelines[at + 1..]
                .iter()
                .take(reach)
                .filter(|later| overlaps(earlier, later))
            {
                let name = format!("{} overrides", later.name());
                keyed.add(
                    self.target(later),
                    &name,
                    Nature::Structure,
                    Datum::Exact(earlier.name().into()),
                );
            }
        }
    }

    /// Runtimes 4.0 to 4.2 hold a JSON timeline's first `mixShearY` throughout, and play a binary one's keys.
    fn add_shear_fault(&self, keyed: &mut Keyed, timeline: &Timeline, curve: &spine::Curve) {
        let shear = |key: usize| curve.key(key).last();
        let varies = (1..curve.times.len()).any(|key| shear(key) != shear(0));
        if varies && (Version::V4_0..=Version::V4_2).contains(&self.data.version) {
            let plays = Datum::Exact((self.data.format == Format::Binary).into());
            keyed.add(
                self.target(timeline),
                "mixShearY plays",
                Nature::Structure,
                plays,
            );
        }
    }
}

/// Whether two timelines of different sorts write one value.
fn overlaps(one: &Timeline, other: &Timeline) -> bool {
    match (one, other) {
        // Such as `translate` and `translatex`.
        (
            Timeline::Bone { bone, channels, .. },
            Timeline::Bone {
                bone: other_bone,
                channels: others,
                ..
            },
        ) => {
            let [name, other_name] = [channels.name(), others.name()];
            bone == other_bone && (name.starts_with(other_name) || other_name.starts_with(name))
        }
        (
            Timeline::Color { slot, channels, .. },
            Timeline::Color {
                slot: other_slot,
                channels: others,
                ..
            },
        ) => {
            let both = [*channels, *others];
            let lacks_alpha =
                both.contains(&ColorChannels::Rgb) || both.contains(&ColorChannels::Rgb2);
            slot == other_slot && !(both.contains(&ColorChannels::Alpha) && lacks_alpha)
        }
        (
            Timeline::Physics {
                constraint, value, ..
            },
            Timeline::Physics {
                constraint: others,
                value: other_value,
                ..
            },
        ) => value == other_value && constraint.is_some() != others.is_some(),
        _ => false,
    }
}
