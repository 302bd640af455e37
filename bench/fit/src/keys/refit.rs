//! The least change to a timeline that gives every frame what it asks.

use glam::DVec2;
use rigfarm_check::solving::Normal;

use super::curve::{Keyframe, Keys, Sample};
use super::guide::decimals;
use super::spans::{SAME_TIME, fewest_keys};
use crate::rounded;

/// New values are sought for at most this many of the author's keys.
const MOST_UNKNOWN_KEYS: usize = 200;

/// One timeline, and what the frames ask of it.
pub struct Track<'a> {
    /// The author's.
    pub own: &'a Keys,
    /// The values without a key.
    pub rest: &'a [f64],
    /// At least one, ascending in time.
    pub samples: &'a [Sample],
    /// Whether new spans may be curved.
    pub is_eased: bool,
}

impl Track<'_> {
    /// No keys means no timeline.
    pub fn refit(&self) -> Keys {
        let tries: [&dyn Fn() -> Option<Keys>; 5] = [
            &|| Some(self.own.clone()),
            &|| Some(Keys::default()),
            &|| self.shifted(&Keys(vec![Keyframe::new(0.0, self.rest.to_vec())])),
            &|| self.shifted(self.own),
            &|| self.revalued(),
        ];
        let will_do = |keys: &Keys| self.samples.iter().all(|sample| self.is_met(keys, sample));
        tries
            .iter()
            .filter_map(|next| next())
            .find(will_do)
            .unwrap_or_else(|| fewest_keys(self))
    }

    fn is_met(&self, keys: &Keys, sample: &Sample) -> bool {
        sample.admits(&keys.at(sample.time, self.rest))
    }

    /// Whether the frames on both sides of one of the author's keys bear it out.
    pub fn is_right(&self, key: &Keyframe) -> bool {
        let after = self
            .samples
            .partition_point(|sample| sample.time < key.time - SAME_TIME);
        let before = self
            .samples
            .partition_point(|sample| sample.time <= key.time + SAME_TIME)
            .saturating_sub(1);
        [before, after]
            .iter()
            .filter_map(|&at| self.samples.get(at))
            .all(|sample| self.is_met(self.own, sample))
    }

    /// The keys with one amount added to all, if some amount will do.
    fn shifted(&self, keys: &Keys) -> Option<Keys> {
        let mut values = Vec::from_iter(keys.0.iter().map(|key| key.values.clone()));
        for channel in 0..self.rest.len() {
            let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
            for sample in self.samples {
                let miss = sample.values[channel] - keys.at(sample.time, self.rest)[channel];
                low = low.max(miss - sample.slacks[channel]);
                high = high.min(miss + sample.slacks[channel]);
            }
            if low > high {
                return None;
            }
            if !(low..=high).contains(&0.0) {
                let decimals = decimals(self.samples, channel);
                values.iter_mut().for_each(|key| {
                    key[channel] = rounded(key[channel] + (low + high) / 2.0, decimals)
                });
            }
        }
        Some(keys.with_values(&values))
    }

    /// The author's keys and eases, with the values that fit best. It takes more wrong frames than doubtful keys, or
    /// any values would fit.
    fn revalued(&self) -> Option<Keys> {
        let own = &self.own.0;
        let doubtful = Vec::from_iter((0..own.len()).filter(|&at| !self.is_right(&own[at])));
        let wrong = self
            .samples
            .iter()
            .filter(|sample| !self.is_met(self.own, sample))
            .count();
        if doubtful.len() >= wrong || doubtful.len() > MOST_UNKNOWN_KEYS {
            return None;
        }
        let mut values = Vec::from_iter(own.iter().map(|key| key.values.clone()));
        let nudge = |&at: &usize| {
            let mut nudged = values.clone();
            nudged[at].iter_mut().for_each(|value| *value += 1.0);
            self.own.with_values(&nudged)
        };
        let nudged = Vec::from_iter(doubtful.iter().map(nudge));
        for channel in 0..self.rest.len() {
            let mut normal = Normal::new(doubtful.len());
            for sample in self.samples {
                let value = |keys: &Keys| keys.at(sample.time, self.rest)[channel];
                let now = value(self.own);
                let slopes = nudged
                    .iter()
                    .map(|keys| DVec2::X * (value(keys) - now))
                    .enumerate();
                let slopes = Vec::from_iter(slopes.filter(|(_, slope)| slope.x != 0.0));
                let slack = sample.slacks[channel];
                normal.add_penalty(
                    1.0 / (slack * slack),
                    DVec2::X * (now - sample.values[channel]),
                    &slopes,
                );
            }
            let least = self
                .samples
                .iter()
                .map(|sample| sample.slacks[channel])
                .fold(f64::INFINITY, f64::min);
            for (&at, step) in doubtful
                .iter()
                .zip(normal.step(|_| 1e-6 / (least * least) + 1e-12))
            {
                if step.abs() > least {
                    let key = &mut values[at];
                    key[channel] = rounded(key[channel] + step, decimals(self.samples, channel));
                }
            }
        }
        Some(self.own.with_values(&values))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::curve::Ease;

    const SLACK: f64 = 0.05;

    /// Two seconds at 12 fps.
    fn samples(value: impl Fn(f64) -> f64) -> Vec<Sample> {
        let sample = |frame: i32| {
            let time = f64::from(frame) / 12.0;
            let is_held = frame > 0 && value(time) == value(f64::from(frame - 1) / 12.0);
            Sample {
                time,
                is_held,
                values: vec![value(time)],
                slacks: vec![SLACK],
            }
        };
        (0..=24).map(sample).collect()
    }

    fn refit(own: &Keys, samples: &[Sample]) -> Keys {
        let keys = Track {
            own,
            rest: &[0.0],
            samples,
            is_eased: true,
        }
        .refit();
        for sample in samples {
            assert!(
                sample.admits(&keys.at(sample.time, &[0.0])),
                "{sample:?} in {keys:?}"
            );
        }
        keys
    }

    /// Eased from 0 to `peak` at 0.9 s, between two frames, and back.
    fn swing(peak: f64) -> Keys {
        let mut keys = [(0.0, 0.0), (0.9, peak), (2.0, 0.0)]
            .map(|(time, value)| Keyframe::new(time, vec![value]));
        keys[0].ease = Ease::Bezier(vec![[0.4, 0.0, 0.5, peak]]);
        keys[1].ease = Ease::Bezier(vec![[1.3, peak, 1.6, 0.0]]);
        Keys(keys.into())
    }

    #[test]
    fn what_does_not_move_gets_no_track_or_one_key() {
        assert_eq!(refit(&swing(9.0), &samples(|_| 0.01)), Keys::default());
        assert_eq!(
            refit(&Keys::default(), &samples(|_| 7.0)).0,
            [Keyframe::new(0.0, vec![7.0])]
        );
    }

    #[test]
    fn a_wrong_key_gets_its_value_and_keeps_its_time_and_eases() {
        let right = swing(30.0);
        let wanted = samples(|time| right.at(time, &[0.0])[0]);
        assert_eq!(refit(&right, &wanted), right);
        assert_eq!(refit(&swing(12.0), &wanted), right);
    }

    #[test]
    fn a_wave_takes_few_keys_closes_its_loop_and_holds_between_the_frames() {
        let wave = |time: f64| 20.0 * libm::sin(std::f64::consts::PI * time);
        let keys = refit(&Keys::default(), &samples(wave));
        assert!(keys.0.len() <= 9, "{keys:?}");
        assert_eq!(keys.0[0].values, keys.0[keys.0.len() - 1].values);
        // Straight lines through every frame miss by 20·(1 − cos(π/24)) = 0.17.
        for time in (0..24).map(|frame| (f64::from(frame) + 0.5) / 12.0) {
            assert!(
                (keys.at(time, &[0.0])[0] - wave(time)).abs() < 0.17,
                "{time}"
            );
        }
    }

    #[test]
    fn a_jump_between_holds_is_stepped() {
        let keys = refit(
            &Keys::default(),
            &samples(|time| if time < 0.99 { 5.0 } else { 90.0 }),
        );
        assert_eq!(
            Vec::from_iter(keys.0.iter().map(|key| key.values[0])),
            [5.0, 90.0]
        );
        assert_eq!(keys.0[0].ease, Ease::Stepped);
    }
}
