//! The fewest keys whose spans pass through every frame's slack: a shortest path over the times that a key could take.

use glam::{DMat2, DVec2};

use super::curve::{Ease, Keyframe, Keys, Sample, bezier_shares};
use super::guide::Guide;
use super::refit::Track;
use crate::rounded;

/// A key this near to a frame, in seconds, is on it.
pub const SAME_TIME: f64 = 1e-4;
/// Beside a new key at 1: one at a time that the author chose, and curving a span.
const OWN_TIME_COST: f64 = 0.6;
const CURVE_COST: f64 = 0.2;
/// A curved span passes at most this many possible keys.
const LONGEST_CURVE: usize = 40;
/// Halfway between frames, a span may leave the guide by this share of their difference, plus this many slacks.
const BETWEEN_SHARE: f64 = 0.08;
const BETWEEN_SLACKS: f64 = 1.0;
/// The times of a span's handles that are tried: a cubic, and the usual ease in and out.
const HANDLE_TIMES: [[f64; 2]; 2] = [[1.0 / 3.0, 2.0 / 3.0], [0.25, 0.75]];
/// A jump is keyed this long before its frame, in seconds, so that no player's clock falls short of it.
const JUMP_LEAD: f64 = 1e-5;

/// A time that a key could take.
struct Node {
    key: Keyframe,
    cost: f64,
    /// Which of the author's keys it is, if that is right. Those all stay.
    kept: Option<usize>,
}

struct Path<'a> {
    track: &'a Track<'a>,
    guide: Guide,
    /// What the guide asks halfway between the frames.
    between: Vec<Sample>,
}

pub fn fewest_keys(track: &Track<'_>) -> Keys {
    let samples = &with_level_holds(track.samples);
    let track = &Track { samples, ..*track };
    let path = Path::new(track);
    let nodes = path.nodes();
    // For each node, the cost of the best way to it, with the node before and that one's ease.
    let mut best: Vec<(f64, Option<(usize, Ease)>)> = vec![(0.0, None)];
    for end in 1..nodes.len() {
        let mut found = (f64::INFINITY, None);
        for start in (0..end).rev() {
            let cost = best[start].0 + nodes[end].cost;
            let is_held = nodes[start].key.values == nodes[start + 1].key.values;
            if end - start > LONGEST_CURVE && !is_held {
                break;
            }
            if cost < found.0
                && let Some(ease) = path.span(&nodes[start], &nodes[end], end == start + 1)
            {
                let cost = cost
                    + if matches!(ease, Ease::Bezier(_)) {
                        CURVE_COST
                    } else {
                        0.0
                    };
                if cost < found.0 {
                    found = (cost, Some((start, ease)));
                }
            }
            if nodes[start].kept.is_some() {
                break;
            }
        }
        best.push(found);
    }
    let first_end = nodes
        .iter()
        .rposition(|node| node.kept.is_some())
        .unwrap_or(0);
    let holds = |&at: &usize| {
        let key = &nodes[at].key;
        within(track.samples, key.time, f64::INFINITY)
            .iter()
            .rev()
            .all(|sample| sample.admits(&key.values))
    };
    let ends = (first_end..nodes.len()).filter(holds);
    let mut at = ends
        .min_by(|&a, &b| best[a].0.total_cmp(&best[b].0))
        .unwrap_or(nodes.len() - 1);
    let mut keys = vec![nodes[at].key.clone()];
    while let Some((start, ease)) = best[at].1.clone() {
        if ease == Ease::Stepped
            && nodes[at].kept.is_none()
            && let Some(jump) = keys.last_mut()
        {
            jump.time = lead(jump.time, track.samples);
        }
        keys.push(Keyframe {
            ease,
            ..nodes[start].key.clone()
        });
        at = start;
    }
    keys.reverse();
    Keys(keys)
}

/// The samples with each run of held frames asking the same, each as far as it is sure.
fn with_level_holds(samples: &[Sample]) -> Vec<Sample> {
    let mut samples = samples.to_vec();
    for run in samples.chunk_by_mut(|_, next| next.is_held) {
        for channel in 0..run[0].values.len() {
            let weight = |sample: &Sample| 1.0 / (sample.slacks[channel] * sample.slacks[channel]);
            let sum: f64 = run
                .iter()
                .map(|sample| weight(sample) * sample.values[channel])
                .sum();
            let level = sum / run.iter().map(weight).sum::<f64>();
            run.iter_mut()
                .for_each(|sample| sample.values[channel] = level);
        }
    }
    samples
}

/// The time for a jump that a frame at about this time must show.
fn lead(time: f64, samples: &[Sample]) -> f64 {
    let frame = samples
        .iter()
        .find(|sample| (sample.time - time).abs() <= SAME_TIME);
    frame.map_or(time, |frame| time.min(rounded(frame.time - JUMP_LEAD, 6)))
}

/// The samples strictly between two keys.
fn within(samples: &[Sample], start: f64, end: f64) -> &[Sample] {
    let first = samples.partition_point(|sample| sample.time <= start + SAME_TIME);
    let last = samples.partition_point(|sample| sample.time < end - SAME_TIME);
    &samples[first..last.max(first)]
}

impl<'a> Path<'a> {
    fn new(track: &'a Track<'a>) -> Self {
        let guide = Guide::new(track.samples);
        let halfway = |pair: &[Sample]| {
            let time = (pair[0].time + pair[1].time) / 2.0;
            let slack = |at: usize| {
                let step = (pair[1].values[at] - pair[0].values[at]).abs();
                BETWEEN_SHARE * step + BETWEEN_SLACKS * pair[0].slacks[at].max(pair[1].slacks[at])
            };
            Sample {
                time,
                is_held: pair[1].is_held,
                values: guide.at(time),
                slacks: (0..track.rest.len()).map(slack).collect(),
            }
        };
        let between = track
            .samples
            .windows(2)
            .filter(|_| track.is_eased)
            .map(halfway)
            .collect();
        Self {
            track,
            guide,
            between,
        }
    }

