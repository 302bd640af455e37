//! The keys of one property.

mod difference;

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::Share;
use crate::description::Datum;
use crate::difference::Difference;
use crate::number::{Gauge, Meaning, quaternion, shown};

/// A key with more numbers than this, which is a light and a dark colour, is shown by the group that differs most.
const WIDEST_SHOWN: usize = 7;

#[derive(Default)]
pub struct Track {
    /// In the order of the file, which is that of time unless the file is faulty.
    pub keys: Vec<Key>,
    /// What [`Key::stored`] indexes.
    pub values: Arc<[f32]>,
    /// Numbers in a key; 0 if it has only a state.
    pub width: usize,
    /// Numbers that belong together in a wide key: 2 for a vertex, or 1 for a morph weight.
    pub group: usize,
    /// The value before the first key, with zeros after its end. With `None`, the first key's holds.
    pub before: Option<Vec<f32>>,
    pub gauge: Gauge,
    /// The slack of a key's time, in seconds.
    pub time_slack: f32,
    /// The slack of a Bezier handle's time and value.
    pub handle_slack: [f32; 2],
}

#[derive(Default)]
pub struct Key {
    /// Seconds.
    pub time: f32,
    /// The numbers of the channels from `first_channel` on. The others are 0.
    pub stored: Range<usize>,
    pub first_channel: usize,
    /// What it switches to, with no interpolation.
    pub state: Option<Box<Datum>>,
    /// The way to the next key.
    pub curve: Curve,
}

#[derive(Default)]
pub enum Curve {
    #[default]
    Linear,
    Stepped,
    /// `[time, value, time, value]` for each channel.
    Bezier(Vec<[f32; 4]>),
    /// One such set for all channels, with values from 0 at this key to 1 at the next.
    Eased([f32; 4]),
    /// A Hermite spline. The in-tangent is stored before the key's numbers, and the out-tangent after.
    Cubic,
}

impl Track {
    /// A track of states alone.
    pub fn of_states(states: impl IntoIterator<Item = (f64, Datum)>, time_slack: f32) -> Self {
        let key = |(time, state): (f64, Datum)| Key {
            time: time as f32,
            state: Some(Box::new(state)),
            ..Key::default()
        };
        Self {
            keys: states.into_iter().map(key).collect(),
            time_slack,
            ..Self::default()
        }
    }

    pub fn stored(&self, key: usize) -> &[f32] {
        &self.values[self.keys[key].stored.clone()]
    }

    /// All the numbers of a key.
    fn row(&self, key: usize, width: usize) -> Vec<f32> {
        let mut row = vec![0.0; self.keys[key].first_channel.min(width)];
        row.extend(self.stored(key));
        row.resize(width, 0.0);
        row
    }

    /// Whether the next key has the same numbers.
    fn holds(&self, key: usize) -> bool {
        self.row(key, self.width) == self.row(key + 1, self.width)
    }

    fn tangents(&self, key: usize) -> [&[f32]; 2] {
        let Range { start, end } = self.keys[key].stored;
        [
            &self.values[start - self.width..start],
            &self.values[end..end + self.width],
        ]
    }

    /// The numbers that play at a time.
    fn at(&self, time: f32, width: usize) -> Vec<f32> {
        let next = self.keys.partition_point(|key| key.time <= time);
        let Some(key) = next.checked_sub(1) else {
            let mut before = self.before.clone().unwrap_or_else(|| self.row(0, width));
            before.resize(width, 0.0);
            return before;
        };
        let mut row = self.row(key, width);
        let start = self.keys[key].time;
        let Some(end) = self
            .keys
            .get(next)
            .map(|key| key.time)
            .filter(|_| time > start)
        else {
            return row;
        };
        let target = self.row(next, width);
        let t = (time - start) / (end - start);
        if self.gauge.meaning == Meaning::Quaternion
            && matches!(self.keys[key].curve, Curve::Linear)
        {
            return quaternion(&row)
                .slerp(quaternion(&target), t.into())
                .as_quat()
                .to_array()
                .into();
        }
        let t = match self.keys[key].curve {
            Curve::Eased(handles) => bezier_at([start, 0.0], handles, [end, 1.0], time),
            _ => t,
        };
        for (channel, (value, to)) in row.iter_mut().zip(target).enumerate().take(self.width) {
            let from = *value;
            *value = match &self.keys[key].curve {
                Curve::Stepped => from,
                Curve::Linear | Curve::Eased(_) => from + (to - from) * t,
                Curve::Bezier(handles) => {
                    bezier_at([start, from], handles[channel], [end, to], time)
                }
                Curve::Cubic => {
                    let leaving = self.tangents(key)[1][channel] * (1.0 - t);
                    let arriving = self.tangents(next)[0][channel] * t;
                    from + (to - from) * t * t * (3.0 - 2.0 * t)
                        + (end - start) * t * (1.0 - t) * (leaving - arriving)
                }
            };
        }
        row
    }

