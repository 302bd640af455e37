//! From the delays of an animated file to a frame rate.
//!
//! A GIF counts in hundredths of a second and a WebP in thousandths, so most rates are only approximated, and an
//! encoder may merge equal frames into one picture with a longer delay. Delays are in milliseconds throughout.

/// The rates that animations are usually exported at, the likeliest first.
pub const USUAL_RATES: [f64; 11] = [
    12.0, 30.0, 24.0, 25.0, 60.0, 15.0, 50.0, 20.0, 10.0, 48.0, 120.0,
];
/// Every whole rate up to this is tried.
const FASTEST_WHOLE_RATE: u8 = 120;
/// The tick of delays that are not whole milliseconds, and so are exact fractions.
const EXACT_TICK: f64 = 1e-3;

/// One reading of a file's delays.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// Frames a second.
    pub fps: f64,
    /// For how many frames each picture shows; at least 1.
    pub(super) holds: Vec<usize>,
}

impl Timing {
    /// How many frames the file then has.
    pub fn frames(&self) -> usize {
        self.holds
            .iter()
            .fold(0, |sum, &hold| sum.saturating_add(hold))
    }

    fn shortest_hold(&self) -> usize {
        self.holds.iter().copied().min().unwrap_or(1)
    }
}

/// The delays of a file, all positive, and the tick that they were rounded to.
struct Delays<'a> {
    /// Those that a rate must explain. The last is left out if there are enough, since it is often a pause or a guess.
    telling: &'a [f64],
    all: &'a [f64],
    tick: f64,
}

impl Delays<'_> {
    /// Each picture starts at the tick nearest its true time, or the one before.
    fn with_rounded_starts(&self, fps: f64) -> Option<Timing> {
        let period = 1000.0 / fps;
        let timing = self.held(fps, period);
        let mut error = 0.0;
        let mut errors = [0.0_f64; 2];
        for (delay, &hold) in self.telling.iter().zip(&timing.holds) {
            error += delay - hold as f64 * period;
            errors = [errors[0].min(error), errors[1].max(error)];
        }
        (errors[1] - errors[0] < 0.999 * self.tick).then_some(timing)
    }

    /// Each delay was rounded by itself, after any merging.
    fn with_rounded_delays(&self, fps: f64, round: fn(f64) -> f64) -> Option<Timing> {
        let period = 1000.0 / fps;
        let timing = self.held(fps, period);
        self.equal(&timing, |hold| {
            round(hold * period / self.tick + 1e-6) * self.tick
        })
        .then_some(timing)
    }

    /// A frame's delay was rounded once, before any merging.
    fn with_rounded_period(&self, fps: f64, round: fn(f64) -> f64) -> Option<Timing> {
        let period = round(1000.0 / fps / self.tick + 1e-6) * self.tick;
        let timing = self.held(fps, period);
        (period > 0.0 && self.equal(&timing, |hold| hold * period)).then_some(timing)
    }

    /// The delays are exact, and a frame is the longest time that divides them all.
    fn literal(&self) -> Timing {
        let divisor = self
            .telling
            .iter()
            .copied()
            .reduce(common_divisor)
            .unwrap_or(self.tick);
        let fps = (1e9 / divisor).round() / 1e6;
        self.held(fps, divisor)
    }

    fn held(&self, fps: f64, period: f64) -> Timing {
        Timing {
            fps,
            holds: self
                .all
                .iter()
                .map(|delay| ((delay / period).round() as usize).max(1))
                .collect(),
        }
    }

    fn equal(&self, timing: &Timing, delay_of: impl Fn(f64) -> f64) -> bool {
        self.telling
            .iter()
            .zip(&timing.holds)
            .all(|(delay, &hold)| (delay - delay_of(hold as f64)).abs() < EXACT_TICK)
    }

    /// Each way in which an encoder could have made these delays from `fps`.
    fn readings(&self, fps: f64) -> impl Iterator<Item = Timing> {
        let by_rounding = [f64::round, f64::floor].map(|round| {
            [
                self.with_rounded_period(fps, round),
                self.with_rounded_delays(fps, round),
            ]
        });
        self.with_rounded_starts(fps)
            .into_iter()
            .chain(by_rounding.into_iter().flatten().flatten())
    }
}

/// Euclid's algorithm, to within [`EXACT_TICK`].
fn common_divisor(mut larger: f64, mut smaller: f64) -> f64 {
    while smaller > EXACT_TICK {
        (larger, smaller) = (
            smaller,
            (larger - (larger / smaller).round() * smaller).abs(),
        );
    }
    larger
}