    /// The author's keys, and each frame that has none on it.
    fn nodes(&self) -> Vec<Node> {
        let new = |time: f64, cost: f64| Node {
            key: Keyframe::new(time, self.guide.at(time)),
            cost,
            kept: None,
        };
        let own = self.track.own.0.iter().enumerate().map(|(at, key)| {
            match self.track.is_right(key) && !self.is_in_hold(key.time) {
                true => Node {
                    key: Keyframe::new(key.time, key.values.clone()),
                    cost: 0.0,
                    kept: Some(at),
                },
                false => new(key.time, OWN_TIME_COST),
            }
        });
        let mut nodes = Vec::from_iter(own);
        let own_count = nodes.len();
        for sample in self.track.samples {
            let next =
                nodes[..own_count].partition_point(|node| node.key.time < sample.time - SAME_TIME);
            if nodes[..own_count]
                .get(next)
                .is_none_or(|node| node.key.time > sample.time + SAME_TIME)
            {
                nodes.push(new(rounded(sample.time, 6), 1.0));
            }
        }
        nodes.sort_by(|a, b| a.key.time.total_cmp(&b.key.time));
        nodes.dedup_by(|later, earlier| later.key.time <= earlier.key.time);
        nodes
    }

    fn is_in_hold(&self, time: f64) -> bool {
        let is_about = |pair: &[Sample]| {
            pair[1].is_held && (pair[0].time - SAME_TIME..=pair[1].time + SAME_TIME).contains(&time)
        };
        self.track.samples.windows(2).any(is_about)
    }

    /// The simplest ease from one node to another that will do. Neighbours have no frame between them, so one will.
    fn span(&self, start: &Node, end: &Node, are_neighbours: bool) -> Option<Ease> {
        let frames = within(self.track.samples, start.key.time, end.key.time);
        let between = within(&self.between, start.key.time, end.key.time);
        // What is keyed to creep through a hold would show as a shimmer.
        let has_hold = between.iter().any(|sample| sample.is_held);
        let passes = |ease: &Ease, samples: &[Sample]| {
            let is_level = *ease == Ease::Stepped
                || (*ease == Ease::Linear && start.key.values == end.key.values);
            if has_hold && !is_level {
                return false;
            }
            let key = Keyframe {
                ease: ease.clone(),
                ..start.key.clone()
            };
            samples
                .iter()
                .all(|sample| sample.admits(&key.toward(&end.key, sample.time)))
        };
        if let Some(at) = start.kept.filter(|at| end.kept == Some(at + 1)) {
            let own = &self.track.own.0[at].ease;
            if passes(own, frames) {
                return Some(own.clone());
            }
        }
        if passes(&Ease::Linear, frames) && passes(&Ease::Linear, between) {
            return Some(Ease::Linear);
        }
        if !frames.is_empty() && passes(&Ease::Stepped, frames) && self.is_jump(&end.key) {
            return Some(Ease::Stepped);
        }
        let tried = HANDLE_TIMES.iter().filter(|_| self.track.is_eased);
        let mut curves = tried
            .map(|&times| self.bezier(&start.key, &end.key, times, frames.iter().chain(between)));
        curves
            .find(|ease| passes(ease, frames) && passes(ease, between))
            .or(are_neighbours.then_some(Ease::Linear))
    }

    /// Whether a key is on a frame, and holds to the next.
    fn is_jump(&self, key: &Keyframe) -> bool {
        let later = within(
            self.track.samples,
            key.time - 2.0 * SAME_TIME,
            f64::INFINITY,
        );
        matches!(later, [own, next, ..] if own.time <= key.time + SAME_TIME && next.admits(&key.values))
    }

    /// The handles at these shares of a span that come nearest to the samples.
    fn bezier<'s>(
        &self,
        start: &Keyframe,
        end: &Keyframe,
        times: [f64; 2],
        samples: impl Iterator<Item = &'s Sample> + Clone,
    ) -> Ease {
        let length = end.time - start.time;
        let handles = |channel: usize| {
            let [from, to] = [start, end].map(|key| key.values[channel]);
            let straight = DVec2::from(times.map(|time| from + time * (to - from)));
            let mut matrix = DMat2::ZERO;
            let mut pull = DVec2::ZERO;
            for sample in samples.clone() {
                let [a, b, c, d] = bezier_shares(times, (sample.time - start.time) / length);
                let slack = sample.slacks[channel];
                let shares = DVec2::new(b, c) / slack;
                matrix += DMat2::from_cols(shares * shares.x, shares * shares.y);
                pull += shares
                    * (sample.values[channel] - a * from - d * to - DVec2::new(b, c).dot(straight))
                    / slack;
            }
            let damping = 1e-6 * (matrix.x_axis.x + matrix.y_axis.y) + 1e-30;
            let [first, second] =
                (straight + (matrix + DMat2::IDENTITY * damping).inverse() * pull).to_array();
            let [first_time, second_time] =
                times.map(|share| rounded(start.time + share * length, 6));
            [
                first_time,
                self.guide.rounded(channel, first),
                second_time,
                self.guide.rounded(channel, second),
            ]
        };
        Ease::Bezier((0..start.values.len()).map(handles).collect())
    }
}
