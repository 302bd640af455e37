//! A timeline's keys in a form that is easy to change, and their value at any time.

use rigfarm_spine::{Curve, Span};

/// Spine plays a Bézier span as this many straight pieces.
const SEGMENTS: usize = 10;

/// How a key leads to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ease {
    #[default]
    Linear,
    Stepped,
    /// For each channel, the time and value of two handles.
    Bezier(Vec<[f64; 4]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyframe {
    pub time: f64,
    /// One for each channel.
    pub values: Vec<f64>,
    pub ease: Ease,
}

/// Ascending in time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys(pub Vec<Keyframe>);

/// What one frame asks of a timeline.
#[derive(Clone, Debug)]
pub struct Sample {
    pub time: f64,
    /// Whether nothing has moved since the frame before.
    pub is_held: bool,
    pub values: Vec<f64>,
    /// How far from each value will do.
    pub slacks: Vec<f64>,
}

impl Sample {
    pub fn admits(&self, values: &[f64]) -> bool {
        (0..values.len()).all(|at| (values[at] - self.values[at]).abs() <= self.slacks[at])
    }
}

/// The shares that a span's start, handles and end have in its value. Times are shares of the span.
pub fn bezier_shares([first, second]: [f64; 2], time: f64) -> [f64; 4] {
    let point = |step: usize| {
        let s = step as f64 / SEGMENTS as f64;
        let r = 1.0 - s;
        let shares = [r * r * r, 3.0 * r * r * s, 3.0 * r * s * s, s * s * s];
        (shares[1] * first + shares[2] * second + shares[3], shares)
    };
    let step = (1..SEGMENTS)
        .find(|&step| point(step).0 >= time)
        .unwrap_or(SEGMENTS);
    let [(start, before), (end, after)] = [step - 1, step].map(point);
    let along = if end > start {
        (time - start) / (end - start)
    } else {
        0.0
    };
    std::array::from_fn(|at| before[at] + along * (after[at] - before[at]))
}

impl Keyframe {
    pub fn new(time: f64, values: Vec<f64>) -> Self {
        Self {
            time,
            values,
            ease: Ease::Linear,
        }
    }

    /// The values on the way to the next key.
    pub fn toward(&self, next: &Self, time: f64) -> Vec<f64> {
        let share = |time: f64| (time - self.time) / (next.time - self.time);
        let value = |channel: usize| {
            let [start, end] = [self, next].map(|key| key.values[channel]);
            match &self.ease {
                Ease::Linear => start + share(time) * (end - start),
                Ease::Stepped => start,
                Ease::Bezier(handles) => {
                    let [first_time, first, second_time, second] = handles[channel];
                    let [a, b, c, d] =
                        bezier_shares([first_time, second_time].map(share), share(time));
                    a * start + b * first + c * second + d * end
                }
            }
        };
        (0..self.values.len()).map(value).collect()
    }
}

impl From<&Curve> for Keys {
    fn from(curve: &Curve) -> Self {
        let key = |at: usize| Keyframe {
            time: curve.times[at],
            values: curve.key(at).to_vec(),
            ease: match (curve.spans.get(at), curve.bezier(at)) {
                (Some(Span::Stepped), _) => Ease::Stepped,
                (_, Some(handles)) => Ease::Bezier(handles.to_vec()),
                _ => Ease::Linear,
            },
        };
        Self((0..curve.times.len()).map(key).collect())
    }
}

impl Keys {
    pub fn to_curve(&self) -> Curve {
        let mut curve = Curve::default();
        for key in &self.0 {
            curve.channels = key.values.len();
            curve.times.push(key.time);
            curve.values.extend(&key.values);
            curve.spans.push(match &key.ease {
                Ease::Linear => Span::Linear,
                Ease::Stepped => Span::Stepped,
                Ease::Bezier(handles) => {
                    curve.handles.extend(handles);
                    Span::Bezier(curve.handles.len() - handles.len())
                }
            });
        }
        curve
    }

    /// How many keys have been reached. Their times are stored as f32.
    pub fn reached(&self, time: f64) -> usize {
        self.0
            .partition_point(|key| f64::from(key.time as f32) <= time)
    }

    /// `rest` holds before the first key.
    pub fn at(&self, time: f64, rest: &[f64]) -> Vec<f64> {
        let Some(last) = self.reached(time).checked_sub(1) else {
            return rest.to_vec();
        };
        match &self.0[last..] {
            [key, next, ..] => key.toward(next, time),
            _ => self.0[last].values.clone(),
        }
    }

    pub fn held_until(mut self, time: f64) -> Self {
        if let Some(last) = self.0.last_mut() {
            last.ease = Ease::Linear;
            let held = Keyframe::new(time, last.values.clone());
            self.0.push(held);
        }
        self
    }

    /// The same keys with other values, each span eased as it was.
    pub fn with_values(&self, values: &[Vec<f64>]) -> Self {
        let mut keys = self.clone();
        for (at, key) in keys.0.iter_mut().enumerate() {
            key.values.clone_from(&values[at]);
            let (Ease::Bezier(handles), Some(next)) = (&mut key.ease, self.0.get(at + 1)) else {
                continue;
            };
            for (channel, handles) in handles.iter_mut().enumerate() {
                let [start, end] = [&self.0[at], next].map(|key| key.values[channel]);
                let [by_start, by_end] =
                    [values[at][channel] - start, values[at + 1][channel] - end];
                for (handle, if_flat) in [(1, 0.0), (3, 1.0)] {
                    let share = if (end - start).abs() > 1e-6 {
                        (handles[handle] - start) / (end - start)
                    } else {
                        if_flat
                    };
                    handles[handle] += by_start + share * (by_end - by_start);
                }
            }
        }
        keys
    }
}