/// The readings of some positive delays, the likeliest first; at least one. With `given`, only that rate's.
pub(super) fn timings(all: &[f64], given: Option<f64>) -> Vec<Timing> {
    let telling = if all.len() > 2 {
        &all[..all.len() - 1]
    } else {
        all
    };
    let tick = [10.0, 1.0]
        .into_iter()
        .find(|tick| telling.iter().all(|delay| delay % tick == 0.0));
    let delays = Delays {
        telling,
        all,
        tick: tick.unwrap_or(EXACT_TICK),
    };
    let literal = delays.literal();
    let mut found: Vec<Timing> = USUAL_RATES
        .into_iter()
        .flat_map(|fps| delays.readings(fps))
        .collect();
    let whole: Vec<Timing> = (1..=FASTEST_WHOLE_RATE)
        .filter_map(|fps| delays.with_rounded_starts(fps.into()))
        .collect();

    // A multiple of the true rate fits too, with every picture held.
    let shortest = found
        .iter()
        .chain(&whole)
        .chain([&literal])
        .map(Timing::shortest_hold)
        .min();
    let is_coarsest = |timing: &Timing| Some(timing.shortest_hold()) == shortest;
    found.retain(is_coarsest);
    let is_usual = !found.is_empty();
    found.extend(Some(literal).filter(is_coarsest));
    if !is_usual {
        found.extend(whole.into_iter().filter(is_coarsest));
    }

    let mut distinct: Vec<Timing> = Vec::new();
    for timing in found {
        if !distinct.contains(&timing) {
            distinct.push(timing);
        }
    }
    let Some(fps) = given else { return distinct };
    // A rate that the delays do not bear out replaces theirs, frame for frame.
    let are_even = telling.iter().all(|&delay| delay == telling[0]);
    let borne_out = delays
        .readings(fps)
        .find(|timing| !are_even || timing.shortest_hold() == 1);
    vec![borne_out.unwrap_or_else(|| Timing {
        fps,
        holds: distinct.swap_remove(0).holds,
    })]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(delays: &[f64], given: Option<f64>) -> Vec<(f64, usize)> {
        timings(delays, given)
            .iter()
            .map(|timing| (timing.fps, timing.frames()))
            .collect()
    }

    /// A second of frames, each starting at the tick nearest its true time.
    fn second(fps: u8, tick: f64) -> Vec<f64> {
        let start = |frame: u8| (1000.0 * f64::from(frame) / f64::from(fps) / tick).round() * tick;
        (0..fps)
            .map(|frame| start(frame + 1) - start(frame))
            .collect()
    }

    #[test]
    fn delays_that_keep_time_give_their_rate() {
        for (fps, tick) in [
            (12, 10.0),
            (30, 10.0),
            (60, 10.0),
            (7, 10.0),
            (24, 10.0),
            (24, 1.0),
            (60, 1.0),
        ] {
            assert_eq!(
                read(&second(fps, tick), None)[0],
                (f64::from(fps), usize::from(fps))
            );
        }
        assert_eq!(read(&[1001.0 / 30.0; 5], None), [(29.97003, 5)]);
    }

    #[test]
    fn one_rounded_delay_gives_each_rate_that_rounds_to_it() {
        assert_eq!(read(&[80.0; 13], None), [(12.0, 13), (12.5, 13)]);
        assert_eq!(read(&[40.0; 25], None), [(24.0, 25), (25.0, 25)]);
        assert_eq!(
            read(&[20.0; 60], None),
            [(60.0, 60), (50.0, 60), (48.0, 60)]
        );
        assert_eq!(read(&[200.0; 5], None), [(5.0, 5)]);
    }

    #[test]
    fn merged_frames_are_counted_again() {
        assert_eq!(read(&[80.0, 90.0, 500.0, 80.0, 250.0], None)[0], (12.0, 12));
        assert_eq!(read(&[30.0, 30.0, 300.0, 30.0, 60.0], None)[0], (30.0, 15));
        assert_eq!(read(&[83.0, 250.0, 84.0, 583.0], None)[0], (12.0, 12));
    }

    #[test]
    fn a_given_rate_replaces_the_files_own() {
        assert_eq!(read(&[100.0; 13], Some(12.0)), [(12.0, 13)]);
        assert_eq!(read(&[80.0; 13], Some(24.0)), [(24.0, 13)]);
        assert_eq!(read(&[100.0, 300.0, 100.0], Some(12.0)), [(12.0, 5)]);
    }
}
