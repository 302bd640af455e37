//! How two tracks differ.

use std::ops::Range;

use serde_json::Value;

use super::{Curve, Track, widest_gap};
use crate::Share;
use crate::description::Datum;
use crate::difference::Difference;
use crate::number::{Gauge, Meaning, close};
use crate::pairing::Pairs;

/// A span whose timing or curve differs is looked at in this many steps, as many as Spine plays a curve in.
const SPAN_STEPS: u8 = 10;

/// The indices of an old and a new key that stand for each other. At least one is there.
type KeyPair = [Option<usize>; 2];

impl Track {
    pub fn difference(&self, new: &Self, pairs: &Pairs) -> Option<Difference> {
        let sides = Sides {
            tracks: [self, new],
            width: self.width.max(new.width),
            gauge: self.gauge.with(new.gauge),
            pairs,
        };
        sides.difference()
    }
}

/// The old track and the new.
struct Sides<'a> {
    tracks: [&'a Track; 2],
    width: usize,
    gauge: Gauge,
    pairs: &'a Pairs,
}

/// A key that differs.
struct KeyChange {
    keys: KeyPair,
    curve_differs: bool,
    state: Option<Difference>,
    is_abrupt: bool,
    /// The greatest difference that it makes, and when.
    amount: f64,
    time: f32,
}

