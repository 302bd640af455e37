//! A timeline's keys at the precision they are played at.

use glam::DVec2;
use rigfarm_spine::{Curve, Span, Timeline};

use crate::math::bezier;

/// A Bezier span is not solved. It is replaced by this many straight segments.
const SEGMENTS: usize = 10;

/// The inner corners of one channel's polyline.
#[derive(Debug)]
struct Corners {
    times: [f32; SEGMENTS - 1],
    values: [f32; SEGMENTS - 1],
}

/// One channel of one key.
#[derive(Clone, Copy, Debug)]
struct Point {
    time: f32,
    value: f32,
    way: Way,
}

/// From a point to the next. The last one holds.
#[derive(Clone, Copy, Debug)]
enum Way {
    Hold,
    Line,
    /// Through the corners at this index.
    Polyline(u32),
}

#[derive(Debug)]
pub struct Keys {
    count: usize,
    /// All keys of one channel, and then of the next. Keys without a curve have one channel.
    points: Vec<Point>,
    corners: Vec<Corners>,
    /// Each span runs from 0 to 1, as a deform's does.
    fractions: bool,
}

impl Keys {
    /// With `repeat_last_channel`, every key takes the first key's value for it, though a Bezier still heads for the
    /// value written.
    pub fn new(timeline: &Timeline, repeat_last_channel: bool) -> Self {
        let mut keys = Self {
            count: timeline.key_count(),
            points: Vec::new(),
            corners: Vec::new(),
            fractions: matches!(timeline, Timeline::Deform { .. }),
        };
        let Some(curve) = timeline.curve() else {
            keys.points.extend(timeline.times().map(|time| Point {
                time: time as f32,
                value: 0.0,
                way: Way::Hold,
            }));
            return keys;
        };
        keys.points.reserve_exact(curve.values.len());
        keys.corners.reserve_exact(curve.handles.len());
        for channel in 0..curve.channels {
            let repeats = repeat_last_channel && channel + 1 == curve.channels;
            keys.add_channel(curve, channel, repeats);
        }
        keys
    }

    fn add_channel(&mut self, curve: &Curve, channel: usize, repeats_first: bool) {
        for key in 0..self.count {
            let played = curve.key(if repeats_first { 0 } else { key })[channel];
            let value = if self.fractions { 0.0 } else { played };
            let way = match curve.spans[key] {
                _ if key + 1 == self.count => Way::Hold,
                Span::Stepped => Way::Hold,
                Span::Linear => Way::Line,
                Span::Bezier(first) => {
                    let written = curve.key(key + 1)[channel];
                    let ends = [value, if self.fractions { 1.0 } else { written }];
                    let handles = curve.handles[first + channel];
                    self.corners.push(corners(curve, key, ends, handles));
                    Way::Polyline(self.corners.len() as u32 - 1)
                }
            };
            self.points.push(Point {
                time: curve.times[key] as f32,
                value: value as f32,
                way,
            });
        }
    }

    pub fn time(&self, key: usize) -> f64 {
        self.points[key].time.into()
    }

    /// The last key at or before `time`.
    #[inline]
    pub fn find(&self, time: f64) -> Option<usize> {
        self.points[..self.count]
            .partition_point(|point| f64::from(point.time) <= time)
            .checked_sub(1)
    }

    /// One channel's value at a time in the span of `key`.
    #[inline]
    pub fn value(&self, key: usize, channel: usize, time: f64) -> f64 {
        let at = channel * self.count + key;
        let point = self.points[at];
        let start = [point.time, point.value];
        let end = || {
            let next = self.points[at + 1];
            [next.time, if self.fractions { 1.0 } else { next.value }]
        };
        let segment = match point.way {
            Way::Hold => return point.value.into(),
            Way::Line => [start, end()],
            Way::Polyline(index) => self.corners[index as usize].segment(start, end(), time),
        };
        let [[t0, v0], [t1, v1]] = segment.map(|end| end.map(f64::from));
        v0 + (time - t0) / (t1 - t0) * (v1 - v0)
    }

    /// The keys passed on the way from just after `previous` to `time`, round the end if `time` is the earlier.
    pub fn passed(&self, previous: f64, time: f64) -> impl Iterator<Item = usize> + use<> {
        let after = |moment| self.find(moment).map_or(0, |key| key + 1);
        let from = after(previous);
        let to = after(time);
        if previous > time {
            (from..self.count).chain(0..to)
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
    let inner: [DVec2; SEGMENTS - 1] =
        std::array::from_fn(|index| bezier(&points, (index + 1) as f64 / SEGMENTS as f64));
    Corners {
        times: inner.map(|corner| corner.x as f32),
        values: inner.map(|corner| corner.y as f32),
    }
}

impl Corners {
    /// The segment that ends at the first corner which `time` has not passed. Their times need not rise.
    #[inline]
    fn segment(&self, start: [f32; 2], end: [f32; 2], time: f64) -> [[f32; 2]; 2] {
        let corner = |index: usize| [self.times[index], self.values[index]];
        if f64::from(self.times[0]) > time {
            return [start, corner(0)];
        }
        // A bit for each corner, since a loop that leaves early is mispredicted in most frames.
        let bits = (1..SEGMENTS - 1).map(|at| u32::from(f64::from(self.times[at]) >= time) << at);
        match bits.sum::<u32>() {
            0 => [corner(SEGMENTS - 2), end],
            ahead => {
                let index = ahead.trailing_zeros() as usize;
                [corner(index - 1), corner(index)]
            }
        }
    }
}