    /// Its difference from no track at all. The key shown is the farthest from rest, or the first that sets a state.
    pub fn addition(&self) -> Difference {
        let rest = self.at(f32::NEG_INFINITY, self.width);
        let reach = |key: usize| match self.keys[key].state.as_deref() {
            Some(Datum::Exact(Value::Null)) => -1.0,
            _ => self.gauge.amount(&rest, &self.row(key, self.width)),
        };
        let count = self.keys.len();
        let Some(key) = (0..count)
            .rev()
            .max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
        else {
            return Difference::abrupt(Value::Null, Value::Null);
        };
        let channel = widest_gap(&rest, &self.row(key, self.width));
        Difference {
            share: Some(Share::new(count, count, "keys")),
            time: Some(self.keys[key].time),
            span: Some([self.keys[0].time, self.keys[count - 1].time]),
            times: self.keys.iter().map(|key| key.time).collect(),
            ..Difference::abrupt(Value::Null, self.shown_key(key, channel, false))
        }
    }

    /// `channel` picks the group to show of a wide key.
    fn shown_key(&self, index: usize, channel: usize, with_curve: bool) -> Value {
        let key = &self.keys[index];
        let mut fields = Map::from_iter([("time".into(), shown(&[key.time]))]);
        if self.width > WIDEST_SHOWN {
            let group = channel / self.group;
            let row = self.row(index, (group + 1) * self.group);
            fields.insert("at".into(), group.into());
            fields.insert("value".into(), shown(&row[group * self.group..]));
        } else if self.width > 0 {
            fields.insert("value".into(), shown(&self.row(index, self.width)));
        }
        if let Some(state) = &key.state {
            fields.insert(self.state_field().into(), state.shown());
        }
        if with_curve {
            let curve = match &key.curve {
                Curve::Linear => "linear".into(),
                Curve::Stepped => "stepped".into(),
                Curve::Bezier(handles) => shown(handles.as_flattened()),
                Curve::Eased(handles) => shown(handles),
                Curve::Cubic if self.width > WIDEST_SHOWN => "cubic".into(),
                Curve::Cubic => self.tangents(index).map(shown).into_iter().collect(),
            };
            fields.insert("curve".into(), curve);
        }
        fields.into()
    }

    fn state_field(&self) -> &'static str {
        if self.width == 0 { "value" } else { "flags" }
    }
}

/// The value at `time` of a cubic Bezier through points of time and value.
fn bezier_at([t0, v0]: [f32; 2], [t1, v1, t2, v2]: [f32; 4], [t3, v3]: [f32; 2], time: f32) -> f32 {
    let cubic = |[a, b, c, d]: [f32; 4], s: f32| {
        let r = 1.0 - s;
        r * r * (r * a + 3.0 * s * b) + s * s * (3.0 * r * c + s * d)
    };
    let mut s = 0.5;
    for halving in 2..=f32::MANTISSA_DIGITS {
        let step = 1.0 / (1_u32 << halving) as f32;
        s += if cubic([t0, t1, t2, t3], s) < time {
            step
        } else {
            -step
        };
    }
    cubic([v0, v1, v2, v3], s)
}

fn widest_gap(old: &[f32], new: &[f32]) -> usize {
    let gap = |channel: usize| (old[channel] - new[channel]).abs();
    (0..old.len())
        .rev()
        .max_by(|&a, &b| gap(a).total_cmp(&gap(b)))
        .unwrap_or(0)
}