impl Sides<'_> {
    fn difference(&self) -> Option<Difference> {
        let aligned = self.align();
        let changes: Vec<KeyChange> = aligned
            .iter()
            .filter_map(|&keys| self.key_change(keys))
            .collect();
        let rank = |change: &KeyChange| {
            (
                change.state.is_some(),
                change.amount,
                self.shows_something(change.keys),
            )
        };
        let worst = changes.iter().reduce(|worst, change| {
            if rank(change) > rank(worst) {
                change
            } else {
                worst
            }
        })?;
        let key_times: Vec<f32> = changes
            .iter()
            .flat_map(|change| self.times(change.keys))
            .collect();
        let first = key_times.iter().copied().fold(f32::INFINITY, f32::min);
        let last = key_times.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let [old, new] = self.shown(worst);
        Some(Difference {
            old,
            new,
            amount: (self.width > 0).then(|| {
                changes
                    .iter()
                    .map(|change| change.amount)
                    .fold(0.0, f64::max)
            }),
            share: Some(Share::new(changes.len(), aligned.len(), "keys")),
            is_abrupt: changes.iter().any(|change| change.is_abrupt),
            time: Some(worst.time),
            span: Some([first, last]),
            times: changes
                .iter()
                .map(|change| change.time)
                .chain(key_times)
                .collect(),
        })
    }

    /// Pairs keys at the same time. Those left between two such pairs are paired in order, as keys that were moved.
    fn align(&self) -> Vec<KeyPair> {
        let [old, new] = self.tracks.map(|track| &track.keys);
        let mut aligned = Vec::with_capacity(new.len());
        let mut pair_up = |olds: Range<usize>, news: Range<usize>| {
            for step in 0..olds.len().max(news.len()) {
                aligned.push([olds.clone().nth(step), news.clone().nth(step)]);
            }
        };
        let mut done = [0, 0];
        let [mut i, mut j] = done;
        while i < old.len() && j < new.len() {
            if self.is_same_time(old[i].time, new[j].time) {
                pair_up(done[0]..i, done[1]..j);
                pair_up(i..i + 1, j..j + 1);
                done = [i + 1, j + 1];
                [i, j] = done;
            } else if old[i].time < new[j].time {
                i += 1;
            } else {
                j += 1;
            }
        }
        pair_up(done[0]..old.len(), done[1]..new.len());
        aligned
    }

    fn is_same_time(&self, old: f32, new: f32) -> bool {
        close(old, new, self.tracks[0].time_slack)
    }

    fn present(&self, keys: KeyPair) -> impl Iterator<Item = (&Track, usize)> {
        self.tracks
            .into_iter()
            .zip(keys)
            .filter_map(|(track, key)| Some((track, key?)))
    }

    fn times(&self, keys: KeyPair) -> impl Iterator<Item = f32> {
        self.present(keys).map(|(track, key)| track.keys[key].time)
    }

    /// A key that shows an attachment tells more than one that empties its slot.
    fn shows_something(&self, keys: KeyPair) -> bool {
        self.present(keys).any(|(track, key)| {
            !matches!(
                track.keys[key].state.as_deref(),
                Some(Datum::Exact(Value::Null))
            )
        })
    }

    fn key_change(&self, keys: KeyPair) -> Option<KeyChange> {
        let [old, new] = self.tracks;
        let mut change = KeyChange {
            keys,
            curve_differs: false,
            state: None,
            is_abrupt: self.width == 0,
            amount: 0.0,
            time: self.times(keys).last()?,
        };
        let mut is_retimed = true;
        if let [Some(i), Some(j)] = keys {
            is_retimed = !self.is_same_time(old.keys[i].time, new.keys[j].time);
            change.curve_differs = !self.is_same_curve(i, j);
            let states = old.keys[i].state.as_ref().zip(new.keys[j].state.as_ref());
            change.state = states.and_then(|(old, new)| old.difference(new, self.pairs));
            if !is_retimed
                && !change.curve_differs
                && change.state.is_none()
                && self.is_same_value(i, j)
            {
                return None;
            }
            // Of two keys at one time, only the later plays there.
            let rows = [old.row(i, self.width), new.row(j, self.width)];
            change.amount = self.gauge.amount(&rows[0], &rows[1]);
            change.is_abrupt |= change.state.is_some() || self.gauge.hides(&rows[0], &rows[1]);
        }
        if self.width > 0 && (is_retimed || change.curve_differs) {
            self.search_spans(&mut change, is_retimed);
        }
        Some(change)
    }

    /// Finds where a key makes most difference: in the span after it, and if it was retimed in the one before.
    fn search_spans(&self, change: &mut KeyChange, is_retimed: bool) {
        for (track, key) in self.present(change.keys) {
            let here = track.keys[key].time;
            let previous = key.checked_sub(1).filter(|_| is_retimed).unwrap_or(key);
            let next = (key + 1).min(track.keys.len() - 1);
            for end in [previous, next].map(|key| track.keys[key].time) {
                for step in 0..SPAN_STEPS {
                    let time = here + (end - here) * f32::from(step) / f32::from(SPAN_STEPS);
                    let [old, new] = self.tracks.map(|track| track.at(time, self.width));
                    let amount = self.gauge.amount(&old, &new);
                    change.is_abrupt |=
                        step == 0 && change.keys.contains(&None) && self.gauge.hides(&old, &new);
                    if amount > change.amount {
                        change.amount = amount;
                        change.time = time;
                    }
                }
            }
        }
    }

    fn is_same_value(&self, i: usize, j: usize) -> bool {
        let [old, new] = self.tracks;
        // A spline passes through the numbers as they are written, so there a quaternion's sign matters.
        let is_spline = matches!(old.keys[i].curve, Curve::Cubic);
        let gauge = if is_spline {
            self.gauge.meaning(Meaning::Plain)
        } else {
            self.gauge
        };
        let is_laid_out_alike = old.keys[i].first_channel == new.keys[j].first_channel;
        is_laid_out_alike && gauge.same(old.stored(i), new.stored(j))
            || gauge.same(&old.row(i, self.width), &new.row(j, self.width))
    }

    fn is_same_curve(&self, i: usize, j: usize) -> bool {
        let [old, new] = self.tracks;
        let same_handles = |old_set: &[f32], new_set: &[f32]| {
            let slacks = old.handle_slack.into_iter().cycle();
            old_set
                .iter()
                .zip(new_set)
                .zip(slacks)
                .all(|((&a, &b), slack)| close(a, b, slack))
        };
        match (&old.keys[i].curve, &new.keys[j].curve) {
            (Curve::Cubic, Curve::Cubic) => old.tangents(i) == new.tangents(j),
            // No span follows a last key.
            _ if i + 1 == old.keys.len() || j + 1 == new.keys.len() => true,
            (Curve::Linear, Curve::Linear) | (Curve::Stepped, Curve::Stepped) => true,
            // Between equal keys these are alike, and the editor writes either.
            (Curve::Linear | Curve::Stepped, Curve::Linear | Curve::Stepped) => {
                old.holds(i) && new.holds(j)
            }
            (Curve::Bezier(old), Curve::Bezier(new)) => {
                same_handles(old.as_flattened(), new.as_flattened())
            }
            (Curve::Eased(old), Curve::Eased(new)) => same_handles(old, new),
            _ => false,
        }
    }

    fn shown(&self, change: &KeyChange) -> [Value; 2] {
        let [old, new] = [0, 1].map(|side| match change.keys[side] {
            Some(key) => self.tracks[side].row(key, self.width),
            None => self.tracks[side].at(change.time, self.width),
        });
        let channel = widest_gap(&old, &new);
        let mut shown = [0, 1].map(|side| {
            let shown = |key| self.tracks[side].shown_key(key, channel, change.curve_differs);
            change.keys[side].map_or(Value::Null, shown)
        });
        let [Some(i), Some(j)] = change.keys else {
            return shown;
        };
        // What differs only by an export's rounding is shown as the same.
        let is_same_time =
            self.is_same_time(self.tracks[0].keys[i].time, self.tracks[1].keys[j].time);
        for (field, is_same) in [
            ("time", is_same_time),
            ("value", self.width > 0 && self.is_same_value(i, j)),
        ] {
            if is_same {
                shown[0][field] = shown[1][field].clone();
            }
        }
        if let Some(state) = &change.state {
            let field = self.tracks[1].state_field();
            shown[0][field] = state.old.clone();
            shown[1][field] = state.new.clone();
        }
        shown
    }
}
