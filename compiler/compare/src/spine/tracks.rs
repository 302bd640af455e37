//! Turns the keys of timelines into tracks.

use std::rc::Rc;

use rigfarm_spine::{
    self as spine, BoneChannels, ColorChannels, ConstraintId, ConstraintKind, Deform, Move, Named,
    Property, SequenceKey, SlotId, Span, Version,
};

use super::constraints::is_written;
use super::{Describer, Rounding};
use crate::description::Datum;
use crate::number::{Gauge, Meaning, singles};
use crate::track::{Curve, Key, Track};

impl Describer<'_> {
    pub(super) fn states<T>(&self, keys: &[spine::Key<T>], state: impl Fn(&T) -> Datum) -> Track {
        let states = keys
            .iter()
            .map(|spine::Key { time, value }| (*time, state(value)));
        Track::of_states(states, self.rounding.time)
    }

    pub(super) fn curve(&self, curve: &spine::Curve, gauge: Gauge) -> Track {
        let spine::Curve {
            channels,
            times,
            values,
            spans,
            handles,
        } = curve;
        let key = |(at, (&time, span)): (usize, (&f64, &Span))| Key {
            time: time as f32,
            stored: at * channels..(at + 1) * channels,
            curve: match *span {
                Span::Linear => Curve::Linear,
                Span::Stepped => Curve::Stepped,
                Span::Bezier(first) => Curve::Bezier(
                    handles[first..][..*channels]
                        .iter()
                        .map(|set| set.map(|n| n as f32))
                        .collect(),
                ),
            },
            ..Key::default()
        };
        Track {
            keys: times.iter().zip(spans).enumerate().map(key).collect(),
            values: singles(values).into(),
            width: *channels,
            group: 1,
            before: None,
            gauge,
            time_slack: self.rounding.time,
            handle_slack: self.handle_slack(curve),
        }
    }

    fn handle_slack(&self, curve: &spine::Curve) -> [f32; 2] {
        let Rounding {
            time,
            handle_time,
            handle_value,
            ..
        } = self.rounding;
        if self.data.version != Version::V3_8 {
            return [handle_time, handle_value];
        }
        // 3.8 rounds a handle as a fraction of its span, whose ends are rounded too.
        let longest = |numbers: &[f64], stride: usize| {
            let steps = numbers.iter().zip(numbers.iter().skip(stride));
            steps
                .map(|(from, to)| (to - from).abs() as f32)
                .fold(0.0, f32::max)
        };
        [
            time + handle_value * longest(&curve.times, 1),
            handle_value * (1.0 + longest(&curve.values, curve.channels)),
        ]
    }

    /// A transform timeline with 0 for each mix that its constraint never reads, which the formats fill differently.
    pub(super) fn mixes_read(
        &self,
        constraint: ConstraintId,
        curve: &spine::Curve,
    ) -> spine::Curve {
        let mut curve = curve.clone();
        let ConstraintKind::Transform(transform) = &self.data.constraints[constraint].kind else {
            return curve;
        };
        for &property in Property::ALL
            .iter()
            .filter(|&&one| !is_written(transform, one))
        {
            let values = curve.values.iter_mut().skip(property as usize);
            values
                .step_by(curve.channels)
                .for_each(|value| *value = 0.0);
            let handles = curve.handles.iter_mut().skip(property as usize);
            handles
                .step_by(curve.channels)
                .for_each(|set| *set = [0.0; 4]);
        }
        curve
    }

    pub(super) fn bone_track(&self, channels: BoneChannels, curve: &spine::Curve) -> Track {
        let is_scale = matches!(
            channels,
            BoneChannels::Scale | BoneChannels::ScaleX | BoneChannels::ScaleY
        );
        let (gauge, rest) = if is_scale {
            (self.rounding.scale, 1.0)
        } else {
            (self.rounding.length, 0.0)
        };
        Track {
            before: Some(vec![rest; curve.channels]),
            ..self.curve(curve, gauge)
        }
    }

    pub(super) fn colors(
        &self,
        slot: SlotId,
        channels: ColorChannels,
        curve: &spine::Curve,
    ) -> Track {
        let light = self.data.slots[slot].color;
        let dark = self.data.slots[slot].dark.unwrap_or_default();
        let (setup, meaning) = match channels {
            ColorChannels::Rgba | ColorChannels::Rgba2 => {
                ([&light[..], &dark].concat(), Meaning::Alpha(3))
            }
            ColorChannels::Rgb | ColorChannels::Rgb2 => {
                ([&light[..3], &dark].concat(), Meaning::Plain)
            }
            ColorChannels::Alpha => (vec![light[3]], Meaning::Alpha(0)),
        };
        // A lone alpha is a decimal in JSON, and a byte in a binary file.
        let gauge = if channels == ColorChannels::Alpha {
            self.rounding.length
        } else {
            self.rounding.color
        };
        Track {
            before: Some(singles(&setup)),
            ..self.curve(curve, gauge.meaning(meaning))
        }
    }

    pub(super) fn deforms(&self, curve: &spine::Curve, deforms: &[Deform], width: usize) -> Track {
        let mut track = self.curve(curve, self.rounding.length);
        let mut stored = Vec::new();
        for (key, Deform { offset, values }) in track.keys.iter_mut().zip(deforms) {
            key.first_channel = *offset;
            key.stored = stored.len()..stored.len() + values.len();
            stored.extend(singles(values));
            if let Curve::Bezier(handles) = &key.curve {
                key.curve = Curve::Eased(handles[0]);
            }
        }
        Track {
            values: stored.into(),
            width,
            group: 2,
            before: Some(Vec::new()),
            ..track
        }
    }

    pub(super) fn sequence_key(&self, &SequenceKey { mode, index, delay }: &SequenceKey) -> Datum {
        Datum::Record(vec![
            ("mode", Datum::Exact(mode.name().into())),
            ("index", Datum::Exact(index.into())),
            (
                "delay",
                Datum::Numbers(Gauge::within(self.rounding.time).of(&[delay])),
            ),
        ])
    }

    /// The order that a key comes to. Its offsets alone would change whenever a slot is added.
    pub(super) fn draw_order(&self, folder: Option<&[SlotId]>, moves: &[Move]) -> Datum {
        let count = folder.map_or(self.slots.len(), <[SlotId]>::len);
        let mut places = vec![None; count];
        let mut is_moved = vec![false; count];
        for &Move { from, offset } in moves {
            places[from.wrapping_add_signed(offset)] = Some(from);
            is_moved[from] = true;
        }
        let mut unmoved = (0..count).filter(|&from| !is_moved[from]);
        let order = places
            .into_iter()
            .filter_map(|place| place.or_else(|| unmoved.next()));
        let slot =
            |from: usize| Rc::clone(&self.slots[folder.map_or(SlotId(from), |slots| slots[from])]);
        Datum::Order(order.map(slot).collect())
    }
}
