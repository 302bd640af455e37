//! What all timelines share: key times, and the curve from each key to the next.

use serde_json::Value;

use super::Timelines;
use crate::emit::{Object, key_time, numbers};
use crate::read::{Name, Place};
use crate::spec::Curve;

/// A key, ready but for its curve.
pub(super) struct Keyframe<'a> {
    at: Place,
    time: f64,
    /// Its values as they are written.
    fields: Object,
    /// The values that a curve runs between; none on a timeline that has no curves.
    channels: Vec<f64>,
    /// Whatever must equal the next key's for nothing to change between them.
    pub stored: Vec<f32>,
    ease: Option<&'a Name>,
    curve: Option<&'a Curve>,
}

impl<'a> Keyframe<'a> {
    pub fn new(at: Place, time: f64, fields: Object) -> Self {
        Self {
            at,
            time,
            fields,
            channels: Vec::new(),
            stored: Vec::new(),
            ease: None,
            curve: None,
        }
    }

    pub fn curved(
        self,
        channels: Vec<f64>,
        ease: &'a Option<Name>,
        curve: &'a Option<Curve>,
    ) -> Self {
        let stored = channels.iter().map(|&value| value as f32).collect();
        Self {
            channels,
            stored,
            ease: ease.as_ref(),
            curve: curve.as_ref(),
            ..self
        }
    }
}

/// How a timeline departs from the usual.
#[derive(Clone, Copy, Default)]
pub(super) struct TimelineStyle {
    /// A time of 0 is written too.
    pub in_full: bool,
    /// Keys may share a time.
    pub repeats: bool,
    /// A curve runs from 0 to 1, whatever the values.
    pub blends: bool,
}

impl Timelines<'_> {
    /// The keys as JSON. `at` is their list.
    pub(super) fn keys(&mut self, at: Place, keys: Vec<Keyframe>, manner: TimelineStyle) -> Value {
        if keys.is_empty() {
            self.cx
                .problems
                .warn(at, "there are no keys, so this is left out");
        }
        self.check_times(&keys, manner);
        let curves: Vec<_> = (0..keys.len())
            .map(|index| self.curve(&keys[index], keys.get(index + 1), manner))
            .collect();
        let emit = |(key, curve): (Keyframe, Option<Value>)| {
            let time = Some(key_time(key.time)).filter(|&time| manner.in_full || time != 0.0);
            Object::new()
                .maybe("time", time.map(f64::from))
                .join(key.fields)
                .maybe("curve", curve)
        };
        keys.into_iter().zip(curves).map(emit).collect()
    }

    fn check_times(&mut self, keys: &[Keyframe], manner: TimelineStyle) {
        let problems = self.cx.problems;
        let duration = self.duration;
        for (index, key) in keys.iter().enumerate() {
            let at = key.at.key("t");
            let stored = key_time(key.time);
            let found = format_args!("a key at {}", key.time as f32);
            problems.require(key.time >= 0.0, at, found, "at 0 or later");
            let within = stored <= (duration as f32).next_up();
            problems.require(
                within,
                at,
                found,
                format_args!("within the duration, {duration}, any lag and stagger included"),
            );
            if let Some(before) = index.checked_sub(1).map(|index| key_time(keys[index].time)) {
                let follows = stored > before || manner.repeats && stored == before;
                problems.require(
                    follows,
                    at,
                    found,
                    format_args!("after the key before it, at {before}"),
                );
            }
            self.end = self.end.max(key.time);
        }
    }

    fn curve(
        &self,
        key: &Keyframe,
        next: Option<&Keyframe>,
        manner: TimelineStyle,
    ) -> Option<Value> {
        let problems = self.cx.problems;
        let at = match (key.ease, key.curve) {
            (None, None) => return None,
            (Some(ease), None) => ease.at,
            (None, Some(_)) => key.at.key("curve"),
            (Some(ease), Some(_)) => {
                problems.conflict(ease.at, r#"a key has "ease" or "curve", not both"#);
                return None;
            }
        };
        let Some(next) = next else {
            problems.conflict(
                at,
                "the last key has nothing to ease to; a key's curve leads to the key after it",
            );
            return None;
        };
        if key.channels.is_empty() {
            problems.conflict(
                at,
                "this timeline only ever steps, so its keys take no easing or curve",
            );
            return None;
        }
        if let Some(Curve::Points(points)) = key.curve {
            let count = 4 * key.channels.len();
            let found = format_args!("{} numbers", points.len());
            problems.require(
                points.len() == count,
                at,
                found,
                format_args!("{count}: four for each channel"),
            );
            return Some(numbers(points.iter().copied()));
        }
        let Some(ease) = key.ease.filter(|ease| ease.as_str() != "stepped") else {
            return Some("stepped".into());
        };
        let easings = &self.cx.motion.easings;
        let Some(&[x1, y1, x2, y2]) = easings.get(ease) else {
            problems.unknown(
                ease,
                "easing",
                easings.keys().map(Name::as_str).chain(["stepped"]),
            );
            return None;
        };
        if key.stored == next.stored {
            return Some("stepped".into());
        }
        let span = next.time - key.time;
        let channel = |(&from, &to): (&f64, &f64)| {
            let (from, change) = if manner.blends {
                (0.0, 1.0)
            } else {
                (from, to - from)
            };
            [
                key.time + x1 * span,
                from + y1 * change,
                key.time + x2 * span,
                from + y2 * change,
            ]
        };
        Some(numbers(
            key.channels.iter().zip(&next.channels).flat_map(channel),
        ))
    }
}
