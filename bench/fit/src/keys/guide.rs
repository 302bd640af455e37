//! A smooth curve through what the frames ask, which says what happens between them and where they cannot tell.

use super::curve::Sample;
use crate::rounded;

/// Rounds of pulling the curve taut, and the share of each slack that this may use.
const TAUT_ROUNDS: usize = 24;
const TAUT_SLACK: f64 = 0.5;

pub struct Guide {
    times: Vec<f64>,
    /// By channel, then by sample.
    values: Vec<Vec<f64>>,
    slopes: Vec<Vec<f64>>,
    /// By channel: the decimals that a value needs.
    decimals: Vec<i32>,
}

/// Enough that rounding uses under a third of the least slack.
pub fn decimals(samples: &[Sample], channel: usize) -> i32 {
    let least = samples
        .iter()
        .map(|sample| sample.slacks[channel])
        .fold(f64::INFINITY, f64::min);
    (-libm::log10(0.6 * least)).ceil().clamp(2.0, 6.0) as i32
}

impl Guide {
    /// `samples` holds at least one. If it ends as it starts, the guide ends exactly so.
    pub fn new(samples: &[Sample]) -> Self {
        let times = Vec::from_iter(samples.iter().map(|sample| sample.time));
        let channels = 0..samples[0].values.len();
        let values = Vec::from_iter(channels.clone().map(|channel| taut(samples, channel)));
        Self {
            slopes: values.iter().map(|values| slopes(&times, values)).collect(),
            decimals: channels.map(|channel| decimals(samples, channel)).collect(),
            times,
            values,
        }
    }

    pub fn rounded(&self, channel: usize, value: f64) -> f64 {
        rounded(value, self.decimals[channel])
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        let after = self
            .times
            .partition_point(|&own| own <= time)
            .min(self.times.len() - 1);
        let before = after.saturating_sub(1);
        let length = self.times[after] - self.times[before];
        let s = if length > 0.0 {
            ((time - self.times[before]) / length).clamp(0.0, 1.0)
        } else {
            0.0
        };
        let r = 1.0 - s;
        let value = |channel: usize| {
            let values = &self.values[channel];
            let slopes = &self.slopes[channel];
            let level = values[before] + s * s * (3.0 - 2.0 * s) * (values[after] - values[before]);
            self.rounded(
                channel,
                level + length * s * r * (r * slopes[before] - s * slopes[after]),
            )
        };
        (0..self.values.len()).map(value).collect()
    }
}

/// Each value drawn toward the line between its neighbours, as far as its slack allows.
fn taut(samples: &[Sample], channel: usize) -> Vec<f64> {
    let mut values = Vec::from_iter(samples.iter().map(|sample| sample.values[channel]));
    let last = samples.len() - 1;
    let within = |at: usize, value: f64| {
        let is_held = samples[at..].iter().take(2).any(|sample| sample.is_held);
        let slack = if is_held {
            0.0
        } else {
            TAUT_SLACK * samples[at].slacks[channel]
        };
        let wanted = samples[at].values[channel];
        value.max(wanted - slack).min(wanted + slack)
    };
    for at in (0..TAUT_ROUNDS)
        .flat_map(|_| (0..=last).chain((0..=last).rev()))
        .filter(|_| last > 0)
    {
        let before = if at == 0 { 1 } else { at - 1 };
        let after = if at == last { last - 1 } else { at + 1 };
        let length = samples[after].time - samples[before].time;
        let share = if length > 0.0 {
            (samples[at].time - samples[before].time) / length
        } else {
            0.0
        };
        values[at] = within(
            at,
            values[before] + share * (values[after] - values[before]),
        );
    }
    let closed = within(0, within(last, values[0]));
    if within(last, closed) == closed {
        values[0] = closed;
        values[last] = closed;
    }
    values
}

/// Modified Akima slopes, which neither overshoot a hold nor round a corner.
fn slopes(times: &[f64], values: &[f64]) -> Vec<f64> {
    let chord = |at: usize| (values[at + 1] - values[at]) / (times[at + 1] - times[at]).max(1e-9);
    let chords = Vec::from_iter((0..values.len() - 1).map(chord));
    let count = chords.len() as isize;
    let is_loop = values.first() == values.last();
    let chord = |at: isize| match count {
        0 => 0.0,
        _ if is_loop => chords[at.rem_euclid(count) as usize],
        _ => chords[at.clamp(0, count - 1) as usize],
    };
    let slope = |at: isize| {
        let [a, b, c, d] = [-2, -1, 0, 1].map(|steps| chord(at + steps));
        if b == 0.0 || c == 0.0 {
            return 0.0;
        }
        let of_before = (d - c).abs() + (d + c).abs() / 2.0;
        let of_after = (b - a).abs() + (b + a).abs() / 2.0;
        (of_before * b + of_after * c) / (of_before + of_after).max(1e-12)
    };
    (0..=count).map(slope).collect()
}
