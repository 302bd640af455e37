//! Which keys a joint lies between in each frame.

use crate::ease::Ease;
use crate::joints::JOINTS;

/// In a one-shot a lag shrinks to nothing over this many times its length, so that the clip starts and ends on its keys.
const LAG_TAPER: f64 = 3.0;

/// When a layer's keys fall, and how each joint trails them.
pub struct Timing {
    /// Each key's frame, ascending, with the ease that arrives at it.
    pub keys: Vec<(f64, Ease)>,
    pub lags: [f64; JOINTS],
    pub last: f64,
    pub looping: bool,
}

impl Timing {
    /// The frame in which a joint reaches a key.
    pub fn frame_of(&self, key: usize, joint: usize) -> usize {
        let frame = (self.keys[key].0 + self.lags[joint]).round();
        let frame = match self.looping && self.last > 0.0 {
            true => frame.rem_euclid(self.last),
            false => frame.clamp(0.0, self.last),
        };
        frame as usize
    }

    /// The two keys that a joint lies between in a frame, and its share of the way.
    pub fn between(&self, joint: usize, frame: usize) -> (usize, usize, f64) {
        let frame = frame as f64;
        let lag = self.lags[joint];
        let time = match frame - lag {
            time if !self.looping => {
                let room = if lag > 0.0 { self.last - frame } else { frame } / LAG_TAPER;
                if lag.abs() > room {
                    frame - room.copysign(lag)
                } else {
                    time
                }
            }
            time if (0.0..=self.last).contains(&time) => time,
            time => time.rem_euclid(self.last),
        };
        let next = self.keys.partition_point(|key| key.0 <= time);
        let end = self.keys.len() - 1;
        let share =
            |start: f64, (stop, ease): (f64, Ease)| ease.at((time - start) / (stop - start));
        let first = self.keys[0];
        let closing = self.keys[end].0;
        match next {
            _ if (1..=end).contains(&next) => (
                next - 1,
                next,
                share(self.keys[next - 1].0, self.keys[next]),
            ),
            _ if !self.looping || closing >= first.0 + self.last => {
                (next.min(end), next.min(end), 0.0)
            }
            0 => (end, 0, share(closing - self.last, first)),
            _ => (end, 0, share(closing, (first.0 + self.last, first.1))),
        }
    }
}
