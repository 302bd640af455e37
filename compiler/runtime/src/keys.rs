//! A timeline's keys at the precision they are played at.

use glam::DVec2;
use rigfarm_spine::{Curve, Span, Timeline};

use crate::math::{bezier, single};

/// A Bezier span is not solved. It is replaced by this many straight segments.
const SEGMENTS: usize = 10;

/// The inner corners of one channel's polyline, as time and value.
type Corners = [[f32; 2]; SEGMENTS - 1];

#[derive(Debug, Default)]
pub struct Keys {
    pub times: Vec<f64>,
    channels: usize,
    values: Vec<f64>,
    /// A Bezier's index is into `corners`.
    spans: Vec<Span>,
    corners: Vec<Corners>,
    /// Each span runs from 0 to 1, as a deform's does.
    fractions: bool,
}

impl Keys {
    /// With `repeat_last_channel`, every key takes the first key's value for it, though a Bezier still heads for the
    /// value written.
    pub fn new(timeline: &Timeline, repeat_last_channel: bool) -> Self {
        let times = timeline.times().map(single).collect();
        let Some(curve) = timeline.curve() else {
            return Self {
                times,
                ..Self::default()
            };
        };
        let fractions = matches!(timeline, Timeline::Deform { .. });
        let played = |key: usize, channel: usize| {
            curve.key(if repeat_last_channel && channel + 1 == curve.channels {
                0
            } else {
                key
            })[channel]
        };
        let mut keys = Self {
            times,
            channels: curve.channels,
            spans: curve.spans.clone(),
            fractions,
            ..Self::default()
        };
        keys.values.reserve(curve.values.len());
        for key in 0..curve.times.len() {
            keys.values
                .extend((0..curve.channels).map(|channel| single(played(key, channel))));
            let Some(handles) = curve.bezier(key).filter(|_| key + 1 < curve.times.len()) else {
                continue;
            };
            keys.spans[key] = Span::Bezier(keys.corners.len());
            for (channel, &handles) in handles.iter().enumerate() {
                let ends = if fractions {
                    [0.0, 1.0]
                } else {
                    [played(key, channel), curve.key(key + 1)[channel]]
                };
                keys.corners.push(corners(curve, key, ends, handles));
            }
        }
        keys
    }

    /// The last key at or before `time`.
    #[inline]
    pub fn find(&self, time: f64) -> Option<usize> {
        self.times
            .partition_point(|&key| key <= time)
            .checked_sub(1)
    }

    fn is_last(&self, key: usize) -> bool {
        key + 1 == self.times.len()
    }

    /// One channel's value at a time in the span of `key`.
    #[inline]
    pub fn value(&self, key: usize, channel: usize, time: f64) -> f64 {
        let at = key * self.channels + channel;
        let start = [
            self.times[key],
            if self.fractions { 0.0 } else { self.values[at] },
        ];
        if self.is_last(key) {
            return start[1];
        }
        let end = [
            self.times[key + 1],
            if self.fractions {
                1.0
            } else {
                self.values[at + self.channels]
            },
        ];
        let ([t0, v0], [t1, v1]) = match self.spans[key] {
            Span::Stepped => return start[1],
            Span::Linear => (start, end),
            Span::Bezier(first) => {
                let corners = &self.corners[first + channel];
                let corner = |index: usize| corners[index].map(f64::from);
                match (1..corners.len()).find(|&index| corner(index)[0] >= time) {
                    _ if corner(0)[0] > time => (start, corner(0)),
                    Some(index) => (corner(index - 1), corner(index)),
                    None => (corner(corners.len() - 1), end),
                }
            }
        };
        v0 + (time - t0) / (t1 - t0) * (v1 - v0)
    }

    /// The keys passed on the way from just after `previous` to `time`, round the end if `time` is the earlier.
    pub fn passed(&self, previous: f64, time: f64) -> impl Iterator<Item = usize> + use<> {
        let after = |moment| self.find(moment).map_or(0, |key| key + 1);
        let from = after(previous);
        let to = after(time);
        if previous > time {
            (from..self.times.len()).chain(0..to)
        } else {
            (from..to).chain(0..0)
        }
    }
}

fn corners(curve: &Curve, key: usize, [from, to]: [f64; 2], [t1, v1, t2, v2]: [f64; 4]) -> Corners {
    let points = [
        [curve.times[key], from],
        [t1, v1],
        [t2, v2],
        [curve.times[key + 1], to],
    ]
    .map(DVec2::from);
    std::array::from_fn(|index| {
        bezier(&points, (index + 1) as f64 / SEGMENTS as f64)
            .to_array()
            .map(|n| n as f32)
    })
}
